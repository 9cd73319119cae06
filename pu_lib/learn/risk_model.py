"""The model ⟨w, φ(x)⟩ + b that every minimiser of a risk estimate fits."""

import warnings
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted

from ..errors import InputError
from ..progress import Progress, counter
from ..theory.checks import as_weights, check_choice, check_count, check_positive
from ..theory.losses import zero_one
from ..theory.risks import MIXES, N, P, Risk, U, effective_size
from ..theory.variances import compare_variances
from . import kernel_map
from .base import BinaryClassifier
from .labels import Labels, one_per_row
from .solvers.cccp import Solution
from .solvers.step import OnStep


class RiskModel(BinaryClassifier):
    """Checks, fitting and prediction. A subclass says how to minimise its loss."""

    risk: str
    prior: float | None
    kernel: str
    pos_label: Any
    mix: float | str
    max_iter: int
    n_centres: int | str
    lam: float
    gamma: float | None
    gamma_: Any  # None for the linear model

    @property
    def takes_unlabeled(self) -> bool:
        return self.risk != "pn"

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        progress: Progress | None = None,
    ) -> Self:
        """Minimise the penalised risk estimate.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            Finite numbers, best standardised.
        y : array-like of shape (n_rows,)
            Marks the sample that each row came from.
        sample_weight : array-like of shape (n_rows,), optional
            Each row's weight in the mean over its own sample; the prior alone weighs the samples
            against each other. A weight of 0 leaves the row out. A weight of 2 counts as the row
            standing twice, except that the kernel map has one centre for it.
        progress : callable, optional
            Called as ``progress(steps, None)`` after each of the solver's steps, whose total is
            not known beforehand. ``print`` will do.

        Returns
        -------
        self
        """
        rows, samples, weights = self._prepare(X, y, sample_weight)
        gamma = None if self.gamma is None else check_positive("gamma", self.gamma)
        lam = check_positive("lam", self.lam)
        return self._fit(rows, samples, weights, lam, gamma, counter(progress))

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Compute the scores ⟨w, φ(x)⟩ + b.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            Rows with the columns that ``fit`` had.

        Returns
        -------
        ndarray of shape (n_rows,)
            As in scikit-learn, a score above 0 predicts ``classes_[1]``.
        """
        check_is_fitted(self, "coef_")
        rows = self._numeric_rows(X, reset=False)
        if self.gamma_ is None:
            scores = rows @ self.coef_
        else:
            scores = np.empty(len(rows))
            for batch in gen_batches(len(rows), max(256, 2**16 // len(self.centres_))):
                distances = kernel_map.squared_distances(rows[batch], self.centres_)
                scores[batch] = kernel_map.gaussian(distances, self.gamma_) @ self.coef_
        scores += self.intercept_
        return scores

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict the true classes.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            Rows with the columns that ``fit`` had.

        Returns
        -------
        ndarray of shape (n_rows,)
            The positive side's label for rows predicted positive, and the other label otherwise.
        """
        positive = self._positive_scores(X) > 0
        return self.labels_.decode(positive)

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Estimate the accuracy on the true classes, as 1 minus this risk's zero-one estimate.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            Rows with the columns that ``fit`` had.
        y : array-like of shape (n_rows,)
            Marks the sample that each row came from, as in ``fit``.
        sample_weight : array-like of shape (n_rows,), optional
            Each row's weight within its sample, as in ``fit``.

        Returns
        -------
        float
            On new rows and with the right prior it is unbiased, so on few rows it can leave
            [0, 1]. It is never the accuracy against ``y``.
        """
        scores = self._positive_scores(X)
        samples = self.labels_.encode(one_per_row(y, scores))
        risk = self._risk_of(samples, as_weights(sample_weight, len(scores)))
        return 1 - float(risk(scores, zero_one))

    def _positive_scores(self, X: ArrayLike) -> np.ndarray:
        return self.decision_function(X) * self.labels_.sign

    def _risk_of(self, samples: np.ndarray, weights: np.ndarray) -> Risk:
        unequal = None if (weights == 1).all() else weights
        return Risk.of(self.risk, samples, self._given_prior(), self.mix_, unequal)

    def _given_prior(self) -> float:
        if self.prior is None:
            raise InputError(
                "prior is required: the share of positives among the unlabeled rows (for "
                'risk="pn", in the population). If it is unknown, see estimate_prior.'
            )
        return self.prior

    def _chosen_mix(self, samples: np.ndarray, weights: np.ndarray) -> float:
        is_auto = isinstance(self.mix, str) and self.mix == "auto"
        if not (is_auto or (isinstance(self.mix, Real) and -1 <= float(self.mix) <= 1)):
            raise InputError(f'mix must lie between -1 and 1, or be "auto"; got {self.mix!r}.')
        if self.risk in MIXES:
            return MIXES[self.risk]
        if not is_auto:
            return float(self.mix)
        prior = self._given_prior()
        Risk.of(self.risk, samples, prior)  # refuses a missing sample
        sizes = [effective_size(sample, weights[samples == sample]) for sample in (P, N, U)]
        return compare_variances(prior, *sizes).mix

    def _prepare(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Check everything; return the rows, the sample that each came from, and their weights."""
        self._forget_fit()
        check_choice("kernel", self.kernel, ("linear", "gaussian"))
        check_count("max_iter", self.max_iter)
        rows = self._numeric_rows(X, reset=True)
        weights = as_weights(sample_weight, len(rows))
        marks = one_per_row(y, rows)
        self.labels_ = Labels.of(marks, self.risk, self.pos_label)
        self.classes_ = self.labels_.classes
        samples = self.labels_.encode(marks)
        self.mix_ = self._chosen_mix(samples, weights)
        return rows, samples, weights

    def _fit(
        self,
        X: np.ndarray,
        samples: np.ndarray,
        weights: np.ndarray,
        lam: float,
        gamma: float | None,
        on_step: OnStep = lambda: None,
    ) -> Self:
        risk = self._risk_of(samples, weights)
        if not (counted := weights > 0).all():
            X, samples = X[counted], samples[counted]
            risk = Risk(risk.positive[counted], risk.negative[counted])
        self.gamma_, factors = None, np.ones(1)
        if self.kernel == "gaussian":
            centres, factors = self._draw_centres(samples)
            self.centres_ = X[centres]
            X, self.gamma_ = kernel_map.training_map(X, self.centres_, factors, gamma)
        solution = self._minimise(X, risk, lam, on_step)
        sign = self.labels_.sign
        self.coef_ = sign * factors * solution.coef
        self.intercept_ = sign * float(solution.intercept)
        self.objective_path_ = np.array(solution.objectives)
        self.objective_, self.n_iter_ = solution.objectives[-1], len(solution.objectives)
        self.converged_ = bool(solution.converged)
        if not self.converged_:
            self._warn_unconverged("The fit")
        return self

    def _draw_centres(
        self, samples: np.ndarray, n_maps: int = 1, rough: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        count = kernel_map.count_centres(self.n_centres, len(samples), rough)
        kernel_map.check_size(len(samples), count, n_maps)
        return kernel_map.draw_centres(samples, count)

    def _minimise(self, features: np.ndarray, risk: Risk, lam: float, on_step: OnStep) -> Solution:
        raise NotImplementedError

    def _warn_unconverged(self, subject: str) -> None:
        warnings.warn(
            f"{subject} did not converge. Standardise the columns of X, "
            f"or raise lam or max_iter (now {self.max_iter}).",
            ConvergenceWarning,
            stacklevel=3,
        )
