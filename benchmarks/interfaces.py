"""The public calls and commands, on tiny, usual and ten-times-usual input, each in a new process."""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import chdir
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar
from unittest.mock import patch

import numpy as np
import pandas as pd

import pu_lib

from .measure import REPEATS, SEED, Process, duration, fresh, markdown, megabytes, seconds, times

TINY = 60
PU = "-m", "pu_lib"
_PATIENCE = 3  # seconds, after which a case is not repeated again

Result = TypeVar("Result")

# For each title, a statement about an `Inputs`, and its usual number of rows.
CALLS = {
    "Ramp, linear": ("RampClassifier(prior=0.3).fit(X, y)", 5000),
    "Ramp, kernel": ("RampClassifier(prior=0.3, kernel='gaussian').fit(X, y)", 300),
    "Ramp, search": ("RampClassifierCV(prior=0.3).fit(X, y)", 100),
    "Convex PU": ("ConvexPUClassifier(0.3).fit(X, y)", 5000),
    "Non-negative PU": ("NonNegativePUClassifier(0.3).fit(X, y)", 5000),
    "Elkan–Noto": ("ElkanNotoClassifier().fit(X, y)", 5000),
    "`PUClassifier`": ("PUClassifier().fit(X, y).predict(X)", 5000),
    "`estimate_prior`": ("estimate_prior(X, y)", 5000),
    "`shortlist`": ("shortlist(X, y)", 5000),
    "`shortlist`, text and categories": ("shortlist(records, y)", 1000),
    "`shortlist`, with answers": ("shortlist(X, y, answers=answers, chances=chances)", 1000),
    "`Shortlist.draw_checks`": ("result.draw_checks(n // 10)", 20_000),
    "`Shortlist`, its figures": (
        "result.recall, result.lift, result.checks_needed(), result.under(0.2)",
        20_000,
    ),
    "`Shortlist.apply`": ("earlier.apply(X)", 10_000),
    "`explain`": ("explain(earlier.model, X[: n // 5], X[~y], X[y])", 5000),
    "`count_hidden`": ("count_hidden(answers, chances)", 100_000),
    "`best_bin`": ("best_bin(eta[y], eta[~y])", 100_000),
    "`Isotron`": ("Isotron().fit(X, y)", 5000),
    "Tuned `Isotron`": ("MetricClassifier(Isotron()).fit(X, y)", 5000),
    "`pav`": ("pav(eta, y)", 100_000),
    "`pu_score`": ("pu_score(y, eta > 0.5, 'f1', 0.3)", 100_000),
    "`pu_scorer`": ("pu_scorer('f1', 0.3)(line, X, y)", 10_000),
    "`estimate_risk`": ("estimate_risk('pu', 0.3, positive=eta, unlabeled=-eta)", 100_000),
    "Decision, F1": ("best_decision(eta)", 100_000),
    "Decision, G-mean": ("best_decision(eta, 'gmean')", 1000),
    "`expected_utility`, second order": ("expected_utility(eta, 'gmean', 'second-order')", 100_000),
    "`Goal`, a profit": ("Goal(gain=100, cost=30).decide(eta)", 100_000),
    "Population threshold": ("population_threshold(eta)", 100_000),
    "Rademacher complexity": ("rademacher_complexity(X)", 1000),
    "Bounds and plans": (
        "compare_bounds(0.3, n, n, n), compare_variances(0.3, n, n, n), utility_gap_bound(1, n), "
        "[bound('pu', 0.3, n_p=n, n_u=n, rademacher={'p': 0.1, 'u': 0.1}) "
        "for bound in (deviation_bound, estimation_error_bound)], "
        "excess_risk_bound(simplified_bound('pu', 0.3, n_p=n, n_u=n, complexity=1))",
        1000,
    ),
    "`draw_samples`": ("draw_samples((X, y), 0.1, n // 50, n // 50, n // 5)", 100_000),
    "`compare_learners`, a draw for 50 rows": (
        "compare_learners({'ramp': ('pu', RampClassifier())}, ['banana'], [(0.5, 45, 0, 100)], "
        "samplings=n // 50, jobs=1)",
        2000,
    ),
}

