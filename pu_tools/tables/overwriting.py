"""Answers cost work, so an output never replaces a file that holds the only copy of one."""

from pathlib import Path

import numpy as np
import pandas as pd

from pu_lib.errors import InputError

from .header import ANY_HEADER
from .labels import label_words
from .own import Family, own_columns, ranked_and_selected
from .reading import read_table
from .stack import arranged_like
from .table import Table, normal
from .values import Values

_RARE = 0.05  # follow-ups may have gone on a little past the end of the list


def check_no_answer_is_lost(
    out: Path | None, source: Table, answers: str | None, label: str | None
) -> None:
    """Refuse an existing ``out`` that has a filled-in row which ``source`` does not have."""
    if out is None or not out.exists() or not out.stat().st_size:
        return
    try:
        old = read_table(out, ANY_HEADER)
    except InputError as error:
        problem = f"{out} exists, and could not be searched for answers; give --out a new name."
        raise InputError(problem) from error
    filled_in = _filled_in(old, answers, label)
    if not filled_in.any():
        return
    old = old.part(filled_in)
    renewed = {j for family in own_columns(old).results for j in family.values()}
    columns = [j for j in old.cells if j not in renewed]
    new = arranged_like(old, Values(source), needed=()).table
    ours, theirs = (_rows(table, columns) for table in (old, new))
    copies = ours.groupby(ours).cumcount()
    if (lost := copies >= ours.map(theirs.value_counts()).fillna(0)).any():
        raise InputError(
            f"{out}, row {lost.idxmax()} holds an answer that {source.path} does not, "
            "so it is not overwritten; give --out a new name."
        )


def _filled_in(table: Table, answers: str | None, label: str | None) -> np.ndarray:
    """The rows with an answer, an entry to the right of our results, or a label on the list."""
    own, names = own_columns(table), list(map(normal, table.names))
    columns = {j for j, name in enumerate(names) if answers and name == normal(answers)}
    filled_in = np.zeros(len(table.cells), bool)
    for family in own.results:
        columns |= set(range(max(family.values()), len(names))) - own.positions
        if label and normal(label) in names:
            filled_in |= _labelled_since(table, family, names.index(normal(label)))
    for j in columns.union(own.answers):
        filled_in |= table.filled(j)
    return filled_in


def _labelled_since(table: Table, results: Family, label: int) -> np.ndarray:
    """The listed rows whose label is rare among the rows that were ranked and not listed."""
    ranked, selected = ranked_and_selected(table, results)
    listed, passed_over = ranked & selected, ranked & ~selected
    words = label_words(Values(table), label)
    elsewhere = words.map(words[passed_over].value_counts(normalize=True)).fillna(0).to_numpy()
    return listed & (words != "").to_numpy() & (elsewhere < _RARE) & passed_over.any()


def _rows(table: Table, columns: list[int]) -> pd.Series:
    """A number for each row, that a change of format or of decimal mark does not alter."""
    words = pd.DataFrame({j: table.text(j).str.replace(",", ".").str.lower() for j in columns})
    spelled = words.apply(lambda column: column.str.replace(r"^'|\.0$", "", regex=True))
    return pd.util.hash_pandas_object(spelled, index=False)
