"""Columns that tell who was labelled or looked at, and not who is positive.

Hidden positives look like labelled ones, so no honest column splits the two sides.
"""

from collections import Counter

import numpy as np
import pandas as pd

from .kinds import Column, Kind
from .labels import Labels

_FEWEST_ROWS = 10  # on each side, for a split to be more than chance
_STRAY_SHARE = 0.05  # of the smaller side: so many cells may disagree with a leak


def is_filled_in_later(column: Column, looked_at: np.ndarray) -> bool:
    """Whether it is blank, but for a few cells, in the rows that nobody has looked at."""
    filled = column.codes >= 0
    if column.remarks is not None:
        filled |= column.remarks.notna().to_numpy()
    if looked_at.all() or filled[~looked_at].all():
        return False
    return filled[~looked_at].sum() <= _STRAY_SHARE * _expected(filled[looked_at], ~looked_at)


def gives_the_label_away(column: Column, labels: Labels) -> bool:
    smaller = min(labels.positive.sum(), labels.unlabeled.sum())
    if smaller < _FEWEST_ROWS:
        return False
    few = max(1, int(_STRAY_SHARE * smaller))
    if column.remarks is not None and gives_the_label_away(
        Column(Kind.CATEGORY, column.remarks), labels
    ):
        return True
    if column.kind is Kind.TEXT and _has_a_telling_word(column.values, labels, few):
        return True
    codes = _rare_ones_pooled(column) if column.is_words else column.codes + 1
    ours, theirs = codes[labels.positive], codes[labels.unlabeled]
    if _departs_only_when_labelled(ours, theirs, labels):
        return True
    if not column.is_words:
        if min(_count_among(ours, theirs, few), _count_among(theirs, ours, few)) <= few:
            return True
        if len(column.counts) > smaller:  # too many to be codes
            return False
    votes = [np.bincount(side, minlength=codes.max() + 1) for side in (ours, theirs)]
    return np.min(votes, axis=0).sum() <= few


def _rare_ones_pooled(column: Column) -> np.ndarray:
    """0 for a gap, and 1 for any value that is so rare that it could keep to one side by chance."""
    common = column.counts >= _FEWEST_ROWS
    return np.append(np.where(common, np.arange(len(common)) + 2, 1), 0)[column.codes]


def _departs_only_when_labelled(ours: np.ndarray, theirs: np.ndarray, labels: Labels) -> bool:
    """As a sum recovered does: it is 0 for the unlabeled rows, and for only some of the others."""
    usual = np.bincount(theirs).argmax()
    expected = _expected(ours != usual, labels.unlabeled)
    return expected >= _FEWEST_ROWS and (theirs != usual).sum() <= _STRAY_SHARE * expected


def _expected(marked: np.ndarray, others: np.ndarray) -> float:
    """How many rows are marked, scaled down if the other side has fewer rows."""
    return marked.sum() * min(1, others.sum() / len(marked))


def _count_among(side: np.ndarray, others: np.ndarray, few: int) -> int:
    """How many of ``others`` lie in the range of ``side``, less a ``few`` at each end."""
    low, high = np.sort(side)[[few, -1 - few]]
    return int(((low <= others) & (others <= high)).sum())


def _has_a_telling_word(text: pd.Series, labels: Labels, few: int) -> bool:
    """Such as "confirmed", added to the note of every known positive."""
    ours, theirs = text[labels.positive], text[labels.unlabeled]
    counts = Counter(word for cell in ours.dropna().str.findall(r"\w+") for word in set(cell))
    return any(
        len(ours) - count + theirs.str.contains(rf"\b{word}\b").sum() <= few
        for word, count in counts.items()
        if count >= len(ours) - few and word.isascii()
    )
