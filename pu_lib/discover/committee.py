"""The scorers that have learnt from one bag, and the form in which each gets its rows."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.base import clone

from ..learn.settings import set_everywhere
from ..rows import take
from .encoding import Encoded
from .screening import telling_columns

WIDE = 300  # among more columns than this, trees and kernels lose the few that matter

View = Literal[
    "dense",
    "telling",  # the dense columns that differ between P and U
    "narrow",  # "dense", or in a wide table "telling"
    "words",
    "codes",
    "everything",  # the dense and the sparse columns
    "table",  # not encoded
]


class Scorer(NamedTuple):
    model: Any
    view: View


@dataclass(frozen=True)
class Committee:
    """Call it on rows for a column of scores from each member."""

    telling: np.ndarray
    members: dict[str, Scorer]

    @classmethod
    def for_bag(cls, rows: Encoded, positive: np.ndarray) -> Self:
        return cls(telling_columns(rows.dense, positive, WIDE), {})

    def with_members(
        self, scorers: dict[str, Scorer], rows: Encoded, target: np.ndarray, seed: int
    ) -> Self:
        """Fit a copy of each scorer that has columns to learn from."""
        fitted = {
            name: Scorer(_seeded(model, seed).fit(X, target), view)
            for name, (model, view) in scorers.items()
            if (X := self._seen_as(view, rows)) is not None
        }
        return replace(self, members=self.members | fitted)

    def only(self, names: Collection[str]) -> Self:
        return replace(self, members={k: self.members[k] for k in self.members if k in names})

    def __call__(self, rows: Encoded) -> np.ndarray:
        seen_as = cache(partial(self._seen_as, rows=rows))
        scores = [_score(model, seen_as(view)) for model, view in self.members.values()]
        return np.column_stack(scores).astype(float)

    def _seen_as(self, view: View, rows: Encoded) -> Any:
        if view == "table":
            return take(rows.table, rows.positions)
        if view == "everything" and rows.sparse:
            return sparse.hstack([rows.dense, *rows.sparse.values()], "csr")
        if view in ("words", "codes"):
            return rows.sparse.get(view)
        screened = view == "telling" or (view == "narrow" and rows.dense.shape[1] > WIDE)
        # In single precision, the rounding of a row's score would depend on the rest of its batch.
        return (rows.dense[:, self.telling] if screened else rows.dense).astype(float)


def _seeded(model: Any, seed: int) -> Any:
    """A fresh copy, with the seed wherever it has none."""
    model = clone(model)
    set_everywhere(model, {"random_state": seed}, overwrite=False)
    return model


def _score(model: Any, X: Any) -> np.ndarray:
    if hasattr(model, "decision_function"):
        return model.decision_function(X)
    return model.predict_proba(X)[:, 1]
