"""From a table with text, gaps and wild scales to a dense matrix in which distances make sense."""

from collections.abc import Iterator
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse
from sklearn import config_context
from sklearn.decomposition import TruncatedSVD
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, OneHotEncoder, StandardScaler
from sklearn.utils import check_array, gen_batches

from ..errors import InputError
from ..learn.base import as_input_error, check_magnitude
from .categories import Categories

_MAX_CATEGORIES = 50  # the rarer ones of a column are pooled
_MAX_SPARSE, _COMPONENTS = 500, 100  # wider sparse input is reduced to its leading directions
_CATEGORICAL = ("string", "bytes", "categorical", "mixed", "mixed-integer", "time", "period")
_EPOCH = pd.Timestamp(0, unit="s", tz="UTC")  # nanoseconds would reach only from 1677 to 2262


def as_table(X: Any) -> Any:
    """Any library's data frame as a pandas one, and anything else as a checked matrix."""
    if not isinstance(X, pd.DataFrame) and nw.dependencies.is_into_dataframe(X):
        X = nw.from_native(X, eager_only=True).to_pandas()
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


def take(table: Any, rows: Any) -> Any:
    return table.iloc[rows] if isinstance(table, pd.DataFrame) else table[rows]


class Encoder:
    """Learns the columns' kinds from a table, and the rest from some of its rows. Call it on any."""

    @config_context(transform_output="default")
    def __init__(self, table: Any, rows: np.ndarray) -> None:
        self.categories: dict[int, Categories] = {}  # by the column's position
        self.quantities: dict[int, str] = {}  # likewise: "numbers", "dates" or "durations"
        if isinstance(table, pd.DataFrame):
            for j, (_, column) in enumerate(table.items()):
                if pd.api.types.infer_dtype(column) in _CATEGORICAL:
                    self.categories[j] = Categories(column)
                else:
                    self.quantities[j] = _kind_of_quantity(column)

        X = take(table, rows)
        if self.categories:
            self.one_hot = OneHotEncoder(
                handle_unknown="infrequent_if_exist",
                min_frequency=3,
                max_categories=_MAX_CATEGORIES,
                sparse_output=False,
            ).fit(self._words(X))
        self.reduction = None
        if sparse.issparse(X) and X.shape[1] > _MAX_SPARSE:
            svd = TruncatedSVD(min(_COMPONENTS, X.shape[0]), random_state=0)
            with np.errstate(invalid="ignore"):  # its share of explained variance can be 0/0
                self.reduction = make_pipeline(MaxAbsScaler(), svd).fit(X)

        numbers = self._numbers(X)
        imputer = SimpleImputer(strategy="median", keep_empty_features=True).fit(numbers)
        self.gappy = np.isnan(numbers).any(axis=0)
        self.centre = imputer.statistics_
        spread = np.abs(imputer.transform(numbers) - self.centre).mean(axis=0)
        self.spread = np.where(spread > 1e-100, spread, np.inf)  # a constant column is ignored
        self.scaler = StandardScaler().fit(self._tamed(numbers))

    @config_context(transform_output="default")
    def __call__(self, X: Any) -> np.ndarray:
        numbers = self._numbers(X)
        parts = [self.scaler.transform(self._tamed(numbers)), np.isnan(numbers[:, self.gappy])]
        if self.categories:
            parts.append(self.one_hot.transform(self._words(X)))
        return coarse(np.hstack(parts))

    def blocks(self, X: Any) -> Iterator[np.ndarray]:
        """The encoded rows, a block at a time, so that memory stays flat."""
        rows_in_block = int(np.clip(2**23 // X.shape[1], 1000, 50_000))
        for block in gen_batches(X.shape[0], rows_in_block):
            yield self(take(X, block))

    def warn_if_unfamiliar(self, X: Any) -> None:
        """Warn of each column with surprisingly many categories that training did not have."""
        for j, categories in self.categories.items():
            categories.warn_if_unfamiliar(_as_frame(X).iloc[:, j])

    def _tamed(self, numbers: np.ndarray) -> np.ndarray:
        """Linear near the median and logarithmic in the tails, with gaps at the median."""
        return np.arcsinh(np.nan_to_num(numbers - self.centre) / self.spread)

    def _numbers(self, X: Any) -> np.ndarray:
        if self.reduction:
            X = self.reduction.transform(sparse.csr_array(X))
        elif self.categories or self.quantities or isinstance(X, pd.DataFrame):
            frame = _as_frame(X)
            columns = [
                _quantity(frame.iloc[:, j], self.quantities.get(j, "numbers"))
                for j in range(frame.shape[1])
                if j not in self.categories
            ]
            X = np.column_stack(columns or [np.zeros(len(frame))])
        elif sparse.issparse(X):
            X = X.toarray()
        with as_input_error():
            X = check_array(X, dtype=np.float64, ensure_all_finite="allow-nan", input_name="X")
        return check_magnitude(X)

    def _words(self, X: Any) -> np.ndarray:
        frame = _as_frame(X)
        return np.column_stack([read(frame.iloc[:, j]) for j, read in self.categories.items()])


def coarse(values: np.ndarray) -> np.ndarray:
    """Drop the last digits, which depend on the order of summation and can tip a tree's split."""
    return np.round(values * 2**20) / 2**20


def _as_frame(X: Any) -> pd.DataFrame:
    return pd.DataFrame(X.toarray() if sparse.issparse(X) else X)


def _kind_of_quantity(column: pd.Series) -> str:
    inferred = pd.api.types.infer_dtype(column)
    if inferred.startswith("date"):
        return "dates"
    return "durations" if inferred.startswith("timedelta") else "numbers"


def _quantity(column: pd.Series, kind: str) -> np.ndarray:
    """The column as floats, with times in seconds, if it holds the kind that training had."""
    if column.isna().all():
        return np.full(len(column), np.nan)
    if _kind_of_quantity(column) != kind:
        raise InputError(
            f"The column {column.name!r} held {kind} in training, but now has type {column.dtype}."
        )
    if kind == "dates":
        column = pd.to_datetime(column, utc=True) - _EPOCH
    if kind != "numbers":
        column = pd.to_timedelta(column).dt.total_seconds()
    try:
        return column.to_numpy(float, na_value=np.nan)
    except (ValueError, TypeError) as error:
        raise InputError(f"The column {column.name!r} should hold numbers: {error}") from None
