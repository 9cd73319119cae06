"""Building the book: execute what changed, render, and only then replace the old book."""

import ast
import os
import sys
from collections.abc import Callable
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import nbformat

from pu_lib.errors import InputError
from pu_lib.files import sole_writer
from pu_lib.paths import PACKAGE, ROOT

from .browser import open_browser
from .chapter import Chapter, contradicted, digest
from .destination import Destination
from .execute import execute_all
from .render import EDITIONS, SOURCES, rendered
from .repository import Repository

_FINGERPRINT = "[0-9a-f]" * 16  # as a glob


def build(
    out: Path,
    parameters: dict[str, str] | None = None,
    *,
    with_pdf: bool = False,
    repository: Repository | None = None,
    jobs: int | None = None,
    report: Callable[[str], None] = lambda message: None,
    root: Path = ROOT,
) -> Path:
    """Build the book in ``root`` into ``out``/html, and return its first page.

    Everything else that the build keeps is in ``out``/.pu-cache.
    """
    # Hashed before they are read, so that an edit made during this build is seen by the next.
    sources, library = digest(*(root / name for name in SOURCES)), _library(root)
    read = map(Chapter.read, sorted((root / "chapters").glob("*.md")))
    chapters = [chapter for chapter in read if chapter.code]
    values = _parse(parameters or {}, chapters)
    cache = out / ".pu-cache"
    work = [(c, cache / f"{c.name}-{c.fingerprint(values, library)}.ipynb") for c in chapters]
    made_from = repr((sources, repository, [path.name for _, path in work]))

    with sole_writer(cache / "book"):
        destination = Destination(out / "html")
        destination.check_unedited()
        stale = [(chapter, path) for chapter, path in work if not path.exists()]
        current = destination.holds(made_from, including=EDITIONS if with_pdf else ())
        if with_pdf and not current:
            with open_browser():
                pass  # without one, refuse before the long part

        report(f"Executing {len(stale)} of {len(chapters)} chapters")
        execute_all(stale, values, jobs or min(os.cpu_count() or 1, 8), report)
        if not current:
            pages = {}
            for chapter, path in work:
                executed = nbformat.read(path, 4)
                pages[chapter.name] = chapter.page(executed, values)
                if marked := contradicted(executed):
                    report(f"{chapter.name}: not so with these parameters: {', '.join(marked)}")
            with rendered(root, pages, with_pdf, repository, report) as book:
                destination.replace_with(book, made_from)
        for old in set(cache.glob(f"*-{_FINGERPRINT}.ipynb")) - {path for _, path in work}:
            old.unlink()
    return destination.folder / "index.html"


def _library(root: Path) -> str:
    """Changes with anything that a chapter can call or load, the `pu` command included."""
    code = [path for path in sorted(PACKAGE.iterdir()) if path.name != "_bundle"]
    installed = sorted({(package.name, package.version) for package in distributions()}, key=str)
    return repr((digest(*code, Path(__file__).parents[1], root / "data"), installed, sys.version))


def _parse(parameters: dict[str, str], chapters: list[Chapter]) -> dict[str, Any]:
    """Read each value as the type of that parameter's default."""
    defaults = {name: node for c in chapters for name, node in c.parameters().items()}
    values = {}
    for name, text in parameters.items():
        if name not in defaults:
            known = ", ".join(sorted(defaults)) or "none"
            raise InputError(f"No chapter has the parameter {name!r}. The valid names: {known}.")
        kind = type(ast.literal_eval(defaults[name]))
        try:
            values[name] = kind(text) if kind in (int, float, str) else ast.literal_eval(text)
        except (ValueError, SyntaxError):
            raise InputError(f"{name} must be of type {kind.__name__}, got {text!r}.") from None
    return values
