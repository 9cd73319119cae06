"""The two best-known successors of the ramp-loss PU learner. They minimise the same ``Risk``."""

from typing import Any

import numpy as np
from sklearn.utils import Tags

from ..theory.checks import check_choice
from ..theory.risks import Risk
from .risk_model import RiskModel
from .solvers import descent
from .solvers.cccp import Solution
from .solvers.step import OnStep


class _PULossModel(RiskModel):
    risk, mix = "pu", 0.0

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # against y, which marks samples and not classes
        return tags


class ConvexPUClassifier(_PULossModel):
    """Unbiased PU learning as a convex problem (du Plessis, Niu and Sugiyama 2015).

    Its losses have ℓ(z) − ℓ(−z) = −z, which makes the positives' term of the PU risk linear.
    ``y`` marks the known positives against the unlabeled rows.

    Parameters
    ----------
    prior : float
        The share of positives among the unlabeled rows. Required.
    loss : {"logistic", "squared", "double_hinge"}
        ln(1 + exp(−z)), (1 − z)²/4, or max(−z, 0, (1 − z)/2).
    lam : float
        The strength of the penalty (lam/2)·‖w‖². The intercept is free.
    kernel : {"linear", "gaussian"}
        The columns as they are, or the Gaussian empirical kernel map over the training rows.
    gamma : float, optional
        The kernel is exp(−gamma·‖x − x′‖²). By default, 1 over the median squared distance.
    pos_label : optional
        The label of the known positives; by default the greater one. Text labels need it.
    max_iter : int
        The most L-BFGS steps. The double hinge is solved exactly, in what counts as one step.
    n_centres : "auto", "all" or int
        How many training rows are centres of the kernel map, as in :class:`RampClassifier`.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,), or (n_centres,) with the kernel
        w, signed like ``decision_function``.
    intercept_ : float
        b, signed likewise.
    objective_ : float
        The risk estimate plus the penalty, at the end.
    objective_path_ : ndarray of shape (n_iter_,)
        The objective after each step.
    n_iter_ : int
        The number of steps.
    converged_ : bool
        Whether they ended at the minimum.
    gamma_ : float or None
        The kernel's parameter; None for the linear model.
    centres_ : ndarray of shape (n_centres, n_features)
        With the kernel, the rows that are its centres.
    classes_ : ndarray of shape (2,)
        The two answers of ``predict``, sorted.
    n_features_in_ : int
        The number of columns in ``fit``.

    Examples
    --------
    Ten of the 40 unlabeled rows lie where the known positives do, and the prior says that all ten
    are positive. So the squared loss scores them +1, and the other rows −1.

    >>> X = [[1]] * 15 + [[-1]] * 30
    >>> y = [1] * 5 + [0] * 40
    >>> model = ConvexPUClassifier(prior=0.25, loss="squared").fit(X, y)
    >>> model.decision_function([[1], [-1]]).round(2).tolist()
    [1.0, -1.0]
    """

    def __init__(
        self,
        prior: float | None = None,
        loss: str = "logistic",
        lam: float = 1e-3,
        kernel: str = "linear",
        gamma: float | None = None,
        pos_label: Any = None,
        max_iter: int = 5000,
        n_centres: int | str = "auto",
    ) -> None:
        self.prior = prior
        self.loss = loss
        self.lam = lam
        self.kernel = kernel
        self.gamma = gamma
        self.pos_label = pos_label
        self.max_iter = max_iter
        self.n_centres = n_centres

    def _minimise(self, features: np.ndarray, risk: Risk, lam: float, on_step: OnStep) -> Solution:
        check_choice(
            "For a convex PU risk, loss", self.loss, ("logistic", "squared", "double_hinge")
        )
        if self.loss == "double_hinge":
            return descent.double_hinge(features, risk, lam)
        return descent.quasi_newton(
            features,
            risk,
            self.loss,
            lam,
            non_negative=False,
            max_iter=self.max_iter,
            on_step=on_step,
        )


class NonNegativePUClassifier(_PULossModel):
    """PU learning with the negative class's part of the risk clipped at 0 (Kiryo et al. 2017).

    The clip stops a flexible model from driving its estimate below zero by overfitting. The loss
    is the sigmoid: under an unbounded one, a few huge scores on P would pay for calling all of U
    positive. ``y`` marks the known positives against the unlabeled rows.

    Parameters
    ----------
    prior : float
        The share of positives among the unlabeled rows. Required. Too high a value costs more here
        than without the clip: precision can fall to about the true share divided by this one.
    lam : float
        The strength of the penalty (lam/2)·‖w‖². The intercept is free.
    kernel : {"linear", "gaussian"}
        The columns as they are, or the Gaussian empirical kernel map over the training rows.
    gamma : float, optional
        The kernel is exp(−gamma·‖x − x′‖²). By default, 1 over the median squared distance.
    pos_label : optional
        The label of the known positives; by default the greater one. Text labels need it.
    max_iter : int
        The most L-BFGS steps. Running out gives a ``ConvergenceWarning``.
    n_centres : "auto", "all" or int
        How many training rows are centres of the kernel map, as in :class:`RampClassifier`.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,), or (n_centres,) with the kernel
        w, signed like ``decision_function``.
    intercept_ : float
        b, signed likewise.
    objective_ : float
        The clipped estimate plus the penalty, at the end. The clip is smoothed, which adds at
        most 0.002.
    objective_path_ : ndarray of shape (n_iter_,)
        The objective after each step.
    n_iter_ : int
        The number of steps.
    converged_ : bool
        Whether they ended at a critical point.
    gamma_ : float or None
        The kernel's parameter; None for the linear model.
    centres_ : ndarray of shape (n_centres, n_features)
        With the kernel, the rows that are its centres.
    classes_ : ndarray of shape (2,)
        The two answers of ``predict``, sorted.
    n_features_in_ : int
        The number of columns in ``fit``.

    Examples
    --------
    Only a quarter of the unlabeled rows lie where the known positives do. With a prior of 0.3, the
    unbiased estimate of the error is therefore −0.05. The clipped objective stays above 0.

    >>> X = [[1]] * 15 + [[-1]] * 30
    >>> y = [1] * 5 + [0] * 40
    >>> model = NonNegativePUClassifier(prior=0.3).fit(X, y)
    >>> model.predict([[1], [-1]]).tolist()
    [1, 0]
    >>> round(1 - model.score(X, y), 2), bool(model.objective_ > 0)
    (-0.05, True)
    """

    def __init__(
        self,
        prior: float | None = None,
        lam: float = 1e-3,
        kernel: str = "linear",
        gamma: float | None = None,
        pos_label: Any = None,
        max_iter: int = 5000,
        n_centres: int | str = "auto",
    ) -> None:
        self.prior = prior
        self.lam = lam
        self.kernel = kernel
        self.gamma = gamma
        self.pos_label = pos_label
        self.max_iter = max_iter
        self.n_centres = n_centres

    def _minimise(self, features: np.ndarray, risk: Risk, lam: float, on_step: OnStep) -> Solution:
        return descent.quasi_newton(
            features,
            risk,
            "sigmoid",
            lam,
            non_negative=True,
            max_iter=self.max_iter,
            on_step=on_step,
        )
