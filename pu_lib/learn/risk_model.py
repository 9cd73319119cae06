"""The model ⟨w, φ(x)⟩ + b that every minimiser of a risk estimate fits."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_consistent_length, column_or_1d, gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from ..theory.checks import check_choice, check_count, check_positive
from ..theory.losses import zero_one
from ..theory.risks import Risk
from . import kernel_map
from .base import BinaryClassifier, check_magnitude
from .labels import Labels
from .solvers.cccp import Solution


class RiskModel(BinaryClassifier):
    """Checks, fitting and prediction. A subclass says how to minimise its loss."""

    risk: str
    prior: float | None
    kernel: str
    pos_label: Any
    mix: float
    max_iter: int
    lam: float
    gamma: float | None
    gamma_: Any  # None for the linear model

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to the rows ``X``, with ``y`` marking the sample that each came from."""
        rows, samples = self._prepare(X, y)
        gamma = None if self.gamma is None else check_positive("gamma", self.gamma)
        return self._fit(rows, self._risk_of(samples), check_positive("lam", self.lam), gamma)

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """The scores ⟨w, φ(x)⟩ + b. As in scikit-learn, above 0 predicts ``classes_[1]``."""
        check_is_fitted(self, "coef_")
        return self._scores(check_magnitude(validate_data(self, X, dtype=np.float64, reset=False)))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The positive side's label for rows predicted positive, and the other label otherwise."""
        positive = self._positive_scores(X) > 0
        return self.labels_.decode(positive)

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """1 minus this risk's zero-one estimate, with ``y`` marking the samples as in ``fit``.

        It estimates the accuracy on the true classes without bias, so on few rows it can leave
        [0, 1]. It is never the accuracy against ``y``.
        """
        scores, marks = self._positive_scores(X), column_or_1d(y)
        check_consistent_length(scores, marks)
        return 1 - float(self._risk_of(self.labels_.encode(marks))(scores, zero_one))

    def _scores(self, X: np.ndarray) -> np.ndarray:
        """``decision_function`` for rows that are already checked."""
        if self.gamma_ is None:
            scores = X @ self.coef_
        else:
            scores = np.empty(len(X))
            for batch in gen_batches(len(X), max(256, 2**16 // len(self.centres_))):
                distances = kernel_map.squared_distances(X[batch], self.centres_)
                scores[batch] = kernel_map.gaussian(distances, self.gamma_) @ self.coef_
        scores += self.intercept_
        return scores

    def _positive_scores(self, X: ArrayLike) -> np.ndarray:
        return self.decision_function(X) * self.labels_.sign

    def _risk_of(self, samples: np.ndarray) -> Risk:
        if self.prior is None:
            raise ValueError(
                "prior is required: the share of positives among the unlabeled rows (for "
                'risk="pn", in the population). If it is unknown, see estimate_prior.'
            )
        return Risk.of(self.risk, samples, self.prior, self.mix)

    def _prepare(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        """Check everything; return the rows and the sample that each came from."""
        self.__dict__.pop("coef_", None)  # a failed fit must not leave the last model half replaced
        check_choice("kernel", self.kernel, ("linear", "gaussian"))
        check_count("max_iter", self.max_iter)
        X, y = validate_data(self, X, y, dtype=np.float64, skip_check_array=_are_plain(X, y))
        if self.kernel == "gaussian":
            kernel_map.check_size(len(X))
        self.labels_ = Labels.of(y, self.risk, self.pos_label)
        self.classes_ = self.labels_.classes
        return check_magnitude(X), self.labels_.encode(y)

    def _fit(self, X: np.ndarray, risk: Risk, lam: float, gamma: float | None) -> Self:
        self.gamma_ = None
        if self.kernel == "gaussian":
            self.centres_ = X.copy()
            distances = kernel_map.squared_distances(X, X)
            self.gamma_ = gamma or kernel_map.median_gamma(distances)
            X = kernel_map.gaussian(distances, self.gamma_)
        solution = self._minimise(X, risk, lam)
        sign = self.labels_.sign
        self.coef_, self.intercept_ = sign * solution.coef, sign * float(solution.intercept)
        self.objective_path_ = np.array(solution.objectives)
        self.objective_, self.n_iter_ = solution.objectives[-1], len(solution.objectives)
        self.converged_ = bool(solution.converged)
        if not self.converged_:
            self._warn_unconverged("The fit")
        return self

    def _minimise(self, features: np.ndarray, risk: Risk, lam: float) -> Solution:
        raise NotImplementedError

    def _warn_unconverged(self, subject: str) -> None:
        warnings.warn(
            f"{subject} did not converge. Standardise the columns of X, "
            f"or raise lam or max_iter (now {self.max_iter}).",
            ConvergenceWarning,
            stacklevel=3,
        )


def _are_plain(X: Any, y: Any) -> bool:
    """Whether scikit-learn's conversions, which take longer than a small fit, have nothing to do."""
    if not (type(X) is type(y) is np.ndarray and X.dtype == np.float64 and y.dtype.kind in "biu"):
        return False
    return X.ndim == 2 and X.size > 0 and y.shape == X.shape[:1] and bool(np.isfinite(X).all())
