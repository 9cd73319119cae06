"""Learning to rank: score out of sample, blend, relabel the likely positives, and blend again."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils import gen_batches

from ..rows import take
from .blending import blend_weights
from .committee import Committee, Scorer
from .encoding import Encoded, Encoder
from .mixture import Mixture
from .sample import Sample
from .scorers import FIRST_ROUND, SECOND_ROUND, users_scorer

_CLOSER_LOOK = 0.1  # in a table too large to learn from whole, this share is scored by every bag
_COMMON = 20  # among so many equal rows, one row's own label hardly moves their score


class Scores(NamedTuple):
    """Out-of-sample scores. P is in most bags and U in few, so only ``alone`` treats them alike."""

    alone: np.ndarray  # from the bag that left out the row's fold
    averaged: np.ndarray  # over all the bags that did not see the row


@dataclass(frozen=True)
class Ranker:
    """One committee for each bag, and the weights that blend its members. Call it on new rows."""

    encoder: Encoder
    committees: list[Committee]
    weights: pd.Series  # by the scorers' names
    cut: float  # rows that one committee scores lower are not shown to the others

    def __call__(self, table: Any) -> np.ndarray:
        return self.scores(table, np.arange(table.shape[0]), bag=0).averaged

    def scores(self, table: Any, rows: np.ndarray, bag: int) -> Scores:
        """By one bag's committee, and by all. It works in blocks, so that memory stays flat."""
        alone, averaged = np.empty((2, len(rows)))
        others = [committee for k, committee in enumerate(self.committees) if k != bag]
        for block in gen_batches(len(rows), int(np.clip(2**21 // table.shape[1], 1000, 20_000))):
            encoded = self.encoder(take(table, rows[block]))
            alone[block] = averaged[block] = self._blended(self.committees[bag], encoded)
            if (high := alone[block] > self.cut).any():
                encoded = encoded[high]
                rest = sum(self._blended(committee, encoded) for committee in others)
                averaged[block][high] = (alone[block][high] + rest) / len(self.committees)
        return Scores(alone, averaged)

    def _blended(self, committee: Committee, rows: Encoded) -> np.ndarray:
        return committee(rows) @ self.weights.to_numpy()


def learn_ranking(sample: Sample, estimator: Any, seed: int) -> tuple[Ranker, Scores]:
    """A ranker for new rows, and out-of-sample scores for the rows of the sample."""
    bags, positive = sample.bags, sample.sides.positive
    scorers = FIRST_ROUND if estimator is None else {"estimator": users_scorer(estimator)}
    committees = [Committee.for_bag(sample.encoded[bag], positive[bag]) for bag in bags.rows]
    targets = [positive[bag] for bag in bags.rows]
    committees, scores = _one_round(sample, committees, scorers, targets, seed)
    if estimator is None:
        targets = _relabelled(sample, scores @ _weights(sample, scores))
        committees, more = _one_round(sample, committees, SECOND_ROUND, targets, seed)
        scores = np.dstack([scores, more])

    weights = _weights(sample, scores)
    own = Scores(bags.at_home(scores @ weights), bags.averaged(scores @ weights))
    used = pd.Series(weights, list(committees[0].members))[(weights > 0) | ~weights.any()]
    cut = -np.inf if sample.is_whole else np.quantile(own.alone[~positive], 1 - _CLOSER_LOOK)
    return Ranker(sample.encoder, [each.only(used.index) for each in committees], used, cut), own


def _one_round(
    sample: Sample,
    committees: list[Committee],
    scorers: dict[str, Scorer],
    targets: list[np.ndarray],
    seed: int,
) -> tuple[list[Committee], np.ndarray]:
    """Add the scorers to each bag's committee. Their scores are by bag, row and scorer."""
    grown, scores = [], []
    for k, (committee, bag) in enumerate(zip(committees, sample.bags.rows, strict=True)):
        grown.append(committee.with_members(scorers, sample.encoded[bag], targets[k], seed + k))
        scores.append(grown[k].only(scorers)(sample.encoded))
    return grown, np.array(scores)


def _weights(sample: Sample, scores: np.ndarray) -> np.ndarray:
    once = sample.counts[sample.rows]
    return blend_weights(sample.bags.at_home(scores)[once], sample.sides.positive[once])


def _relabelled(sample: Sample, scores: np.ndarray) -> list[np.ndarray]:
    """For each bag, its positives and those of its unlabeled rows that are probably positive too.

    That bag's own scorers pick them, so the second round has not seen the fold left out either. Only
    the blend's few weights, and the share to relabel, come from all the folds.
    """
    sides, alone = sample.sides, sample.bags.at_home(scores)
    p, u = sides.labelled & sample.counts[sample.rows], alone[sides.unlabeled]
    if not len(u):
        return [sides.positive[bag] for bag in sample.bags.rows]
    mixture = Mixture(alone[p], u, sample.groups[sample.rows][p])
    share = np.mean(mixture.calibration(mixture.prior().value, u)(u) > 0.5)
    targets = []
    for bag, its_scores in zip(sample.bags.rows, scores, strict=True):
        candidates = pd.Series(its_scores[bag]).where(sides.unlabeled[bag])
        likely = candidates.rank(ascending=False, pct=True) < share
        targets.append(sides.positive[bag] | likely.to_numpy())
    return targets


def score_every_row(table: Any, sample: Sample, ranker: Ranker, own: Scores) -> Scores:
    """Add the rows outside the sample. One whose group is in the sample goes by that group."""
    alone, averaged = np.full((2, len(sample.groups)), np.nan)
    alone[sample.rows], averaged[sample.rows] = own
    rest = np.flatnonzero(np.isnan(alone))
    fold_of_group = np.full(sample.groups.max() + 1, -1)
    fold_of_group[sample.groups[sample.rows]] = sample.bags.home
    fold = fold_of_group[sample.groups[rest]]
    unseen = fold < 0
    fold[unseen] = sample.prints[rest][unseen] % len(ranker.committees)
    for k in np.unique(fold):
        rows = rest[fold == k]
        scores = ranker.scores(table, rows, k)
        alone[rows] = scores.alone
        averaged[rows] = np.where(unseen[fold == k], scores.averaged, scores.alone)
    return Scores(alone, averaged)


def equalised(scores: np.ndarray, prints: np.ndarray, labelled: np.ndarray) -> np.ndarray:
    """Equal rows get one score, though a few labelled ones keep apart from the unlabeled."""
    cell = pd.factorize(prints)[0]
    apart = labelled & (np.bincount(cell)[cell] <= _COMMON)
    return pd.Series(scores).groupby(2 * cell + apart).transform("mean").to_numpy()
