"""Minimise  Σ cᵢ·ramp(zᵢ) + (λ/2)‖w‖²,  with margins zᵢ = yᵢ(⟨w, xᵢ⟩ + b), by CCCP.

The ramp is (H₁(z) − H₋₁(z))/2, where H_s(z) = max(0, s − z). Each step replaces the concave
−H₋₁ by its tangent at the current point, which has slope 1 on the rows *given up* (z < −1) and
is flat on the rest, and solves the convex problem that is left. The steps end when the set of
given-up rows repeats (Yuille and Rangarajan 2001; Collobert et al. 2006). That is a critical
point, and need not be a minimum, even among its neighbours.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from ...theory.checks import check_choice
from ...theory.losses import ramp
from ...theory.risks import FoldedRisk
from .step import OnStep, Step

KINK = 1e-6  # a row is given up when its margin is below −1 by more than this
PROGRESS = 1e-8  # the steps also end when one gains less than this


class Solution(NamedTuple):
    """Where a minimiser ended, and how it got there."""

    coef: np.ndarray
    intercept: float
    objectives: list[float]  # after each step
    converged: bool


# Each solver is slow to import, so only the one in use is loaded.
def _cvxpy_step(features: np.ndarray, risk: FoldedRisk) -> Step:
    from .reference import cvxpy_step

    return cvxpy_step(features, risk)


def _fast_step(features: np.ndarray, risk: FoldedRisk) -> Step:
    from .fast import FastStep

    return FastStep(features, risk)


SOLVERS = {"fast": _fast_step, "cvxpy": _cvxpy_step}


def minimise(
    features: np.ndarray,
    risk: FoldedRisk,
    lams: Iterable[float],
    solver: str,
    max_iter: int,
    is_kernel_map: bool,
    on_step: OnStep = lambda: None,
) -> Iterator[Solution]:
    """Yield a critical point for each λ: the better of those reached from two starts.

    The first start is w = 0, whose first step is the hinge-loss SVM. At extreme priors that SVM
    is a constant, and CCCP cannot leave it. So the second start is never constant. With a kernel
    map, or a feature for each row, it seldom wins otherwise, and is tried only in that case.
    """
    centre = features.mean(axis=0)  # the intercept is free, so centring changes only rounding
    features = features - centre
    solve = SOLVERS[check_choice("solver", solver, SOLVERS)](features, risk)
    nothing = np.zeros(len(features), bool)
    second_start = cache(lambda: given_up(risk.sign * mean_difference_scores(features, risk)))
    side_weights = risk.weight @ (risk.sign > 0), risk.weight @ (risk.sign < 0)
    best_constant = risk.constant + min(side_weights)  # it gets the lighter side wrong
    few_features = features.shape[1] < len(features) and not is_kernel_map

    def step(rows: np.ndarray, lam: float) -> tuple[np.ndarray, float, bool]:
        answer = solve(rows, lam)
        on_step()
        return answer

    for lam in lams:
        best = iterate(features, risk, lam, step, nothing, max_iter)
        stuck = best.objectives[-1] > best_constant - KINK
        if (stuck or few_features) and second_start().any():
            other = iterate(features, risk, lam, step, second_start(), max_iter)
            if other.objectives[-1] < best.objectives[-1] - KINK:
                best = other
        yield best._replace(intercept=best.intercept - float(centre @ best.coef))


def given_up(margins: np.ndarray) -> np.ndarray:
    return margins < -1 - KINK


def mean_difference_scores(features: np.ndarray, risk: FoldedRisk) -> np.ndarray:
    """Scores along the line through the two sides' means, which they put 3 apart."""
    positive = risk.sign > 0
    totals = np.where(positive, risk.weight @ positive, -(risk.weight @ ~positive))
    direction = (risk.weight / totals) @ features  # the positive side's mean less the other's
    apart = max(direction @ direction, 1e-100)  # the two means' scores, before scaling
    scores = features @ direction * (3 / apart)
    return scores + best_intercept(scores, risk)


def best_intercept(scores: np.ndarray, risk: FoldedRisk) -> float:
    """The b that minimises the ramp risk of scores + b, which is linear between its kinks."""
    kinks = np.concatenate([-1 - scores, 1 - scores])
    order = np.argsort(kinks)
    pull = risk.sign * risk.weight
    slopes = np.concatenate([-pull, pull])[order].cumsum()
    kinks = kinks[order]
    risks = np.zeros(len(kinks))  # at each kink, up to a constant and a factor
    risks[1:] = (slopes[:-1] * (kinks[1:] - kinks[:-1])).cumsum()
    first_lowest = np.argmax(risks <= risks.min() + 1e-12)
    return float(kinks[first_lowest])


def iterate(
    features: np.ndarray, risk: FoldedRisk, lam: float, step: Step, rows: np.ndarray, max_iter: int
) -> Solution:
    """Take steps, the first of them with ``rows`` given up."""
    objectives: list[float] = []
    for _ in range(max_iter):
        coef, intercept, solved = step(rows, lam)
        scores = features @ coef + intercept
        objective = float(risk(scores, ramp) + lam / 2 * (coef @ coef))
        gain = objectives[-1] - objective if objectives else np.inf
        if gain >= 0:  # rounding can make a last step rise by a hair; it is not taken
            point = coef, intercept
            objectives.append(objective)
        before, rows = rows, given_up(risk.sign * scores)
        if gain < PROGRESS or not solved or (rows == before).all():
            rose = gain <= -10 * KINK  # by more than rounding explains
            return Solution(*point, objectives, converged=solved and not rose)
    return Solution(*point, objectives, converged=False)
