"""The evidence for PUClassifier's constants: what each other value gains, on draws kept for tuning.

``python -m benchmarks.constants`` prints it, in about 25 minutes. Some sixty values are tried, so a few
gain two standard errors by luck. Before you move a constant, try it on further draws.
"""

import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from itertools import product
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import average_precision_score
from threadpoolctl import threadpool_limits

from pu_lib import PUClassifier, draw_samples
from pu_lib.discover import bags, blending, kernel_ridge, pu_classifier
from pu_lib.discover.mixture import Belief, Mixture
from pu_lib.discover.scorers import FIRST_ROUND, SECOND_ROUND

from . import special, tables
from .accuracy import PRIORS, SETS
from .measure import markdown, with_error
from .ranking import ours
from .special import Case

DRAW = 100
# Each scorer's settings, the factor by which to vary each, and the tables that try them.
SETTINGS = {
    "linear": ({"alpha": 4}, "tables"),
    "lasso": ({"z": 1.5}, "wide"),
    "words": ({"alpha": 4}, "text"),
    "codes": ({"alpha": 4}, "categories"),
    "kernel": ({"lam": 4}, "samples"),
    "smooth boosting": ({"num_leaves": 2, "min_child_samples": 3, "reg_lambda": 4}, "tables"),
    "sharp boosting": ({"num_leaves": 2, "min_child_samples": 3, "learning_rate": 2}, "tables"),
    "forest": ({"leaf": 3, "share": 1.6}, "tables"),
    "kernel, relabelled": ({"lam": 4, "balance": 2}, "samples"),
    "trees, relabelled": ({"leaf": 2, "balance": 2}, "samples"),
}
CONSTANTS = (
    (bags, "OTHERS_PER_POSITIVE"),
    (bags, "FEWEST_OTHERS"),
    (kernel_ridge, "CENTRES"),
    (blending, "PENALTY"),
)
RULES = {
    "three thresholds": lambda q: (q[0] > 0.7) & (q[11] < 0.4) & (q[3] > 0.45),
    "three corners": lambda q: (q[0] > 0.8) & (q[11] < 0.2) | (q[12] > 0.97) | (q[2] + q[3] < 0.2),
    "a narrow band": lambda q: (abs(q[12] - 0.1) < 0.015) | (q[0] > 0.9) & (q[1] > 0.7),
    "one but not both": lambda q: ((q[0] > 0.5) ^ (q[11] > 0.5)) & (q[2] > 0.8),
}


def ruled(rule: str, seed: int) -> Case:
    """6,000 rows of 20 columns, where thresholds on a few quantiles decide nearly every class."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(np.c_[rng.normal(size=(6000, 10)), rng.lognormal(size=(6000, 10))])
    return table, RULES[rule](table.rank(pct=True)).to_numpy() ^ (rng.random(6000) < 0.002)


def _two_samples(name: str, prior: float) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    samples = draw_samples(name, prior, 100, 0, 1000, DRAW)
    X, y = samples.training_set("pu")
    return pd.DataFrame(X), np.r_[np.ones(100, bool), samples.hidden == 1], y == 1


@cache
def _draws(kind: str) -> list[tuple[pd.DataFrame, np.ndarray, np.ndarray]]:
    """Each draw's table, its truth, and its labelled rows."""
    if kind == "samples":
        return [_two_samples(*design) for design in product(SETS, PRIORS)]
    cases = {
        "tables": lambda: [ruled(rule, DRAW) for rule in RULES],
        "wide": lambda: [special.needles(*shape, DRAW) for shape in [(2, 2), (30, 0.5)]] * 2,
        "text": lambda: [special.docstrings("scipy", part) for part in ("stats", "sparse")] * 2,
        "categories": lambda: [special.merchants(DRAW + k) for k in range(4)],
    }[kind]()
    draws = [
        (table, truth, tables.label_some(truth, np.ones(truth.sum()), DRAW + k))
        for k, (table, truth) in enumerate(cases)
    ]
    if kind == "tables":
        draws += [
            (*tables.load(name), tables.labelled(name, labelling, DRAW + k))
            for name, (k, labelling) in product(tables.DEVELOPMENT, enumerate(tables.LABELLINGS))
        ]
    return draws


def _precisions(kind: str, change: AbstractContextManager) -> pd.Series:
    with change, threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        return pd.Series(
            average_precision_score(truth[~y], ours(table, y)[~y])
            for table, truth, y in _draws(kind)
        )


@cache
def _unchanged(kind: str) -> pd.Series:
    return _precisions(kind, nullcontext())


def _gain(kind: str, change: AbstractContextManager) -> str:
    return with_error(100 * (_precisions(kind, change) - _unchanged(kind)), 1)


def _around(value: float, factor: float) -> dict[str, Any]:
    return {"Lower": type(value)(value / factor), "Higher": type(value)(value * factor)}


def _scorer_rows(name: str) -> Iterator[dict[str, Any]]:
    factors, kind = SETTINGS[name]
    scorers = FIRST_ROUND if name in FIRST_ROUND else SECOND_ROUND
    scorer, others = scorers[name], {k: other for k, other in scorers.items() if k != name}
    without = _gain(kind, patch.dict(scorers, others, clear=True))
    for setting, factor in factors.items():
        value = scorer.model.get_params()[setting]
        row = {"Constant": f"{name}: `{setting}` = {value:g}"}
        for side, other in _around(value, factor).items():
            changed = scorer._replace(model=clone(scorer.model).set_params(**{setting: other}))
            row[side] = _gain(kind, patch.dict(scorers, {name: changed}))
        yield row | {"Without the scorer": without}


def ranking() -> str:
    rows = [row for name in SETTINGS for row in _scorer_rows(name)]
    for module, name in CONSTANTS:
        value = getattr(module, name)
        gains = {
            side: _gain("tables", patch.object(module, name, other))
            for side, other in _around(value, 2).items()
        }
        rows.append({"Constant": f"`{name}` = {value:g}", **gains, "Without the scorer": ""})
    return markdown(rows)


def _scores(name: str, prior: float, n_p: int) -> tuple[Any, ...]:
    """What a fit hands to its last step."""
    X, y = draw_samples(name, prior, n_p, 0, 1000, DRAW).training_set("pu")
    with patch.object(pu_classifier, "Mixture", wraps=Mixture) as last_step:
        PUClassifier().fit(X, y)
    return last_step.call_args.args


def belief() -> str:
    designs = list(product(SETS[:5], (0.02, 0.1, *PRIORS), (20, 100, 400)))
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        fits = [(_scores(*design), design[1]) for design in designs]

    def errors(belief: Belief) -> pd.Series:
        return pd.Series(abs(Mixture(*fit, belief).prior().value - prior) for fit, prior in fits)

    rows, unchanged = [], errors(Belief())
    for name, value in Belief()._asdict().items():
        gains = {
            side: with_error(100 * (unchanged - errors(Belief()._replace(**{name: other}))), 2)
            for side, other in _around(value, 1.5).items()
        }
        rows.append({"Constant": f"`{name}` = {value:g}", **gains})
    return markdown(rows)


if __name__ == "__main__":
    print("Points of average precision gained:", ranking(), sep="\n\n")
    print("\nPoints by which the prior's error falls:", belief(), sep="\n\n")
