"""The two best-known successors of the ramp-loss PU learner. They minimise the same ``Risk``."""

from typing import Any

import numpy as np
from sklearn.utils import Tags

from ..theory.checks import check_choice
from ..theory.risks import Risk
from .risk_model import RiskModel
from .solvers import descent
from .solvers.cccp import Solution


class _PULossModel(RiskModel):
    risk, mix = "pu", 0.0

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # against y, which marks samples and not classes
        return tags


class ConvexPUClassifier(_PULossModel):
    """Unbiased PU learning as a convex problem (du Plessis, Niu and Sugiyama 2015).

    ``loss`` is "logistic", "squared" or "double_hinge". These have ℓ(z) − ℓ(−z) = −z, which makes
    the positives' term of the PU risk linear. All else is as in :class:`RampClassifier`.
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
    ) -> None:
        self.prior = prior
        self.loss = loss
        self.lam = lam
        self.kernel = kernel
        self.gamma = gamma
        self.pos_label = pos_label
        self.max_iter = max_iter

    def _minimise(self, features: np.ndarray, risk: Risk, lam: float) -> Solution:
        check_choice(
            "For a convex PU risk, loss", self.loss, ("logistic", "squared", "double_hinge")
        )
        if self.loss == "double_hinge":
            return descent.double_hinge(features, risk, lam)
        return descent.quasi_newton(features, risk, self.loss, lam, False, self.max_iter)


class NonNegativePUClassifier(_PULossModel):
    """PU learning with the negative class's part of the risk clipped at 0 (Kiryo et al. 2017).

    The clip stops a flexible model from driving its estimate below zero by overfitting. The loss
    is the sigmoid: under an unbounded one, a few huge scores on P would pay for calling all of U
    positive. The parameters are as in :class:`RampClassifier`.
    """

    def __init__(
        self,
        prior: float | None = None,
        lam: float = 1e-3,
        kernel: str = "linear",
        gamma: float | None = None,
        pos_label: Any = None,
        max_iter: int = 5000,
    ) -> None:
        self.prior = prior
        self.lam = lam
        self.kernel = kernel
        self.gamma = gamma
        self.pos_label = pos_label
        self.max_iter = max_iter

    def _minimise(self, features: np.ndarray, risk: Risk, lam: float) -> Solution:
        return descent.quasi_newton(features, risk, "sigmoid", lam, True, self.max_iter)
