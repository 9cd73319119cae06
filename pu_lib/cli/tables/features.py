"""Which columns the model may learn from."""

import re

import numpy as np
import pandas as pd

from .reading import normal
from .values import Cells

_ID_NAME = r"(^|[^a-z])(id|no|nr|num|number|index|row|key|#)\.?$|^(unnamed.*)?$|^__index"
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = (
    rf"(?:[a-z]+,? )?(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|\d\d?[a-z.]*[- ]{_MONTH}.? ?\d\d+"
    rf"|{_MONTH}\.? \d\d?[a-z]*,? \d{{4}})(?:,?[ t]\d.*)?|\d\d?:\d\d.*"
)
_FEW_VALUES = 20


def features(
    cells: Cells, columns: list[int], labelled: np.ndarray, keep: list[int]
) -> tuple[pd.DataFrame, list[str]]:
    """Numbers and categories for the model, and a note on each column that was left out."""
    kept, left_out = {}, []
    for column in columns:
        name = cells.table.names[column]
        values = _values(cells, column)
        if column not in keep and (reason := _unusable(name, values, labelled)):
            left_out.append(f"{name or column + 1!r} ({reason})")
        else:
            kept[column] = values
    if not kept:
        raise ValueError(
            f"{cells.table.path} has no column to learn from"
            + (f"; left out: {', '.join(left_out)}." if left_out else ".")
        )
    by_name = sorted(kept, key=lambda column: normal(cells.table.names[column]))
    return pd.DataFrame(kept)[by_name], left_out  # so that the columns' order does not matter


def _values(cells: Cells, column: int) -> pd.Series:
    words = cells.words(column)
    words = words.str.replace(r"([a-z])\.$", r"\1", regex=True)  # "North." is "North"
    sample = words.dropna().head(2000)
    if sample.str.fullmatch(r"0\d+").any() and sample.str.fullmatch(r"\d+").all():
        return words  # codes such as 007
    if sample.str.contains(r"\d").sum() < len(sample) / 2:
        return words
    numbers = cells.numbers(column)
    stray = words.notna() & ~(numbers.abs() < 1e50)
    if not stray.any():
        return numbers
    if stray.sum() > words.count() / 5 or words.nunique() <= _FEW_VALUES:
        return words
    problem = "is not a usable number, unlike the rest; correct it, or use --missing or --ignore"
    raise cells.table.error(column, stray.idxmax(), problem)


def _unusable(name: str, values: pd.Series, labelled: np.ndarray) -> str | None:
    present, distinct = values.dropna(), values.nunique()
    if values.nunique(dropna=False) < 2:
        return "constant" if distinct else "empty"
    if values.dtype.kind == "f":
        if _is_counter(name, present):
            return "identifier"
    elif present.head(2000).str.fullmatch(_DATE).mean() > 0.8:
        return "date"
    elif present.str.count(" ").mean() >= 3 and distinct > min(_FEW_VALUES, len(present) / 10):
        return "free text"
    elif distinct > max(len(present) / 2, min(_FEW_VALUES, len(values) - 1)):
        return "identifier or free text"
    return "gives the label away" if _separates(values, labelled) else None


def _is_counter(name: str, values: pd.Series) -> bool:
    """Whole numbers that name the rows or follow their order."""
    if len(values) < 5 or (values % 1).any():
        return False
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower().strip()
    if re.search(_ID_NAME, spaced) and values.nunique() > min(len(values) / 3, 100):
        return True
    if values.nunique() < 0.95 * len(values):
        return False
    ordered = abs(np.sign(np.diff(values)).mean()) > 0.8
    return bool(ordered or values.max() - values.min() < 2 * len(values))


def _separates(values: pd.Series, labelled: np.ndarray) -> bool:
    """Hidden positives look like labelled ones, so no honest column splits the two perfectly."""
    ours, theirs = values[labelled], values[~labelled]
    if min(len(ours), len(theirs)) < 10:
        return False
    if values.dtype.kind != "f" or values.nunique() <= 2:
        return not ours.isin(theirs).any()
    if ours.isna().any() and theirs.isna().any():
        return False
    return not (ours.min() <= theirs.max() and theirs.min() <= ours.max())
