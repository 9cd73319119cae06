"""Row weights for the scorers whose targets may lie between 0 and 1."""

import numpy as np
from sklearn.utils.class_weight import compute_sample_weight


def balancing_weights(target: np.ndarray, balance: float) -> np.ndarray:
    """They sum to 1. The rows with target 1 get half if ``balance`` is 1, and their share if 0."""
    weights = compute_sample_weight("balanced", target == 1) ** balance
    return weights / weights.sum()
