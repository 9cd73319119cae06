"""Identifiers that repeat: the customer, site or patient that several rows belong to.

The rows of a merchant may be likelier to be positive, but they are labelled one by one, so the
known ones lead to the hidden ones. The rows of a customer are labelled together, or are all alike.
A model that has seen one of them only recognises the others.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd

from .kinds import Column
from .labels import Labels

_FEWEST_GROUPS = 20  # with fewer, folds by group would be too coarse
_FEWEST_PAIRS = 5  # of known positives in one group, for their agreement to be more than chance
_LARGEST_SHARE = 0.2  # of the rows, which is one fold
_LABELS_DIFFER = 0.2  # at most so often within a group, against two rows at random
_VALUES_DIFFER = 0.5  # at most so much within a group, against the next group
_FEWEST_COLUMNS = 3  # for rows to be alike by more than chance


def repeating_identifiers(
    candidates: dict[int, Column], features: dict[int, Column], labels: Labels
) -> dict[int, str]:
    """The candidates that group the rows, the best first, each with what its rows share."""
    possible = [j for j, column in candidates.items() if _could_group(column)]
    if not possible or not features:
        return {}
    prints = fingerprints(features.values())
    found = {}
    for j in sorted(
        possible, key=lambda j: (not candidates[j].is_naming, len(candidates[j].counts))
    ):
        codes, others = candidates[j].codes, [features[k] for k in features if k != j]
        rows = _in_order(codes, prints)
        pairs, inside = np.array([rows[:-1], rows[1:]]), np.diff(codes[rows]) == 0
        if _share_their_label(pairs[:, inside], labels):
            found[j] = "label"
        elif candidates[j].is_naming and _share_their_values(pairs, inside, others):
            found[j] = "values"
    return found


def group_numbers(identifier: Column, features: Collection[Column]) -> np.ndarray:
    """A row with a blank is a group of its own. No number depends on the order of the rows."""
    numbers, blank = identifier.codes.copy(), np.flatnonzero(identifier.codes < 0)
    if len(blank):
        in_order = blank[np.argsort(fingerprints(features)[blank])]
        numbers[in_order] = len(identifier.counts) + np.arange(len(blank))
    return numbers


def fingerprints(columns: Collection[Column]) -> np.ndarray:
    """A number for each row, which only its copies share."""
    prints = np.zeros(1, np.uint64)
    for column in columns:
        prints = pd.util.hash_array(prints + column.codes.astype(np.uint64))
    return prints


def _could_group(column: Column) -> bool:
    counts, rows = column.counts, len(column.values)
    return (
        (column.is_words or column.is_whole)
        and _FEWEST_GROUPS <= len(counts) < counts.sum()
        and counts.max() <= _LARGEST_SHARE * rows
        and counts.sum() > rows / 2
    )


def _in_order(codes: np.ndarray, prints: np.ndarray) -> np.ndarray:
    """The rows group by group, without blanks, and without copies, which would agree on anything."""
    rows = np.lexsort([prints, codes])
    is_new = np.append(True, (np.diff(prints[rows]) != 0) | (np.diff(codes[rows]) != 0))
    return rows[is_new & (codes[rows] >= 0)]


def _share_their_label(pairs: np.ndarray, labels: Labels) -> bool:
    positive = labels.positive[pairs]
    if positive.all(axis=0).sum() < _FEWEST_PAIRS:
        return False
    by_chance = 2 * positive.mean() * (1 - positive.mean())
    return (positive[0] != positive[1]).mean() < _LABELS_DIFFER * by_chance


def _share_their_values(pairs: np.ndarray, inside: np.ndarray, others: list[Column]) -> bool:
    """Rows of the same age are alike too, but no more so than those of the next age."""
    if len(others) < _FEWEST_COLUMNS or inside.sum() < _FEWEST_GROUPS:
        return False
    distances = (_distances(column, pairs) for column in others)
    return all(d[inside].mean() <= _VALUES_DIFFER * d[~inside].mean() for d in distances)


def _distances(column: Column, pairs: np.ndarray) -> np.ndarray:
    steps = np.abs(np.subtract(*column.codes[pairs]))
    return steps > 0 if column.is_words else steps
