"""The artificial data of Niu et al. (2016), §4: the classes are N(±MEAN, I) in the plane.

A linear score is Gaussian on each class, so its true risks have closed forms. ``w`` may be one
weight vector or an array of them.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

MEAN = np.full(2, 1 / np.sqrt(2))


def rows(labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One row from N(label·MEAN, I) for each label in {−1, +1}."""
    return rng.standard_normal((len(labels), 2)) + labels[:, None] * MEAN


def error(w: ArrayLike, b: ArrayLike, prior: float) -> np.ndarray:
    """The misclassification rate of sign(⟨w, x⟩ + b)."""
    positive, negative, spread = _margins(w, b)
    return prior * ndtr(-positive / spread) + (1 - prior) * ndtr(-negative / spread)


def ramp_risk(w: ArrayLike, b: ArrayLike, prior: float) -> np.ndarray:
    """The risk of ⟨w, x⟩ + b under the scaled ramp, which is half a difference of two hinges."""
    positive, negative, spread = _margins(w, b)

    def hinge(shortfall: np.ndarray) -> np.ndarray:
        t = shortfall / spread
        return shortfall * ndtr(t) + spread * np.exp(-(t**2) / 2) / np.sqrt(2 * np.pi)

    def ramp(margin: np.ndarray) -> np.ndarray:
        return (hinge(1 - margin) - hinge(-1 - margin)) / 2

    return prior * ramp(positive) + (1 - prior) * ramp(negative)


def bayes_error(prior: float) -> float:
    """The least possible error: that of the log-odds, 2⟨MEAN, x⟩ + log(π/(1 − π))."""
    return float(error(2 * MEAN, np.log(prior / (1 - prior)), prior))


def _margins(w: ArrayLike, b: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean margin on each class, and the standard deviation on both."""
    w, b = np.asarray(w, float), np.asarray(b, float)
    return w @ MEAN + b, w @ MEAN - b, np.maximum(np.linalg.norm(w, axis=-1), 1e-100)
