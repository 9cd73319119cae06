"""The page, beside the output file, a rerun, and what a browser makes of it."""

import io
import os

import pytest

from pu_lib import InputError
from pu_tools.book.browser import open_browser
from pu_tools.report.wording import short_percent

BROKEN_NUMBERS = """() => {
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), broken = [];
  for (let text; (text = texts.nextNode()); )
    for (const number of text.data.matchAll(/\\d[\\d,.]*\\d%?/g)) {
      const range = new Range();
      range.setStart(text, number.index);
      range.setEnd(text, number.index + number[0].length);
      if (range.getClientRects().length > 1) broken.push(number[0]);
    }
  return broken;
}"""


@pytest.fixture(params=["ceiling", "checked", "short", "weak"])
def run(request, analyst):
    options = ["--top", 5] * (request.param == "short")
    table = analyst.checked() if request.param == "checked" else None
    return analyst.predict(*options, table=analyst.weak if request.param == "weak" else table)


@pytest.fixture(scope="module")
def browser():
    try:
        with open_browser() as opened:
            yield opened
    except InputError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


def test_the_listed_rows_are_the_files(run):
    rows, shown = run.listed[:100], run.cells("rows")
    assert [[int(rank), int(row), name] for rank, row, name, *_ in shown] == [
        [row["rank"], i + 2, row["id"]] for i, row in rows.iterrows()
    ]
    if rows["reasons"].notna().any():
        reasons = rows["reasons"].str.replace("; ", " ").fillna("No one column stands out.")
        expected = zip(rows["probability"].map(short_percent), reasons, strict=True)
        assert [tuple(cells[3:]) for cells in shown] == list(expected)


def test_it_accounts_for_every_selected_row(run):
    k, selected, text = len(run.listed), run.file["selected"].sum(), run.text("#finding")
    assert run.figures("take ranks 1 to #", text) == [k]
    assert run.figures("is 1 in # rows: the # listed, and #", text) == [selected, k, selected - k]
    assert run.out.name in text


def test_it_says_all_that_the_summary_does_with_the_warnings_on_top(run):
    for line in run.summary.splitlines():
        place = "header" if line.startswith("Warning") else "main"
        assert line.removeprefix("Warning:").removeprefix("Next:").strip() in run.text(place)
    assert {"Precision", "Recall"} <= {term.text for term in run.page.select(".terms dt")}


def test_the_headline_is_the_files(analyst):
    for run, pattern in [
        (
            analyst.predict(),
            "these # rows They look most like the known cases. At best, about # of them",
        ),
        (analyst.predict(table=analyst.checked()), "About # of these # rows will be real"),
    ]:
        real, k = sorted(run.figures(pattern, run.text("header")))
        assert (real, k) == (round(run.listed["probability"].sum()), len(run.listed))


def test_another_length_gives_what_a_rerun_does(analyst):
    lengths = {rows: figures for rows, *figures in analyst.predict().cells("lengths")}
    rerun = analyst.predict("--top", 100)
    real, precision = rerun.figures(
        "about # of the 100 listed rows will be such positives (precision at best #%)"
    )
    recall = rerun.figures("catches about #%")[0]
    assert lengths["100"] == [f"{real:.0f}", f"{precision:.0f}%", f"{recall:.0f}%"]
    assert analyst.predict().text(".chosen td") == str(len(analyst.predict().listed))


def test_the_columns_that_matter_are_the_planted_ones(analyst):
    run = analyst.predict()
    shown = {name: (part, int(rows.split()[0])) for name, part, rows in run.cells("columns")}
    assert shown.keys() == {"amount", "<b>shop</b>"}
    for name, (part, rows) in shown.items():
        assert rows == run.listed["reasons"].str.contains(f"{name} = ").sum()
        assert 35 < int(part.rstrip("%")) < 65


def test_a_rerun_gives_the_same_page(analyst):
    first, second = analyst.predict(), analyst.predict("--method", "exact")
    for section in "header", ".pair", "#columns", "#lengths", ".rows":
        assert first.page.select_one(section) == second.page.select_one(section)


def test_users_text_stays_text(analyst):
    run = analyst.predict()
    assert not run.page.select("script, b, img, iframe, a, [src]")
    assert '<b>shop</b> = "><script>alert(1)</script>' in run.text(".rows")


@pytest.mark.parametrize("width", [320, 390, 1280])
def test_it_fits_the_screen_and_asks_for_nothing(run, browser, width):
    with browser.new_page(viewport={"width": width, "height": 800}) as tab:
        requests = []
        tab.on("request", lambda request: requests.append(request.url))
        tab.goto(run.report.as_uri())
        assert requests == [run.report.as_uri()]
        assert tab.evaluate("document.documentElement.scrollWidth") == width
        assert tab.evaluate(BROKEN_NUMBERS) == []
        for warning in tab.locator(".warning").all():
            assert warning.bounding_box()["y"] < 600


def test_it_prints_whole_with_the_answer_on_the_first_page(analyst, browser):
    from pypdf import PdfReader

    run = analyst.predict()
    with browser.new_page() as tab:
        tab.goto(run.report.as_uri())
        pages = [page.extract_text() for page in PdfReader(io.BytesIO(tab.pdf(format="A4"))).pages]
    assert len(pages) <= 6
    assert "What to do next" in pages[0]
    assert all(name in "".join(pages) for name in run.listed["id"][:100])
