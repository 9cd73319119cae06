"""The two printed editions."""

import re
import unicodedata

import pytest
from pypdf import PdfReader

from pu_tools.book.pdf import whole_book


def letters(text):
    """Extraction from a PDF loses spaces, and keeps ligatures."""
    return re.sub(r"\W", "", unicodedata.normalize("NFKC", text))


@pytest.fixture(scope="module", params=["book.pdf", "book-students.pdf"])
def edition(site, request):
    reader = PdfReader(site.folder / request.param)
    return request.param, reader, [page.extract_text() for page in reader.pages]


def test_only_the_full_edition_has_the_solutions(site, edition):
    name, _, pages = edition
    text = letters("".join(pages))
    for chapter in site.parts["I. Positive and unlabeled data"]:
        for exercise in site.article(chapter).select(".exercise > .admonition-title"):
            assert letters(exercise.text) in text
            assert (letters(f"Solution to {exercise.text}") in text) == (name == "book.pdf")
    assert "\\frac" not in "".join(pages)
    assert site.article("chapters/teaching.html").select(f'a[href="../{name}"]')


def test_the_contents_give_each_chapters_page(site, edition):
    pages = [letters(page) for page in edition[2]]  # each begins with its number
    contents = "".join(pages[1:5])
    for caption, chapters in site.parts.items():
        part = letters(caption).upper()
        assert part in contents
        for chapter in chapters:
            title = letters(site.title(chapter))
            assert any(
                page.startswith((f"{n}{title}", f"{n}{part}{title}")) and f"{title}{n}" in contents
                for n, page in enumerate(pages, 1)
            ), title


def test_every_figure_is_printed_and_no_link_needs_a_file(site, edition):
    _, reader, _ = edition
    chapters = [site.article(page) for part in site.parts.values() for page in part]
    figures = sum(len(c.select("img:not(.solution img)")) for c in chapters)
    assert sum(len(page.images) for page in reader.pages) >= figures >= 20
    notes = [note.get_object() for page in reader.pages for note in page.get("/Annots", ())]
    assert not [n for n in notes if n.get("/A", {}).get("/URI", "").startswith("file:")]
    targets = {str(note["/Dest"]) for note in notes if "/Dest" in note}
    assert len(targets) > 200
    assert targets <= set(reader.named_destinations)


def test_nothing_is_wider_than_the_paper_or_shrunk_too_far(site, visit):
    page = visit("chapters/whole-book.html", 1280, whole_book(site))
    assert page.locator(".math:not(:has(mjx-container)), mjx-merror").count() == 0
    assert not page.evaluate("""() => {
        const paper = document.body.getBoundingClientRect();
        const cut = element => {
            const { left, right } = element.getBoundingClientRect();
            const number = element.closest("div.math")?.querySelector(".eqno");
            const limit = number ? number.getBoundingClientRect().left : paper.right;
            return left < paper.left - 1 || right > limit + 1 || (element.style.zoom || 1) < 0.8;
        };
        const all = [...document.querySelectorAll("mjx-math, table, pre, img, figure svg")];
        return all.filter(cut).map(element => element.parentElement.textContent.slice(0, 80));
    }""")
