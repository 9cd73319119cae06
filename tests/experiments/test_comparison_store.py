"""Folders of compare_learners keep opening and resuming, and never mix results.

format2/ is the call in `run`, stopped after 3 of its 4 draws, with the first 2 in its table.
Never regenerate it.
"""

import json
import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import loguniform
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import KFold, RandomizedSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from pu_lib import InputError, RampClassifier, compare_learners, load_comparison

FORMAT_2 = Path(__file__).with_name("format2")
IDS = np.arange(200)
X = pd.DataFrame({"a": IDS * 37 % 101 + 50.0 * (IDS % 2), "b": IDS % 7})
ramp = partial(RampClassifier, mix=0.0)  # as the folder has it
LEARNERS = {
    "ramp": ("pu", make_pipeline(StandardScaler(), ramp(lam=0.1))),
    "bayes": ("pn", GaussianNB()),
}
DATASETS = {"mine": (X, IDS % 2), "banana": "banana"}


def run(out, learners=LEARNERS, datasets=DATASETS, samplings=2, keep=("intercept_",), **options):
    designs = [(1 / 3, 15, 10, 40)]
    return compare_learners(learners, datasets, designs, samplings, out, 1, keep=keep, **options)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("comparison.*")}


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FORMAT_2, tmp_path / "run")


def test_an_old_folder_opens_and_resumes(folder):
    saved, totals = load_comparison(folder), set()
    assert len(saved) == 6
    assert contents(folder) == contents(FORMAT_2)

    rows = run(folder, progress=lambda _, n: totals.add(n))
    assert totals == {1}
    pd.testing.assert_frame_equal(rows, run(None), atol=1e-6)
    assert len(load_comparison(folder).merge(saved)) == 6
    assert contents(folder).keys() == {"comparison.csv", "comparison.json"}


def test_a_call_returns_what_it_asked_for_and_the_folder_keeps_the_rest(folder):
    assert set(run(folder, samplings=1)["sampling"]) == {0}
    assert set(load_comparison(folder)["sampling"]) == {0, 1}


def with_ramp(*steps, risk="pu"):
    return {"learners": LEARNERS | {"ramp": (risk, make_pipeline(*steps))}}


def with_mine(X=X, y=IDS % 2):
    return {"datasets": DATASETS | {"mine": (X, y)}}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (with_ramp(StandardScaler(), ramp()), "'ramp', .*__lam was 0.1 and is 0.001"),
        (with_ramp(StandardScaler(with_std=False), ramp(lam=0.1)), "with_std was True"),
        (with_ramp(ramp(lam=0.1)), "'ramp', steps was"),
        (with_ramp(StandardScaler(), ramp(lam=0.1), risk="nu"), "risk was pu and is nu"),
        ({"learners": LEARNERS | {"bayes": ("pn", DummyClassifier())}}, "class was GaussianNB"),
        ({"learners": LEARNERS | {"new": ("pn", GaussianNB())}}, "the learners were .*'new'"),
        (with_mine(X=X.replace({"b": {6: 7}})), "the data set 'mine' was"),
        (with_mine(X=X.rename(columns={"a": "c"})), "the data set 'mine' was"),
        (with_mine(y=1 - IDS % 2), "the data set 'mine' was"),
        ({"datasets": DATASETS | {"banana": (X, IDS % 2)}}, "was the library's banana"),
        ({"datasets": ["banana"]}, "the datasets were"),
        ({"keep": []}, "keep was"),
        ({"keep": []} | with_ramp(StandardScaler(), ramp()), "keep was .*__lam was"),
    ],
)
def test_other_learners_or_data_are_refused_by_name(folder, change, message):
    with pytest.raises(InputError, match=message):
        run(folder, **change)
    assert contents(folder) == contents(FORMAT_2)


