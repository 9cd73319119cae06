"""The fast ramp solver against cvxpy, and its search against scikit-learn's."""

import time
from contextlib import suppress
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import bootstrap, gmean
from sklearn.model_selection import GridSearchCV, StratifiedShuffleSplit
from sklearn.svm import SVC

from pu_lib import BENCHMARKS, RampClassifier, RampClassifierCV, Samples, draw_samples
from pu_lib.experiments.protocol import FIGURES, LINEAR_LAM, RISKS, Draw, run_draw
from pu_lib.learn import kernel_map
from pu_lib.learn.ramp_cv import GAMMA_FACTORS

from .measure import (
    REPEATS,
    SEED,
    Timed,
    cpu_timed,
    duration,
    fresh,
    markdown,
    ratios,
    seconds,
    times,
    with_error,
)
from .rival import highs_solver

RIVALS = {"highs": "dual, HiGHS", "cvxpy": "primal, Clarabel"}
PRIORS = 0.05, 0.2, 0.5, 0.8, 0.95
LAMS = 1e-1, 1e-3, 1e-5
LINEAR_PROBLEMS = 30
DRAWS_A_SET = 2
# The data sets at each number of rows. The search was tuned on banana, phoneme, waveform and
# spambase, and past 500 rows, where that matters, none of them is here.
SEARCHES = {
    200: BENCHMARKS,
    1000: ("image", "magic", "twonorm"),
    3000: ("magic", "twonorm"),
    10_000: ("magic",),
}
PATIENCE = 180  # seconds
LONG_DRAWS = 4
CACHE = 1000  # MB, so that SVC can keep its whole kernel matrix
LONG_ROWS = 10_000, 100_000
LONG_MODELS = {
    "Ramp, linear": "RampClassifier(prior=0.5)",
    "Ramp, kernel": "RampClassifier(prior=0.5, kernel='gaussian')",
    "Its search, one candidate": "RampClassifierCV(prior=0.5, lams=[0.1], gammas=[0.01])",
    "Logistic, kernel": "ConvexPUClassifier(0.5, kernel='gaussian')",
    "Double hinge, kernel": "ConvexPUClassifier(0.5, 'double_hinge', kernel='gaussian')",
    "Non-negative, kernel": "NonNegativePUClassifier(0.5, kernel='gaussian')",
}
SAME = 1e-4  # objectives this close count as equal

Fit = tuple[RampClassifier, np.ndarray, np.ndarray]


def speed() -> str:
    return _race(_kernel_fits())


def linear_speed() -> str:
    return _race([_linear_fit(i, PRIORS[i % 5]) for i in range(LINEAR_PROBLEMS)])


def throughput() -> str:
    draws = _fresh_draws()
    runs = [_run_both(draw) for draw in draws]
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
    _load_solver()
    rows = []
    for n, datasets in SEARCHES.items():
        tables = [pu_samples(name, n, SEED).training_set("pu") for name in datasets]
        ours = np.array([cpu_timed(RampClassifierCV("pu", 0.5).fit, *t).seconds for t in tables])
        theirs = np.array([_svc_search_seconds(*table) for table in tables])
        stopped = theirs.max() > PATIENCE
        rows.append(
            {
                "Rows": f"{n:,}",
                "Ours": times(ours) if len(ours) > 1 else duration(ours[0]),
                "Ratio": f"over {min(theirs / ours):.0f}×" if stopped else ratios(theirs / ours),
            }
        )
    return markdown(rows)


def threads() -> str:
    """By the wall clock, so it needs two idle cores."""
    _load_solver()
    rows = []
    for n in 200, 1000, 3000:
        X, y = pu_samples("magic", n, SEED).training_set("pu")
        one, two = (RampClassifierCV("pu", 0.5, n_jobs=n_jobs) for n_jobs in (1, 2))
        elapsed = np.array([[seconds(m.fit, X, y) for m in (one, two)] for _ in range(REPEATS)]).T
        risks = one.cv_results_["ramp"], two.cv_results_["ramp"]
        same = np.array_equal(*risks, equal_nan=True) and np.array_equal(one.coef_, two.coef_)
        rows.append(
            {
                "Rows": f"{n:,}",
                "One thread": times(elapsed[0]),
                "Two threads": times(elapsed[1]),
                "Ratio": ratios(elapsed[0] / elapsed[1]),
                "Same result": "yes" if same else "no",
            }
        )
    return markdown(rows)


