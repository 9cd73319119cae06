"""From the model's probabilities to ones that agree with what else is known."""

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import expit, log_expit, logit

from ..learn.isotron import Link


def log_odds(eta: np.ndarray) -> np.ndarray:
    return logit(eta.clip(1e-300, 1 - 1e-16))


def in_order_of(scores: np.ndarray, eta: np.ndarray) -> np.ndarray:
    """The same probabilities, dealt out again so that they rise with the scores."""
    return np.sort(eta)[np.argsort(np.argsort(scores, kind="stable"))]


def with_total(eta: np.ndarray, total: float, counted: np.ndarray) -> np.ndarray:
    """Scale all the odds alike, until the counted rows' probabilities have this sum."""
    odds = log_odds(eta)
    total = np.clip(total, 1e-9, counted.sum() - 1e-9)
    shift = brentq(lambda shift: expit(odds[counted] + shift).sum() - total, -800, 800)
    return expit(odds + shift)


def fitted_to(eta: np.ndarray, checked: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """Shift and stretch the log-odds to fit the answers of the checked rows."""
    odds, signs = log_odds(eta), 2 * answers[checked] - 1

    def curve(theta: np.ndarray) -> np.ndarray:
        return theta[0] + np.exp(theta[1]) * odds

    def loss(theta: np.ndarray) -> float:
        return -log_expit(signs * curve(theta)[checked]).sum() + theta**2 @ [1 / 8, 2]

    return expit(curve(minimize(loss, [0, 0]).x))


def link_through(scores: np.ndarray, eta: np.ndarray) -> Link:
    """The curve through these points. Equal scores get their mean probability."""
    knots, index = np.unique(scores, return_inverse=True)
    return Link(knots, np.bincount(index, eta) / np.bincount(index))
