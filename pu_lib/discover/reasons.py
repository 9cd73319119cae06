"""Why a row scores high: the few columns that set it apart from ordinary rows."""

import warnings
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import _safe_indexing

from ..errors import InputError
from ..learn.wrappers import source_of_probabilities
from ..theory.checks import check_count
from .column_stats import alike_groups, chance_of_crowding
from .columns import as_table
from .walks import Walks, joined

# What it may cost. Each step of a walk has the model score one row.
_SAMPLE = 5000  # rows that stand for a longer table
_WALKS = 400  # in the search for columns: they meet a cause of one row in 100 about four times
_BLOCKS = 32  # of columns, compared at a time
_ROUTES, _TRIAL_ROWS = 24, 50  # routes are tried on so many rows, to find the best few
_STEPS = 100_000  # for all the rows together, which is about a second
_FEWEST_ROUTES, _FEWEST_COLUMNS = 2, 10  # however many rows there are

# What counts as a reason.
_FAINT = 0.1  # of the strongest block's effect: a fainter one is not searched
_MINOR = 0.25  # of a row's strongest effect: what a model makes of useless columns stays below it
_SLIGHT = 0.05  # of a row's probability: less does not put it on a list
_FLUKES = 0.2  # at most so many useless columns are expected to be borne out by chance
_LEADING = 0.5  # of the strongest mean effect: such a column need not be borne out,
_ENOUGH = 50  # if there are so many known positives; fewer seldom teach a model a combination


@dataclass(frozen=True)
class Reasons:
    """The result of :func:`~pu_lib.explain`.

    A column goes by its name in a data frame, and by its position in an array. Its *effect* is how
    much it raises the probability above that of an ordinary row.

    Attributes
    ----------
    by_row : list of dict
        For each row, its reasons and their effects, the strongest first. It is empty if no column
        stands out.
    overall : dict
        The mean effect over the rows of each column that is a reason for any, the strongest first.
    alike : dict
        For a column of ``overall``, any others in use that say the same. Its effect includes theirs.

    Examples
    --------
    >>> import pandas as pd
    >>> from sklearn.linear_model import LogisticRegression
    >>> X = pd.DataFrame({"metres": range(100), "floor": [1, 2, 3, 4] * 25})
    >>> X["yards"] = 1.09 * X["metres"]
    >>> model = LogisticRegression().fit(X, X["metres"] >= 80)
    >>> reasons = explain(model, X[90:], X)
    >>> list(reasons.overall), reasons.alike
    (['yards'], {'yards': ['metres']})
    """

    by_row: list[dict[Hashable, float]]
    overall: dict[Hashable, float]
    alike: dict[Hashable, list[Hashable]]


