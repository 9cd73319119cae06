"""What all of the library's classifiers share."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags

MAX_VALUE = 1e50  # products of a few values must stay finite


class BinaryClassifier(ClassifierMixin, BaseEstimator):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def check_magnitude(X: np.ndarray) -> np.ndarray:
    if np.fmax.reduce(X, None) > MAX_VALUE or np.fmin.reduce(X, None) < -MAX_VALUE:
        raise ValueError(f"X has values larger than {MAX_VALUE:g}. Standardise its columns.")
    return X
