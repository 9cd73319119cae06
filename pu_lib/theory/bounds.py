"""The risk bounds of Niu et al. (2016), §3.1, for a symmetric loss with values in [0, 1].

Each bound is a sum over the two samples that the estimator uses, weighted as in the estimator.
Throughout, ``n_p``, ``n_n`` and ``n_u`` are the sizes of the positive, negative and unlabeled
samples, ``delta`` is the chance that the bound fails, and ``lipschitz`` is the loss's constant,
½ for the ramp.
"""

import math
from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .checks import check_choice, check_count, check_fraction, check_positive
from .risks import N, P, U, sample_weights

_SUFFIX = {P: "p", N: "n", U: "u"}


def _terms(
    risk: str, prior: float, n_p: float | None, n_n: float | None, n_u: float | None
) -> dict[str, tuple[float, float]]:
    """The weight and the size of each sample that ``risk`` uses."""
    check_choice("risk", risk, ("pn", "pu", "nu"))
    terms: dict[str, tuple[float, float]] = {}
    for sample, (as_positive, as_negative) in sample_weights(risk, prior).items():
        size = {P: n_p, N: n_n, U: n_u}[sample]
        if not (isinstance(size, Real) and float(size) >= 1):
            raise ValueError(f"n_{_SUFFIX[sample]} must be at least 1, got {size!r}.")
        terms[_SUFFIX[sample]] = abs(as_positive - as_negative), float(size)
    return terms


def deviation_bound(
    risk: str,
    prior: float,
    *,
    n_p: float | None = None,
    n_n: float | None = None,
    n_u: float | None = None,
    rademacher: Mapping[str, float],
    delta: float = 0.05,
    lipschitz: float = 0.5,
) -> float:
    """Bound ``sup |R̂(g) − R(g)|`` over a class of functions (Lemma 8, and its PN and NU twins).

    ``rademacher`` maps "p", "n" and "u" to the class's Rademacher complexity on that sample.
    """
    terms = _terms(risk, prior, n_p, n_n, n_u)
    if missing := sorted(terms.keys() - rademacher.keys()):
        raise ValueError(f"The {risk.upper()} bound needs rademacher[{missing[0]!r}].")
    confidence = math.log(4 / check_fraction("delta", delta))
    lipschitz = check_positive("lipschitz", lipschitz)
    return sum(
        weight * (2 * lipschitz * rademacher[sample] + math.sqrt(confidence / (2 * size)))
        for sample, (weight, size) in terms.items()
    )


def estimation_error_bound(risk: str, prior: float, **arguments: Any) -> float:
    """Bound R(ĝ) − R(g*) for the global minimiser ĝ (Theorems 2–4; eqs. 7, 9 and 10).

    It takes the arguments of :func:`deviation_bound`, and is twice that bound.
    """
    return 2 * deviation_bound(risk, prior, **arguments)


def excess_risk_bound(estimation_error: float, approximation_error: float = 0.0) -> float:
    """Bound the excess zero-one risk I(ĝ) − I* by the two errors in ramp risk (eq. 8).

    The ramp's ψ-transform is θ/2, so φ = ψ⁻¹ doubles their sum.
    """
    return 2 * (estimation_error + approximation_error)


def sample_size_factor(
    risk: str,
    prior: float,
    n_p: float | None = None,
    n_n: float | None = None,
    n_u: float | None = None,
) -> float:
    """The braces of eqs. 11–13, such as 2π/√n₊ + 1/√n_u for PU."""
    terms = _terms(risk, prior, n_p, n_n, n_u)
    return sum(weight / math.sqrt(size) for weight, size in terms.values())


def simplified_bound(
    risk: str,
    prior: float,
    *,
    n_p: float | None = None,
    n_n: float | None = None,
    n_u: float | None = None,
    complexity: float,
    delta: float = 0.05,
    lipschitz: float = 0.5,
) -> float:
    """Bound R(ĝ) − R(g*) when every Rademacher complexity is at most C/√n (Corollary 5).

    ``complexity`` is that C; for hyperplanes with ‖w‖ ≤ C_w and ‖φ‖ ≤ C_φ it is C_w·C_φ.
    """
    f = 4 * check_positive("lipschitz", lipschitz) * check_positive("complexity", complexity)
    f += math.sqrt(2 * math.log(4 / check_fraction("delta", delta)))
    return f * sample_size_factor(risk, prior, n_p, n_n, n_u)


def rademacher_complexity(
    X: ArrayLike | Callable[[np.random.Generator], np.ndarray],
    radius: float = 1.0,
    *,
    draws: int = 1000,
    random_state: int | np.random.Generator | None = 0,
) -> float:
    """Estimate the Rademacher complexity of {x ↦ ⟨w, x⟩ : ‖w‖ ≤ radius} by Monte Carlo.

    The supremum over w is exact: it is radius·‖Σ σᵢxᵢ‖/n. Given the rows ``X``, this is the
    empirical complexity. Given a function that draws the rows from a generator, each of the
    ``draws`` sign vectors gets a fresh sample, and this is the complexity of eq. 5.
    """
    rng = np.random.default_rng(random_state)
    norms = []
    for _ in range(check_count("draws", draws)):
        rows = np.asarray(X(rng) if callable(X) else X, float)
        if rows.ndim != 2 or not rows.size or not np.isfinite(rows).all():
            raise ValueError("X must be a non-empty matrix without NaN or infinity.")
        norms.append(np.linalg.norm(rng.choice([-1.0, 1.0], len(rows)) @ rows) / len(rows))
    return check_positive("radius", radius) * float(np.mean(norms))


def utility_gap_bound(lipschitz: float, n: int, delta: float = 0.05) -> float:
    """Bound the gap between population and expected test utility, over all thresholds.

    This is Lemma 1 of Dembczyński et al. (2017). ``lipschitz`` is the largest of the metric's
    p-Lipschitz constants.
    """
    n, confidence = check_count("n", n), math.log(4 / check_fraction("delta", delta))
    terms = 4 * math.sqrt(2 * math.log(n + 1)) + 3 * math.sqrt(confidence / 2) + 1
    return check_positive("lipschitz", lipschitz) * terms / math.sqrt(n)