def test_what_changes_no_row_is_no_difference(folder):
    record = json.loads((folder / "comparison.json").read_text())
    record["settings"]["learners"]["bayes"]["defaults"]["since_removed"] = "1"
    record["settings"]["learners"]["bayes"]["defaults"]["priors"] = "'an older spelling'"
    (folder / "comparison.json").write_text(json.dumps(record))
    change = with_ramp(StandardScaler(), ramp("pn", prior=0.9, lam=np.float64(0.1)))
    change |= with_mine(X.astype(float).set_index(IDS[::-1]), np.where(IDS % 2, "yes", "no"))
    pd.testing.assert_frame_equal(run(folder, **change), run(None), atol=1e-6)


def test_a_changed_default_of_any_other_class_is_refused(folder):
    record = json.loads((folder / "comparison.json").read_text())
    record["settings"]["learners"]["ramp"]["defaults"]["rampclassifier__kernel"] = "'gaussian'"
    (folder / "comparison.json").write_text(json.dumps(record))
    with pytest.raises(InputError, match="kernel was 'gaussian' and is 'linear'"):
        run(folder)


def test_damaged_defaults_of_scikit_learn_are_refused(folder):
    record = json.loads((folder / "comparison.json").read_text())
    record["settings"]["learners"]["bayes"]["sklearn"] = []
    (folder / "comparison.json").write_text(json.dumps(record))
    with pytest.raises(InputError, match="is not a record of results"):
        run(folder)


def scaled_by(factor):
    return FunctionTransformer(lambda rows: factor * rows)


def searched(high):
    space = {"gaussiannb__var_smoothing": loguniform(1e-9, high)}
    return RandomizedSearchCV(
        make_pipeline(GaussianNB()), space, n_iter=1, cv=KFold(2, shuffle=True)
    )


@pytest.mark.parametrize(
    "model",
    [
        lambda k: make_pipeline(scaled_by(k), GaussianNB()),
        lambda k: make_pipeline(FunctionTransformer(partial(np.add, k)), GaussianNB()),
        lambda k: GaussianNB(priors=np.array([k, 4 - k]) / 4),
        searched,
    ],
    ids=["closure", "partial", "array", "distribution"],
)
def test_parameters_are_known_by_what_they_hold(model, tmp_path):
    def call(k):
        return run(tmp_path, {"mine": ("pn", model(k))}, ["banana"], samplings=1)

    pd.testing.assert_frame_equal(call(1), call(1))
    with pytest.raises(InputError, match="in the learner 'mine'"):
        call(2)


@settings(max_examples=15)
@given(
    st.sampled_from(["NA", "nan", "1", " ", 'a,"b"', "π"]),
    st.floats(1e-9, 1, exclude_max=True),
)
def test_any_name_and_prior_find_their_rows_again(tmp_path_factory, name, prior):
    out, totals = tmp_path_factory.mktemp("run"), []
    call = {name: ("pn", DummyClassifier())}, {name: (X, IDS % 2)}, [(prior, 1, 1, 0)], 1, out, 1
    first = compare_learners(*call)
    again = compare_learners(*call, progress=lambda _, n: totals.append(n))
    assert totals == [0]
    assert first[["learner", "prior"]].to_numpy().tolist() == [[name, prior]]
    pd.testing.assert_frame_equal(again, first, check_exact=True)


@pytest.mark.parametrize(
    ("suffix", "old", "new"),
    [
        ("json", '"format": 2', '"format": 3'),
        ("json", '"chosen"', '"other"'),
        ("json", '"keep"', '"other"'),
        ("csv", "error", "loss"),
        ("journal", '"pu", ', ""),
    ],
)
def test_a_damaged_file_is_named_and_left_alone(folder, suffix, old, new):
    path = folder / f"comparison.{suffix}"
    path.write_text(path.read_text().replace(old, new))
    before = contents(folder)
    for call in load_comparison, run:
        with pytest.raises(InputError, match=path.name):
            call(folder)
    assert contents(folder) == before
