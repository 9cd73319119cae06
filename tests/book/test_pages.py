"""The book's pages, as a reader meets them in a browser."""

import re

import pytest

from pu_lib.paths import ROOT
from pu_tools.book.site import inner_links, resolve

PAGES = [f"{n}.html" for n in re.findall(r"(?:file|root): (\S+)", (ROOT / "_toc.yml").read_text())]

# For each formula and table that is not wholly in view: can it be scrolled, and does a note say so?
CUT_OFF = """() => {
    const found = [];
    for (const element of document.querySelectorAll("article :is(mjx-container > mjx-math, table)")) {
        const { left, right, width } = element.getBoundingClientRect();
        for (let box = element.parentElement; width && box; box = box.parentElement) {
            const edges = box.getBoundingClientRect(), overflow = getComputedStyle(box).overflowX;
            const clips = overflow != "visible" || box.tagName == "ARTICLE";
            if (clips && (right > edges.right + 2 || left < edges.left - 2)) {
                const note = (box.closest("div.math, p") ?? box).previousElementSibling;
                const reachable = overflow == "auto" && left > edges.left - 2;
                const text = element.parentElement.textContent.slice(0, 80);
                found.push({ text, scrolls: reachable && !!note?.matches(".scroll-note") });
                break;
            }
        }
    }
    return found;
}"""
UNFOLD = """async () => {
    document.querySelectorAll("article details").forEach(details => details.open = true);
    await new Promise(done => setTimeout(() => requestAnimationFrame(done), 100));
}"""


@pytest.mark.parametrize("name", PAGES)
def test_page(visit, name):
    page = visit(name)
    page.evaluate(UNFOLD)
    assert page.locator("article .math:not(:has(mjx-container))").count() == 0
    assert page.locator("mjx-merror, .output.stderr, .sd-bg-warning").count() == 0
    assert page.evaluate(
        "[...document.images].every(i => i.naturalWidth && !i.alt.endsWith('.png'))"
    )
    prose = "\n".join(page.locator("article p").all_inner_texts())
    assert not re.search(r"\{\{|\$[a-zA-Z\\]|:::", prose)

    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert not [cut for cut in page.evaluate(CUT_OFF) if not cut["scrolls"]]
    page.set_viewport_size({"width": 1280, "height": 800})
    page.evaluate(UNFOLD)
    assert not page.evaluate(CUT_OFF)


def test_a_formula_that_is_too_wide_is_noticed(visit):
    page = visit("chapters/estimators.html", 1280)
    page.add_style_tag(content="div.math { width: 100px }")
    assert page.evaluate(CUT_OFF)


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(site, name):
    for link in inner_links(site.document(name)):
        target, anchor = resolve(name, link)
        assert (site.folder / target).is_file(), link
        assert not anchor or site.element(target, anchor), link


@pytest.mark.parametrize("name", [name for name in PAGES if name.startswith("chapters")])
def test_figures_are_numbered_and_visible_code_teaches(site, name):
    article = site.article(name)
    for picture in article.select(".cell_output img, .movable"):
        assert picture.find_parent("figure").select(".caption-number")
    shown = article.select(".cell:not(.tag_backstage, .tag_hide-input) .cell_input")
    assert not [cell.text for cell in shown if re.search(r"\b(quote|confirm)\(", cell.text)]


@pytest.mark.parametrize("width", [390, 1280])
def test_a_solution_opens_from_anywhere_on_its_bar(visit, width):
    solutions = visit("chapters/setting.html", width).locator("details.solution").all()
    assert len(solutions) == 3
    for solution in solutions:
        bar, box = solution.locator("> summary"), solution.locator("> summary").bounding_box()
        for share in 0.03, 0.2, 0.4, 0.7, 0.97:
            position = {"x": share * box["width"], "y": box["height"] / 2}
            bar.click(position=position)
            showing = [other.locator("p").first.is_visible() for other in solutions]
            assert showing == [other is solution for other in solutions]
            bar.click(position=position)


def test_a_figure_enlarges_on_a_phone(visit):
    page = visit("chapters/setting.html")
    figure = page.locator("#fig-three-samples")
    figure.get_by_text("Enlarge the figure").click()
    assert figure.locator("img").bounding_box()["width"] > 700
    assert figure.get_by_text("scroll sideways").is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    figure.get_by_text("Fit the figure").click()
    assert figure.locator("img").bounding_box()["width"] < 390


def test_the_readme_counts_the_verdicts_as_the_book_does(site):
    claims = site.article("chapters/claims.html")
    for ours in "part-i-beyond-the-first-paper", "part-iii":  # the README counts the papers' claims
        claims.find(id=ours).decompose()
    verdicts = "holds", "holds-once-corrected", "mostly-reproduced", "not-reproduced"
    counts = [len(claims.select(f".claim.{verdict}")) for verdict in verdicts]
    sentence = re.search(r"Of \d+ claims[^.]*", (ROOT / "README.md").read_text("utf-8"))[0]
    assert list(map(int, re.findall(r"\d+", sentence))) == [sum(counts), *counts]


def test_search(visit):
    results = visit("search.html?q=Rademacher").locator("#search-results a")
    results.filter(has_text="Risk bounds").first.wait_for()
