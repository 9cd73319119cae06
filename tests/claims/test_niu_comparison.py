"""Niu et al., §3.2 and §3.3: which bound is the tightest."""

import numpy as np
import pytest
import sympy
from scipy.optimize import brentq, minimize_scalar

from pu_lib import compare_bounds, simplified_bound
from pu_lib.book.style import number


def random_designs(rng, count):
    return [(rng.uniform(0.02, 0.95), *10 ** rng.uniform(0.5, 4, 3)) for _ in range(count)]


@pytest.mark.claim("niu-theorem-6")
def test_alpha_decides_the_tighter_bound(found, rng):
    winners = []
    for prior, n_p, n_n, n_u in random_designs(rng, 2000):
        shared = {"complexity": rng.uniform(0.1, 9), "delta": rng.uniform(0.001, 0.9)}
        bounds = {
            risk: simplified_bound(risk, prior, n_p=n_p, n_n=n_n, n_u=n_u, **shared)
            for risk in ("pn", "pu", "nu")
        }
        comparison = compare_bounds(prior, n_p, n_n, n_u)
        assert (comparison.alpha_pu < 1) == (bounds["pu"] < bounds["pn"])
        assert (comparison.alpha_nu < 1) == (bounds["nu"] < bounds["pn"])
        assert comparison.best == min(bounds, key=bounds.get)
        winners.append(comparison.best)
    assert set(winners) == {"pn", "pu", "nu"}
    known = compare_bounds(0.5, 45, 5, 100)
    assert (known.alpha_pu, known.alpha_nu) == pytest.approx((0.780547, 4.341641), abs=1e-6)
    found(f"In each of {len(winners):,} random designs, α picks out the tighter bound.")


def natural(prior, rho):
    """α_pu when n₊/n₋ = π/(1 − π) and n₊/n_u = ρ."""
    return compare_bounds(prior, 1e6, 1e6 * (1 - prior) / prior, 1e6 / rho).alpha_pu


def natural_nu(prior, rho):
    return compare_bounds(prior, 1e6 * prior / (1 - prior), 1e6, 1e6 / rho).alpha_nu


@pytest.mark.claim("niu-table-1")
def test_every_monotonicity(found, rng):
    columns = [  # a function of π and three more numbers, and its direction in each
        (lambda *x: compare_bounds(*x).alpha_pu, [1, -1, 1, -1]),
        (lambda *x: compare_bounds(*x).alpha_nu, [-1, 1, -1, -1]),
        (lambda p, pn, pu, _: compare_bounds(p, 1e6, 1e6 / pn, 1e6 / pu).alpha_pu, [1, -1, 1, 0]),
        (lambda p, pn, nu, _: compare_bounds(p, 1e6 * pn, 1e6, 1e6 / nu).alpha_nu, [-1, 1, 1, 0]),
        (lambda _, rho, a, b: natural(a / (a + b), rho), [0, 1]),
        (lambda _, rho, a, b: natural_nu(a / (a + b), rho), [0, 1]),
    ]
    for point in np.array(random_designs(rng, 100)):
        for alpha, directions in columns:
            for k, direction in enumerate(directions):
                nudged = point * (1 + 0.01 * (np.arange(4) == k))
                assert np.sign(alpha(*nudged) - alpha(*point)) == direction
    count = sum(np.count_nonzero(directions) for _, directions in columns)
    found(f"All {count} directions in the table hold at each of 100 random designs.")


@pytest.mark.claim("niu-table-1")
def test_the_minimum_and_where_it_is(found):
    def lowest(alpha, rho):
        return minimize_scalar(alpha, bounds=(0.001, 0.999), args=(rho,), options={"xatol": 1e-9})

    for rho in 0.001, 0.04, 3:
        root = np.sqrt(rho)
        assert lowest(natural, rho).fun == pytest.approx(2 * np.sqrt(rho + root))
        assert lowest(natural_nu, rho).fun == pytest.approx(2 * np.sqrt(rho + root))
        assert lowest(natural, rho).x == pytest.approx(root / (2 * root + 1), abs=1e-5)
    printed = np.sqrt(0.04) / (2 * np.sqrt(1.04))
    assert natural(printed, 0.04) > 1 > natural(1 / 7, 0.04)
    largest = brentq(lambda rho: lowest(natural, rho).fun - 1, 0.001, 1)
    assert largest == pytest.approx((3 - 2 * np.sqrt(2)) / 4)
    found(
        "A numerical search finds the stated minimum of both α's. "
        f"PU's can be below 1 for ρ up to {largest:.4f}."
    )
    found.note(
        1,
        f"At ρ = 0.04 the minimum is at π = {lowest(natural, 0.04).x:.4f}, "
        f"where our copy's formula gives {printed:.4f}.",
    )


