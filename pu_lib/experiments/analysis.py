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
        words = {-np.inf: "below range", np.inf: "above range"}
        value, low, high = (words.get(x, f"{x:.0f}" if x > 1 else f"{x:.2f}") for x in self)
        return value if low == high == value else f"{value} [{low}, {high}]"


def curves(rows: pd.DataFrame, axis: str) -> pd.DataFrame:
    """The columns ("mean", risk) and ("sem", risk): each mean error and its standard error."""
    return rows.groupby([axis, "risk"])["error"].agg(["mean", "sem"]).unstack()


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
    rising = excess.to_numpy() * (1 if (axis, challenger) == ("prior", "pu") else -1)
    x, samplings = excess.index.to_numpy(float), rising.shape[1]
    picks = np.random.default_rng(0).integers(samplings, size=(1000, *rising.shape))
    resampled = np.nanmean(np.take_along_axis(rising[None], picks, axis=2), axis=2)
    low, high = np.quantile([_zero(x, y) for y in resampled], [0.05, 0.95], method="nearest")
    return Crossing(_zero(x, np.nanmean(rising, axis=1)), float(low), float(high))


def _zero(x: np.ndarray, y: np.ndarray) -> float:
    split = int(np.argmin(np.concatenate([[0], y.cumsum()])))
    if split in (0, len(x)):
        return np.inf if split else -np.inf
    return float(np.interp(0, y[split - 1 : split + 1], x[split - 1 : split + 1]))


def trend(rows: pd.DataFrame, risk: str) -> tuple[float, float]:
    """The change in error for each tenfold increase in n_u, and its standard error."""
    own = rows[rows["risk"] == risk]
    x, y = np.log10(own["n_u"].to_numpy()), own["error"].to_numpy()
    x, y = x - x.mean(), y - y.mean()
    slope = x @ y / (x @ x)
    return float(slope), float(np.linalg.norm(x * (y - slope * x)) / (x @ x))


def agreement(rows: pd.DataFrame, n_p: int, n_n: int, challenger: str = "pu") -> pd.DataFrame:
    """For each point: whether α and the mean errors favour the challenger over PN.

    ``clear`` marks the points where the paired difference exceeds two standard errors.
    """
    errors = rows.pivot(index=["prior", "n_u", "sampling"], columns="risk", values="error")
    excess = (errors[challenger] - errors["pn"]).groupby(["prior", "n_u"]).agg(["mean", "sem"])
    predicted = [compare_bounds(p, n_p, n_n, n_u).best == challenger for p, n_u in excess.index]
    observed, clear = excess["mean"] < 0, excess["mean"].abs() > 2 * excess["sem"]
    return pd.DataFrame({"predicted": predicted, "observed": observed, "clear": clear})
