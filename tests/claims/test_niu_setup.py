"""Niu et al., §4: the data, the fits and the test errors behind the stored results."""

import numpy as np
import pytest

from pu_lib import BENCHMARKS, LOSSES, RampClassifier, Risk, load_benchmark, load_results
from pu_lib.experiments import gaussians
from pu_lib.experiments.protocol import FIGURES, Draw, run_draw


@pytest.mark.claim("niu-figure-1")
def test_a_million_test_points_agree_with_the_closed_form(found):
    assert gaussians.bayes_error(0.5) == pytest.approx(0.158655, abs=1e-6)
    stored = load_results("figure1").set_index(["prior", "n_u", "sampling", "risk"])["error"]
    gaps = []
    for draw in FIGURES["figure1"].draws()[::97]:
        for row in run_draw(draw):
            assert row.error == pytest.approx(stored[*row[1:3], row.sampling, row.risk], abs=1e-4)
            line = RampClassifier(row.risk, draw.prior).fit(*draw.samples().training_set(row.risk))
            gaps.append(abs(row.error - gaussians.error(line.coef_, line.intercept_, draw.prior)))
    assert max(gaps) < 0.002  # four standard errors
    found(
        f"Refitting {len(gaps)} of the stored fits gives their stored errors again, "
        f"and those are within {max(gaps):.4f} of the exact errors."
    )


@pytest.mark.claim("niu-section-4")
def test_whether_the_fits_are_outside_the_theory(found, rng):
    gaps, intercepts, penalties = [], [], []
    for i in range(30):
        X, y = Draw("gaussians", 0.5, 45, 5, 100, i).samples().training_set("pu")
        fit, risk = RampClassifier("pu", 0.5).fit(X, y), Risk.of("pu", y, 0.5).fold()
        w, b = rng.normal(0, 4, (5000, 2)), rng.normal(0, 3, (5000, 1))
        searched = risk(w @ X.T + b, LOSSES["ramp"]) + 1e-3 / 2 * (w**2).sum(axis=1)
        gaps.append(fit.objective_ - searched.min())
        intercepts.append(abs(fit.intercept_))
        penalties.append(fit.objective_ - risk(fit.decision_function(X), LOSSES["ramp"]))
        assert penalties[-1] == pytest.approx(1e-3 / 2 * fit.coef_ @ fit.coef_)
    assert np.median(gaps) < 0  # the solver is no straw man: it usually beats the search
    beaten = np.sum(np.array(gaps) > 1e-6)
    found.experiment(
        f"A random search finds a lower objective than the solver in {beaten} of {len(gaps)} "
        f"draws, and the penalty adds {np.mean(penalties):.3f} to the objective on average.",
        {"not always global": beaten > 0, "penalised": np.mean(penalties) > 0},
    )
    found.note(3, f"The intercept is free too, and its mean size is {np.mean(intercepts):.2f}.")


@pytest.mark.claim("niu-table-2")
def test_table_2(found):
    printed = {
        "banana": (5300, 2, 0.448),
        "phoneme": (5404, 5, 0.293),
        "magic": (19020, 10, 0.648),
        "image": (2086, 18, 0.570),
        "german": (1000, 20, 0.300),
        "twonorm": (7400, 20, 0.500),
        "waveform": (5000, 21, 0.329),
        "spambase": (4597, 57, 0.394),
        "coil2": (1500, 241, 0.500),
    }
    assert set(BENCHMARKS) == set(printed)
    ours = {}
    for name in BENCHMARKS:
        X, y = load_benchmark(name)
        assert np.isfinite(X).all()
        assert (len(y), set(y)) == (len(X), {-1, 1})
        ours[name] = (*X.shape, round(np.mean(y == 1), 3))
    found.experiment(
        f"Our copies hold {sum(size for size, _, _ in ours.values()):,} rows in all. "
        "Each is compared with the table in its rows, its columns and its share of positives.",
        {name: ours[name] == printed[name] for name in BENCHMARKS},
    )
