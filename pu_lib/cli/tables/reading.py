"""From a CSV, TSV, xlsx or Parquet file to a header and rows of untouched cells."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pandas as pd

_SEPARATORS = ",;\t|"
_HEAD = 200  # rows in which to find the separator and the header
_NUMBER = r"[-+]?[\d.,]*\d(e[-+]?\d+)?"
MISSING = {"", "na", "n/a", "nan", "null", "?", "-", "--", ".", "#n/a", "<na>", "\\n", "–", "—"}

Row = list[Any]


def normal(text: Any) -> str:
    """How names and labels are compared: without regard to case or spacing."""
    return " ".join(
        unicodedata.normalize("NFKC", str(text)).replace("\ufeff", "").casefold().split()
    )


@dataclass
class Table:
    """``cells`` has one column for each of ``names``; its index is the row number in the file."""

    path: Path
    names: list[str]
    cells: pd.DataFrame
    separator: str | None = None
    notes: list[str] = field(default_factory=list)  # what the reader left out or assumed

    def find(self, name: str) -> int:
        matches = [j for j, own in enumerate(self.names) if own == name]
        matches = matches or [j for j, own in enumerate(self.names) if normal(own) == normal(name)]
        if len(matches) > 1:
            raise ValueError(f"{self.path} has {len(matches)} columns named {name!r}; rename one.")
        if not matches:
            raise ValueError(f"{self.path} has no column {name!r}; it has {listed(self.names)}.")
        return matches[0]

    def error(self, column: int, row: Any, problem: str) -> ValueError:
        cell = str(self.cells.at[row, column])[:40] if pd.notna(self.cells.at[row, column]) else ""
        place = f"{self.path}, column {self.names[column]!r}, row {row}"
        return ValueError(f"{place}: {cell!r} {problem}.")


def listed(values: Iterable[Any], most: int = 12) -> str:
    shown = [repr(str(value)[:40]) for value in islice(values, most + 1)]
    return ", ".join(shown[:most] + ["..."] * (len(shown) > most))


def read_table(
    path: Path,
    column: str,
    *,
    header: bool = True,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Table:
    """Read the table that has ``column``. Without a header, the columns are named 1, 2, ..."""
    with path.open("rb") as file:
        content = file.read()
    if content.startswith(b"PAR1"):
        return _parquet(path, content)
    if content.startswith(b"PK\x03\x04"):
        return _table(path, _sheet_rows(path, content, column, sheet), column, header, object)

    from bs4 import UnicodeDammit

    likely = [encoding] if encoding else ["utf-8", "windows-1252"]
    decoded = UnicodeDammit(content, user_encodings=likely)
    text = decoded.unicode_markup or ""
    if "\0" in text[:10_000]:
        raise ValueError(f"{path} is not CSV, TSV, xlsx or Parquet, or it needs --encoding.")
    separator = max(_SEPARATORS, key=lambda separator: _fit(text[:1_000_000], separator, column))
    table = _table(path, _text_rows(path, text, separator), column, header, str)
    table.separator = separator
    if decoded.original_encoding not in ("utf-8", encoding) and not text.isascii():
        table.notes.append(f"Read as {decoded.original_encoding}; --encoding names another.")
    return table


def _reader(text: str, separator: str, strict: bool) -> Any:
    csv.field_size_limit(2**31 - 1)
    # A quote after a space still opens a quoted cell; other leading spaces are the cell's own.
    padded = f'{separator} "' in text and f'{separator}"' not in text
    stream = io.StringIO(text, newline="")
    return csv.reader(stream, delimiter=separator, strict=strict, skipinitialspace=padded)


def _fit(text: str, separator: str, column: str) -> tuple[bool, float]:
    """Whether this separator reveals the column, and how evenly it splits the rows."""
    rows = [row for row in islice(_reader(text, separator, False), _HEAD) if _filled(row)]
    widths = pd.Series([len(row) for row in rows] or [0])
    named = any(normal(cell) == normal(column) for row in rows for cell in row)
    usual = widths.mode().max()
    return named, (widths == usual).mean() * (usual > 1) + (separator != ",") * (usual > 1) * 1e-6


def _text_rows(path: Path, text: str, separator: str) -> Iterator[Row]:
    count = 0
    try:
        for count, row in enumerate(_reader(text, separator, True), 1):  # noqa: B007
            yield row
    except csv.Error:
        raise ValueError(f"{path}, row {count + 1}: a quotation mark is unmatched.") from None


def _sheet_rows(path: Path, content: bytes, column: str, sheet: str | None) -> list[Row]:
    import openpyxl

    def sheets(data_only: bool) -> dict[str, list[Row]]:
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=data_only)
        for page in book.worksheets:
            page.reset_dimensions()  # some writers state a wrong size
        return {
            page.title: [list(map(_shown, row)) for row in page.rows] for page in book.worksheets
        }

    try:
        pages = sheets(data_only=False)
        formulas = any(str(c).startswith("=") for rows in pages.values() for r in rows for c in r)
        results = sheets(data_only=True) if formulas else pages
    except (zipfile.BadZipFile, KeyError, SyntaxError, OSError):
        raise ValueError(f"{path} is not an xlsx workbook, or is damaged.") from None
    if sheet is None:
        having = [
            n for n, rows in pages.items() if normal(column) in map(normal, chain(*rows[:_HEAD]))
        ]
        chosen = having or [name for name, rows in pages.items() if rows][:1]
    else:
        chosen = [name for name in pages if normal(name) == normal(sheet)]
    if len(chosen) != 1:
        raise ValueError(f"{path} has the sheets {listed(pages)}; choose one with --sheet.")
    # A formula gives its stored result. One that was never calculated stays as its text.
    return [
        [written if value is None else value for value, written in zip(*rows, strict=False)]
        for rows in zip(results[chosen[0]], pages[chosen[0]], strict=False)
    ]


def _shown(cell: Any) -> Any:
    """The cell's value, with the leading zeros that its format shows."""
    if type(cell.value) is int and re.fullmatch("00+", cell.number_format):
        return str(cell.value).zfill(len(cell.number_format))
    return cell.value


