"""From a CSV, TSV, xlsx or Parquet file to a table."""

from pathlib import Path

from pu_lib.errors import InputError

from .formats import delimited, parquet, workbook
from .table import Table


def read_table(
    path: Path,
    column: str | None,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    quotes: bool | None = None,
) -> Table:
    """Read the table whose header names ``column``, or, if that is None, one with no header.

    The file's first bytes tell its format.
    """
    separator = "\t" if separator in ("tab", r"\t") else separator
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise InputError(f"--separator must be one character, or 'tab'; got {separator!r}.")
    content = path.read_bytes()
    if not content:
        raise InputError(f"{path} is empty.")
    if content.startswith(b"PAR1"):
        return parquet.read(path, content)
    if content.startswith(b"PK\x03\x04"):
        return workbook.read(path, content, column, sheet)
    return delimited.read(path, content, column, encoding, separator, quotes)
