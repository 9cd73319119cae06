"""The leading term of a linear learner's excess risk and error, on the two Gaussians.

A line is θ = (w, b), with w split into its parts along the classes' mean and across it. The loss is
symmetric, and the penalty is (λ/2)·‖w‖².
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.stats import norm

from ..theory.losses import Loss
from . import gaussians

_AXES = np.array([gaussians.MEAN, gaussians.MEAN * [1, -1]])  # along the mean, and across it
_EDGES = np.linspace(-60, 60, 12_001)  # cells of scores; the ramp's kinks are among their edges
_SCORES = (_EDGES[1:] + _EDGES[:-1]) / 2


class LeadingTerm(NamedTuple):
    """The line that unlimited rows would give, and what each sample's noise adds to its figures.

    With ``risk_constants`` as its ``row_variances``, ``compare_variances`` gives each learner's
    mean excess over ``risk``. With ``error_constants``, it gives the excess over ``error``; that
    leaves out a term which is 0 if the line is the Bayes classifier, as it is at the prior ½.
    """

    w: np.ndarray
    b: float
    risk: float  # with the penalty
    error: float
    risk_constants: dict[str, float]
    error_constants: dict[str, float]


def leading_term(loss: Loss, lam: float, prior: float) -> LeadingTerm:
    """Expand the penalised risk and the error around the best line."""

    def objective(line: np.ndarray) -> float:
        on_p, on_n = _chances(line, 1) @ loss(_SCORES), _chances(line, -1) @ loss(-_SCORES)
        return prior * on_p + (1 - prior) * on_n + lam / 2 * line[:2] @ line[:2]

    def error(line: np.ndarray) -> float:
        return float(gaussians.error(line[:2] @ _AXES, line[2], prior))

    log_odds = [2, 0, np.log(prior / (1 - prior))]
    best = minimize(objective, log_odds, jac="3-point", tol=1e-8).x
    curvature = _hessian(objective, best)
    inverse = np.linalg.inv(curvature)

    (mean_p, square_p), (mean_n, square_n) = (_gradient_moments(loss, best, y) for y in (1, -1))
    mean_u = prior * mean_p + (1 - prior) * mean_n
    square_u = prior * square_p + (1 - prior) * square_n
    covariances = {
        "positive": square_p - np.outer(mean_p, mean_p),
        "negative": square_n - np.outer(mean_n, mean_n),
        "unlabeled": square_u - np.outer(mean_u, mean_u),
    }

    def constants(hessian: np.ndarray) -> dict[str, float]:
        return {
            kind: float(np.trace(hessian @ inverse @ covariance @ inverse)) / 2
            for kind, covariance in covariances.items()
        }

    return LeadingTerm(
        w=best[:2] @ _AXES,
        b=float(best[2]),
        risk=float(objective(best)),
        error=error(best),
        risk_constants=constants(curvature),
        error_constants=constants(_hessian(error, best)),
    )


def _chances(line: np.ndarray, label: int) -> np.ndarray:
    """The chance of each cell of scores, for a row of one class."""
    along, across, b = line
    return np.diff(norm.cdf(_EDGES, label * along + b, np.hypot(along, across)))


def _gradient_moments(loss: Loss, line: np.ndarray, label: int) -> tuple[np.ndarray, np.ndarray]:
    """E[v] and E[v·vᵀ] on one class, for v = ∇ℓ(g(x)) at a line that lies along the mean."""
    along, _, b = line
    chances, slopes = _chances(line, label), np.diff(loss(_EDGES)) / np.diff(_EDGES)
    mean_rows = np.broadcast_arrays((_SCORES - b) / along, 0, 1)  # (x, 1), given each score
    gradients = slopes * np.array(mean_rows)
    square = (gradients * chances) @ gradients.T
    square[1, 1] = chances @ slopes**2  # across the mean, x is standard normal whatever the score
    return gradients @ chances, square


def _hessian(f: Callable[[np.ndarray], float], at: np.ndarray, h: float = 1e-3) -> np.ndarray:
    steps = h * np.eye(len(at))
    differences = [
        [f(at + s + t) - f(at + s - t) - f(at - s + t) + f(at - s - t) for s in steps]
        for t in steps
    ]
    return np.array(differences) / (4 * h**2)