def _parquet(path: Path, content: bytes) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        arrow = pq.ParquetFile(pa.BufferReader(content)).read()
    except (pa.ArrowException, OSError):
        raise ValueError(f"{path} is not a Parquet file, or is damaged.") from None
    cells = arrow.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True)
    cells.index, cells.columns = cells.index + 1, range(arrow.num_columns)
    return Table(path, arrow.column_names, cells)


def _filled(row: Row) -> int:
    """The position of the last cell that is not blank."""
    return next((j for j in range(len(row), 0, -1) if _text(row[j - 1]).strip()), 0)


def _text(cell: Any) -> str:
    return "" if cell is None else str(cell)


def _table(path: Path, rows: Iterable[Row], column: str, header: bool, dtype: type) -> Table:
    numbered = ((number, row) for number, row in enumerate(rows, 1) if _filled(row))
    head = list(islice(numbered, _HEAD))
    if not head:
        raise ValueError(f"{path} is empty.")
    start = _header_position(path, [row for _, row in head], column) if header else -1
    names = [str(j + 1) for j in range(max(len(row) for _, row in head))]
    if header:
        names = list(map(_text, head[start][1]))

    blocks, body, width = [], chain(head[start + 1 :], numbered), len(names)
    while block := list(islice(body, 20_000)):  # in blocks, since lists of strings are bulky
        for number, row in block:
            if len(row) > width and _filled(row) > width:
                raise ValueError(
                    f"{path}, row {number} has {_filled(row)} cells, but the header has {width}."
                )
            row[:] = row[:width] + ["" if dtype is str else None] * (width - len(row))
        index, cells = zip(*block, strict=True)
        blocks.append(pd.DataFrame(cells, index, dtype=dtype))
    table = Table(path, names, pd.concat(blocks) if blocks else pd.DataFrame(columns=range(width)))
    if start > 0:
        table.notes.append(f"The header is row {head[start][0]}; the rows above it were left out.")
    _drop_rows_that_are_not_data(table)
    return table


def _header_position(path: Path, rows: list[Row], column: str) -> int:
    """The first row that names the column, below nothing but titles."""
    counts = [sum(bool(_text(cell).strip()) for cell in row) for row in rows]
    widest = next(i for i, count in enumerate(counts) if 2 * count > max(counts))
    for i, row in enumerate(rows):
        words = [word for cell in row if (word := normal(_text(cell)))]
        if normal(column) in words and i >= widest and all(c < counts[i] for c in counts[:i]):
            numbers = sum(bool(re.fullmatch(_NUMBER, word)) for word in words)
            recurs = any(normal(column) in map(normal, later) for later in rows[i + 1 :])
            if not (2 * numbers >= len(words) and (recurs or re.fullmatch(_NUMBER, column))):
                return i
    raise ValueError(
        f"{path} has no column {column!r} in its header, which reads {listed(map(_text, rows[widest]))}. "
        "If the file has no header, add --no-header and give the column's number."
    )


def _drop_rows_that_are_not_data(table: Table) -> None:
    """Copies of the header, and the totals and notes under the table."""
    cells, last = table.cells, len(table.names) - 1
    copies = cells[cells[last] == table.names[last]]
    dropped = [
        number for number, *row in copies.itertuples() if list(map(_text, row)) == table.names
    ]
    for number, *row in cells.tail(10)[::-1].itertuples():
        words = [normal(_text(cell)) for cell in row]
        filled = [word for word in words if word] or [""]
        above = cells[0].loc[: number - 1].tail(50).map(lambda cell: " " in _text(cell).strip())
        note = last > 0 and filled == words[:1] and " " in words[0] and above.mean() < 0.5
        first = words.index(filled[0])
        total = re.fullmatch(r"(grand )?(totals?|sum|average|mean):?", filled[0])
        if not (note or (total and (cells[first] == row[first]).sum() == 1)):
            break
        dropped.append(number)
    if dropped:
        table.cells = cells.drop(index=dropped)
        numbers = ", ".join(map(str, sorted(dropped)))
        table.notes.append(f"Left out as a repeated header, a total or a note: row {numbers}.")
