"""Exact decisions against the quadratic and cubic methods, and Isotron against scikit-learn."""

import numba
import numpy as np
from sklearn.isotonic import IsotonicRegression

from pu_lib import Isotron, Metric, best_decision, expected_utility

from .measure import duration, fresh, markdown, seconds


@numba.njit(fastmath=True)
def quadratic(eta: np.ndarray, jaccard: bool) -> np.ndarray:
    """The method of Ye et al. (2012) for F1, and its counterpart for Jaccard.

    Going down from k = n, inverse[j] is E[1/(j + the positives after row k)]. Going up, the
    distribution of the positives among the first k rows is built by convolution.
    """
    n = len(eta)
    utility, inside = np.zeros(n + 1), [np.ones(1)]
    for k in range(0 if jaccard else n):
        last, grown = inside[-1], np.zeros(k + 2)
        for a in range(k + 1):
            chance = last[a] if last[a] > 1e-200 else 0.0  # subnormal numbers would be very slow
            grown[a] += (1 - eta[k]) * chance
            grown[a + 1] = eta[k] * chance
        inside.append(grown)
    inverse = 1 / np.maximum(np.arange(2 * n + 2), 1)
    for k in range(n, 0, -1):
        if jaccard:
            utility[k] = eta[:k].sum() * inverse[k]
        else:
            chances, tail, total = inside[k], inverse[k:], 0.0
            for a in range(k + 1):
                total += 2 * a * chances[a] * tail[a]
            utility[k] = total
        p = eta[k - 1]
        for j in range(k if jaccard else 2 * k):
            inverse[j] = (1 - p) * inverse[j] + p * inverse[j + 1]
    utility[0] = np.prod(1 - eta)
    return utility


@numba.njit(fastmath=True, error_model="numpy")
def cubic_gmean(eta: np.ndarray) -> np.ndarray:
    """Every pair of counts for every k."""
    n = len(eta)
    inside, outside, utility = np.zeros((n + 1, n + 2)), np.zeros((n + 1, n + 2)), np.zeros(n + 1)
    inside[0, 0] = outside[0, 0] = 1
    for k in range(n):
        for counts, p in ((inside, eta[k]), (outside, eta[n - 1 - k])):
            for a in range(k + 1):
                chance = counts[k, a] if counts[k, a] > 1e-100 else 0.0
                counts[k + 1, a] += (1 - p) * chance
                counts[k + 1, a + 1] = p * chance
    for k in range(n + 1):
        for a in range(k + 1):
            total, missed = 0.0, outside[n - k]
            for b in range(n - k + 1):
                total += missed[b] * np.sqrt(a * (n - k - b) / max((a + b) * (n - a - b), 1))
            utility[k] += inside[k, a] * total
    return utility


def cubic(eta: np.ndarray, metric: Metric) -> np.ndarray:
    """The same for a function written in Python, which cannot be compiled."""
    n, inside, outside = len(eta), [np.ones(1)], [np.ones(1)]
    for k in range(n):
        for counts, p in ((inside, eta[k]), (outside, eta[n - 1 - k])):
            chances = np.convolve(counts[-1], (1 - p, p))
            counts.append(chances * (chances > 1e-100))
    utility = np.zeros(n + 1)
    for k in range(n + 1):
        b = np.arange(n - k + 1.0)
        for a in np.array_split(np.arange(k + 1), k // 32 + 1):  # blocks that fit the cache
            values = metric.of_counts(a[:, None], k - a[:, None], b, n - k - b)
            utility[k] += inside[k][a] @ values @ outside[n - k]
    return utility


def _row(task: str, ours: float, rival: str, theirs: float, gap: float | None = None) -> dict:
    return {
        "Task": task,
        "Ours": duration(ours),
        "Against": rival,
        "Theirs": duration(theirs),
        "Theirs ÷ ours": f"{theirs / ours:,.{2 * (theirs < 20 * ours)}f}",
        "Largest difference": "" if gap is None else f"{gap:.0e}",
    }


def speed() -> str:
    rng, rows = np.random.default_rng(0), []
    eta = np.sort(rng.random(10_000))[::-1].copy()
    for name in "f1", "jaccard":
        gap = np.abs(quadratic(eta, name == "jaccard") - expected_utility(eta, name)).max()
        ours = seconds(expected_utility, eta, name, repeat=5)
        theirs = seconds(quadratic, eta, name == "jaccard", repeat=5)
        rows.append(_row(f"{name}, 10,000 rows", ours, "quadratic, compiled", theirs, gap))
    for name, many in ("even", rng.random(10**6)), ("rare", rng.beta(0.05, 20, 10**6)):
        ours, theirs = (seconds(f, many, repeat=7) for f in (best_decision, np.argsort))
        rows.append(_row(f"`best_decision`, a million {name}", ours, "`numpy.argsort`", theirs))
    some = eta[::5].copy()
    gap = np.abs(cubic_gmean(some) - expected_utility(some, "gmean")).max()
    ours, theirs = seconds(expected_utility, eta, "gmean"), 125 * seconds(cubic_gmean, some)
    rows.append(_row("gmean, 10,000 rows", ours, "cubic, compiled, from 2,000 rows", theirs, gap))

    own = Metric.from_function(lambda u, v, p: u / np.sqrt(v * p))
    gap = np.abs(cubic(some, own) - expected_utility(some, own)).max()
    ours, theirs = seconds(expected_utility, eta, own), 125 * seconds(cubic, some, own)
    rows.append(
        _row("own function, 10,000 rows", ours, "cubic, NumPy, from 2,000 rows", theirs, gap)
    )

    X = rng.normal(size=(100_000, 50))
    y = (rng.random(len(X)) < 1 / (1 + np.exp(-X[:, :5].sum(axis=1)))).astype(float)

    def loop() -> np.ndarray:
        w, fitted = np.zeros(50), np.ones(len(y))
        for _ in range(30):
            w += (y - fitted) @ X / len(y)
            fitted = IsotonicRegression().fit_transform(X @ w, y)
        return w

    model = Isotron(max_iter=30, as_printed=True)
    ours, theirs = seconds(model.fit, X, y, repeat=3) / 30, seconds(loop, repeat=3) / 30
    gap = np.abs(model.coef_ - loop()).max()
    rows.append(
        _row("Isotron's iteration, 100,000 × 50", ours, "`IsotonicRegression`", theirs, gap)
    )

    script = "import numpy, pu_lib; pu_lib.best_decision(numpy.random.default_rng(0).random(10**7))"
    elapsed, peak, _ = fresh("-c", script)
    return (
        f"{markdown(rows)}\n\nTen million rows take {duration(elapsed)} and {peak:,.0f} MB, "
        "for the whole process."
    )
