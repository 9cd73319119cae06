import json
import subprocess
import sys

import pytest

DESIGN = ["plan", "--prior", "0.5", "--positives", "45", "--negatives", "5", "--unlabeled"]


def test_a_tie_goes_to_pn_and_says_what_would_tip_it(pu):
    text = pu(*DESIGN, 45).stdout
    assert text.startswith("PN learning has the tightest bound")
    assert "from 46 unlabeled rows: 1 more" in text
    assert "not the errors themselves" in text


def test_json(pu):
    plan = json.loads(pu(*DESIGN, 46, "--json").stdout)
    assert (plan["best"], plan["tipping_point"]) == ("pu", 46)


def test_when_nothing_would_tip_it(pu):
    assert "No number of unlabeled rows" in pu(*DESIGN, 9, "--negatives", 45).stdout


@pytest.mark.parametrize(("option", "value"), [("prior", 50), ("prior", "nan"), ("negatives", 0)])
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
