"""What the user found by checking rows: the sheet's answers, and the chances they were drawn with."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pu_lib.discover.stamps import edited
from pu_lib.errors import InputError

from .labels import NO, UNKNOWN, YES, Labels, label_words
from .own import Family, OwnColumns, ranked_and_selected
from .table import Table, listed, row_numbers
from .values import Values

# A cross marks a known positive, but as an answer it could mean either.
_ANSWERS = dict.fromkeys(YES - {"x"}, 1.0) | dict.fromkeys(NO, 0.0)
_NO_ANSWER = {"", *UNKNOWN}


@dataclass(frozen=True)
class Answers:
    """1, 0 or NaN for each row, and its chance or NaN. In ``labels``, these rows are unlabeled."""

    table: Table
    answers: np.ndarray
    chances: np.ndarray
    labels: Labels
    columns: list[int]  # where answers were read
    sheet: Family
    from_labels: bool  # whether some answers stand only in the label column
    notes: list[str]

    @property
    def names(self) -> list[str]:
        """Of the sheet's columns, whose blanks a command may fill."""
        return [self.table.names[j] for j in self.sheet.values()]

    def name(self, bare: str, prefix: str) -> str:
        """What the sheet calls its column of chances or of answers, or will."""
        if bare in self.sheet:
            return self.table.names[self.sheet[bare]]
        if self.sheet:  # it has the other column, whose prefix the new one takes
            [(other, column)] = self.sheet.items()
            prefix = self.table.names[column].rstrip()[: -len(other)]
        return prefix + bare

    def cells(self) -> pd.Series:
        """The sheet's answers as they were typed, and those given elsewhere as yes or no."""
        spelled = np.select([self.answers == 1, self.answers == 0], ["yes", "no"], "")
        cells = pd.Series(spelled, self.table.cells.index, str)
        if (column := self.sheet.get("answer")) is None:
            return cells
        return cells.mask(self.table.filled(column), self.table.text(column))


def read_answers(
    values: Values, labels: Labels, own: OwnColumns, named: int | None, ignored: Collection[int]
) -> Answers:
    """From the column that the user names, from the sheet's own, and from changed labels."""
    table, sheet = values.table, _the_sheet(own, named, ignored)
    columns = [j for j in dict.fromkeys([named, sheet.get("answer")]) if j is not None]
    labelled = np.select([labels.positive, labels.negative], [1.0, 0.0], np.nan)
    answers, notes = np.full(len(labelled), np.nan), []
    for j in columns:
        given = _answers(values, j, labels)
        for others, source in (labelled, "label"), (answers, "other answer"):
            if (clash := given + others == 1).any():
                raise table.error(j, table.cells.index[clash][0], f"contradicts the row's {source}")
        answers = np.fmax(answers, given)
        yes, no = (given == 1).sum(), (given == 0).sum()
        notes.append(f"Read the answers in {table.names[j]!r}: {yes:,} yes and {no:,} no.")
    chances = _chances(values, sheet.get("chance"))

    if not np.isnan(answers[labels.positive]).any():  # these only repeat the label
        answers[labels.positive] = np.nan
    followed_up = ~np.isnan(answers) | ~np.isnan(chances) | _ranked_then_labelled(own, labels)
    moved = followed_up & ~labels.unlabeled & np.isnan(answers)
    answers[moved] = labelled[moved]
    if moved.any():
        notes.append(
            f"Rows that were ranked or drawn, and have a label since, count as answers "
            f"({moved.sum():,}): what a follow-up finds is not typical of all positives."
        )
    if (unanswered := ~np.isnan(chances) & np.isnan(answers)).any():
        rows = row_numbers(table.cells.index[unanswered])
        notes.append(f"Drawn but not answered ({unanswered.sum():,}): row {rows}.")
    positive, negative = labels.positive & ~followed_up, labels.negative & ~followed_up
    labels = replace(labels, positive=positive, negative=negative, followed_up=followed_up)
    return Answers(table, answers, chances, labels, columns, sheet, moved.any(), notes)


def looks_like_answers(values: Values, column: int, given: Answers) -> bool:
    """Yes or no for some rows that have no answer, and blank for the known positives."""
    blank, labels = ~values.table.filled(column), given.labels
    unanswered = blank[labels.unlabeled & np.isnan(given.answers)]
    is_partly_filled = unanswered.any() and not unanswered.all()
    if not (is_partly_filled and labels.positive.any() and blank[labels.positive].all()):
        return False
    words = label_words(values, column)[~blank]
    return words.isin(_ANSWERS).sum() > len(words) / 2


def _the_sheet(own: OwnColumns, named: int | None, ignored: Collection[int]) -> Family:
    sheets = [{bare: j for bare, j in sheet.items() if j not in ignored} for sheet in own.sheets]
    sheets = [sheet for sheet in sheets if named in sheet.values()] or list(filter(None, sheets))
    if len(sheets) > 1:
        names = listed(own.table.names[j] for j in own.answers)
        raise InputError(f"{own.table.path} has answers in {names}; choose one with --answers.")
    return sheets[0] if sheets else {}


def _answers(values: Values, column: int, labels: Labels) -> np.ndarray:
    """The label column's own words will do too."""
    meanings = _ANSWERS | {word: float(it == "positive") for word, it in labels.meanings.items()}
    words = label_words(values, column)
    if (misspelt := ~words.isin([*meanings, *_NO_ANSWER])).any():
        problem = "is not an answer; write yes or no, leave it blank, or --ignore the column"
        raise values.table.error(column, misspelt.idxmax(), problem)
    return words.map(meanings).to_numpy(float, copy=True)


def _chances(values: Values, column: int | None) -> np.ndarray:
    if column is None:
        return np.full(len(values.table.cells), np.nan)
    chances = values.fractions(column).to_numpy()
    if (bad := edited(chances) | (np.isnan(chances) & (label_words(values, column) != ""))).any():
        problem = (
            "is not a chance as `pu check` wrote it; restore it with all its digits, "
            "or --ignore the column if it is your own"
        )
        raise values.table.error(column, values.table.cells.index[bad][0], problem)
    return chances


def _ranked_then_labelled(own: OwnColumns, labels: Labels) -> np.ndarray:
    """Only an unlabeled row gets a rank, so a label beside one came from following it up."""
    found = np.zeros(len(labels.positive), bool)
    for family in own.results:
        ranked, selected = ranked_and_selected(own.table, family)
        still_known = labels.positive[selected & ~ranked]
        is_the_same_label = 2 * still_known.sum() >= len(still_known)
        if is_the_same_label:
            found |= ranked & ~labels.unlabeled
    return found
