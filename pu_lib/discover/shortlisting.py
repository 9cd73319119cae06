"""Both papers in one call: from positives and unlabeled rows to the rows worth following up."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..decide.goal import Goal
from ..decide.metrics import MetricLike
from ..learn.folds import Seed
from ..learn.pu_model import read_pu_labels
from . import recalibration
from .checks import Checks
from .columns import as_table
from .counting import count
from .evidence import tells_little
from .intervals import Estimate
from .mixture import PriorEstimate
from .pu_classifier import PUClassifier
from .result import Basis, Shortlist, decide
from .sides import Sides


def shortlist(
    X: Any,
    y: ArrayLike,
    prior: float | None = None,
    metric: MetricLike = "f1",
    *,
    top: int | None = None,
    gain: float | None = None,
    cost: float | None = None,
    groups: ArrayLike | None = None,
    answers: ArrayLike | None = None,
    chances: ArrayLike | None = None,
    estimator: Any = None,
    method: str = "exact",
    pos_label: Any = None,
    known_negative: ArrayLike | None = None,
    random_state: Seed = 0,
) -> Shortlist:
    """Choose the unlabeled rows that are worth following up.

    It ranks them with a :class:`PUClassifier`, and cuts the ranking where the goal is best met.
    The cut depends on how many positives are hidden. The table alone gives only a ceiling on those
    that are like the known ones. For a count, answer the rows of :meth:`Shortlist.draw_checks`, and
    call this again.

    Parameters
    ----------
    X : array, sparse matrix or data frame of shape (n_rows, n_features)
        A pandas, polars or pyarrow table may have text, categories and dates. NaN means missing.
    y : array-like of shape (n_rows,)
        One value for the labelled positives, and another for the unlabeled rows.
    prior : float, optional
        The share of positives among the unlabeled rows. Checks take its place.
    metric : str, Metric or callable
        What to optimise, as in :func:`expected_utility`. "f2" favours recall, and "f0.5" precision.
    top : int, optional
        List exactly this many rows.
    gain, cost : float, optional
        What a positive on the list brings, and what following up any row costs. Given together,
        they choose the list with the best expected profit.
    groups : array-like of shape (n_rows,), optional
        Names each row's customer, site or patient, as for :class:`PUClassifier`.
    answers : array-like of shape (n_rows,), optional
        1 or 0 for each row that was looked at after a shortlist was made, and NaN for the rest.
        Leave ``y`` as it was. A row with no chance was followed up by choice: it counts as itself,
        and helps the ranking.
    chances : array-like of shape (n_rows,), optional
        Each drawn row's chance, from :meth:`Shortlist.draw_checks`, and NaN for the rest.
    estimator : scikit-learn classifier, optional
        Scores the rows in place of our own models, as for :class:`PUClassifier`.
    method : {"exact", "second-order", "first-order"}
        How to compute the expected metric, as in :func:`expected_utility`.
    pos_label : optional
        The label of the positives; by default the greater of the two. Text labels and blanks
        need it.
    known_negative : array-like of bool of shape (n_rows,), optional
        Marks rows that are known to be negative. They help to learn, and are never selected.
    random_state : int, RandomState or None
        Seeds the model. None draws from NumPy's global generator.

    Returns
    -------
    Shortlist
        The list, each row's probability and rank, and what is known of the hidden positives.

    Examples
    --------
    Of 250 red rows, 100 are labelled. The other 150 hide among 500 unlabeled rows.

    >>> import pandas as pd
    >>> X = pd.DataFrame({"colour": ["red"] * 250 + ["blue"] * 200 + ["green"] * 150})
    >>> y = [1] * 100 + [0] * 500
    >>> result = shortlist(X, y)
    >>> X.colour[result.listed].value_counts().to_dict()
    {'red': 150}
    """
    goal = Goal(metric, method, top, gain, cost)
    labels, known = read_pu_labels(y, as_table(X), pos_label)
    unlabeled = Sides.of(known, known_negative).unlabeled
    negative = ~known & ~unlabeled
    checks = Checks.for_table(answers, chances, known, unlabeled)
    own = checks.among(unlabeled)
    still_open, found = unlabeled & ~checks.answered, checks.answers == 1

    def fit(taught: bool) -> tuple[PUClassifier, np.ndarray]:
        """A model, and its scores. Only one that is ``taught`` learns from the answers."""
        model = PUClassifier(
            prior, pos_label=pos_label, random_state=random_state, estimator=estimator
        )
        if taught:
            ruled_out = checks.answers == 0
            model.fit(X, y, negative | ruled_out, groups, known_positive=found)
        else:
            model.fit(X, y, negative, groups)
        return model, model.training_proba_[:, labels.positive_index]

    taught = bool(checks.answered.any() and still_open.sum() >= 2)
    model, scores = fit(taught)
    eta, estimate = scores[unlabeled], model.prior_estimate_
    basis: Basis
    if own.checked.any():
        basis = "checked"
        hidden, eta = _by_checks(own, eta)
    else:
        # Following a list up empties the top of U, as if nothing had been there. So the
        # probabilities come from the table as it was, and the answers improve only their order.
        first, at_first = fit(taught=False) if taught else (model, scores)
        eta, estimate = recalibration.in_order_of(eta, at_first[unlabeled]), first.prior_estimate_
        if prior is None:
            basis, hidden = "ceiling", _ceiling(own, eta, estimate)
        else:
            basis = "given"
            hidden, eta = _by_prior(own, eta, prior)

    link = recalibration.link_through(scores[unlabeled], eta)
    weak = tells_little(scores[known], scores[unlabeled], estimate.value)
    probability, selected = np.where(still_open, link(scores), known | found), known | found
    decision = decide(goal, probability[still_open], basis, weak)
    selected[still_open] = decision.selected
    return Shortlist(
        probability=probability,
        selected=selected,
        unlabeled=still_open,
        known=known,
        answers=checks.answers,
        chances=checks.chances,
        k=decision.k,
        utility=decision.utility,
        basis=basis,
        hidden=hidden,
        weak=weak,
        goal=goal,
        model=model,
        link=link,
    )


def _by_checks(checks: Checks, eta: np.ndarray) -> tuple[Estimate, np.ndarray]:
    """The count, and probabilities that fit the answers and add up to it."""
    hidden, still_open = count(checks), ~checks.answered
    eta = recalibration.fitted_warily(eta, checks.drawn, checks.answers)
    # A count that is far off the curve rests on too few positives to empty or swell the list.
    fitted = eta[still_open].sum()
    left = np.clip(hidden.value - checks.found, fitted / 2, fitted * 2)
    left = np.clip(left, hidden.low - checks.found, hidden.high - checks.found)
    return hidden, recalibration.with_total(eta, left, still_open, recalibration.raised)


def _by_prior(checks: Checks, eta: np.ndarray, prior: float) -> tuple[Estimate, np.ndarray]:
    """The prior's count, and probabilities that share out what has not been found of it."""
    total = float(np.clip(prior * len(eta), checks.found, checks.possible))
    if checks.answered.any():
        eta = recalibration.with_total(eta, total - checks.found, ~checks.answered)
    return Estimate(total, total, total), eta


def _ceiling(checks: Checks, eta: np.ndarray, estimate: PriorEstimate) -> Estimate:
    """What has been found, and at best what the other rows hold."""
    value = checks.found + eta[~checks.answered].sum()
    high = min(value + len(eta) * (estimate.high - estimate.value), checks.possible)
    return Estimate(float(value), float(checks.found), float(high))
