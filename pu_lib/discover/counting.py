"""The count that follows from random checks, with no model."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..errors import InputError
from .checks import Checks
from .intervals import Estimate, upper_limit

_BANDS = 3  # of like chances, to each doubling; from 2 to 5, the intervals hardly differ


def count_hidden(answers: ArrayLike, chances: ArrayLike) -> Estimate:
    """Count the positives among the unlabeled rows, from rows that were checked at random.

    Each drawn row stands for 1/chance rows (Horvitz and Thompson, 1952). That needs no model, and
    assumes only that the answers are right. Several rounds of :meth:`Shortlist.draw_checks` are
    averaged. A drawn row with no answer widens the interval by all that it could change.

    Parameters
    ----------
    answers : array-like of shape (n_rows,)
        1 or 0 for each row that was looked at, and NaN for the rest. A row with an answer but no
        chance was followed up by choice, and counts as itself. If any were followed up *after* a
        draw, pass exactly the unlabeled rows, so that they are not also counted through the draw.
    chances : array-like of shape (n_rows,)
        Each drawn row's chance of being drawn, and NaN for the rest. They come from
        :meth:`Shortlist.draw_checks`, with all their digits, or from one random sample of your own.

    Returns
    -------
    Estimate
        The count, with the positives that were found included, and its 90% interval.

    Examples
    --------
    One row in 20 was drawn, and 10 of the 100 were positive. Three more were found by choice.

    >>> import numpy as np
    >>> answers = [1] * 10 + [0] * 90 + [1] * 3
    >>> chances = [0.05] * 100 + [np.nan] * 3
    >>> round(count_hidden(answers, chances).value)
    203
    """
    checks = Checks.read(answers, chances)
    if not checks.checked.any():
        raise InputError("No row has both a chance and an answer, so there is nothing to count by.")
    return count(checks)


def count(checks: Checks) -> Estimate:
    """A mean of the rounds' counts, each of them unbiased whatever came before it."""
    drawn = checks.drawn
    answers, blocks = checks.answers[drawn], checks.blocks[drawn]
    _, rounds = np.unique(checks.rounds[drawn], return_inverse=True)
    answered, rates = ~np.isnan(answers), _rates(answers, blocks, rounds)
    shares = np.bincount(rounds, answered) / answered.sum()

    # A drawn row counts as itself in its own round and in the later ones. In its own round it also
    # stands in for the others of its block, which is where all the noise comes from.
    itself = shares[::-1].cumsum()[::-1][rounds]
    others = shares[rounds] * (blocks - 1)
    variance = np.nansum(shares[rounds] * blocks * others * answers * (1 - rates))

    likely, fewest, most = np.where(answered, answers, rates), answers == 1, answers != 0
    counts = _found_before(checks) @ shares + [
        itself @ likely + others @ likely,
        itself @ fewest + others.sum() - upper_limit(~fewest, others, variance),
        itself @ most + upper_limit(most, others, variance),
    ]
    possible = checks.possible if checks.complete else np.inf
    value, low, high = counts.clip(checks.found, possible).tolist()
    return Estimate(value, min(low, value), max(high, value))


def _rates(answers: np.ndarray, blocks: np.ndarray, rounds: np.ndarray) -> np.ndarray:
    """For each drawn row, the share of positives among its round's other checks of a like chance.

    It is 0 for a row with no such peers, which can only overstate the variance.
    """
    peers = pd.Series(answers).groupby([rounds, np.floor(_BANDS * np.log2(blocks))])
    hits = peers.transform("sum").to_numpy() - (answers == 1)
    seen = peers.transform("count").to_numpy() - ~np.isnan(answers)
    return hits / seen.clip(1)


def _found_before(checks: Checks) -> np.ndarray:
    """The positives found by choice before each round: the likeliest, fewest and most.

    Those found later were in the round's blocks, and must not be counted twice. The blocks tell how
    many rows were chosen before, but not which.
    """
    chosen, positive = checks.chosen.sum(), checks.answers[checks.chosen].sum()
    size = len(checks.answers) if checks.complete else checks.covered[-1] + chosen
    before = (size - checks.covered).clip(0, chosen)
    fewest = (before - (chosen - positive)).clip(0)
    return np.array([before * positive / max(chosen, 1), fewest, before.clip(0, positive)])
