"""Where the book's sources and the data live: inside a built wheel, or beside the package."""

from pathlib import Path

PACKAGE = Path(__file__).parent
ROOT = PACKAGE / "_bundle" if (PACKAGE / "_bundle").is_dir() else PACKAGE.parent
DATA = ROOT / "data"
