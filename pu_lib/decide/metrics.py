"""Metrics Φ(u, v, p) of the true-positive, selected and positive shares (Dembczyński et al. 2017).

Inside, a metric is a function of the four confusion cells, so that it can be given exact counts:
the true-negative share 1 − v − p + u can come out negative in floating point.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..theory.checks import check_fraction, check_positive

# (1, u, v, p) where all the rows are true positives, false positives, false or true negatives.
CORNERS = np.array([[1, 1, 1, 1], [1, 0, 1, 0], [1, 0, 0, 1], [1, 0, 0, 0]], float)


@dataclass(frozen=True, eq=False)
class Metric:
    """A metric to maximise. Call it as Φ(u, v, p), or build one with a class method.

    Attributes
    ----------
    name : str
    formula : callable
        Φ from the confusion cells (tp, fp, fn, tn), as counts or as shares.
    at_zero : float
        The value of a ratio that is 0/0.
    fraction : ndarray of shape (2, 4), or None
        If Φ is a ratio of linear functions, their coefficients of (1, u, v, p).
    constants : callable or None
        From p to the p-Lipschitz constants, if they are known.
    smooth : bool
        Whether Φ is known to be analytic wherever no cell is empty.
    """

    name: str
    formula: Callable[..., np.ndarray]
    at_zero: float = 0.0
    fraction: np.ndarray | None = None
    constants: Callable[[float], tuple[float, ...] | None] | None = None
    smooth: bool = False

    def __call__(self, u: ArrayLike, v: ArrayLike, p: ArrayLike) -> np.ndarray:
        u, v, p = (np.asarray(share, float) for share in (u, v, p))
        return self.of_counts(*(np.maximum(cell, 0) for cell in (u, v - u, p - u, 1 - v - p + u)))

    def of_counts(self, tp: ArrayLike, fp: ArrayLike, fn: ArrayLike, tn: ArrayLike) -> np.ndarray:
        """Φ of a confusion matrix, or of arrays of them."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.formula(*(np.asarray(cell, float) for cell in (tp, fp, fn, tn)))

    def lipschitz(self, p: float) -> tuple[float, ...] | None:
        """(U, V, P) with ``|ΔΦ| ≤ U|Δu| + V|Δv| + P|Δp|`` (Proposition 1), or None."""
        return self.constants(check_fraction("p", p)) if self.constants else None

    def __repr__(self) -> str:
        return f"Metric({self.name!r}, at_zero={self.at_zero})"

    @classmethod
    def linear_fractional(
        cls,
        numerator: Sequence[float],
        denominator: Sequence[float],
        at_zero: float = 0.0,
        name: str = "linear-fractional",
    ) -> Self:
        """(a₁ + a₂u + a₃v + a₄p) / (b₁ + b₂u + b₃v + b₄p), from the four a's and the four b's."""
        if len(numerator) != 4 or len(denominator) != 4:
            raise ValueError(
                "Give four coefficients each: the constant's, and those of u, v and p."
            )
        fraction = np.array([numerator, denominator], float)
        top, bottom = cells = fraction @ CORNERS.T
        if (
            not (np.isfinite(cells).all() and bottom.any())
            or any(bottom < 0)
            or any(top[bottom == 0])
        ):
            raise ValueError("The denominator must be positive wherever the numerator is not 0.")
        constants = partial(_fraction_constants, fraction, at_zero)
        return cls(name, partial(_fraction, cells, at_zero), at_zero, fraction, constants, True)

    @classmethod
    def accuracy(cls) -> Self:
        """1 − v − p + 2u."""
        return cls.linear_fractional((1, 2, -1, -1), (1, 0, 0, 0), 1.0, "accuracy")

    @classmethod
    def f_beta(cls, beta: float = 1.0, at_zero: float = 1.0) -> Self:
        """(1 + β²)u / (β²p + v). Nothing selected and nothing positive scores ``at_zero``."""
        if not 1e-7 <= check_positive("beta", beta) <= 1e7:
            raise ValueError(f"beta must lie between 1e-7 and 1e7, got {beta!r}.")
        square = float(beta) ** 2
        return cls.linear_fractional(
            (0, 1 + square, 0, 0), (0, 0, 1, square), at_zero, f"f{beta:g}"
        )

    @classmethod
    def jaccard(cls, at_zero: float = 1.0) -> Self:
        """u / (p + v − u). Nothing selected and nothing positive scores ``at_zero``."""
        return cls.linear_fractional((0, 1, 0, 0), (0, -1, 1, 1), at_zero, "jaccard")

    @classmethod
    def precision(cls, alpha: float = 0.0, at_zero: float = 0.0) -> Self:
        """u / (v + α). It is p-Lipschitz only for α > 0."""
        return cls.linear_fractional((0, 1, 0, 0), (alpha, 0, 1, 0), at_zero, "precision")

    @classmethod
    def recall(cls, at_zero: float = 1.0) -> Self:
        """u / p. With nothing positive it scores ``at_zero``."""
        return cls.linear_fractional((0, 1, 0, 0), (0, 0, 0, 1), at_zero, "recall")

    @classmethod
    def am(cls, at_zero: float = 1.0) -> Self:
        """(TPR + TNR)/2: balanced accuracy, and the AUC of a single threshold.

        The rate of a class with no rows is ``at_zero``.
        """
        return cls("am", partial(_am, at_zero), at_zero, constants=_am_constants, smooth=True)

    @classmethod
    def gmean(cls, at_zero: float = 1.0) -> Self:
        """√(TPR·TNR), which is not p-Lipschitz. The rate of a class with no rows is ``at_zero``."""
        return cls("gmean", partial(_gmean, at_zero), at_zero, smooth=True)

    @classmethod
    def from_function(cls, phi: Callable[..., Any], at_zero: float = 0.0) -> Self:
        """Your own Φ(u, v, p). Where it gives NaN, as 0/0 does, it scores ``at_zero``.

        A function that works on NumPy arrays is far quicker than one that takes only numbers.
        """
        name = getattr(phi, "__name__", "custom")
        try:
            phi(*np.outer([0.1, 0.3, 0.4], [1.0, 2.0]))
        except (TypeError, ValueError):
            phi = np.vectorize(partial(_on_numbers, phi), otypes=[float])
        return cls(name, partial(_of_shares, phi, at_zero), at_zero)


