"""The convex step of CCCP, put into the form that the active-set method solves."""

from collections.abc import Callable

import numpy as np

from ...theory.risks import FoldedRisk
from . import near_kinks
from .active_set import State, unpinned
from .problem import Problem, jittered
from .step import Point, Step


class FastStep:
    """Solve each convex step from where the last one ended. The answer does not depend on that.

    ``fallback`` gives the solver of any step whose answer cannot be certified. Columns whose
    scales differ by many orders need an interior-point method's accuracy.
    """

    def __init__(
        self, features: np.ndarray, risk: FoldedRisk, fallback: Callable[[], Step]
    ) -> None:
        n, width = features.shape
        self.features = np.ascontiguousarray(features)
        self.risk = risk
        self.fallback = fallback
        self.target = jittered(risk.sign)
        self.positive = risk.sign > 0
        self.gram = features @ features.T if width >= n else None
        self.is_long = near_kinks.pays(n, width)
        self.last: Point = np.zeros(width), 0.0
        self.state = self._cold_start()

    def __call__(self, given_up: np.ndarray, lam: float) -> tuple[np.ndarray, float, bool]:
        # Giving a row up moves its multiplier's box from [0, C] to [−C, 0], times its sign.
        box = self.risk.weight / (2 * lam)
        high = box * (self.positive != given_up)
        problem = Problem(self.features, self.target, high - box, high)
        point = self._solve(problem)
        if point is None:
            self.state = self._cold_start()
            return self.fallback()(given_up, lam)
        self.last = point
        return *point, True

    def _solve(self, problem: Problem) -> Point | None:
        if self.is_long:
            return near_kinks.solve(problem, self.last)
        return problem.solve(self.state, self.gram)

    def _cold_start(self) -> State:
        n, width = self.features.shape
        return unpinned(np.zeros(min(n, width)), np.zeros(n), 0.0)
