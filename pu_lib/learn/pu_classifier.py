"""The learner for people who just want the answer, and the prior estimate that it makes."""

import warnings
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import Tags, check_random_state, gen_batches
from sklearn.utils.validation import validate_data

from ..theory.checks import check_fraction
from .isotron import Link
from .posterior.encoding import Encoder, coarse
from .posterior.mixture import Mixture, PriorEstimate
from .posterior.scorer import Basis, Scorer, auc
from .pu_model import PUModel

_MOST_POSITIVE, _MOST_OTHER = 4000, 10_000  # rows to learn scores from; all rows calibrate them
_FEW = 10


class WeakEvidenceWarning(UserWarning):
    """The labelled positives are too few, or too like the other rows, to learn much from."""


class PUClassifier(PUModel):
    """Calibrated probabilities from positive and unlabeled rows, with nothing to tune.

    It scores rows by kernel ridge regression and extra trees, finds the prior and the
    probabilities from out-of-sample scores, and then learns again from those probabilities.
    It assumes that the labelled positives are typical of all positives.

    ``X`` may be an array, a sparse matrix, or a DataFrame with text columns. NaN means missing.

    Parameters
    ----------
    prior : float, optional
        The share of positives among the unlabeled rows. By default, see :func:`estimate_prior`.
    population : {"unlabeled", "all"}
        What the rows to be scored are like. "unlabeled": like the unlabeled training rows. "all":
        like the whole table, for one-sample data and fresh rows that nobody could have labelled.
    pos_label : optional
        The label of the positives; by default the greater of the two. Text labels need it.
    random_state : int, optional
        Without it, the same data gives the same model every time.

    Attributes
    ----------
    prior_ : float
        The prior that was used.
    prior_estimate_ : PriorEstimate
        What the data says, with its 90% interval, even if a prior was given.
    training_proba_ : ndarray of shape (n_rows, 2)
        Like ``predict_proba`` of the training rows, but from models that did not see each row.
    auc_ : float
        How well out-of-sample scores tell P from U: ½ for not at all, 1 − prior/2 at best.
    """

    def __init__(
        self,
        prior: float | None = None,
        population: str = "unlabeled",
        pos_label: Any = None,
        random_state: int | None = None,
    ) -> None:
        self.prior = prior
        self.population = population
        self.pos_label = pos_label
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike, known_negative: ArrayLike | None = None) -> Self:
        """Fit to the rows ``X``, with ``y`` marking the labelled positives.

        ``known_negative`` marks any rows that are known to be negative. They help to learn the
        scores, and do not count as unlabeled.
        """
        if self.prior is not None:
            check_fraction("prior", self.prior)
        first = _FirstRound(self, X, y, known_negative)
        self.prior_ = float(self.prior or self.prior_estimate_.value)
        eta = first.mixture.calibration(self.prior_)(first.scores)

        # The second round sees the shape of U: clusters of likely positives pull together.
        sharper = eta**1.5 / (eta**1.5 + (1 - eta) ** 1.5)
        target = np.where(first.unlabeled, coarse(sharper), first.labelled)
        self.scorer_ = Scorer(first.basis, first.rng, target[first.learning])
        scores = first.scores_of(self.scorer_)

        # Its targets came from the positives, so a curve fitted to them is too confident. The
        # first round's probabilities, put in the new order, are too timid. Take the mean.
        knots = np.linspace(scores.min() - 0.5, scores.max() + 0.5, 1000)
        bold = first.mixture_of(scores).calibration(self.prior_)(knots)
        timid = np.interp(knots, np.sort(scores[first.unlabeled]), np.sort(eta[first.unlabeled]))
        self.link_ = Link(knots, (bold + timid) / 2)
        self.labelled_odds_ = first.labelled.sum() / (self.prior_ * first.unlabeled.sum())
        self.training_proba_ = self._columns(self.link_(scores))
        return self

    def _posterior(self, X: Any) -> np.ndarray:
        blocks = self._encoded(self._checked(X, reset=False))
        return self.link_(np.hstack([self.scorer_(rows) for rows in blocks]))

    def _encoded(self, X: Any) -> Iterator[np.ndarray]:
        """A block at a time, so that memory stays flat."""
        blocks = gen_batches(X.shape[0], int(np.clip(2**23 // X.shape[1], 1000, 50_000)))
        return (self.encoder_(_take(X, block)) for block in blocks)

    def _checked(self, X: Any, reset: bool) -> Any:
        if not isinstance(X, pd.DataFrame):
            options = {"accept_sparse": "csr", "ensure_all_finite": "allow-nan"}
            return validate_data(self, X, reset=reset, **options)
        if X.empty:
            raise ValueError(f"X is empty: its shape is {X.shape}.")
        return validate_data(self, X, reset=reset, skip_check_array=True)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


class _FirstRound:
    """Separate P from U, and leave the encoder and the prior estimate on the model."""

    def __init__(self, model: PUClassifier, X: Any, y: ArrayLike, known_negative: Any) -> None:
        self.model, self.X = model, model._checked(X, reset=True)
        self.labelled = model._labelled(self.X, y)
        self.unlabeled = ~self.labelled
        if known_negative is not None:
            negative = np.asarray(known_negative, bool)
            if negative.shape != self.labelled.shape or (negative & self.labelled).any():
                raise ValueError("known_negative needs one value a row, and false for positives.")
            self.unlabeled &= ~negative
            if self.unlabeled.sum() < 2:
                raise ValueError("At least two unlabeled rows are needed.")

        self.rng = check_random_state(model.random_state or 0)
        sides = (self.labelled, _MOST_POSITIVE), (~self.labelled, _MOST_OTHER)
        chosen = np.hstack([self.rng.permutation(np.flatnonzero(s))[:most] for s, most in sides])
        model.encoder_ = Encoder(_take(self.X, chosen))
        rows = model.encoder_(_take(self.X, chosen))
        # In an order of their own, so that the order of the table makes no difference.
        order = np.lexsort([_fingerprints(rows), self.unlabeled[chosen], self.labelled[chosen]])
        self.learning = chosen[order]
        self.basis = Basis(rows[order], self.labelled[self.learning], self.rng)
        self.scores = self.scores_of(Scorer(self.basis, self.rng))
        self.mixture = self.mixture_of(self.scores)
        model.prior_estimate_ = self.mixture.prior()
        model.auc_ = self._checked_auc()

    def scores_of(self, scorer: Scorer) -> np.ndarray:
        """Out-of-sample scores for all the rows, and equal ones for equal rows."""
        scores, prints = np.empty((2, len(self.labelled)))
        scores[self.learning] = scorer.out_of_sample
        prints[self.learning] = _fingerprints(self.basis.X)
        if len(rest := np.delete(np.arange(len(scores)), self.learning)):
            blocks = self.model._encoded(_take(self.X, rest))
            scores[rest], prints[rest] = np.hstack([(scorer(b), _fingerprints(b)) for b in blocks])
        return pd.Series(scores).groupby([prints, self.labelled]).transform("mean").to_numpy()

    def mixture_of(self, scores: np.ndarray) -> Mixture:
        used = self.labelled | self.unlabeled
        return Mixture(scores[used], self.labelled[used])

    def _checked_auc(self) -> float:
        used, n_p = self.labelled | self.unlabeled, self.labelled.sum()
        separation = float(auc(self.scores[used], self.labelled[used]))
        noise = np.sqrt((1 / n_p + 1 / self.unlabeled.sum()) / 12)
        if n_p < _FEW or separation < 0.5 + 2 * noise:
            cause = "are too few to rely on" if n_p < _FEW else "look much like the unlabeled rows"
            warnings.warn(
                f"The {n_p:,} labelled positives {cause} (AUC {separation:.2f} against them), "
                "so the prior and the probabilities may be little better than guesses.",
                WeakEvidenceWarning,
                stacklevel=4,
            )
        return separation


def _take(X: Any, rows: Any) -> Any:
    return X.iloc[rows] if isinstance(X, pd.DataFrame) else X[rows]


def _fingerprints(rows: np.ndarray) -> np.ndarray:
    """A number that is the same for equal rows and, in practice, differs for any others."""
    return (rows * np.random.default_rng(0).normal(size=rows.shape[1])).sum(axis=1)


def estimate_prior(
    X: Any, y: ArrayLike, random_state: int | None = None, pos_label: Any = None
) -> PriorEstimate:
    """Estimate the share of positives among the unlabeled rows: ``.value``, ``.low`` and ``.high``.

    It rests on two assumptions that the data cannot confirm. The labelled positives must be
    typical of all positives; if only the obvious ones were labelled, the estimate is too low.
    And some region must be purely positive; if none is, the estimate is too high. The 90%
    interval widens when the scores show no such region.

    The arguments are those of :class:`PUClassifier` and its ``fit``.
    """
    model = PUClassifier(pos_label=pos_label, random_state=random_state)
    _FirstRound(model, X, y, None)
    return model.prior_estimate_
