"""From the rows of a text file or a sheet to a table: find the header, and keep all below it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from pu_lib.errors import InputError

from .own import RESULTS, SHEET
from .table import Table, listed, normal, rows_in_block

HEAD = 200  # rows in which to look for the header
ANY_HEADER = ""  # in place of a column's name: the header is the first row that is mostly filled

Row = list[Any]


def under_header(path: Path, rows: Iterable[Row], column: str | None, dtype: type) -> Table:
    """The table whose header names ``column``. If that is None, the columns are named 1, 2, ..."""
    numbered = ((number, row) for number, row in enumerate(rows, 1) if extent(row))
    head = list(islice(numbered, HEAD))
    if not head:
        raise InputError(f"{path} is empty.")
    notes = []
    if column is None:
        names = [str(j + 1) for j in range(max(len(row) for _, row in head))]
    else:
        position = _checked_position(path, [row for _, row in head], column)
        (number, header), head = head[position], head[position + 1 :]
        names = list(map(_text, header))
        if position:
            notes.append(f"The header is row {number}; the rows above it were left out.")

    numbers: list[int] = []

    def body() -> Iterator[Row]:
        for number, row in chain(head, numbered):
            numbers.append(number)
            yield _fitted(path, number, row, len(names))

    if dtype is str:
        cells = _text_columns(body(), len(names))
    else:
        cells = pd.DataFrame(list(body()), columns=range(len(names)), dtype=dtype)
    return Table(path, names, cells.set_axis(pd.Index(numbers, int)), notes=notes)


def header_position(rows: Sequence[Row], column: str) -> int | None:
    """The first row that names the column, passing over a title that does."""
    width = max(map(extent, rows), default=0)
    if column == ANY_HEADER:
        full = (i for i, row in enumerate(rows) if 2 * len(_words(row)) > width)
        return next(full, 0 if rows else None)
    wide = (i for i, row in enumerate(rows) if 2 * extent(row) > width)
    return next((i for i in chain(wide, range(len(rows))) if _names(rows[i], column)), None)


def extent(row: Row) -> int:
    """The number of cells up to the last that is not blank."""
    for count in range(len(row), 0, -1):
        if _text(row[count - 1]).strip():
            return count
    return 0


def _checked_position(path: Path, rows: list[Row], column: str) -> int:
    """Refuse a header that could be a row of data, since those above it would be lost."""
    position = header_position(rows, column)
    if position is not None:
        header = _words(rows[position])
        under_titles = all(len(_words(row)) < len(header) for row in rows[:position])
        # A column's number, or a label given for the column's name, matches a cell of data.
        numerals = [word for word in header if not any(map(str.isalpha, word))]
        is_data = (
            2 * len(numerals) >= len(header)
            and not _is_numbered_by_us(header)
            and (column.isdigit() or any(_names(row, column) for row in rows[position + 1 :]))
        )
        if under_titles and not is_data:
            return position
    fullest = max(rows, key=extent)
    raise InputError(
        f"{path} has no column {column!r} in its header, which reads {listed(map(_text, fullest))}. "
        "If the file has no header, add --no-header and give the column's number."
    )


def _is_numbered_by_us(header: list[str]) -> bool:
    """As the header is that we write for a table that had none."""
    return header[:2] == ["1", "2"] and header[-1].endswith((*RESULTS, *SHEET))


def _text_columns(rows: Iterator[Row], width: int) -> pd.DataFrame:
    """Arrow turns a whole block of rows into columns at once, however many columns there are."""
    pieces = [[pa.array([], pa.large_string())] for _ in range(width)]
    while block := list(islice(rows, rows_in_block(width))):
        by_row = pa.array(block, pa.list_(pa.large_string())).values
        by_column = by_row.take(np.arange(len(by_row)).reshape(-1, width).T.ravel())
        for j, column in enumerate(pieces):
            column.append(by_column.slice(j * len(block), len(block)))
    columns = {j: pd.array(pa.concat_arrays(column), "str") for j, column in enumerate(pieces)}
    return pd.DataFrame(columns, copy=False)


def _fitted(path: Path, number: int, row: Row, width: int) -> Row:
    if len(row) == width:
        return row
    if extent(row) > width:
        raise InputError(
            f"{path}, row {number} has {extent(row)} cells, but the header has {width}; "
            "put quotation marks round a cell that holds the separator, or give --separator."
        )
    return row[:width] + [""] * (width - len(row))


def _names(row: Row, column: str) -> bool:
    return normal(column) in _words(row)


def _words(row: Row) -> list[str]:
    return [word for cell in row if (word := normal(_text(cell)))]


def _text(cell: Any) -> str:
    return "" if cell is None else str(cell)
