"""What `pu predict` and `pu check` do alike: from the user's files to a fitted shortlist."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pu_lib.errors import InputError
from pu_lib.theory.checks import check_fraction

from ..tables.answers import Answers, looks_like_answers, read_answers
from ..tables.features import Choices, Features, features
from ..tables.groups import fingerprints
from ..tables.labels import Labels
from ..tables.own import OwnColumns, own_columns
from ..tables.stack import Stack, arranged_like, names_only_in
from ..tables.table import Table, listed, normal, row_numbers
from ..tables.values import Values
from .opening import Opened, open_table
from .options import Aim, Labelling, Learning, Reading

if TYPE_CHECKING:
    from pu_lib import Shortlist

_DISTINCT = 0.99  # of the rows: then a match between two files is hardly chance


@dataclass(frozen=True)
class Study:
    """The rows of TABLE, and under them those of --positives, ready for the library.

    The library gets them in ``order``, which their content decides, so that sorting a file changes
    nothing, not even a tie.
    """

    opened: Opened
    own: OwnColumns
    answers: Answers  # of TABLE's rows
    features: Features
    X: pd.DataFrame
    by_row: dict[str, np.ndarray]  # the library's other arguments that have an entry for each row
    order: np.ndarray
    learning: Learning
    notes: list[str]
    warnings: list[str]

    def fit(self, aim: Aim) -> "Shortlist":
        from pu_lib.discover.shortlisting import shortlist

        from .follow_ups import likely_follow_ups

        rows: dict[str, Any] = {name: values[self.order] for name, values in self.by_row.items()}
        prior, seed = self.learning.prior, self.learning.seed
        fit = partial(shortlist, self.ordered_X, prior=prior, random_state=seed, **asdict(aim))
        with self.noting_warnings():
            result, y, negative = fit(**rows), rows["y"], rows["known_negative"]
            if result.basis != "ceiling":
                return result
            found = likely_follow_ups(result.model.training_proba_[:, 1], y, negative)
            if not found.any():
                return result
            self.warnings.append(
                "The known negatives are among the likeliest rows, as they are once a list has been "
                f"followed up. So about {(y & found).sum():,} of the known positives were taken to "
                "have been found that way. That is a guess, and the count is rough: keep such "
                "outcomes in a column of their own, and name it with --answers."
            )
            rows["answers"] = np.where(found, y, rows["answers"])
            rows["y"], rows["known_negative"] = y & ~found, negative & ~found
            return fit(**rows)

    @cached_property
    def ordered_X(self) -> pd.DataFrame:
        return self.X.iloc[self.order]

    def in_file_order(self, values: np.ndarray) -> np.ndarray:
        """One of the library's arrays, for the rows of TABLE."""
        return values[np.argsort(self.order)][: len(self.opened.table.cells)]

    @contextmanager
    def noting_warnings(self) -> Iterator[None]:
        """Keep the library's warnings for the summary, which words weak evidence itself."""
        from pu_lib.discover.pu_classifier import WeakEvidenceWarning

        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("ignore", WeakEvidenceWarning)
            yield
        self.warnings.extend(dict.fromkeys(str(warning.message) for warning in caught))


def study(
    table: Path, labelling: Labelling, answers: str | None, learning: Learning, reading: Reading
) -> Study:
    _check_options(labelling, learning)
    opened, known = open_table(table, labelling.label, reading, learning), None
    if learning.positives:
        known = open_table(learning.positives, None, reading, learning).values
    choices = _choices(opened.table, known, learning)
    own = own_columns(opened.table, foreign=choices.kept)
    named = None if answers is None else opened.table.find(answers)
    given = read_answers(opened.values, opened.labels(labelling), own, named, choices.ignored)
    columns, on_columns, cautions = _users_columns(opened, labelling, own, given, choices)

    files, labels = [opened.values], given.labels
    notes = [*opened.table.notes, *filter(None, [labels.reading]), *given.notes, *on_columns]
    if known:
        files.append(_positives_like(opened.table, known, columns, choices))
        labels = _with_positives(labels, len(known.table.cells))
        notes += _on_positives(opened.table, known.table)
    for kind, rows in ("known positives", labels.positive), ("unlabeled rows", labels.unlabeled):
        if rows.sum() < 2:
            raise InputError(f"{table}: at least two {kind} are needed. {' '.join(notes)}")

    found = features(Stack(files), columns, labels, choices)
    if known:
        cautions += _on_overlap(opened.table, found)
    by_row = {"y": labels.positive, "known_negative": labels.negative}
    for name, values in ("answers", given.answers), ("chances", given.chances):
        by_row[name] = _padded(values, len(labels.positive), np.nan)
    if found.groups is not None:
        by_row["groups"] = found.groups
    order, notes = found.order(*by_row.values()), notes + found.notes
    return Study(opened, own, given, found, found.frame(), by_row, order, learning, notes, cautions)


