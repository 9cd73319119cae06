"""The fast ramp solver against cvxpy, and its search against scikit-learn's."""

from itertools import product

import numpy as np
from scipy.stats import gmean
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from pu_lib import BENCHMARKS, RampClassifier, RampClassifierCV, Risk, draw_samples
from pu_lib.experiments.protocol import FIGURES, RISKS, run_draw
from pu_lib.learn import kernel_map
from pu_lib.learn.ramp_cv import LAMS
from pu_lib.learn.solvers import cccp, reference

from .measure import duration, markdown, seconds

SOLVERS = "fast", "cvxpy"


def _race(X: np.ndarray, y: np.ndarray, repeat: int, *parameters: object) -> list[float]:
    models = (RampClassifier(*parameters, solver=solver) for solver in SOLVERS)
    return [seconds(model.fit, X, y, repeat=repeat) for model in models]


def _row(problem: str, times: list[list[float]]) -> dict[str, str]:
    ours, theirs = gmean(times)
    ratio = f"{theirs / ours:,.{int(theirs < 20 * ours)}f}×"
    return {"Problem": problem, "Ours": duration(ours), "Theirs": duration(theirs), "Ratio": ratio}


def speed() -> str:
    sets = [draw_samples(name, 0.5, 25, 5, 200, 1).training_set("pu") for name in BENCHMARKS]
    _race(*sets[0], 1, "pu", 0.5)  # load both solvers
    kernel = {lam: [_race(X, y, 3, "pu", 0.5, lam, "gaussian") for X, y in sets] for lam in LAMS}
    rows = [_row("Kernel, 25 + 200 rows, all λ", [t for times in kernel.values() for t in times])]
    rows += [_row(f"… λ = {lam:g} alone", kernel[lam]) for lam in LAMS[::2]]
    linear = [
        _race(*draw.samples().training_set(risk), 3, risk, draw.prior)
        for draw, risk in product(FIGURES["figure1"].draws(samplings=2), RISKS)
    ]
    rows.append(_row("Linear, the problems of Figure 1", linear))
    searches = []
    for X, y in sets:
        ours = RampClassifierCV("pu", 0.5).fit(X, y)
        grid = {"C": np.logspace(-1, 3, 5), "gamma": np.unique(ours.cv_results_["gamma"])}
        searches.append([seconds(m.fit, X, y, repeat=2) for m in (ours, GridSearchCV(SVC(), grid))])
    rows.append(_row("5 × 5 grid, 5 folds, against `GridSearchCV(SVC())`", searches))
    return markdown(rows)


def quality() -> str:
    rows = []
    for kernel, prior in product(("linear", "gaussian"), (0.05, 0.2, 0.5, 0.8, 0.95)):
        objectives = []
        for i in range(90 if kernel == "linear" else 18):
            design = ("gaussians", 45, 100) if kernel == "linear" else (BENCHMARKS[i % 9], 25, 200)
            risk, lam = (RISKS[i % 3], 1e-3) if kernel == "linear" else ("pu", LAMS[i % 5])
            X, y = draw_samples(design[0], prior, design[1], 5, design[2], i).training_set(risk)
            fits = [RampClassifier(risk, prior, lam, kernel, solver=s).fit(X, y) for s in SOLVERS]
            if kernel == "gaussian":
                X = kernel_map.gaussian(kernel_map.squared_distances(X, X), fits[0].gamma_)
            folded, nothing = Risk.of(risk, y, prior).fold(), np.zeros(len(y), bool)
            plain = cccp.iterate(X, folded, lam, reference.cvxpy_step(X, folded), nothing, 300)
            objectives.append([*(fit.objective_ for fit in fits), plain.objectives[-1]])
        ours, theirs, plain_mean = np.mean(objectives, axis=0)
        rows.append(
            {
                "Model": kernel,
                "Prior": prior,
                "Mean objective": f"{ours:.4f}",
                "Less cvxpy's": f"{ours - theirs:+.1e}",
                "Less plain CCCP's": f"{ours - plain_mean:+.1e}",
            }
        )
    return markdown(rows)


def growth() -> str:
    rows, rng = [], np.random.default_rng(0)
    for prior in 0.2, 0.5, 0.8:
        times = []
        for n in 10_000, 100_000:
            total = 0.0
            for _ in range(3):
                y = np.arange(n) < n // 10
                truth = np.where(y | (rng.random(n) < prior), 1, -1)
                X = rng.normal(size=(n, 50)) + truth[:, None] / np.sqrt(50)
                total += seconds(RampClassifier("pu", prior).fit, X, y) / 3
            times.append(total)
        sizes = dict(zip(("10,000 × 50", "100,000 × 50"), map(duration, times), strict=True))
        rows.append({"Prior": prior} | sizes | {"Ratio": f"{times[1] / times[0]:.1f}×"})
    return markdown(rows)


def throughput() -> str:
    draws = FIGURES["figure2"].draws() + FIGURES["figure3"].draws()
    picks = np.random.default_rng(0).choice(len(draws), 100, replace=False)
    run_draw(draws[0])
    mean = np.mean([seconds(run_draw, draws[i]) for i in picks])
    times = [[seconds(run_draw, draws[i], solver) for solver in SOLVERS] for i in picks[:10]]
    ours, theirs = np.mean(times, axis=0)
    return (
        f"On ten random draws, a draw takes {duration(ours)} with the fast solver and "
        f"{duration(theirs)} with cvxpy: {theirs / ours:,.0f}× the throughput. Over 100 random "
        f"draws the mean is {duration(mean)}, which puts all {len(draws):,} at "
        f"{mean * len(draws) / 120:.0f} minutes on two cores."
    )
