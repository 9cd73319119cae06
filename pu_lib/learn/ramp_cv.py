"""Choosing the ramp classifier's width and penalty by cross-validating its own risk."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..theory.checks import check_positive
from ..theory.losses import ramp, zero_one
from ..theory.risks import SAMPLE_NAMES
from . import kernel_map
from .folds import Fold, Seed, split
from .labels import one_per_row
from .ramp import RampModel
from .solvers.cccp import minimise

LAMS = (1e-1, 1e-2, 1e-3, 1e-4, 1e-5)
GAMMA_FACTORS = (1 / 16, 1 / 4, 1, 4, 16)  # times 1 over the median squared distance
_TIE = 1e-6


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

    Attributes
    ----------
    lam_ : float
        The chosen penalty. The attributes of :class:`RampClassifier` describe the model refitted
        with it on all rows.
    gamma_ : float or None
        The chosen kernel parameter; None for the linear model.
    cv_results_ : dict of arrays
        "lam", "gamma", and the mean held-out "zero_one" and "ramp" risks, one entry a candidate.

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

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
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

        Returns
        -------
        self
        """
        rows, samples, weights = self._prepare(X, y, sample_weight)
        self._risk_of(samples, weights)  # refuse a bad prior before the long part
        lams = _grid("lams", self.lams)[::-1]
        table, gammas = rows, [np.nan]
        if self.kernel == "gaussian":
            table = kernel_map.squared_distances(rows, rows)
            counted = table if weights.all() else table[np.ix_(weights > 0, weights > 0)]
            default = np.multiply(GAMMA_FACTORS, kernel_map.median_gamma(counted))
            gammas = _grid("gammas", default if self.gammas is None else self.gammas)

        folds = self._folds(rows, samples, weights, groups)
        errors, ramps = self._held_out_risks(table, samples, weights, folds, lams, gammas)
        grid = {"lam": np.repeat(lams, len(gammas)), "gamma": np.tile(gammas, len(lams))}
        self.cv_results_ = grid | {"zero_one": errors, "ramp": ramps}

        tied = errors <= errors.min() + _TIE
        still_tied = tied & (ramps <= ramps[tied].min() + _TIE)
        best = np.argmax(still_tied)  # the first is the smoothest
        self.lam_ = float(grid["lam"][best])
        return self._fit(rows, samples, weights, self.lam_, float(grid["gamma"][best]))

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

    def _held_out_risks(
        self,
        table: np.ndarray,
        samples: np.ndarray,
        weights: np.ndarray,
        folds: list[Fold],
        lams: list[float],
        gammas: list[float],
    ) -> np.ndarray:
        """The mean zero-one and ramp risks of each candidate, with ``gammas`` varying fastest.

        ``table`` holds the rows or, for the Gaussian kernel, their squared distances.
        """
        is_kernel = self.kernel == "gaussian"
        totals = np.zeros((2, len(lams), len(gammas)))
        failures = 0
        for train, test in folds:
            training_risk = self._risk_of(samples[train], weights[train]).fold()
            test_risk = self._risk_of(samples[test], weights[test])
            columns = table[:, train] if is_kernel else table
            for j, gamma in enumerate(gammas):
                features = kernel_map.gaussian(columns, gamma) if is_kernel else columns
                seen, unseen = features[train], features[test]
                fits = list(minimise(seen, training_risk, lams, self.solver, self.max_iter))
                scores = np.array([unseen @ fit.coef + fit.intercept for fit in fits])
                totals[:, :, j] += [test_risk(scores, zero_one), test_risk(scores, ramp)]
                failures += sum(not fit.converged for fit in fits)
        if failures:
            self._warn_unconverged(f"{failures} of the search's fits")
        return totals.reshape(2, -1) / len(folds)


def _grid(name: str, values: ArrayLike) -> list[float]:
    grid = sorted({check_positive(f"Each of {name}", value) for value in np.ravel(values).tolist()})
    if not grid:
        raise InputError(f"{name} must not be empty.")
    return grid
