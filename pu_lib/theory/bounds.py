"""The bounds of the two papers, as numbers.

Those of Niu et al. (2016), §3.1, hold for a symmetric loss with values in [0, 1]. Each is a sum
over the two samples that the estimator uses, weighted as in the estimator.
"""

import math
from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from .checks import (
    as_generator,
    as_numbers,
    check_choice,
    check_count,
    check_fraction,
    check_positive,
    check_size,
)
from .risks import N, P, U, weights_of_means


def _terms(
    risk: str, prior: float, n_p: float | None, n_n: float | None, n_u: float | None
) -> dict[str, tuple[float, float]]:
    """The weight and the size of each sample that ``risk`` uses."""
    check_choice("risk", risk, ("pn", "pu", "nu"))
    samples = {P: ("p", n_p), N: ("n", n_n), U: ("u", n_u)}
    terms: dict[str, tuple[float, float]] = {}
    for sample, (as_positive, as_negative) in weights_of_means(risk, prior).items():
        letter, size = samples[sample]
        terms[letter] = abs(as_positive - as_negative), check_size(f"n_{letter}", size)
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
    """Bound how far a risk estimate strays from the risk, over a whole class of functions.

    For PU this is Lemma 8 of Niu et al. (2016); the same argument gives PN and NU. The loss must
    be symmetric, with values in [0, 1].

    Parameters
    ----------
    risk : {"pn", "pu", "nu"}
        The estimator.
    prior : float
        π, the share of positives in the population.
    n_p, n_n, n_u : float, optional
        The sizes of the positive, negative and unlabeled samples. Give the two that ``risk`` uses.
    rademacher : mapping
        From "p", "n" and "u" to the class's Rademacher complexity on that sample, as
        :func:`rademacher_complexity` estimates it. Give the two that ``risk`` uses.
    delta : float
        The chance, over the draw of the samples, that the bound fails.
    lipschitz : float
        The loss's Lipschitz constant: ½ for the ramp.

    Returns
    -------
    float
        A bound on ``sup |R̂(g) − R(g)|`` that holds with probability at least 1 − ``delta``.

    Examples
    --------
    >>> from pu_lib import deviation_bound
    >>> complexities = {"p": 0.05, "u": 0.01}
    >>> round(deviation_bound("pu", 0.3, n_p=400, n_u=10_000, rademacher=complexities), 3)
    0.099
    """
    terms = _terms(risk, prior, n_p, n_n, n_u)
    if missing := sorted(terms.keys() - rademacher.keys()):
        raise InputError(f"The {risk.upper()} bound needs rademacher[{missing[0]!r}].")
    confidence = math.log(4 / check_fraction("delta", delta))
    lipschitz = check_positive("lipschitz", lipschitz)
    return sum(
        weight * (2 * lipschitz * rademacher[sample] + math.sqrt(confidence / (2 * size)))
        for sample, (weight, size) in terms.items()
    )


