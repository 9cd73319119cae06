"""The learner for people who just want the answer, and the prior estimate that it makes."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import roc_auc_score
from sklearn.utils import Tags, check_random_state

from ..learn.folds import Seed
from ..learn.pu_model import PUModel, read_pu_labels
from ..theory.checks import check_fraction
from .columns import as_table
from .evidence import auc_noise
from .mixture import Mixture, PriorEstimate
from .ranking import equalised, learn_ranking, score_every_row
from .sample import draw_sample
from .sides import Sides

FEW_POSITIVES = 10  # with fewer, the interval of any recall spans about half of the scale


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

    It encodes the table, scores each row with linear, kernel and tree models that did not see it,
    blends their scores, and fits a curve from the blend to a probability. The prior and the
    probabilities assume that the labelled positives are typical of all positives, and that the
    rows with the best scores are all positive. The ranking needs neither.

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
    estimator : scikit-learn classifier, optional
        Scores the rows in place of the blend. It gets them encoded as numbers, unless it has its
        own encoder, such as a ``ColumnTransformer``: then it gets the table as it is.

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
    groups_ : ndarray of shape (n_rows,)
        A number for each training row. Copies, near-copies and the rows of one group share theirs.
    ranker_ : Ranker
        The fitted scorers. Its ``weights`` name those that the blend uses.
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
        estimator: Any = None,
    ) -> None:
        self.prior = prior
        self.population = population
        self.pos_label = pos_label
        self.random_state = random_state
        self.estimator = estimator

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        known_negative: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        known_positive: ArrayLike | None = None,
    ) -> Self:
        """Learn the scores, the prior and the probabilities.

        Parameters
        ----------
        X : array, sparse matrix or data frame of shape (n_rows, n_features)
            A pandas, polars or pyarrow table may have free text, categories and dates. NaN means
            missing.
        y : array-like of shape (n_rows,)
            One value for the labelled positives, and another for the unlabeled rows.
        known_negative : array-like of bool of shape (n_rows,), optional
            Marks any rows that are known to be negative. They help to learn the scores, and do
            not count as unlabeled.
        groups : array-like of shape (n_rows,), optional
            The customer, site or patient of each row. No row is scored by a model that saw another
            of its group. Copies and near-copies are kept together without this.
        known_positive : array-like of bool of shape (n_rows,), optional
            Marks unlabeled rows that have since been found positive. They help to learn the scores,
            and count neither as unlabeled nor as typical positives.

        Returns
        -------
        self
        """
        self._start_fit()
        if self.prior is not None:
            check_fraction("prior", self.prior)
        table = self._validated(as_table(X), reset=True)
        labels, labelled = read_pu_labels(y, table, self.pos_label)
        sides = Sides.of(labelled, known_negative, known_positive)
        rng = check_random_state(self.random_state)

        sample = draw_sample(table, sides, groups, rng)
        self.ranker_, scores = learn_ranking(sample, self.estimator, rng.randint(2**30))
        alone, averaged = score_every_row(table, sample, self.ranker_, scores)
        averaged = equalised(averaged, sample.prints, labelled)

        p, u = labelled & sample.counts, sides.unlabeled
        mixture = Mixture(alone[p], alone[u], sample.groups[p])
        self.groups_, self.prior_estimate_ = sample.groups, mixture.prior()
        self.prior_ = float(self.prior or self.prior_estimate_.value)
        self.calibration_ = mixture.calibration(self.prior_, averaged[u])
        self.auc_ = float(roc_auc_score(p[p | u], alone[p | u]))
        _warn_if_weak(self.auc_, p.sum(), (u & sample.counts).sum())
        labelled_odds = labelled.sum() / (self.prior_ * u.sum())
        self._finish_fit(labels, self.calibration_(averaged), u, labelled_odds)
        return self

    def _posterior(self, X: Any) -> np.ndarray:
        table = self._validated(as_table(X), reset=False)
        self.ranker_.encoder.warn_if_unfamiliar(table)
        return self.calibration_(self.ranker_(table))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


def estimate_prior(
    X: Any,
    y: ArrayLike,
    random_state: Seed = 0,
    pos_label: Any = None,
    *,
    groups: ArrayLike | None = None,
    estimator: Any = None,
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
    groups : array-like of shape (n_rows,), optional
        The customer, site or patient of each row, as for :meth:`PUClassifier.fit`.
    estimator : scikit-learn classifier, optional
        Scores the rows, as for :class:`PUClassifier`.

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
    model = PUClassifier(pos_label=pos_label, random_state=random_state, estimator=estimator)
    return model.fit(X, y, groups=groups).prior_estimate_


def _warn_if_weak(auc: float, n_p: int, n_u: int) -> None:
    too_few = n_p < FEW_POSITIVES
    # Three standard errors, not two, since the blend has picked the luckiest of its scorers.
    if too_few or auc < 0.5 + 3 * auc_noise(n_p, n_u):
        cause = "are too few to rely on" if too_few else "look much like the unlabeled rows"
        warnings.warn(
            f"The {n_p:,} labelled positives {cause} (AUC {auc:.2f} against them), "
            "so the prior and the probabilities may be little better than guesses.",
            WeakEvidenceWarning,
            stacklevel=3,
        )
