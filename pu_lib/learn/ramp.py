"""The ramp-loss risk minimisers of Niu et al. (2016), as a scikit-learn classifier."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..theory.risks import Risk
from .risk_model import RiskModel
from .solvers.cccp import Solution, minimise
from .solvers.step import OnStep


class RampModel(RiskModel):
    solver: str

    def _minimise(self, features: np.ndarray, risk: Risk, lam: float, on_step: OnStep) -> Solution:
        return next(self._path(features, risk, [lam], on_step))

    def _path(
        self, features: np.ndarray, risk: Risk, lams: list[float], on_step: OnStep = lambda: None
    ) -> Iterator[Solution]:
        is_kernel_map = self.kernel == "gaussian"
        return minimise(
            features, risk.fold(), lams, self.solver, self.max_iter, is_kernel_map, on_step
        )


class RampClassifier(RampModel):
    """Minimise a PN, PU, NU or PNU risk estimate under the scaled ramp loss.

    The objective is  R̂(g) + (lam/2)·‖w‖²  for  g(x) = ⟨w, φ(x)⟩ + b,  with b free (Niu et al.
    2016, §4). It is not convex; CCCP finds a critical point, which need not be a minimum.
    Standardise the columns first, since the penalty and the kernel treat them all alike.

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
        By default, 1 over the median squared distance between rows and centres.
    solver : {"fast", "cvxpy"}
        Both take the same steps; "cvxpy" is the slow, readable reference.
    pos_label : optional
        The label of the positive side. "pu" and "nu" need it when the labels are text. With it,
        "pu" takes blanks in ``y`` for unlabeled rows.
    mix : float or "auto"
        For "pnu", from −1 to 1: ``(1 − |mix|)·PN + |mix|·(PU if mix > 0 else NU)``. "auto" is the
        mix of least variance for the prior and the three sizes; see :func:`compare_variances`.
        Unequal weights make a sample count as (Σw)²/Σw² rows there.
    max_iter : int
        The most CCCP steps from each start. Running out gives a ``ConvergenceWarning``.
    n_centres : "auto", "all" or int
        How many training rows are centres xⱼ of the kernel map. "all" is the exact map, whose
        memory grows with the square of the rows. A number draws that many, with a fixed seed. A
        centre that stands for k rows pays 1/k of the penalty, so ``lam`` keeps its meaning.
        "auto" is "all" up to 2,000 rows, 400 up to 50,000, and 200 beyond.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,), or (n_centres,) for the Gaussian kernel
        w, signed like ``decision_function``.
    intercept_ : float
        b, signed likewise.
    objective_ : float
        The final value of the objective.
    objective_path_ : ndarray of shape (n_steps,)
        Its value after each step.
    n_iter_ : int
        The number of steps.
    converged_ : bool
        Whether they ended at a critical point.
    mix_ : float
        The mix that ``fit`` and ``score`` use: 0 for "pn", 1 for "pu" and −1 for "nu".
    gamma_ : float or None
        The kernel's parameter; None for the linear model.
    centres_ : ndarray of shape (n_centres, n_features)
        For the Gaussian kernel: the rows that are its centres.
    classes_ : ndarray of shape (2,)
        The two answers of ``predict``, sorted.

    Examples
    --------
    Thirty positives lie at 1, and only ten are labelled. Taking the other twenty for negatives
    would call every row negative. They are 40% of the unlabeled rows, and the prior says so.

    >>> X, y = [[1]] * 30 + [[-1]] * 30, [1] * 10 + [0] * 50
    >>> model = RampClassifier(prior=0.4).fit(X, y)
    >>> model.predict([[1], [-1]]).tolist()
    [1, 0]
    >>> round(model.score(X, y), 3)
    1.0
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
        mix: float | str = "auto",
        max_iter: int = 300,
        n_centres: int | str = "auto",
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
        self.n_centres = n_centres