@pytest.mark.claim("niu-theorem-7")
def test_both_limits(found, rng):
    n, prior = sympy.symbols("n", positive=True), sympy.Rational(3, 10)
    for sizes in (45, 5, n), (9 * n + 7, n, n**2):  # cases (a) and (b)
        p, m, u = (1 / sympy.sqrt(size) for size in sizes)
        pu = sympy.limit((prior * p + u) / ((1 - prior) * m), n, sympy.oo)
        nu = sympy.limit(((1 - prior) * m + u) / (prior * p), n, sympy.oo)
        far = compare_bounds(0.3, *(float(sympy.S(size).subs(n, 1e18)) for size in sizes))
        assert pu * nu == 1
        assert [far.alpha_pu, far.alpha_star, 1 / far.alpha_nu] == pytest.approx([float(pu)] * 3)
    for prior, n_p, n_n, _ in random_designs(rng, 500):
        limit = compare_bounds(prior, n_p, n_n, np.inf)
        assert limit.best == ("pu" if limit.alpha_star < 1 else "nu")
    found(
        f"In an example of each case, the limits of the two α's are {pu} and {nu}. "
        "With unlimited unlabeled rows, PN's bound loses in each of 500 random designs."
    )


@pytest.mark.claim("niu-theorem-7")
def test_the_exception_includes_the_balanced_design(found):
    for prior, n_p, n_n in (0.5, 100, 100), (0.5, 7, 7), (0.25, 10, 90), (0.2, 5, 80):
        limit = compare_bounds(prior, n_p, n_n, np.inf)
        assert limit.alpha_star == pytest.approx(1)
        assert (limit.best, limit.tipping_point) == ("pn", None)
    assert compare_bounds(0.5, 101, 100, np.inf).best == "pu"
    star = compare_bounds(0.5, 100, 100, np.inf).alpha_star
    found.note(2, f"The exception includes π = ½ with n₊ = n₋, where the limit of α is {star:g}.")


@pytest.mark.claim("niu-alpha-shape")
def test_alpha_is_unbounded(found):
    steps = 100.0 ** np.arange(1, 5)
    in_prior = [compare_bounds(1 - 1 / step, 45, 5, 100).alpha_pu for step in steps]
    in_size = [compare_bounds(0.5, 45, 5 * step, 100).alpha_pu for step in steps]
    assert np.diff(np.log10(in_prior)) == pytest.approx([2] * 3, abs=0.01)
    assert np.diff(np.log10(in_size)) == pytest.approx([1] * 3)
    found(
        f"From Figure 1's design, PU's α grows as 1/(1 − π), past {number(in_prior[-1])}. "
        f"With π fixed, it grows as √n₋, past {number(in_size[-1])}."
    )


@pytest.mark.claim("niu-alpha-shape")
def test_alpha_is_not_convex_in_the_prior(found):
    priors = np.linspace(0.02, 0.98, 193)

    def curvature(rho):
        return np.diff([natural(prior, rho) for prior in priors], 2)

    assert curvature(1e-4).min() < 0
    largest = brentq(lambda rho: curvature(rho).min(), 1e-4, 1, xtol=1e-7)
    # The second derivative has the sign of π(4π − 1) + √ρ·(8π² − 8π + 3).
    assert largest == pytest.approx((3 * np.sqrt(2) / 8 - 0.5) ** 2, rel=0.01)
    concave = priors[1:-1][curvature(1e-4) < 0]
    found(f"At ρ = 0.0001, PU's α is concave for π from {concave[0]:.2f} to {concave[-1]:.2f}.")
    found.ours(f"Is that so for every ρ? It is so below ρ = {largest:.5f}; above, α is convex.")


@pytest.mark.claim("niu-crossings-merge")
def test_the_crossings_of_the_bounds_merge(found):
    def spread(n_p, n_u):
        """The range of the three priors at which two of the bounds are equal."""

        def difference(prior, first, second):
            bounds = compare_bounds(prior, n_p, 5, n_u).bounds
            return bounds[first] - bounds[second]

        pairs = ("pu", "pn"), ("pu", "nu"), ("nu", "pn")
        return np.ptp([brentq(difference, 0.05, 0.95, args=pair) for pair in pairs])

    designs = (45, 100), (25, 200), (25, np.inf)
    spreads = [spread(*design) for design in designs]
    closed_forms = [2 / np.sqrt(n_u) / (n_p**-0.5 + 5**-0.5) for n_p, n_u in designs]
    assert spreads == pytest.approx(closed_forms, abs=1e-9)
    assert spreads[0] > spreads[1]
    found(
        f"The three priors span {spreads[0]:.3f} in Figure 1's design, {spreads[1]:.3f} in "
        f"Figure 3's, and {spreads[2]:.3f} with unlimited unlabeled rows."
    )
