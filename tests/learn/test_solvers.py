import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.exceptions import ConvergenceWarning

from pu_lib import (
    BENCHMARKS,
    LOSSES,
    RampClassifier,
    Risk,
    compiling,
    draw_samples,
    load_benchmark,
    memory,
)
from pu_lib.errors import InputError
from pu_lib.learn.solvers import cccp, fast, near_kinks, reference
from pu_lib.learn.solvers.reference import cvxpy_step


@pytest.fixture
def no_fallback(monkeypatch):
    """So that agreement with cvxpy is the active-set method's own."""
    monkeypatch.setattr(reference, "cvxpy_hinges", lambda *_: pytest.fail("It fell back on cvxpy."))


def convex_objective(X, risk, given_up, lam, w, b):
    z = risk.sign * (X @ w + b)
    return (risk.weight @ (np.maximum(1 - z, 0) + given_up * z) + lam * w @ w) / 2


@given(st.integers(0, 10**6), st.integers(3, 40), st.integers(1, 50), st.booleans())
def test_a_step_is_exact_for_any_given_up_rows(seed, n, width, ties):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, width)).round(0 if ties else 9)
    samples = np.r_[1, -1, 0, rng.integers(-1, 2, n - 3)]
    risk = Risk.of("pnu", samples, rng.uniform(0.05, 0.95), rng.choice([-1, 0, 0.3, 1])).fold()
    ours, theirs = fast.FastStep(X, risk), cvxpy_step(X, risk)
    for lam in 10 ** rng.uniform(-4, 1, 3):
        problem = X, risk, rng.random(n) < 0.3, lam
        *point, solved = ours(*problem[2:])
        best = convex_objective(*problem, *theirs(*problem[2:])[:2])
        assert solved
        assert not ours.screens  # it needed no fallback
        assert convex_objective(*problem, *point) == pytest.approx(best, abs=1e-6)


@pytest.mark.usefixtures("no_fallback")
@pytest.mark.parametrize("prior", [0.05, 0.5, 0.8, 0.95])
@pytest.mark.parametrize("risk", ["pn", "pu", "nu"])
@pytest.mark.parametrize("kernel", ["linear", "gaussian"])
def test_the_solvers_agree_and_descend(kernel, risk, prior):
    gaps = []
    for seed, dataset in enumerate(["gaussians"] * 9 if kernel == "linear" else BENCHMARKS):
        X, y = draw_samples(dataset, prior, 25, 5, 50, seed).training_set(risk)
        fits = [
            RampClassifier(risk, prior, 10.0 ** -(1 + seed % 5), kernel, solver=solver).fit(X, y)
            for solver in ("fast", "cvxpy")
        ]
        assert all(fit.converged_ and (np.diff(fit.objective_path_) <= 0).all() for fit in fits)
        gaps.append(fits[0].objective_ - fits[1].objective_)
    assert np.mean(gaps) < 1e-4
    assert np.median(np.abs(gaps)) < 1e-6


@pytest.mark.parametrize("prior", [0.05, 0.5, 0.95])
def test_never_worse_than_cccp_from_zero(prior):
    gains = []
    for seed in range(15):
        X, y = draw_samples("gaussians", prior, 45, 5, 100, seed).training_set("pu")
        risk = Risk.of("pu", y, prior).fold()
        plain = cccp.iterate(X, risk, 1e-3, cvxpy_step(X, risk), np.zeros(len(y), bool), 100)
        gains.append(plain.objectives[-1] - RampClassifier("pu", prior).fit(X, y).objective_)
    assert min(gains) > -1e-5
    assert np.mean(gains) > (0.02 if prior == 0.95 else 0)


@pytest.mark.usefixtures("no_fallback")
@pytest.mark.parametrize("prior", [0.2, 0.95])
def test_long_problems_are_solved_exactly_on_the_rows_near_their_kinks(prior, monkeypatch):
    X, y = draw_samples("gaussians", prior, 1000, 5, 9000).training_set("pu")
    risk, rows = Risk.of("pu", y, prior).fold(), np.zeros(len(y), bool)
    assert near_kinks.pays(*X.shape)
    screened = fast.FastStep(X, risk)
    monkeypatch.setattr(near_kinks, "pays", lambda n, width: False)
    whole = fast.FastStep(X, risk)
    for _ in range(4):
        w, b, _ = whole(rows, 1e-3)
        assert np.hstack(screened(rows, 1e-3)[:2]) == pytest.approx(np.r_[w, b], abs=1e-5)
        rows = cccp.given_up(risk.sign * (X @ w + b))


def test_wildly_scaled_columns_still_reach_the_minimum():
    X, y = load_benchmark("german")
    X, y = X[:150] * 10.0 ** (np.arange(20) % 6 - 2), y[:150]
    ours, theirs = (RampClassifier("pn", 0.3, 1e-5, solver=s).fit(X, y) for s in ("fast", "cvxpy"))
    assert ours.objective_ == pytest.approx(theirs.objective_, abs=1e-4)


