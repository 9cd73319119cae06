"""PUClassifier's ranking and its time, against what a user could write in five lines."""

import warnings
from collections.abc import Iterable
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from pu_lib import PUClassifier

from . import tables
from .measure import cpu_timed, duration, markdown, ratios, with_error
from .tables import DEVELOPMENT, LABELLINGS, UNTUNED, out_of_fold

DRAWS = 3
RIVALS = ["Logistic", "Boosting", "Forest"]


def ours(table: Any, y: np.ndarray) -> np.ndarray:
    return PUClassifier().fit(table, y).training_proba_[:, 1]


def rivals(table: pd.DataFrame, y: np.ndarray) -> dict[str, np.ndarray]:
    """Out-of-sample scores for P against U. Out of bag, the forest needs only one fit."""
    X = tables.as_numbers(table)
    forest = RandomForestClassifier(
        300,
        class_weight="balanced_subsample",
        max_samples=0.5,
        min_samples_leaf=5,
        oob_score=True,
        random_state=0,
    )
    return {
        "Logistic": out_of_fold(LogisticRegression(C=0.03, class_weight="balanced"), X, y),
        "Boosting": out_of_fold(tables.boosting(), X, y),
        "Forest": forest.fit(X, y).oob_decision_function_[:, 1],
    }


def blend(scores: dict[str, np.ndarray], y: np.ndarray) -> np.ndarray:
    """Weight each by how well it separates P from U."""
    weights = [np.exp((roc_auc_score(y, score) - 1) / 0.01) for score in scores.values()]
    return np.average([scale(score) for score in scores.values()], axis=0, weights=weights)


def _trial(name: str, labelling: str, draw: int) -> dict[str, Any]:
    (table, truth), y = tables.load(name), tables.labelled(name, labelling, draw)
    our, their = cpu_timed(ours, table, y), cpu_timed(rivals, table, y)
    scores = their.result | {
        "Ours": our.result,
        "Blend": blend(their.result, y),
        "Supervised": tables.supervised(name),
    }
    return (
        {"table": name, "labelling": labelling, "draw": draw}
        | {"our time": our.seconds, "their time": their.seconds}
        | {k: average_precision_score(truth[~y], score[~y]) for k, score in scores.items()}
    )


@cache
def _results() -> pd.DataFrame:
    trials = product(UNTUNED | DEVELOPMENT, LABELLINGS, range(DRAWS))
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        return pd.DataFrame([_trial(*trial) for trial in trials])


def _precision(names: Iterable[str]) -> str:
    parts = []
    for labelling, results in _results().groupby("labelling", sort=False):
        results = results[results["table"].isin(list(names))]
        best = results.groupby("table")[RIVALS].mean().idxmax(axis=1)
        results["Best of three"] = [row[best[row["table"]]] for _, row in results.iterrows()]
        methods = ["Ours", "Best of three", "Blend", "Supervised"]
        groups = dict(list(results.groupby("table", sort=False)))
        groups["**Mean**"] = results.groupby("draw")[methods].mean()
        rows = [
            {f"{labelling.capitalize()} labels": name}
            | {m: with_error(draws[m], 3) for m in methods}
            for name, draws in groups.items()
        ]
        parts.append(markdown(rows))
    return "\n\n".join(parts)


def untuned() -> str:
    return _precision(UNTUNED)


def development() -> str:
    return _precision(DEVELOPMENT)


def speed() -> str:
    rows = []
    for name, results in _results().groupby("table", sort=False):
        rows.append(
            {
                "Table": name,
                "Size": "{:,} × {:,}".format(*tables.load(name)[0].shape),
                "Ours": duration(results["our time"].median()),
                "The three rivals": duration(results["their time"].median()),
                "Ratio": ratios(results["their time"] / results["our time"]),
            }
        )
    return markdown(rows)