def estimation_error_bound(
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
    """Bound how much worse the estimate's global minimiser ĝ is than the best function in its class.

    These are Theorems 2 to 4 of Niu et al. (2016), eqs. 7, 9 and 10. Each is twice
    :func:`deviation_bound`.

    Parameters
    ----------
    risk, prior, n_p, n_n, n_u, rademacher, delta, lipschitz
        As in :func:`deviation_bound`.

    Returns
    -------
    float
        A bound on ``R(ĝ) − R(g*)`` that holds with probability at least 1 − ``delta``.

    Examples
    --------
    >>> from pu_lib import estimation_error_bound
    >>> complexities = {"p": 0.05, "u": 0.01}
    >>> round(estimation_error_bound("pu", 0.3, n_p=400, n_u=10_000, rademacher=complexities), 3)
    0.198
    """
    return 2 * deviation_bound(
        risk,
        prior,
        n_p=n_p,
        n_n=n_n,
        n_u=n_u,
        rademacher=rademacher,
        delta=delta,
        lipschitz=lipschitz,
    )


def excess_risk_bound(estimation_error: float, approximation_error: float = 0.0) -> float:
    """Turn two errors in ramp risk into a bound on the misclassification rate.

    This is eq. 8 of Niu et al. (2016) for the scaled ramp. The ramp's ψ-transform is θ/2, so
    φ = ψ⁻¹ doubles the sum of the errors.

    Parameters
    ----------
    estimation_error : float
        ``R(ĝ) − R(g*)``, or a bound on it such as :func:`estimation_error_bound`.
    approximation_error : float
        ``R(g*) − R*``: how far the best function in the class is from the best of all.

    Returns
    -------
    float
        A bound on ``I(ĝ) − I*``, the misclassification rate less the Bayes error.

    Examples
    --------
    >>> from pu_lib import excess_risk_bound
    >>> round(excess_risk_bound(estimation_error=0.04, approximation_error=0.01), 3)
    0.1
    """
    return 2 * (estimation_error + approximation_error)


def sample_size_factor(
    risk: str,
    prior: float,
    n_p: float | None = None,
    n_n: float | None = None,
    n_u: float | None = None,
) -> float:
    """The braces of eqs. 11–13 of Niu et al. (2016), such as 2π/√n₊ + 1/√n_u for PU."""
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
    """Bound the estimation error when every Rademacher complexity is at most C/√n.

    This is Corollary 5 of Niu et al. (2016), eqs. 11 to 13.

    Parameters
    ----------
    risk, prior, n_p, n_n, n_u, delta, lipschitz
        As in :func:`deviation_bound`.
    complexity : float
        That C. For hyperplanes, it is the bound on ‖w‖ times the bound on ‖φ(x)‖.

    Returns
    -------
    float
        A bound on ``R(ĝ) − R(g*)`` that holds with probability at least 1 − ``delta``.

    Examples
    --------
    With few negatives and many unlabeled rows, PU has the tighter bound:

    >>> from pu_lib import simplified_bound
    >>> round(simplified_bound("pn", 0.3, n_p=400, n_n=50, complexity=1), 3)
    0.565
    >>> round(simplified_bound("pu", 0.3, n_p=400, n_u=10_000, complexity=1), 3)
    0.198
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

    Only the signs σ are sampled. The supremum over w is exact: it is radius·‖Σ σᵢxᵢ‖/n.

    Parameters
    ----------
    X : array-like of shape (n, n_features), or callable
        The rows, for the empirical complexity. Or a function that draws the rows from a NumPy
        generator: each vector of signs then gets a fresh sample, which gives the complexity in
        eq. 5 of Niu et al. (2016).
    radius : float
        The largest ‖w‖.
    draws : int
        How many vectors of signs to average over.
    random_state : int, Generator or None
        The seed. None gives fresh randomness at each call.

    Returns
    -------
    float
        The mean of the supremum over the draws.

    Examples
    --------
    For n orthogonal rows of length 1, it is 1/√n:

    >>> import numpy as np
    >>> from pu_lib import rademacher_complexity
    >>> round(rademacher_complexity(np.eye(100)), 3)
    0.1
    """
    rng = as_generator(random_state)
    averages = []
    for _ in range(check_count("draws", draws)):
        rows = as_numbers("X", X(rng) if callable(X) else X)
        if rows.ndim != 2 or not rows.size or not np.isfinite(rows).all():
            raise InputError("X must be a non-empty matrix without NaN or infinity.")
        signs = rng.choice([-1.0, 1.0], len(rows))
        averages.append(np.linalg.norm(signs @ rows) / len(rows))
    return check_positive("radius", radius) * float(np.mean(averages))


def utility_gap_bound(lipschitz: float, n: int, delta: float = 0.05) -> float:
    """Bound the gap between population utility and expected test utility, over all thresholds.

    This is Lemma 1 of Dembczyński et al. (2017).

    Parameters
    ----------
    lipschitz : float
        The largest of the metric's p-Lipschitz constants, from :meth:`Metric.lipschitz`.
    n : int
        The number of test rows.
    delta : float
        The chance, over the draw of the test rows, that the bound fails.

    Returns
    -------
    float
        The bound. For a metric with values in [0, 1], it says nothing until it falls below 1.

    Examples
    --------
    For F1 with 30% positives, it takes many rows to say anything:

    >>> from pu_lib import Metric, utility_gap_bound
    >>> constant = max(Metric.f_beta(1).lipschitz(0.3))
    >>> [round(utility_gap_bound(constant, n), 2) for n in (1000, 1_000_000)]
    [4.28, 0.18]
    """
    n = check_count("n", n)
    confidence = math.log(4 / check_fraction("delta", delta))
    terms = 4 * math.sqrt(2 * math.log(n + 1)) + 3 * math.sqrt(confidence / 2) + 1
    return check_positive("lipschitz", lipschitz) * terms / math.sqrt(n)
