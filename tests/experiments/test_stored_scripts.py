"""The tables that the scripts in data/ stored are whole, and the scripts still make them."""

import importlib

import numpy as np
import pandas as pd
import pytest

from pu_lib import BENCHMARKS, compare_learners
from pu_lib.paths import DATA


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(DATA)
    return lambda name: (importlib.import_module(name), pd.read_csv(DATA / f"results/{name}.csv"))


def mismatches(again, stored):
    """Another processor's rounding may tip a near-tie, so the tests allow one."""
    return np.count_nonzero(~np.isclose(again, stored, atol=1e-4))


@pytest.mark.parametrize("name", ["designs", "disputes", "mixes"])
def test_the_random_designs(script, name):
    module, stored = script(name)
    draw, key = getattr(module, f"draw_{name}"), ["dataset", "prior", "n_p", "n_n", "n_u"]
    counts = stored.groupby(key).size().to_dict()
    assert counts == {(d, *design): module.SAMPLINGS for d in BENCHMARKS for design in draw(d)}
    assert len(counts) == len(BENCHMARKS) * module.DESIGNS

    chosen = {dataset: draw(dataset)[-1:] for dataset in ("german", "image", "phoneme")}
    rows = compare_learners(module.LEARNERS, list(chosen), chosen, samplings=1, jobs=1)
    stored = stored.melt([*key, "sampling"], list(module.LEARNERS), "learner", "stored")
    both = rows.merge(stored)
    assert len(both) == len(rows)
    assert mismatches(both["error"], both["stored"]) <= 1


def test_the_halves_are_those_of_the_protocol(script):
    module, stored = script("designs")
    halves = module.halves()
    assert stored[halves.columns].drop_duplicates(ignore_index=True).equals(halves)


@pytest.mark.parametrize(("name", "column"), [("crossings", "error"), ("selection", "protocol")])
def test_the_variants_of_figure_2(script, name, column):
    module, stored = script(name)
    again = module.run_sampling("german", 1)
    assert len(stored) == len(again) * len(BENCHMARKS) * module.SAMPLINGS
    own = stored.query("dataset == 'german' and sampling == 1")
    assert mismatches(again[column], own[column]) <= 1
