"""The ramp-loss risk minimisers of Niu et al. (2016), as scikit-learn classifiers."""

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
from .solvers.cccp import minimise


class RampModel(BinaryClassifier):
    """What the two ramp classifiers share: checks, the final fit, and prediction."""

    risk: str
    prior: float | None
    kernel: str
    solver: str
    pos_label: Any
    mix: float
    max_iter: int
    gamma_: Any  # None for the linear model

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
        scores, y = self._positive_scores(X), column_or_1d(y)
        check_consistent_length(scores, y)
        return 1 - float(self._risk_of(self.labels_.encode(y))(scores, zero_one))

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
        return self.decision_function(X) * (1 if self.labels_.positive_index else -1)

    def _risk_of(self, samples: np.ndarray) -> Risk:
        if self.prior is None:
            raise ValueError(
                "prior is required: the share of positives among the unlabeled rows (for "
                'risk="pn", in the population). If it is unknown, see estimate_prior.'
            )
        return Risk.of(self.risk, samples, self.prior, self.mix)

    def _prepare(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Check everything; return the rows and the sample that each came from."""
        vars(self).pop("coef_", None)  # a failed fit must not leave the last model half replaced
        check_choice("kernel", self.kernel, ("linear", "gaussian"))
        check_choice("solver", self.solver, ("fast", "cvxpy"))
        check_count("max_iter", self.max_iter)
        X, y = validate_data(self, X, y, dtype=np.float64)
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
        (solution,) = minimise(X, risk.fold(), [lam], self.solver, self.max_iter)
        sign = 1 if self.labels_.positive_index else -1
        self.coef_, self.intercept_ = sign * solution.coef, sign * float(solution.intercept)
        self.objective_path_ = np.array(solution.objectives)
        self.objective_, self.n_iter_ = solution.objectives[-1], len(solution.objectives)
        self.converged_ = bool(solution.converged)
        if not self.converged_:
            self._warn_unconverged("The fit")
        return self

    def _warn_unconverged(self, subject: str) -> None:
        warnings.warn(
            f"{subject} did not converge. Standardise the columns of X, "
            f"or raise lam or max_iter (now {self.max_iter}).",
            ConvergenceWarning,
            stacklevel=3,
        )


class RampClassifier(RampModel):
    """Minimise a PN, PU, NU or PNU risk estimate under the scaled ramp loss.

    The objective is  R̂(g) + (lam/2)·‖w‖²  for  g(x) = ⟨w, φ(x)⟩ + b,  with b free (Niu et al.
    2016, §4). It is not convex; CCCP finds a local minimum. Standardise the columns first, since
    the penalty and the kernel treat them all alike.

    Parameters
    ----------
    risk : {"pu", "pn", "nu", "pnu"}
        What ``y`` marks. Its greater value is the positive side: P against U for "pu", P against
        N for "pn", and U against N for "nu". Only "pnu" takes three values: +1, −1, and 0 for
        unlabeled. Beware that scikit-learn's semi-supervised models use −1 for unlabeled.
    prior : float
        The share of positives among the unlabeled rows (for "pn", in the population). Required.
    lam : float
        The strength of the penalty.
    kernel : {"linear", "gaussian"}
        φ(x) = x, or the empirical kernel map φ(x)ⱼ = exp(−gamma·‖x − xⱼ‖²) over the training rows.
    gamma : float, optional
        By default, 1 over the median squared distance between training rows.
    solver : {"fast", "cvxpy"}
        Both take the same steps; "cvxpy" is the slow, readable reference.
    pos_label : optional
        The label of the positive side. "pu" and "nu" need it when the labels are text.
    mix : float
        For "pnu", from −1 to 1: (1 − |mix|)·PN + |mix|·(PU if mix > 0 else NU).
    max_iter : int
        The most CCCP steps from each start. Running out gives a ``ConvergenceWarning``.

    Attributes
    ----------
    coef_, intercept_ : ndarray of shape (n_features,) or (n_rows,), and float
        w and b, signed like ``decision_function``.
    objective_, objective_path_, n_iter_, converged_
        The final objective, its value after each step, the number of steps, and whether they
        ended at a local minimum.
    gamma_, centres_
        The kernel's parameter (None if linear) and its training rows.
    classes_ : ndarray
        The two answers of ``predict``, sorted.
    """

    def __init__(
        self,
        risk: str = "pu",
        prior: float | None = None,
        lam: float = 1e-3,
        kernel: str = "linear",
        gamma: float | None = None,
        solver: str = "fast",
        pos_label: Any = None,
        mix: float = 0.0,
        max_iter: int = 300,
    ) -> None:
        self.risk = risk
        self.prior = prior
        self.lam = lam
        self.kernel = kernel
        self.gamma = gamma
        self.solver = solver
        self.pos_label = pos_label
        self.mix = mix
        self.max_iter = max_iter

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to the rows ``X``, with ``y`` marking the sample that each came from."""
        rows, samples = self._prepare(X, y)
        gamma = None if self.gamma is None else check_positive("gamma", self.gamma)
        return self._fit(rows, self._risk_of(samples), check_positive("lam", self.lam), gamma)
