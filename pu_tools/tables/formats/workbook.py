"""xlsx workbooks."""

import io
import math
import re
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from pu_lib.errors import InputError

from ..header import HEAD, Row, extent, header_position, under_header
from ..table import Table, listed, normal

_MOST_ROWS, _MOST_COLUMNS, _MOST_CHARACTERS, _MOST_DIGITS = 2**20, 2**14, 2**15 - 1, 15
_FIRST_MONTH = 1900, 3  # spreadsheets disagree on the two before, and have no earlier ones
_FORMATS = {
    datetime: "yyyy-mm-dd hh:mm:ss",
    date: "yyyy-mm-dd",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}
_PLAIN_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,10}|-?(0|[1-9][0-9]*)\.[0-9]*[1-9]")
_ESCAPED_CHARACTER = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_")


def read(path: Path, content: bytes, column: str | None, sheet: str | None) -> Table:
    try:
        with warnings.catch_warnings(action="ignore"):  # about formatting, which is not kept
            rows = _rows(path, content, column, sheet)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # openpyxl passes on whatever its zip, XML and number parsers raise
        raise InputError(f"{path} is not an xlsx workbook, or is damaged ({error!r}).") from None
    width = max(map(extent, rows), default=0)
    return under_header(path, ((row + [None] * width)[:width] for row in rows), column, object)


def check(table: Table, added: int = 0) -> None:
    """Refuse a table that a sheet cannot hold unchanged, once it has ``added`` more columns."""
    if len(table.cells) >= _MOST_ROWS or len(table.names) + added > _MOST_COLUMNS:
        raise InputError(f"{table.path} is too large for an xlsx sheet; write CSV or Parquet.")
    problem = "does not fit an xlsx cell unchanged; write CSV or Parquet"
    for column in table.cells:
        try:
            values = _values(table, column)
        except (OverflowError, ValueError):  # a time that not even Python can hold
            raise InputError(f"{table.place(column)} {problem}.") from None
        for row, value in zip(table.cells.index, values, strict=True):
            if not _fits(value):
                raise table.error(column, row, problem)


def write(table: Table, path: Path) -> None:
    """Write a table that has passed :func:`check`."""
    import xlsxwriter  # slow to import, and most tables are not workbooks

    content = io.BytesIO()  # so that a full disk is met below, as a plain OSError
    with tempfile.TemporaryDirectory() as folder:
        book = xlsxwriter.Workbook(content, {"constant_memory": True, "tmpdir": folder})
        sheet = book.add_worksheet()
        formats = {kind: book.add_format({"num_format": code}) for kind, code in _FORMATS.items()}
        for i, row in enumerate(_sheet_rows(table)):
            for j, value in enumerate(row):
                _write_cell(sheet, i, j, value, formats)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(table.cells), len(table.names) - 1)
        book.close()
    path.write_bytes(content.getvalue())


def _rows(path: Path, content: bytes, column: str | None, sheet: str | None) -> list[Row]:
    """A formula gives its stored result, or its own text if it was never calculated."""
    written = _sheets(content, data_only=False)
    name = _chosen_sheet(path, written, column, sheet)
    rows, formulas = [], False
    for cells in written[name].rows:
        rows.append(list(map(_shown, cells)))
        formulas = formulas or any(cell.data_type == "f" for cell in cells)
    if formulas:
        for row, results in zip(rows, _sheets(content, data_only=True)[name].rows, strict=True):
            for j, result in enumerate(results):
                if result.value is not None or result.data_type == "str":  # "str": a blank result
                    row[j] = _shown(result)
    return rows


def _sheets(content: bytes, data_only: bool) -> dict[str, Any]:
    import openpyxl  # slow to import, like xlsxwriter

    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=data_only)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some writers state a wrong size
    return {sheet.title: sheet for sheet in book.worksheets}


def _chosen_sheet(path: Path, sheets: dict[str, Any], column: str | None, named: str | None) -> str:
    if named is not None:
        chosen = [name for name in sheets if normal(name) == normal(named)]
    else:
        heads = {name: list(islice(sheet.values, HEAD)) for name, sheet in sheets.items()}
        filled = [name for name, head in heads.items() if any(map(extent, head))]
        naming = [n for n in filled if column and header_position(heads[n], column) is not None]
        chosen = naming or filled or list(sheets)[:1]
    if len(chosen) != 1:
        having = f" that has {column!r}" if column else ""
        raise InputError(
            f"{path} has the sheets {listed(sheets)}; choose one{having} with --sheet."
        )
    return chosen[0]


def _shown(cell: Any) -> Any:
    value = getattr(cell.value, "text", cell.value)  # an array formula is an object with a text
    if isinstance(value, str):
        return _ESCAPED_CHARACTER.sub(lambda code: chr(int(code[1], 16)), value)
    if type(value) is int and re.fullmatch("00+", cell.number_format):
        return str(value).zfill(len(cell.number_format))
    return value


def _sheet_rows(table: Table) -> Iterator[Sequence[Any]]:
    yield table.names
    for block in table.blocks():
        columns = [_values(block, column) for column in block.cells]
        yield from zip(*columns, strict=True)


def _values(table: Table, column: int) -> list[Any]:
    cells = table.cells[column]
    if cells.dtype == object:
        return cells.tolist()
    if cells.dtype == "str":
        return list(map(_number_if_exact, cells.tolist()))
    array = pa.array(cells)
    if array.type == pa.float32():
        array = array.cast(pa.string()).cast(pa.float64())  # 0.9, not 0.89999998
    elif pa.types.is_time(array.type):
        array = array.cast(pa.time64("us"))  # which refuses to cut nanoseconds
    elif isinstance(array.type, pa.ExtensionType):  # a period or an interval of pandas
        return table.text(column).tolist()
    return array.to_pylist()


def _number_if_exact(text: str) -> str | float:
    """A text file's cell becomes a number only if it reads back the same."""
    return float(text) if len(text) <= _MOST_DIGITS and _PLAIN_NUMBER.fullmatch(text) else text


def _fits(value: Any) -> bool:
    match value:
        case str():
            return len(value) <= _MOST_CHARACTERS
        case None | int():
            return True
        case float():
            return not math.isinf(value)
        case Decimal():
            return Decimal(f"{float(value):.{_MOST_DIGITS}g}") == value
        case date() if (value.year, value.month) < _FIRST_MONTH:
            return False
        case datetime() | time():
            finer = value.microsecond % 1000 or getattr(value, "nanosecond", 0)
            return value.tzinfo is None and not finer
        case timedelta():
            return not value % timedelta(milliseconds=1)
    return not isinstance(value, list | dict | bytes)


def _write_cell(sheet: Any, i: int, j: int, value: Any, formats: dict[type, Any]) -> None:
    if value is None or value == "" or value != value:  # the last is NaN
        return
    short_integer = isinstance(value, int) and abs(value) < 10**_MOST_DIGITS
    if short_integer or isinstance(value, float | Decimal):
        sheet.write(i, j, value)
    elif isinstance(value, tuple(formats)):
        kind = next(kind for kind in formats if isinstance(value, kind))
        sheet.write_datetime(i, j, value, formats[kind])
    else:
        sheet.write_string(i, j, str(value))
