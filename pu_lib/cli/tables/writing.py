"""Writing a table back, with its cells as they came and new columns on the right."""

import csv
import datetime
import io
import os
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TextIO

import numpy as np
import pandas as pd

from ...files import replacing
from .reading import Table, normal

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")


def check_outputs(source: Path, out: Path | None, report: Path | None = None) -> None:
    """Refuse, before any work, a file that cannot or must not be written."""
    if out and out.suffix.lower() not in SUFFIXES:
        raise ValueError(f"--out must end in one of {', '.join(SUFFIXES)}; got {out}.")
    if out and report and out.resolve() == report.resolve():
        raise ValueError("--out and --report name the same file.")
    for path in filter(None, (out, report)):
        if path.exists() and (path.is_dir() or path.samefile(source)):
            what = "a folder" if path.is_dir() else "the input, which is never overwritten"
            raise ValueError(f"{path} is {what}.")
        if not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
            raise ValueError(f"{path} cannot be written: its folder is missing or read-only.")


def new_names(table: Table, prefix: str, *names: str) -> list[str]:
    for name in names:
        if normal(prefix + name) in map(normal, table.names):
            raise ValueError(
                f"{table.path} already has a column {prefix + name!r}; "
                "give the new columns another name with --prefix."
            )
    return [prefix + name for name in names]


def write_table(table: Table, added: dict[str, np.ndarray], out: Path | None) -> None:
    """To ``out``, in the format of its suffix, or as comma-separated text to standard output."""
    names = [*table.names, *added]
    cells = pd.concat([table.cells, pd.DataFrame(added, table.cells.index)], axis=1)
    if out is None:
        sys.stdout.reconfigure(encoding="utf-8", newline="")  # type: ignore[union-attr]
        _write_text(sys.stdout, names, cells, ",")
        sys.stdout.flush()
        return
    suffix = out.suffix.lower()
    with replacing(out) as scratch:
        if suffix == ".xlsx":
            _write_xlsx(scratch, names, cells, typed=table.separator is None)
        elif suffix == ".parquet":
            _write_parquet(scratch, names, cells)
        else:
            with scratch.open("w", encoding="utf-8", newline="") as file:
                _write_text(file, names, cells, "," if suffix == ".csv" else "\t")


def _rows(cells: pd.DataFrame) -> Iterator[Sequence[Any]]:
    for start in range(0, len(cells), 20_000):
        block = cells.iloc[start : start + 20_000]
        yield from block.astype(object).where(block.notna(), None).to_numpy().tolist()


def _write_text(file: TextIO, names: list[str], cells: pd.DataFrame, separator: str) -> None:
    # The writer quotes both kinds of line break only if its own lines end in both.
    lines = SimpleNamespace(write=lambda line: file.write(line[:-2] + os.linesep))
    writer = csv.writer(lines, delimiter=separator, lineterminator="\r\n")
    writer.writerow(names)
    writer.writerows(_rows(cells))


def _write_parquet(path: Path, names: list[str], cells: pd.DataFrame) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    def array(column: pd.Series) -> pa.Array:
        try:
            return pa.array(column)
        except pa.ArrowException:  # a spreadsheet's column of mixed types
            return pa.array(column.astype(str))

    pq.write_table(pa.table([array(column) for _, column in cells.items()], names), path)


def _write_xlsx(path: Path, names: list[str], cells: pd.DataFrame, typed: bool) -> None:
    import xlsxwriter

    if len(cells) >= 2**20 or len(names) > 2**14:
        raise ValueError("The table is too large for an xlsx sheet; write CSV or Parquet.")
    with tempfile.TemporaryDirectory() as folder:
        book = xlsxwriter.Workbook(
            content := io.BytesIO(), {"constant_memory": True, "tmpdir": folder}
        )
        sheet = book.add_worksheet()
        formats = {
            datetime.datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
            datetime.date: book.add_format({"num_format": "yyyy-mm-dd"}),
        }
        rows = _rows(cells) if typed else (map(_number_if_exact, row) for row in _rows(cells))
        for i, row in enumerate(chain([names], rows)):
            for j, cell in enumerate(row):
                if type(cell) in formats and not getattr(cell, "tzinfo", None):
                    sheet.write_datetime(i, j, cell, formats[type(cell)])
                elif isinstance(cell, int | float) and abs(cell) < (
                    1e15 if isinstance(cell, int) else np.inf
                ):
                    sheet.write(i, j, cell)
                elif cell is not None and cell != "" and sheet.write_string(i, j, str(cell)):
                    raise ValueError(f"Column {names[j]!r} has text too long for an xlsx cell.")
        book.close()
    path.write_bytes(content.getvalue())


def _number_if_exact(cell: Any) -> Any:
    """A text file's cell becomes a number only if it reads back the same."""
    text = str(cell)
    exact = len(text) <= 15 and re.fullmatch(r"0|-?[1-9]\d{0,10}|-?(0|[1-9]\d*)\.\d*[1-9]", text)
    return float(cell) if exact else cell
