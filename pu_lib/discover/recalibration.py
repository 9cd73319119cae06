"""From a model's probabilities to ones that agree with what else is known."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import expit, log_expit, logit

from ..learn.isotron import Link

# How far a model's log-odds tend to be off: a shift of 2 is a factor of 7 in the odds, as under
# obvious labels, and the log of the slope varies by ½. The results hardly depend on either.
_SPREADS = np.array([2, 0.5])
_LIMITS = 1e-100, 1 - 1e-16  # so that even a sure row can be moved


def fitted_to(eta: np.ndarray, checked: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """Shift and stretch the log-odds to fit the checked rows' answers. The order is kept."""
    odds = _log_odds(eta)
    seen, signs = odds[checked], 2 * answers[checked] - 1

    def moved(odds: np.ndarray, theta: np.ndarray) -> np.ndarray:
        return theta[0] + np.exp(theta[1]) * odds

    def loss(theta: np.ndarray) -> float:
        return np.sum((theta / _SPREADS) ** 2) / 2 - log_expit(signs * moved(seen, theta)).sum()

    return expit(moved(odds, minimize(loss, [0, 0]).x))


def fitted_warily(eta: np.ndarray, drawn: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """Fit the drawn rows' answers, and those of rows followed up by choice if they disappoint.

    A choice may rest on a tip, or only its finds be recorded. That flatters a score, and seldom
    does the reverse.
    """
    answered = ~np.isnan(answers)
    fits = (fitted_to(eta, rows, answers) for rows in (answered & drawn, answered))
    return min(fits, key=lambda fit: fit[answered & ~drawn].sum())


def shifted(eta: np.ndarray, amount: float) -> np.ndarray:
    """All the odds scaled alike, as another prior would have them."""
    return expit(_log_odds(eta) + amount)


def raised(eta: np.ndarray, amount: float) -> np.ndarray:
    """A power. It moves the small probabilities most, of which the checks say least."""
    return eta.clip(*_LIMITS) ** np.exp(-amount)


def with_total(
    eta: np.ndarray,
    total: float,
    counted: np.ndarray | bool = True,
    move: Callable[[np.ndarray, float], np.ndarray] = shifted,
) -> np.ndarray:
    """Move all the probabilities, until those of the counted rows add up to ``total``."""
    own = eta[np.broadcast_to(counted, eta.shape)]
    if not len(own):
        return eta
    mean = np.clip(total / len(own), 1e-9, 1 - 1e-9)
    return move(eta, brentq(lambda amount: move(own, amount).mean() - mean, -300, 300))


def in_order_of(scores: np.ndarray, eta: np.ndarray) -> np.ndarray:
    """The same probabilities, dealt out again so that they rise with the scores."""
    return np.sort(eta)[np.argsort(np.argsort(scores))]


def link_through(scores: np.ndarray, eta: np.ndarray) -> Link:
    """The curve from a model's probabilities to ``eta``. Equal ones get their mean.

    Beyond its ends it keeps their ratio of odds, so that new rows out there are still ranked.
    """
    knots, index = np.unique(scores, return_inverse=True)
    curve = np.array([knots, np.bincount(index, eta) / np.bincount(index)])
    steps = np.geomspace(0.25, 16, 7)
    below = expit(_log_odds(curve[:, :1]) - steps[::-1])
    above = expit(_log_odds(curve[:, -1:]) + steps)
    return Link(*np.hstack([below[:, below[0] < knots[0]], curve, above[:, above[0] > knots[-1]]]))


def _log_odds(eta: np.ndarray) -> np.ndarray:
    return logit(eta.clip(*_LIMITS))
