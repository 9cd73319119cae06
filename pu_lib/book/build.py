"""Building the book: execute what changed, stage, render, and only then replace the old book."""

import ast
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import nbformat

from ..files import sole_writer
from ..paths import PACKAGE, ROOT
from . import notebooks, pdf
from .chapter import BuildError, Chapter, digest
from .execute import execute_all

SOURCES = ("_config.yml", "_toc.yml", "chapters", "docs", "data/README.md")
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "cvxpy", "pandas", "matplotlib")
_STAMP = ".pu-book"  # in a rendered book: what it was made from


def build(
    out: Path,
    parameters: dict[str, str] | None = None,
    *,
    with_pdf: bool = False,
    jobs: int | None = None,
    report: Callable[[str], None] = lambda message: None,
    root: Path = ROOT,
) -> Path:
    """Build the book in ``root`` into ``out``/html, and return its first page.

    Everything else that the build keeps is in ``out``/.pu-cache.
    """
    read = map(Chapter.read, sorted((root / "chapters").glob("*.md")))
    chapters = [chapter for chapter in read if chapter.code]
    values = _parse(parameters or {}, chapters)
    html, cache = out / "html", out / ".pu-cache"
    if html.exists() and not (html / _STAMP).exists() and any(html.iterdir()):
        raise ValueError(f"{html} holds files that `pu book` did not write. Choose another --out.")
    if with_pdf:
        pdf.find_browser()  # refuse before the long part

    with sole_writer(cache / "book"):
        code = [path for path in sorted(PACKAGE.iterdir()) if path.name not in ("_bundle", "cli")]
        library = digest(*code, root / "data") + repr([version(name) for name in _LIBRARIES])
        executed = [cache / f"{c.name}-{c.fingerprint(values, library)}.ipynb" for c in chapters]
        work = list(zip(chapters, executed, strict=True))
        stale = [(chapter, path) for chapter, path in work if not path.exists()]
        report(f"Executing {len(stale)} of {len(chapters)} chapters")
        execute_all(stale, values, jobs or min(os.cpu_count() or 1, 8), report)

        stamp = digest(*(root / name for name in SOURCES)) + " ".join(p.name for p in executed)
        fresh = (html / _STAMP).exists() and (html / _STAMP).read_text() == stamp
        if not fresh or (with_pdf and not (html / "book.pdf").exists()):
            report("Rendering")
            shutil.rmtree(cache / "stage", ignore_errors=True)
            pages = {c.name: c.page(nbformat.read(path, 4), values) for c, path in work}
            source = _stage(root, cache / "stage" / "web", pages)
            rendered = _render(source, "html")
            notebooks.write_all(pages, rendered, source)
            if with_pdf:
                report("Printing the PDF")
                source = _stage(root, cache / "stage" / "print", pdf.for_print(pages))
                pdf.print_book(_render(source, "singlehtml"), rendered / "book.pdf")
            (rendered / _STAMP).write_text(stamp)
            if html.exists():
                html.rename(cache / "stage" / "previous")
            rendered.rename(html)
            shutil.rmtree(cache / "stage")
        for old in set(cache.glob("*.ipynb")) - set(executed):
            old.unlink()
    return html / "index.html"


def _parse(parameters: dict[str, str], chapters: list[Chapter]) -> dict[str, Any]:
    """Read each value as the type of that parameter's default."""
    defaults = {name: node for c in chapters for name, node in c.parameters().items()}
    values = {}
    for name, text in parameters.items():
        if name not in defaults:
            known = ", ".join(sorted(defaults)) or "none"
            raise ValueError(f"No chapter has the parameter {name!r}. The valid names: {known}.")
        kind = type(ast.literal_eval(defaults[name]))
        try:
            values[name] = kind(text) if kind in (int, float, str) else ast.literal_eval(text)
        except (ValueError, SyntaxError):
            raise ValueError(f"{name} must be of type {kind.__name__}, got {text!r}.") from None
    return values


def _stage(root: Path, source: Path, pages: dict[str, nbformat.NotebookNode]) -> Path:
    """Copy the sources to an empty folder, with executed notebooks in place of the chapters."""
    for name in SOURCES:
        for file in [root / name, *(root / name).rglob("*")]:
            if file.is_file():
                target = source / file.relative_to(root)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, target)
    for name, page in pages.items():
        (source / "chapters" / f"{name}.md").unlink()
        nbformat.write(nbformat.from_dict(page), source / "chapters" / f"{name}.ipynb")
    return source


def _render(source: Path, builder: str) -> Path:
    program = "from jupyter_book.cli.main import main; main()"
    strict = ["--all", "--quiet", "--warningiserror", "--nitpick", "--keep-going"]
    result = subprocess.run(
        [sys.executable, "-c", program, "build", ".", "--builder", builder, *strict],
        cwd=source,
        env=os.environ | {"PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    if result.returncode:
        problems = result.stderr.split("Traceback (most recent call last)")[0] or result.stderr
        problems = re.sub(r"\x1b\[[\d;]*m", "", problems).replace(f"{source.resolve()}{os.sep}", "")
        raise BuildError(f"Sphinx did not render the book cleanly:\n{problems.strip()}")
    return source / "_build" / builder
