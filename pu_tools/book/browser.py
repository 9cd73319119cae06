"""Finding a browser to print with."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from pu_lib.errors import InputError

if TYPE_CHECKING:
    from playwright.sync_api import Browser


@contextmanager
def open_browser() -> Iterator["Browser"]:
    if not (find_spec("playwright") and find_spec("pypdf")):
        raise InputError('A PDF needs the pdf extra: pip install ".[pdf]" in the project.')
    from playwright.sync_api import Error, sync_playwright

    with sync_playwright() as playwright:
        for candidate in _candidates():
            try:
                browser = playwright.chromium.launch(**candidate)
            except Error:
                continue
            with browser:
                yield browser
            return
    raise InputError(
        "A PDF needs Chromium, Chrome or Edge, and none would start. "
        "Run `playwright install chromium`, or set PU_BROWSER to a browser that works."
    )


def _candidates() -> list[dict[str, Any]]:
    if named := os.environ.get("PU_BROWSER"):
        return [{"executable_path": shutil.which(named) or named}]
    on_path = filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome")))
    # Playwright knows where each system keeps Chrome and Edge. The last is its own Chromium.
    channels = [{"channel": "chrome"}, {"channel": "msedge"}, {}]
    return [{"executable_path": path} for path in on_path] + channels
