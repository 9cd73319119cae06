"""PUClassifier against the tuned peer, and against treating the unlabeled rows as negative."""

import time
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
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import average_precision_score, f1_score
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from pu_lib import estimate_risk, load_benchmark, population_threshold, shortlist

from .measure import duration, fresh, markdown

SETS = "banana", "phoneme", "magic", "twonorm", "spambase", "image"
LARGE = SETS[:5]  # image has too few negatives for a low prior
PRIORS = 0.3, 0.5, 0.7
OURS, PEER = "`PUClassifier`", "pu-toolbox"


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

    def judged(method: str, given: str, model: Any, own: np.ndarray | None = None) -> dict:
        guess = model.predict(new) == 1
        soft = hasattr(model, "decision_function")
        scores = model.decision_function(new) if soft else model.predict_proba(new)[:, 1]
        own = model.predict(X[n_p:]) == 1 if own is None else own
        return {
            "Method": method,
            "Prior": given,
            "error": weight @ (guess != actual),
            "excess": weight @ (guess != actual) - floor,
            "own excess": np.mean(own != truth) - floor,
            "F1": f1_score(actual, guess, sample_weight=weight),
            "own F1": f1_score(truth, own),
            "AP": average_precision_score(actual, scores, sample_weight=weight),
        }

    results = []
    for given, value in ("true", prior), ("estimated", None):
        start = time.perf_counter()
        ours = shortlist(X, y, value)
        eta, estimate = ours.probability[n_p:], ours.model.prior_estimate_
        extra = {"seconds": time.perf_counter() - start}
        extra["own F1"] = f1_score(truth, ours.selected[n_p:])
        extra["hindsight"] = population_threshold(eta, "f1", truth).utility - extra["own F1"]
        for key, (q, t, w) in {
            "ECE": (ours.model.predict_proba(new)[:, 1], actual, weight),
            "own ECE": (eta, truth, 1 / n_u),
        }.items():
            extra[key] = np.abs(np.bincount(np.minimum(10 * q, 9).astype(int), w * (q - t))).sum()
        if value is None:
            extra["prior error"] = abs(estimate.value - prior)
            extra["covered"] = float(estimate.low <= prior <= estimate.high)
            extra["width"] = estimate.high - estimate.low
        results.append(judged(OURS, given, ours.model, eta > 0.5) | extra)

        start, extra = time.perf_counter(), {}
        if value is None:
            mixture = KernelMeanPriorEstimator(variant="km2", width_selection="mmd_grid")
            value = float(np.clip(mixture.fit(X, y).estimate(), 0.005, 0.995))
            extra["prior error"] = abs(value - prior)
        peer = _tuned_peer(X, y, value)
        extra["seconds"] = time.perf_counter() - start
        results.append(judged(PEER, given, peer) | extra)
    for method, model in ("SVC", SVC()), ("forest", RandomForestClassifier(random_state=0)):
        results.append(judged(f"U as negative, {method}", "none", model.fit(X, y)))
    return [{"data": name} | result for result in results]


def _run(sets: Iterable[str], priors: Iterable[float], n_p: int, seeds: int) -> pd.DataFrame:
    trials = product(sets, priors, [n_p], range(seeds))
    results = joblib.Parallel(-1)(joblib.delayed(_trial)(*trial) for trial in trials)
    return pd.DataFrame([row for rows in results for row in rows])


def _table(results: pd.DataFrame, **first: str) -> list[dict[str, str]]:
    columns = {
        "Error, %": ("error", 100, 1),
        "Excess, new rows": ("excess", 100, 1),
        "Excess, own rows": ("own excess", 100, 1),
        "F1, new rows": ("F1", 1, 3),
        "F1, own rows": ("own F1", 1, 3),
        "Average precision": ("AP", 1, 3),
        "Prior error": ("prior error", 1, 3),
    }
    means = results.groupby(["Method", "Prior"], sort=False).mean(numeric_only=True)
    return [
        first
        | {"Method": method, "Prior": given}
        | {
            title: f"{factor * row[key]:.{digits}f}".replace("nan", "")
            for title, (key, factor, digits) in columns.items()
        }
        for (method, given), row in means.iterrows()
    ]


@cache
def _main() -> pd.DataFrame:
    return _run(SETS, PRIORS, 100, 5)


def protocol() -> str:
    means = _main().groupby(["Method", "Prior"]).mean(numeric_only=True)
    errors = _main().groupby(["Method", "Prior"])[["excess", "prior error"]].sem()
    true, estimated = means.loc[OURS, "true"], means.loc[OURS, "estimated"]
    return (
        f"{markdown(_table(_main()))}\n\n"
        f"- Our standard errors are {100 * errors.loc[(OURS, 'estimated'), 'excess']:.1f} points of "
        f"excess and {errors.loc[(OURS, 'estimated'), 'prior error']:.3f} of prior error.\n"
        f"- The 90% interval covers the prior in {estimated['covered']:.0%} of draws, and its mean "
        f"width is {estimated['width']:.2f}.\n"
        f"- Given the true prior, the expected calibration error (ten bins) is {true['ECE']:.3f} on "
        f"new rows and {true['own ECE']:.3f} on its own.\n"
        f"- The shortlist's F1 is {true['hindsight']:.3f} below the best cut in hindsight with the "
        f"true prior, and {estimated['hindsight']:.3f} with the estimated one.\n"
        f"- From raw rows, prior included, a fit takes {duration(estimated['seconds'])}; the peer's "
        f"prior and search take {duration(means.loc[(PEER, 'estimated'), 'seconds'])}."
    )


def other_cases() -> str:
    untuned = [
        _run(["waveform", "coil2", "digits"], (0.3, 0.5), 100, 3),
        _run(["german"], [0.3], 50, 6),
    ]
    cases = {
        "20 positives": _run(SETS, PRIORS, 20, 2),
        "1,000 positives": _run(["banana", "magic", "twonorm"], PRIORS, 1000, 1),
        "Prior 0.02": _run(LARGE, [0.02], 100, 5),
        "Prior 0.1": _run(LARGE, [0.1], 100, 5),
        "Untuned sets": pd.concat(untuned),
    }
    parts = []
    for name, results in cases.items():
        errors = results[results["Prior"] != "true"].pivot_table("error", "data", "Method")
        lost = errors.index[errors[OURS] > errors.min(axis=1) + 0.001]
        parts.append(
            f"**{name}.** The interval covers the prior in {results['covered'].mean():.0%} of draws. "
            f"Without the true prior, another method has a lower error on: {', '.join(lost) or 'none'}."
            f"\n\n{markdown(_table(results))}"
        )
    return "\n\n".join(parts)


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
