"""What kind of thing a column of a user's file holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pu_lib.discover.columns import is_text

from . import dates
from .stack import Stack
from .values import GAPS

_CODE = r"^\s*(?:0\d|\d{16})"  # a leading zero, or more digits than a float holds
_BOUND = "^[<>≤≥]=? ?"  # as in <0.8, for a value under the limit of detection
# A run of letters, or two characters of a script that has no spaces.
_WORD = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{2}|[\pL\pM]+"
_WORDS_IN_A_PHRASE = 3  # a person's name has two
_FEW = 20  # so many distinct values make good categories, whatever they are
_ROWS_OF_A_CATEGORY = 10  # phrases that recur less often are better learnt word by word
_MOSTLY = 0.8  # of a column's cells: if so many are dates, the rest are slips
_NEARLY_ALL = 0.95
_SERIAL_DIGITS = 8  # map coordinates in metres have up to seven
_FIRST_DAY, _LAST_DAY = 1900_01_01, 2099_12_31  # as a date is written without separators
_LARGEST = 1e50


class Kind(StrEnum):
    NUMBER = "numbers"
    DATE = "dates"
    TIME = "times of day"
    CATEGORY = "categories"
    TEXT = "free text"


@dataclass(frozen=True)
class Column:
    """``values`` are floats for a NUMBER or a TIME, datetimes for a DATE, and otherwise words."""

    kind: Kind
    values: pd.Series
    remarks: pd.Series | None = None  # words in place of a number or a date, and signs of bounds
    strays: Sequence[int] = ()  # the rows whose word among numbers occurs only once, like a slip
    day_first: bool | None = None  # of a DATE
    doubt: str | None = None  # why a DATE cannot be read

    @property
    def parts(self) -> list[pd.Series]:
        return [part for part in (self.values, self.remarks) if part is not None]

    @property
    def is_words(self) -> bool:
        return self.kind in (Kind.CATEGORY, Kind.TEXT)

    @cached_property
    def codes(self) -> np.ndarray:
        """A number from 0 for each distinct value, in their order, and -1 for a gap."""
        if self.is_words:
            return pd.factorize(self.values.array, sort=True)[0].astype(np.int32)
        values = self.values.to_numpy()
        codes = np.unique(values, return_inverse=True)[1]  # the gaps come last
        return np.where(np.isnan(values), -1, codes).astype(np.int32)

    @cached_property
    def counts(self) -> np.ndarray:
        """How many rows have each code."""
        return np.bincount(self.codes + 1, minlength=1)[1:]

    @cached_property
    def is_whole(self) -> bool:
        return self.kind is Kind.NUMBER and not (self.values.to_numpy() % 1 > 0).any()

    @property
    def is_naming(self) -> bool:
        """Whether the values could be names: words, or numbers that count up or are all as long."""
        if not self.is_whole or len(self.counts) < 5:
            return self.kind is Kind.CATEGORY
        numbers = np.unique(self.values.dropna())
        steps, digits = np.diff(numbers), np.floor(np.log10(numbers.clip(1))) + 1
        dense = len(numbers) >= _FEW and steps.mean() < 2
        return bool(dense or digits[0] == digits[-1] >= _SERIAL_DIGITS or np.ptp(steps) == 0)

    @property
    def is_identifier(self) -> bool:
        """Whether it names the rows. Measurements that lay so close together would also repeat."""
        distinct = len(self.counts)
        enough = distinct > _FEW or distinct == len(self.values) or not self.is_words
        return enough and distinct >= _NEARLY_ALL * self.counts.sum() and self.is_naming


def read_column(stack: Stack, column: int, as_codes: bool = False) -> Column:
    if not as_codes and (plain := _as_plain_numbers(stack, column)):
        return plain
    words = stack.words(column)
    given = words.mask(words.isin(GAPS))
    if not as_codes and given.str.contains(r"\d").any():
        if _are_dates(given):
            return _as_dates(stack, given, stack.first.day_first)
        if given.str.fullmatch(dates.TIME).sum() > _MOSTLY * given.count():
            return _as_times(given)
        numeric = None if _are_codes(given) else _as_numbers(stack, column, given)
        if numeric and _are_quantities(given, numeric):
            return numeric
    free = not as_codes and _is_text(given.dropna())
    return _as_words(Kind.TEXT if free else Kind.CATEGORY, words)


def read_column_like(model: Column, stack: Stack, column: int) -> Column:
    """Read another table's column as the same kind, whatever its own values suggest."""
    if model.kind is Kind.NUMBER and (plain := _as_plain_numbers(stack, column)):
        return plain
    words = stack.words(column)
    given = words.mask(words.isin(GAPS))
    match model.kind:
        case Kind.NUMBER:
            return _as_numbers(stack, column, given)
        case Kind.DATE:
            named = stack.first.day_first
            return _as_dates(stack, given, model.day_first if named is None else named)
        case Kind.TIME:
            return _as_times(given)
    return _as_words(model.kind, words)


