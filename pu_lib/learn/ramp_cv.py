"""Choosing the ramp classifier's width and penalty by cross-validating its own risk."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import StratifiedKFold, check_cv

from ..theory.checks import check_positive
from ..theory.losses import ramp, zero_one
from ..theory.risks import SAMPLE_NAMES
from . import kernel_map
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
    risk, prior, kernel, solver, pos_label, mix, max_iter
        As in :class:`RampClassifier`.
    lams : sequence of float
        The penalties to try.
    gammas : sequence of float, optional
        The kernel parameters to try. By default, 1/16, 1/4, 1, 4 and 16 over the median squared
        distance between rows.
    cv : int or splitter
        The number of folds, each with its share of every sample, or a scikit-learn splitter.
    random_state : int, optional
        Seeds the folds. Without it they are shuffled the same way every time.

    Attributes
    ----------
    lam_, gamma_ : float
        The chosen values. The other attributes of :class:`RampClassifier` describe the model
        refitted with them on all rows.
    cv_results_ : dict of arrays
        "lam", "gamma", and the mean held-out "zero_one" and "ramp" risks, one entry a candidate.
    """

    def __init__(
        self,
        risk: str = "pu",
        prior: float | None = None,
        kernel: str = "gaussian",
        lams: Sequence[float] = LAMS,
        gammas: Sequence[float] | None = None,
        cv: Any = 5,
        random_state: int | None = None,
        solver: str = "fast",
        pos_label: Any = None,
        mix: float = 0.0,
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

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Search the grid, then refit on all rows."""
        rows, samples = self._prepare(X, y)
        risk = self._risk_of(samples)
        lams = _grid("lams", self.lams)[::-1]
        gammas = [np.nan]
        if self.kernel == "gaussian":
            distances = kernel_map.squared_distances(rows, rows)
            default = np.multiply(GAMMA_FACTORS, kernel_map.median_gamma(distances))
            gammas = _grid("gammas", default if self.gammas is None else self.gammas)

        folds = self._folds(rows, samples)
        held_out = np.zeros((2, len(lams), len(gammas)))
        failures = 0
        for train, test in folds:
            training_risk = self._risk_of(samples[train]).fold()
            test_risk = self._risk_of(samples[test])
            table = distances[:, train] if self.kernel == "gaussian" else rows
            for j, gamma in enumerate(gammas):
                features = kernel_map.gaussian(table, gamma) if self.kernel == "gaussian" else table
                fits = list(
                    minimise(features[train], training_risk, lams, self.solver, self.max_iter)
                )
                unseen = features[test]
                scores = np.array([unseen @ fit.coef + fit.intercept for fit in fits])
                held_out[:, :, j] += [test_risk(scores, zero_one), test_risk(scores, ramp)]
                failures += sum(not fit.converged for fit in fits)
        if failures:
            self._warn_unconverged(f"{failures} of the search's fits")

        errors, ramps = held_out.reshape(2, -1) / len(folds)
        grid = {"lam": np.repeat(lams, len(gammas)), "gamma": np.tile(gammas, len(lams))}
        self.cv_results_ = grid | {"zero_one": errors, "ramp": ramps}
        tied = errors <= errors.min() + _TIE
        best = np.argmax(tied & (ramps <= ramps[tied].min() + _TIE))  # the first is the smoothest
        self.lam_ = float(grid["lam"][best])
        return self._fit(rows, risk, self.lam_, float(grid["gamma"][best]))

    def _folds(self, X: np.ndarray, samples: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        if not isinstance(self.cv, Integral):
            return list(check_cv(self.cv, samples, classifier=True).split(X, samples))
        for sample, count in zip(*np.unique(samples, return_counts=True), strict=True):
            if count < self.cv:
                raise ValueError(
                    f"cv={self.cv} folds need at least {self.cv} {SAMPLE_NAMES[sample]} rows, "
                    f"but there are {count}. Lower cv, or use RampClassifier."
                )
        seed = 0 if self.random_state is None else self.random_state
        return list(StratifiedKFold(self.cv, shuffle=True, random_state=seed).split(X, samples))


def _grid(name: str, values: ArrayLike) -> list[float]:
    grid = sorted({check_positive(f"Each of {name}", value) for value in np.ravel(values).tolist()})
    if not grid:
        raise ValueError(f"{name} must not be empty.")
    return grid
