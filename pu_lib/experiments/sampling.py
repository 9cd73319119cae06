"""Drawing the three training samples, and a test set, from a source of labelled rows."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..rows import Rows, stack
from ..theory.checks import as_generator, check_choice, check_count, check_fraction
from ..theory.risks import SAMPLES, N, P, U
from . import gaussians
from .datasets import BENCHMARKS
from .pool import Pool, benchmark_pool

GAUSSIANS = "gaussians"  # the artificial data of Figure 1
GAUSSIAN_TEST_ROWS = 1_000_000

Design = tuple[float, int, int, int]  # (prior, n_p, n_n, n_u)
Source = str | Pool  # the library's own data go by name, so workers need not be sent them


@dataclass(frozen=True)
class Samples:
    """What :func:`draw_samples` returns: the three training samples, and test rows of each class.

    Attributes
    ----------
    positive, negative, unlabeled : ndarray
        The P, N and U samples, with one row for each example. Rows drawn from a data frame or a
        sparse matrix stay one.
    hidden : ndarray
        The true label of each unlabeled row, +1 or −1. No learner should see it.
    test_positive, test_negative : ndarray
        Rows that are in none of the samples. Their share of positives need not be the prior,
        so weight the two classes' errors by the prior.

    Examples
    --------
    >>> from pu_lib import draw_samples
    >>> samples = draw_samples("banana", prior=0.5, n_p=2, n_n=1, n_u=3)
    >>> X, y = samples.training_set("pu")
    >>> X.shape, y.tolist()
    ((5, 2), [1, 1, 0, 0, 0])
    """

    positive: Rows
    negative: Rows
    unlabeled: Rows
    hidden: np.ndarray
    test_positive: Rows
    test_negative: Rows

    def training_set(self, risk: str) -> tuple[Rows, np.ndarray]:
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
        return stack(parts), np.repeat(SAMPLES[risk], [part.shape[0] for part in parts])


def draw_samples(
    dataset: str | tuple[Any, Any],
    prior: float,
    n_p: int,
    n_n: int,
    n_u: int,
    random_state: int | np.random.Generator | None = 0,
) -> Samples:
    """Draw positive, negative and unlabeled samples, as Niu et al. (2016) do in §4.

    A data set's rows are drawn without replacement, and 10,000 of the rest are the test rows,
    or all if there are fewer. A rare class is topped up to 1,000 test rows, if it has them. For
    "gaussians" the test rows are a million points from p(x, y), the same for every draw at one
    prior.

    Parameters
    ----------
    dataset : str or (X, y)
        One of :data:`BENCHMARKS`, whose columns are standardised. Or "gaussians": two classes in
        the plane, each with unit covariance, whose means are 2 apart. Or your own array, data
        frame or sparse matrix, which is used as it is, with its true labels. These have any two
        values, and the greater is positive; to choose the other, pass ``y == value``.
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

    From your own data, where "yes" sorts after "no":

    >>> X, y = [[0], [1], [2], [10], [11], [12]], ["no", "no", "no", "yes", "yes", "yes"]
    >>> samples = draw_samples((X, y), prior=0.5, n_p=2, n_n=1, n_u=0)
    >>> bool(samples.positive.min() >= 10), len(samples.test_negative)
    (True, 2)
    """
    design = check_design(prior, n_p, n_n, n_u)
    return _draw(as_source(dataset), *design, as_generator(random_state))


class Draw(NamedTuple):
    """One sampling of the three training samples."""

    dataset: str
    prior: float
    n_p: int
    n_n: int
    n_u: int
    sampling: int

    @property
    def design(self) -> Design:
        return self.prior, self.n_p, self.n_n, self.n_u

    def samples(self, source: Source | None = None) -> Samples:
        """``source`` holds the data, if ``dataset`` is only the user's name for them."""
        design = check_design(*self.design)
        return _draw(source or as_source(self.dataset), *design, as_generator(self.seed()))

    def seed(self) -> int:
        """It depends only on what the draw is, never on when or where it runs."""
        identity = "/".join(map(str, self)).encode()
        return int.from_bytes(hashlib.sha256(identity).digest()[:8], "big")

    def check_fits(self, source: Source) -> None:
        """Refuse a draw that needs more rows of a class than there are, without making it."""
        if source == GAUSSIANS:
            return
        pool = _pool(source)
        if max(self.n_p, self.n_n) + self.n_u >= pool.smaller_class:  # else any labels fit
            pool.check_enough(_labels(*self.design, as_generator(self.seed())))

    def __str__(self) -> str:
        return (
            f"sampling {self.sampling} of {self.dataset} at prior={self.prior}, "
            f"n_p={self.n_p}, n_n={self.n_n}, n_u={self.n_u}"
        )


def check_design(prior: float, n_p: int, n_n: int, n_u: int) -> Design:
    """As Python's own numbers, which a draw's seed spells in one way only."""
    return (
        check_fraction("prior", prior),
        check_count("n_p", n_p, least=0),
        check_count("n_n", n_n, least=0),
        check_count("n_u", n_u, least=0),
    )


def as_source(dataset: Any, name: str = "The data set") -> Source:
    if isinstance(dataset, str):
        return check_choice("dataset", dataset, (GAUSSIANS, *BENCHMARKS))
    return Pool.of(name, dataset)


def _pool(source: Source) -> Pool:
    return benchmark_pool(source) if isinstance(source, str) else source


def _draw(
    source: Source, prior: float, n_p: int, n_n: int, n_u: int, rng: np.random.Generator
) -> Samples:
    labels = _labels(prior, n_p, n_n, n_u, rng)
    if source == GAUSSIANS:
        rows, test = gaussians.rows(labels, rng), _gaussian_test_rows(prior)
    else:
        rows, test = _pool(source).split(labels, rng)
    n = n_p + n_n
    return Samples(rows[:n_p], rows[n_p:n], rows[n:], labels[n:], *test)


def _labels(prior: float, n_p: int, n_n: int, n_u: int, rng: np.random.Generator) -> np.ndarray:
    """The true class of each row of P, N and U, in that order."""
    hidden = np.where(rng.random(n_u) < prior, 1, -1)
    return np.concatenate([np.full(n_p, 1), np.full(n_n, -1), hidden])


@lru_cache(maxsize=2)
def _gaussian_test_rows(prior: float) -> tuple[np.ndarray, np.ndarray]:
    """The positive and the negative test rows. They are shared, so they are read-only."""
    rng = np.random.default_rng(round(prior * 1e9))
    n = int(np.clip(rng.binomial(GAUSSIAN_TEST_ROWS, prior), 1, GAUSSIAN_TEST_ROWS - 1))
    rows = gaussians.rows(np.repeat([1, -1], [n, GAUSSIAN_TEST_ROWS - n]), rng)
    positive, negative = np.asfortranarray(rows[:n]), np.asfortranarray(rows[n:])  # quick to score
    positive.flags.writeable = negative.flags.writeable = False
    return positive, negative