def long_fit() -> str:
    _load_solver()
    draws = [_long_fits(SEED + i) for i in range(LONG_DRAWS)]
    elapsed = pd.DataFrame([{name: fit.seconds for name, fit in d.items()} for d in draws])
    errors = pd.DataFrame([{name: fit.result for name, fit in d.items()} for d in draws])
    return markdown(
        [
            {
                "Model": name,
                "Fit": times(elapsed[name]),
                "Error, %": f"{errors[name].mean():.1f}",
                "Above `SVC()`": with_error(errors[name] - errors["`SVC()`"], 2),
            }
            for name in errors
        ]
    )


def growth() -> str:
    rows = []
    for name, model in LONG_MODELS.items():
        row = {"Model": name}
        for n in LONG_ROWS:
            imports = f"from pu_lib import {model.split('(')[0]}; from benchmarks import ramp"
            process = fresh("-c", f"{imports}; print(ramp.long_seconds({model}, {n}))")
            row[f"{n:,} rows"] = f"{duration(float(process.output))}, {process.peak:,.0f} MB"
        rows.append(row)
    return markdown(rows)


def long_seconds(model: Any, n: int) -> float:
    """The time to fit two Gaussian classes in 50 columns, with a tenth of the rows labelled."""
    _load_solver()
    rng, known = np.random.default_rng(SEED), np.arange(n) < n // 10
    truth = np.where(known | (rng.random(n) < model.prior), 1, -1)
    X = rng.normal(size=(n, 50)) + truth[:, None] / np.sqrt(50)
    return cpu_timed(model.fit, X, known).seconds


def pu_samples(dataset: str, n: int, seed: int) -> Samples:
    return draw_samples(dataset, 0.5, n // 9, 0, n - n // 9, seed)


def percent_error(model: Any, samples: Samples) -> float:
    """On the test rows, at a prior of a half."""
    missed = np.mean(model.decision_function(samples.test_positive) <= 0)
    return 50 * (missed + np.mean(model.decision_function(samples.test_negative) > 0))


def _race(fits: list[Fit]) -> str:
    """Fit each problem with each solver in turn, and go through them all ``REPEATS`` times."""
    solvers = "fast", *RIVALS
    elapsed = {solver: np.empty((REPEATS, len(fits))) for solver in solvers}
    objectives = {solver: np.empty(len(fits)) for solver in solvers}
    with highs_solver():
        for solver in solvers:  # load them
            RampClassifier(prior=0.5, solver=solver).fit([[0], [1], [2]], [0, 0, 1])
        for repeat, (i, (model, X, y)), solver in product(range(REPEATS), enumerate(fits), solvers):
            elapsed[solver][repeat, i] = cpu_timed(
                model.set_params(solver=solver).fit, X, y
            ).seconds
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
        return [cpu_timed(run_draw, draw, solver) for solver in solvers]


def _load_solver() -> None:
    RampClassifier(prior=0.5).fit([[0], [1]], [0, 1])


def _long_fits(seed: int) -> dict[str, Timed]:
    """Each model's time and test error. A fifth of the training rows choose the settings."""
    samples = draw_samples("magic", 0.5, 5000, 5000, 0, seed)
    X, y = samples.training_set("pn")
    fifth = StratifiedShuffleSplit(1, test_size=0.2, random_state=seed)
    svc = partial(SVC, cache_size=CACHE)
    theirs = GridSearchCV(svc(), {"C": [1, 10, 100]}, cv=fifth, refit=False).fit(X, y)
    ramp = partial(RampClassifier, "pn", 0.5, kernel="gaussian")
    ours = RampClassifierCV("pn", 0.5, cv=fifth).fit(X, y)
    models = {
        "`SVC()`": svc(),
        "`SVC`, C chosen": svc(**theirs.best_params_),
        "Ours, defaults": ramp(),
        "Ours, λ and γ chosen": ramp(lam=ours.lam_, gamma=ours.gamma_),
    }
    return {
        name: Timed(cpu_timed(model.fit, X, y).seconds, percent_error(model, samples))
        for name, model in models.items()
    }


def _svc_search_seconds(X: np.ndarray, y: np.ndarray) -> float:
    """It is stopped after the first fit that ends past ``PATIENCE``."""
    gammas = np.multiply(GAMMA_FACTORS, kernel_map.median_gamma(kernel_map.squared_distances(X, X)))
    grid = {"C": np.logspace(-1, 3, 5), "gamma": gammas}
    start = time.process_time()

    def score(model: SVC, X: np.ndarray, y: np.ndarray) -> float:
        if time.process_time() - start > PATIENCE:
            raise TimeoutError
        return model.score(X, y)

    with suppress(TimeoutError):
        GridSearchCV(SVC(cache_size=CACHE), grid, scoring=score, error_score="raise").fit(X, y)
    return time.process_time() - start
