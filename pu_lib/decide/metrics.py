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

from ..errors import InputError
from ..theory.checks import as_numbers, check_fraction, check_positive

# (1, u, v, p) where all the rows are true positives, false positives, false or true negatives.
CORNERS = np.array([[1, 1, 1, 1], [1, 0, 1, 0], [1, 0, 0, 1], [1, 0, 0, 0]], float)


@dataclass(frozen=True, eq=False)
class Metric:
    """A metric to maximise: Φ(u, v, p), as in Dembczyński et al. (2017).

    Of all the rows, u is the share that are true positives, v the share that are selected, and p
    the share that are positive. Build one with a class method.

    Attributes
    ----------
    name : str
        What messages call it.
    formula : callable
        Φ from the confusion cells (tp, fp, fn, tn), as counts or as shares.
    at_zero : float
        The value of a ratio that is 0/0. It can change the best decision.
    fraction : ndarray of shape (2, 4), or None
        If Φ is a ratio of linear functions, their coefficients of (1, u, v, p).
    constants : callable or None
        From p to the p-Lipschitz constants, if they are known.
    smooth : bool
        Whether Φ is known to be analytic wherever no cell is empty.

    Examples
    --------
    >>> from pu_lib import Metric
    >>> f1 = Metric.f_beta(1)
    >>> float(f1.of_counts(tp=30, fp=10, fn=10, tn=50))
    0.75
    >>> round(float(f1(u=0.3, v=0.4, p=0.4)), 2)
    0.75
    """

    name: str
    formula: Callable[..., np.ndarray]
    at_zero: float = 0.0
    fraction: np.ndarray | None = None
    constants: Callable[[float], tuple[float, ...] | None] | None = None
    smooth: bool = False

    def __call__(self, u: ArrayLike, v: ArrayLike, p: ArrayLike) -> np.ndarray:
        """Evaluate Φ on shares of the rows.

        Parameters
        ----------
        u, v, p : array-like
            The true-positive, selected and positive shares. Their shapes broadcast.

        Returns
        -------
        float or ndarray
            Φ for each (u, v, p).
        """
        u, v, p = _aligned(u=u, v=v, p=p)
        cells = u, v - u, p - u, 1 - v - p + u
        return self.of_counts(*(np.maximum(cell, 0) for cell in cells))

    def of_counts(self, tp: ArrayLike, fp: ArrayLike, fn: ArrayLike, tn: ArrayLike) -> np.ndarray:
        """Evaluate Φ on a confusion matrix, or on arrays of them.

        Parameters
        ----------
        tp, fp, fn, tn : array-like
            The true positives, false positives, false negatives and true negatives. Their shapes
            broadcast.

        Returns
        -------
        float or ndarray
            Φ for each matrix.
        """
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.formula(*_aligned(tp=tp, fp=fp, fn=fn, tn=tn))

    def lipschitz(self, p: float) -> tuple[float, ...] | None:
        """Give the p-Lipschitz constants, as in Proposition 1 of Dembczyński et al. (2017).

        Parameters
        ----------
        p : float
            The share of positives, strictly between 0 and 1.

        Returns
        -------
        tuple of float, or None
            (U, V, P) with ``|ΔΦ| ≤ U|Δu| + V|Δv| + P|Δp|``. None if the metric has no such
            constants, or they are not known.
        """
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
        """Build (a₁ + a₂u + a₃v + a₄p) / (b₁ + b₂u + b₃v + b₄p).

        Parameters
        ----------
        numerator, denominator : sequence of four floats
            The a's and the b's. The denominator must be positive wherever the numerator is not 0.
        at_zero : float
            The score where both are 0.
        name : str
            What messages call it.

        Returns
        -------
        Metric
        """
        fraction = as_numbers("The coefficients", [numerator, denominator])
        if fraction.shape != (2, 4) or not np.isfinite(fraction).all():
            raise InputError(
                "Give four finite coefficients each: the constant's, and those of u, v and p."
            )
        cell_weights = fraction @ CORNERS.T
        top, bottom = cell_weights
        if not bottom.any() or any(bottom < 0) or any(top[bottom == 0]):
            raise InputError("The denominator must be positive wherever the numerator is not 0.")
        return cls(
            name,
            formula=partial(_fraction, cell_weights, at_zero),
            at_zero=at_zero,
            fraction=fraction,
            constants=partial(_fraction_constants, fraction, at_zero),
            smooth=True,
        )

    @classmethod
    def accuracy(cls) -> Self:
        """Build accuracy, 1 − v − p + 2u.

        Returns
        -------
        Metric
        """
        return cls.linear_fractional((1, 2, -1, -1), (1, 0, 0, 0), 1.0, "accuracy")

    @classmethod
    def f_beta(cls, beta: float = 1.0, at_zero: float = 1.0) -> Self:
        """Build the F-measure, (1 + β²)u / (β²p + v).

        Parameters
        ----------
        beta : float
            β, from 1e-7 to 1e7. Above 1, recall weighs more than precision.
        at_zero : float
            The score when nothing is selected and nothing is positive.

        Returns
        -------
        Metric
        """
        if not 1e-7 <= check_positive("beta", beta) <= 1e7:
            raise InputError(f"beta must lie between 1e-7 and 1e7, got {beta!r}.")
        square = float(beta) ** 2
        return cls.linear_fractional(
            (0, 1 + square, 0, 0), (0, 0, 1, square), at_zero, f"f{beta:g}"
        )

    @classmethod
    def jaccard(cls, at_zero: float = 1.0) -> Self:
        """Build the Jaccard index, u / (p + v − u).

        Parameters
        ----------
        at_zero : float
            The score when nothing is selected and nothing is positive.

        Returns
        -------
        Metric
        """
        return cls.linear_fractional((0, 1, 0, 0), (0, -1, 1, 1), at_zero, "jaccard")

    @classmethod
    def precision(cls, alpha: float = 0.0, at_zero: float = 0.0) -> Self:
        """Build precision, u / (v + α).

        Parameters
        ----------
        alpha : float
            α, from 0. The metric is p-Lipschitz only for α > 0.
        at_zero : float
            The score when nothing is selected and α is 0.

        Returns
        -------
        Metric
        """
        return cls.linear_fractional((0, 1, 0, 0), (alpha, 0, 1, 0), at_zero, "precision")

    @classmethod
    def recall(cls, at_zero: float = 1.0) -> Self:
        """Build recall, u / p.

        Parameters
        ----------
        at_zero : float
            The score when nothing is positive.

        Returns
        -------
        Metric
        """
        return cls.linear_fractional((0, 1, 0, 0), (0, 0, 0, 1), at_zero, "recall")

    @classmethod
    def am(cls, at_zero: float = 1.0) -> Self:
        """Build (TPR + TNR)/2: balanced accuracy, and the AUC of a single threshold.

        Parameters
        ----------
        at_zero : float
            The rate of a class with no rows.

        Returns
        -------
        Metric
        """
        return cls("am", partial(_am, at_zero), at_zero, constants=_am_constants, smooth=True)

    @classmethod
    def gmean(cls, at_zero: float = 1.0) -> Self:
        """Build the G-mean, √(TPR·TNR), which is not p-Lipschitz.

        Parameters
        ----------
        at_zero : float
            The rate of a class with no rows.

        Returns
        -------
        Metric
        """
        return cls("gmean", partial(_gmean, at_zero), at_zero, smooth=True)

    @classmethod
    def from_function(cls, phi: Callable[..., Any], at_zero: float = 0.0) -> Self:
        """Build a metric from your own function.

        Parameters
        ----------
        phi : callable
            Φ(u, v, p). One that works on NumPy arrays is far quicker than one that takes only
            numbers.
        at_zero : float
            The score where ``phi`` gives NaN, as 0/0 does.

        Returns
        -------
        Metric
        """
        name = getattr(phi, "__name__", "custom")
        try:
            phi(np.array([0.1, 0.2]), np.array([0.3, 0.6]), np.array([0.4, 0.8]))
        except (TypeError, ValueError):  # it takes only numbers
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
    name = name.replace("-", "")
    if name not in NAMED:
        raise InputError(
            f"metric must be f1, f2, f0.5 (any beta) or one of {', '.join(NAMED)}; got {metric!r}."
        )
    return NAMED[name]()


