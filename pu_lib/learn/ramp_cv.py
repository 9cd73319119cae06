"""Choosing the ramp classifier's width and penalty by cross-validating its own risk."""

from collections.abc import Callable, Sequence
from itertools import product
from math import ceil
from numbers import Integral, Real
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from numpy.typing import ArrayLike

from ..errors import InputError
from ..progress import Progress, counter
from ..theory.checks import check_positive
from ..theory.losses import ramp, zero_one
from ..theory.risks import SAMPLE_NAMES
from . import kernel_map
from .folds import Fold, Seed, split
from .labels import one_per_row
from .ramp import RampModel

LAMS = (1e-1, 1e-2, 1e-3, 1e-4, 1e-5)
GAMMA_FACTORS = (1 / 16, 1 / 4, 1, 4, 16)  # times 1 over the median squared distance
_TIE = 1e-6
_EXHAUSTIVE_UP_TO = 500  # rows
_FEWEST_FINALISTS = 8


class _Table(NamedTuple):
    """What the features of every fold are made from."""

    values: np.ndarray  # the rows or, for the kernel, their squared distances to its centres
    column_of: np.ndarray | None = None  # for each row: its column if it is a centre, or else −1
    factors: Any = None  # for each column of the kernel map

    def features(self, rows: np.ndarray, train: np.ndarray, gamma: float) -> np.ndarray:
        """Those of ``rows``, for a model trained on ``train``."""
        if self.column_of is None:
            return self.values[rows]
        columns = self.column_of[train]
        columns = columns[columns >= 0]
        features = kernel_map.gaussian(self.values[rows].take(columns, axis=1), gamma)
        features *= self.factors[columns]
        return features


