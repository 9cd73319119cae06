"""Which rows to check: one at random from each block of the ranking."""

import numpy as np
from scipy.special import ndtri

from .intervals import LEVEL
from .stamps import shortened

_EVEN = 0.15  # the share of the checks that is spread evenly, in case the model is wrong
_ROOM = 0.7  # of the longest block: about half the interval's width, where the ranking is perfect


def draw(eta: np.ndarray, n: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The positions of n of these rows, and the size of the block that each was drawn from."""
    order = np.argsort(-eta, kind="stable")
    edges = _edges(_attention(eta[order]), n)
    return order[rng.integers(edges[:-1], edges[1:])], np.diff(edges)


def checks_for(eta: np.ndarray, reach: float) -> float:
    """About how many checks give an interval of the count ± ``reach``, if ``eta`` is right.

    With n checks, its reach squared is noise/n + (room/n)². The room is for positives that the long
    blocks may hide, and is most of the interval when the ranking is good.
    """
    weights = 1 / _attention(eta)
    noise, room = ndtri(LEVEL) ** 2 * weights @ (eta * (1 - eta)), _ROOM * weights.max()
    return float((noise + np.hypot(noise, 2 * room * reach)) / (2 * reach**2))


def _attention(eta: np.ndarray) -> np.ndarray:
    """Each row's share of the checks.

    The square root of η(1 − η) would be best if η were right. This doubts both ends: rows that look
    sure may be look-alikes, and rows that look hopeless may be positives of an unknown kind. On the
    development tables, such doubt costs little under typical labels and pays under obvious ones.
    """
    doubt = np.cbrt(eta.clip(1e-12, 0.5))
    return (1 - _EVEN) * doubt / doubt.sum() + _EVEN / len(eta)


def _edges(attention: np.ndarray, n: int) -> np.ndarray:
    """Cut the rows into n blocks of about equal attention, none of them empty."""
    steps = np.arange(n + 1)
    edges = np.r_[attention.cumsum().searchsorted(steps[:-1] / n), len(attention)]
    edges = steps + np.maximum.accumulate(edges - steps).clip(max=len(attention) - n)
    for j in range(n - 1, 0, -1):  # so that a spreadsheet keeps every chance but at worst the first
        edges[j] = edges[j + 1] - shortened(edges[j + 1] - edges[j])
    return edges
