"""Verdicts follow from what the tests measure, and the page leads to the tests."""

import re
import runpy
import shutil
import tomllib
from itertools import product

import numpy as np
import pandas as pd
import pytest

from pu_lib import compare_bounds
from pu_lib.book.claims import TESTS, check_claims, listed, overview
from pu_lib.experiments.protocol import FIGURES, RISKS
from pu_lib.paths import PACKAGE, ROOT

CLAIMS = tomllib.loads((TESTS / "claims.toml").read_text("utf-8"))
MUTANTS = runpy.run_path(str(ROOT / "tests/mutants.py"))["MUTANTS"]
HEADER = """import pytest
LIMIT = 3
UNUSED = 4
def helper():
    return LIMIT
"""


def write_suite(folder, keys, source):
    shutil.copy(TESTS / "conftest.py", folder)
    entry = "[{}]\npaper = 'P'\ntitle = 'T'\nstatement = 'S.'\nchapter = 'bounds'\n"
    (folder / "claims.toml").write_text("".join(map(entry.format, keys)))
    (folder / "test_it.py").write_text(source, "utf-8")


def claim_test(key, body):
    return f"@pytest.mark.claim('{key}')\ndef test_{key}(found):\n    {body}\n"


def experiment(*outcomes):
    return f"found.experiment('X.', {dict(zip('abcd', outcomes, strict=False))})"


VERDICTS = {
    "checked": ("assert helper() == 3; found('X.')", "holds"),
    "wrong": ("found.error(9, 'X.', printed=False, corrected=True)", "holds once corrected"),
    "right": ("found.error(9, 'X.', printed=True, corrected=True)", "holds"),
    "noted": ("found('X.'); found.note(2, 'Y.'); found.ours('Z.')", "holds"),
    "every": (experiment(True, True), "holds"),
    "most": (experiment(True, False, True), "mostly reproduced (2 of 3)"),
    "half": (experiment(True, False, True, False), "not reproduced (2 of 4)"),
    "none": (experiment(False), "not reproduced (0 of 1)"),
}


@pytest.fixture(scope="module")
def claims(tmp_path_factory):
    folder = tmp_path_factory.mktemp("claims")
    tests = (claim_test(key, body) for key, (body, _) in VERDICTS.items())
    write_suite(folder, VERDICTS, HEADER + "".join(tests))
    return {claim.key: claim for claim in check_claims(folder)}


@pytest.mark.parametrize("key", VERDICTS)
def test_the_verdict_follows_from_the_findings(claims, key):
    assert claims[key].counted_verdict == VERDICTS[key][1]


def test_a_claim_shows_its_count_its_exceptions_and_whose_question_it_answers(claims):
    page = claims["most"].as_markdown()
    assert ":class: claim mostly-reproduced\n" in page
    assert "X. This agrees with the claim in 2 of 3 cases, and not for b." in page
    page = claims["noted"].as_markdown()
    assert "**{ref}`Erratum 2 <erratum-2>`, not counted.** Y." in page
    assert "**Our question, not counted.** Z." in page


def test_the_overview_leads_to_the_claim_and_the_claim_to_its_source(claims):
    claim = claims["checked"]
    assert "| {ref}`T <claim-checked>` | holds |" in overview([claim])
    findings, sources = claim.as_markdown().split(":class-container: test-source")
    assert findings.startswith("(claim-checked)=\n")
    assert "[`test_checked`](#test-checked)" in findings
    assert "(test-checked)=\n" in sources
    assert claim_test("checked", VERDICTS["checked"][0]) in sources
    assert claim.tests[0].helpers == ["LIMIT = 3", "def helper():\n    return LIMIT"]


@pytest.mark.parametrize(
    ("keys", "body", "message"),
    [
        ("ab", "found('X.')", "claim b has no test"),
        ("a", "found.ours('X.')", "claim a has no test"),
        ("b", "found('X.')", "must name a claim"),
        ("a", "found('X.'); assert helper() == 4", "assert 3 == 4"),
        ("a", "pytest.skip()", "did not pass: test_a"),
        ("a", "pass", "must report what it found"),
        ("a", "found('A fragment')", "ends as a sentence"),
        ("a", "found.experiment('X.', {})", "at least one case"),
        ("a", "found.error(9, 'X.', printed=False, corrected=False)", "erratum 9 does not hold"),
    ],
)
def test_an_unsound_claim_stops_the_build(tmp_path, keys, body, message):
    write_suite(tmp_path, keys, HEADER + claim_test("a", body))
    with pytest.raises(RuntimeError, match=message):
        check_claims(tmp_path)


