"""Drawing the three training samples, and a test set, from a source of labelled rows."""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from ..theory.checks import check_fraction
from ..theory.risks import SAMPLES, N, P, U
from . import gaussians
from .datasets import load_benchmark

GAUSSIANS = "gaussians"  # the artificial data of Figure 1
GAUSSIAN_TEST_ROWS = 1_000_000
BENCHMARK_TEST_ROWS = 10_000


@dataclass(frozen=True)
class Samples:
    """Independent P, N and U samples, the hidden labels of U, and test rows of each class."""

    positive: np.ndarray
    negative: np.ndarray
    unlabeled: np.ndarray
    hidden: np.ndarray
    test_positive: np.ndarray
    test_negative: np.ndarray

    def training_set(self, risk: str) -> tuple[np.ndarray, np.ndarray]:
        """``X`` and ``y`` for a classifier with this risk: +1 marks P, −1 N and 0 U."""
        rows = {P: self.positive, N: self.negative, U: self.unlabeled}
        parts = [rows[sample] for sample in SAMPLES[risk]]
        return np.vstack(parts), np.repeat(SAMPLES[risk], [len(part) for part in parts])


def draw_samples(
    dataset: str,
    prior: float,
    n_p: int,
    n_n: int,
    n_u: int,
    random_state: int | np.random.Generator | None = 0,
) -> Samples:
    """Draw from "gaussians", or from a benchmark set with standardised columns.

    Each unlabeled row is positive with probability ``prior``. A benchmark's rows are drawn
    without replacement, and up to 10,000 of the rest are the test rows. For "gaussians" the test
    rows are a million points from p(x, y), the same for every draw at one prior.
    """
    rng = np.random.default_rng(random_state)
    hidden = np.where(rng.random(n_u) < check_fraction("prior", prior), 1, -1)
    labels = np.concatenate([np.ones(n_p, int), -np.ones(n_n, int), hidden])
    if dataset == GAUSSIANS:
        rows, test = gaussians.rows(labels, rng), _gaussian_test_rows(prior)
    else:
        X, y = _standardised(dataset)
        chosen = np.empty(len(labels), int)
        for label, name in (1, "positive"), (-1, "negative"):
            pool, wanted = np.flatnonzero(y == label), labels == label
            if wanted.sum() >= len(pool):
                raise ValueError(
                    f"{dataset} has {len(pool)} {name} rows: "
                    f"too few to train on {wanted.sum()} and test on the rest."
                )
            chosen[wanted] = rng.choice(pool, wanted.sum(), replace=False)
        rest = rng.permutation(np.delete(np.arange(len(y)), chosen))[:BENCHMARK_TEST_ROWS]
        rows, test = X[chosen], (X[rest[y[rest] > 0]], X[rest[y[rest] < 0]])
    positive, negative, unlabeled = np.split(rows, [n_p, n_p + n_n])
    return Samples(positive, negative, unlabeled, hidden, *test)


@lru_cache(maxsize=2)
def _gaussian_test_rows(prior: float) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(round(prior * 1e9))
    n = int(np.clip(rng.binomial(GAUSSIAN_TEST_ROWS, prior), 1, GAUSSIAN_TEST_ROWS - 1))
    rows = gaussians.rows(np.repeat([1, -1], [n, GAUSSIAN_TEST_ROWS - n]), rng)
    positive, negative = np.asfortranarray(rows[:n]), np.asfortranarray(rows[n:])  # quick to score
    positive.flags.writeable = negative.flags.writeable = False
    return positive, negative


@cache
def _standardised(name: str) -> tuple[np.ndarray, np.ndarray]:
    X, y = load_benchmark(name)
    return (X - X.mean(axis=0)) / X.std(axis=0), y
