"""Writing a table back, with its cells as they came and new columns on the right."""

import os
import sys
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from pu_lib.errors import InputError
from pu_lib.files import replacing

from .formats import delimited, parquet, workbook
from .table import Table, normal

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")
_REPORT_SUFFIXES = (".html", ".htm")


def check_outputs(
    inputs: Sequence[Path | None], out: Path | None, report: Path | None = None
) -> None:
    """Refuse, before any work, a file that cannot or must not be written."""
    sources = list(filter(None, inputs))
    if out:
        _check_output(sources, out, "--out", _TABLE_SUFFIXES)
    if report:
        _check_output(sources, report, "--report", _REPORT_SUFFIXES)


def check_table(table: Table, added: list[str], out: Path | None) -> None:
    """Refuse, before any work, a table that cannot go to ``out`` with these new columns."""
    for name in added:
        if not name.isprintable():
            raise InputError(f"--prefix must be printable text, but gives {name!r}.")
        if normal(name) in map(normal, table.names):
            raise InputError(
                f"{table.path} already has a column {name!r}; "
                "give the new columns another name with --prefix."
            )
    if out and out.suffix.lower() == ".xlsx":
        workbook.check(table, len(added))


def write_table(table: Table, added: pd.DataFrame, out: Path | None, verbatim: bool) -> list[str]:
    """Write to ``out``, in the format of its suffix, or as CSV to standard output.

    ``added`` is indexed by row number, and is blank for the rows that it lacks. A column of it that
    has the name of one in the table takes its place. Returns the notes for the summary.
    """
    table = with_columns(table, added)
    if out is None:
        sys.stdout.reconfigure(encoding="utf-8", newline="")  # type: ignore[union-attr]
        marked = delimited.write(table, sys.stdout, ",", verbatim)
        sys.stdout.flush()
    else:
        with replacing(out) as scratch:
            marked = _write_file(table, scratch, out.suffix.lower(), verbatim)
    note = (
        f"Cells that a spreadsheet would run as formulas got a leading apostrophe ({marked:,}); "
        "--verbatim leaves them."
    )
    return [note] if marked else []


def with_columns(table: Table, added: pd.DataFrame) -> Table:
    names, cells = list(table.names), table.cells.copy(deep=False)
    for name, column in added.items():
        if name not in names:
            names.append(name)
        if isinstance(column.dtype, np.dtype):  # Arrow's whole numbers can have gaps
            column = column.astype(f"{column.dtype}[pyarrow]")
        column = column.reindex(cells.index, fill_value="" if column.dtype == "str" else None)
        with warnings.catch_warnings(action="ignore", category=pd.errors.PerformanceWarning):
            cells[names.index(name)] = column
    return replace(table, names=names, cells=cells)


def _check_output(
    sources: Sequence[Path], path: Path, option: str, suffixes: tuple[str, ...]
) -> None:
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{option} must end in one of {', '.join(suffixes)}; got {path}.")
    target = Path(os.path.realpath(path))
    if not (target.parent.is_dir() and os.access(target.parent, os.W_OK)):
        raise InputError(f"{path} cannot be written: its folder is missing or read-only.")
    if target.exists() and any(map(target.samefile, sources)):
        raise InputError(f"{path} is an input, which is never overwritten.")
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise InputError(f"{path} cannot be written: it is read-only, or not an ordinary file.")


def _write_file(table: Table, path: Path, suffix: str, verbatim: bool) -> int:
    """Return how many cells got an apostrophe."""
    if suffix == ".xlsx":
        workbook.write(table, path)
        return 0
    if suffix == ".parquet":
        parquet.write(table, path)
        return 0
    with path.open("w", encoding="utf-8", newline="") as file:
        return delimited.write(table, file, "," if suffix == ".csv" else "\t", verbatim)
