"""One score from several."""

from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

PENALTY = 2.5  # spreads the weight over scorers that are about as good


class Blend(NamedTuple):
    """A weighted sum. Call it on scores whose last axis runs over the scorers."""

    weights: np.ndarray
    offset: float

    @classmethod
    def learn(cls, scores: np.ndarray, positive: np.ndarray, rows: np.ndarray) -> Self:
        """Weights from the marked rows. Over all rows, every blend has mean 0 and variance 1."""
        weights = blend_weights(scores[rows], positive[rows])
        weights /= (scores @ weights).std() or 1
        return cls(weights, -float(np.mean(scores @ weights)))

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return scores @ self.weights + self.offset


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
