"""Exact decisions against the quadratic and cubic methods, and Isotron against scikit-learn."""

from collections.abc import Callable
from functools import partial

import numba
import numpy as np
from sklearn.isotonic import IsotonicRegression

from pu_lib import Isotron, Metric, best_decision, expected_utility

from .measure import REPEATS, SEED, fresh, markdown, megabytes, ratios, timed, times

DRAWS = 5
ISOTRON_STEPS = 30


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


def speed() -> str:
    rng = np.random.default_rng(SEED)

    def sorted_rows(n: int) -> np.ndarray:
        return np.sort(rng.random(n))[::-1].copy()

    own = Metric.from_function(lambda u, v, p: u / np.sqrt(v * p))
    exact = [
        ("F1", "f1", 10_000, "quadratic", partial(quadratic, jaccard=False)),
        ("Jaccard", "jaccard", 10_000, "quadratic", partial(quadratic, jaccard=True)),
        ("G-mean", "gmean", 2000, "cubic", cubic_gmean),
        ("Own metric", own, 1000, "cubic", partial(cubic, metric=own)),
    ]
    rows, differences = [], []
    for title, metric, n, rival, theirs in exact:
        ours = partial(expected_utility, metric=metric)
        row, results = _race(ours, theirs, partial(sorted_rows, n))
        rows.append({"Task": f"{title}, {n:,} rows", "Rival": rival} | row)
        differences += [np.abs(a - b).max() for a, b in results]

    millions = {"even": partial(rng.random, 10**6), "rare": partial(rng.beta, 0.05, 20, 10**6)}
    for title, draw in millions.items():
        row, _ = _race(best_decision, np.argsort, draw)
        rows.append({"Task": f"F1, a million {title}", "Rival": "a sort"} | row)

    row, results = _race(_our_isotron, _plain_isotron, partial(_isotron_problem, rng))
    rows.append({"Task": "Isotron", "Rival": "scikit-learn"} | row)
    differences += [np.abs(a - b).max() for a, b in results]

    script = f"import numpy, pu_lib; pu_lib.best_decision(numpy.random.default_rng({SEED}).random(10**7))"
    elapsed, peaks, _ = zip(*(fresh("-c", script) for _ in range(REPEATS)), strict=True)
    return (
        f"{markdown(rows)}\n\nThe sort aside, no answer differs from its rival's by more than "
        f"{max(differences):.0e}. Deciding ten million rows takes {times(elapsed)} and "
        f"{megabytes(peaks)}, for the whole process."
    )


def _race(ours: Callable, theirs: Callable, draw: Callable) -> tuple[dict[str, str], list[tuple]]:
    """Time both on each of ``DRAWS`` new problems. Return the cells, and the pairs of answers."""
    our_runs, their_runs = [], []
    for _ in range(1 + DRAWS):
        problem = draw()
        our_runs.append(timed(ours, problem))
        their_runs.append(timed(theirs, problem))
    our_times, our_results = zip(*our_runs[1:], strict=True)  # the first run compiles
    their_times, their_results = zip(*their_runs[1:], strict=True)
    cells = {
        "Ours": times(our_times),
        "Theirs": times(their_times),
        "Ratio": ratios(np.divide(their_times, our_times)),
    }
    return cells, list(zip(our_results, their_results, strict=True))


def _isotron_problem(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    X = rng.normal(size=(100_000, 50))
    eta = 1 / (1 + np.exp(-X[:, :5].sum(axis=1)))
    return X, (rng.random(len(X)) < eta).astype(float)


def _our_isotron(problem: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    return Isotron(max_iter=ISOTRON_STEPS, as_printed=True).fit(*problem).coef_


def _plain_isotron(problem: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    X, y = problem
    w, fitted = np.zeros(X.shape[1]), np.ones(len(y))
    for _ in range(ISOTRON_STEPS):
        w += (y - fitted) @ X / len(y)
        fitted = IsotonicRegression().fit_transform(X @ w, y)
    return w
