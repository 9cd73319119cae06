"""The training and test rows that a ``cv`` argument stands for."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import (
    StratifiedGroupKFold,
    StratifiedKFold,
    StratifiedShuffleSplit,
    check_cv,
)

from ..errors import InputError
from .base import as_input_error

Fold = tuple[np.ndarray, np.ndarray]
Seed = int | np.random.RandomState | None


def split(
    cv: Any, X: Any, y: np.ndarray, groups: ArrayLike | None = None, random_state: Seed = 0
) -> list[Fold]:
    """Split by a number of folds, a share to hold out, a splitter, or a list of folds.

    A number gives shuffled folds that each have their share of every value of ``y``, and that
    keep each group whole. There are no more folds than the rarest value has rows.
    """
    with as_input_error():
        if isinstance(cv, Integral):
            rarest = np.unique(y, return_counts=True)[1].min()
            if rarest < 2:
                raise InputError("One class has a single row, too few to hold out.")
            kind = StratifiedKFold if groups is None else StratifiedGroupKFold
            cv = kind(min(int(cv), rarest), shuffle=True, random_state=random_state)
        elif isinstance(cv, float):
            if groups is not None:
                raise InputError(f"cv={cv} would split the groups. Use GroupShuffleSplit.")
            cv = StratifiedShuffleSplit(1, test_size=cv, random_state=random_state)
        folds = check_cv(cv, y, classifier=True).split(X, y, groups)
        rows = np.arange(len(y))  # a user's folds may be lists or masks
        return [(rows[train], rows[test]) for train, test in folds]
