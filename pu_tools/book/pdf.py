"""Printing the rendered pages as one PDF, with and without the solutions."""

import io
from importlib.resources import files
from typing import TYPE_CHECKING

import jinja2
from bs4 import Tag

from .browser import open_browser
from .site import Site, inner_links, resolve

if TYPE_CHECKING:
    from playwright.sync_api import Page

# Paper cannot unfold or be clicked.
_SCREEN_ONLY = """.tag_backstage, details.hide, .test-source, .toctree-wrapper,
    a:has(> .viewcode-link), script"""
_NUMBER_THE_CONTENTS = """numbers => {
    for (const link of document.querySelectorAll("nav a"))
        link.lastElementChild.textContent = numbers[link.hash.slice(1)];
}"""


def print_editions(site: Site, editions: dict[str, bool]) -> None:
    """Write each named file, with its solutions or not, into the site's folder."""
    # Beside the front page, the pages' relative addresses of images and scripts still work.
    document = (site.folder / site.front_page).with_name("whole-book.html")
    document.write_text(whole_book(site), "utf-8")
    with open_browser() as browser:
        page = browser.new_page()
        page.emulate_media(media="print")
        page.goto(document.as_uri(), timeout=0)
        page.evaluate("() => bookIsFitted")
        for name, solutions in editions.items():
            page.evaluate("hide => document.body.classList.toggle('students', hide)", not solutions)
            page.evaluate(_NUMBER_THE_CONTENTS, _page_numbers(_print(page, final=False)))
            (site.folder / name).write_bytes(_print(page, final=True))
    document.unlink()


def whole_book(site: Site) -> str:
    """One document: a title page, the contents, and every page of the site."""
    pages = [site.front_page, *(page for part in site.parts.values() for page in part)]
    articles = {page: _for_paper(site.article(page)) for page in pages}
    for page, article in articles.items():
        article["id"] = _anchor(page, "")
        for element in article.select("[id]:not(svg *)"):
            element["id"] = _anchor(page, str(element["id"]))
    _join_links(articles)
    template = files(__package__).joinpath("print.html").read_text("utf-8")
    return jinja2.Template(template, autoescape=True).render(
        title=site.title(site.front_page), parts=site.parts, articles=articles
    )


def _for_paper(article: Tag) -> Tag:
    for element in article.select(_SCREEN_ONLY):
        element.extract()
    for details in article.select("details"):
        details["open"] = ""
    return article


def _join_links(articles: dict[str, Tag]) -> None:
    """Point each link at its place in the one document, or drop it if that is not printed."""
    places = {e["id"] for article in articles.values() for e in [article, *article.select("[id]")]}
    for page, article in articles.items():
        for link in inner_links(article):
            if (anchor := _anchor(*resolve(page, link))) in places:
                link["href"] = f"#{anchor}"
            else:
                link.unwrap()


def _anchor(page: str, anchor: str) -> str:
    """Unique in the whole book."""
    return f"{page.removesuffix('.html').replace('/', '-')}--{anchor}"


def _print(page: "Page", final: bool) -> bytes:
    return page.pdf(prefer_css_page_size=True, print_background=True, outline=final, tagged=final)


def _page_numbers(pdf: bytes) -> dict[str, int]:
    """Where each anchor fell. Only a first printing can tell."""
    from pypdf import PdfReader

    reader = PdfReader(io.BytesIO(pdf))
    return {
        name.lstrip("/"): (reader.get_destination_page_number(place) or 0) + 1
        for name, place in reader.named_destinations.items()
    }
