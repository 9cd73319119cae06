"""Learning to rank: score out of sample, blend, relabel by probability, and blend again."""

from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.utils import gen_batches

from ..rows import take
from .blending import Blend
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
    """One committee for each bag, and the blend of its members. Call it on new rows."""

    encoder: Encoder
    committees: list[Committee]
    blends: list[Blend]
    cut: float  # rows that one committee scores lower are not shown to the others

    @property
    def weights(self) -> pd.Series:
        """Each scorer's mean weight, by its name."""
        pairs = zip(self.committees, self.blends, strict=True)
        by_bag = [pd.Series(blend.weights, list(each.members)) for each, blend in pairs]
        return pd.DataFrame(by_bag).fillna(0).mean()

    def __call__(self, table: Any) -> np.ndarray:
        return self.scores(table, np.arange(table.shape[0]), bag=0).averaged

    def scores(self, table: Any, rows: np.ndarray, bag: int) -> Scores:
        """By one bag's committee, and by all. It works in blocks, so that memory stays flat."""
        alone, averaged = np.empty((2, len(rows)))
        others = [k for k in range(len(self.committees)) if k != bag]
        for block in gen_batches(len(rows), int(np.clip(2**21 // table.shape[1], 1000, 20_000))):
            encoded = self.encoder(take(table, rows[block]))
            alone[block] = averaged[block] = self._blended(bag, encoded)
            if (high := alone[block] > self.cut).any():
                encoded = encoded[high]
                rest = sum(self._blended(k, encoded) for k in others)
                averaged[block][high] = (alone[block][high] + rest) / len(self.committees)
        return Scores(alone, averaged)

    def _blended(self, bag: int, rows: Encoded) -> np.ndarray:
        return self.blends[bag](self.committees[bag](rows))


def learn_ranking(sample: Sample, estimator: Any, seed: int) -> tuple[Ranker, Scores]:
    """A ranker for new rows, and out-of-sample scores for the rows of the sample."""
    bags, positive = sample.bags, sample.sides.positive
    scorers = FIRST_ROUND if estimator is None else {"estimator": users_scorer(estimator)}
    committees = [Committee.for_bag(sample.encoded[bag], positive[bag]) for bag in bags.rows]
    targets = [positive[bag] for bag in bags.rows]
    committees, scores = _one_round(sample, committees, scorers, targets, seed)
    if estimator is None:
        targets = _relabelled(sample, _blend(sample, scores)(scores))
        committees, more = _one_round(sample, committees, SECOND_ROUND, targets, seed)
        scores = np.dstack([scores, more])

    # Weights that had seen a fold would lift its labelled positives above its hidden ones.
    blends = [_blend(sample, scores, left_out=k) for k in range(len(committees))]
    blended = np.array([blend(its) for blend, its in zip(blends, scores, strict=True)])
    own = Scores(bags.at_home(blended), bags.averaged(blended))
    cut = -np.inf if sample.is_whole else np.quantile(own.alone[~positive], 1 - _CLOSER_LOOK)
    for k in range(len(committees)):
        committees[k], blends[k] = _pruned(committees[k], blends[k])
    return Ranker(sample.encoder, committees, blends, cut), own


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


def _blend(sample: Sample, scores: np.ndarray, left_out: int | None = None) -> Blend:
    rows = sample.counts[sample.rows] & (sample.bags.home != left_out)
    return Blend.learn(sample.bags.at_home(scores), sample.sides.positive, rows)


def _pruned(committee: Committee, blend: Blend) -> tuple[Committee, Blend]:
    """Without the scorers that have no weight, unless none has any."""
    used = (blend.weights > 0) | ~blend.weights.any()
    names = list(compress(committee.members, used))
    return committee.only(names), blend._replace(weights=blend.weights[used])


def _relabelled(sample: Sample, scores: np.ndarray) -> list[np.ndarray]:
    """Each bag's targets: 1 for a positive, and for an unlabeled row its chance of being one.

    That bag's own scorers put its rows in order, so the second round has not seen the fold left out
    either. Only the blend's few weights, and the probability at each rank, come from all the folds.
    """
    sides, alone = sample.sides, sample.bags.at_home(scores)
    p, u = sides.labelled & sample.counts[sample.rows], np.sort(alone[sides.unlabeled])
    if not len(u):
        return [sides.positive[bag] for bag in sample.bags.rows]
    mixture = Mixture(alone[p], u, sample.groups[sample.rows][p])
    eta = mixture.calibration(mixture.prior().value, u)(u)
    targets = []
    for bag, its_scores in zip(sample.bags.rows, scores, strict=True):
        target, unlabeled = sides.positive[bag].astype(float), sides.unlabeled[bag]
        places = (rankdata(its_scores[bag][unlabeled]) - 0.5) / unlabeled.sum()
        target[unlabeled] = eta[(places * len(eta)).astype(int)]
        targets.append(target)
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
    return pd.Series(scores).groupby([cell, apart]).transform("mean").to_numpy()
