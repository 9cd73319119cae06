"""The convex step of CCCP in cvxpy: the short reference that the fast solver is tested against."""

import warnings
from contextlib import suppress

import cvxpy as cp
import numpy as np

from ...theory.risks import FoldedRisk
from .cccp import Step

_MOST_PARAMETRISED = 3000  # rows; keeping cvxpy's translation takes memory quadratic in them


def cvxpy_step(features: np.ndarray, risk: FoldedRisk) -> Step:
    """State the problem once; each step only sets its two parameters."""
    w, b = cp.Variable(features.shape[1]), cp.Variable()
    tangent, penalty = cp.Parameter(len(features)), cp.Parameter(nonneg=True)
    margins = cp.multiply(risk.sign, features @ w + b)
    loss = risk.weight @ cp.pos(1 - margins) + tangent @ margins
    problem = cp.Problem(cp.Minimize((loss + penalty * cp.sum_squares(w)) / 2))

    def step(given_up: np.ndarray, lam: float) -> tuple[np.ndarray, float, bool]:
        tangent.value, penalty.value, w.value = risk.weight * given_up, lam, None
        with warnings.catch_warnings(action="ignore"), suppress(cp.SolverError):  # see the status
            problem.solve(solver=cp.CLARABEL, ignore_dpp=len(features) > _MOST_PARAMETRISED)
        if w.value is None or b.value is None:
            raise ValueError("The solver lost its precision. Standardise the columns of X.")
        return np.asarray(w.value), np.asarray(b.value).item(), problem.status == cp.OPTIMAL

    return step