def _check_options(labelling: Labelling, learning: Learning) -> None:
    if labelling.label is None and learning.positives is None:
        raise InputError(
            "Say which rows are known positives: --label COLUMN if a column marks them, "
            "or --positives FILE if they are in a file of their own."
        )
    if learning.group is not None and learning.no_group:
        raise InputError("--group and --no-group contradict each other.")
    if learning.prior is not None:
        check_fraction("--prior", learning.prior)


def _choices(table: Table, known: Values | None, learning: Learning) -> Choices:
    """--ignore may also name a column that only the file of positives has."""
    elsewhere = set(map(normal, names_only_in(known.table, table))) if known else set()
    ignored = [name for name in learning.ignore or () if normal(name) not in elsewhere]
    return Choices(
        ignored=set(map(table.find, ignored)),
        kept=set(map(table.find, learning.keep or ())),
        categories=set(map(table.find, learning.category or ())),
        group=None if learning.group is None else table.find(learning.group),
        find_group=not learning.no_group,
    )


def _users_columns(
    opened: Opened, labelling: Labelling, own: OwnColumns, given: Answers, choices: Choices
) -> tuple[list[int], list[str], list[str]]:
    """All but the label, the answers and our own columns; with notes, and warnings."""
    table, notes, cautions = opened.table, [], []
    in_use = {*given.columns, *given.sheet.values()}
    if labelling.label is not None:
        in_use.add(table.find(labelling.label))
    if earlier := sorted(own.positions - in_use):
        names = listed(table.names[j] for j in earlier)
        notes.append(f"Not learnt from, since an earlier run added them: {names}.")
    columns = set(table.cells) - in_use - own.positions
    for j in sorted(columns.difference(choices.ignored, choices.kept)):
        if looks_like_answers(opened.values, j, given):
            columns.remove(j)
            cautions.append(
                f"The column {table.names[j]!r} looks like the outcomes of follow-ups, and was not "
                "used. Name it with --answers to count them, or with --ignore."
            )
    return sorted(columns), notes, cautions


def _positives_like(table: Table, known: Values, columns: list[int], choices: Choices) -> Values:
    wanted = (j for j in columns if j not in choices.ignored or j == choices.group)
    return arranged_like(table, known, [j for j in wanted if table.filled(j).any()])


def _on_positives(table: Table, known: Table) -> list[str]:
    notes = [f"Read {known.path} as known positives ({len(known.cells):,})."]
    if extra := list(filter(None, names_only_in(known, table))):
        notes.append(f"Not learnt from, since {table.path} lacks them: {listed(extra)}.")
    return notes + [f"In {known.path}: {note}" for note in known.notes]


def _on_overlap(table: Table, found: Features) -> list[str]:
    """Equal rows are the same case, unless the table's own rows often repeat too."""
    prints = fingerprints([*found.columns.values(), *found.identifiers.values()])
    background, positives = np.split(prints, [len(table.cells)])
    twice = np.isin(background, positives)
    if not twice.any() or len(np.unique(background)) < _DISTINCT * len(background):
        return []
    return [
        f"{table.path} also holds {twice.sum():,} of the known positives (row "
        f"{row_numbers(table.cells.index[twice])}), which are ranked and counted as if they were "
        "hidden. Take them out of it, unless it is meant as a sample of the whole population."
    ]


def _with_positives(labels: Labels, count: int) -> Labels:
    rows = len(labels.positive) + count
    return replace(
        labels,
        positive=_padded(labels.positive, rows, True),
        negative=_padded(labels.negative, rows, False),
        followed_up=_padded(np.asarray(labels.followed_up), rows, False),
    )


def _padded(values: np.ndarray, rows: int, filler: float) -> np.ndarray:
    return np.pad(values, (0, rows - len(values)), constant_values=filler)
