"""The real book, built once and served to a real browser."""

import functools
import os
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from filelock import FileLock

from pu_lib import InputError
from pu_lib.paths import ROOT
from pu_tools.book.browser import open_browser
from pu_tools.book.build import build
from pu_tools.book.site import Site


def build_book():
    (ROOT / "_build").mkdir(exist_ok=True)
    with FileLock(ROOT / "_build/.tests.lock"):  # the tests run in several processes
        return Site(build(ROOT / "_build", with_pdf=True).parent)


@pytest.fixture(scope="session")
def site():
    try:
        with open_browser():
            pass
    except InputError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
    return build_book()


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def served(site):
    handler = functools.partial(QuietHandler, directory=site.folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, open_browser() as browser:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield browser, f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture
def visit(served):
    """Open a page, by default at a phone's width. An error or an outside request fails the test."""
    browser, base = served
    page, problems = browser.new_page(), []
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("console", lambda line: line.type == "error" and problems.append(line.text))
    page.route(
        lambda url: not url.startswith(base), lambda r: (problems.append(r.request.url), r.abort())
    )

    def open_page(path, width=390, content=None):
        page.set_viewport_size({"width": width, "height": 800})
        if content:
            page.route(base + path, lambda r: r.fulfill(body=content, content_type="text/html"))
        page.goto(base + path, timeout=120_000)
        page.evaluate("() => window.bookIsFitted")
        return page

    yield open_page
    page.close()
    assert not problems
