"""The listed rows of one table, with their reasons in the user's own cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from pu_lib import Reasons, Shortlist, explain

from ..tables.table import Table
from .wording import excerpt

_END = 0.2  # a value is called low or high if at most this share of the rows go further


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
    phrases: dict[int, list[str]]  # each listed row's reasons, by its position; the likeliest first
    influences: list[Influence]
    out: Path | None
    identifiers: Sequence[int]

    @property
    def k(self) -> int:
        return len(self.phrases)

    @property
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
        cells[list(self.phrases)] = ["; ".join(phrases) for phrases in self.phrases.values()]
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
    background = fitted_on[result.unlabeled | ~np.isnan(result.answers)]
    if result.weak:  # whatever such a model responds to is mostly chance
        reasons = Reasons([{} for _ in rows], {}, {})
    else:
        reasons = explain(result.model, X.iloc[rows], background, fitted_on[result.known])

    # One of the table's columns can give several features. The strongest speaks for it.
    source, shown = dict(zip(X.columns, sources, strict=True)), table.part(rows)
    by_feature = {
        feature: _phrases(shown, source[feature], X[feature].iloc[rows], background[feature])
        for feature in set().union(*reasons.by_row)
    }
    by_column: list[dict[int, str]] = [{} for _ in rows]
    for i, features in enumerate(reasons.by_row):
        for feature in features:
            by_column[i].setdefault(source[feature], by_feature[feature][i])

    phrases = {int(row): list(own.values()) for row, own in zip(rows, by_column, strict=True)}
    influences = _influences(reasons, table, source, by_column)
    return Listing(table, probability, selected, rank, phrases, influences, out, identifiers)


def column_name(table: Table, column: int) -> str:
    return excerpt(table.names[column]) or f"column {column + 1}"


def _phrases(table: Table, column: int, values: pd.Series, usual: pd.Series) -> list[str]:
    name, cells = column_name(table, column), map(excerpt, table.text(column))
    return [
        f"{name} = {cell}{remark}" if cell else f"{name} is blank"
        for cell, remark in zip(cells, _remarks(values, usual.dropna()), strict=True)
    ]


def _remarks(values: pd.Series, usual: pd.Series) -> np.ndarray:
    """A bare number or date does not show which way it stands out."""
    if usual.dtype.kind not in "iufM" or usual.nunique() <= 2:
        return np.full(len(values), "")
    words = [" (early)", " (late)"] if usual.dtype.kind == "M" else [" (low)", " (high)"]
    low, middle, high = usual.quantile([_END, 0.5, 1 - _END])
    ends = [(values <= low) & (values < middle), (values >= high) & (values > middle)]
    return np.select(ends, words, "")


def _influences(
    reasons: Reasons, table: Table, source: dict, by_column: list[dict[int, str]]
) -> list[Influence]:
    effects = pd.Series(reasons.overall, dtype=float).groupby(source).sum()
    influences = []
    for column, effect in effects.sort_values(ascending=False, kind="stable").items():
        alike = {
            source[f] for own, fs in reasons.alike.items() if source[own] == column for f in fs
        }
        names = sorted(column_name(table, other) for other in alike - {column})
        rows = sum(column in columns for columns in by_column)
        influences.append(
            Influence(column_name(table, column), names, effect / effects.sum(), rows)
        )
    return influences
