"""Any library's table as a pandas one, and what kind of thing each of its columns holds."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse
from sklearn.utils import check_array

from ..errors import InputError
from ..learn.base import as_input_error
from ..rows import frame_as_pandas

Kind = Literal["numbers", "dates", "durations", "categories", "text"]

_WORDS = ("string", "bytes", "mixed", "mixed-integer", "time", "period")  # as pandas infers them
_ISO_DATE = r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d.*)?"
_SERIAL = r"[!-~]*\d[!-~]*"  # one word with a digit in it, such as C-0042
_EPOCH = pd.Timestamp(0, unit="s", tz="UTC")  # nanoseconds would reach only from 1677 to 2262
FEW_VALUES = 50  # so many can each have a column of their own


def as_table(X: Any) -> Any:
    """Any library's data frame as a pandas one, and anything else as a checked matrix."""
    X = frame_as_pandas(X)
    if not isinstance(X, pd.DataFrame):
        with as_input_error():
            return check_array(
                X, accept_sparse="csr", ensure_all_finite="allow-nan", input_name="X"
            )
    if X.empty:
        raise InputError(f"X is empty: its shape is {X.shape}.")
    return _with_plain_types(X)


def _with_plain_types(frame: pd.DataFrame) -> pd.DataFrame:
    """In Arrow's types, pandas sees no categories, and cannot turn nanoseconds into seconds."""
    frame = frame.copy(deep=False)
    for j, dtype in enumerate(frame.dtypes):
        if isinstance(dtype, pd.ArrowDtype):
            frame.isetitem(j, pa.array(frame.iloc[:, j]).to_pandas().array)
    return frame


def as_frame(table: Any) -> pd.DataFrame:
    return pd.DataFrame(table.toarray() if sparse.issparse(table) else table, copy=False)


def kinds(frame: pd.DataFrame) -> list[Kind]:
    return [
        "numbers" if dtype.kind in "biuf" else _kind(frame.iloc[:, j])
        for j, dtype in enumerate(frame.dtypes)
    ]


def _kind(column: pd.Series) -> Kind:
    inferred = pd.api.types.infer_dtype(column)
    if inferred == "categorical":
        return "categories"
    if inferred.startswith("date") or (inferred == "string" and _are_dates(column)):
        return "dates"
    if inferred.startswith("timedelta"):
        return "durations"
    if inferred == "string" and is_text(column.dropna()):
        return "text"
    return "categories" if inferred in _WORDS else "numbers"


def _are_dates(column: pd.Series) -> bool:
    """Only the ISO spelling, in which day and month cannot be confused."""
    cells = pd.Series(column.dropna().unique(), dtype=str)
    cells = cells[cells != ""]
    if cells.empty or not cells.str.fullmatch(_ISO_DATE).all():
        return False
    return bool(pd.to_datetime(cells, format="ISO8601", utc=True, errors="coerce").notna().all())


def is_text(cells: pd.Series) -> bool:
    """Cells that seldom repeat, or many different phrases. Serial numbers are only names."""
    distinct = pd.Series(cells.unique(), dtype=str)
    if distinct.str.fullmatch(_SERIAL).mean() > 0.5:
        return False
    many_phrases = len(distinct) > FEW_VALUES and distinct.str.contains(" ").mean() > 0.5
    return bool(many_phrases or len(distinct) > len(cells) / 2)


def quantities(frame: pd.DataFrame, trained_as: Sequence[Kind]) -> np.ndarray:
    """Columns of numbers, dates and durations as floats, with times in seconds."""
    if set(trained_as) <= {"numbers"} and all(dtype.kind in "biuf" for dtype in frame.dtypes):
        return frame.to_numpy(float, na_value=np.nan)
    return np.column_stack([_quantity(frame.iloc[:, j], kind) for j, kind in enumerate(trained_as)])


def _quantity(column: pd.Series, kind: Kind) -> np.ndarray:
    if column.isna().all() or (kind == "dates" and (column.dropna() == "").all()):
        return np.full(len(column), np.nan)
    found = _kind(column)
    if found != kind and {found, kind} & {"dates", "durations"}:
        raise InputError(
            f"The column {column.name!r} held {kind} in training, but now has type {column.dtype}."
        )
    if kind == "dates":
        column = pd.to_datetime(column, format="ISO8601", utc=True) - _EPOCH
    if kind != "numbers":
        column = pd.to_timedelta(column).dt.total_seconds()
    try:
        return column.to_numpy(float, na_value=np.nan)
    except (ValueError, TypeError) as error:
        raise InputError(f"The column {column.name!r} should hold numbers: {error}") from None


def calendar(seconds: np.ndarray) -> np.ndarray:
    """The hour, the weekday, and the day of the month and of the year, in UTC."""
    time = pd.to_datetime(np.floor(seconds), unit="s")
    return np.column_stack([time.hour, time.day_of_week, time.day, time.day_of_year])
