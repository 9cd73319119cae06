"""The fast ramp solver against cvxpy, and its search against scikit-learn's."""

from itertools import product

import joblib
import numpy as np
from scipy.stats import bootstrap, gmean
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from pu_lib import BENCHMARKS, RampClassifier, RampClassifierCV, Risk, draw_samples
from pu_lib.experiments.protocol import FIGURES, LINEAR_LAM, RISKS, Draw, run_draw
from pu_lib.learn import kernel_map
from pu_lib.learn.ramp_cv import GAMMA_FACTORS
from pu_lib.learn.solvers import cccp

from .measure import REPEATS, SEED, Timed, markdown, ratios, seconds, timed, times
from .rival import highs_solver

RIVALS = {"highs": "dual, HiGHS", "cvxpy": "primal, Clarabel"}
PRIORS = 0.05, 0.2, 0.5, 0.8, 0.95
LAMS = 1e-1, 1e-3, 1e-5
LINEAR_PROBLEMS = 30
DRAWS_A_SET = 2
SEARCHES = {225: BENCHMARKS, 1000: ("banana", "magic", "twonorm"), 3000: ("magic", "twonorm")}
LONG_ROWS = 10_000, 100_000
SAME = 1e-4  # objectives this close count as equal

Fit = tuple[RampClassifier, np.ndarray, np.ndarray]


def speed() -> str:
    return _race(_kernel_fits())


def linear_speed() -> str:
    return _race([_linear_fit(i, PRIORS[i % 5]) for i in range(LINEAR_PROBLEMS)])


def starts() -> str:
    rows = []
    for prior in PRIORS:
        gains = []
        for i in range(3 * LINEAR_PROBLEMS):
            model, X, y = _linear_fit(i, prior)
            risk, nothing = Risk.of(model.risk, y, prior).fold(), np.zeros(len(y), bool)
            step = cccp.SOLVERS["fast"](X, risk)
            plain = cccp.iterate(X, risk, model.lam, step, nothing, model.max_iter)
            gains.append(plain.objectives[-1] - model.fit(X, y).objective_)
        gains = np.round(gains, 4) + 0.0  # adding 0 removes the sign of −0
        rows.append(
            {
                "Prior": prior,
                "Lower in": f"{np.sum(gains > SAME)} of {len(gains)}",
                "Mean gain": f"{gains.mean():.3f}",
                "Range": f"{gains.min():.3f} to {gains.max():.3f}",
            }
        )
    return markdown(rows)


def throughput() -> str:
    draws = _fresh_draws()
    runs = joblib.Parallel(n_jobs=2)(joblib.delayed(_run_both)(draw) for draw in draws)
    ours, theirs = np.array([[run.seconds for run in pair] for pair in runs]).T
    same = [
        our_row.error == their_row.error
        for our_run, their_run in runs
        for our_row, their_row in zip(our_run.result, their_run.result, strict=True)
    ]
    low, high = bootstrap(
        (ours, theirs), lambda a, b: b.sum() / a.sum(), paired=True, method="percentile", rng=SEED
    ).confidence_interval
    figures = {
        "Draws": len(draws),
        "A draw, ours": times(ours),
        "A draw, HiGHS": times(theirs),
        "Ratio, draw by draw": ratios(theirs / ours),
        "Ratio of the total times": f"**{theirs.sum() / ours.sum():.0f}×**",
        "Its 95% bootstrap interval": f"{low:.0f} to {high:.0f}",
        "Searches with the same test error": f"{sum(same)} of {len(same)}",
    }
    return markdown([{"Figure": name, "Value": value} for name, value in figures.items()])


def search() -> str:
    RampClassifier(prior=0.5).fit([[0], [1]], [0, 1])  # load the solver
    rows = []
    for n, datasets in SEARCHES.items():
        ours, theirs = np.transpose([_search_times(name, n) for name in datasets])
        rows.append(
            {
                "Rows": f"{n:,}",
                "Data sets": len(datasets),
                "Ours": times(ours),
                "`SVC`": times(theirs),
                "Ratio": ratios(theirs / ours),
                "We lose on": np.sum(ours > theirs),
            }
        )
    return markdown(rows)


