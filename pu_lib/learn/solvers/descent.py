"""Minimise a risk estimate plus (λ/2)‖w‖² for the losses other than the ramp."""

import numpy as np
from scipy.optimize import OptimizeResult, minimize
from scipy.special import expit

from ...theory.losses import LOSSES, Loss
from ...theory.risks import Risk
from .cccp import Solution
from .step import OnStep

_SMOOTHING = 1e-3  # max(0, t) is replaced by a softplus this close to it


def quasi_newton(
    features: np.ndarray,
    risk: Risk,
    loss: str,
    lam: float,
    non_negative: bool,
    max_iter: int,
    on_step: OnStep = lambda: None,
) -> Solution:
    """L-BFGS from w = 0, for a smooth loss, in units that make the columns alike."""
    function = LOSSES[loss]
    centre, scale = features.mean(axis=0), np.sqrt(features.var(axis=0) + lam)
    standard = (features - centre) / scale

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        scaled_w, b = point[:-1], point[-1]
        w = scaled_w / scale
        scores = standard @ scaled_w + b
        if non_negative:
            value, tangent = _clipped(risk, scores, function)
        else:
            value, tangent = float(risk(scores, function)), risk
        slope = tangent.gradient(scores, function)
        gradient = np.append(slope @ standard + lam * w / scale, slope.sum())
        return value + lam / 2 * w @ w, gradient

    path: list[float] = []

    def record(intermediate_result: OptimizeResult) -> None:
        path.append(intermediate_result.fun)
        on_step()

    result = minimize(
        objective,
        np.zeros(len(scale) + 1),
        jac=True,
        method="L-BFGS-B",
        callback=record,
        options={"maxiter": max_iter, "ftol": 1e-11, "gtol": 1e-7},
    )
    w, b = result.x[:-1] / scale, result.x[-1]
    converged = result.success or np.abs(result.jac).max() < 1e-5
    return Solution(w, b - centre @ w, path or [result.fun], converged)


def _clipped(risk: Risk, scores: np.ndarray, loss: Loss) -> tuple[float, Risk]:
    """The estimate with each part clipped at 0, and an unclipped risk that has its gradient."""
    parts = np.array([part(scores, loss) for part in risk.parts()]) / _SMOOTHING
    positive, negative = expit(parts)
    tangent = Risk(positive * risk.positive, negative * risk.negative)
    return _SMOOTHING * np.logaddexp(0, parts).sum(), tangent


def double_hinge(features: np.ndarray, risk: Risk, lam: float) -> Solution:
    """Exactly, as a sum of hinges.

    Since ℓ(g) = ℓ(−g) − g, a row costs a linear term plus a multiple of ℓ(−g), and ℓ(−g) is half
    the sum of two hinges, at −1 and at +1. So each row appears twice, with one kink each.
    """
    from . import near_kinks  # the solvers are slow to import
    from .problem import Problem, jittered

    centre = features.mean(axis=0)
    features = features - centre
    kinks = np.repeat([-1.0, 1.0], len(features))
    high = np.tile(risk.positive, 2) / (2 * lam)
    low = -np.tile(risk.negative, 2) / (2 * lam)
    problem = Problem(np.tile(features, (2, 1)), jittered(kinks), low, high)
    w, b = near_kinks.solve(problem, problem.origin())
    objective = risk(features @ w + b, LOSSES["double_hinge"]) + lam / 2 * w @ w
    return Solution(w, b - centre @ w, [float(objective)], converged=True)
