"""From a table with text, gaps and wild scales to matrices of numbers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import MaxAbsScaler, normalize
from sklearn.utils import check_array
from sklearn.utils.extmath import randomized_svd

from ..learn.base import as_input_error, check_magnitude
from ..rows import take
from . import columns
from .categories import Categories
from .taming import Tamer
from .words import Words

_DIRECTIONS = 30  # of each sparse matrix, for the scorers that need dense columns
_NARROW = 500  # sparse input with no more columns than this is simply made dense


@dataclass(frozen=True)
class Encoded:
    """Rows in each form that a scorer may want. Index it like an array."""

    table: Any  # as it came
    positions: np.ndarray  # of the rows in it
    dense: np.ndarray  # distances in it make sense
    sparse: dict[str, sparse.csr_array]  # "words" and "codes", if the table has any

    def __getitem__(self, rows: Any) -> "Encoded":
        parts = {name: matrix[rows] for name, matrix in self.sparse.items()}
        return Encoded(self.table, self.positions[rows], self.dense[rows], parts)


class Encoder:
    """Learns the columns' kinds from a table, and the rest from some of its rows. Call it on any.

    It never sees a label, so it can be fitted once for all the folds.
    """

    def learn(self, table: Any, rows: np.ndarray) -> Encoded:
        """Fit, and return those rows encoded."""
        sample = take(table, rows)
        self.scaler = None
        if sparse.issparse(table) and table.shape[1] > _NARROW:
            self.scaler = MaxAbsScaler().set_output(transform="default").fit(sample)
        frame = self._frame(sample)
        whole = table if isinstance(table, pd.DataFrame) else frame
        kinds = dict(enumerate(columns.kinds(whole)))
        self.categories = {
            j: Categories(whole.iloc[:, j]) for j in kinds if kinds[j] == "categories"
        }
        self.texts = {j: Words() for j in kinds if kinds[j] == "text"}
        self.quantities = {
            j: kind for j, kind in kinds.items() if kind not in ("categories", "text")
        }

        numbers = self._numbers(frame)
        self.tamer = Tamer(numbers)
        words = [text.learn(frame.iloc[:, j]) for j, text in self.texts.items()]
        flags, wide = self._indicators(sample, frame, words)
        self.directions = {name: _leading_directions(matrix) for name, matrix in wide.items()}
        return self._assembled(sample, numbers, flags, wide)

    def __call__(self, table: Any) -> Encoded:
        frame = self._frame(table)
        words = [text(frame.iloc[:, j]) for j, text in self.texts.items()]
        return self._assembled(table, self._numbers(frame), *self._indicators(table, frame, words))

    def warn_if_unfamiliar(self, table: Any) -> None:
        """Warn of each column with surprisingly many categories that training did not have."""
        for j, categories in self.categories.items():
            categories.warn_if_unfamiliar(self._frame(table).iloc[:, j])

    def _frame(self, table: Any) -> pd.DataFrame:
        """Wide sparse input has no columns to read one by one."""
        return pd.DataFrame(index=range(table.shape[0])) if self.scaler else columns.as_frame(table)

    def _numbers(self, frame: pd.DataFrame) -> np.ndarray:
        kinds = list(self.quantities.values())
        if not kinds:
            return np.zeros((len(frame), 1))
        numbers = columns.quantities(frame.iloc[:, list(self.quantities)], kinds)
        numbers = np.ascontiguousarray(numbers)  # so that sums round alike for any frame's layout
        with as_input_error():
            check_magnitude(check_array(numbers, ensure_all_finite="allow-nan", input_name="X"))
        dates = [columns.calendar(numbers[:, j]) for j, kind in enumerate(kinds) if kind == "dates"]
        return np.hstack([numbers, *dates]) if dates else numbers

    def _indicators(
        self, table: Any, frame: pd.DataFrame, words: list[sparse.csr_array]
    ) -> tuple[list[np.ndarray], dict[str, sparse.csr_array]]:
        """Dense flags for the commonest categories, and sparse ones for all codes and words."""
        one_hot = [read.one_hot(frame.iloc[:, j]) for j, read in self.categories.items()]
        flags = [
            matrix[:, : read.common].toarray()
            for matrix, read in zip(one_hot, self.categories.values(), strict=True)
        ]
        codes = [matrix for matrix in one_hot if matrix.shape[1] > columns.FEW_VALUES]
        if self.scaler:
            words = [normalize(self.scaler.transform(sparse.csr_array(table, dtype=float)))]
        wide = {"words": [matrix for matrix in words if matrix.shape[1]], "codes": codes}
        return flags, {
            name: sparse.csr_array(sparse.hstack(parts)) for name, parts in wide.items() if parts
        }

    def _assembled(
        self, table: Any, numbers: np.ndarray, flags: list[np.ndarray], wide: dict[str, Any]
    ) -> Encoded:
        summaries = [matrix @ self.directions[name] for name, matrix in wide.items()]
        dense = np.hstack([self.tamer(numbers), *flags, *summaries], dtype=np.float32)
        return Encoded(table, np.arange(len(dense)), dense, wide)


def _leading_directions(matrix: sparse.csr_array) -> np.ndarray:
    _, _, directions = randomized_svd(matrix, _DIRECTIONS, n_iter=2, random_state=0)
    return np.ascontiguousarray(directions.T)
