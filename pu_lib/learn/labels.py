"""From a user's labels to the sample that each row came from, and back."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import assert_all_finite, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from ..errors import InputError
from ..theory.checks import check_choice
from ..theory.risks import SAMPLE_NAMES, SAMPLES, N, P, U
from .base import as_input_error


@dataclass(frozen=True)
class Labels:
    """What the values of ``y`` mean for one risk."""

    samples: dict[Any, int]  # label → P, N or U
    classes: np.ndarray  # the two answers, sorted
    positive_index: int  # which of them means positive
    blank_is_unlabeled: bool = False

    @classmethod
    def of(cls, y: np.ndarray, risk: str, pos_label: Any = None) -> Self:
        """The greater of two values is the positive side, unless ``pos_label`` names it."""
        sides = SAMPLES[check_choice("risk", risk, SAMPLES)]
        blank_is_unlabeled = risk == "pu" and pos_label is not None
        values = _distinct(y, pos_label, blank_is_unlabeled)
        found = values.tolist()
        if risk == "pnu":
            if not set(found) <= {P, N, U} or pos_label not in (None, P):
                raise InputError(
                    'risk="pnu" takes the labels +1 (positive), -1 (negative) and 0 (unlabeled), '
                    f"and no other pos_label; y has {found[:5]}."
                )
            return cls({P: P, N: N, U: U}, np.array([N, P], values.dtype), 1)

        needed = " and ".join(SAMPLE_NAMES[side] for side in sides)
        if len(found) == 1:
            raise InputError(
                f"The {risk.upper()} risk needs both {needed} rows, "
                f"but y has only one class, {found[0]!r}."
            )
        if len(found) > 2:
            with as_input_error():
                check_classification_targets(values)
            raise InputError(
                f"Only binary classification is supported. y must have two values, for {needed} "
                f"rows, but has {len(found)}: {found[:5]}."
            )
        if pos_label is None and risk != "pn" and isinstance(found[0], str | bytes):
            raise InputError(
                f"The labels {found} are text: set pos_label to the one that marks the "
                f"{SAMPLE_NAMES[sides[0]]} rows."
            )
        if pos_label is not None and pos_label not in found:
            raise InputError(f"pos_label={pos_label!r} is not one of the labels in y, {found}.")
        index = 1 if pos_label is None else found.index(pos_label)
        samples = {found[index]: sides[0], found[1 - index]: sides[1]}
        return cls(samples, values, index, blank_is_unlabeled)

    @property
    def sign(self) -> int:
        """Turns a score for ``classes[1]`` into a score for the positive side, and back."""
        return 1 if self.positive_index else -1

    def encode(self, y: np.ndarray) -> np.ndarray:
        """Mark each row P, N or U."""
        samples = np.full(len(y), np.nan)
        blank = pd.isna(y)
        if self.blank_is_unlabeled:
            samples[blank] = U
        filled = np.flatnonzero(~blank)
        for label, sample in self.samples.items():
            samples[filled[y[filled] == label]] = sample
        if (unknown := np.isnan(samples)).any():
            raise InputError(
                f"y has the label {y[unknown].tolist()[0]!r}, "
                f"but the model was fitted on {list(self.samples)}."
            )
        return samples

    def decode(self, positive: np.ndarray) -> np.ndarray:
        """Answer in ``y``'s own values."""
        return self.classes[np.where(positive, self.positive_index, 1 - self.positive_index)]


def one_per_row(y: ArrayLike, rows: Any) -> np.ndarray:
    """``y`` as a vector as long as ``rows``, with its blanks still blank."""
    if isinstance(y, list | tuple) and pd.isna(np.array(y, object)).any():
        y = np.array(y, object)  # among text, numpy would spell NaN as "nan"
    if type(y) is np.ndarray and type(rows) is np.ndarray and y.shape == rows.shape[:1]:
        return y  # the checks below take longer than a small fit
    with as_input_error():
        vector = column_or_1d(y, warn=True)
        check_consistent_length(rows, vector)
    return vector


def _distinct(y: np.ndarray, pos_label: Any, blank_is_unlabeled: bool) -> np.ndarray:
    """The sorted values of ``y``. If only blanks mark the unlabeled rows, they get a value."""
    blank = pd.isna(y)
    if blank.any() and not blank_is_unlabeled:
        raise InputError(
            "Input y contains NaN or blanks. Only a PU learner takes them, as unlabeled rows, "
            "and only if pos_label names the label of the positives."
        )
    try:
        values = np.unique(y[~blank])
    except TypeError:
        raise InputError("y mixes text with numbers.") from None
    if not len(values):
        raise InputError("y has no labels.")
    if values.dtype.kind == "f":
        with as_input_error():
            assert_all_finite(values, input_name="y")
    if blank.any() and values.tolist() == [pos_label]:
        (label,) = values.tolist()
        values = np.unique([label, _another_value(label)])
    return values


def _another_value(label: Any) -> Any:
    """Of the same type: "", 0 or False, unless the label is that itself."""
    kind = type(label)
    return kind() if label else kind(1)
