"""Which columns the model may learn from, and the frame that it gets."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pu_lib.errors import InputError

from .groups import fingerprints, group_numbers, repeating_identifiers
from .kinds import Column, Kind, read_column, read_column_like
from .labels import Labels
from .leaks import gives_the_label_away, is_filled_in_later
from .stack import Stack
from .table import Table, listed, normal

_IDENTIFIER = "identifier"
_MOST_SHOWN = 12


@dataclass(frozen=True)
class Choices:
    """What the user has said of the columns, by their positions."""

    ignored: Collection[int] = ()
    kept: Collection[int] = ()
    categories: Collection[int] = ()
    group: int | None = None
    find_group: bool = True


@dataclass(frozen=True)
class Features:
    """The columns in use, by their positions in the table and in the order of their names."""

    table: Table
    columns: dict[int, Column]
    identifiers: dict[int, Column]
    groups: np.ndarray | None
    notes: list[str]

    @property
    def sources(self) -> list[int]:
        """For each column of the frame, the table's column that it came from."""
        return [j for j, column in self.columns.items() for _ in column.parts]

    def order(self, *keys: np.ndarray) -> np.ndarray:
        """The rows in an order that only their content decides. ``keys`` tell copies apart."""
        names = [column.codes for column in self.identifiers.values()]
        return np.lexsort([*names, *keys, fingerprints(self.columns.values())])

    def frame(self, other: Stack | None = None) -> pd.DataFrame:
        """Floats, datetimes, categories and text, of these rows or of another table's."""
        frame = {}
        for j, column in self.columns.items():
            parts = column.parts if other is None else _parts_like(column, other, j)
            name = self.table.names[j] or f"column {j + 1}"
            for part, kind in zip(parts, (column.kind, Kind.CATEGORY), strict=False):
                while name in frame:
                    name += "'"
                frame[name] = part.astype("category") if kind is Kind.CATEGORY else part
                name += " (words)"
        return pd.DataFrame(frame)


def features(
    stack: Stack, positions: Collection[int], labels: Labels, choices: Choices
) -> Features:
    """Read these columns, find any that groups the rows, and leave out those that would mislead."""
    table = stack.first.table
    by_name = sorted(positions, key=lambda j: normal(table.names[j]))  # so that order is no matter
    wanted = [j for j in by_name if j not in choices.ignored]
    columns = {j: read_column(stack, j, as_codes=j in choices.categories) for j in wanted}
    reasons = {j: _reason_to_leave_out(columns[j], labels) for j in wanted if j not in choices.kept}
    usable = {j: columns[j] for j in wanted if not reasons.get(j)}

    grouping = _grouping(stack, by_name, columns, usable, labels, choices)
    for j in grouping:
        if j in reasons and (j == choices.group or columns[j].is_naming):
            reasons[j] = _IDENTIFIER
    used = {j: column for j, column in usable.items() if not reasons.get(j)}
    left_out = _left_out(table, reasons)
    if not used:
        raise InputError(f"{table.path} has no column to learn from. {left_out}".strip())
    for j, column in used.items():
        _check_readable(column, stack, j)

    notes, groups = [*_used(table, used), *filter(None, [left_out])], None
    if grouping:
        j, evidence = next(iter(grouping.items()))
        identifier = read_column(stack, j, as_codes=True)  # as floats, long ones would merge
        groups = group_numbers(identifier, used.values())
        notes.append(
            f"Rows with the same {table.names[j]!r} are one group ({groups.max() + 1:,} groups)"
            + (evidence and f", since they share their {evidence}; --no-group undoes that")
            + "."
        )
    identifiers = {j: columns[j] for j, reason in reasons.items() if reason == _IDENTIFIER}
    return Features(table, used, identifiers, groups, notes)


def _reason_to_leave_out(column: Column, labels: Labels) -> str | None:
    if column.remarks is None and len(column.counts) + (column.codes < 0).any() < 2:
        return "constant" if len(column.counts) else "empty"
    if column.is_identifier:
        return _IDENTIFIER
    if gives_the_label_away(column, labels):
        return "gives the label away"
    if is_filled_in_later(column, labels.looked_at):
        return "filled in only for rows that were looked at"
    return column.doubt


def _grouping(
    stack: Stack,
    positions: list[int],
    columns: dict[int, Column],
    usable: dict[int, Column],
    labels: Labels,
    choices: Choices,
) -> dict[int, str]:
    """An ignored column is no feature, but its rows still belong together."""
    if choices.group is not None:
        return {choices.group: ""}
    if not choices.find_group:
        return {}
    candidates = {
        j: columns.get(j) or read_column(stack, j, as_codes=True)
        for j in positions
        if j not in choices.kept
    }
    return repeating_identifiers(candidates, usable, labels)


def _check_readable(column: Column, stack: Stack, j: int) -> None:
    if column.doubt:
        raise InputError(f"{stack.first.table.place(j)}: {column.doubt}.")
    if column.strays:
        remedy = "correct it, or use --missing, --category or --ignore"
        raise stack.error(j, column.strays[0], f"is not a usable number, unlike the rest; {remedy}")


def _parts_like(model: Column, other: Stack, j: int) -> list[pd.Series]:
    """Refuse a word in place of a number or a date, unless the model has met such words there."""
    column = read_column_like(model, other, j)
    if column.doubt:
        raise InputError(f"{other.first.table.place(j)}: {column.doubt}.")
    remarks = (
        pd.Series(None, column.values.index, str) if column.remarks is None else column.remarks
    )
    if model.remarks is not None:
        return [column.values, remarks]
    if (unread := remarks.notna() & column.values.isna()).any():
        problem = f"does not fit a column of {model.kind}; correct it, or use --missing"
        raise other.error(j, unread.idxmax(), problem)
    return [column.values]


def _used(table: Table, columns: dict[int, Column]) -> list[str]:
    notes = []
    for kind in Kind:
        if names := [table.names[j] for j in sorted(columns) if columns[j].kind is kind]:
            notes.append(f"Columns used as {kind} ({len(names):,}): {listed(names)}.")
    for j, column in columns.items():
        if column.remarks is not None:
            name, remarks = table.names[j], listed(column.remarks.value_counts().index, 5)
            notes.append(
                f"Read {name!r} as {column.kind}, with {remarks} as categories beside them."
            )
    return notes


def _left_out(table: Table, reasons: dict[int, str | None]) -> str:
    """At most a dozen for each reason, so that a leak is not lost among constant columns."""
    by_reason = defaultdict(list)
    for j in sorted(reasons):
        if reasons[j]:
            by_reason[reasons[j]].append(f"{table.names[j] or j + 1!r} ({reasons[j]})")
    shown = []
    for reason, named in by_reason.items():
        shown += named[:_MOST_SHOWN]
        if len(named) > _MOST_SHOWN:
            shown.append(f"{len(named) - _MOST_SHOWN:,} more ({reason})")
    return f"Left out: {', '.join(shown)}. --keep COLUMN uses one anyway." if shown else ""