@pytest.mark.parametrize("solver", ["fast", "cvxpy"])
def test_stretching_columns_whose_penalty_is_already_nothing_changes_no_fit(solver):
    rng = np.random.default_rng(0)
    y, X = rng.random(400) < 0.2, rng.normal(size=(400, 4))
    mild = RampClassifier(prior=0.5).fit(X * [1, 1e3, 1e4, 1e4], y)
    wild = RampClassifier(prior=0.5, solver=solver).fit(X * [1, 1e3, 1e9, 1e30], y)
    assert wild.objective_ == pytest.approx(mild.objective_, abs=1e-5)


@pytest.mark.parametrize(("n", "width"), [(8000, 5), (3000, 2)])
def test_noise_on_wild_scales_is_solved_exactly_and_on_few_rows(n, width, monkeypatch):
    rng, sizes, solve = np.random.default_rng(0), [], reference.cvxpy_hinges
    monkeypatch.setattr(reference, "cvxpy_hinges", lambda *p: sizes.append(len(p[0])) or solve(*p))
    X, y = rng.normal(size=(n, width)), rng.random(n) < 0.2
    risk, scales = Risk.of("pu", y, 0.4).fold(), np.logspace(0, 9, width)
    mild_scales = np.minimum(scales, 1e4)  # past this a column's penalty is as good as nothing
    wild, mild = fast.FastStep(X * scales, risk), fast.FastStep(X * mild_scales, risk)
    for rows in np.zeros(n, bool), risk.sign * X[:, -1] < -1:  # the first answer is a constant
        reached = convex_objective(X * scales, risk, rows, 1e-3, *wild(rows, 1e-3)[:2])
        best = convex_objective(X * mild_scales, risk, rows, 1e-3, *mild(rows, 1e-3)[:2])
        assert reached == pytest.approx(best, abs=1e-7)
    assert 0 < max(sizes) < n / 2


def test_a_free_intercept_is_put_in_the_middle():
    fit = RampClassifier("pn", 0.5, lam=10).fit([[0.0], [4.0]], [0, 1])
    assert fit.decision_function([[2.0]]) == pytest.approx([0], abs=1e-6)


@given(st.lists(st.floats(-4, 4), min_size=4, max_size=12), st.floats(0.05, 0.95))
def test_best_intercept_beats_a_fine_grid(scores, prior):
    scores = np.array(scores)
    risk = Risk.of("pu", np.arange(len(scores)) % 2, prior).fold()
    grid = risk(scores + np.linspace(-6, 6, 1201)[:, None], LOSSES["ramp"])
    assert risk(scores + cccp.best_intercept(scores, risk), LOSSES["ramp"]) <= grid.min() + 1e-9


def test_running_out_of_steps_is_reported():
    X, y = draw_samples("gaussians", 0.5, 45, 5, 400).training_set("pu")
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        fit = RampClassifier(prior=0.5, max_iter=1).fit(X, y)
    assert not fit.converged_


@pytest.mark.usefixtures("no_fallback")
def test_a_long_problem_whose_first_step_is_a_constant():
    rng, y = np.random.default_rng(1), np.arange(30_000) < 3000
    truth = np.where(y | (rng.random(len(y)) < 0.95), 1, -1)
    fit = RampClassifier("pu", 0.95).fit(rng.normal(size=(len(y), 50)) + truth[:, None] / 7, y)
    assert fit.objective_ < 0.045  # the constant has 0.05


def test_cached_code_is_renewed_when_the_compiler_options_change(tmp_path):
    def divide_by_zero():
        command = [sys.executable, "-Bc", "import divide; print(divide.divide(1.0, 0.0))"]
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    options = tmp_path / "compiling.py"
    shutil.copy(compiling.__file__, options)
    (tmp_path / "divide.py").write_text(
        "from compiling import compiled\n@compiled\ndef divide(a, b): return a / b\n"
    )
    assert divide_by_zero().stdout == "inf\n"
    assert list(tmp_path.rglob("*.nbc"))
    options.write_text(options.read_text("utf-8").replace('"numpy"', '"python"'), "utf-8")
    assert "ZeroDivisionError" in divide_by_zero().stderr


@pytest.mark.parametrize(
    ("groups", "files", "limits"),
    [
        ("0::/", {"memory.max": 5}, [5]),  # a container, version 2
        ("5:cpu:/\n4:memory:/docker/a", {"memory/memory.limit_in_bytes": 7}, [7]),  # version 1
        ("0::/job/step", {"job/step/memory.max": "max", "job/memory.max": 9}, [9]),  # a scheduler
        ("0::/mine", {"other/memory.max": 3}, []),
    ],
)
def test_the_limits_of_control_groups_are_read(tmp_path, groups, files, limits):
    contents = {f"sys/fs/cgroup/{name}": value for name, value in files.items()}
    for name, value in (contents | {"proc/self/cgroup": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{value}\n")
    assert list(memory.control_group_limits(tmp_path)) == limits


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has control groups.")
def test_a_kernel_map_too_big_for_its_container_is_refused(monkeypatch):
    monkeypatch.setattr(memory, "control_group_limits", lambda root: [10**8])
    with pytest.raises(InputError, match=r"0\.2 GB of memory"):
        RampClassifier(prior=0.5, kernel="gaussian").fit(np.zeros((2000, 1)), np.arange(2000) % 2)
