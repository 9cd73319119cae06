"""The convex problems in cvxpy: the active-set method's reference, and its fallback."""

import warnings
from contextlib import suppress
from threading import Lock

import cvxpy as cp
import numpy as np

from ...errors import InputError
from ...theory.risks import FoldedRisk
from .step import Point, Step

_MOST_PARAMETRISED = 3000  # rows; keeping cvxpy's translation takes memory quadratic in them
_ONE_THREAD = Lock()  # the warning filters belong to the whole process


def cvxpy_step(features: np.ndarray, risk: FoldedRisk) -> Step:
    """State the problem once; each step only sets its two parameters."""
    scale = np.maximum(features.std(axis=0) / 100, 1)  # larger columns cost the solver its digits
    scaled_w, b = cp.Variable(len(scale)), cp.Variable()
    tangent, penalty = cp.Parameter(len(features)), cp.Parameter(nonneg=True)
    margins = cp.multiply(risk.sign, (features / scale) @ scaled_w + b)
    loss = risk.weight @ cp.pos(1 - margins) + tangent @ margins
    problem = cp.Problem(cp.Minimize((loss + penalty * cp.sum_squares(scaled_w / scale)) / 2))

    def step(given_up: np.ndarray, lam: float) -> tuple[np.ndarray, float, bool]:
        tangent.value, penalty.value = risk.weight * given_up, lam
        scaled_w.value = None  # so that a failure cannot pass for the last answer
        _solve_quietly(problem, ignore_dpp=len(features) > _MOST_PARAMETRISED)
        if scaled_w.value is None or b.value is None:
            raise InputError("The solver lost its precision. Standardise the columns of X.")
        return scaled_w.value / scale, np.asarray(b.value).item(), problem.status == cp.OPTIMAL

    return step


def cvxpy_hinges(X: np.ndarray, target: np.ndarray, low: np.ndarray, high: np.ndarray) -> Point:
    """The minimum of a ``Problem``, found in units that make the columns alike."""
    total = np.sum(high - low)
    scale = np.sqrt(X.var(axis=0) + 1 / total)
    scaled_w, b = cp.Variable(len(scale)), cp.Variable()
    gaps = target - (X / scale) @ scaled_w - b
    loss = (low / total) @ gaps + ((high - low) / total) @ cp.pos(gaps)
    problem = cp.Problem(cp.Minimize(loss + cp.sum_squares(scaled_w / scale) / (2 * total)))
    _solve_quietly(problem)
    if problem.status != cp.OPTIMAL:
        raise InputError("The solver lost its precision. Standardise the columns, or raise lam.")
    return np.asarray(scaled_w.value) / scale, np.asarray(b.value).item()


def _solve_quietly(problem: cp.Problem, **options: bool) -> None:
    """Its status tells how that went."""
    with _ONE_THREAD, warnings.catch_warnings(action="ignore"), suppress(cp.SolverError):
        problem.solve(solver=cp.CLARABEL, **options)
