"""Niu et al., §3.2 and §3.3: which bound is the tightest."""

import numpy as np
import pytest
import sympy
from scipy.optimize import brentq, minimize_scalar

from pu_lib import compare_bounds, simplified_bound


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
    found(
        f"It does in {len(winners):,} random designs. In Figure 1's, α_pu = {known.alpha_pu:.6f}."
    )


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
    found(
        f"All {sum(np.count_nonzero(d) for _, d in columns)} directions hold at 100 random points."
    )


@pytest.mark.claim("niu-table-1", erratum=1)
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
    found(f"At ρ = 0.04 the minimum is at π = {lowest(natural, 0.04).x:.4f}, not {printed:.4f}.")
    found(f"α_pu < 1 is possible up to ρ = {largest:.6f}.")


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
    found(f"In both cases the limits are {pu} and {nu}; PN loses in 500 random designs.")


@pytest.mark.claim("niu-theorem-7", erratum=2)
def test_the_exception_is_not_rare(found):
    for prior, n_p, n_n in (0.5, 100, 100), (0.5, 7, 7), (0.25, 10, 90), (0.2, 5, 80):
        limit = compare_bounds(prior, n_p, n_n, np.inf)
        assert limit.alpha_star == pytest.approx(1)
        assert (limit.best, limit.tipping_point) == ("pn", None)
    assert compare_bounds(0.5, 101, 100, np.inf).best == "pu"
    star = compare_bounds(0.5, 100, 100, np.inf).alpha_star
    found(f"At π = ½ with n₊ = n₋, α\\* = {star:g}, and no number of unlabeled rows helps.")
