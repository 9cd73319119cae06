"""What all of the library's classifiers share: two classes, and checked rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from ..errors import InputError

MAX_VALUE = 1e50  # products of a few values must stay finite


class BinaryClassifier(ClassifierMixin, BaseEstimator):
    @property
    def takes_unlabeled(self) -> bool:
        """Whether one value of ``y`` marks unlabeled rows, so that ``y`` is not the truth."""
        return False

    def _forget_fit(self) -> None:
        """Each fit starts here, so that nothing of the last one outlives it, even if it fails."""
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)

    def _numeric_rows(self, X: Any, reset: bool) -> np.ndarray:
        """``X`` as finite floats."""
        if _is_plain(X):
            return self._validated(X, reset)
        return check_magnitude(self._validated(X, reset, convert=True))

    def _validated(self, X: Any, reset: bool, convert: bool = False) -> Any:
        """``reset`` records the columns of ``X``; otherwise they are checked."""
        with as_input_error():
            rows = validate_data(
                self, X, dtype=np.float64, reset=reset, skip_check_array=not convert
            )
        self._check_numbered_columns(X, reset)
        return rows

    def _check_numbered_columns(self, X: Any, reset: bool) -> None:
        """scikit-learn compares column names only if they are text. This compares the others."""
        names = list(X.columns) if isinstance(X, pd.DataFrame) else []
        if reset:
            self._numbered_columns = [] if all(isinstance(n, str) for n in names) else names
        elif names and self._numbered_columns and names != self._numbered_columns:
            raise InputError(
                "The columns of X must have the names and the order that they had in fit, "
                f"{self._numbered_columns[:10]}, but are {names[:10]}."
            )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


@contextmanager
def as_input_error() -> Iterator[None]:
    """Around one of scikit-learn's checks of the input, which raise a plain ``ValueError``."""
    try:
        yield
    except ValueError as error:
        raise InputError(str(error)) from None


def check_magnitude(X: np.ndarray) -> np.ndarray:
    if np.fmax.reduce(X, None) > MAX_VALUE or np.fmin.reduce(X, None) < -MAX_VALUE:
        raise InputError(f"X has values larger than {MAX_VALUE:g}. Standardise its columns.")
    return X


def _is_plain(X: Any) -> bool:
    """Whether the conversions and checks, which take longer than a small fit, have nothing to do."""
    if not (type(X) is np.ndarray and X.ndim == 2 and X.size > 0 and X.dtype == np.float64):
        return False
    # One fast pass: the sum of squares is this small only if every value is finite and small.
    values = X.ravel(order="K")  # as they lie in memory, which needs no copy
    return bool(np.vdot(values, values) <= MAX_VALUE**2)
