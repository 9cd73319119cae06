"""PUClassifier on two samples, against extra trees, the best PU library, and U as negative."""

import warnings
from collections.abc import Iterable
from functools import cache
from itertools import product
from typing import Any

import joblib
import numpy as np
import pandas as pd
from pu_toolbox.estimators.risk.upu import UPUClassifier
from pu_toolbox.prior.kernel_mean import KernelMeanPriorEstimator
from scipy.spatial.distance import pdist
from sklearn.datasets import load_digits
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import f1_score
from sklearn.model_selection import FixedThresholdClassifier, StratifiedKFold
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from pu_lib import estimate_risk, load_benchmark, population_threshold, shortlist

from .measure import duration, fresh, markdown, with_error

SETS = "banana", "phoneme", "magic", "twonorm", "spambase", "image"
LARGE = SETS[:5]  # image has too few negatives for a low prior
PRIORS = 0.3, 0.5, 0.7
OURS, TREES, PEER, NAIVE = "Ours", "Extra trees", "pu-toolbox", "U as negative"


def _tuned_peer(X: np.ndarray, y: np.ndarray, prior: float) -> UPUClassifier:
    """The best of the other PU libraries: a 3 × 3 grid, scored by the non-negative PU risk."""
    folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(X, y))

    def risk(model: UPUClassifier) -> float:
        total = 0.0
        for train, test in folds:
            scores = 2.0 * model.fit(X[train], y[train]).predict(X[test]) - 1
            samples = {"positive": scores[y[test] == 1], "unlabeled": scores[y[test] == 0]}
            total += estimate_risk("pu", prior, non_negative=True, **samples)
        return total

    grid = product(np.median(pdist(X)) * np.array([0.25, 0.5, 1]), (5e-4, 5e-3, 5e-2))
    models = [
        UPUClassifier(prior, basis="rbf", kernel_width=width, reg_lambda=lam, random_state=0)
        for width, lam in grid
    ]
    return min(models, key=risk).fit(X, y)


def _extra_trees(X: np.ndarray, y: np.ndarray, prior: float) -> FixedThresholdClassifier:
    """P against U, cut where the prior's share of U scores higher out of bag."""
    trees = ExtraTreesClassifier(
        300,
        min_samples_leaf=5,
        class_weight="balanced",
        bootstrap=True,
        oob_score=True,
        random_state=0,
    ).fit(X, y)
    cut = np.quantile(trees.oob_decision_function_[y == 0, 1], 1 - prior)
    return FixedThresholdClassifier(FrozenEstimator(trees), threshold=cut).fit(X, y)


def _trial(name: str, prior: float, n_p: int, seed: int) -> list[dict[str, Any]]:
    warnings.simplefilter("ignore")
    rows, labels = load_digits(return_X_y=True) if name == "digits" else load_benchmark(name)
    rows, positive = scale(rows), labels % 2 == 0 if name == "digits" else labels > 0
    rng = np.random.default_rng([seed, n_p, round(100 * prior), len(rows)])
    p, n = (rng.permutation(np.flatnonzero(side)) for side in (positive, ~positive))
    n_u = 500 if name == "german" else 1000
    hidden = round(prior * n_u)
    train = np.r_[p[: n_p + hidden], n[: n_u - hidden]]
    test = np.r_[p[n_p + hidden :][:5000], n[n_u - hidden :][:5000]]
    X, y, truth = rows[train], np.repeat([1, 0], [n_p, n_u]), positive[train][n_p:]
    new, actual = rows[test], positive[test]
    weight = np.where(actual, prior / actual.sum(), (1 - prior) / (~actual).sum())
    floor = weight @ (SVC().fit(X, positive[train]).predict(new) != actual)

    def judged(method: str, given: str, model: Any) -> dict[str, Any]:
        guess = model.predict(new) == 1
        return {
            "data": name,
            "method": method,
            "prior": given,
            "excess": 100 * (weight @ (guess != actual) - floor),
        }

    results, naive = [], SVC().fit(X, y)
    for given, value in ("true", prior), ("estimated", None):
        ours = shortlist(X, y, value)
        eta, estimate = ours.probability[n_p:], ours.model.prior_estimate_
        hindsight = population_threshold(eta, "f1", truth).utility
        own = {
            "hindsight": hindsight - f1_score(truth, ours.selected[n_p:]),
            "calibration": _calibration_error(eta, truth),
        }
        theirs = {}
        if value is None:
            own["prior error"] = abs(estimate.value - prior)
            own["covered"] = float(estimate.low <= prior <= estimate.high)
            mixture = KernelMeanPriorEstimator(variant="km2", width_selection="mmd_grid")
            value = float(np.clip(mixture.fit(X, y).estimate(), 0.005, 0.995))
            theirs["prior error"] = abs(value - prior)
        results += [
            judged(OURS, given, ours.model) | own,
            judged(TREES, given, _extra_trees(X, y, value)),
            judged(PEER, given, _tuned_peer(X, y, value)) | theirs,
            judged(NAIVE, given, naive),
        ]
    return results


