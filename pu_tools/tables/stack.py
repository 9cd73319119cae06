"""The rows of several files that have the same columns, read as those of one table."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pu_lib.errors import InputError

from .table import Table, listed, normal
from .values import Values


@dataclass(frozen=True)
class Stack:
    """Rows count from 0 through all the files. Each file keeps its own way of writing numbers."""

    files: Sequence[Values]

    @property
    def first(self) -> Values:
        return self.files[0]

    def words(self, column: int) -> pd.Series:
        return pd.concat([file.words(column) for file in self.files], ignore_index=True)

    def plain_numbers(self, column: int) -> np.ndarray | None:
        parts = [file.plain_numbers(column) for file in self.files]
        plain = [part for part in parts if part is not None]
        return np.concatenate(plain) if len(plain) == len(parts) else None

    def numbers(self, column: int, words: pd.Series) -> pd.Series:
        parts = [file.numbers(column, part) for file, part in self.split(words)]
        return pd.concat(parts, ignore_index=True)

    def split(self, cells: pd.Series) -> Iterator[tuple[Values, pd.Series]]:
        """Each file with its share of the cells, under its own row numbers."""
        for file in self.files:
            rows = file.table.cells.index
            yield file, cells.iloc[: len(rows)].set_axis(rows)
            cells = cells.iloc[len(rows) :]

    def error(self, column: int, row: int, problem: str) -> InputError:
        for table in (file.table for file in self.files):
            if row < len(table.cells):
                break
            row -= len(table.cells)
        return table.error(column, table.cells.index[row], problem)


def arranged_like(model: Table, other: Values, needed: Collection[int]) -> Values:
    """``other`` with the columns of ``model``, by name. Those that are not needed are blank."""
    table = other.table
    found = list(map(matching_columns(model, table).get, model.cells))
    if lacking := [model.names[j] for j in needed if found[j] is None]:
        raise InputError(
            f"{table.path} lacks {listed(lacking)}, which {model.path} has; its columns are "
            f"{listed(table.names)}. Give the columns the same names, or use --ignore."
        )
    blank = pd.Series("", table.cells.index, str)
    cells = {j: blank if k is None else table.cells[k] for j, k in enumerate(found)}
    names = [
        own if k is None else table.names[k] for own, k in zip(model.names, found, strict=True)
    ]
    return replace(other, table=replace(table, names=names, cells=pd.DataFrame(cells, copy=False)))


def matching_columns(table: Table, other: Table) -> dict[int, int]:
    """For each column of ``table`` that ``other`` has too, where it has it."""
    theirs = _positions(other)
    return {j: theirs[key] for key, j in _positions(table).items() if key in theirs}


def names_only_in(table: Table, other: Table) -> list[str]:
    shared = matching_columns(table, other)
    return [name for j, name in enumerate(table.names) if j not in shared]


def _positions(table: Table) -> dict[tuple[str, int], int]:
    """Where each column is, by its name and by how many of that name came before it."""
    positions, seen = {}, Counter[str]()
    for j, name in enumerate(map(normal, table.names)):
        positions[name, seen[name]] = j
        seen[name] += 1
    return positions