class RampClassifierCV(RampModel):
    """A :class:`RampClassifier` with ``lam`` and ``gamma`` chosen by cross-validation.

    The choice is by the same risk's unbiased zero-one estimate on the held-out folds, so it
    needs no other labels. Ties go to the lower held-out ramp risk, then to the smoother model:
    the larger ``lam``, then the smaller ``gamma``.

    Parameters
    ----------
    risk : {"pu", "pn", "nu", "pnu"}
        What ``y`` marks, as in :class:`RampClassifier`.
    prior : float
        The share of positives among the unlabeled rows (for "pn", in the population). Required.
    kernel : {"gaussian", "linear"}
        The Gaussian empirical kernel map, or the columns as they are.
    lams : sequence of float
        The penalties to try.
    gammas : sequence of float, optional
        The kernel parameters to try. By default, 1/16, 1/4, 1, 4 and 16 over the median squared
        distance between rows.
    cv : int, float, splitter or iterable of folds
        The number of folds, each with its share of every sample; or a share of the rows to hold
        out; or any scikit-learn splitter.
    random_state : int, RandomState or None
        Seeds the folds. None draws from NumPy's global generator.
    solver : {"fast", "cvxpy"}
        Both take the same steps; "cvxpy" is the slow, readable reference.
    pos_label : optional
        The label of the positive side. "pu" and "nu" need it when the labels are text.
    mix : float or "auto"
        For "pnu", from −1 to 1: the weight of PU (above 0) or NU (below 0) against PN. "auto" is
        as in :class:`RampClassifier`. It is chosen once, on all the rows, and not searched.
    max_iter : int
        The most CCCP steps from each start. Running out gives a ``ConvergenceWarning``.
    n_centres : "auto", "all" or int
        How many rows are centres of the kernel map, as in :class:`RampClassifier`. They are drawn
        once, and each fold uses those among its training rows. Past 2,000 rows, "auto" draws 200 for
        the folds, and the refit draws its own.
    exhaustive : bool
        Try every candidate on every fold. Otherwise, past 500 rows, all are tried on the first
        fifth of the folds, and only the best third, or eight if that is more, on the rest. The
        best are those whose two held-out risks have the lowest sum.
    n_jobs : int, optional
        The number of threads: by default one, and with −1 one for each core. It changes no result.
        Each thread holds a kernel map of its own.

    Attributes
    ----------
    lam_ : float
        The chosen penalty. The attributes of :class:`RampClassifier` describe the model refitted
        with it on all rows.
    gamma_ : float or None
        The chosen kernel parameter; None for the linear model.
    cv_results_ : dict of arrays
        "lam", "gamma", and the mean held-out "zero_one" and "ramp" risks, one entry a candidate.
        The risks are NaN for a candidate that was dropped before the last fold.

    Examples
    --------
    The positives lie between the negatives, where no line can separate them. The search rejects
    the kernel that is too wide to do better.

    >>> X = [[0]] * 20 + [[-2]] * 15 + [[2]] * 15
    >>> y = [1] * 10 + [0] * 40
    >>> model = RampClassifierCV(prior=0.25, gammas=[1e-6, 1]).fit(X, y)
    >>> model.gamma_, model.predict([[-2], [0], [2]]).tolist()
    (1.0, [0, 1, 0])
    """

    __metadata_request__fit: ClassVar = {"groups": True}  # as scikit-learn's group splitters do

    def __init__(
        self,
        risk: str = "pu",
        prior: float | None = None,
        kernel: str = "gaussian",
        lams: Sequence[float] = LAMS,
        gammas: Sequence[float] | None = None,
        cv: Any = 5,
        random_state: Seed = 0,
        solver: str = "fast",
        pos_label: Any = None,
        mix: float | str = "auto",
        max_iter: int = 300,
        n_centres: int | str = "auto",
        exhaustive: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.risk = risk
        self.prior = prior
        self.kernel = kernel
        self.lams = lams
        self.gammas = gammas
        self.cv = cv
        self.random_state = random_state
        self.solver = solver
        self.pos_label = pos_label
        self.mix = mix
        self.max_iter = max_iter
        self.n_centres = n_centres
        self.exhaustive = exhaustive
        self.n_jobs = n_jobs

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        *,
        progress: Progress | None = None,
    ) -> Self:
        """Search the grid, then refit on all rows.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            Finite numbers, best standardised.
        y : array-like of shape (n_rows,)
            Marks the sample that each row came from.
        sample_weight : array-like of shape (n_rows,), optional
            Each row's weight within its sample, in the fits and in the held-out risks.
        groups : array-like of shape (n_rows,), optional
            Passed to the splitter. A number of folds then keeps each group whole.
        progress : callable, optional
            Called as ``progress(done, total)`` for each fit. The last is the refit on all rows.

        Returns
        -------
        self
        """
        rows, samples, weights = self._prepare(X, y, sample_weight)
        self._risk_of(samples, weights)  # refuse a bad prior before the long part
        lams = _grid("lams", self.lams)[::-1]
        table, gammas = self._table_and_gammas(rows, samples, weights)
        lam, gamma = np.array(list(product(lams, gammas))).T  # the candidates, smoothest first
        folds = self._folds(rows, samples, weights, groups)

        # Every candidate runs in the heats, which may be all the folds.
        n_finalists = self._count_finalists(len(lam), int(np.count_nonzero(weights)))
        n_heats = len(folds) if n_finalists == len(lam) else ceil(len(folds) / 5)
        heats, finals = folds[:n_heats], folds[n_heats:]
        on_fit = counter(progress, len(heats) * len(lam) + len(finals) * n_finalists + 1)
        totals = self._summed_risks(table, samples, weights, heats, lam, gamma, on_fit)
        if finals:
            best_first = np.argsort(totals.sum(axis=0), kind="stable")
            kept = np.sort(best_first[:n_finalists])
            totals[:, best_first[n_finalists:]] = np.nan
            totals[:, kept] += self._summed_risks(
                table, samples, weights, finals, lam[kept], gamma[kept], on_fit
            )
        del table  # the refit needs its memory

        errors, ramps = totals / len(folds)
        self.cv_results_ = {"lam": lam, "gamma": gamma, "zero_one": errors, "ramp": ramps}
        best = _best(errors, ramps)
        self.lam_ = float(lam[best])
        self._fit(rows, samples, weights, self.lam_, float(gamma[best]))
        on_fit()
        return self

    def _count_finalists(self, n_candidates: int, n_rows: int) -> int:
        if self.exhaustive or n_rows <= _EXHAUSTIVE_UP_TO:
            return n_candidates
        return min(max(n_candidates // 3, _FEWEST_FINALISTS), n_candidates)

    def _table_and_gammas(
        self, rows: np.ndarray, samples: np.ndarray, weights: np.ndarray
    ) -> tuple[_Table, list[float]]:
        if self.kernel == "linear":
            return _Table(rows), [np.nan]
        counted = np.flatnonzero(weights)
        centres, factors = self._draw_centres(samples[counted], self._threads(), rough=True)
        column_of = np.full(len(rows), -1)
        column_of[counted[centres]] = np.arange(len(centres))
        distances = kernel_map.squared_distances(rows, rows[counted[centres]])
        gammas: Any = self.gammas
        if gammas is None:
            gammas = np.multiply(GAMMA_FACTORS, kernel_map.median_gamma(distances[counted]))
        return _Table(distances, column_of, factors), _grid("gammas", gammas)

    def _threads(self) -> int:
        if not (self.n_jobs is None or (isinstance(self.n_jobs, Integral) and self.n_jobs)):
            raise InputError(f"n_jobs must be a whole number other than 0, got {self.n_jobs!r}.")
        return effective_n_jobs(self.n_jobs)

    def _folds(
        self, X: np.ndarray, samples: np.ndarray, weights: np.ndarray, groups: ArrayLike | None
    ) -> list[Fold]:
        """Each held-out risk needs rows of every sample. Rows without weight are left out."""
        counted = np.flatnonzero(weights)
        for sample, count in zip(*np.unique(samples[counted], return_counts=True), strict=True):
            if isinstance(self.cv, Integral) and count < self.cv:
                raise InputError(
                    f"cv={self.cv} folds need at least {self.cv} {SAMPLE_NAMES[sample]} rows, "
                    f"but there are {count}. Lower cv, or use RampClassifier."
                )
        if isinstance(self.cv, Real):  # we deal the folds, so each gets its share of counted rows
            groups = None if groups is None else one_per_row(groups, X)[counted]
            folds = split(self.cv, X[counted], samples[counted], groups, self.random_state)
            return [(counted[train], counted[test]) for train, test in folds]
        folds = split(self.cv, X, samples, groups, self.random_state)
        return [(train[weights[train] > 0], test[weights[test] > 0]) for train, test in folds]

    def _summed_risks(
        self,
        table: _Table,
        samples: np.ndarray,
        weights: np.ndarray,
        folds: list[Fold],
        lam: np.ndarray,
        gamma: np.ndarray,
        on_fit: Callable[[], object],
    ) -> np.ndarray:
        """The held-out zero-one and ramp risks of each candidate, summed over the folds."""

        def along_path(fold: Fold, path: np.ndarray) -> tuple[np.ndarray, list[np.ndarray], int]:
            """The candidates on a path share a kernel, and each fit starts from the last."""
            train_risk, test_risk = (self._risk_of(samples[rows], weights[rows]) for rows in fold)
            seen, unseen = (table.features(rows, fold[0], gamma[path[0]]) for rows in fold)
            fits = list(self._path(seen, train_risk, lam[path].tolist()))
            scores = np.array([unseen @ fit.coef + fit.intercept for fit in fits])
            risks = [test_risk(scores, zero_one), test_risk(scores, ramp)]
            return path, risks, sum(not fit.converged for fit in fits)

        _, kernel = np.unique(gamma, return_inverse=True)
        paths = [np.flatnonzero(kernel == k) for k in range(kernel.max(), -1, -1)]  # slowest first
        run = Parallel(self._threads(), backend="threading", return_as="generator")
        totals, failures = np.zeros((2, len(lam))), 0
        for path, risks, failed in run(delayed(along_path)(*job) for job in product(folds, paths)):
            totals[:, path] += risks
            failures += failed
            for _ in path:
                on_fit()
        if failures:
            self._warn_unconverged(f"{failures} of the search's fits")
        return totals


def _best(errors: np.ndarray, ramps: np.ndarray) -> int:
    """The first, and so the smoothest, of the candidates that tie on both risks."""
    tied = errors <= np.nanmin(errors) + _TIE
    return int(np.argmax(tied & (ramps <= ramps[tied].min() + _TIE)))


def _grid(name: str, values: ArrayLike) -> list[float]:
    grid = sorted({check_positive(f"Each of {name}", value) for value in np.ravel(values).tolist()})
    if not grid:
        raise InputError(f"{name} must not be empty.")
    return grid
