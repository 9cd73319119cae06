"""The convex step of CCCP, put into the form that the active-set method solves."""

import numpy as np

from ...theory.risks import FoldedRisk
from . import near_kinks
from .active_set import unpinned
from .problem import Problem, jittered
from .step import Point


class FastStep:
    """Solve each convex step from where the last one ended. The answer does not depend on that."""

    def __init__(self, features: np.ndarray, risk: FoldedRisk) -> None:
        n, width = features.shape
        self.features = np.ascontiguousarray(features)
        self.risk = risk
        self.target = jittered(risk.sign)
        self.positive = risk.sign > 0
        self.gram = features @ features.T if width >= n else None
        self.screens = near_kinks.pays(n, width)
        self.last: Point = np.zeros(width), 0.0
        self.state = unpinned(np.zeros(min(n, width)), np.zeros(n), 0.0)

    def __call__(self, given_up: np.ndarray, lam: float) -> tuple[np.ndarray, float, bool]:
        # Giving a row up moves its multiplier's box from [0, C] to [−C, 0], times its sign.
        box = self.risk.weight / (2 * lam)
        high = box * (self.positive != given_up)
        problem = Problem(self.features, self.target, high - box, high)
        point = None if self.screens else problem.solve(self.state, self.gram)
        if point is None:  # if rounding got in the way, it will again, and cvxpy needs few rows
            self.screens = True
            point = near_kinks.solve(problem, self.last)
        self.last = point
        return *point, True
