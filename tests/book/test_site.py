"""The real book, in a real browser."""

import functools
import os
import re
import subprocess
import sys
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import sync_playwright
from pypdf import PdfReader

from pu_lib.book.build import build
from pu_lib.book.pdf import find_browser
from pu_lib.paths import ROOT

HTML = ROOT / "_build" / "html"
PAGES = re.findall(r"(?:file|root): (\S+)", (ROOT / "_toc.yml").read_text())


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def site():
    try:
        executable = find_browser()
    except ValueError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
    build(ROOT / "_build", with_pdf=True)
    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(QuietHandler, directory=HTML))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with sync_playwright() as playwright:
        yield (
            playwright.chromium.launch(executable_path=executable),
            f"http://127.0.0.1:{server.server_port}/",
        )
    server.shutdown()


@pytest.fixture
def visit(site):
    """Open a page at a phone's width. Any error, or request to another site, fails the test."""
    browser, base = site
    page, problems = browser.new_page(viewport={"width": 375, "height": 800}), []
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("console", lambda line: line.type == "error" and problems.append(line.text))
    page.route(
        lambda url: not url.startswith(base), lambda r: (problems.append(r.request.url), r.abort())
    )

    def open_page(path):
        page.goto(base + path)
        page.evaluate("async () => { await window.MathJax?.startup?.promise }")
        return page

    yield open_page
    page.close()
    assert not problems


@functools.cache
def soup(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


@pytest.mark.parametrize("name", PAGES)
def test_page(visit, name):
    page = visit(f"{name}.html")
    assert page.locator("article .math:not(:has(mjx-container))").count() == 0
    assert page.locator("mjx-merror, .output.stderr").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.evaluate(
        "[...document.images].every(i => i.naturalWidth && !i.alt.endsWith('.png'))"
    )
    prose = "\n".join(page.locator("article p").all_inner_texts())
    assert not re.search(r"\{\{|\$[a-zA-Z\\]|:::", prose)

    for link in soup(HTML / f"{name}.html").select("a[href]"):
        url = urlsplit(link["href"])
        if not url.scheme:
            target = (HTML / name).parent / unquote(url.path) if url.path else HTML / f"{name}.html"
            assert target.is_file(), link["href"]
            assert not url.fragment or soup(target.resolve()).find(id=url.fragment), link["href"]


@pytest.mark.parametrize("name", ["calibration", "comparison", "computing", "isotron"])
def test_sliders_move_the_curves(visit, name):
    figure = visit(f"chapters/{name}.html").locator("figure.movable")
    sliders = figure.locator("input").all()
    assert sliders
    for slider in sliders:
        before = figure.locator("svg").inner_html(), figure.locator("[role=status]").inner_text()
        slider.fill("2")
        assert figure.locator("svg").inner_html() != before[0]
        assert figure.locator("[role=status]").inner_text() != before[1]


def test_search(visit):
    visit("search.html?q=Rademacher").locator(
        "#search-results a", has_text="Risk bounds"
    ).first.wait_for()


@pytest.mark.usefixtures("site")
def test_the_pdf_has_its_text_figures_and_mathematics():
    pages = PdfReader(HTML / "book.pdf").pages
    text = " ".join(page.extract_text() for page in pages)
    fonts = {
        str(f.get_object().get("/Subtype"))
        for p in pages
        for f in p["/Resources"].get("/Font", {}).values()
    }
    assert "Isotron" in text
    assert "\\frac" not in text
    assert "/Type3" in fonts  # how Chromium embeds MathJax's glyphs
    assert sum(len(page.images) for page in pages) >= len(list((HTML / "_images").glob("*.png")))


@pytest.mark.usefixtures("site")
def test_the_downloads_are_plain_notebooks_that_run_anywhere(tmp_path):
    paths = [*HTML.glob("notebooks/*.ipynb"), *HTML.glob("_sources/chapters/*.ipynb")]
    assert len(paths) >= 24
    for path in paths:
        prose = "\n".join(
            c.source for c in nbformat.read(path, 4).cells if c.cell_type == "markdown"
        )
        assert not re.search(r":::|\}`|\b(eq|fig|thm|lem|ch|ex)-[a-z]|[a-z]{3}20\d\d", prose), path
    command = [sys.executable, "-m", "papermill", HTML / "notebooks/computing.ipynb", "out.ipynb"]
    environment = os.environ | {"JUPYTER_PREFER_ENV_PATH": "1"}
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)