def explain(model: Any, X: Any, background: Any, positives: Any = None, most: int = 3) -> Reasons:
    """Name the few columns that make each row likelier to be positive than an ordinary row.

    The effects are sampled Shapley values, for which it only calls ``predict_proba``. They say what
    the model responds to, not what causes a row to be positive. The order of the rows changes
    nothing. The more rows there are, the fewer samples each gets, down to about 20 predictions.

    Parameters
    ----------
    model : classifier
        Fitted, with two classes and ``predict_proba``, such as the ``model`` of a :class:`Shortlist`.
    X : array, sparse matrix or data frame of shape (n_rows, n_features)
        The rows to explain, usually the listed ones.
    background : array, sparse matrix or data frame of shape (n_others, n_features)
        The rows to compare with, usually all the unlabeled ones. Those of them whose probability
        is at most their mean are the ordinary rows.
    positives : array, sparse matrix or data frame of shape (n_positives, n_features), optional
        The known positives. With them, a minor column is named only if they differ from the
        background in it by more than chance, so that what the model overfitted is left out.
    most : int
        The greatest number of reasons for one row.

    Returns
    -------
    Reasons
        The reasons for each row, and the columns that matter overall.

    Examples
    --------
    A row is positive if it is red, or if it is large. Every other positive is labelled.

    >>> import numpy as np, pandas as pd
    >>> from pu_lib import PUClassifier
    >>> rng = np.random.default_rng(0)
    >>> X = pd.DataFrame({"colour": rng.choice(["red", *"abcdefg"], 1000), "size": rng.random(1000)})
    >>> y = ((X["colour"] == "red") | (X["size"] > 0.85)) & (X.index % 2 == 0)
    >>> model = PUClassifier().fit(X, y)
    >>> new = pd.DataFrame({"colour": ["red", "a"], "size": [0.4, 0.95]})
    >>> [list(row) for row in explain(model, new, X[~y], X[y]).by_row]
    [['colour'], ['size']]
    """
    if not hasattr(model, "predict_proba") or len(getattr(model, "classes_", ())) > 2:
        raise InputError("model must be a classifier with predict_proba and two classes.")
    most, n = check_count("most", most), np.shape(X)[0]
    if n == 0:
        return Reasons([], {}, {})
    X = as_table(X)
    names, order, rng = _names(X), _by_content(X), np.random.default_rng(0)
    others = _sample(background, "background", like=X)
    known = None if positives is None else _sample(positives, "positives", like=X)

    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of rows that we made up
        walks = _walks(model, joined([_safe_indexing(X, order), others[:_WALKS]], axis=0))
        ordinary = n + np.flatnonzero(_at_most_mean(walks.at_row[n:]))
        columns = _columns_that_matter(walks, n, ordinary, rng)
        groups = alike_groups(_cells(walks.table[-2 * _WALKS :], columns))
        blocks = [columns[g] for g in groups[: max(_FEWEST_COLUMNS, _STEPS // n // _FEWEST_ROUTES)]]
        effects = _mean_effects(walks, blocks, n, ordinary, rng)

    floor = np.maximum(_MINOR * effects.max(axis=1), _SLIGHT * walks.at_row[:n])
    if known is not None:
        effects *= _borne_out(effects.mean(axis=0), [block[0] for block in blocks], known, others)
    strongest = np.argsort(-effects, axis=1, kind="stable")[:, :most]
    leaders = [names[block[0]] for block in blocks]
    by_row = [
        {leaders[b]: float(effects[i, b]) for b in strongest[i] if effects[i, b] > floor[i]}
        for i in np.argsort(order)
    ]
    named, means = set().union(*by_row), effects.mean(axis=0)
    shown = [b for b in np.argsort(-means, kind="stable") if leaders[b] in named and means[b] > 0]
    return Reasons(
        by_row,
        {leaders[b]: float(means[b]) for b in shown},
        {leaders[b]: [names[j] for j in blocks[b][1:]] for b in shown if len(blocks[b]) > 1},
    )


def _names(table: Any) -> list[Hashable]:
    return list(table.columns if isinstance(table, pd.DataFrame) else range(table.shape[1]))


def _cells(table: Any, columns: Any) -> pd.DataFrame:
    cells = _safe_indexing(table, columns, axis=1)
    return pd.DataFrame(cells.toarray() if sparse.issparse(cells) else cells)


def _sample(table: Any, name: str, like: Any) -> Any:
    table = as_table(table)
    if type(table) is not type(like) or _names(table) != _names(like):
        raise InputError(f"{name} must be the same kind of table as X, with the same columns.")
    return _safe_indexing(table, _by_content(table)[:_SAMPLE])


def _by_content(table: Any) -> np.ndarray:
    """A shuffle of the rows that depends only on what they hold."""
    if sparse.issparse(table):
        table = table @ np.random.default_rng(0).random(table.shape[1])
    hashes = pd.util.hash_pandas_object(pd.DataFrame(table, copy=False), False, categorize=False)
    return np.argsort(hashes.to_numpy())


def _walks(model: Any, table: Any) -> Walks:
    ours = source_of_probabilities(model, table[:1])
    positive = ours.labels_.positive_index if ours else 1
    return Walks(lambda rows: model.predict_proba(rows)[:, positive], table)


def _at_most_mean(values: np.ndarray) -> np.ndarray:
    return values <= max(values.mean(), values.min())  # the mean of equal values can round down


def _turns(walks: int, blocks: list[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    """Random orders, each followed by its reverse, which cancels much of its luck."""
    forward = rng.random((walks // 2, len(blocks) + 1)).argsort(axis=1)
    return np.hstack([forward, len(blocks) - forward]).reshape(walks, -1)


def _columns_that_matter(
    walks: Walks, n: int, ordinary: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """The strongest first. Blocks with an effect are split again, until they are single columns."""
    columns = np.arange(walks.table.shape[1])
    starts, ends = rng.choice(ordinary, _WALKS), np.arange(_WALKS) % n
    while True:
        count = len(columns) if len(columns) <= 2 * _BLOCKS else _BLOCKS
        blocks = np.array_split(columns, count)
        effects = walks.effects(blocks, starts, ends, _turns(_WALKS, blocks, rng))
        strength = np.linalg.norm(effects.clip(min=0), axis=0)  # squares favour rare, strong causes
        kept = np.argsort(-strength, kind="stable")[: (strength >= _FAINT * strength.max()).sum()]
        if count == len(columns):
            return columns[kept[:_BLOCKS]]
        columns = np.concatenate([blocks[b] for b in kept[: _BLOCKS // 2]])


def _borne_out(means: np.ndarray, leaders: list[int], positives: Any, others: Any) -> np.ndarray:
    """The columns in which the known positives stand out, and those that the model leans on most.

    The latter may count only in combination, which a look at one column cannot see.
    """
    cells = _cells(joined([positives, others], axis=0), leaders)
    positive = np.arange(len(cells)) < positives.shape[0]
    chances = np.array([chance_of_crowding(column, positive) for _, column in cells.items()])
    leading = (means >= _LEADING * means.max()) & (positive.sum() >= _ENOUGH)
    return leading | (chances * others.shape[1] < _FLUKES)


def _mean_effects(
    walks: Walks, blocks: list[np.ndarray], n: int, ordinary: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Each row's effects, averaged over routes. A route is an ordinary row to start at, and an order.

    If not all the routes are affordable, it takes those that best match them all on a few rows.
    """
    starts, turns = np.resize(ordinary, _ROUTES), _turns(_ROUTES, blocks, rng)

    def along(routes: np.ndarray, rows: int) -> np.ndarray:
        route, ends = np.repeat(routes, rows), np.tile(np.arange(rows), len(routes))
        effects = walks.effects(blocks, starts[route], ends, turns[route])
        return effects.reshape(len(routes), rows, -1)

    routes, affordable = np.arange(_ROUTES), max(_FEWEST_ROUTES, _STEPS // (n * len(blocks)))
    if affordable < _ROUTES:
        routes = _most_typical(along(routes, _TRIAL_ROWS).reshape(_ROUTES, -1), affordable)
    return along(routes, n).mean(axis=0)


def _most_typical(vectors: np.ndarray, count: int) -> np.ndarray:
    """So many of the vectors, chosen one by one to keep their mean near the mean of all."""
    errors = vectors - vectors.mean(axis=0)
    chosen: list[int] = []
    for _ in range(count):
        distance = np.linalg.norm(errors + errors[chosen].sum(axis=0), axis=1)
        distance[chosen] = np.inf
        chosen.append(int(distance.argmin()))
    return np.array(chosen)
