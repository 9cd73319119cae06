"""The PN, PU, NU and PNU risk estimators, as one weighted sum of losses (Niu et al. 2016, §2)."""

from dataclasses import dataclass
from numbers import Real
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from .checks import check_choice, check_fraction
from .losses import LOSSES, Loss

P, N, U = 1, -1, 0  # the sample that a row came from
SAMPLE_NAMES = {P: "positive", N: "negative", U: "unlabeled"}
SAMPLES = {"pn": (P, N), "pu": (P, U), "nu": (U, N), "pnu": (P, N, U)}  # the positive side first


def sample_weights(risk: str, prior: float, mix: float = 0.0) -> dict[int, tuple[float, float]]:
    """For each sample, the weights of its mean ℓ(g, +1) and of its mean ℓ(g, −1).

    The risk is π·R₊ + (1 − π)·R₋ (eq. 1). Since p = π·p₊ + (1 − π)·p₋, the part of a missing
    class is the mean over U less the share of the other class. PNU (Sakai et al. 2017) is
    (1 − |mix|)·PN + |mix|·PU for a positive ``mix``, and the same with NU for a negative one.
    """
    check_choice("risk", risk, SAMPLES)
    prior = check_fraction("prior", prior)
    if not (isinstance(mix, Real) and -1 <= mix <= 1):
        raise ValueError(f"mix must lie between -1 and 1, got {mix!r}.")
    mix = {"pn": 0.0, "pu": 1.0, "nu": -1.0, "pnu": mix}[risk]
    pu, nu = max(mix, 0.0), max(-mix, 0.0)
    weights = {
        P: ((1 - nu) * prior, -pu * prior),
        N: (-nu * (1 - prior), (1 - pu) * (1 - prior)),
        U: (nu, pu),
    }
    return {sample: weights[sample] for sample in SAMPLES[risk]}


class FoldedRisk(NamedTuple):
    """A risk under a symmetric loss: Σ weight·ℓ(sign·g) + constant, with no negative weight."""

    sign: np.ndarray
    weight: np.ndarray
    constant: float

    def __call__(self, scores: np.ndarray, loss: Loss) -> np.ndarray:
        return loss(self.sign * scores) @ self.weight + self.constant


@dataclass(frozen=True)
class Risk:
    """A risk estimator: Σ positive·ℓ(g, +1) + Σ negative·ℓ(g, −1), with one weight a row in each.

    The first sum estimates the positive class's part of the risk and the second the negative
    class's. Both are unbiased for any loss.
    """

    positive: np.ndarray
    negative: np.ndarray

    @classmethod
    def of(cls, risk: str, samples: np.ndarray, prior: float, mix: float = 0.0) -> Self:
        """Build the estimator for rows marked +1 (positive), −1 (negative) or 0 (unlabeled)."""
        positive, negative = np.zeros((2, len(samples)))
        for sample, (as_positive, as_negative) in sample_weights(risk, prior, mix).items():
            rows = samples == sample
            if not (size := np.count_nonzero(rows)):
                raise ValueError(
                    f"The {risk.upper()} risk needs {SAMPLE_NAMES[sample]} rows, and got none."
                )
            positive[rows], negative[rows] = as_positive / size, as_negative / size
        return cls(positive, negative)

    def __call__(self, scores: np.ndarray, loss: Loss, non_negative: bool = False) -> np.ndarray:
        """Evaluate it; the last axis of ``scores`` runs over the rows.

        ``non_negative`` clips each class's part at 0 (Kiryo et al. 2017), which adds a bias.
        """
        parts = np.array([loss(scores) @ self.positive, loss(-scores) @ self.negative])
        return (np.maximum(parts, 0) if non_negative else parts).sum(axis=0)

    def fold(self) -> FoldedRisk:
        """Use ℓ(g, +1) + ℓ(g, −1) = 1 to leave one term a row: the form of eqs. 3 and 4."""
        excess = self.positive - self.negative
        constant = np.minimum(self.positive, self.negative).sum()
        return FoldedRisk(np.where(excess > 0, 1.0, -1.0), np.abs(excess), float(constant))


def estimate_risk(
    risk: str,
    prior: float,
    *,
    positive: ArrayLike = (),
    negative: ArrayLike = (),
    unlabeled: ArrayLike = (),
    loss: str | Loss = "zero_one",
    mix: float = 0.0,
    non_negative: bool = False,
) -> float:
    """Estimate a classifier's risk from its scores on each sample.

    Parameters
    ----------
    risk : {"pn", "pu", "nu", "pnu"}
        Which samples to use. The others are ignored.
    prior : float
        The share of positives among the unlabeled rows (for "pn", in the population).
    positive, negative, unlabeled : array-like
        The scores g(x) on each sample; above 0 predicts the positive class.
    loss : str or callable
        A key of ``LOSSES``, or a function of the margin.
    mix : float
        For "pnu": the weight of PU (above 0) or NU (below 0) against PN.
    non_negative : bool
        Clip each class's part of the estimate at 0.

    Examples
    --------
    >>> estimate_risk("pu", 0.5, positive=[2, 1], unlabeled=[3, 1, 2, -1])
    0.25
    """
    groups = [np.ravel(np.asarray(scores, float)) for scores in (positive, negative, unlabeled)]
    scores = np.concatenate(groups)
    if not np.isfinite(scores).all():
        raise ValueError("The scores contain NaN or infinity.")
    estimator = Risk.of(risk, np.repeat([P, N, U], [len(g) for g in groups]), prior, mix)
    loss = loss if callable(loss) else LOSSES[check_choice("loss", loss, LOSSES)]
    return float(estimator(scores, loss, non_negative))
