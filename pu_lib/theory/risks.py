"""The PN, PU, NU and PNU risk estimators, as one weighted sum of losses (Niu et al. 2016, §2)."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from .checks import as_numbers, as_weights, check_choice, check_fraction
from .losses import LOSSES, Loss

P, N, U = 1, -1, 0  # the sample that a row came from
SAMPLE_NAMES = {P: "positive", N: "negative", U: "unlabeled"}
SAMPLES = {"pn": (P, N), "pu": (P, U), "nu": (U, N), "pnu": (P, N, U)}  # the positive side first
MIXES = {"pn": 0.0, "pu": 1.0, "nu": -1.0}  # each is PNU at this mix


def weights_of_means(risk: str, prior: float, mix: float = 0.0) -> dict[int, tuple[float, float]]:
    """For each sample, the weights of its mean ℓ(g, +1) and of its mean ℓ(g, −1).

    The risk is π·R₊ + (1 − π)·R₋ (eq. 1). Since p = π·p₊ + (1 − π)·p₋, the part of a missing
    class is the mean over U less the share of the other class. PNU (Sakai et al. 2017) is
    (1 − |mix|)·PN + |mix|·PU for a positive ``mix``, and the same with NU for a negative one.
    """
    check_choice("risk", risk, SAMPLES)
    prior = check_fraction("prior", prior)
    if not (isinstance(mix, Real) and -1 <= mix <= 1):
        raise InputError(f"mix must lie between -1 and 1, got {mix!r}.")
    mix = MIXES.get(risk, mix)
    pu, nu = max(mix, 0.0), max(-mix, 0.0)
    weights = {
        P: ((1 - nu) * prior, -pu * prior),
        N: (-nu * (1 - prior), (1 - pu) * (1 - prior)),
        U: (nu, pu),
    }
    return {sample: weights[sample] for sample in SAMPLES[risk]}


def relative_weights(sample: int, weights: np.ndarray) -> np.ndarray:
    """The weights of one sample's rows, as shares of the largest, so that no sum overflows."""
    if not weights.any():
        raise InputError(
            f"Every {SAMPLE_NAMES[sample]} row has a weight of zero, so that class is missing."
        )
    return weights / weights.max()


def effective_size(sample: int, weights: np.ndarray) -> float:
    """How many rows of equal weight would give a mean as precise as this sample's."""
    relative = relative_weights(sample, weights)
    return float(relative.sum() ** 2 / (relative @ relative))


class FoldedRisk(NamedTuple):
    """A risk estimator under a symmetric loss: Σ weight·ℓ(sign·g) + constant.

    :meth:`Risk.fold` returns it. No weight is negative, so it is an ordinary weighted
    classification problem with the labels ``sign``.

    Attributes
    ----------
    sign : ndarray of shape (n_rows,)
        +1 for a row that counts as positive, and −1 for one that counts as negative.
    weight : ndarray of shape (n_rows,)
        The weight of each row's loss.
    constant : float
        The part that does not depend on the classifier.

    Examples
    --------
    For PU, the positives share the weight 2π, the unlabeled rows share 1, and the constant is −π:

    >>> from pu_lib import Risk
    >>> folded = Risk.of("pu", [1, 1, 0, 0, 0, 0], prior=0.4).fold()
    >>> folded.weight.tolist(), folded.constant
    ([0.4, 0.4, 0.25, 0.25, 0.25, 0.25], -0.4)
    """

    sign: np.ndarray
    weight: np.ndarray
    constant: float

    def __call__(self, scores: ArrayLike, loss: Loss) -> np.ndarray:
        """Evaluate the estimate on a classifier's scores.

        Parameters
        ----------
        scores : array-like of shape (..., n_rows)
            g(x) for each row. Leading axes hold several classifiers at once.
        loss : callable
            A symmetric function of the margin. Any other loss gives a biased estimate.

        Returns
        -------
        float or ndarray
            The estimate for each classifier.
        """
        scores = _one_for_each_row(scores, len(self.weight))
        return loss(self.sign * scores) @ self.weight + self.constant


