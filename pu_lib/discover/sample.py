"""The rows to learn from: chosen, encoded, cleared of copies, and split into bags."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import issparse

from ..errors import InputError
from ..learn.labels import one_per_row
from .bags import Bags, draw_bags
from .columns import as_frame
from .copies import exact_copies, fingerprints, near_copies
from .encoding import Encoded, Encoder
from .sides import Sides

MOST_POSITIVE, MOST_OTHER = 10_000, 40_000  # five bags can use little more
_SORTING_COLUMNS = 3  # each takes a sort


@dataclass(frozen=True)
class Sample:
    """The first four have an entry for each row of the sample, and the last three for the table's."""

    rows: np.ndarray  # their positions in the table
    encoded: Encoded
    sides: Sides
    bags: Bags
    encoder: Encoder
    prints: np.ndarray  # the same for equal rows
    groups: np.ndarray  # the same for rows that must stay on one side of a split
    counts: np.ndarray  # false for the second and later copies of a record

    @property
    def is_whole(self) -> bool:
        return bool(self.counts.sum() <= len(self.rows))


def draw_sample(
    table: Any, sides: Sides, groups: ArrayLike | None, rng: np.random.RandomState
) -> Sample:
    prints = fingerprints(table)
    order = rng.permutation(_own_order(table, prints, sides))
    records = exact_copies(table, prints, sides.labelled)
    once = order[_first_copies(records[order], sides[order])]
    positive = sides.positive[once]
    rows = np.hstack([once[positive][:MOST_POSITIVE], once[~positive][:MOST_OTHER]])

    encoder = Encoder()
    encoded = encoder.learn(table, rows)
    records = _joined(records, rows, near_copies(encoded.dense, sides.labelled[rows]))
    counts = np.zeros(len(order), bool)
    counts[order] = _first_copies(records[order], sides[order])
    together = records if groups is None else _groups_of(records, groups, order, sides.labelled)
    bags = draw_bags(sides[rows], together[rows], counts[rows], rng)
    return Sample(rows, encoded, sides[rows], bags, encoder, prints, together, counts)


def _own_order(table: Any, prints: np.ndarray, sides: Sides) -> np.ndarray:
    """An order that depends neither on the table's, nor, if a few numbers settle it, on their units."""
    numbers = (
        pd.DataFrame() if issparse(table) else as_frame(table).select_dtypes("number", "timedelta")
    )
    keys = numbers.iloc[:, :_SORTING_COLUMNS].to_numpy(float, na_value=np.nan).T
    return np.lexsort([sides.codes, prints, *keys])


def _first_copies(records: np.ndarray, sides: Sides) -> np.ndarray:
    """Copies count once, or once on each side if only some of them are labelled."""
    return ~pd.DataFrame({"record": records, "side": sides.codes}).duplicated().to_numpy()


def _joined(records: np.ndarray, rows: np.ndarray, near: np.ndarray) -> np.ndarray:
    """Make one record of those whose ``rows`` are near-copies."""
    renamed = np.arange(len(records))
    renamed[records[rows]] = len(records) + near
    return pd.factorize(renamed[records])[0]


def _groups_of(
    records: np.ndarray, groups: ArrayLike, order: np.ndarray, labelled: np.ndarray
) -> np.ndarray:
    """A row with no group is alone. Copies in different groups all go to one of those."""
    given = pd.factorize(one_per_row(groups, records))[0]
    given = np.where(given < 0, len(given) + records, given)
    if len(np.unique(given[labelled])) < 2:
        raise InputError("The labelled positives are all in one group; at least two are needed.")
    first = pd.Series(given[order]).groupby(records[order]).first()
    return pd.factorize(first.to_numpy()[records])[0]
