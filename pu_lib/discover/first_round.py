"""Telling the labelled positives from the unlabeled rows, and the prior that follows from it."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..errors import InputError
from ..learn.labels import one_per_row
from .encoding import Encoder, take
from .mixture import Mixture
from .scorer import Basis, Scorer, auc

_MOST_POSITIVE, _MOST_OTHER = 4000, 10_000  # rows to learn scores from; all rows calibrate them


class FirstRound:
    """Out-of-sample scores that separate P from U, and what they say of the prior."""

    def __init__(
        self, table: Any, labelled: np.ndarray, unlabeled: np.ndarray, rng: np.random.RandomState
    ) -> None:
        self.table, self.labelled, self.unlabeled = table, labelled, unlabeled
        positives = rng.permutation(np.flatnonzero(labelled))[:_MOST_POSITIVE]
        others = rng.permutation(np.flatnonzero(~labelled))[:_MOST_OTHER]
        chosen = np.hstack([positives, others])
        self.encoder = Encoder(table, chosen)
        rows = self.encoder(take(table, chosen))

        # In an order of their own, so that the order of the table makes no difference.
        order = np.lexsort([_fingerprints(rows), unlabeled[chosen], labelled[chosen]])
        self.learning = chosen[order]
        self.basis = Basis(rows[order], labelled[self.learning], rng)
        self.scores = self.scores_of(Scorer(self.basis, rng))
        self.mixture = self.mixture_of(self.scores)
        used = labelled | unlabeled
        self.auc = float(auc(self.scores[used], labelled[used]))

    def scores_of(self, scorer: Scorer) -> np.ndarray:
        """Out-of-sample scores for all the rows, and equal ones for equal rows."""
        scores, prints = np.empty((2, len(self.labelled)))
        scores[self.learning] = scorer.out_of_sample
        prints[self.learning] = _fingerprints(self.basis.X)
        rest = np.delete(np.arange(len(scores)), self.learning)
        if len(rest):
            blocks = self.encoder.blocks(take(self.table, rest))
            results = [(scorer(block), _fingerprints(block)) for block in blocks]
            scores[rest], prints[rest] = np.hstack(results)
        equal_rows = pd.Series(scores).groupby([prints, self.labelled])
        return equal_rows.transform("mean").to_numpy()

    def mixture_of(self, scores: np.ndarray) -> Mixture:
        used = self.labelled | self.unlabeled
        return Mixture(scores[used], self.labelled[used])


def unlabeled_rows(labelled: np.ndarray, known_negative: ArrayLike | None) -> np.ndarray:
    """Mark the rows that are known neither to be positive nor to be negative."""
    if known_negative is None:
        return ~labelled
    negative = one_per_row(known_negative, labelled)
    if pd.isna(negative).any() or not np.isin(negative, (False, True)).all():
        raise InputError("known_negative must be true or false for every row.")
    negative = negative.astype(bool)
    if (negative & labelled).any():
        raise InputError("known_negative must be false for the labelled positives.")
    unlabeled = ~labelled & ~negative
    if unlabeled.sum() < 2:
        raise InputError("At least two unlabeled rows are needed.")
    return unlabeled


def _fingerprints(rows: np.ndarray) -> np.ndarray:
    """A number that is the same for equal rows and, in practice, differs for any others."""
    return (rows * np.random.default_rng(0).normal(size=rows.shape[1])).sum(axis=1)
