"""Minimise a risk estimate plus (λ/2)‖w‖² for the losses other than the ramp."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from ...theory.losses import LOSSES
from ...theory.risks import Risk
from .cccp import Solution

_SMOOTHING = 1e-3  # max(0, t) is replaced by a softplus this close to it
_H = 1e-5  # the step of the loss's numerical derivative


def quasi_newton(
    features: np.ndarray, risk: Risk, loss: str, lam: float, non_negative: bool, max_iter: int
) -> Solution:
    """L-BFGS from w = 0, for a smooth loss."""
    function, weights = LOSSES[loss], np.array([risk.positive, risk.negative])
    centre, scale = features.mean(axis=0), np.sqrt(features.var(axis=0) + lam)
    standard, signs = (features - centre) / scale, np.array([[1], [-1]])

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        w, margins = point[:-1] / scale, signs * (standard @ point[:-1] + point[-1])
        parts = (weights * function(margins)).sum(axis=1)
        slopes = signs * weights * (function(margins + _H) - function(margins - _H)) / (2 * _H)
        if non_negative:
            slopes *= expit(parts / _SMOOTHING)[:, None]
            parts = _SMOOTHING * np.logaddexp(0, parts / _SMOOTHING)
        slope = slopes.sum(axis=0)
        gradient = np.append(slope @ standard + lam * w / scale, slope.sum())
        return parts.sum() + lam / 2 * w @ w, gradient

    path: list[float] = []
    result = minimize(
        objective,
        np.zeros(len(scale) + 1),
        jac=True,
        method="L-BFGS-B",
        callback=lambda intermediate_result: path.append(intermediate_result.fun),
        options={"maxiter": max_iter, "ftol": 1e-11, "gtol": 1e-7},
    )
    w, converged = result.x[:-1] / scale, result.success or np.abs(result.jac).max() < 1e-5
    return Solution(w, result.x[-1] - centre @ w, path or [result.fun], converged)


def double_hinge(features: np.ndarray, risk: Risk, lam: float) -> Solution:
    """Exactly, by the active-set method.

    Since ℓ(g) = ℓ(−g) − g, a row costs a linear term plus a multiple of ℓ(−g), and ℓ(−g) is half
    the sum of two hinges, at −1 and at +1. So each row appears twice, with one kink each.
    """
    from .fast import Problem, jittered

    centre, total = features.mean(axis=0), np.tile(risk.positive + risk.negative, 2)
    high = np.tile(risk.positive, 2) / (2 * lam)
    rows, kinks = np.tile(features - centre, (2, 1)), np.repeat([-1.0, 1.0], len(features))
    zero = np.zeros(len(centre)), 0.0
    point = Problem(rows, jittered(kinks), high - total / (2 * lam), high).solve_from(*zero)
    w, b = point or zero
    objective = risk((features - centre) @ w + b, LOSSES["double_hinge"]) + lam / 2 * w @ w
    return Solution(w, b - centre @ w, [float(objective)], point is not None)
