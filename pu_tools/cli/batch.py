"""The rows that `pu predict` scores and writes: those of TABLE, or those of --apply."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pu_lib.errors import InputError

from ..tables.labels import Labels, labels_by, no_labels
from ..tables.own import OwnColumns, own_columns
from ..tables.stack import Stack, arranged_like, matching_columns
from .opening import Opened, open_table
from .options import Labelling, Reading
from .study import Study

if TYPE_CHECKING:
    from pu_lib import Shortlist

    from ..report.listing import Listing


@dataclass(frozen=True)
class Batch:
    data: Study
    opened: Opened
    own: OwnColumns
    X: pd.DataFrame
    labels: Labels
    notes: list[str]

    def listing(self, result: "Shortlist", population: str, out: Path | None) -> "Listing":
        """Each row's probability, selection and rank, and the reasons for the listed ones."""
        from ..report.listing import listing

        data, table = self.data, self.opened.table
        positions = matching_columns(data.opened.table, table)
        sources = [positions[j] for j in data.features.sources]
        names = sorted(positions[j] for j in data.features.identifiers if j in positions)
        with data.noting_warnings():
            scores = self._scores(result, population)
            return listing(
                result, data.ordered_X, self.X, table, sources, *scores, out=out, identifiers=names
            )

    def _scores(
        self, result: "Shortlist", population: str
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        if self.opened is self.data.opened:
            ordered = self.data.in_file_order
            return ordered(result.probability), ordered(result.selected), ordered(result.rank)
        positive, unlabeled = self.labels.positive, self.labels.unlabeled
        probability, selected = positive.astype(float), positive.copy()
        rank, new = np.full(len(positive), np.nan), result.apply(self.X[unlabeled], population)
        probability[unlabeled], selected[unlabeled] = new.probability, new.selected
        rank[unlabeled] = new.rank
        return probability, selected, rank


def own_batch(data: Study) -> Batch:
    X = data.X.iloc[: len(data.opened.table.cells)]
    return Batch(data, data.opened, data.own, X, data.answers.labels, [])


def new_batch(data: Study, path: Path, labelling: Labelling, reading: Reading) -> Batch:
    """It needs only the columns that the model uses. Any labels in it mean what TABLE's do."""
    model, opened = data.opened.table, open_table(path, None, reading, data.learning)
    X = data.features.frame(Stack([arranged_like(model, opened.values, data.features.columns)]))
    positions, labels = matching_columns(model, opened.table), no_labels(opened.values)
    if labelling.label is not None and (label := model.find(labelling.label)) in positions:
        labels = labels_by(data.answers.labels.meanings, opened.values, positions[label])
    if not labels.unlabeled.any():
        raise InputError(f"{path} has no unlabeled row to score. {labels.reading}".strip())
    notes = [f"In {path}: {note}" for note in [*opened.table.notes, labels.reading] if note]
    return Batch(data, opened, own_columns(opened.table), X, labels, notes)
