"""The convex step of CCCP, put into the form that the active-set method solves."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ...theory.risks import FoldedRisk
from .active_set import State, descend, duality_gap, unpinned

_GAP = 1e-7  # the duality gap to accept, as a share of the loss's total weight

Point = tuple[np.ndarray, float]  # w and b


def jittered(target: np.ndarray) -> np.ndarray:
    """Make the targets differ by a hair, so that rows never reach their kinks together."""
    return target + 1e-8 * (np.arange(len(target)) * 0.6180339887 % 1 - 0.5)


class Problem(NamedTuple):
    """The arrays of one convex step; active_set.py states the problem."""

    X: np.ndarray
    target: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def solve(self, state: State, gram: np.ndarray | None = None) -> Point | None:
        """The certified minimum, or None if rounding got in the way."""
        for _ in range(3):  # a restart clears the rounding that large multipliers left behind
            if gram is None:
                b = descend(self.X, False, *self[1:], state)
                w = state.weights.copy()
            else:
                b = descend(gram, True, *self[1:], state)
                w = state.expansion @ self.X
            if duality_gap(*self, state.expansion, w, b) < _GAP * (self.high - self.low).sum():
                return w, b
            if gram is not None:
                state.weights[:] = gram @ state.expansion
        return None

    def solve_from(self, w: np.ndarray, b: float) -> Point | None:
        return self.solve(unpinned(w.copy(), np.zeros(len(self.X)), b))

    def gaps(self, w: np.ndarray, b: float) -> np.ndarray:
        return self.target - self.X @ w - b

    def sample(self, stride: int) -> "Problem":
        X, target, low, high = (array[::stride] for array in self)
        return Problem(X.copy(), target.copy(), stride * low, stride * high)

    def merged(self, group: np.ndarray) -> "Problem":
        """One row for each group: the weighted mean of its rows, with the sum of their boxes."""
        box = self.high - self.low
        total = np.bincount(group, box)
        share = box / np.where(total > 0, total, 1)[group]
        mean = csr_array((share, group, np.arange(len(group) + 1))).T
        low, high = np.bincount(group, self.low), np.bincount(group, self.high)
        return Problem(mean @ self.X, mean @ self.target, low, high)


class FastStep:
    """Solve each convex step from where the last one ended. The answer does not depend on that."""

    def __init__(self, features: np.ndarray, risk: FoldedRisk) -> None:
        n, width = features.shape
        self.features, self.risk = np.ascontiguousarray(features), risk
        self.gram = features @ features.T if width >= n else None
        self.target = jittered(risk.sign)
        self.positive = risk.sign > 0
        self.state = unpinned(np.zeros(min(n, width)), np.zeros(n), 0.0)
        self.fewest_near = 20 * width + 500
        self.near = int((n * width) ** (2 / 3))
        self.last: Point | None = None

    def __call__(self, given_up: np.ndarray, lam: float) -> tuple[np.ndarray, float, bool]:
        # Giving a row up moves its multiplier's box from [0, C] to [−C, 0], times its sign.
        box = self.risk.weight / (2 * lam)
        high = box * (self.positive != given_up)
        problem = Problem(self.features, self.target, high - box, high)
        if len(box) > 3 * self.fewest_near:
            self.last = self._solve_near_kinks(problem)
        else:
            self.last = problem.solve(self.state, self.gram)
        if self.last is None:
            self.state = unpinned(np.zeros_like(self.state.weights), np.zeros(len(box)), 0.0)
            return self._reference(given_up, lam)
        return *self.last, True

    def _solve_near_kinks(self, problem: Problem) -> Point | None:
        """Solve a long problem on the rows near their kinks (Portnoy and Koenker 1997).

        The far rows are merged into four: by side, and by the sign of their box. If none of
        them changes side, the answer is exact. Otherwise more rows count as near.
        """
        n, width = problem.X.shape
        zero = np.zeros(width), 0.0
        start = self.last or problem.sample(max(2 * n // self.near, 2)).solve_from(*zero) or zero
        gap = problem.gaps(*start)
        self.near = max(self.fewest_near, self.near * 2 // 3)
        while self.near < n / 2:
            near = np.abs(gap) <= np.partition(np.abs(gap), self.near)[self.near]
            point: Point | None = start
            while point:
                group = np.where(near, 3 + near.cumsum(), 2 * (gap > 0) + (problem.high > 0))
                if point := problem.merged(group).solve_from(*point):
                    crossed = ~near & ((problem.gaps(*point) > 0) != (gap > 0))
                    if not crossed.any():
                        return point
                    if crossed.sum() > self.near / 2:
                        break
                    near |= crossed
            self.near *= 2
        return problem.solve_from(*start)

    @cached_property
    def _reference(self) -> Callable[[np.ndarray, float], tuple[np.ndarray, float, bool]]:
        """Columns whose scales differ by many orders need an interior-point method's accuracy."""
        from .reference import cvxpy_step

        return cvxpy_step(self.features, self.risk)