@dataclass(frozen=True)
class Risk:
    """A risk estimator: Σ positive·ℓ(g, +1) + Σ negative·ℓ(g, −1), with one weight a row in each.

    The first sum estimates the positive class's part of the risk and the second the negative
    class's. Both are unbiased for any loss. Build one with :meth:`of`, and call it on scores.

    Attributes
    ----------
    positive, negative : ndarray of shape (n_rows,)
        The weight of each row's loss as a positive, and as a negative. They may be below 0.

    Examples
    --------
    Two positives and four unlabeled rows, of which the classifier selects three:

    >>> from pu_lib import LOSSES, Risk
    >>> risk = Risk.of("pu", [1, 1, 0, 0, 0, 0], prior=0.5)
    >>> risk.negative.tolist()
    [-0.25, -0.25, 0.25, 0.25, 0.25, 0.25]
    >>> float(risk([2, 1, 3, 1, 2, -1], LOSSES["zero_one"]))
    0.25

    The first positive can stand for three times as many positives as the second:

    >>> Risk.of("pu", [1, 1, 0, 0], prior=0.5, sample_weight=[3, 1, 1, 1]).positive.tolist()
    [0.375, 0.125, 0.0, 0.0]
    """

    positive: np.ndarray
    negative: np.ndarray

    @classmethod
    def of(
        cls,
        risk: str,
        samples: ArrayLike,
        prior: float,
        mix: float = 0.0,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Build the estimator for a set of rows.

        Parameters
        ----------
        risk : {"pn", "pu", "nu", "pnu"}
            Which samples to use. Other rows get no weight.
        samples : array-like of shape (n_rows,)
            The sample that each row came from: +1 for positive, −1 for negative, 0 for unlabeled.
        prior : float
            The share of positives among the unlabeled rows (for "pn", in the population).
        mix : float
            For "pnu", from −1 to 1: the weight of PU (above 0) or NU (below 0) against PN.
        sample_weight : array-like of shape (n_rows,), optional
            Each row's weight in the mean over its own sample. The prior alone weighs the samples
            against each other.

        Returns
        -------
        Risk
            The weights of these rows.
        """
        marks = np.ravel(samples)
        weights = None if sample_weight is None else as_weights(sample_weight, len(marks))
        positive, negative = np.zeros((2, len(marks)))
        for sample, (as_positive, as_negative) in weights_of_means(risk, prior, mix).items():
            rows = marks == sample
            size = np.count_nonzero(rows)
            if size == 0:
                raise InputError(
                    f"The {risk.upper()} risk needs {SAMPLE_NAMES[sample]} rows, and got none."
                )
            if weights is None:
                positive[rows], negative[rows] = as_positive / size, as_negative / size
            else:
                relative = relative_weights(sample, weights[rows])
                shares = relative / relative.sum()
                positive[rows], negative[rows] = as_positive * shares, as_negative * shares
        return cls(positive, negative)

    def __call__(self, scores: ArrayLike, loss: Loss, non_negative: bool = False) -> np.ndarray:
        """Evaluate the estimate on a classifier's scores.

        Parameters
        ----------
        scores : array-like of shape (..., n_rows)
            g(x) for each row. Leading axes hold several classifiers at once.
        loss : callable
            A function of the margin, such as a value of :data:`LOSSES`.
        non_negative : bool
            Clip each class's part at 0 (Kiryo et al. 2017), which adds a bias.

        Returns
        -------
        float or ndarray
            The estimate for each classifier.
        """
        scores = _one_for_each_row(scores, len(self.positive))
        positive_part = loss(scores) @ self.positive
        negative_part = loss(-scores) @ self.negative
        if non_negative:
            return np.maximum(positive_part, 0) + np.maximum(negative_part, 0)
        return positive_part + negative_part

    def gradient(self, scores: ArrayLike, loss: Loss) -> np.ndarray:
        """Differentiate the unbiased estimate, to train any model that follows a gradient.

        Parameters
        ----------
        scores : array-like of shape (..., n_rows)
            g(x) for each row.
        loss : callable
            A continuous function of the margin. Its slope is taken numerically, and at a kink
            is the mean of the two sides'.

        Returns
        -------
        ndarray of shape (..., n_rows)
            The derivative of the estimate in each row's score.
        """
        scores = _one_for_each_row(scores, len(self.positive))
        return self.positive * _slope(loss, scores) - self.negative * _slope(loss, -scores)

    def parts(self) -> tuple[Self, Self]:
        """Split the estimator by class, as the non-negative correction needs.

        Returns
        -------
        positive, negative : Risk
            The two classes' parts. Their values add up to this one's, as do their gradients.
        """
        zeros = np.zeros_like(self.positive)
        return replace(self, negative=zeros), replace(self, positive=zeros)

    def fold(self) -> FoldedRisk:
        """Use ℓ(g, +1) + ℓ(g, −1) = 1 to leave one term a row.

        Returns
        -------
        FoldedRisk
            The form of eqs. 3 and 4 of Niu et al. (2016). It has the same value for a symmetric loss.
        """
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

    To weigh the rows, use :meth:`Risk.of`.

    Parameters
    ----------
    risk : {"pn", "pu", "nu", "pnu"}
        Which samples to use. The others are ignored.
    prior : float
        The share of positives among the unlabeled rows (for "pn", in the population).
    positive, negative, unlabeled : array-like
        The scores g(x) on each sample; above 0 predicts the positive class.
    loss : str or callable
        A key of :data:`LOSSES`, or a function of the margin.
    mix : float
        For "pnu", from −1 to 1: the weight of PU (above 0) or NU (below 0) against PN.
    non_negative : bool
        Clip each class's part of the estimate at 0 (Kiryo et al. 2017), which adds a bias.

    Returns
    -------
    float
        The estimate. Unless it is clipped it is unbiased, and so can be negative.

    Examples
    --------
    Half the unlabeled rows are positive, but three of four are selected, so a quarter are wrong:

    >>> from pu_lib import estimate_risk
    >>> estimate_risk("pu", 0.5, positive=[2, 1], unlabeled=[3, 1, 2, -1])
    0.25
    """
    groups = [
        as_numbers("positive", positive).ravel(),
        as_numbers("negative", negative).ravel(),
        as_numbers("unlabeled", unlabeled).ravel(),
    ]
    scores = np.concatenate(groups)
    if not np.isfinite(scores).all():
        raise InputError("The scores contain NaN or infinity.")
    samples = np.repeat([P, N, U], [len(group) for group in groups])
    estimator = Risk.of(risk, samples, prior, mix)
    if not callable(loss):
        loss = LOSSES[check_choice("loss", loss, LOSSES)]
    return float(estimator(scores, loss, non_negative))


def _slope(loss: Loss, margins: np.ndarray, step: float = 1e-5) -> np.ndarray:
    return (loss(margins + step) - loss(margins - step)) / (2 * step)


def _one_for_each_row(scores: ArrayLike, n_rows: int) -> np.ndarray:
    values = as_numbers("scores", scores)
    if values.shape[-1:] != (n_rows,):
        raise InputError(f"The risk has {n_rows} rows, but the scores have shape {values.shape}.")
    return values
