"""Rows that are one record over again.

A model that has learnt one copy has in effect seen the others, label and all. So copies must stay
on one side of every split, and only one of them counts as evidence. But in a table with few
distinct rows, equal rows are separate cases, and the share of them that is labelled is the signal.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import euclidean_distances
from sklearn.neighbors import radius_neighbors_graph
from sklearn.random_projection import GaussianRandomProjection
from sklearn.utils import gen_batches

from .categories import as_text
from .columns import as_frame

_FEW_DISTINCT = 100  # a table of no more distinct rows, each there many times, has no copies
_MANY = 5  # more rows than this are a common case, unless the positives are repeated as often
_CHANCE = 0.01  # a row may have so many near or equal rows by accident
_PROBES = 100  # labelled rows, and as many others, whose neighbours show if there are near-copies
_NEIGHBOURS = 20, 60  # far enough out to be past the copies, near enough to show the local density
_DIMENSIONS = 32  # a random projection to so many keeps distances to within about a quarter


def fingerprints(table: Any) -> np.ndarray:
    """A number that is the same for equal rows and, in practice, differs for any others."""
    if sparse.issparse(table):
        return pd.util.hash_array(table @ np.random.default_rng(0).normal(size=table.shape[1]))
    frame = as_frame(table)
    plain = np.array([dtype.kind in "biuf" for dtype in frame.dtypes])
    numbers, others = frame.loc[:, plain], frame.loc[:, ~plain]
    odd = np.random.default_rng(0).integers(2**63, size=plain.sum(), dtype=np.uint64) * 2 + 1
    prints = np.zeros(len(frame), np.uint64)
    for rows in gen_batches(len(frame), 1 + 2**20 // frame.shape[1]):
        # The same whether whole numbers are stored as integers or as floats, and 0.0 as -0.0.
        block = numbers.iloc[rows].to_numpy(float, na_value=np.nan) + 0.0
        prints[rows] = pd.util.hash_array(block.ravel()).reshape(block.shape) @ odd
    for _, column in others.items():
        prints = pd.util.hash_array(prints ^ pd.util.hash_array(as_text(column).to_numpy()))
    return prints


def exact_copies(table: Any, prints: np.ndarray, labelled: np.ndarray) -> np.ndarray:
    """Number the rows so that copies, and only they, share a number."""
    cell, distinct = pd.factorize(prints)
    n = len(cell)
    if len(distinct) == n or len(distinct) < min(_FEW_DISTINCT, n / _MANY):
        return np.arange(n)
    size = np.bincount(cell)[cell]
    surprising = _expected_equals(table) < _CHANCE * size * _MANY
    return _records(np.where(surprising, cell, n + np.arange(n)), labelled)


def _expected_equals(table: Any) -> np.ndarray:
    """How many other rows would equal each row, if the columns were independent."""
    if sparse.issparse(table):
        return np.zeros(table.shape[0])
    frame = as_frame(table)
    expected = np.full(len(frame), float(len(frame)))
    for _, column in frame.items():
        value, _ = pd.factorize(column, use_na_sentinel=False)
        expected *= np.bincount(value)[value] / len(frame)
    return expected


def _records(cell: np.ndarray, labelled: np.ndarray) -> np.ndarray:
    """Keep the cells of like rows that can be one record, and give all other rows their own."""
    cell = pd.factorize(cell)[0]
    size, positives = np.bincount(cell), np.bincount(cell, labelled)
    all_labelled = positives == size
    usual_repeats = np.median(np.where(all_labelled, size, 1)[positives > 0])
    one_record = all_labelled | (size <= _MANY * usual_repeats)
    records = pd.factorize(np.where(one_record[cell], cell, len(size) + np.arange(len(cell))))[0]
    with_label = np.bincount(records, labelled) > 0
    can_be_split = min(with_label.sum(), (~with_label).sum()) > 1
    return records if can_be_split else np.arange(len(cell))


def near_copies(X: np.ndarray, labelled: np.ndarray) -> np.ndarray:
    """Number the encoded rows, which are in random order, so that near-copies share a number.

    Copies may differ by noise in every column, or outright in columns such as a time stamp.
    """
    if len(X) <= 2 * _NEIGHBOURS[-1]:
        return np.arange(len(X))
    repeating = (np.diff(np.sort(X, axis=0), axis=0) == 0).mean(axis=0) > _CHANCE
    choices = np.unique([np.ones_like(repeating), repeating], axis=0)
    found = [_near_in(X, kept, labelled) for kept in choices if kept.any()]
    return min(found, key=np.max)  # the fewest records


def _near_in(X: np.ndarray, kept: np.ndarray, labelled: np.ndarray) -> np.ndarray:
    """By the columns ``kept``. A few probes first show if there is anything to find."""
    probes = np.hstack([np.flatnonzero(side)[:_PROBES] for side in (labelled, ~labelled)])
    points = _projected(X[:, kept])
    distances = euclidean_distances(points[probes], points)
    distances[np.arange(len(probes)), probes] = np.inf
    radius = _accidental_radius(distances)
    twins = distances <= radius
    stand_apart = (distances <= 2 * radius).sum() < 1.5 * twins.sum()
    widespread = kept.all() and twins.any(axis=1).mean() > 0.5 and stand_apart
    if widespread or _labels_were_copied(twins[labelled[probes]], labelled):
        return _records(_clusters(points, radius), labelled)
    return np.arange(len(X))


def _projected(X: np.ndarray) -> np.ndarray:
    if X.shape[1] > _DIMENSIONS:
        X = X @ GaussianRandomProjection(_DIMENSIONS, random_state=0).fit(X).components_.T
    return X.astype(float)


def _accidental_radius(distances: np.ndarray) -> float:
    """Within this distance, a row has _CHANCE neighbours by accident.

    The number of neighbours grows as a power of the radius. Find the power far out, and follow it in.
    """
    near, far = np.median(np.partition(distances, _NEIGHBOURS, axis=1)[:, _NEIGHBOURS], axis=0)
    if near < 1e-3:
        return -1.0  # most rows have many equals
    exponent = np.log(far / near) / np.log(_NEIGHBOURS[1] / _NEIGHBOURS[0])
    # On a lattice the distances come in steps, and the power says nothing: never go past a third.
    return float(near * min((_CHANCE / _NEIGHBOURS[0]) ** exponent, 1 / 3))


def _labels_were_copied(twins: np.ndarray, labelled: np.ndarray) -> bool:
    """Whether many labelled rows have twins, and nearly all of those are labelled too."""
    with_twins = twins.any(axis=1)
    only_labelled = with_twins & ~twins[:, ~labelled].any(axis=1)
    return bool(with_twins.mean() > 0.1 and only_labelled.sum() > 0.75 * with_twins.sum())


def _clusters(points: np.ndarray, radius: float) -> np.ndarray:
    distinct, position = np.unique(points, axis=0, return_inverse=True)
    graph = radius_neighbors_graph(distinct, max(radius, 1e-4))
    return connected_components(graph, directed=False)[1][position]