def doctored(name, contrary):
    """Errors that say all that the paper does, or on the contrary data sets, the opposite."""
    figure, rng, tables = FIGURES[name], np.random.default_rng(0), []
    noise = rng.permutation(np.linspace(-0.001, 0.001, 100))  # the same at each point: no trend
    for dataset, (prior, n_u), risk in product(figure.datasets, figure.points, RISKS):
        is_flat = (name, risk) == ("figure2", "nu") and dataset not in contrary
        bound = compare_bounds(prior, figure.n_p, figure.n_n, 300 if is_flat else n_u).bounds[risk]
        if dataset in contrary:
            error = 0.9 - bound * (0.2 if name == "figure1" else 0.5)
        else:
            error = 0.2 + bound * (0.2 if name == "figure1" else 0.1)
        point = {"dataset": dataset, "prior": prior, "n_u": n_u, "risk": risk}
        tables.append(pd.DataFrame(point | {"sampling": range(100), "error": error + noise}))
    return pd.concat(tables, ignore_index=True)


def verdicts_on_doctored_results(folder, contrary):
    source = (TESTS / "test_niu_experiments.py").read_text("utf-8")
    for name in FIGURES:
        doctored(name, contrary).to_pickle(folder / name)
    source += f"\nload_results = lambda name: pd.read_pickle({str(folder)!r} + '/' + name)\n"
    write_suite(folder, set(re.findall(r'claim\("(.*)"\)', source)), source)
    return {claim.key: claim.counted_verdict for claim in check_claims(folder)}


def test_full_agreement_with_the_paper_builds(tmp_path):
    assert set(verdicts_on_doctored_results(tmp_path, []).values()) == {"holds"}


def test_full_disagreement_with_the_paper_builds(tmp_path):
    every_set = [name for figure in FIGURES.values() for name in figure.datasets]
    verdicts = verdicts_on_doctored_results(tmp_path, every_set)
    assert {verdict.split(" of ")[0] for verdict in verdicts.values()} == {"not reproduced (0"}


def test_one_contrary_benchmark_changes_the_count(tmp_path):
    assert verdicts_on_doctored_results(tmp_path, ["german"]) == {
        "niu-figure-1": "holds",
        "niu-figure-1-nu": "holds",
        "niu-pu-beats-pn": "mostly reproduced (9 of 10)",
        "niu-figure-2": "mostly reproduced (8 of 9)",
        "niu-figure-3": "mostly reproduced (8 of 9)",
        "niu-pu-improves": "mostly reproduced (8 of 9)",
        "niu-nu-flat": "mostly reproduced (8 of 9)",
        "niu-curves-closer": "mostly reproduced (8 of 9)",
    }


def test_the_errata_page_and_the_tests_agree_on_what_counts():
    page = (ROOT / "chapters/errata.md").read_text("utf-8")
    rows = re.findall(r"<erratum-(\d+)>` \|.*\| (\w+) \|.*<claim-(.*)>", page)
    on_page = {(key, number, kind == "error") for number, kind, key in rows}
    in_tests = set()
    for file in TESTS.glob("test_*.py"):
        for test in file.read_text("utf-8").split('@pytest.mark.claim("')[1:]:
            for kind, number in re.findall(r"found\.(error|note)\(\s*(\d+)", test):
                in_tests.add((test.split('"')[0], number, kind == "error"))
    assert on_page == in_tests != set()


@pytest.mark.parametrize("key", CLAIMS)
def test_each_claim_is_linked_from_its_chapter(key):
    chapter = ROOT / "chapters" / f"{CLAIMS[key]['chapter']}.md"
    assert f"{{claim}}`{key}`" in chapter.read_text("utf-8")


def test_each_claim_has_a_mutant():
    assert MUTANTS.keys() == CLAIMS.keys()


@pytest.mark.parametrize("key", MUTANTS)
def test_each_mutant_still_applies(key):
    for file, old, _ in MUTANTS[key]:
        assert old in (PACKAGE / file).read_text("utf-8"), f"{file} no longer has {old!r}"


def test_names_are_listed_as_in_a_sentence():
    assert [listed("abc"[:k]) for k in range(4)] == ["none", "a", "a and b", "a, b and c"]
