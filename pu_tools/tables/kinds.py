"""What kind of thing a column holds. It is decided here and nowhere else."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

import pandas as pd

from .values import GAPS, Values

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DAYS = [
    r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}",  # 2024-01-31, 31.01.2024
    rf"\d\d?[a-z.]*[- ]{_MONTH}.? ?\d\d+",  # 31 Jan 2024
    rf"{_MONTH}\.? \d\d?[a-z]*,? \d{{4}}",  # January 31st, 2024
]
_DATE = rf"(?:[a-z]+,? )?(?:{'|'.join(_DAYS)})(?:,?[ t]\d.*)?|\d\d?:\d\d.*"
_BOUND = "^[<>≤≥]=? ?"  # as in <0.8, for a value under the limit of detection
_FEW = 20  # so many distinct values make good categories, whatever they are
_LARGEST = 1e50


class Kind(Enum):
    NUMBER = auto()
    CATEGORY = auto()
    DATE = auto()
    TEXT = auto()  # mostly distinct: names, codes or sentences


@dataclass(frozen=True)
class Column:
    """``values`` are floats for a NUMBER, and words otherwise. NaN marks a gap in both."""

    kind: Kind
    values: pd.Series
    remarks: pd.Series | None = None  # of a NUMBER: words in place of one, and the signs of bounds
    strays: Sequence[int] = ()  # the rows whose word occurs only once, like a slip


def read_column(values: Values, column: int, as_codes: bool) -> Column:
    words = values.words(column)
    given = words.mask(words.isin(GAPS))
    if not as_codes and (numeric := _as_numbers(values, column, given)):
        return numeric
    words = words.str.replace(r"([a-z])\.$", r"\1", regex=True)  # "North." is "North"
    if given.str.fullmatch(_DATE).sum() > 0.8 * given.count():
        return Column(Kind.DATE, words)
    distinct = given.nunique()
    many = distinct > _FEW and distinct > given.count() / 2
    return Column(Kind.TEXT if many or distinct == len(words) else Kind.CATEGORY, words)


def _are_codes(words: pd.Series) -> bool:
    """Digits that are no quantity, since some have leading zeros."""
    return bool(words.str.match(r"0\d").any() and words.dropna().str.isdigit().all())


def _as_numbers(values: Values, column: int, words: pd.Series) -> Column | None:
    if not words.str.contains(r"\d").any() or _are_codes(words):
        return None
    bounded = words.str.match(_BOUND)
    numbers = values.numbers(column, words.str.replace(_BOUND, "", regex=True))
    numbers = numbers.where(numbers.abs() < _LARGEST)
    others = words[words.notna() & numbers.isna()]
    if others.empty and not bounded.any():
        return Column(Kind.NUMBER, numbers)
    if words.nunique() <= _FEW or others.nunique() > numbers.nunique() / 4:
        return None
    signs = words[bounded & numbers.notna()].str[0]
    remarks = pd.concat([others, signs]).reindex(words.index)
    strays = others.index[~others.duplicated(keep=False)]
    return Column(Kind.NUMBER, numbers, remarks, strays.tolist())
