"""From a table with text, gaps and wild scales to a dense matrix in which distances make sense."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, OneHotEncoder, StandardScaler
from sklearn.utils import check_array

from ..base import check_magnitude

_MAX_CATEGORIES = 50  # the rarer ones of a column are pooled
_MAX_SPARSE, _COMPONENTS = 500, 100  # wider sparse input is reduced to its leading directions


class Encoder:
    """Learns the encoding from some rows; call it on any rows."""

    def __init__(self, X: Any) -> None:
        self.text = []
        if isinstance(X, pd.DataFrame):
            self.text = [j for j in range(X.shape[1]) if not _is_quantity(X.iloc[:, j])]
        if self.text:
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

    def __call__(self, X: Any) -> np.ndarray:
        numbers = self._numbers(X)
        parts = [self.scaler.transform(self._tamed(numbers)), np.isnan(numbers[:, self.gappy])]
        if self.text:
            parts.append(self.one_hot.transform(self._words(X)))
        return coarse(np.hstack(parts))

    def _tamed(self, numbers: np.ndarray) -> np.ndarray:
        """Linear near the median and logarithmic in the tails, with gaps at the median."""
        return np.arcsinh(np.nan_to_num(numbers - self.centre) / self.spread)

    def _numbers(self, X: Any) -> np.ndarray:
        if sparse.issparse(X):
            X = self.reduction.transform(X) if self.reduction else X.toarray()
        elif self.reduction:
            X = self.reduction.transform(sparse.csr_array(X))
        elif isinstance(X, pd.DataFrame):
            columns = [_quantity(X.iloc[:, j]) for j in range(X.shape[1]) if j not in self.text]
            X = np.column_stack(columns or [np.zeros(len(X))])
        X = check_array(X, dtype=np.float64, ensure_all_finite="allow-nan", input_name="X")
        return check_magnitude(X)

    def _words(self, X: Any) -> np.ndarray:
        """The text columns, with every kind of missing value as one more category."""
        words = pd.DataFrame(X).iloc[:, self.text].astype(object)
        return words.where(words.notna(), "").astype(str).to_numpy(object)


def coarse(values: np.ndarray) -> np.ndarray:
    """Drop the last digits, which depend on the order of summation and can tip a tree's split."""
    return np.round(values * 2**20) / 2**20


def _is_quantity(column: pd.Series) -> bool:
    kind = pd.api.types.infer_dtype(column)
    return kind not in (
        "string",
        "bytes",
        "categorical",
        "mixed",
        "mixed-integer",
        "time",
        "period",
    )


def _quantity(column: pd.Series) -> np.ndarray:
    kind = pd.api.types.infer_dtype(column)
    if kind.startswith("date"):
        column = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")
    if kind.startswith(("date", "timedelta")):
        column = pd.to_timedelta(column).dt.total_seconds()
    try:
        return column.to_numpy(float, na_value=np.nan)
    except (ValueError, TypeError) as error:
        raise ValueError(f"The column {column.name!r} should hold numbers: {error}") from None
