"""Which rows a column marks as known positives, and which as known negatives."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from pu_lib.errors import InputError

from .table import listed, normal
from .values import GAPS, Values

YES = {"1", "true", "t", "yes", "y", "positive", "pos", "p", "x", "+"}
NO = {"0", "-1", "false", "f", "no", "n", "negative", "neg"}
UNKNOWN = {"u", "unlabeled", "unlabelled", "unknown"}
_MOST_SHOWN = 8


@dataclass(frozen=True)
class Labels:
    """Two masks over the rows, and a sentence on how each value was read."""

    positive: np.ndarray
    negative: np.ndarray
    reading: str
    meanings: dict[str, str] = field(default_factory=dict)  # "positive" or "negative", by label
    followed_up: np.ndarray | bool = False  # the unlabeled rows that were drawn or answered

    @property
    def unlabeled(self) -> np.ndarray:
        return ~self.positive & ~self.negative

    @property
    def looked_at(self) -> np.ndarray:
        return ~self.unlabeled | self.followed_up


def read_labels(values: Values, column: int, positive: str | None, negative: str | None) -> Labels:
    place = values.table.place(column)
    named = {_label(value) for value in (positive, negative) if value is not None}
    counts = label_words(values, column, named).value_counts()
    present = [value for value in counts.index if value]

    if positive is None:
        positive = _evident_positive([value for value in present if value not in named])
    if positive is None:
        has = f"the values {listed(present)}" if present else "only blanks"
        raise InputError(f"{place} has {has}; name the positive one with --positive.")
    meanings = {_label(positive): "positive"}
    if negative is not None:
        if _label(negative) in meanings:
            raise InputError("--positive and --negative name the same value.")
        meanings[_label(negative)] = "negative"
    for value in meanings:
        if value not in counts.index:
            raise InputError(f"{place} has no value {value!r}; it has {listed(present) or 'none'}.")
    return labels_by(meanings, values, column)


def labels_by(meanings: dict[str, str], values: Values, column: int) -> Labels:
    """Read a column whose labels are settled, though it need not have them all."""
    labels = label_words(values, column, meanings)
    meaning = labels.map(meanings).to_numpy()
    reading = f"Read {values.table.names[column]!r}: {_describe(labels.value_counts(), meanings)}."
    return Labels(meaning == "positive", meaning == "negative", reading, meanings)


def no_labels(values: Values) -> Labels:
    nowhere = np.zeros(len(values.table.cells), bool)
    return Labels(nowhere, nowhere, "")


def label_words(values: Values, column: int, named: Collection[str] = ()) -> pd.Series:
    """Each cell in its normal spelling, with "" for any gap that is not a ``named`` label."""
    blanks = {*GAPS, *map(_label, values.missing)}.difference(named)
    text = values.table.text(column)
    labels = text.map({value: _label(value) for value in text.unique()})
    return labels.mask(labels.isin(blanks), "")


def _label(value: str) -> str:
    """1, +1, 1.0 and 1,00 are one label."""
    word = normal(value).replace("−", "-").removesuffix(".")
    whole, _, decimals = word.replace(",", ".").partition(".")
    is_whole_number = whole[-1:].isdigit() and not decimals.strip("0")
    return whole.removeprefix("+") if is_whole_number else word


def _evident_positive(values: list[str]) -> str | None:
    """The only value, or a usual word for yes among usual words for no."""
    rest = [value for value in values if value not in NO | UNKNOWN]
    return rest[0] if len(rest) == 1 and (rest[0] in YES or len(values) == 1) else None


def _describe(counts: pd.Series, meanings: dict[str, str]) -> str:
    values = [*meanings, *(value for value in counts.index if value not in meanings)]
    parts = []
    for value in values[:_MOST_SHOWN]:
        name = repr(value[:40]) if value else "blank"
        parts.append(f"{name} as {meanings.get(value, 'unlabeled')} ({counts.get(value, 0):,})")
    if len(values) > _MOST_SHOWN:
        parts.append("all else as unlabeled")
    return ", ".join(parts)
