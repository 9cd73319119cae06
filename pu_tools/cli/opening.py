"""The first steps of every command on tables: a file, its records and labels, and the goal."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from pu_lib.decide.counts import MAX_ROWS
from pu_lib.decide.goal import Goal
from pu_lib.errors import InputError

from ..tables.header import ANY_HEADER
from ..tables.labels import Labels, no_labels, read_labels
from ..tables.overwriting import check_no_answer_is_lost
from ..tables.reading import read_table
from ..tables.records import records
from ..tables.table import Table
from ..tables.values import Values
from ..tables.writing import check_table, with_columns, write_table
from .options import Aim, Labelling, Learning, Reading


@dataclass(frozen=True)
class Opened:
    whole: Table  # every row, as it is written out again
    values: Values  # of the records alone

    @property
    def table(self) -> Table:
        return self.values.table

    def labels(self, labelling: Labelling) -> Labels:
        label, positive, negative = labelling.label, labelling.positive, labelling.negative
        if label is not None:
            return read_labels(self.values, self.whole.find(label), positive, negative)
        if (positive, negative) != (None, None):
            raise InputError("--positive and --negative need --label.")
        return no_labels(self.values)

    def check_output(
        self,
        names: list[str],
        renewable: list[str],
        out: Path | None,
        label: str | None,
        answers: str | None = None,
        copied: Mapping[str, pd.Series] | None = None,
    ) -> None:
        """Refuse now what could not, or must not, be written with columns of these names.

        ``copied`` has any column of answers that will be written, and that the table lacks in part.
        """
        new = [name for name in [*names, *(copied or ())] if name not in renewable]
        check_table(self.whole, new, out)
        check_no_answer_is_lost(out, with_columns(self.whole, pd.DataFrame(copied)), answers, label)

    def write(self, columns: Mapping[str, object], out: Path | None, verbatim: bool) -> list[str]:
        """Each of the columns has a value for each record. Returns the notes for the summary."""
        return write_table(self.whole, pd.DataFrame(columns, self.table.cells.index), out, verbatim)


def open_table(
    path: Path, column: str | None, reading: Reading, learning: Learning | None = None
) -> Opened:
    """``column`` is one that the header must name, if any is known."""
    whole = read_table(
        path,
        (column or ANY_HEADER) if reading.header else None,
        sheet=reading.sheet,
        encoding=reading.encoding,
        separator=reading.separator,
        quotes=reading.quotes,
    )
    learning = learning or Learning()
    values = Values(whole, reading.decimal, learning.missing or (), learning.day_first)
    return Opened(whole, values if reading.every_row else records(values))


def goal_for(aim: Aim, rows: int) -> Goal:
    """Refuse now what the decision on so many rows would refuse after a fit."""
    goal = Goal(**asdict(aim))
    if rows > MAX_ROWS:
        goal.utilities(np.zeros(rows))
    return goal