def _as_plain_numbers(stack: Stack, column: int) -> Column | None:
    """Most columns of a wide table end here."""
    numbers = stack.plain_numbers(column)
    if numbers is None or (np.abs(numbers) >= _LARGEST).any():
        return None
    plain = Column(Kind.NUMBER, pd.Series(numbers))
    if plain.is_whole:
        may_be_dates = ((numbers >= _FIRST_DAY) & (numbers <= _LAST_DAY)).any()
        coded = (pc.match_substring_regex(f.table.strings(column), _CODE) for f in stack.files)
        if may_be_dates or any(cells.true_count for cells in coded):
            return None
    return plain


def _are_codes(words: pd.Series) -> bool:
    """Digits that are no quantity, since a number would not keep them all."""
    return bool(words.str.match(_CODE).any() and words.dropna().str.isdigit().all())


def _as_numbers(stack: Stack, column: int, words: pd.Series) -> Column:
    bounded = words.str.match(_BOUND)
    numbers = stack.numbers(column, words.str.replace(_BOUND, "", regex=True))
    numbers = numbers.where(numbers.abs() < _LARGEST)
    others = words[words.notna() & numbers.isna()]
    signs = words[bounded & numbers.notna()].str[0]
    strays = others.index[~others.duplicated(keep=False)]
    return Column(
        Kind.NUMBER, numbers, _remarks(pd.concat([others, signs]), words), strays.tolist()
    )


def _are_quantities(words: pd.Series, column: Column) -> bool:
    """Whether the words among the numbers are the exception."""
    if column.remarks is None:
        return True
    others = words[column.values.isna()]
    return words.nunique() > _FEW and others.nunique() <= column.values.nunique() / 4


def _are_dates(words: pd.Series) -> bool:
    """Beside several dates, five digits are one too, which has lost its format in a spreadsheet."""
    spelled = words.str.fullmatch(dates.DATE).sum()
    serials = words.str.fullmatch(dates.SERIAL).sum() if spelled > 1 else 0
    return spelled + serials > _MOSTLY * words.count()


def _as_dates(stack: Stack, words: pd.Series, fallback: bool | None) -> Column:
    """A file's own dates settle their order, or else the fallback, or else the other file's."""
    parts = [part for _, part in stack.split(words)]
    orders = list(map(dates.order_of, parts))
    settled = [fallback, *(order.day_first for order in orders)]
    fallback = next((order for order in settled if order is not None), None)
    doubts = [order.doubt for order in orders]
    if fallback is None:
        remedy = "could be two dates; give --day-first or --month-first"
        doubts += [f"{order.either_way!r} {remedy}" for order in orders if order.either_way]
    day_first = [fallback if order.day_first is None else order.day_first for order in orders]
    values = pd.concat(map(dates.dates, parts, map(bool, day_first)), ignore_index=True)
    remarks = _remarks(words[values.isna()].dropna(), words)
    return Column(Kind.DATE, values, remarks, (), day_first[0], next(filter(None, doubts), None))


def _as_times(words: pd.Series) -> Column:
    hours = dates.hours(words)
    return Column(Kind.TIME, hours, _remarks(words[hours.isna()].dropna(), words))


def _remarks(some: pd.Series, words: pd.Series) -> pd.Series | None:
    return None if some.empty else some.reindex(words.index)


def _is_text(words: pd.Series) -> bool:
    """What the model would read as text, if it has many phrases that differ in more than a number."""
    cells = words.drop_duplicates()
    if len(cells) <= max(_FEW, len(words) / _ROWS_OF_A_CATEGORY) or not is_text(words):
        return False
    wording = cells.str.replace(r"[a-z]*\d[a-z\d]*", "", regex=True)
    lengths = pc.count_substring_regex(pa.array(wording), _WORD)
    return np.quantile(lengths, 0.75) >= _WORDS_IN_A_PHRASE and wording.nunique() > 1


def _as_words(kind: Kind, words: pd.Series) -> Column:
    # "North." is "North", and the code 3.0 is the code 3.
    return Column(kind, words.str.replace(r"([a-z])\.$|^(\d+)\.0$", r"\1\2", regex=True))
