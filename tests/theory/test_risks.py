import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pu_lib import LOSSES, InputError, Risk, estimate_risk

scores = st.lists(st.floats(-5, 5), min_size=1, max_size=6)
samples = st.fixed_dictionaries({"positive": scores, "negative": scores, "unlabeled": scores})
priors, mixes = st.floats(0.01, 0.99), st.floats(-1, 1)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("zero_one", [1, 0.5, 0, 0]),
        ("sigmoid", [0.880797, 0.5, 0.377541, 0.047426]),
        ("hinge", [3, 1, 0.5, 0]),
        ("logistic", [2.126928, 0.693147, 0.474077, 0.048587]),
        ("squared", [2.25, 0.25, 0.0625, 1]),
        ("double_hinge", [2, 0.5, 0.25, 0]),
    ],
)
def test_loss_values(name, values):
    assert LOSSES[name](np.array([-2, 0, 0.5, 3])) == pytest.approx(values, abs=1e-6)
    assert np.isfinite(LOSSES[name](np.array([-1e100, 1e100]))).all()


@given(samples, priors, mixes)
def test_pnu_blends_its_parts(rows, prior, mix):
    pn, other = (
        estimate_risk(r, prior, loss="hinge", **rows) for r in ("pn", "pu" if mix > 0 else "nu")
    )
    blend = (1 - abs(mix)) * pn + abs(mix) * other
    assert estimate_risk("pnu", prior, mix=mix, loss="hinge", **rows) == pytest.approx(blend)


@given(samples, priors, mixes, st.sampled_from(["zero_one", "ramp", "sigmoid"]))
def test_folding_keeps_the_value_of_a_symmetric_loss(rows, prior, mix, loss):
    risk = Risk.of("pnu", np.repeat([1, -1, 0], [len(v) for v in rows.values()]), prior, mix)
    values = np.concatenate(list(rows.values()))
    assert risk.fold()(values, LOSSES[loss]) == pytest.approx(risk(values, LOSSES[loss]))


@given(scores, scores, priors)
def test_nu_mirrors_pu(labelled, unlabeled, prior):
    pu = estimate_risk("pu", prior, positive=labelled, unlabeled=unlabeled, loss="logistic")
    mirrored = {"negative": -np.array(labelled), "unlabeled": -np.array(unlabeled)}
    assert estimate_risk("nu", 1 - prior, loss="logistic", **mirrored) == pytest.approx(pu)


def test_signs_of_the_unbiased_and_non_negative_risks():
    rows = {"positive": [2, 3], "unlabeled": [-2, -3, -1, 1], "loss": "sigmoid"}
    assert estimate_risk("pu", 0.5, **rows) == pytest.approx(-0.125028, abs=1e-6)
    assert estimate_risk("pu", 0.5, non_negative=True, **rows) == pytest.approx(0.041657, abs=1e-6)


def test_one_sample_taken_for_two():
    perfect = {"positive": [1, 1], "unlabeled": [1, 1, -1, -1, -1, -1]}
    assert estimate_risk("pu", 1 / 3, **perfect) == pytest.approx(0)
    assert estimate_risk("pu", 1 / 2, **perfect) == pytest.approx(-1 / 6)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"prior": 1}, "prior must lie strictly"),
        ({"prior": np.nan}, "prior must lie strictly"),
        ({"unlabeled": []}, "needs unlabeled rows"),
        ({"positive": [np.nan]}, "NaN"),
        ({"positive": ["high"]}, "positive must be an array of numbers"),
        ({"loss": "cubic"}, "loss must be one of"),
        ({"risk": "up"}, "risk must be one of"),
        ({"mix": 2}, "mix must lie"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(InputError, match=message):
        estimate_risk(**{"risk": "pu", "prior": 0.5, "positive": [1], "unlabeled": [1]} | change)


def test_a_risk_needs_one_score_for_each_row():
    risk = Risk.of("pu", [1, 0, 0], 0.5)
    for estimator in risk, risk.fold():
        with pytest.raises(InputError, match=r"3 rows, but the scores have shape \(1,\)"):
            estimator([1.0], LOSSES["ramp"])


@given(samples, priors, mixes, st.sampled_from(["sigmoid", "logistic", "squared"]))
def test_the_gradient_matches_the_losses_own_derivatives(groups, prior, mix, name):
    slope = {
        "sigmoid": lambda z: -1 / (2 + 2 * np.cosh(z)),
        "logistic": lambda z: -1 / (1 + np.exp(z)),
        "squared": lambda z: (z - 1) / 2,
    }[name]
    parts = [groups[sample] for sample in ("positive", "negative", "unlabeled")]
    g, loss = np.concatenate(parts), LOSSES[name]
    risk = Risk.of("pnu", np.repeat([1, -1, 0], [len(part) for part in parts]), prior, mix)
    gradient = risk.gradient(g, loss)
    assert gradient == pytest.approx(risk.positive * slope(g) - risk.negative * slope(-g), abs=1e-8)
    steps = 1e-4 * np.eye(len(g))
    rises = risk(g + steps, loss) - risk(g - steps, loss)
    assert gradient == pytest.approx(rises / 2e-4, abs=1e-7)


def test_the_parts_are_what_the_non_negative_estimate_clips():
    risk, g, loss = Risk.of("pu", [1, 1, 0, 0], prior=0.5), [2, -1, -2, -2], LOSSES["zero_one"]
    positive, negative = risk.parts()
    assert (positive(g, loss), negative(g, loss)) == (0.25, -0.25)
    assert (risk(g, loss), risk(g, loss, non_negative=True)) == (0, 0.25)
