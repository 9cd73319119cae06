"""The rendered pages, read back. The notebooks and the PDFs take their text and numbers from here."""

import copy
import posixpath
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup, Tag


class Site:
    """A page is named by its path in the folder, such as "chapters/setting.html"."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._parsed: dict[str, BeautifulSoup] = {}
        self._anchors: dict[str, dict[str, Tag]] = {}

    def document(self, page: str) -> BeautifulSoup:
        if page not in self._parsed:
            self._parsed[page] = BeautifulSoup((self.folder / page).read_bytes(), "html.parser")
            for pilcrow in self._parsed[page].select("a.headerlink"):
                pilcrow.decompose()
        return self._parsed[page]

    def element(self, page: str, anchor: str) -> Tag | None:
        if page not in self._anchors:
            self._anchors[page] = by_anchor(self.document(page))
        return self._anchors[page].get(anchor)

    def article(self, page: str) -> Tag:
        """A copy of the page's own text, without the theme around it."""
        return copy.copy(self.document(page).select("article", limit=1)[0])

    def title(self, page: str) -> str:
        return self.document(page).select("article h1", limit=1)[0].get_text()

    @cached_property
    def front_page(self) -> str:
        redirect = self.document("index.html").select("meta[http-equiv]")[0]
        return str(redirect["content"]).partition("url=")[2]

    @cached_property
    def parts(self) -> dict[str, list[str]]:
        """The pages after the front one, in order, under the captions of the sidebar."""
        parts = {}
        for group in self.document(self.front_page).select("nav.bd-links ul.bd-sidenav"):
            if "bd-sidenav__home-link" not in group["class"]:
                caption = group.find_previous_sibling("p", class_="caption")
                pages = [resolve(self.front_page, link)[0] for link in group.select("a")]
                parts[caption.get_text() if caption else ""] = pages
        return parts


def resolve(page: str, link: Tag) -> tuple[str, str]:
    """The file and the anchor that a link on ``page`` points to."""
    url = urlsplit(str(link["href"]))
    path = posixpath.join(posixpath.dirname(page), unquote(url.path)) if url.path else page
    return posixpath.normpath(path), unquote(url.fragment)


def by_anchor(text: Tag) -> dict[str, Tag]:
    """The first element with each id. A search for each link would read a long page many times."""
    return {str(element["id"]): element for element in reversed(text.find_all(id=True))}


def inner_links(text: Tag) -> list[Tag]:
    """The links that stay within the book."""
    return [link for link in text.select("a[href]") if not urlsplit(str(link["href"])).scheme]
