"""Which of PN, PU and NU has the least variance, which mix of them, and which rows to add.

Sakai et al. (2017) study the variance of the mix with unlimited unlabeled rows.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real

from ..errors import InputError
from .checks import check_choice, check_fraction, check_labelled_sizes, check_size
from .risks import MIXES, SAMPLE_NAMES

_KINDS = tuple(SAMPLE_NAMES.values())
_TIE = 1 - 1e-12  # a variance must be below this share of PN's to count as less


@dataclass(frozen=True)
class VarianceComparison:
    """What :func:`compare_variances` returns. It is a guide to the errors, not a guarantee.

    Attributes
    ----------
    best : {"pn", "pu", "nu"}
        The least variance of these three; "pn" on a tie.
    mix : float
        The ``mix``, from −1 to 1, at which PNU has the least variance.
    variances : dict
        The variances of "pn", "pu" and "nu", and of "pnu" at that mix, which is never the greater.
    challenger : {"pu", "nu"} or None
        The one learner that enough unlabeled rows put ahead of PN, if either.
    tipping_point : int or None
        The fewest unlabeled rows, in all, with which the challenger is ahead.
    gains : dict
        For "positive", "negative" and "unlabeled": the rate at which more such rows lower PNU's
        variance, as a share of that variance for each row.
    collect : {"positive", "negative", "unlabeled"}
        The kind of row with the greatest gain for its price.

    Examples
    --------
    PN is ahead of PU until there are 31 unlabeled rows, and the mix is ahead of both:

    >>> from pu_lib import compare_variances
    >>> comparison = compare_variances(0.5, n_p=45, n_n=5, n_u=20)
    >>> comparison.best, comparison.challenger, comparison.tipping_point
    ('pn', 'pu', 31)
    >>> {risk: round(variance, 3) for risk, variance in comparison.variances.items()}
    {'pn': 0.056, 'pu': 0.072, 'nu': 0.25, 'pnu': 0.037}
    """

    best: str
    mix: float
    variances: dict[str, float]
    challenger: str | None
    tipping_point: int | None
    gains: dict[str, float]
    collect: str


def compare_variances(
    prior: float,
    n_p: float,
    n_n: float,
    n_u: float,
    *,
    prices: Mapping[str, float] | None = None,
    row_variances: Mapping[str, float] | None = None,
) -> VarianceComparison:
    """Find which learner to expect to win, the best mix for PNU, and which rows to collect next.

    Under a symmetric loss, the PNU estimate at the mix m has the variance
    A·(1 + m)² + B·(1 − m)² + C·m², with A = π²σ₊²/n_p, B = (1 − π)²σ₋²/n_n and C = σᵤ²/n_u.
    PN, PU and NU are the mixes 0, 1 and −1.

    Parameters
    ----------
    prior : float
        π, the share of positives in the population.
    n_p, n_n, n_u : float
        The sizes of the positive, negative and unlabeled samples, each at least 1. Only ``n_u``
        may be infinite.
    prices : dict, optional
        The price of one "positive", "negative" and "unlabeled" row. One that is left out is 1,
        and ``math.inf`` marks a kind that cannot be had.
    row_variances : dict, optional
        σ₊², σ₋² and σᵤ², the variance that one row brings, under the same three keys. One that is
        left out is 1, so by default they are assumed to be equal.

    Returns
    -------
    VarianceComparison
        The variances, the least of them, the best mix, and which rows to collect next.

    Examples
    --------
    A negative helps most, but not if it costs as much as twenty unlabeled rows:

    >>> from pu_lib import compare_variances
    >>> comparison = compare_variances(0.5, n_p=45, n_n=5, n_u=40)
    >>> comparison.best, round(comparison.mix, 2), comparison.collect
    ('pu', 0.55, 'negative')
    >>> compare_variances(0.5, 45, 5, 40, prices={"positive": 20, "negative": 20}).collect
    'unlabeled'
    """
    prior = check_fraction("prior", prior)
    n_p, n_n, n_u = check_size("n_p", n_p), check_size("n_n", n_n), check_size("n_u", n_u)
    check_labelled_sizes(n_p, n_n)
    price, noise = _by_kind("prices", prices), _by_kind("row_variances", row_variances)
    if all(map(math.isinf, price.values())):
        raise InputError("At least one of the prices must be finite.")
    if any(map(math.isinf, noise.values())):
        raise InputError("Each of row_variances must be finite.")

    a = prior**2 * noise["positive"] / n_p
    b = (1 - prior) ** 2 * noise["negative"] / n_n
    c = noise["unlabeled"] / n_u

    def terms(mix: float) -> tuple[float, float, float]:
        return a * (1 + mix) ** 2, b * (1 - mix) ** 2, c * mix**2

    mix = (b - a) / (a + b + c)
    variances = {risk: sum(terms(m)) for risk, m in (MIXES | {"pnu": mix}).items()}

    # The challenger is ahead once C fits into the room that its labelled term leaves.
    challenger = "pu" if a < b else "nu"
    room = _TIE * variances["pn"] - 4 * min(a, b)
    tipping_point = math.floor(noise["unlabeled"] / room) + 1 if room > 0 else None

    # A term falls as 1/n. At the best mix, a change of the mix adds nothing to first order.
    gains = {
        kind: term / size / variances["pnu"] if term else 0.0
        for kind, term, size in zip(_KINDS, terms(mix), (n_p, n_n, n_u), strict=True)
    }
    on_sale = [kind for kind in _KINDS if math.isfinite(price[kind])]
    return VarianceComparison(
        best=challenger if c < room else "pn",
        mix=mix,
        variances=variances,
        challenger=challenger if tipping_point else None,
        tipping_point=tipping_point,
        gains=gains,
        collect=max(on_sale, key=lambda kind: gains[kind] / price[kind]),
    )


def _by_kind(name: str, given: Mapping[str, float] | None) -> dict[str, float]:
    """A number above 0 for each kind of row."""
    if not isinstance(given, Mapping | None):
        raise InputError(f'{name} must be a dict such as {{"negative": 2}}, got {given!r}.')
    values = dict.fromkeys(_KINDS, 1.0)
    for kind, value in (given or {}).items():
        check_choice(f"Each key of {name}", kind, _KINDS)
        if not (isinstance(value, Real) and float(value) > 0):
            raise InputError(f"{name}[{kind!r}] must be a number above 0, got {value!r}.")
        values[kind] = float(value)
    return values
