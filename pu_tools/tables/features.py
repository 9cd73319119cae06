"""Which columns the model may learn from."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from pu_lib.errors import InputError

from .kinds import Column, Kind, read_column
from .labels import Labels
from .table import listed, normal
from .values import Values

_UNMODELLED = {Kind.DATE: "date", Kind.TEXT: "identifier or free text"}
_SERIAL_DIGITS = 8  # map coordinates in metres have up to seven
_FEWEST_ROWS = 10  # on each side, for a split to be more than chance
_STRAY_SHARE = 0.05  # of the smaller side: so many cells may disagree with a leak


def features(
    values: Values,
    columns: list[int],
    labels: Labels,
    keep: Collection[int] = (),
    categories: Collection[int] = (),
) -> tuple[pd.DataFrame, list[str]]:
    """Numbers and categories for the model, and the notes on them for the summary."""
    table = values.table
    kept, left_out, notes = {}, [], []
    for j in columns:
        name, column = table.names[j], read_column(values, j, as_codes=j in categories)
        if j not in keep and (reason := _reason_to_leave_out(column, labels)):
            left_out.append(f"{name or j + 1!r} ({reason})")
            continue
        if column.strays:
            remedy = "correct it, or use --missing, --category or --ignore"
            raise table.error(
                j, column.strays[0], f"is not a usable number, unlike the rest; {remedy}"
            )
        kept[j] = column
        if column.remarks is not None:
            remarks = listed(column.remarks.value_counts().index, 5)
            notes.append(f"Read {name!r} as numbers, with {remarks} as categories beside them.")
    if not kept:
        reasons = f"; left out: {', '.join(left_out)}" if left_out else ""
        raise InputError(f"{table.path} has no column to learn from{reasons}.")

    numbers = [table.names[j] for j in kept if kept[j].kind is Kind.NUMBER]
    words = [table.names[j] for j in kept if kept[j].kind is not Kind.NUMBER]
    for kind, names in ("numbers", numbers), ("categories", words):
        if names:
            notes.append(f"Columns used as {kind} ({len(names):,}): {listed(names)}.")
    if left_out:
        notes.append(f"Left out: {', '.join(left_out)}. --keep COLUMN uses one anyway.")
    by_name = sorted(kept, key=lambda j: normal(table.names[j]))  # so that order does not matter
    parts = [part for j in by_name for part in _parts(kept[j])]
    X = pd.concat(parts, axis=1, ignore_index=True)
    X.attrs["sources"] = [j for j in by_name for _ in _parts(kept[j])]
    return X, notes


def _parts(column: Column) -> list[pd.Series]:
    return [part for part in (column.values, column.remarks) if part is not None]


def _reason_to_leave_out(column: Column, labels: Labels) -> str | None:
    if all(part.nunique(dropna=False) < 2 for part in _parts(column)):
        return "constant" if column.values.count() else "empty"
    if column.kind in _UNMODELLED:
        return _UNMODELLED[column.kind]
    if column.kind is Kind.NUMBER and _names_the_rows(column.values.dropna()):
        return "identifier"
    if any(_gives_away(part, labels) for part in _parts(column)):
        return "gives the label away"
    return None


def _names_the_rows(numbers: pd.Series) -> bool:
    """Whole numbers, one for each row, that count up in some order or are all as long."""
    if len(numbers) < 5 or (numbers % 1).any() or numbers.nunique() < 0.95 * len(numbers):
        return False
    steps = np.diff(np.unique(numbers))
    # Measurements that lay this close together would also repeat.
    dense = len(numbers) >= 20 and steps.mean() < 2
    digits = np.floor(np.log10(numbers.clip(lower=1))) + 1
    serial = digits.min() == digits.max() >= _SERIAL_DIGITS
    return bool(dense or serial or np.ptp(steps) == 0)


def _gives_away(values: pd.Series, labels: Labels) -> bool:
    """Hidden positives look like labelled ones, so no honest column splits the two sides."""
    labelled, unlabeled = values[labels.positive], values[labels.unlabeled]
    smaller = min(len(labelled), len(unlabeled))
    if smaller < _FEWEST_ROWS:
        return False
    few = max(1, int(_STRAY_SHARE * smaller))
    if values.dtype.kind == "f":
        ours, theirs = (side.fillna(np.inf).to_numpy() for side in (labelled, unlabeled))
        if min(_count_among(ours, theirs, few), _count_among(theirs, ours, few)) <= few:
            return True
        if values.nunique() > smaller:  # too many to be codes
            return False
    sides = [side.value_counts(dropna=False) for side in (labelled, unlabeled)]
    outvoted = pd.concat(sides, axis=1).fillna(0).min(axis=1)
    return bool(outvoted.sum() <= few)


def _count_among(side: np.ndarray, others: np.ndarray, few: int) -> int:
    """How many of ``others`` lie in the range of ``side``, less a ``few`` at each end."""
    low, high = np.sort(side)[[few, -1 - few]]
    return int(((low <= others) & (others <= high)).sum())
