"""Follow-ups that were written into the label column of a table that shows no earlier list.

They leave no unlabeled row at the top of the ranking, which looks as if nothing was ever hidden.
Nothing marks which positives were found that way, but the negatives show how far down the list went.
"""

import numpy as np
from scipy.stats import mannwhitneyu

_TOP_SHARE = 0.25  # of the unlabeled rows: a list that someone has worked through is no longer
_MOSTLY = 2 / 3  # not all, since the ranking has shifted since the list was made
_SURPRISE = 0.05
_FEWEST_KEPT = 0.2  # of the list's positives: below that, the rows under it say too little


def likely_follow_ups(scores: np.ndarray, positive: np.ndarray, negative: np.ndarray) -> np.ndarray:
    """Mark the known negatives at the top, and as many positives as they must have come with."""
    marked = np.zeros(len(scores), bool)
    if not _crowd_the_top(scores[negative], scores[~positive & ~negative]):
        return marked
    order = np.argsort(-scores, kind="stable")
    step = _length_of_the_list(positive[order], negative[order]) // 3 + 1
    listed, end, under = order[: 3 * step], order[step : 3 * step], order[3 * step : 5 * step]
    # Under the list, the share of known positives is the precision times the share that was known.
    precision = (positive[end].sum() + 1) / ((positive | negative)[end].sum() + 1)
    known_before = np.clip(positive[under].sum() / len(end) / precision, _FEWEST_KEPT, 1)
    finds = listed[positive[listed]]
    evenly = np.diff(np.floor(np.arange(len(finds) + 1) * (1 - known_before))) > 0
    marked[finds[evenly]] = marked[listed[negative[listed]]] = True
    enough_are_left = (positive & ~marked).sum() >= 2  # for a model to learn from
    return marked if enough_are_left else np.zeros_like(marked)


def _length_of_the_list(positive: np.ndarray, negative: np.ndarray) -> int:
    """It goes on while most rows have a label, and its misses lie mostly in its last third."""
    while_labelled = np.argmax(np.cumsum((positive | negative) - _MOSTLY))
    return int(max(while_labelled, 1.5 * np.median(np.flatnonzero(negative))))


def _crowd_the_top(negatives: np.ndarray, unlabeled: np.ndarray) -> bool:
    """Negatives that were found in any other way score lower than the unlabeled rows, not higher."""
    return (
        len(negatives) > 0
        and np.mean(unlabeled >= np.median(negatives)) < _TOP_SHARE
        and mannwhitneyu(negatives, unlabeled, alternative="greater").pvalue < _SURPRISE
    )
