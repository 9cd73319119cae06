"""The experiments of Niu et al. (2016), §4: which draws each figure needs, and what one yields."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from ..learn import kernel_map
from ..learn.ramp import RampClassifier
from ..learn.ramp_cv import RampClassifierCV
from ..theory.checks import check_choice
from .datasets import BENCHMARKS
from .pool import TEST_ROWS
from .sampling import GAUSSIAN_TEST_ROWS, GAUSSIANS, Draw
from .trials import REVISION, Learner, LearnerError, Trial
from .trials import misclassification_rate as misclassification_rate  # notebooks import it here

RISKS = ("pn", "pu", "nu")
SAMPLINGS = 100
PRIORS = tuple(round(0.05 * k, 2) for k in range(1, 20))
LINEAR_LAM = 1e-3
LAMS = tuple(10.0**-k for k in range(7))
WIDTHS = tuple(2.0**k for k in range(-2, 5))  # σ√2, in units of the median distance between rows
FOLDS = 5
KEEP = ("width_", "lam_", "relative_width_", "converged_")


class Row(NamedTuple):
    """What one minimiser made of one draw. The kernel is exp(−‖x − x′‖²/(2·width²))."""

    dataset: str
    prior: float
    n_u: int
    risk: str
    sampling: int
    error: float
    width: float | None
    lam: float
    relative_width: float | None
    converged: bool


@dataclass(frozen=True)
class Figure:
    """One of the paper's experiments: each data set is drawn from at each point."""

    datasets: tuple[str, ...]
    n_p: int
    n_n: int
    points: tuple[tuple[float, int], ...]  # (prior, n_u)

    def draws(
        self, datasets: Sequence[str] | None = None, samplings: int = SAMPLINGS
    ) -> list[Draw]:
        chosen = [name for name in self.datasets if datasets is None or name in datasets]
        return [
            Draw(dataset, prior, self.n_p, self.n_n, n_u, i)
            for dataset, (prior, n_u), i in product(chosen, self.points, range(samplings))
        ]

    def settings(self) -> dict[str, Any]:
        """Everything but the draw itself that decides a row."""
        common = {"revision": REVISION, "n_p": self.n_p, "n_n": self.n_n}
        if self.datasets == (GAUSSIANS,):
            return common | {"lam": LINEAR_LAM, "test_rows": GAUSSIAN_TEST_ROWS}
        grid = {"lams": list(LAMS), "relative_widths": list(WIDTHS), "folds": FOLDS}
        return common | grid | {"test_rows": TEST_ROWS}


def _by_size(*sizes: int) -> tuple[tuple[float, int], ...]:
    return tuple((0.5, n_u) for n_u in sizes)


def _by_prior(n_u: int) -> tuple[tuple[float, int], ...]:
    return tuple((prior, n_u) for prior in PRIORS)


FIGURES = {
    "figure1": Figure(
        datasets=(GAUSSIANS,),
        n_p=45,
        n_n=5,
        points=_by_size(5, 10, 15, 20, 30, 45, 60, 80, 125, 150, 175, 200) + _by_prior(n_u=100),
    ),
    "figure2": Figure(
        datasets=BENCHMARKS,
        n_p=25,
        n_n=5,
        points=_by_size(10, 20, 30, 45, 65, 90, 120, 160, 200, 250, 300),
    ),
    "figure3": Figure(datasets=BENCHMARKS, n_p=25, n_n=5, points=_by_prior(n_u=200)),
}


def figure(name: str) -> Figure:
    return FIGURES[check_choice("figure", name, FIGURES)]


class Minimiser(ClassifierMixin, BaseEstimator):
    """The paper's learner: linear with a fixed penalty, or a kernel map tuned on the paper's grid.

    ``predict`` answers True for a positive, which is the quickest way to mark a million rows.
    """

    def __init__(
        self,
        risk: str = "pu",
        prior: float | None = None,
        kernel: str = "gaussian",
        solver: str = "fast",
        random_state: int = 0,
    ) -> None:
        self.risk = risk
        self.prior = prior
        self.kernel = kernel
        self.solver = solver
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        shared = {name: getattr(self, name) for name in ("risk", "prior", "kernel", "solver")}
        if self.kernel == "linear":
            self.model_: Any = RampClassifier(lam=LINEAR_LAM, **shared).fit(X, y)
            self.lam_ = LINEAR_LAM
        else:
            unit = kernel_map.median_gamma(kernel_map.squared_distances(X, X))
            widths = {unit / width**2: width for width in WIDTHS}  # by gamma
            self.model_ = RampClassifierCV(
                lams=LAMS, gammas=list(widths), cv=FOLDS, random_state=self.random_state, **shared
            ).fit(X, y)
            self.lam_, self.relative_width_ = self.model_.lam_, widths[self.model_.gamma_]
            self.width_ = float(f"{(2 * self.model_.gamma_) ** -0.5:.4g}")
        self.converged_ = self.model_.converged_
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        if self.kernel == "linear":  # validating a million rows would take as long as marking them
            return X @ self.model_.coef_ > -self.model_.intercept_
        return self.model_.decision_function(X) > 0


def trial(draw: Draw, solver: str = "fast") -> Trial:
    """The three minimisers on one draw."""
    model = Minimiser(kernel="linear" if draw.dataset == GAUSSIANS else "gaussian", solver=solver)
    return Trial(draw, draw.dataset, [Learner(risk, risk, model) for risk in RISKS], KEEP)


def run_draw(draw: Draw, solver: str = "fast") -> list[Row]:
    """Train the three minimisers on the same samples, and test them."""
    rows, failures = trial(draw, solver).run()
    if failures:
        raise LearnerError(failures)
    return [Row(*(row[field] for field in Row._fields)) for row in rows]
