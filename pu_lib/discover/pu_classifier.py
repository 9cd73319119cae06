"""The learner for people who just want the answer, and the prior estimate that it makes."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags, check_random_state

from ..learn.folds import Seed
from ..learn.isotron import Link
from ..learn.pu_model import PUModel, read_pu_labels
from ..theory.checks import check_fraction
from .encoding import as_table, coarse
from .first_round import FirstRound, unlabeled_rows
from .mixture import PriorEstimate
from .scorer import Scorer

_FEW = 10


class WeakEvidenceWarning(UserWarning):
    """The labelled positives are too few, or too like the other rows, to learn much from.

    Examples
    --------
    >>> import warnings
    >>> from pu_lib import estimate_prior
    >>> with warnings.catch_warnings(record=True, action="always") as caught:
    ...     _ = estimate_prior([[x] for x in range(20)], [0] * 17 + [1] * 3)
    >>> caught[0].category.__name__, str(caught[0].message)[:36]
    ('WeakEvidenceWarning', 'The 3 labelled positives are too few')
    """


class PUClassifier(PUModel):
    """Calibrated probabilities from positive and unlabeled rows, with nothing to tune.

    It scores rows by kernel ridge regression and extra trees, finds the prior and the
    probabilities from out-of-sample scores, and then learns again from those probabilities.
    It assumes that the labelled positives are typical of all positives.

    Parameters
    ----------
    prior : float, optional
        The share of positives among the unlabeled rows. By default, see :func:`estimate_prior`.
    population : {"unlabeled", "all"}
        What the rows to be scored are like. "unlabeled": like the unlabeled training rows. "all":
        like the whole table, for one-sample data and fresh rows that nobody could have labelled.
    pos_label : optional
        The label of the positives; by default the greater of the two. Text labels and blanks
        need it.
    random_state : int, RandomState or None
        Seeds the model. None draws from NumPy's global generator.

    Attributes
    ----------
    prior_ : float
        The prior that was used.
    prior_estimate_ : PriorEstimate
        What the data says, with its 90% interval, even if a prior was given.
    labelled_odds_ : float
        The number of labelled positives for each hidden one, under ``prior_``.
    training_proba_ : ndarray of shape (n_rows, 2)
        Like ``predict_proba`` of the training rows, but from models that did not see each row.
    in_population_ : ndarray of shape (n_rows,)
        Marks the training rows that ``population`` names.
    auc_ : float
        How well out-of-sample scores tell P from U: ½ for not at all, 1 − prior/2 at best.
    classes_ : ndarray of shape (2,)
        The two answers of ``predict``, sorted.

    Examples
    --------
    Of 250 red rows, 100 are labelled. The other 150 hide among 500 unlabeled rows.

    >>> import pandas as pd
    >>> X = pd.DataFrame({"colour": ["red"] * 250 + ["blue"] * 200 + ["green"] * 150})
    >>> y = [1] * 100 + [0] * 500
    >>> model = PUClassifier().fit(X, y)
    >>> round(model.prior_, 1)
    0.3
    >>> model.predict(pd.DataFrame({"colour": ["red", "blue", "green"]})).tolist()
    [1, 0, 0]
    """

    def __init__(
        self,
        prior: float | None = None,
        population: str = "unlabeled",
        pos_label: Any = None,
        random_state: Seed = 0,
    ) -> None:
        self.prior = prior
        self.population = population
        self.pos_label = pos_label
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike, known_negative: ArrayLike | None = None) -> Self:
        """Learn the scores, the prior and the probabilities.

        Parameters
        ----------
        X : array, sparse matrix or data frame of shape (n_rows, n_features)
            A pandas, polars or pyarrow table may have text, categories and dates. NaN means
            missing.
        y : array-like of shape (n_rows,)
            One value for the labelled positives, and another for the unlabeled rows.
        known_negative : array-like of bool of shape (n_rows,), optional
            Marks any rows that are known to be negative. They help to learn the scores, and do
            not count as unlabeled.

        Returns
        -------
        self
        """
        self._start_fit()
        if self.prior is not None:
            check_fraction("prior", self.prior)
        table = self._validated(as_table(X), reset=True)
        labels, labelled = read_pu_labels(y, table, self.pos_label)
        unlabeled = unlabeled_rows(labelled, known_negative)
        rng = check_random_state(self.random_state)

        first = FirstRound(table, labelled, unlabeled, rng)
        _warn_if_weak(first)
        self.encoder_, self.auc_ = first.encoder, first.auc
        self.prior_estimate_ = first.mixture.prior()
        self.prior_ = float(self.prior or self.prior_estimate_.value)
        eta = first.mixture.calibration(self.prior_)(first.scores)

        # The second round sees the shape of U: clusters of likely positives pull together.
        sharper = eta**1.5 / (eta**1.5 + (1 - eta) ** 1.5)
        target = np.where(unlabeled, coarse(sharper), labelled)
        self.scorer_ = Scorer(first.basis, rng, target[first.learning])
        scores = first.scores_of(self.scorer_)

        # Its targets came from the positives, so a curve fitted to them is too confident. The
        # first round's probabilities, put in the new order, are too timid. Take the mean.
        knots = np.linspace(scores.min() - 0.5, scores.max() + 0.5, 1000)
        bold = first.mixture_of(scores).calibration(self.prior_)(knots)
        timid = np.interp(knots, np.sort(scores[unlabeled]), np.sort(eta[unlabeled]))
        self.link_ = Link(knots, (bold + timid) / 2)
        labelled_odds = labelled.sum() / (self.prior_ * unlabeled.sum())
        self._finish_fit(labels, self.link_(scores), unlabeled, labelled_odds)
        return self

    def _posterior(self, X: Any) -> np.ndarray:
        table = self._validated(as_table(X), reset=False)
        self.encoder_.warn_if_unfamiliar(table)
        scores = [self.scorer_(rows) for rows in self.encoder_.blocks(table)]
        return self.link_(np.hstack(scores))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


def estimate_prior(
    X: Any, y: ArrayLike, random_state: Seed = 0, pos_label: Any = None
) -> PriorEstimate:
    """Estimate the share of positives among the unlabeled rows.

    It rests on two assumptions that the data cannot confirm. The labelled positives must be
    typical of all positives; if only the obvious ones were labelled, the estimate is too low.
    And some region must be purely positive; if none is, the estimate is too high. The 90%
    interval widens when the scores show no such region.

    Parameters
    ----------
    X : array, sparse matrix or data frame of shape (n_rows, n_features)
        The rows, as for :class:`PUClassifier`.
    y : array-like of shape (n_rows,)
        One value for the labelled positives, and another for the unlabeled rows.
    random_state : int, RandomState or None
        Seeds the model that scores the rows. None draws from NumPy's global generator.
    pos_label : optional
        The label of the positives; by default the greater of the two. Text labels and blanks
        need it.

    Returns
    -------
    PriorEstimate
        The estimate and its 90% interval.

    Examples
    --------
    Of 250 red rows, 100 are labelled. The other 150 hide among 500 unlabeled rows.

    >>> import pandas as pd
    >>> X = pd.DataFrame({"colour": ["red"] * 250 + ["blue"] * 200 + ["green"] * 150})
    >>> y = [1] * 100 + [0] * 500
    >>> round(estimate_prior(X, y).value, 1)
    0.3
    """
    table = as_table(X)
    _, labelled = read_pu_labels(y, table, pos_label)
    first = FirstRound(table, labelled, ~labelled, check_random_state(random_state))
    _warn_if_weak(first)
    return first.mixture.prior()


def _warn_if_weak(first: FirstRound) -> None:
    n_p, n_u = first.labelled.sum(), first.unlabeled.sum()
    noise = np.sqrt((1 / n_p + 1 / n_u) / 12)  # of the AUC, when the scores say nothing
    if n_p < _FEW or first.auc < 0.5 + 2 * noise:
        cause = "are too few to rely on" if n_p < _FEW else "look much like the unlabeled rows"
        warnings.warn(
            f"The {n_p:,} labelled positives {cause} (AUC {first.auc:.2f} against them), "
            "so the prior and the probabilities may be little better than guesses.",
            WeakEvidenceWarning,
            stacklevel=3,
        )
