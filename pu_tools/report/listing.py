"""The listed rows of one table, with their reasons in the user's own cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from pu_lib import Reasons, Shortlist, explain

from ..tables.table import Table
from .phrases import phrases
from .wording import excerpt

_SAMPLE = 10_000  # rows are plenty to compare with, and spare a copy of a long table


class Influence(NamedTuple):
    """How much a column matters to the list."""

    name: str
    alike: list[str]  # columns that say the same
    share: float  # of what all the columns together do
    rows: int  # for which it is a reason


@dataclass(frozen=True)
class Listing:
    """The arrays are what the output file holds. A row that is known or answered has no rank."""

    table: Table
    probability: np.ndarray
    selected: np.ndarray
    rank: np.ndarray
    why: dict[int, dict[int, str]]  # by listed row, the likeliest first, and then by column
    influences: list[Influence]
    out: Path | None
    identifiers: Sequence[int]

    @property
    def k(self) -> int:
        return len(self.why)

    @cached_property
    def ranked(self) -> np.ndarray:
        """The probabilities of the rows that have a rank, the likeliest first."""
        return np.sort(self.probability[~np.isnan(self.rank)])[::-1]

    @property
    def real(self) -> float:
        """How many positives the list can expect."""
        return float(self.ranked[: self.k].sum())

    @property
    def reasons(self) -> pd.Series:
        """The column for the output file."""
        cells = np.full(len(self.rank), "", object)
        cells[list(self.why)] = ["; ".join(own.values()) for own in self.why.values()]
        return pd.Series(cells, self.table.cells.index, dtype=str)


def listing(
    result: Shortlist,
    fitted_on: pd.DataFrame,
    X: pd.DataFrame,
    table: Table,
    sources: Sequence[int],
    probability: np.ndarray,
    selected: np.ndarray,
    rank: np.ndarray,
    *,
    out: Path | None = None,
    identifiers: Sequence[int] = (),
) -> Listing:
    """``X`` has the features of ``table``, and ``sources`` the table's column for each of them."""
    rows = np.argsort(rank)[: np.sum(selected & ~np.isnan(rank))]
    usual = _sample(fitted_on, result.unlabeled | ~np.isnan(result.answers))
    known = _sample(fitted_on, result.known)
    if result.weak:  # whatever such a model responds to is mostly chance
        reasons = Reasons([{} for _ in rows], {}, {})
    else:
        reasons = explain(result.model, X.iloc[rows], usual, known)

    source, shown, worded = dict(zip(X.columns, sources, strict=True)), table.part(rows), {}
    for feature in set().union(*reasons.by_row):
        name, cells = column_name(table, source[feature]), shown.text(source[feature])
        worded[feature] = phrases(
            name, cells, X[feature].iloc[rows], usual[feature], known[feature]
        )

    # One of the table's columns can give several features. The strongest speaks for it.
    why: dict[int, dict[int, str]] = {int(row): {} for row in rows}
    for i, (own, features) in enumerate(zip(why.values(), reasons.by_row, strict=True)):
        for feature in features:
            own.setdefault(source[feature], worded[feature][i])
    influences = _influences(reasons, table, source, list(why.values()))
    return Listing(table, probability, selected, rank, why, influences, out, identifiers)


def column_name(table: Table, column: int) -> str:
    return excerpt(table.names[column]) or f"column {column + 1}"


def _sample(X: pd.DataFrame, mask: np.ndarray) -> pd.DataFrame:
    return X.iloc[np.flatnonzero(mask)[:: mask.sum() // _SAMPLE + 1]]


def _influences(
    reasons: Reasons, table: Table, source: dict, by_column: list[dict[int, str]]
) -> list[Influence]:
    effects = pd.Series(reasons.overall, dtype=float).groupby(source).sum()
    influences = []
    for column, effect in effects.sort_values(ascending=False, kind="stable").items():
        own = [feature for feature in reasons.alike if source[feature] == column]
        alike = {source[other] for feature in own for other in reasons.alike[feature]}
        names = sorted(column_name(table, other) for other in alike - {column})
        rows = sum(column in columns for columns in by_column)
        influences.append(
            Influence(column_name(table, column), names, effect / effects.sum(), rows)
        )
    return influences
