import json
import subprocess
import sys

import pytest

DESIGN = ["plan", "--prior", "0.5", "--positives", "45", "--negatives", "5", "--unlabeled"]


def test_a_tie_goes_to_pn_and_says_what_would_tip_it(pu):
    text = pu(*DESIGN, 30).stdout
    assert text.startswith("Of PN, PU and NU learning, expect PN to do best")
    assert "By variance, PU would pass PN at 31 unlabeled rows: 1 more" in text
    assert "By the bounds, PU would pass PN at 46 unlabeled rows: 16 more" in text
    assert "not the errors themselves" in text


def test_the_variances_give_the_verdict_where_the_rules_differ(pu):
    text = pu(*DESIGN, 45).stdout  # A, B and C are 1, 9 and 4 over 180
    assert "expect PU to do best" in text
    assert "best mix, 0.57, it has 32% less variance than PU" in text  # 8/14, and 76/14 against 8
    assert ["PU", "0.0444", "0.298", "1.00"] in map(str.split, text.splitlines())


def test_json_keeps_the_bounds_at_the_top(pu):
    plan = json.loads(pu(*DESIGN, 45, "--json").stdout)
    assert (plan["best"], plan["tipping_point"], plan["collect"]) == ("pn", 46, "unlabeled")
    assert plan.keys() >= {"alpha_pu", "alpha_nu", "alpha_star", "bounds", "challenger", "note"}
    ours = plan["by_variance"]
    assert (ours["best"], ours["tipping_point"], ours["collect"]) == ("pu", 31, "negative")
    assert ours["mix"] == pytest.approx(8 / 14)


@pytest.mark.parametrize(
    ("prices", "kind"),
    [
        ([], "negative"),
        (["--negative-price", "inf"], "positive"),
        (["--unlabeled-price", 0.05], "unlabeled"),
        (["--positive-price", 0.1], "positive"),
    ],
)
def test_prices_decide_what_to_collect(pu, prices, kind):
    assert f"Collect {kind} rows next" in pu(*DESIGN, 45, *prices).stdout
    assert json.loads(pu(*DESIGN, 45, *prices, "--json").stdout)["by_variance"]["collect"] == kind


def test_when_nothing_would_tip_it_or_help(pu):
    no_labels = ["--positive-price", "inf", "--negative-price", "inf"]
    text = pu(*DESIGN, 9, "--negatives", 45, *no_labels).stdout
    assert text.count("no number of unlabeled rows") == 2
    assert "adds almost nothing" in text
    assert "Collect" not in text


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("prior", 50),
        ("prior", "nan"),
        ("negatives", 0),
        ("unlabeled-price", 0),
        ("positive-price", "nan"),
        ("negative-price", -1),
    ],
)
def test_bad_input(pu, option, value):
    result = pu(*DESIGN, 9, f"--{option}", value)
    assert (result.exit_code, result.stdout) == (2, "")
    assert option in result.stderr


def test_it_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "pu_lib", *DESIGN, "9"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    loaded = {line.split("|")[-1].strip() for line in lines}
    assert "typer" in loaded
    assert not loaded & {"sklearn", "cvxpy", "matplotlib", "sphinx", "numba", "pandas", "scipy"}
