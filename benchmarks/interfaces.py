"""Every public call and command, on tiny, usual and ten-times-usual input, in a new process."""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from .measure import duration, fresh, markdown, seconds

# A statement, and its usual number of rows.
CALLS = {
    "RampClassifier(prior=0.3).fit(X, y)": 5000,
    "RampClassifier(prior=0.3, kernel='gaussian').fit(X, y)": 300,
    "RampClassifierCV(prior=0.3).fit(X, y)": 200,
    "ConvexPUClassifier(0.3).fit(X, y)": 5000,
    "NonNegativePUClassifier(0.3).fit(X, y)": 5000,
    "ElkanNotoClassifier().fit(X, y)": 5000,
    "PUClassifier().fit(X, y).predict(X)": 5000,
    "estimate_prior(X, y)": 5000,
    "shortlist(X, y)": 5000,
    "Isotron().fit(X, y)": 5000,
    "MetricClassifier(Isotron()).fit(X, y)": 5000,
    "pav(eta, y)": 100_000,
    "pu_score(y, eta > 0.5, 'f1', 0.3)": 100_000,
    "estimate_risk('pu', 0.3, positive=eta, unlabeled=-eta)": 100_000,
    "best_decision(eta)": 100_000,
    "best_decision(eta, 'gmean')": 1000,
    "population_threshold(eta)": 100_000,
    "rademacher_complexity(X)": 1000,
}


def table(n: int, columns: int = 20) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Skewed, correlated columns; labelled positives; and probabilities."""
    rng = np.random.default_rng(0)
    truth = np.arange(n) % 5 < 2
    X = (rng.gamma(2, size=(n, columns)) + truth[:, None] * rng.random(columns)) @ (
        np.eye(columns) + 0.1 * rng.normal(size=(columns, columns))
    )
    return X, truth & (np.arange(n) % 3 == 0), rng.beta(0.3, 1, n)


def library() -> str:
    rows = []
    for call, usual in CALLS.items():
        sizes = 60, usual, 10 * usual
        runs = [fresh("-m", __spec__.name, call, n) for n in sizes]
        warm = {
            k: duration(float(run[2]))
            for k, run in zip(("Tiny", "Usual", "Tenfold"), runs, strict=True)
        }
        first = {"New process": duration(runs[0][0]), "Peak": f"{runs[2][1]:,.0f} MB"}
        rows.append({"Call": f"`{call}`", "Usual rows": f"{usual:,}"} | warm | first)
    return markdown(rows)


def commands() -> str:
    rows = []

    def add(title: str, *arguments: object, repeat: int = 1) -> None:
        elapsed, peak, _ = min(fresh(*arguments) for _ in range(repeat))
        rows.append({"Command": title, "Time": duration(elapsed), "Peak": f"{peak:,.0f} MB"})

    pu = "-m", "pu_lib"
    plan = "plan", "--prior", 0.5, "--positives", 45, "--negatives", 5, "--unlabeled", 45
    add("`import sklearn.svm`, for scale", "-c", "import sklearn.svm", repeat=5)
    add("`pu --help`", *pu, "--help", repeat=5)
    add("`pu plan`", *pu, *plan, repeat=5)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for n in 60, 10_000, 100_000:
            X, y, eta = table(n)
            pd.DataFrame(X.round(3)).add_prefix("x").assign(y=y, p=eta).to_csv(folder / "in.csv")
            files = folder / "in.csv", "--out", folder / "out.csv"
            add(f"`pu decide`, {n:,} rows × 23", *pu, "decide", *files, "--probability", "p")
            add(f"`pu predict`, {n:,} rows × 23", *pu, "predict", *files, "--label", "y")
        os.environ["NUMBA_CACHE_DIR"] = str(folder / "empty")
        add("The first ramp fit ever, which compiles", "-m", __spec__.name, next(iter(CALLS)), 60)
        add("The first exact decision ever", "-m", __spec__.name, "best_decision(eta)", 60)
        del os.environ["NUMBA_CACHE_DIR"]
        add("`pu reproduce figure1`", *pu, "reproduce", "figure1", "--out", folder)
        add("`pu book`", *pu, "book", "--out", folder)
        add("`pu book`, unchanged", *pu, "book", "--out", folder)
    return markdown(rows)


if __name__ == "__main__":
    import pu_lib

    statement, size = sys.argv[1:]
    names = {name: getattr(pu_lib, name) for name in pu_lib.__all__ if f"{name}(" in statement}
    names |= dict(zip(("X", "y", "eta"), table(int(size)), strict=True))
    first = seconds(eval, statement, names)
    print(first if first > 8 else seconds(eval, statement, names))
