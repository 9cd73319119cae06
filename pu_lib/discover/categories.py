"""The categories of one column, recognised again when their type or spelling has drifted."""

import warnings
from collections import defaultdict
from decimal import Decimal, InvalidOperation

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import fisher_exact

from ..errors import InputError
from .columns import FEW_VALUES

_SURPRISE = 0.01  # new values are reported if so many would come by chance less often than this


class Categories:
    """The values that a column had in training, as text."""

    def __init__(self, column: pd.Series) -> None:
        counts = (
            as_text(column).value_counts().sort_index().sort_values(ascending=False, kind="stable")
        )
        self.known = counts.index  # the commonest first
        self.common = min(FEW_VALUES, int((counts > 1).sum()))
        self.spellings = defaultdict(list)
        for word in counts.index:
            self.spellings[_meaning(word)].append(word)
        # Good and Turing: new values turn up about as often as values that were seen only once.
        seen_once = (counts == 1).sum()
        self.usual_split = [seen_once, len(column) - seen_once]

    def __call__(self, column: pd.Series) -> np.ndarray:
        """Each cell as training spelt it. Values that were distinct in training stay distinct."""
        position, words = pd.factorize(as_text(column))
        return np.array([self._as_trained(word, column) for word in words], object)[position]

    def one_hot(self, column: pd.Series) -> sparse.csr_array:
        """A column for each known value. A new value has none."""
        value = self.known.get_indexer(self(column)).astype(np.int32)
        rows = np.flatnonzero(value >= 0).astype(np.int32)
        ones = np.ones(len(rows), np.float32)
        return sparse.csr_array((ones, (rows, value[rows])), (len(column), len(self.known)))

    def warn_if_unfamiliar(self, column: pd.Series) -> None:
        """Warn of more new values than training led us to expect, as when "yes" becomes "Y"."""
        words = pd.Series(self(column))
        new = words[~words.isin(self.known)]
        split = [len(new), len(words) - len(new)]
        if fisher_exact([split, self.usual_split], alternative="greater").pvalue < _SURPRISE:
            warnings.warn(
                f"In the column {column.name!r}, {len(new):,} of {len(words):,} rows have values "
                f"that training did not, such as {new.mode()[0]!r}. The model knows nothing of "
                "them: check that the column is written as it was in training.",
                stacklevel=5,
            )

    def _as_trained(self, word: str, column: pd.Series) -> str:
        if word in self.known:
            return word
        matches = self.spellings.get(_meaning(word), [word])
        if len(matches) > 1:
            raise InputError(
                f"The column {column.name!r} has {word!r}, which could be any of the training "
                f"values {sorted(matches)}. Write it as in training."
            )
        return matches[0]


def as_text(column: pd.Series) -> pd.Series:
    """Every kind of missing value is one more category, the empty text."""
    if isinstance(column.dtype, pd.StringDtype):
        return column.fillna("")
    return column.astype(object).where(column.notna(), "").astype(str)


def _meaning(word: str) -> str | Decimal:
    """The same for "Yes" and "yes ", for 3, 3.0 and "03", and for True and 1."""
    word = word.strip().casefold()
    try:
        number = Decimal({"true": "1", "false": "0"}.get(word, word))
    except InvalidOperation:
        return word
    return number if number.is_finite() else word
