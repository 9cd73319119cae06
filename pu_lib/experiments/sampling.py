"""Drawing the three training samples, and a test set, from a source of labelled rows."""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from ..errors import InputError
from ..theory.checks import as_generator, check_choice, check_count, check_fraction
from ..theory.risks import SAMPLES, N, P, U
from . import gaussians
from .datasets import BENCHMARKS, load_benchmark

GAUSSIANS = "gaussians"  # the artificial data of Figure 1
GAUSSIAN_TEST_ROWS = 1_000_000
BENCHMARK_TEST_ROWS = 10_000


@dataclass(frozen=True)
class Samples:
    """What :func:`draw_samples` returns: the three training samples, and test rows of each class.

    Attributes
    ----------
    positive, negative, unlabeled : ndarray
        The P, N and U samples, with one row for each example.
    hidden : ndarray
        The true label of each unlabeled row, +1 or −1. No learner should see it.
    test_positive, test_negative : ndarray
        Rows that are in none of the samples. A benchmark's keep the data set's own share of
        positives, so weight the two classes' errors by the prior.

    Examples
    --------
    >>> from pu_lib import draw_samples
    >>> samples = draw_samples("banana", prior=0.5, n_p=2, n_n=1, n_u=3)
    >>> X, y = samples.training_set("pu")
    >>> X.shape, y.tolist()
    ((5, 2), [1, 1, 0, 0, 0])
    """

    positive: np.ndarray
    negative: np.ndarray
    unlabeled: np.ndarray
    hidden: np.ndarray
    test_positive: np.ndarray
    test_negative: np.ndarray

    def training_set(self, risk: str) -> tuple[np.ndarray, np.ndarray]:
        """Stack the samples that one risk uses, ready for a classifier's ``fit``.

        Parameters
        ----------
        risk : {"pn", "pu", "nu", "pnu"}
            Which samples to take.

        Returns
        -------
        X : ndarray of shape (n_rows, n_features)
            Their rows.
        y : ndarray of shape (n_rows,)
            +1 for a row of P, −1 for N, and 0 for U.
        """
        check_choice("risk", risk, SAMPLES)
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
    """Draw positive, negative and unlabeled samples, as Niu et al. (2016) do in §4.

    A benchmark's columns are standardised, its rows are drawn without replacement, and up to
    10,000 of the rest are the test rows. For "gaussians" the test rows are a million points from
    p(x, y), the same for every draw at one prior.

    Parameters
    ----------
    dataset : str
        One of :data:`BENCHMARKS`, or "gaussians": two classes in the plane, each with unit
        covariance, whose means are 2 apart.
    prior : float
        The chance that each unlabeled row is positive.
    n_p, n_n, n_u : int
        The sizes of the positive, negative and unlabeled samples. Any may be 0.
    random_state : int, Generator or None
        The seed. None gives fresh randomness at each call.

    Returns
    -------
    Samples
        The three samples, the hidden labels and the test rows.

    Examples
    --------
    >>> from pu_lib import draw_samples
    >>> samples = draw_samples("gaussians", prior=0.3, n_p=45, n_n=5, n_u=10_000)
    >>> samples.positive.shape, samples.unlabeled.shape
    ((45, 2), (10000, 2))
    >>> round(float((samples.hidden == 1).mean()), 1)
    0.3
    """
    check_choice("dataset", dataset, (GAUSSIANS, *BENCHMARKS))
    check_fraction("prior", prior)
    for name, size in ("n_p", n_p), ("n_n", n_n), ("n_u", n_u):
        check_count(name, size, least=0)
    rng = as_generator(random_state)

    hidden = np.where(rng.random(n_u) < prior, 1, -1)
    labels = np.concatenate([np.full(n_p, 1), np.full(n_n, -1), hidden])
    if dataset == GAUSSIANS:
        rows, test = gaussians.rows(labels, rng), _gaussian_test_rows(prior)
    else:
        rows, test = _split_benchmark(dataset, labels, rng)
    positive, negative, unlabeled = np.split(rows, [n_p, n_p + n_n])
    return Samples(positive, negative, unlabeled, hidden, *test)


def _split_benchmark(
    dataset: str, labels: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, tuple[np.ndarray, np.ndarray]]:
    """A different row for each of ``labels``, and positive and negative test rows from the rest."""
    X, y = _standardised(dataset)
    chosen = np.empty(len(labels), int)
    for label, name in (1, "positive"), (-1, "negative"):
        pool = np.flatnonzero(y == label)
        wanted = labels == label
        if wanted.sum() >= len(pool):
            raise InputError(
                f"{dataset} has {len(pool)} {name} rows: "
                f"too few to train on {wanted.sum()} and test on the rest."
            )
        chosen[wanted] = rng.choice(pool, wanted.sum(), replace=False)
    rest = np.delete(np.arange(len(y)), chosen)
    test = rng.permutation(rest)[:BENCHMARK_TEST_ROWS]
    is_positive = y[test] == 1
    return X[chosen], (X[test[is_positive]], X[test[~is_positive]])


@lru_cache(maxsize=2)
def _gaussian_test_rows(prior: float) -> tuple[np.ndarray, np.ndarray]:
    """The positive and the negative test rows. They are shared, so they are read-only."""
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
