"""Solve a long problem on the rows near their kinks (Portnoy and Koenker 1997).

The far rows are merged into four: by side, and by the sign of their box. If none of them changes
side, the answer is exact. Otherwise more rows count as near.
"""

import numpy as np

from .problem import Problem
from .step import Point


def pays(n: int, width: int) -> bool:
    """Whether a problem of this shape is long enough to gain by it."""
    return n > 3 * _fewest_near(width)


class NearKinks:
    """Solves a series of problems on the same rows, each from the answer to the last."""

    def __init__(self, n: int, width: int) -> None:
        self.n_near = int((n * width) ** (2 / 3))
        self.last: Point | None = None

    def solve(self, problem: Problem) -> Point | None:
        """The certified minimum, or None if rounding got in the way."""
        self.last = self._widen_until_solved(problem, self.last or self._rough_answer(problem))
        return self.last

    def _rough_answer(self, problem: Problem) -> Point:
        stride = max(2 * len(problem.X) // self.n_near, 2)
        return problem.sample(stride).solve_from(*problem.origin()) or problem.origin()

    def _widen_until_solved(self, problem: Problem, start: Point) -> Point | None:
        n, width = problem.X.shape
        gap = problem.gaps(*start)
        self.n_near = max(_fewest_near(width), self.n_near * 2 // 3)  # later steps move less
        while self.n_near < n / 2:
            if point := _solve_on_nearest(problem, start, gap, self.n_near):
                return point
            self.n_near *= 2
        return problem.solve_from(*start)


def _solve_on_nearest(problem: Problem, start: Point, gap: np.ndarray, n_near: int) -> Point | None:
    """None if too many of the far rows change side. ``gap`` is taken at ``start``."""
    distance = np.abs(gap)
    near = distance <= np.partition(distance, n_near)[n_near]
    far_group = 2 * (gap > 0) + (problem.high > 0)  # 0 to 3
    while True:
        own_group = 3 + near.cumsum()
        point = problem.merged(np.where(near, own_group, far_group)).solve_from(*start)
        if point is None:
            return None
        changed_side = (problem.gaps(*point) > 0) != (gap > 0)
        crossed = changed_side & ~near
        if not crossed.any():
            return point
        if crossed.sum() > n_near / 2:
            return None
        near |= crossed
        start = point


def _fewest_near(width: int) -> int:
    return 20 * width + 500