def _calibration_error(eta: np.ndarray, truth: np.ndarray) -> float:
    """The expected calibration error, over ten bins of equal width."""
    bins = np.minimum(10 * eta, 9).astype(int)
    return np.abs(np.bincount(bins, eta - truth)).sum() / len(eta)


def _run(sets: Iterable[str], priors: Iterable[float], n_p: int, seeds: int) -> pd.DataFrame:
    trials = product(sets, priors, [n_p], range(seeds))
    results = joblib.Parallel(-1)(joblib.delayed(_trial)(*trial) for trial in trials)
    return pd.DataFrame([row for rows in results for row in rows])


@cache
def _cases() -> dict[str, pd.DataFrame]:
    untuned = _run(["waveform", "coil2", "digits"], (0.3, 0.5), 100, 3)
    return {
        "Untuned sets": pd.concat([untuned, _run(["german"], [0.3], 50, 6)]),
        "Development sets": _run(SETS, PRIORS, 100, 5),
        "… 20 positives": _run(SETS, PRIORS, 20, 2),
        "… 1,000 positives": _run(["banana", "magic", "twonorm"], PRIORS, 1000, 1),
        "… prior 0.02": _run(LARGE, [0.02], 100, 5),
        "… prior 0.1": _run(LARGE, [0.1], 100, 5),
    }


def excess() -> str:
    rows = []
    for (case, results), prior in product(_cases().items(), ["true", "estimated"]):
        methods = results[results["prior"] == prior].groupby("method", sort=False)["excess"]
        cells = {method: with_error(values, 1) for method, values in methods}
        rows.append({"Case": case, "Prior": prior} | cells)
    return markdown(rows)


def estimates() -> str:
    rows = []
    for case, results in _cases().items():
        estimated = results[results["prior"] == "estimated"]
        ours, peer = (estimated[estimated["method"] == method] for method in (OURS, PEER))
        rows.append(
            {
                "Case": case,
                "Our prior error": with_error(ours["prior error"], 3),
                "KM2's": with_error(peer["prior error"], 3),
                "Covered": f"{ours['covered'].sum():.0f} of {len(ours)}",
                "Calibration error": with_error(ours["calibration"], 3),
                "F1 lost": with_error(ours["hindsight"], 3),
            }
        )
    return markdown(rows)


def growth() -> str:
    script = (
        "import sys, time, numpy as np; from pu_lib import PUClassifier\n"
        "n = int(sys.argv[1]); rng = np.random.default_rng(0); truth = rng.random(n) < 0.1\n"
        "X = rng.normal(size=(n, 50)); X[truth] += 0.4; y = truth & (rng.random(n) < 0.2)\n"
        "t = time.time(); model = PUClassifier().fit(X, y); u = time.time(); model.predict(X)\n"
        "print(u - t, time.time() - u, model.prior_, truth[~y].mean())"
    )
    rows = []
    for n in 10**4, 10**5, 10**6:
        _, peak, output = fresh("-c", script, n)
        fit, predict, estimate, truth = map(float, output.split())
        rows.append(
            {
                "Rows × 50": f"{n:,}",
                "Fit": duration(fit),
                "Predict": duration(predict),
                "Peak memory": f"{peak:,.0f} MB",
                "Prior, and truth": f"{estimate:.3f}, {truth:.3f}",
            }
        )
    return markdown(rows)
