"""Which rows a column marks as known positives, and which as known negatives."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pu_lib.errors import InputError

from .table import listed, normal
from .values import GAPS, Values

_YES = {"1", "true", "t", "yes", "y", "positive", "pos", "p", "x", "+"}
_NO = {"0", "-1", "false", "f", "no", "n", "negative", "neg"}
_UNKNOWN = {"u", "unlabeled", "unlabelled", "unknown"}
_MOST_SHOWN = 8


@dataclass(frozen=True)
class Labels:
    """Two masks over the rows, and a sentence on how each value was read."""

    positive: np.ndarray
    negative: np.ndarray
    reading: str

    @property
    def unlabeled(self) -> np.ndarray:
        return ~self.positive & ~self.negative


def read_labels(values: Values, column: int, positive: str | None, negative: str | None) -> Labels:
    table, place = values.table, values.table.place(column)
    named = {_label(value) for value in (positive, negative) if value is not None}
    blanks = {*GAPS, *map(_label, values.missing)} - named
    text = table.text(column)
    labels = text.map({value: _label(value) for value in text.unique()})
    labels = labels.mask(labels.isin(blanks), "")
    counts = labels.value_counts()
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

    meaning = labels.map(meanings).to_numpy()
    reading = f"Read {table.names[column]!r}: {_describe(counts, meanings)}."
    return Labels(meaning == "positive", meaning == "negative", reading)


def _label(value: str) -> str:
    """1, +1, 1.0 and 1,00 are one label."""
    word = normal(value).replace("−", "-").removesuffix(".")
    whole, _, decimals = word.replace(",", ".").partition(".")
    is_whole_number = whole[-1:].isdigit() and not decimals.strip("0")
    return whole.removeprefix("+") if is_whole_number else word


def _evident_positive(values: list[str]) -> str | None:
    """The only value, or a usual word for yes among usual words for no."""
    rest = [value for value in values if value not in _NO | _UNKNOWN]
    return rest[0] if len(rest) == 1 and (rest[0] in _YES or len(values) == 1) else None


def _describe(counts: pd.Series, meanings: dict[str, str]) -> str:
    values = [*meanings, *(value for value in counts.index if value not in meanings)]
    parts = []
    for value in values[:_MOST_SHOWN]:
        name = repr(value[:40]) if value else "blank"
        parts.append(f"{name} as {meanings.get(value, 'unlabeled')} ({counts[value]:,})")
    if len(values) > _MOST_SHOWN:
        parts.append("all else as unlabeled")
    return ", ".join(parts)
