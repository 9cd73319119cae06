"""What the cells themselves say of a column, whatever a model makes of it."""

import numpy as np
import pandas as pd
from scipy.stats import hypergeom, mannwhitneyu

from .columns import kinds

_ALIKE = 0.95  # columns whose ranks correlate so well say the same thing
_BINS = 5, 20  # into which a number's rows are split, for a broad range and for a narrow one


def alike_groups(frame: pd.DataFrame) -> list[np.ndarray]:
    """The columns' positions, each grouped with the first one that says the same."""
    ranks = pd.DataFrame(np.column_stack([as_numbers(column) for _, column in frame.items()]))
    alike = (ranks.corr().abs().to_numpy() >= _ALIKE) | np.eye(frame.shape[1], dtype=bool)
    groups, free = [], np.ones(len(alike), bool)
    while free.any():
        groups.append(np.flatnonzero(free & alike[free.argmax()]))
        free[groups[-1]] = False
    return groups


def chance_of_crowding(column: pd.Series, positive: np.ndarray) -> float:
    """A p-value for the positives crowding into a category, into a range, or towards one end."""
    ranks = as_numbers(column)
    if not is_ordered(column):
        return 0.0 if _is_text(column) else _of_any_code(ranks, positive)  # text it cannot judge
    bins = [np.ceil(ranks * count) for count in _BINS]
    shift = mannwhitneyu(ranks[positive], ranks[~positive], method="asymptotic").pvalue
    chances = [shift, *(_of_any_code(codes, positive) for codes in bins)]
    return float(len(chances) * np.fmin.reduce(chances))


def _of_any_code(codes: np.ndarray, positive: np.ndarray) -> float:
    """Fisher's test of each code, corrected for their number."""
    _, codes, rows = np.unique(codes, return_inverse=True, return_counts=True)
    chances = hypergeom.sf(np.bincount(codes, positive) - 1, len(codes), positive.sum(), rows)
    return float(len(rows) * chances.min())


def _is_text(column: pd.Series) -> bool:
    """What the model reads word by word, and whatever else seldom repeats."""
    return kinds(column.to_frame()) == ["text"] or 2 * column.astype(str).nunique() > len(column)


def is_ordered(column: pd.Series) -> bool:
    return column.dtype.kind in "biufmM"


def as_numbers(column: pd.Series) -> np.ndarray:
    """Ranks, or for categories their codes, which are the same for a code and for its name."""
    if is_ordered(column):
        return column.rank(na_option="top", pct=True).to_numpy(float)
    codes = codes_of(column)
    return np.zeros_like(codes) if _is_text(column) else codes  # texts would all count 0, 1, 2...


def codes_of(column: pd.Series) -> np.ndarray:
    """A number for each distinct value, a gap included, in the order in which they appear."""
    return pd.factorize(column.astype(str), use_na_sentinel=False)[0]
