"""Losses ℓ(t, y), each written as a function of the margin z = t·y.

A loss is *symmetric* if ℓ(z) + ℓ(−z) = 1 (Niu et al. 2016, eq. 2).
"""

from collections.abc import Callable

import numpy as np

Loss = Callable[[np.ndarray], np.ndarray]


def zero_one(z: np.ndarray) -> np.ndarray:
    """(1 − sign z)/2, so a score of exactly 0 is half an error. Symmetric."""
    return (1 - np.sign(z)) / 2


def ramp(z: np.ndarray) -> np.ndarray:
    """The scaled ramp, (1 − z)/2 clipped to [0, 1]. Symmetric and ½-Lipschitz."""
    return np.minimum(np.maximum((1 - z) / 2, 0), 1)


def sigmoid(z: np.ndarray) -> np.ndarray:
    """1/(1 + exp z). Symmetric and ¼-Lipschitz."""
    return np.exp(-np.logaddexp(0, z))


def hinge(z: np.ndarray) -> np.ndarray:
    """max(0, 1 − z). Convex."""
    return np.maximum(1 - z, 0)


def logistic(z: np.ndarray) -> np.ndarray:
    """log(1 + exp(−z)). Convex, with ℓ(z) − ℓ(−z) = −z."""
    return np.logaddexp(0, -z)


def squared(z: np.ndarray) -> np.ndarray:
    """(1 − z)²/4. Convex, with ℓ(z) − ℓ(−z) = −z."""
    return (1 - z) ** 2 / 4


def double_hinge(z: np.ndarray) -> np.ndarray:
    """max(−z, 0, (1 − z)/2). Convex, with ℓ(z) − ℓ(−z) = −z."""
    return np.maximum(-z, hinge(z) / 2)


LOSSES: dict[str, Loss] = {
    loss.__name__: loss
    for loss in (zero_one, ramp, sigmoid, hinge, logistic, squared, double_hinge)
}
