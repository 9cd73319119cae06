"""Rendering executed chapters: the pages with Jupyter Book, and from those the notebooks and PDFs."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import nbformat

from .chapter import BuildError
from .repository import Repository

SOURCES = ("_config.yml", "_toc.yml", "chapters", "docs", "data/README.md")
EDITIONS = {"book.pdf": True, "book-students.pdf": False}  # whether each has the solutions


@contextmanager
def rendered(
    root: Path,
    chapters: dict[str, nbformat.NotebookNode],
    with_pdf: bool,
    repository: Repository | None,
    report: Callable[[str], None],
) -> Iterator[Path]:
    """Yield a temporary folder that holds the whole book."""
    from . import notebooks, pdf, site  # an unchanged book needs none of these

    with tempfile.TemporaryDirectory() as folder:
        report("Rendering")
        source = Path(folder).resolve()
        _stage(root, source, chapters)
        # For sphinx_extension.py, since Jupyter Book passes no options on to Sphinx.
        settings = {
            "PU_PDF": "1" * with_pdf,
            "PU_REPOSITORY": repository.name if repository else "",
        }
        book = site.Site(_run_jupyter_book(source, settings))
        notebooks.write_all(chapters, book, repository)
        if with_pdf:
            report("Printing the PDFs")
            pdf.print_editions(book, EDITIONS)
        yield book.folder


def _stage(root: Path, source: Path, chapters: dict[str, nbformat.NotebookNode]) -> None:
    """Copy the sources to an empty folder, with executed notebooks in place of the chapters."""
    for name in SOURCES:
        for file in [root / name, *(root / name).rglob("*")]:
            if file.is_file():
                target = source / file.relative_to(root)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, target)
    for name, chapter in chapters.items():
        (source / "chapters" / f"{name}.md").unlink()
        nbformat.write(nbformat.from_dict(chapter), source / "chapters" / f"{name}.ipynb")


def _run_jupyter_book(source: Path, settings: dict[str, str]) -> Path:
    program = (
        "from pu_tools.garbage import collect_seldom; collect_seldom(); "
        "from jupyter_book.cli.main import main; main()"
    )
    strict = ["--quiet", "--warningiserror", "--nitpick", "--keep-going"]
    result = subprocess.run(
        [sys.executable, "-c", program, "build", ".", *strict],
        cwd=source,
        env=os.environ | settings | {"PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    if result.returncode:
        problems = result.stderr.split("Traceback (most recent call last)")[0] or result.stderr
        problems = re.sub(r"\x1b\[[\d;]*m", "", problems).replace(f"{source}{os.sep}", "")
        raise BuildError(f"Sphinx did not render the book cleanly:\n{problems.strip()}")
    return source / "_build" / "html"
