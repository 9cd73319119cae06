"""Which of PN, PU and NU learning has the tightest bound (Niu et al. 2016, §3.2 and §3.3)."""

import math
from dataclasses import dataclass

from .bounds import sample_size_factor
from .checks import check_labelled_sizes

_TIE = 1 - 1e-12  # a bound must be below this share of PN's to count as tighter


@dataclass(frozen=True)
class BoundComparison:
    """What :func:`compare_bounds` returns. It compares upper bounds, not the errors themselves.

    Attributes
    ----------
    alpha_pu, alpha_nu : float
        Eqs. 14 and 15 of Niu et al. (2016). Below 1, that learner's bound is tighter than PN's.
    alpha_star : float
        The limit of ``alpha_pu`` as the unlabeled rows grow (their Theorem 7).
    best : {"pn", "pu", "nu"}
        The tightest bound; "pn" on a tie.
    bounds : dict
        Each learner's bound, without the factor f(δ) that all three share.
    challenger : {"pu", "nu"} or None
        The one learner that enough unlabeled rows put ahead of PN, if either.
    tipping_point : int or None
        The fewest unlabeled rows, in all, with which the challenger is ahead.
    collect : {"positive", "negative", "unlabeled"}
        Unlabeled rows while they can still tip the comparison. Otherwise, the sample in which
        one more row lowers the tightest bound most.

    Examples
    --------
    PN is ahead here, but 46 unlabeled rows would put PU ahead:

    >>> from pu_lib import compare_bounds
    >>> comparison = compare_bounds(0.5, n_p=45, n_n=5, n_u=20)
    >>> comparison.best, comparison.challenger, comparison.tipping_point, comparison.collect
    ('pn', 'pu', 46, 'unlabeled')
    """

    alpha_pu: float
    alpha_nu: float
    alpha_star: float
    best: str
    bounds: dict[str, float]
    challenger: str | None
    tipping_point: int | None
    collect: str


def compare_bounds(prior: float, n_p: float, n_n: float, n_u: float) -> BoundComparison:
    """Find which of PN, PU and NU learning has the tightest bound on its estimation error.

    The bounds are those of Corollary 5 of Niu et al. (2016), compared as in their Theorem 6.

    Parameters
    ----------
    prior : float
        π, the share of positives in the population.
    n_p, n_n, n_u : float
        The sizes of the positive, negative and unlabeled samples, each at least 1. Only ``n_u``
        may be infinite.

    Returns
    -------
    BoundComparison
        The tightest bound, the ratios α, and which rows to collect next.

    Examples
    --------
    >>> from pu_lib import compare_bounds
    >>> comparison = compare_bounds(0.5, n_p=45, n_n=5, n_u=100)
    >>> comparison.best, round(comparison.alpha_pu, 2)
    ('pu', 0.78)
    """
    bounds = {risk: sample_size_factor(risk, prior, n_p, n_n, n_u) for risk in ("pn", "pu", "nu")}
    check_labelled_sizes(n_p, n_n)
    positive = prior / math.sqrt(n_p)
    negative = (1 - prior) / math.sqrt(n_n)
    unlabeled = 1 / math.sqrt(n_u)

    # The challenger is ahead once 1/√n_u fits into the room that its labelled term leaves.
    challenger = "pu" if positive < negative else "nu"
    room = _TIE * bounds["pn"] - 2 * min(positive, negative)
    tipping_point = math.floor(room**-2) + 1 if room > 0 else None
    best = challenger if unlabeled < room else "pn"

    if best == "pn" and tipping_point is not None:
        collect = "unlabeled"
    else:
        collect = _most_useful_sample(best, prior, n_p, n_n, n_u)
    return BoundComparison(
        alpha_pu=(positive + unlabeled) / negative,
        alpha_nu=(negative + unlabeled) / positive,
        alpha_star=positive / negative,
        best=best,
        bounds=bounds,
        challenger=challenger if tipping_point else None,
        tipping_point=tipping_point,
        collect=collect,
    )


def _most_useful_sample(risk: str, prior: float, n_p: float, n_n: float, n_u: float) -> str:
    """The sample in which one more row lowers this risk's bound most."""
    with_one_more = {
        "positive": sample_size_factor(risk, prior, n_p + 1, n_n, n_u),
        "negative": sample_size_factor(risk, prior, n_p, n_n + 1, n_u),
        "unlabeled": sample_size_factor(risk, prior, n_p, n_n, n_u + 1),
    }
    return min(with_one_more, key=lambda sample: with_one_more[sample])
