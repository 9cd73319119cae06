"""CSV, TSV and their like."""

import csv
import io
import os
from collections.abc import Iterator
from dataclasses import replace
from itertools import dropwhile, islice
from pathlib import Path
from statistics import mode
from types import SimpleNamespace
from typing import Any, NamedTuple, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from bs4 import UnicodeDammit

from pu_lib.errors import InputError

from ..header import HEAD, Row, extent, header_position, under_header
from ..table import Table, rows_in_block

_SEPARATORS = "\t;|,"  # a tie goes to the earlier, since commas are the likeliest inside cells
_UNNAMED_ENCODINGS = ["utf-8", "windows-1252"]
_FORMULA = r"(?s)^\s*[-+=@]."
_SIGNED_NUMBER = r"(?i)^\s*[-+]+([\d\s.,'’%\p{Sc}\p{Zs}]*(e[-+]?\d+)?|inf)$"  # Sc: currencies


class _Layout(NamedTuple):
    """How the first rows look when they are split at one separator."""

    named: bool  # whether a cell is the name of the column that was asked for
    evenness: float  # the share of the rows that are as wide as the header
    separator: str
    width: int


def read(
    path: Path,
    content: bytes,
    column: str | None,
    encoding: str | None,
    separator: str | None,
    quotes: bool | None,
) -> Table:
    text, notes = _decoded(path, content, encoding)
    csv.field_size_limit(2**31 - 1)
    head = list(islice(_lines(text[:1_000_000]), HEAD))
    layouts = [_layout(head, mark, column) for mark in separator or _SEPARATORS]
    _, _, separator, width = max(layouts, key=lambda layout: (layout.named, layout.evenness))
    if quotes is None and (line := _stray_quote(text, separator, width)):
        if separator != "\t":
            raise InputError(
                f"{path}, line {line}: a quotation mark runs past a cell of a row that is complete "
                "without it; give --no-quotes if it is part of the text, or else --quotes."
            )
        quotes = False  # as the standard for tab-separated values has it
        notes.append("Quotation marks were read as text; --quotes lets them enclose cells.")
    reader = csv.reader(
        _lines(text),
        delimiter=separator,
        quoting=csv.QUOTE_NONE if quotes is False else csv.QUOTE_MINIMAL,
        skipinitialspace=_has_padded_quotes(text, head, separator),
        strict=True,
    )
    joined: list[int] = []
    table = under_header(path, _rows(path, reader, joined), column, str)
    if joined and quotes is None:
        if separator == "\t":
            _refuse_swallowed_cells(table)
        notes.append(
            f"Quotation marks join several lines into row {joined[0]}; "
            "--no-quotes reads them as text."
        )
    return replace(table, separator=separator, notes=notes + table.notes)


def write(table: Table, file: TextIO, separator: str, verbatim: bool) -> int:
    """Return how many cells got an apostrophe, so that a spreadsheet takes them as text."""
    # The writer quotes both kinds of line break only if its own lines end in both.
    lines = SimpleNamespace(write=lambda line: file.write(line[:-2] + os.linesep))
    writer = csv.writer(lines, delimiter=separator, lineterminator="\r\n")
    marked = 0

    def safe(text: pa.Array) -> np.ndarray:
        nonlocal marked
        if not verbatim and pc.any(formulas := _are_formulas(text)).as_py():
            marked += pc.sum(formulas).as_py()
            text = pc.if_else(formulas, pc.utf8_replace_slice(text, 0, 0, "'"), text)
        return text.to_numpy(zero_copy_only=False)

    writer.writerow(safe(pa.array(table.names)))
    columns = [table.strings(j) for j in table.cells]
    rows = rows_in_block(len(columns))
    for start in range(0, len(table.cells), rows):
        block = pa.concat_arrays([column.slice(start, rows) for column in columns])
        writer.writerows(safe(block).reshape(len(columns), -1).T.tolist())
    return marked


def _are_formulas(text: pa.Array) -> pa.Array:
    signed = pc.match_substring_regex(text, _FORMULA)
    return pc.and_not(signed, pc.match_substring_regex(text, _SIGNED_NUMBER))


def _decoded(path: Path, content: bytes, encoding: str | None) -> tuple[str, list[str]]:
    if encoding is not None:
        try:
            return content.decode(encoding).removeprefix("\ufeff"), []
        except LookupError:
            raise InputError(f"--encoding {encoding!r} is not a known text encoding.") from None
        except UnicodeError as error:
            raise InputError(f"{path} is not in the encoding {encoding!r}: {error}.") from None
    decoded = UnicodeDammit(content, user_encodings=_UNNAMED_ENCODINGS)
    text, used = decoded.unicode_markup or "", decoded.original_encoding
    expected = [*_UNNAMED_ENCODINGS, decoded.detector.sniffed_encoding]  # by a byte-order mark
    if used not in expected or "\0" in text[:10_000]:
        raise InputError(f"{path} is not CSV, TSV, xlsx or Parquet, or it needs --encoding.")
    return text, [f"Read as {used}; --encoding names another."] if used != "utf-8" else []


def _lines(text: str) -> TextIO:
    return io.StringIO(text, newline="")


def _rows(path: Path, reader: Any, joined: list[int]) -> Iterator[Row]:
    """Also puts into ``joined`` the number of the first row that takes several lines."""
    number = 1
    try:
        for row in reader:
            if reader.line_num > number and not joined:
                joined.append(number)
            yield row
            number += 1
    except csv.Error:
        raise InputError(
            f"{path}, row {number}: a quotation mark is unmatched; "
            "give --no-quotes if it is part of the cell's text."
        ) from None


def _refuse_swallowed_cells(table: Table) -> None:
    """Real cells hold line breaks, but one with a tab too is likelier to be parts of two rows."""
    for column in table.cells:
        text = table.text(column)
        if (swallowed := text.str.contains("\t") & text.str.contains("[\r\n]")).any():
            problem = "may be parts of two rows; give --no-quotes if so, or else --quotes"
            raise table.error(column, swallowed.idxmax(), problem)


def _layout(head: list[str], separator: str, column: str | None) -> _Layout:
    reader = csv.reader(head, delimiter=separator, skipinitialspace=True)
    rows = [row for row in reader if extent(row)]
    position = None if column is None else header_position(rows, column)
    widths = [len(row) for row in rows[position:]] or [1]
    width = mode(widths) if position is None else widths[0]
    evenness = widths.count(width) / len(widths) if width > 1 else 0
    return _Layout(position is not None, evenness, separator, width)


def _stray_quote(text: str, separator: str, width: int) -> int | None:
    """The line where a quotation runs past its cell, if every line with a quote is a whole row."""
    if width == 1 or '"' not in text:
        return None

    def is_whole(line: str) -> bool:
        return line.count(separator) + 1 == width

    under_titles = dropwhile(lambda pair: not is_whole(pair[1]), enumerate(_lines(text), 1))
    stray = None
    for number, line in under_titles:
        if '"' not in line:
            continue
        if not is_whole(line):
            return None
        if stray is None and _count_cells(line, separator) != width:
            stray = number
    return stray


def _count_cells(line: str, separator: str) -> int | None:
    try:
        return len(next(csv.reader([line], delimiter=separator, strict=True)))
    except csv.Error:
        return None


def _has_padded_quotes(text: str, head: list[str], separator: str) -> bool:
    """As in `name, "Smith, J."`. In any other file, a leading space is the cell's own."""
    first = next((line for line in head if separator in line), "")
    return first.count(separator) == first.count(f"{separator} ") > 0 and f'{separator} "' in text
