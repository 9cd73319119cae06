"""Summaries of an experiment's rows: mean curves, where they cross, and their trends.

Each function takes the rows of one data set along one ``axis``, "n_u" or "prior".
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..theory.comparison import compare_bounds


class Crossing(NamedTuple):
    """Where two curves cross, with a 90% interval. ±inf means beyond that end of the axis."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        value, low, high = map(_in_words, self)
        return value if low == high == value else f"{value} [{low}, {high}]"


def _in_words(position: float) -> str:
    if np.isinf(position):
        return "above range" if position > 0 else "below range"
    return f"{position:.0f}" if position > 1 else f"{position:.2f}"  # a size, or a prior


def curves(rows: pd.DataFrame, axis: str, by: str = "risk") -> pd.DataFrame:
    """Each mean error and its standard error: ("mean", name) and ("sem", name) for each ``by``."""
    return rows.groupby([axis, by])["error"].agg(["mean", "sem"]).unstack()


def crossing(
    rows: pd.DataFrame, axis: str, challenger: str = "pu", incumbent: str = "pn"
) -> Crossing:
    """Where the challenger's mean error passes the incumbent's, in the direction theory expects.

    Noisy curves can cross several times. This takes the one split of the axis that best puts
    the challenger's wins on one side and its losses on the other, and interpolates there. The
    interval resamples whole draws, so the learners stay paired.
    """
    errors = rows.pivot(index=[axis, "sampling"], columns="risk", values="error")
    excess = (errors[challenger] - errors[incumbent]).unstack()
    # PU is expected to go from winning to losing as the prior grows; all else, the other way.
    direction = 1 if (axis, challenger) == ("prior", "pu") else -1
    rising = direction * excess.to_numpy()  # a row for each point, a column for each sampling
    x = excess.index.to_numpy(float)

    picks = np.random.default_rng(0).integers(rising.shape[1], size=(1000, *rising.shape))
    resampled = np.take_along_axis(rising[None], picks, axis=2)
    zeros = [_zero(x, means) for means in np.nanmean(resampled, axis=2)]
    low, high = np.quantile(zeros, [0.05, 0.95], method="nearest")
    return Crossing(_zero(x, np.nanmean(rising, axis=1)), float(low), float(high))


def _zero(x: np.ndarray, y: np.ndarray) -> float:
    """Where ``y`` rises through 0: at the split with the lowest sum of ``y`` before it."""
    split = int(np.argmin(np.cumulative_sum(y, include_initial=True)))
    if split in (0, len(x)):
        return np.inf if split else -np.inf
    around = slice(split - 1, split + 1)
    return float(np.interp(0, y[around], x[around]))


def trend(rows: pd.DataFrame, risk: str) -> tuple[float, float]:
    """The change in error for each tenfold increase in n_u, and its standard error.

    The standard error is White's, which lets the spread of the errors vary with n_u.
    """
    own = rows[rows["risk"] == risk]
    x, y = np.log10(own["n_u"].to_numpy()), own["error"].to_numpy()
    x, y = x - x.mean(), y - y.mean()
    slope = x @ y / (x @ x)
    residuals = y - slope * x
    return float(slope), float(np.linalg.norm(x * residuals) / (x @ x))


def agreement(rows: pd.DataFrame, n_p: int, n_n: int, challenger: str = "pu") -> pd.DataFrame:
    """For each point: whether α and the mean errors favour the challenger over PN.

    ``clear`` marks the points where the paired difference exceeds two standard errors.
    """
    errors = rows.pivot(index=["prior", "n_u", "sampling"], columns="risk", values="error")
    excess = (errors[challenger] - errors["pn"]).groupby(["prior", "n_u"]).agg(["mean", "sem"])
    favoured = [compare_bounds(prior, n_p, n_n, n_u).best for prior, n_u in excess.index]
    return pd.DataFrame(
        {
            "predicted": [best == challenger for best in favoured],
            "observed": excess["mean"] < 0,
            "clear": excess["mean"].abs() > 2 * excess["sem"],
        }
    )