NAMED: dict[str, Callable[[], Metric]] = {
    "accuracy": Metric.accuracy,
    "am": Metric.am,
    "auc": Metric.am,
    "gmean": Metric.gmean,
    "jaccard": Metric.jaccard,
    "precision": Metric.precision,
    "recall": Metric.recall,
}
MetricLike = str | Metric | Callable[..., Any]


def as_metric(metric: MetricLike) -> Metric:
    """From a name such as "f1", "f0.5" or "jaccard", a ``Metric``, or a function of (u, v, p)."""
    if isinstance(metric, Metric):
        return metric
    if callable(metric):
        return Metric.from_function(metric)
    name = str(metric).strip().lower()
    if match := re.fullmatch(r"f(\d*\.?\d+(?:e[+-]?\d+)?)", name):
        return Metric.f_beta(float(match[1]))
    if (name := name.replace("-", "")) not in NAMED:
        raise ValueError(
            f"metric must be f1, f2, f0.5 (any beta) or one of {', '.join(NAMED)}; got {metric!r}."
        )
    return NAMED[name]()


def _defined(values: np.ndarray, at_zero: float) -> np.ndarray:
    undefined = np.isnan(values)
    return np.where(undefined, at_zero, values)[()] if undefined.any() else values


def _fraction(weights: np.ndarray, at_zero: float, *cells: np.ndarray) -> np.ndarray:
    tp, fp, fn, tn = cells
    top, bottom = ((a * tp + b * fp) + (c * fn + d * tn) for a, b, c, d in weights)
    return _defined(top / bottom, at_zero)


def _fraction_constants(fraction: np.ndarray, at_zero: float, p: float) -> tuple[float, ...] | None:
    """For Φ = A/B, Φ − Φ′ = (ΔA − Φ′·ΔB)/B; both Φ′ and B are extreme at corners."""
    top, bottom = fraction @ CORNERS.T
    least = p * bottom[[0, 2]].min() + (1 - p) * bottom[[1, 3]].min()
    if least == 0:
        return None
    values = np.divide(top, bottom, out=np.full(4, float(at_zero)), where=bottom > 0)
    return tuple(
        (np.abs(fraction[0, 1:] - np.outer(values, fraction[1, 1:])).max(0) / least).tolist()
    )


def _rates(at_zero: float, *cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    tp, fp, fn, tn = cells
    return _defined(tp / (tp + fn), at_zero), _defined(tn / (tn + fp), at_zero)


def _am(at_zero: float, *cells: np.ndarray) -> np.ndarray:
    return np.add(*_rates(at_zero, *cells)) / 2


def _am_constants(p: float) -> tuple[float, ...]:
    return 1 / (2 * p * (1 - p)), 1 / (2 * (1 - p)), 1 / (2 * p * (1 - p))


def _gmean(at_zero: float, *cells: np.ndarray) -> np.ndarray:
    return np.sqrt(np.multiply(*_rates(at_zero, *cells)))


def _of_shares(phi: Callable[..., Any], at_zero: float, *cells: np.ndarray) -> np.ndarray:
    tp, fp, fn, tn = cells
    n = (tp + fp) + (fn + tn)
    values = np.asarray(phi(tp / n, (tp + fp) / n, (tp + fn) / n), float)
    if np.isinf(values).any():
        raise ValueError("The metric is infinite for some confusion matrices.")
    return _defined(np.broadcast_to(values, n.shape), at_zero)


def _on_numbers(phi: Callable[..., float], *shares: float) -> float:
    return phi(*map(np.float64, shares))  # so that 0/0 gives NaN, not an exception
