"""What a column's cells mean as words, or as numbers in either decimal convention."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pu_lib.errors import InputError

from .table import Table, normal

# Among numbers or labels these mark a gap. Among categories they are words: NA is also Namibia.
GAPS = {"na", "n/a", "nan", "null", "?", "-", "--", ".", "#n/a", "<na>", "\\n", "–", "—"}
_CURRENCY = r"[$€£¥₹]|\b(?:usd|eur|gbp|chf)\b"
_CORNER = 200  # so many rows and columns show a table's decimal mark
_NULL = pa.scalar(None, pa.large_string())


@dataclass(frozen=True)
class Values:
    """A table, with the options that say how to read its cells."""

    table: Table
    decimal: str | None = None
    missing: Sequence[str] = ()
    day_first: bool | None = None  # for dates that could be read both ways

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal must be a point or a comma, got {self.decimal!r}.")

    def words(self, column: int) -> pd.Series:
        """In their normal spelling, with NaN for a blank or for what --missing names."""
        text = self.table.text(column)
        words = text.str.strip().str.lower()
        if (odd := words.str.contains(r"[^ -~]|  ")).any():  # `normal` is slow, and few need it
            words[odd] = text[odd].map(normal)
        if words.str.startswith("'").any():  # as we write text that looks like a formula
            words = words.str.replace(r"^' ?([-+=@])", r"\1", regex=True)
        return words.mask(words.isin(["", *map(normal, self.missing)]))

    def plain_numbers(self, column: int) -> np.ndarray | None:
        """A quick way to :meth:`numbers`, for a column of nothing but bare numbers and gaps."""
        text = pc.ascii_lower(pc.ascii_trim_whitespace(self.table.strings(column)))
        text = pc.if_else(pc.is_in(text, self._gaps), _NULL, text)
        typed = self.table.is_typed_as_numbers(column)
        mark = "." if typed else self.decimal or self._mark_of_the_table
        if mark != "." and pc.any(pc.match_substring(text, ".")).as_py():
            return None
        if mark == ",":
            text = pc.replace_substring(text, ",", ".")
        try:
            return text.cast(pa.float64()).to_numpy(zero_copy_only=False)
        except pa.ArrowInvalid:
            return None

    def numbers(self, column: int, words: pd.Series | None = None) -> pd.Series:
        """The column, or these words of it, with NaN for whatever is not a number."""
        words = self.words(column) if words is None else words
        stored = self._stored_as_numbers(column)
        typed = _parse(words[stored], ".")
        return pd.concat([typed, self._written(column, words[~stored])]).reindex(words.index)

    def fractions(self, column: int) -> pd.Series:
        """With either decimal mark: we write a point, whatever the rest of the table has."""
        words = self.words(column)
        return _parse(words, ".").where(~words.str.contains(","), _parse(words, ","))

    def probabilities(self, column: int, needed: np.ndarray) -> np.ndarray:
        """Only the ``needed`` rows must have one."""
        values = self.numbers(column)
        if (bad := ~values.between(0, 1) & needed).any():
            raise self.table.error(column, bad.idxmax(), "is not a probability from 0 to 1")
        return values.to_numpy()

    def _stored_as_numbers(self, column: int) -> np.ndarray:
        """The cells of xlsx and Parquet that no decimal convention applies to."""
        cells = self.table.cells[column]
        if cells.dtype == object:
            return np.array([not isinstance(cell, str) for cell in cells], bool)
        return np.full(len(cells), self.table.is_typed_as_numbers(column))

    def _written(self, column: int, words: pd.Series) -> pd.Series:
        if mark := self.decimal or _evident_mark(words.dropna().head(2000)):
            return _parse(words, mark)
        point, comma = _parse(words, "."), _parse(words, ",")
        ambiguous = (point != comma) & point.notna() & comma.notna()
        if not ambiguous.any():
            return point.fillna(comma)
        mark = _evident_mark(words) or self._mark_of_the_table
        if mark is None:
            problem = "may have decimals or thousands; say which with --decimal '.' or ','"
            raise self.table.error(column, ambiguous.idxmax(), problem)
        return point if mark == "." else comma

    @cached_property
    def _gaps(self) -> pa.Array:
        return pa.array(["", *GAPS, *map(normal, self.missing)], pa.large_string())

    @cached_property
    def _mark_of_the_table(self) -> str | None:
        corner = self.table.cells.iloc[:_CORNER, :_CORNER]
        head = Values(replace(self.table, cells=corner))
        written = [head.words(j)[~head._stored_as_numbers(j)] for j in corner]
        comma_separated = self.table.separator == ","
        return _evident_mark(pd.concat(written)) or ("." if comma_separated else None)


def _evident_mark(words: pd.Series) -> str | None:
    """The decimal mark, if some numbers can be read only one way."""
    lead = _parse(words, ".").count() - _parse(words, ",").count()
    return "." if lead > 0 else "," if lead < 0 else None


def _parse(words: pd.Series, mark: str) -> pd.Series:
    """With ``mark`` before the decimals, and allowing thousands, currencies and percentages."""
    plain = rf"[-+]?(?:[0-9]+[{mark}]?[0-9]*|[{mark}][0-9]+)(?:e[-+]?[0-9]+)?"
    if words.str.fullmatch(plain).sum() == words.count():
        return _floats(words)
    words = words.mask(words.str.contains("[a-z]{4}"))  # spares free text the passes below
    divisor = np.where(words.str.endswith("%"), 100, 1)
    words = words.str.replace(rf"{_CURRENCY}|%$|^'", "", regex=True).str.strip()
    words = words.str.replace(r"^\((.*)\)$|^(.*[0-9])-$", r"-\1\2", regex=True)  # (5) and 5-
    words = words.str.replace("^[-−] ?", "-", regex=True)
    group = "[, '’]" if mark == "." else "[. '’]"
    grouped = (
        rf"[-+]?[1-9][0-9]{{0,2}}(?:{group}[0-9]{{2}})*(?:{group}[0-9]{{3}})+(?:[{mark}][0-9]*)?"
    )
    valid = words.str.fullmatch(plain) | words.str.fullmatch(grouped)
    return _floats(words.where(valid).str.replace(group, "", regex=True)) / divisor


def _floats(words: pd.Series) -> pd.Series:
    return words.str.replace(",", ".").astype("float64[pyarrow]").astype(float)
