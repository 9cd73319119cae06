"""Solve a long problem on the rows near their kinks (Portnoy and Koenker 1997).

Newton's method, with the kinks rounded off, finds those rows. The far ones are merged into four:
by side, and by the sign of their box. If none of them changes side, the answer is exact.
Otherwise more rows count as near. So the constants here change the time, and never the answer.
"""

import numpy as np
from scipy.optimize import brentq

from .problem import Problem
from .step import Point

_NEWTON_STEPS = 50  # at most
_SETTLED = 0.2  # they end when one moves the near rows by this share of their band
_HAIR = 1e-7  # a row this close to its kink is on both sides, as a whole sample is when w = 0


def pays(n: int, width: int) -> bool:
    """Whether a problem of this shape is long enough for this to beat the active-set method alone."""
    cost_of_a_pass = n * (width + 10)
    return n > 2 * _fewest_near(n, width) and cost_of_a_pass > 100_000


def solve(problem: Problem, start: Point) -> Point:
    """The minimum, whatever the problem's shape and however its columns are scaled."""
    n, width = problem.X.shape
    n_near = _fewest_near(n, width)
    while n_near < n / 2:
        start, gap = _approach(problem, start, n_near)
        if point := _solve_on_nearest(problem, start, gap, n_near):
            return point
        n_near *= 2
    return _solve_whole(problem, start)


def _solve_whole(problem: Problem, start: Point) -> Point:
    """Columns whose scales differ by many orders need an interior-point method's accuracy."""
    if point := problem.solve_from(*start):
        return point
    from .reference import cvxpy_hinges  # slow to import, and seldom needed

    return cvxpy_hinges(*problem)


def _approach(problem: Problem, point: Point, n_near: int) -> tuple[Point, np.ndarray]:
    """Move towards the minimum until the near rows stay near. Return the point and its gaps."""
    gap = problem.gaps(*point)
    for _ in range(_NEWTON_STEPS):
        band = _band(gap, n_near)
        try:
            point, moved = _newton_step(problem, point, gap, band)
        except np.linalg.LinAlgError:  # columns of wildly different scales
            break
        settled = np.abs(moved[np.abs(gap) <= band]).mean() < _SETTLED * band
        gap -= moved
        if settled:
            break
    return point, gap


def _newton_step(
    problem: Problem, start: Point, gap: np.ndarray, band: float
) -> tuple[Point, np.ndarray]:
    """Step on the problem whose losses are quadratic within ``band`` of their kinks.

    Return the new point, and what it adds to each row's score.
    """
    X, _, low, high = problem
    w, b = start
    middle, curvature = (low + high) / 2, (high - low) / (2 * band)

    def multipliers(gap: np.ndarray) -> np.ndarray:
        return middle + curvature * np.clip(gap, -band, band)

    near = np.abs(gap) <= band
    rows = np.column_stack([X[near], np.ones(near.sum())]) * np.sqrt(curvature[near])[:, None]
    hessian = rows.T @ rows + np.eye(len(w) + 1)
    dual = multipliers(gap)
    direction = np.linalg.solve(hessian, np.append(dual @ X - w, dual.sum()))
    dw, db = direction[:-1], direction[-1]
    change = X @ dw + db

    def slope(step: float) -> float:
        return (w + step * dw) @ dw - multipliers(gap - step * change) @ change

    step = brentq(slope, 0, 1, rtol=0.05, disp=False) if slope(0) < 0 < slope(1) else 1.0
    return (w + step * dw, b + step * db), step * change


def _solve_on_nearest(problem: Problem, start: Point, gap: np.ndarray, n_near: int) -> Point | None:
    """None if too many of the far rows change side."""
    near = np.abs(gap) <= _band(gap, n_near)
    far_group = 2 * (gap > 0) + (problem.high > 0)  # 0 to 3
    side = np.where(gap > 0, 1, -1)
    while True:
        own_group = 3 + near.cumsum()
        point = _solve_whole(problem.merged(np.where(near, own_group, far_group)), start)
        crossed = (side * problem.gaps(*point) < -_HAIR) & ~near
        if not crossed.any():
            return point
        if crossed.sum() > n_near / 2:
            return None
        near |= crossed
        start = point


def _band(gap: np.ndarray, n_near: int) -> float:
    """The distance from their kinks within which ``n_near`` rows lie. It is never 0."""
    return max(np.partition(np.abs(gap), n_near)[n_near], 1e-12)


def _fewest_near(n: int, width: int) -> int:
    """At most width + 1 rows end on their kinks. The others are a margin for those that cross."""
    return width + 200 + n // 100
