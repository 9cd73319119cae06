"""The experiments of Niu et al. (2016), §4: which draws each figure needs, and what one yields."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator
from threadpoolctl import ThreadpoolController

from ..learn import kernel_map
from ..learn.ramp import RampClassifier
from ..learn.ramp_cv import RampClassifierCV
from ..theory.checks import check_choice
from .datasets import BENCHMARKS
from .sampling import BENCHMARK_TEST_ROWS, GAUSSIAN_TEST_ROWS, GAUSSIANS, Samples, draw_samples

REVISION = 1  # raise it whenever a change to the code changes the rows
RISKS = ("pn", "pu", "nu")
SAMPLINGS = 100
PRIORS = tuple(round(0.05 * k, 2) for k in range(1, 20))
LINEAR_LAM = 1e-3
LAMS = tuple(10.0**-k for k in range(7))
WIDTHS = tuple(2.0**k for k in range(-2, 5))  # σ√2, in units of the median distance between rows
FOLDS = 5


class Draw(NamedTuple):
    """One sampling of the three training samples."""

    dataset: str
    prior: float
    n_p: int
    n_n: int
    n_u: int
    sampling: int

    def samples(self) -> Samples:
        return draw_samples(self.dataset, self.prior, self.n_p, self.n_n, self.n_u, self.seed())

    def seed(self) -> int:
        """It depends only on what the draw is, never on when or where it runs."""
        identity = "/".join(map(str, self)).encode()
        return int.from_bytes(hashlib.sha256(identity).digest()[:8], "big")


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
        return common | grid | {"test_rows": BENCHMARK_TEST_ROWS}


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


def run_draw(draw: Draw, solver: str = "fast") -> list[Row]:
    """Train the three minimisers on the same samples, and test them."""
    samples = draw.samples()
    train = _train_linear if draw.dataset == GAUSSIANS else _train_kernel
    rows = []
    with _threads().limit(limits=1):  # the matrices are small, and rounding stays the same
        for risk in RISKS:
            model, chosen = train(draw, risk, *samples.training_set(risk), solver)
            row = Row(
                dataset=draw.dataset,
                prior=draw.prior,
                n_u=draw.n_u,
                risk=risk,
                sampling=draw.sampling,
                error=round(misclassification_rate(model, samples, draw.prior), 6),
                converged=model.converged_,
                **chosen,
            )
            rows.append(row)
    return rows


def _train_linear(
    draw: Draw, risk: str, X: np.ndarray, y: np.ndarray, solver: str
) -> tuple[BaseEstimator, dict[str, Any]]:
    """The model for the artificial data, and its settings as a row records them."""
    model = RampClassifier(risk, draw.prior, lam=LINEAR_LAM, solver=solver).fit(X, y)
    return model, {"lam": LINEAR_LAM, "width": None, "relative_width": None}


def _train_kernel(
    draw: Draw, risk: str, X: np.ndarray, y: np.ndarray, solver: str
) -> tuple[BaseEstimator, dict[str, Any]]:
    """The model for a benchmark, and the settings that cross-validation chose."""
    unit = kernel_map.median_gamma(kernel_map.squared_distances(X, X))
    relative_widths = {unit / width**2: width for width in WIDTHS}  # by gamma
    model = RampClassifierCV(
        risk,
        draw.prior,
        kernel="gaussian",
        lams=LAMS,
        gammas=list(relative_widths),
        cv=FOLDS,
        random_state=draw.seed() % 2**32,
        solver=solver,
    ).fit(X, y)
    width = (2 * model.gamma_) ** -0.5
    return model, {
        "lam": model.lam_,
        "width": float(f"{width:.4g}"),
        "relative_width": relative_widths[model.gamma_],
    }


def misclassification_rate(model: BaseEstimator, samples: Samples, prior: float) -> float:
    """The test error with the two classes weighted to the prior, whatever their shares."""
    missed = np.count_nonzero(model.decision_function(samples.test_positive) <= 0)
    false_alarms = np.count_nonzero(model.decision_function(samples.test_negative) > 0)
    return float(
        prior * missed / len(samples.test_positive)
        + (1 - prior) * false_alarms / len(samples.test_negative)
    )


@cache
def _threads() -> ThreadpoolController:
    return ThreadpoolController()
