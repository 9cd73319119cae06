"""What a solver of CCCP's convex step takes and returns."""

from collections.abc import Callable

import numpy as np

Point = tuple[np.ndarray, float]  # w and b

# From the given-up rows and λ to w, b, and whether the convex problem was solved.
Step = Callable[[np.ndarray, float], tuple[np.ndarray, float, bool]]

OnStep = Callable[[], object]  # a minimiser calls it after each step
