"""The fastest way that we found to take CCCP's convex step in cvxpy: its dual, solved by HiGHS."""

import warnings
from contextlib import AbstractContextManager, suppress
from unittest.mock import patch

import cvxpy as cp
import numpy as np

from pu_lib.learn.solvers import cccp
from pu_lib.learn.solvers.step import Step
from pu_lib.theory.risks import FoldedRisk

# The default regularisation moves the answer. A step that needs more iterations has stalled.
_HIGHS_OPTIONS = {"qp_regularization_value": 1e-12, "qp_iteration_limit": 2000}


def dual_step(features: np.ndarray, risk: FoldedRisk) -> Step:
    """State the dual once; each step only sets its parameters.

    It is scaled so that the rows' squared norms and the multipliers' boxes average 1. Unscaled,
    HiGHS often stalls on wide kernels and small penalties.
    """
    n, width = features.shape
    row_norm = np.sum(features**2) / n
    rows = features / np.sqrt(row_norm)
    multipliers = cp.Variable(n)
    low, high, target = cp.Parameter(n), cp.Parameter(n), cp.Parameter(n)
    if width < n:
        squared_norm = cp.sum_squares(multipliers @ rows)
    else:
        squared_norm = cp.quad_form(multipliers, rows @ rows.T, assume_PSD=True)
    balance = cp.sum(multipliers) == 0  # its own multiplier is the intercept
    problem = cp.Problem(
        cp.Minimize(squared_norm / 2 - target @ multipliers),
        [balance, multipliers >= low, multipliers <= high],
    )
    box = risk.weight / risk.weight.mean()

    def solved_by(solver: str, **options: float) -> bool:
        with warnings.catch_warnings(action="ignore"), suppress(cp.SolverError):
            problem.solve(solver=solver, **options)
            return problem.status == cp.OPTIMAL
        return False

    def step(given_up: np.ndarray, lam: float) -> tuple[np.ndarray, float, bool]:
        unit = risk.weight.mean() / (2 * lam)  # of the multipliers
        target.value = risk.sign / (unit * row_norm)
        high.value = box * ((risk.sign > 0) != given_up)
        low.value = high.value - box
        solved = solved_by(cp.HIGHS, **_HIGHS_OPTIONS) or solved_by(cp.CLARABEL)
        w = unit * multipliers.value @ features
        return w, unit * row_norm * float(balance.dual_value), solved

    return step


def highs_solver() -> AbstractContextManager:
    """Within it the estimators take ``solver="highs"``, with the library's own CCCP around it."""
    return patch.dict(cccp.SOLVERS, highs=dual_step)
