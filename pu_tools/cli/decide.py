"""`pu decide`: from a table with probabilities to the rows worth following up."""

from typing import Annotated

import typer

from pu_lib.errors import InputError

from . import options
from .console import say


def decide(
    table: options.File,
    probability: Annotated[str, typer.Option(help="The column of probabilities.")],
    label: Annotated[
        str | None, typer.Option(help="A column that marks known rows, which need no deciding.")
    ] = None,
    positive: options.Positive = None,
    negative: options.Negative = None,
    metric: options.MetricName = "f1",
    method: options.Method = "exact",
    out: options.Out = None,
    prefix: options.Prefix = "",
    verbatim: options.Verbatim = False,
    header: options.Header = True,
    every_row: options.EveryRow = False,
    sheet: options.Sheet = None,
    decimal: options.Decimal = None,
    encoding: options.Encoding = None,
    separator: options.Separator = None,
    quotes: options.Quotes = None,
) -> None:
    """Select the rows that give the best expected metric, from their probabilities."""
    import numpy as np
    import pandas as pd

    from pu_lib.decide.rules import best_decision

    from ..tables.labels import read_labels
    from ..tables.reading import read_table
    from ..tables.records import records
    from ..tables.values import Values
    from ..tables.writing import check_outputs, check_table, write_table

    if label is None and (positive, negative) != (None, None):
        raise InputError("--positive and --negative need --label.")
    check_outputs(table, out)
    whole = read_table(
        table,
        probability if header else None,
        sheet=sheet,
        encoding=encoding,
        separator=separator,
        quotes=quotes,
    )
    name = prefix + "selected"
    check_table(whole, [name], out)
    values, column = Values(whole, decimal), whole.find(probability)
    if not every_row:
        values = records(values)

    rows, notes = values.table.cells.index, list(values.table.notes)
    selected, undecided = np.zeros(len(rows), int), np.ones(len(rows), bool)
    if label is not None:
        labels = read_labels(values, whole.find(label), positive, negative)
        selected, undecided = labels.positive.astype(int), labels.unlabeled
        notes.append(labels.reading)
    eta = values.probabilities(column, undecided)
    decision = best_decision(eta, metric, method)
    selected[undecided] = decision.selected

    notes += write_table(whole, pd.DataFrame({name: selected}, rows), out, verbatim)
    lowest = f", down to a probability of {eta[decision.selected].min():.4g}" if decision.k else ""
    notes.append(f"Selected {decision.k:,} of {len(eta):,} rows{lowest}.")
    say("\n".join([*notes, f"Expected {metric}: {decision.utility:.4f}."]))
