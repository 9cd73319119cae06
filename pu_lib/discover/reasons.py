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
from .effects import Effects
from .walks import Walks, cells_of, joined

_SAMPLE = 5000  # rows that stand for a longer table
_STARTS = 500  # of those, to start walks at
_MOST_COLUMNS = 20  # bounds the cost; a weaker column is seldom among any row's first few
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
    nothing. The more rows there are, the fewer samples each gets; beyond 2,000 rows, a forest learns
    the effects of the rest from theirs.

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
    names, order = _names(X), _by_content(X)
    others = _sample(background, "background", like=X)
    known = None if positives is None else _sample(positives, "positives", like=X)

    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of rows that we made up
        walks = _walks(model, joined([_safe_indexing(X, order), others[:_STARTS]], axis=0))
        ordinary = n + np.flatnonzero(_at_most_mean(walks.at_row[n:]))
        search = Effects(walks, n, ordinary, np.random.default_rng(0))
        columns = search.columns_that_matter()
        groups = alike_groups(cells_of(walks.table[-2 * _STARTS :], columns))  # rows of both kinds
        blocks = [columns[group] for group in groups[:_MOST_COLUMNS]]
        effects = search.of(blocks)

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


def _borne_out(means: np.ndarray, leaders: list[int], positives: Any, others: Any) -> np.ndarray:
    """The columns in which the known positives stand out, and those that the model leans on most.

    The latter may count only in combination, which a look at one column cannot see.
    """
    cells = cells_of(joined([positives, others], axis=0), leaders)
    positive = np.arange(len(cells)) < positives.shape[0]
    chances = np.array([chance_of_crowding(column, positive) for _, column in cells.items()])
    leading = (means >= _LEADING * means.max()) & (positive.sum() >= _ENOUGH)
    return leading | (chances * others.shape[1] < _FLUKES)
