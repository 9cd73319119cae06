"""Printing the single-page book to PDF with the system's Chromium or Chrome."""

import copy
import os
import shutil
from importlib.util import find_spec
from pathlib import Path

from nbformat import NotebookNode

_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
_PREPARE = """async () => {
    await MathJax.startup.promise;
    document.querySelectorAll(".toggle-hidden").forEach(e => e.classList.remove("toggle-hidden"));
    const contents = document.createElement("nav");
    for (const title of document.querySelectorAll(".toctree-wrapper h2")) {
        const link = contents.appendChild(document.createElement("a"));
        link.href = "#" + title.parentElement.id;
        link.textContent = title.textContent.replace(/#$/, "");
    }
    document.querySelector(".toctree-wrapper").before(contents);
    await document.fonts.ready;
}"""


def find_browser() -> str:
    if not find_spec("playwright"):
        raise ValueError('A PDF needs the pdf extra: pip install ".[pdf]" in the project.')
    for name in filter(None, [os.environ.get("PU_BROWSER"), *_BROWSERS]):
        if found := shutil.which(name):
            return found
    raise ValueError("A PDF needs Chromium or Chrome, on PATH or named by PU_BROWSER.")


def for_print(pages: dict[str, NotebookNode]) -> dict[str, NotebookNode]:
    """Paper cannot unfold, so the code that only draws a figure is left out."""
    pages = copy.deepcopy(pages)
    for cell in (cell for page in pages.values() for cell in page.cells):
        if "hide-input" in cell.metadata.get("tags", ()):
            cell.metadata.tags = ["remove-input"]
    return pages


def print_book(single_page: Path, target: Path) -> None:
    from playwright.sync_api import sync_playwright

    # Sphinx writes the page into the first chapter's folder, with links meant for the top one.
    text = (single_page / "chapters" / "index.html").read_text("utf-8")
    document = single_page / "book.html"
    document.write_text(text.replace('href="chapters/index.html#', 'href="#'), "utf-8")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_browser()).new_page()
        page.emulate_media(media="print")
        page.goto(document.resolve().as_uri(), timeout=300_000)
        page.evaluate(_PREPARE)
        page.pdf(
            path=target,
            format="A4",
            margin=dict.fromkeys(("top", "right", "bottom", "left"), "18mm"),  # type: ignore[arg-type]
            print_background=True,
            outline=True,
            tagged=True,
            display_header_footer=True,
            header_template="<span></span>",
            footer_template='<p class="pageNumber" style="font-size:8pt;margin:auto"></p>',
        )
