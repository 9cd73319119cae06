"""Turning an ordinary row into a listed one, a few columns at a time, while the model watches."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import _safe_indexing, gen_batches

from .columns import as_frame

_CELLS = 2**22  # scored in one call: enough to hide the call's overhead, in some 30 MB


class Walks:
    """Walks between the rows of one table.

    A walk begins at one row, and takes over another's cells block by block. A block's effect is the
    rise in probability at its step. Over random orders, its mean is the block's Shapley value.
    """

    def __init__(self, probability: Callable[[Any], np.ndarray], table: Any) -> None:
        self.probability, self.table = probability, table
        self.at_row = probability(table)

    def effects(
        self, blocks: list[np.ndarray], starts: np.ndarray, ends: np.ndarray, turns: np.ndarray
    ) -> np.ndarray:
        """The effect of each block of columns in each walk, with shape (walks, blocks).

        A row of ``turns`` has the step of each block, and lastly that of all other columns together.
        """
        width = self.table.shape[1]
        others = np.setdiff1d(np.arange(width), np.concatenate(blocks))
        parts = [_safe_indexing(self.table, block, axis=1) for block in (*blocks, others)]
        places = np.argsort(np.concatenate([*blocks, others]))
        steps = np.arange(1, len(parts))[:, None]

        heights = np.empty((len(parts) + 1, len(ends)))
        heights[0], heights[-1] = self.at_row[starts], self.at_row[ends]
        for batch in gen_batches(len(ends), max(1, _CELLS // (width * len(steps)))):
            sources = (
                np.where(turn < steps, ends[batch], starts[batch]) for turn in turns[batch].T
            )
            pieces = [
                _safe_indexing(part, rows.ravel())
                for part, rows in zip(parts, sources, strict=True)
            ]
            between = _safe_indexing(joined(pieces, axis=1), places, axis=1)
            heights[1:-1, batch] = self.probability(between).reshape(len(steps), -1)
        return np.take_along_axis(np.diff(heights, axis=0).T, turns[:, :-1], axis=1)


def cells_of(table: Any, columns: Any) -> pd.DataFrame:
    return as_frame(_safe_indexing(table, columns, axis=1))


def joined(tables: list[Any], axis: int) -> Any:
    """Frames, arrays or sparse matrices, one below the other (0) or side by side (1)."""
    if isinstance(tables[0], pd.DataFrame):
        return pd.concat([table.reset_index(drop=True) for table in tables], axis=axis)
    if sparse.issparse(tables[0]):
        return (sparse.hstack if axis else sparse.vstack)(tables, format="csr")
    return np.concatenate(tables, axis=axis)
