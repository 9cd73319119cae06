"""What the cells themselves say of a column, whatever a model makes of it."""

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

_ALIKE = 0.95  # columns whose ranks correlate so well say the same thing
_BINS = 20  # so the smallest range of a number that is tested holds a twentieth of the rows


def alike_groups(frame: pd.DataFrame) -> list[np.ndarray]:
    """The columns' positions, each grouped with the first one that says the same."""
    ranks = pd.DataFrame(np.column_stack([_ranks(column) for _, column in frame.items()]))
    alike = (ranks.corr().abs().to_numpy() >= _ALIKE) | np.eye(frame.shape[1], dtype=bool)
    groups, free = [], np.ones(len(alike), bool)
    while free.any():
        groups.append(np.flatnonzero(free & alike[free.argmax()]))
        free[groups[-1]] = False
    return groups


def chance_of_crowding(column: pd.Series, positive: np.ndarray) -> float:
    """A p-value for the positives crowding into a category, a range of values, or either end."""
    codes = _ranks(column)
    if _is_ordered(column):
        codes = np.unique(np.ceil(codes * _BINS), return_inverse=True)[1]
    elif _is_text(column):  # which this cannot judge
        return 0.0
    counts = np.array([np.bincount(codes), np.bincount(codes, positive)])
    if _is_ordered(column):
        counts = np.hstack([counts, counts.cumsum(axis=1), counts[:, ::-1].cumsum(axis=1)])
    rows, positives = counts
    return float(len(rows) * hypergeom.sf(positives - 1, len(codes), positive.sum(), rows).min())


def _is_text(column: pd.Series) -> bool:
    return 2 * column.astype(str).nunique() > len(column)


def _is_ordered(column: pd.Series) -> bool:
    return column.dtype.kind in "biufmM"


def _ranks(column: pd.Series) -> np.ndarray:
    """Categories are numbered as they appear, so that a code and its name get the same numbers."""
    if _is_ordered(column):
        return column.rank(na_option="top", pct=True).to_numpy(float)
    codes = pd.factorize(column.astype(str), use_na_sentinel=False)[0]
    return np.zeros_like(codes) if _is_text(column) else codes  # texts would all count 0, 1, 2...
