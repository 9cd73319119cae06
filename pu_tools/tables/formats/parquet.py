"""Parquet files."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from pu_lib.errors import InputError

from ..table import Table


def read(path: Path, content: bytes) -> Table:
    # This has pandas register its own types. Otherwise a month would be read as a number.
    pa.array(pd.array([], "period[D]"))
    try:
        arrow = pq.ParquetFile(pa.BufferReader(content)).read()
        arrow.validate(full=True)
    except (pa.ArrowException, OSError, UnicodeError):
        raise InputError(f"{path} is not a Parquet file, or is damaged.") from None
    columns = {j: pd.arrays.ArrowExtensionArray(cells) for j, cells in enumerate(arrow.columns)}
    return Table(path, arrow.column_names, pd.DataFrame(columns, range(1, len(arrow) + 1)))


def write(table: Table, path: Path) -> None:
    columns = [_array(table, column) for column in table.cells]
    pq.write_table(pa.table(columns, table.names), path)


def _array(table: Table, column: int) -> pa.Array:
    """A Parquet column has one type, so a sheet's column of several becomes text."""
    cells = table.cells[column]
    if cells.dtype == object and not _has_one_type(cells.dropna()):
        cells = table.text(column).where(cells.notna())
    return pa.array(cells)


def _has_one_type(cells: pd.Series) -> bool:
    """Whole numbers go with fractions, as long as a float holds them exactly."""
    kinds = set(map(type, cells))
    if int in kinds:
        return kinds <= {int, float} and cells.abs().max() <= 2**53
    return len(kinds) <= 1
