"""A data set with its true labels, from which training and test rows are taken."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from ..errors import InputError
from ..rows import Rows, frame_as_pandas, is_pandas, take
from .datasets import load_benchmark

TEST_ROWS = 10_000  # the paper's
LEAST_TEST_ROWS = 1_000  # of a class, so that its error rate is known to within 1.6 points


@dataclass(frozen=True, eq=False)
class Pool:
    name: str
    X: Rows
    positive: np.ndarray  # True or False for each row

    @classmethod
    def of(cls, name: str, dataset: Any) -> Self:
        """Check a user's ``(X, y)``. The greater value of ``y`` is positive."""
        if not (isinstance(dataset, tuple | list) and len(dataset) == 2):
            raise InputError(
                f"{name} must be a benchmark's name or a pair (X, y), not {type(dataset).__name__}."
            )
        X, y = _as_rows(name, dataset[0]), np.asarray(dataset[1], object)
        if y.shape not in (X.shape[:1], (X.shape[0], 1)):
            raise InputError(f"{name} has {X.shape[0]} rows in X, but y has shape {y.shape}.")
        codes, values = pd.factorize(y.ravel())
        if (blank := np.flatnonzero(codes < 0)).size:
            raise InputError(
                f"{name} needs every row's true class, but y is blank at position {blank[0]}."
            )
        if len(values) != 2:
            raise InputError(
                f"{name} needs two values in y, but has {len(values)}: {values[:5].tolist()}. "
                "To set one class against the rest, pass y == value."
            )
        try:
            return cls(name, X, codes == values.argmax())
        except TypeError:
            raise InputError(f"{name} mixes text with numbers in y.") from None

    @cached_property
    def classes(self) -> dict[int, np.ndarray]:
        """The positions of each class's rows."""
        return {1: np.flatnonzero(self.positive), -1: np.flatnonzero(~self.positive)}

    @property
    def smaller_class(self) -> int:
        return min(map(len, self.classes.values()))

    def check_enough(self, labels: np.ndarray) -> None:
        for label, kind in (1, "positive"), (-1, "negative"):
            wanted, held = np.count_nonzero(labels == label), len(self.classes[label])
            if wanted >= held:
                raise InputError(
                    f"{self.name} has {held} {kind} rows: "
                    f"too few to train on {wanted} and test on the rest."
                )

    def split(self, labels: np.ndarray, rng: np.random.Generator) -> tuple[Rows, tuple[Rows, Rows]]:
        """A different row for each of ``labels``, and test rows of each class from the rest."""
        self.check_enough(labels)
        chosen = np.empty(len(labels), int)
        for label, rows in self.classes.items():
            wanted = labels == label
            chosen[wanted] = rng.choice(rows, wanted.sum(), replace=False)
        rest = rng.permutation(np.delete(np.arange(len(self.positive)), chosen))

        def test_rows(in_class: np.ndarray) -> Rows:
            count = max(in_class[:TEST_ROWS].sum(), LEAST_TEST_ROWS)
            return take(self.X, rest[in_class][:count])

        is_positive = self.positive[rest]
        return take(self.X, chosen), (test_rows(is_positive), test_rows(~is_positive))


@cache
def benchmark_pool(name: str) -> Pool:
    X, y = load_benchmark(name)
    return Pool(name, (X - X.mean(axis=0)) / X.std(axis=0), y == 1)


def _as_rows(name: str, X: Any) -> Rows:
    X = frame_as_pandas(X)
    if is_pandas(X):
        return X
    if sparse.issparse(X):
        return X.tocsr()
    try:
        rows = np.asarray(X)
    except ValueError:
        raise InputError(f"{name} has rows of different lengths in X.") from None
    if rows.ndim == 0:
        raise InputError(f"{name} needs a table of rows as X, not {type(X).__name__}.")
    return rows
