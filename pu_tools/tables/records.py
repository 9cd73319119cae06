"""Which rows are records. The others are still written out, but get no probability or decision."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd

from .table import Table, normal, row_numbers
from .values import Values

_TOTAL = r"(grand )?totals?\b.*|(sum|average|mean):?"
_PHRASE = r"(?=.*[^\W\d])(?=.* ).*|\W{3,}"  # several words, or a rule such as ----
_MOST_NOTES = 5
_ROUNDING = 0.005  # how far, relatively, a printed total may be from the true one


def records(values: Values) -> Values:
    """Without the copies of the header, the notes under the table, and a total that adds up."""
    table = values.table
    notes = list(table.notes)
    rest = table.part(~_repeats_the_header(table))
    rest = rest.part(slice(len(rest.cells) - _count_notes(rest)))
    while heading := _total_heading(rest):
        if not _adds_up(replace(values, table=rest)):
            row = rest.cells.index[-1]
            notes.append(f"Row {row} says {heading!r} but does not add up, so it was read as data.")
            break
        rest = rest.part(slice(-1))
    if len(aside := table.cells.index.difference(rest.cells.index)):
        notes.append(
            f"Passed through as a repeated header, a total or a note: row {row_numbers(aside)}; "
            "--every-row reads it as data."
        )
    return replace(values, table=replace(rest, notes=notes))


def _repeats_the_header(table: Table) -> np.ndarray:
    """A copy may stop short, as it does once a command has added columns to the table.

    But it must reach a real name: data can equal the 1, 2, ... that stand for a missing header.
    """
    first_name = next((j for j, name in enumerate(table.names) if name != str(j + 1)), None)
    if first_name is None:
        return np.zeros(len(table.cells), bool)
    same = np.ones(len(table.cells), bool)
    for column, name in enumerate(table.names):
        allowed = [name] if column <= max(first_name, 1) else [name, ""]
        same &= table.text(column).isin(allowed).to_numpy()
        if not same.any():
            break
    return same


def _count_notes(table: Table) -> int:
    """The last rows that hold one phrase and nothing else, if no row above is so bare."""
    count = 0
    while count < min(_MOST_NOTES, len(table.cells) - 1):
        filled = list(islice(filter(None, _row(table, -1 - count)), 2))
        if len(filled) != 1 or not re.fullmatch(_PHRASE, filled[0]):
            break
        count += 1
    if count:
        above = table.part(slice(-count))
        filled_cells = np.sum([above.text(j).str.strip() != "" for j in above.cells], axis=0)
        if filled_cells.min() < 2:
            return 0
    return count


def _total_heading(table: Table) -> str | None:
    """The word that begins the last row, if it is one for a total and no row above has it."""
    if len(table.cells) < 2:
        return None
    for column, word in enumerate(_row(table, -1)):
        if word:
            is_total = re.fullmatch(_TOTAL, word)
            return word if is_total and Values(table).words(column).eq(word).sum() == 1 else None
    return None


def _adds_up(values: Values) -> bool:
    """Whether most numbers in the last row are the sums, or the means, of those above them."""
    given = [j for j, word in enumerate(_row(values.table, -1)) if re.search(r"\d", word)]
    numbers = pd.DataFrame({j: values.numbers(j) for j in given}, values.table.cells.index)
    last = numbers.iloc[-1].dropna()
    above = numbers[last.index].iloc[:-1]
    return any(
        2 * np.isclose(last, total, rtol=_ROUNDING).sum() > len(last)
        for total in (above.sum(), above.mean())
    )


def _row(table: Table, position: int) -> Iterator[str]:
    row = table.part([position])
    return (normal(row.text(column).item()) for column in row.cells)
