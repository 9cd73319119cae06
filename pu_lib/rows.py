"""Taking and stacking rows, whether an array, a data frame or a sparse matrix holds them."""

from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
from scipy import sparse

Rows = Any  # an array, a data frame or a sparse matrix


def is_pandas(X: Any) -> bool:
    return isinstance(X, pd.DataFrame | pd.Series)


def frame_as_pandas(X: Any) -> Any:
    """Another library's data frame as a pandas one, and anything else as it is."""
    if not is_pandas(X) and nw.dependencies.is_into_dataframe(X):
        return nw.from_native(X, eager_only=True).to_pandas()
    return X


def take(X: Rows, positions: Any) -> Rows:
    return X.iloc[positions] if is_pandas(X) else X[positions]


def stack(parts: list[Rows]) -> Rows:
    """One below the other. A data frame's rows keep their index."""
    if is_pandas(parts[0]):
        return pd.concat(parts)
    return sparse.vstack(parts, "csr") if sparse.issparse(parts[0]) else np.concatenate(parts)
