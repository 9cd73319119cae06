"""A table as it came from its file: a header, and rows of untouched cells."""

import json
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pu_lib.errors import InputError

_BLOCK = 200_000  # cells to hold as Python objects at a time, since those are bulky


@dataclass(frozen=True)
class Table:
    """``cells`` has a column 0, 1, ... for each of ``names``, and the file's row numbers as index.

    A text file gives columns of strings, a workbook of Python objects, and Parquet of Arrow types.
    """

    path: Path
    names: list[str]
    cells: pd.DataFrame
    separator: str | None = None  # of a text file
    notes: list[str] = field(default_factory=list)  # on how it was read, for the summary

    def find(self, name: str) -> int:
        matches = [j for j, own in enumerate(self.names) if own == name]
        matches = matches or [j for j, own in enumerate(self.names) if normal(own) == normal(name)]
        if len(matches) > 1:
            raise InputError(f"{self.path} has {len(matches)} columns named {name!r}; rename one.")
        if not matches:
            raise InputError(f"{self.path} has no column {name!r}; it has {listed(self.names)}.")
        return matches[0]

    def text(self, column: int) -> pd.Series:
        """The cells spelled out in full, with "" for an empty one."""
        cells = self.cells[column]
        if not isinstance(cells.dtype, pd.ArrowDtype):
            return cells.astype(str).fillna("")
        try:
            spelled = _spelled(pa.array(cells))
        except (pa.ArrowInvalid, OverflowError) as error:  # such as an unknown time zone
            raise InputError(f"{self.place(column)} cannot be read as text: {error}.") from None
        return pd.Series(spelled, cells.index, dtype=str).fillna("")

    def strings(self, column: int) -> pa.Array:
        """The same in Arrow, whose calls cost less: that counts with thousands of columns."""
        cells = self._arrays[column]
        text = pa.array(cells if cells.dtype == "str" else self.text(column).array)
        text = text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text
        return text.fill_null("") if text.null_count else text

    def is_typed_as_numbers(self, column: int) -> bool:
        return pd.api.types.is_numeric_dtype(self._arrays[column].dtype)

    @cached_property
    def _arrays(self) -> dict[int, Any]:
        return {column: cells.array for column, cells in self.cells.items()}

    def filled(self, column: int) -> np.ndarray:
        lengths = pc.binary_length(pc.utf8_trim_whitespace(self.strings(column)))
        return lengths.to_numpy() > 0

    def part(self, rows: Any) -> Self:
        """The rows that a slice, a mask or a list of positions picks, in that order."""
        if self.cells.index[rows].equals(self.cells.index):  # spares a copy of a wide table
            return self
        return replace(self, cells=self.cells.iloc[rows])

    def blocks(self) -> Iterator[Self]:
        rows = rows_in_block(len(self.names))
        for start in range(0, len(self.cells), rows):
            yield self.part(slice(start, start + rows))

    def place(self, column: int) -> str:
        return f"{self.path}, column {self.names[column]!r}"

    def error(self, column: int, row: Any, problem: str) -> InputError:
        cell = self.text(column)[row][:40]
        return InputError(f"{self.place(column)}, row {row}: {cell!r} {problem}.")


def rows_in_block(width: int) -> int:
    """At least enough to repay the fixed cost of visiting each column."""
    return max(200, _BLOCK // width)


def normal(text: str) -> str:
    """How names, labels and categories are compared: without regard to case or spacing."""
    folded = unicodedata.normalize("NFKC", text).replace("\ufeff", "").casefold()
    return " ".join(folded.split())


def listed(values: Iterable[str], most: int = 12) -> str:
    shown = [repr(value[:40]) for value in islice(values, most + 1)]
    if len(shown) > most:
        shown[most] = "and more"
    return ", ".join(shown)


def row_numbers(rows: Iterable[int]) -> str:
    return textwrap.shorten(", ".join(map(str, islice(rows, 40))), 80, placeholder=" ...")


def _spelled(array: pa.Array) -> Any:
    kind = array.type
    if pa.types.is_dictionary(kind):
        return _spelled(array.cast(kind.value_type))
    if pa.types.is_duration(kind) or isinstance(kind, pa.ExtensionType):  # pandas' own types
        return array.to_pandas().array.astype(str)
    if pa.types.is_integer(kind) or pa.types.is_string(kind):
        text = array.cast(pa.string())
    elif pa.types.is_temporal(kind):  # Python's own types would cut nanoseconds and far years
        text = pc.replace_substring_regex(array.cast(pa.string()), r"\.0+($|[-+Z])", r"\1")
    elif kind in (pa.float32(), pa.float64()):  # with the fewest digits, and a point even if whole
        text = pc.replace_substring_regex(array.cast(pa.string()), r"^(-?\d+)$", r"\1.0")
    else:
        return [None if value is None else _spelled_value(value) for value in array.to_pylist()]
    return text.to_pandas().array


def _spelled_value(value: Any) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=_spelled_value)
    return value.hex() if isinstance(value, bytes) else str(value)
