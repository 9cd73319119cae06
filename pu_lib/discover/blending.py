"""One score from several."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

PENALTY = 5.0  # spreads the weight over scorers that are about as good


def blend_weights(scores: np.ndarray, positive: np.ndarray) -> np.ndarray:
    """Balanced logistic regression of P against U on out-of-sample scores, with no weight below 0."""
    spread = scores.std(axis=0)
    spread[spread < 1e-9] = np.inf  # a constant score is ignored
    design = np.column_stack([np.ones(len(scores)), (scores - scores.mean(axis=0)) / spread])
    row_weights = np.where(positive, 1, positive.sum() / (~positive).sum())
    penalised = np.arange(design.shape[1]) > 0  # all but the intercept

    def loss_and_gradient(coef: np.ndarray) -> tuple[float, np.ndarray]:
        odds, shrunk = design @ coef, coef * penalised
        loss = row_weights @ (np.logaddexp(0, odds) - positive * odds) + PENALTY * shrunk @ shrunk
        return loss, (row_weights * (expit(odds) - positive)) @ design + 2 * PENALTY * shrunk

    bounds = [(0 if is_weight else None, None) for is_weight in penalised]
    weights = minimize(loss_and_gradient, np.zeros(len(bounds)), jac=True, bounds=bounds).x[1:]
    return (weights if weights.any() else 1) / spread  # with no evidence for any, trust all alike