# The same for the commands. `_write_files` makes their files.
_PREDICT = "--label y --out out.csv"
COMMANDS = {
    "`pu decide`": ("decide numbers.csv --probability p --out out.csv", 10_000),
    "`pu decide`, Parquet": ("decide numbers.parquet --probability p --out out.parquet", 10_000),
    "`pu decide`, xlsx": ("decide numbers.xlsx --probability p --out out.xlsx", 2000),
    "`pu check`": ("check numbers.csv --label y --rows 20 --out out.csv", 10_000),
    "`pu predict`": (f"predict numbers.csv {_PREDICT}", 10_000),
    "`pu predict`, text and categories": (f"predict records.csv {_PREDICT}", 2000),
    "`pu predict --report`": (f"predict numbers.csv --report out.html {_PREDICT}", 1000),
    "`pu predict --answers`": (f"predict answered.csv --answers found {_PREDICT}", 1000),
    "`pu predict --apply`": (f"predict earlier.csv --apply numbers.csv {_PREDICT}", 1000),
}


def table(n: int, columns: int = 20) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Skewed, correlated columns; labelled positives; and probabilities."""
    rng = np.random.default_rng(SEED)
    truth = _truth(n)
    independent = rng.gamma(2, size=(n, columns)) + truth[:, None] * rng.random(columns)
    mixing = np.eye(columns) + 0.1 * rng.normal(size=(columns, columns))
    labelled = truth & (np.arange(n) % 3 == 0)
    return independent @ mixing, labelled, rng.beta(0.3, 1, n)


def _truth(n: int) -> np.ndarray:
    return np.arange(n) % 5 < 2


class Inputs:
    """What a statement can name, for ``n`` rows. The costly ones are made only if it does."""

    def __init__(self, n: int) -> None:
        self.n, (self.X, self.y, self.eta) = n, table(n)
        drawn = (np.random.default_rng(SEED).random(n) < 0.1) & ~self.y
        self.answers, self.chances = (
            np.where(drawn, _truth(n), np.nan),
            np.where(drawn, 0.1, np.nan),
        )

    @cached_property
    def numbers(self) -> pd.DataFrame:
        return pd.DataFrame(self.X.round(3)).add_prefix("x")

    @cached_property
    def records(self) -> pd.DataFrame:
        """Six columns of numbers, two of categories, a date, and a note of twelve words."""
        rng, X = np.random.default_rng(SEED), self.X
        words = np.char.add("word", (rng.zipf(1.3, (self.n, 12)) % 5000).astype(str))
        words[X[:, 9] > 4, 0] = "urgent"
        return self.numbers.iloc[:, :6].assign(
            region=np.char.add("region ", X[:, 6].astype(int).astype(str)),
            branch=np.char.add("branch ", (30 * X[:, 7]).astype(int).astype(str)),
            opened=pd.Timestamp("2020") + pd.to_timedelta((100 * X[:, 8]).round(), "D"),
            note=list(map(" ".join, words)),
        )

    @cached_property
    def line(self) -> Any:
        return pu_lib.ConvexPUClassifier(0.3).fit(self.X, self.y)

    @cached_property
    def result(self) -> Any:
        """A shortlist of these rows, by a model that is quick to fit."""
        from sklearn.linear_model import LogisticRegression

        return pu_lib.shortlist(self.X, self.y, estimator=LogisticRegression())

    @cached_property
    def earlier(self) -> Any:
        """A shortlist of the first 2,000 rows, by our own model."""
        return pu_lib.shortlist(self.X[:2000], self.y[:2000])


def library() -> str:
    rows = []
    for title, (statement, usual) in CALLS.items():
        run = fresh("-m", __spec__.name, statement, *_sizes(usual))
        rows.append({"Call": title} | _by_size(usual, json.loads(run.output), run.peak))
    return markdown(rows)


def commands() -> str:
    return f"{_on_tables()}\n\n{_without_tables()}"


def summary(title: str, runs: list[Process]) -> dict[str, str]:
    elapsed, peaks, _ = zip(*runs, strict=True)
    memory = megabytes(peaks) if len(runs) > 1 else f"{peaks[0]:,.0f} MB"
    return {"Command": title, "Time": _times(elapsed), "Peak memory": memory}


def _on_tables() -> str:
    rows = []
    for title, (line, usual) in COMMANDS.items():
        runs = [_run_on(line.split(), n) for n in _sizes(usual)]
        elapsed = [[run.seconds for run in repeats] for repeats in runs]
        rows.append({"Command": title} | _by_size(usual, elapsed, runs[-1][0].peak))
    return markdown(rows)


def _without_tables() -> str:
    plan = "plan", "--prior", 0.5, "--positives", 45, "--negatives", 5, "--unlabeled", 45
    cases = {
        "`import sklearn.svm`, for scale": partial(fresh, "-c", "import sklearn.svm"),
        "`pu --help`": partial(fresh, *PU, "--help"),
        "`pu plan`": partial(fresh, *PU, *plan),
        "The first ramp fit ever": partial(
            _uncached, "RampClassifier(prior=0.5).fit([[0], [1]], [0, 1])"
        ),
        "The first decision ever": partial(_uncached, "best_decision([0.9, 0.6, 0.4, 0.1] * 100)"),
    }
    return markdown([summary(title, _repeated(run)) for title, run in cases.items()])


def _run_on(arguments: list[str], n: int) -> list[Process]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        _write_files(arguments, Inputs(n))
        return _repeated(partial(fresh, *PU, *arguments))


def _write_files(arguments: list[str], inputs: Inputs) -> None:
    """Those of the files that the arguments name."""
    numbers = inputs.numbers.assign(y=inputs.y, p=inputs.eta)
    tables = {
        "numbers": numbers,
        "earlier": numbers[:2000],
        "answered": numbers.assign(found=inputs.answers),
        "records": inputs.records.assign(y=inputs.y),
    }
    writers = {".csv": "to_csv", ".xlsx": "to_excel", ".parquet": "to_parquet"}
    for path in map(Path, arguments):
        if path.stem in tables:
            getattr(tables[path.stem], writers[path.suffix])(path, index=False)


def _uncached(call: str) -> Process:
    with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, NUMBA_CACHE_DIR=empty):
        return fresh("-c", f"import pu_lib; pu_lib.{call}")


def _sizes(usual: int) -> tuple[int, int, int]:
    return TINY, usual, 10 * usual


def _by_size(usual: int, elapsed: list[list[float]], peak: float) -> dict[str, str]:
    cells = dict(zip(("Tiny", "Usual", "Tenfold"), map(_times, elapsed), strict=True))
    return {"Usual rows": f"{usual:,}", **cells, "MB": f"{peak:,.0f}"}


def _times(values: Sequence[float]) -> str:
    return times(values) if len(values) > 1 else duration(values[0])


def _repeated(run: Callable[[], Result]) -> list[Result]:
    results, end = [], time.perf_counter() + _PATIENCE
    while len(results) < REPEATS and time.perf_counter() < end:
        results.append(run())
    return results


def _time_statement(statement: str, sizes: list[int]) -> list[list[float]]:
    """For each size, the seconds of each repeat."""
    code = compile(statement, "<statement>", "eval")
    scopes = [
        {
            name: getattr(source, name)
            for source in (pu_lib, Inputs(n))
            for name in code.co_names
            if name in dir(source)
        }
        for n in sizes
    ]
    eval(code, scopes[0])  # load what it needs
    return [_repeated(partial(seconds, eval, code, scope)) for scope in scopes]


if __name__ == "__main__":
    print(json.dumps(_time_statement(sys.argv[1], [int(size) for size in sys.argv[2:]])))