def _aligned(**named: ArrayLike) -> list[np.ndarray]:
    """The arguments as arrays of floats, whose shapes broadcast together."""
    arrays = [as_numbers(name, values) for name, values in named.items()]
    try:
        np.broadcast(*arrays)
    except ValueError:
        shapes = [array.shape for array in arrays]
        raise InputError(f"The shapes of {', '.join(named)} do not match: {shapes}.") from None
    return arrays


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
    tp, fp, fn, tn = bottom
    least = p * min(tp, fn) + (1 - p) * min(fp, tn)  # the smallest B with this share of positives
    if least == 0:
        return None
    corner_values = np.divide(top, bottom, out=np.full(4, float(at_zero)), where=bottom > 0)
    top_slopes, bottom_slopes = fraction[:, 1:]
    changes = np.abs(top_slopes - np.outer(corner_values, bottom_slopes))
    return tuple((changes.max(axis=0) / least).tolist())


def _rates(at_zero: float, *cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    tp, fp, fn, tn = cells
    return _defined(tp / (tp + fn), at_zero), _defined(tn / (tn + fp), at_zero)


def _am(at_zero: float, *cells: np.ndarray) -> np.ndarray:
    tpr, tnr = _rates(at_zero, *cells)
    return (tpr + tnr) / 2


def _am_constants(p: float) -> tuple[float, ...]:
    return 1 / (2 * p * (1 - p)), 1 / (2 * (1 - p)), 1 / (2 * p * (1 - p))


def _gmean(at_zero: float, *cells: np.ndarray) -> np.ndarray:
    return np.sqrt(np.multiply(*_rates(at_zero, *cells)))


def _of_shares(phi: Callable[..., Any], at_zero: float, *cells: np.ndarray) -> np.ndarray:
    tp, fp, fn, tn = cells
    n = (tp + fp) + (fn + tn)
    values = np.asarray(phi(tp / n, (tp + fp) / n, (tp + fn) / n), float)
    if np.isinf(values).any():
        raise InputError("The metric is infinite for some confusion matrices.")
    return _defined(np.broadcast_to(values, n.shape), at_zero)


def _on_numbers(phi: Callable[..., float], *shares: float) -> float:
    return phi(*map(np.float64, shares))  # so that 0/0 gives NaN, not an exception
