"""What is known of each row."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..errors import InputError
from ..learn.labels import one_per_row


@dataclass(frozen=True)
class Sides:
    """Masks over the rows. Index it like an array."""

    labelled: np.ndarray  # P, taken as typical
    unlabeled: np.ndarray  # U
    positive: np.ndarray  # P, and any other rows known to be positive

    @classmethod
    def of(
        cls,
        labelled: np.ndarray,
        known_negative: ArrayLike | None = None,
        known_positive: ArrayLike | None = None,
    ) -> Self:
        negative = _mask("known_negative", known_negative, labelled)
        positive = labelled | _mask("known_positive", known_positive, labelled)
        if (negative & positive).any():
            raise InputError("known_negative must be false for the labelled and known positives.")
        unlabeled = ~positive & ~negative
        if unlabeled.sum() < 2:
            raise InputError("At least two unlabeled rows are needed.")
        return cls(labelled, unlabeled, positive)

    def __getitem__(self, rows: Any) -> "Sides":
        return Sides(self.labelled[rows], self.unlabeled[rows], self.positive[rows])

    @property
    def codes(self) -> np.ndarray:
        """A different number for each thing that can be known of a row."""
        return 4 * self.labelled + 2 * self.positive + self.unlabeled


def _mask(name: str, marks: ArrayLike | None, rows: np.ndarray) -> np.ndarray:
    if marks is None:
        return np.zeros(len(rows), bool)
    mask = one_per_row(marks, rows)
    if pd.isna(mask).any() or not np.isin(mask, (False, True)).all():
        raise InputError(f"{name} must be true or false for every row.")
    return mask.astype(bool)
