"""A sum of hinges plus ½‖w‖², as the arrays that the active-set method takes."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from .active_set import State, descend, duality_gap, unpinned
from .step import Point

_GAP = 1e-7  # the duality gap to accept, as a share of the loss's total weight
_GOLDEN = 0.6180339887  # its multiples, modulo 1, spread evenly


def jittered(target: np.ndarray) -> np.ndarray:
    """Make the targets differ by a hair, so that rows never reach their kinks together."""
    spread = np.arange(len(target)) * _GOLDEN % 1
    return target + 1e-8 * (spread - 0.5)


class Problem(NamedTuple):
    """Minimise  ½‖w‖² + Σ max(lowᵢ·gapᵢ, highᵢ·gapᵢ),  where gapᵢ = targetᵢ − ⟨w, xᵢ⟩ − b."""

    X: np.ndarray
    target: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def solve(self, state: State, gram: np.ndarray | None = None) -> Point | None:
        """The certified minimum, or None if rounding got in the way. It moves ``state`` there."""
        X, target, low, high = self
        tolerance = _GAP * (high - low).sum()
        for _ in range(3):  # a restart clears the rounding that large multipliers left behind
            if gram is None:
                b = descend(X, False, target, low, high, state)
                w = state.weights.copy()
            else:
                b = descend(gram, True, target, low, high, state)
                w = state.expansion @ X
            if duality_gap(X, target, low, high, state.expansion, w, b) < tolerance:
                return w, b
            if gram is not None:
                np.matmul(gram, state.expansion, out=state.weights)
        return None

    def solve_from(self, w: np.ndarray, b: float) -> Point | None:
        return self.solve(unpinned(w.copy(), np.zeros(len(self.X)), b))

    def origin(self) -> Point:
        return np.zeros(self.X.shape[1]), 0.0

    def gaps(self, w: np.ndarray, b: float) -> np.ndarray:
        return self.target - self.X @ w - b

    def merged(self, group: np.ndarray) -> "Problem":
        """One row for each group: the weighted mean of its rows, with the sum of their boxes.

        The boxes within a group must be multiples of one another.
        """
        size = np.abs(self.low) + np.abs(self.high)
        total = np.bincount(group, size)
        share = size / np.where(total > 0, total, 1)[group]
        one_entry_a_row = np.arange(len(group) + 1)
        mean = csr_array((share, group, one_entry_a_row)).T
        low, high = np.bincount(group, self.low), np.bincount(group, self.high)
        return Problem(mean @ self.X, mean @ self.target, low, high)