def growth() -> str:
    RampClassifier(prior=0.5).fit([[0], [1]], [0, 1])  # load the solver
    rows, rng = [], np.random.default_rng(SEED)
    for prior in 0.2, 0.5, 0.8:
        row: dict[str, object] = {"Prior": prior}
        for n in LONG_ROWS:
            problems = (_long_problem(n, prior, rng) for _ in range(REPEATS))
            fit = RampClassifier("pu", prior).fit
            row[f"{n:,} rows"] = times([seconds(fit, X, y) for X, y in problems])
        rows.append(row)
    return markdown(rows)


def _race(fits: list[Fit]) -> str:
    """Fit each problem with each solver in turn, and go through them all ``REPEATS`` times."""
    solvers = "fast", *RIVALS
    elapsed = {solver: np.empty((REPEATS, len(fits))) for solver in solvers}
    objectives = {solver: np.empty(len(fits)) for solver in solvers}
    with highs_solver():
        for solver in solvers:  # load them
            RampClassifier(prior=0.5, solver=solver).fit([[0], [1], [2]], [0, 0, 1])
        for repeat, (i, (model, X, y)), solver in product(range(REPEATS), enumerate(fits), solvers):
            elapsed[solver][repeat, i] = seconds(model.set_params(solver=solver).fit, X, y)
            objectives[solver][i] = model.objective_

    typical = {solver: np.median(elapsed[solver], axis=0) for solver in solvers}
    rows = []
    for solver, title in RIVALS.items():
        excess = objectives["fast"] - objectives[solver]
        outcomes = excess < -SAME, np.abs(excess) <= SAME, excess > SAME
        rows.append(
            {
                "Rival": title,
                "Its fit": times(typical[solver]),
                "Ratio, by problem": ratios(typical[solver] / typical["fast"]),
                "Mean ratio, by repeat": ratios(gmean(elapsed[solver] / elapsed["fast"], axis=1)),
                "Lower, same, higher": ", ".join(str(outcome.sum()) for outcome in outcomes),
            }
        )
    return f"On {len(fits)} problems our fit takes {times(typical['fast'])}.\n\n{markdown(rows)}"


def _kernel_fits() -> list[Fit]:
    fits = []
    for i, (name, lam) in enumerate(product(BENCHMARKS, LAMS)):
        prior = PRIORS[i % len(PRIORS)]
        X, y = draw_samples(name, prior, 25, 0, 200, SEED + i).training_set("pu")
        fits.append((RampClassifier("pu", prior, lam, "gaussian"), X, y))
    return fits


def _linear_fit(i: int, prior: float) -> Fit:
    risk = RISKS[i % len(RISKS)]
    X, y = draw_samples("gaussians", prior, 45, 5, 100, SEED + i).training_set(risk)
    return RampClassifier(risk, prior, LINEAR_LAM), X, y


def _fresh_draws() -> list[Draw]:
    """Random points of Figures 2 and 3, with a sampling number that the stored results lack."""
    rng, draws = np.random.default_rng(SEED), []
    for name in BENCHMARKS:
        points = [*FIGURES["figure2"].draws([name], 1), *FIGURES["figure3"].draws([name], 1)]
        chosen = rng.choice(len(points), DRAWS_A_SET, replace=False)
        draws += [points[i]._replace(sampling=SEED) for i in chosen]
    return draws


def _run_both(draw: Draw) -> list[Timed]:
    solvers = "fast", "highs"
    with highs_solver():
        for solver in solvers:  # load them
            run_draw(Draw("gaussians", 0.5, 5, 5, 5, SEED), solver)
        return [timed(run_draw, draw, solver) for solver in solvers]


def _search_times(dataset: str, n: int) -> tuple[float, float]:
    X, y = draw_samples(dataset, 0.5, n // 9, 0, n - n // 9, SEED).training_set("pu")
    gammas = np.multiply(GAMMA_FACTORS, kernel_map.median_gamma(kernel_map.squared_distances(X, X)))
    ours = RampClassifierCV("pu", 0.5, gammas=gammas)
    theirs = GridSearchCV(SVC(), {"C": np.logspace(-1, 3, 5), "gamma": gammas})
    return seconds(ours.fit, X, y), seconds(theirs.fit, X, y)


def _long_problem(n: int, prior: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    known = np.arange(n) < n // 10
    truth = np.where(known | (rng.random(n) < prior), 1, -1)
    return rng.normal(size=(n, 50)) + truth[:, None] / np.sqrt(50), known
