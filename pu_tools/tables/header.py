"""From the rows of a text file or a sheet to a table: find the header, and keep all below it."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pandas as pd

from pu_lib.errors import InputError

from .table import BLOCK, Table, listed, normal

HEAD = 200  # rows in which to look for the header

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

    blocks, body = [], chain(head, numbered)
    while block := list(islice(body, BLOCK)):
        cells = [_fitted(path, number, row, len(names)) for number, row in block]
        blocks.append(pd.DataFrame(cells, [number for number, _ in block], dtype=dtype))
    no_rows = pd.DataFrame(columns=range(len(names)), dtype=dtype)
    return Table(path, names, pd.concat(blocks or [no_rows]), notes=notes)


def header_position(rows: Sequence[Row], column: str) -> int | None:
    """The first row that names the column, passing over a title that does."""
    naming = [i for i, row in enumerate(rows) if normal(column) in _words(row)]
    width = max(map(extent, rows), default=0)
    wide = [i for i in naming if 2 * extent(rows[i]) > width]
    return min(wide or naming, default=None)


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
        recurs = header_position(rows[position + 1 :], column) is not None
        is_data = 2 * len(numerals) >= len(header) and (recurs or column.isdigit())
        if under_titles and not is_data:
            return position
    fullest = max(rows, key=extent)
    raise InputError(
        f"{path} has no column {column!r} in its header, which reads {listed(map(_text, fullest))}. "
        "If the file has no header, add --no-header and give the column's number."
    )


def _fitted(path: Path, number: int, row: Row, width: int) -> Row:
    if len(row) == width:
        return row
    if extent(row) > width:
        raise InputError(
            f"{path}, row {number} has {extent(row)} cells, but the header has {width}; "
            "put quotation marks round a cell that holds the separator, or give --separator."
        )
    return row[:width] + [""] * (width - len(row))


def _words(row: Row) -> list[str]:
    return [word for cell in row if (word := normal(_text(cell)))]


def _text(cell: Any) -> str:
    return "" if cell is None else str(cell)
