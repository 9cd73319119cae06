"""PUClassifier's ranking and its time, against what a user could write in five lines."""

import warnings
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
from .measure import cpu_timed, markdown, ratios, times, with_error
from .tables import DEVELOPMENT, LABELLINGS, UNTUNED, out_of_fold

DRAWS = 3
RIVALS = ["Logistic", "Boosting", "Forest"]
BEST = "Best of three"
NOTABLE = 0.02  # a loss in average precision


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


def _compared() -> pd.DataFrame:
    """With each table's kind, and the rival whose mean is best on it under each labelling."""
    results = _results()
    means = results.groupby(["table", "labelling"])[RIVALS].transform("mean")
    best = [
        row[rival] for (_, row), rival in zip(results.iterrows(), means.idxmax(axis=1), strict=True)
    ]
    kind = np.where(results["table"].isin(list(UNTUNED)), "untuned", "development")
    return results.assign(kind=kind, **{BEST: best})


def precision() -> str:
    methods = ["Ours", BEST, "Blend", "Supervised"]
    rows = []
    for (kind, labelling), results in _compared().groupby(["kind", "labelling"], sort=False):
        by_draw = results.groupby("draw")[methods].mean()
        case = {"Tables": kind, "Labels": labelling}
        rows.append(case | {method: with_error(by_draw[method], 3) for method in methods})
    return markdown(rows)


def losses() -> str:
    rows = []
    for (name, labelling), draws in _compared().groupby(["table", "labelling"], sort=False):
        if (draws[BEST] - draws["Ours"]).mean() > NOTABLE:
            case = {"Table": name, "Rows": f"{len(tables.load(name)[0]):,}", "Labels": labelling}
            rows.append(case | {method: with_error(draws[method], 3) for method in ("Ours", BEST)})
    return markdown(rows)


def speed() -> str:
    medians = _results().groupby("table")[["our time", "their time"]].median()
    ours, theirs = medians["our time"], medians["their time"]
    return (
        f"Scoring every row of a table takes us {times(ours)} of processor time. "
        f"The three rivals together take {ratios(theirs / ours)} as long."
    )
