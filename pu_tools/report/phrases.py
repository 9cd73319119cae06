"""A reason in the user's own words: the column, its cell, and what stands out in it."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from .wording import LONGEST, excerpt

_END = 0.2  # a value is called low or high if at most this share of the rows go further
_WORD = re.compile(r"\w+")


def phrases(
    name: str, cells: pd.Series, values: pd.Series, usual: pd.Series, known: pd.Series
) -> list[str]:
    """``cells`` are as the file has them. The rest are as the model got them: the same rows, the
    unlabeled rows, and the known positives."""
    if (cells.str.len() > LONGEST).any():
        weights = _word_weights(usual, known)
        cells = cells.map(lambda text: _from_telling_word(text, weights))
    remarks = _remarks(values, usual.dropna()).tolist()
    return [
        f"{name} = {cell}{remark}" if cell else f"{name} is blank"
        for cell, remark in zip(map(excerpt, cells.tolist()), remarks, strict=True)
    ]


def _remarks(values: pd.Series, usual: pd.Series) -> np.ndarray:
    """A bare number or date does not show which way it stands out."""
    if usual.dtype.kind not in "iufM" or usual.nunique() <= 2:
        return np.full(len(values), "")
    words = [" (early)", " (late)"] if usual.dtype.kind == "M" else [" (low)", " (high)"]
    low, middle, high = usual.quantile([_END, 0.5, 1 - _END])
    ends = [(values <= low) & (values < middle), (values >= high) & (values > middle)]
    return np.select(ends, words, "")


def _word_weights(usual: pd.Series, known: pd.Series) -> dict[str, float]:
    """By how many standard errors each word is commoner among the known positives."""
    theirs, ours = _texts_with_each_word(usual), _texts_with_each_word(known)
    share = len(known) / (len(known) + len(usual))
    totals = {word: count + theirs[word] for word, count in ours.items()}
    return {word: (ours[word] - share * total) / total**0.5 for word, total in totals.items()}


def _texts_with_each_word(texts: pd.Series) -> Counter[str]:
    return Counter(
        word for text in texts.dropna() for word in set(_WORD.findall(str(text).lower()))
    )


def _from_telling_word(text: str, weights: dict[str, float]) -> str:
    """A long text, from a few words before its most telling one."""
    words = list(_WORD.finditer(text))
    best = max(words, key=lambda word: weights.get(word[0].lower(), 0), default=None)
    if best is None or best.end() < LONGEST or len(text) <= LONGEST:
        return text
    lead = min(best.start() - LONGEST // 3, len(text) - LONGEST + 1)
    return "…" + text[next(word.start() for word in words if word.start() >= lead) :]
