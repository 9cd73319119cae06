"""PUClassifier on text, on wide tables and on many categories, against the usual model for each."""

import ast
import warnings
from collections.abc import Callable
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.preprocessing import OneHotEncoder, scale
from threadpoolctl import threadpool_limits

from . import tables
from .measure import SEED, cpu_timed, duration, markdown, with_error
from .ranking import DRAWS, ours

Case = tuple[pd.DataFrame, np.ndarray]  # a table, and which of its rows are positive


@cache
def _summaries(package: str) -> pd.DataFrame:
    """The first paragraph of each docstring in an installed package, and the part that it is in."""
    root, rows = Path(str(distribution(package).locate_file(package))), []
    for file in sorted(root.rglob("*.py")):
        if "tests" not in file.parts:
            for node in ast.walk(ast.parse(file.read_text("utf-8"))):
                if isinstance(node, ast.FunctionDef) and (text := ast.get_docstring(node)):
                    rows.append((text.split("\n\n")[0], file.relative_to(root).parts[0]))
    return pd.DataFrame(rows, columns=["text", "part"]).drop_duplicates("text")


def docstrings(package: str, part: str) -> Case:
    summaries = _summaries(package)
    return summaries[["text"]], (summaries["part"] == part).to_numpy()


def needles(useful: int, shift: float, seed: int = SEED) -> Case:
    """2,000 rows of 5,000 normal columns, a few of which are shifted for the positives."""
    rng = np.random.default_rng(seed)
    truth, X = rng.random(2000) < 0.2, rng.normal(size=(2000, 5000))
    X[truth, :useful] += shift
    return pd.DataFrame(X), truth


def merchants(seed: int = SEED) -> Case:
    """20,000 rows from 3,000 merchants, each with a rate of its own, and a useless amount."""
    rng = np.random.default_rng(seed)
    merchant = rng.choice(3000, 20_000, p=rng.dirichlet(np.full(3000, 0.3)))
    truth = rng.random(20_000) < rng.beta(0.1, 1.9, 3000)[merchant]
    return pd.DataFrame({"merchant": pd.Categorical(merchant), "x": rng.random(20_000)}), truth


def _logistic(encode: Callable[[pd.DataFrame], Any], **options: Any) -> Callable[..., np.ndarray]:
    def scores(table: pd.DataFrame, y: np.ndarray, C: float) -> np.ndarray:
        model = LogisticRegression(C=C, class_weight="balanced", random_state=0, **options)
        return tables.out_of_fold(model, encode(table), y)

    return scores


# Each rival, and the penalties from which it gets its best in hindsight.
TF_IDF = _logistic(lambda table: TfidfVectorizer().fit_transform(table["text"])), (0.3, 1, 3, 10)
LASSO = _logistic(scale, l1_ratio=1, solver="liblinear"), (0.005, 0.015, 0.05)
ONE_HOT = _logistic(lambda table: OneHotEncoder().fit_transform(table[["merchant"]])), (0.1, 0.3, 1)
CASES = {
    "Text: sympy, polynomials": (lambda: docstrings("sympy", "polys"), TF_IDF),
    "Text: sympy, physics": (lambda: docstrings("sympy", "physics"), TF_IDF),
    "Text: pandas, files": (lambda: docstrings("pandas", "io"), TF_IDF),
    "Wide: 2 of 5,000": (lambda: needles(2, 2), LASSO),
    "Wide: 30 of 5,000": (lambda: needles(30, 0.5), LASSO),
    "Wide: hiva": (lambda: tables.load("hiva"), LASSO),
    "3,000 categories": (merchants, ONE_HOT),
}


def _trial(case: Case, rival: Any, draw: int) -> dict[Any, float]:
    (table, truth), (scores, penalties) = case, rival
    y = tables.label_some(truth, np.ones(truth.sum()), draw)
    runs = {"ours": cpu_timed(ours, table, y)} | {
        C: cpu_timed(scores, table, y, C) for C in penalties
    }
    result = {}
    for name, run in runs.items():
        result["precision", name] = average_precision_score(truth[~y], run.result[~y])
        result["time", name] = run.seconds
    return result


def precision() -> str:
    rows = []
    for name, (make, rival) in CASES.items():
        with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
            case = make()
            results = pd.DataFrame([_trial(case, rival, draw) for draw in range(DRAWS)])
        best = max(rival[1], key=lambda C, results=results: results["precision", C].mean())
        rows.append(
            {
                "Table": name,
                "Ours": with_error(results["precision", "ours"], 3),
                "Rival": with_error(results["precision", best], 3),
                "Our time": duration(results["time", "ours"].median()),
                "Its time": duration(results["time", best].median()),
            }
        )
    return markdown(rows)
