"""The main calls and commands, on tiny, usual and ten-times-usual input, each in a new process."""

import json
import os
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from .measure import REPEATS, SEED, Process, fresh, markdown, megabytes, seconds, times

TINY = 60
TABLE_ROWS = TINY, 10_000, 100_000
PU = "-m", "pu_lib"

# For each title, a statement and its usual number of rows.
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
    "`best_bin`": ("best_bin(eta[y], eta[~y])", 100_000),
    "`Isotron`": ("Isotron().fit(X, y)", 5000),
    "Tuned `Isotron`": ("MetricClassifier(Isotron()).fit(X, y)", 5000),
    "`pav`": ("pav(eta, y)", 100_000),
    "`pu_score`": ("pu_score(y, eta > 0.5, 'f1', 0.3)", 100_000),
    "`estimate_risk`": ("estimate_risk('pu', 0.3, positive=eta, unlabeled=-eta)", 100_000),
    "Decision, F1": ("best_decision(eta)", 100_000),
    "Decision, G-mean": ("best_decision(eta, 'gmean')", 1000),
    "Population threshold": ("population_threshold(eta)", 100_000),
    "Rademacher complexity": ("rademacher_complexity(X)", 1000),
}


def table(n: int, columns: int = 20) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Skewed, correlated columns; labelled positives; and probabilities."""
    rng = np.random.default_rng(SEED)
    truth = np.arange(n) % 5 < 2
    independent = rng.gamma(2, size=(n, columns)) + truth[:, None] * rng.random(columns)
    mixing = np.eye(columns) + 0.1 * rng.normal(size=(columns, columns))
    labelled = truth & (np.arange(n) % 3 == 0)
    return independent @ mixing, labelled, rng.beta(0.3, 1, n)


def library() -> str:
    rows = []
    for title, (statement, usual) in CALLS.items():
        sizes = {"Tiny": TINY, "Usual": usual, "Tenfold": 10 * usual}
        run = fresh("-m", __spec__.name, statement, *sizes.values())
        cells = dict(zip(sizes, map(times, json.loads(run.output)), strict=True))
        rows.append({"Call": title, "Usual rows": f"{usual:,}", **cells, "MB": f"{run.peak:,.0f}"})
    return markdown(rows)


def commands() -> str:
    plan = "plan", "--prior", 0.5, "--positives", 45, "--negatives", 5, "--unlabeled", 45
    rows = [
        command("`import sklearn.svm`, for scale", "-c", "import sklearn.svm"),
        command("`pu --help`", *PU, "--help"),
        command("`pu plan`", *PU, *plan),
    ]
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "in.csv")
        files = source, "--out", Path(folder, "out.csv")
        sheet = "--rows", 20, "--out", Path(folder, "sheet.csv")
        for n in TABLE_ROWS:
            X, y, eta = table(n)
            pd.DataFrame(X.round(3)).add_prefix("x").assign(y=y, p=eta).to_csv(source, index=False)
            rows += [
                command(f"`pu decide`, {n:,} rows", *PU, "decide", *files, "--probability", "p"),
                command(f"`pu predict`, {n:,} rows", *PU, "predict", *files, "--label", "y"),
                command(f"`pu check`, {n:,} rows", *PU, "check", source, *sheet, "--label", "y"),
            ]
    first_uses = {
        "The first ramp fit ever": "RampClassifier(prior=0.5).fit([[0], [1]], [0, 1])",
        "The first decision ever": "best_decision([0.9, 0.6, 0.4, 0.1] * 100)",
    }
    for title, call in first_uses.items():
        rows.append(summary(title, [_uncached(call) for _ in range(REPEATS)]))
    return markdown(rows)


def command(title: str, *arguments: object) -> dict[str, str]:
    return summary(title, [fresh(*arguments) for _ in range(REPEATS)])


def summary(title: str, runs: list[Process]) -> dict[str, str]:
    elapsed, peaks, _ = zip(*runs, strict=True)
    return {"Command": title, "Time": times(elapsed), "Peak memory": megabytes(peaks)}


def _uncached(call: str) -> Process:
    with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, NUMBA_CACHE_DIR=empty):
        return fresh("-c", f"import pu_lib; pu_lib.{call}")


def _time_statement(statement: str, sizes: list[int]) -> list[list[float]]:
    """For each size, the seconds of each repeat."""
    import pu_lib

    used = {name: getattr(pu_lib, name) for name in pu_lib.__all__ if f"{name}(" in statement}
    scopes = [used | dict(zip(("X", "y", "eta"), table(n), strict=True)) for n in sizes]
    eval(statement, scopes[0])  # load what it needs
    return [[seconds(eval, statement, scope) for _ in range(REPEATS)] for scope in scopes]


if __name__ == "__main__":
    print(json.dumps(_time_statement(sys.argv[1], [int(size) for size in sys.argv[2:]])))
