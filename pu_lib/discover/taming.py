"""Numbers of any scale and skew, made fit for distances."""

import numpy as np
import pandas as pd


class Tamer:
    """Standardises numbers: linear near the median, logarithmic in the tails, gaps at the median."""

    def __init__(self, numbers: np.ndarray) -> None:
        self.gappy = np.isnan(numbers).any(axis=0)
        self.centre = np.median(numbers, axis=0)
        self.centre[self.gappy] = pd.DataFrame(numbers[:, self.gappy]).median().fillna(0)
        spread = np.abs(self._deviations(numbers)).mean(axis=0)
        self.spread = np.where(spread > 1e-100, spread, np.inf)  # a constant column is ignored
        tamed = self._compressed(numbers)
        # A yes-or-no column becomes 0 or 1, like a category. Standardised, a rare one would shout.
        low, high = tamed.min(axis=0), tamed.max(axis=0)
        two_valued = ((tamed == low) | (tamed == high)).all(axis=0)
        self.scale = np.where(two_valued, high - low, tamed.std(axis=0)).clip(1e-9)

    def __call__(self, numbers: np.ndarray) -> np.ndarray:
        """A column that had gaps in training is followed by one that marks them."""
        return np.hstack([self._compressed(numbers) / self.scale, np.isnan(numbers[:, self.gappy])])

    def _compressed(self, numbers: np.ndarray) -> np.ndarray:
        ratios = self._deviations(numbers) / self.spread
        return np.arcsinh(ratios.clip(-1e30, 1e30, out=ratios).astype(np.float32))

    def _deviations(self, numbers: np.ndarray) -> np.ndarray:
        deviations = numbers - self.centre
        deviations[np.isnan(deviations)] = 0
        return deviations
