"""The splits: which rows each set of scorers learns from, and which it may score."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError
from .sides import Sides

FOLDS = 5
MOST_POSITIVES = 2000  # in a bag, for speed
OTHERS_PER_POSITIVE = 8  # more add little, since the positives' noise then dominates
FEWEST_OTHERS = 300  # however few the positives; with more, fewer bags could score each row


@dataclass(frozen=True)
class Bags:
    """Each bag leaves out one fold, and most of the unlabeled rows in the other folds too."""

    home: np.ndarray  # each row's fold
    rows: list[np.ndarray]  # each bag's
    unseen: np.ndarray  # for each bag and row: the bag has nothing of that row's group

    def at_home(self, scores: np.ndarray) -> np.ndarray:
        """Each row's scores from the bag that left out its fold. These treat P and U alike."""
        return scores[self.home, np.arange(len(self.home))]

    def averaged(self, scores: np.ndarray) -> np.ndarray:
        """Each row's mean score over all the bags that did not see it. These have less noise."""
        return np.average(scores, axis=0, weights=self.unseen)


def draw_bags(
    sides: Sides, groups: np.ndarray, counts: np.ndarray, rng: np.random.RandomState
) -> Bags:
    """Split rows that are in random order. Only those that ``counts`` marks are learnt from."""
    home, positive = _folds(sides.labelled, groups), sides.positive
    n_p = min((positive & counts).sum() * (FOLDS - 1) // FOLDS + 1, MOST_POSITIVES)
    sizes = MOST_POSITIVES, max(OTHERS_PER_POSITIVE * n_p, FEWEST_OTHERS)
    rows = []
    for fold in range(home.max() + 1):
        pools = [np.flatnonzero(side & counts & (home != fold)) for side in (positive, ~positive)]
        if not all(map(len, pools)):
            raise InputError("The labelled and the unlabeled rows must each span several groups.")
        rows.append(np.hstack([rng.permutation(p)[:n] for p, n in zip(pools, sizes, strict=True)]))
    return Bags(home, rows, np.array([~np.isin(groups, groups[bag]) for bag in rows]))


def _folds(labelled: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Deal whole groups out in turn: first those with most labelled rows, then the largest."""
    group = pd.factorize(groups)[0]
    positives, size = np.bincount(group, labelled), np.bincount(group)
    turn = np.lexsort([-size, -positives]).argsort()
    return turn[group] % np.clip(np.count_nonzero(positives), 2, FOLDS)
