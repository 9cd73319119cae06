"""From a user's labels to the sample that each row came from, and back."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.utils.multiclass import check_classification_targets

from ..theory.checks import check_choice
from ..theory.risks import SAMPLE_NAMES, SAMPLES, N, P, U


@dataclass(frozen=True)
class Labels:
    """What the values of ``y`` mean for one risk."""

    samples: dict[Any, int]  # label → P, N or U
    classes: np.ndarray  # the two answers, sorted
    positive_index: int  # which of them means positive

    @classmethod
    def of(cls, y: np.ndarray, risk: str, pos_label: Any = None) -> Self:
        """The greater of two values is the positive side, unless ``pos_label`` names it."""
        sides = SAMPLES[check_choice("risk", risk, SAMPLES)]
        try:
            values = np.unique(y)
        except TypeError:
            raise ValueError("y mixes text with numbers or missing values.") from None
        if not (found := values.tolist()):
            raise ValueError("y is empty.")
        if risk == "pnu":
            if not set(found) <= {P, N, U} or pos_label not in (None, P):
                raise ValueError(
                    'risk="pnu" takes the labels +1 (positive), -1 (negative) and 0 (unlabeled), '
                    f"and no other pos_label; y has {found[:5]}."
                )
            return cls({P: P, N: N, U: U}, np.array([N, P], values.dtype), 1)

        needed = " and ".join(SAMPLE_NAMES[side] for side in sides)
        if len(found) == 1:
            raise ValueError(
                f"The {risk.upper()} risk needs both {needed} rows, "
                f"but y has only one class, {found[0]!r}."
            )
        if len(found) > 2:
            check_classification_targets(y)
            raise ValueError(
                f"Only binary classification is supported. y must have two values, for {needed} "
                f"rows, but has {len(found)}: {found[:5]}."
            )
        if pos_label is None and risk != "pn" and isinstance(found[0], str | bytes):
            raise ValueError(
                f"The labels {found} are text: set pos_label to the one that marks the "
                f"{SAMPLE_NAMES[sides[0]]} rows."
            )
        if pos_label is not None and pos_label not in found:
            raise ValueError(f"pos_label={pos_label!r} is not one of the labels in y, {found}.")
        index = 1 if pos_label is None else found.index(pos_label)
        return cls({found[index]: sides[0], found[1 - index]: sides[1]}, values, index)

    @property
    def sign(self) -> int:
        """Turns a score for ``classes[1]`` into a score for the positive side, and back."""
        return 1 if self.positive_index else -1

    def encode(self, y: np.ndarray) -> np.ndarray:
        """Mark each row P, N or U."""
        samples = np.full(len(y), np.nan)
        for label, sample in self.samples.items():
            samples[y == label] = sample
        if (unknown := np.isnan(samples)).any():
            raise ValueError(
                f"y has the label {y[unknown].tolist()[0]!r}, "
                f"but the model was fitted on {list(self.samples)}."
            )
        return samples

    def decode(self, positive: np.ndarray) -> np.ndarray:
        """Answer in ``y``'s own values."""
        return self.classes[np.where(positive, self.positive_index, 1 - self.positive_index)]
