"""`pu decide`: from a table with probabilities to the rows worth following up."""

from typing import Annotated

import typer

from . import options
from .console import say


def decide(
    table: options.File,
    probability: Annotated[str, typer.Option(help="The column of probabilities.")],
    *,
    labelling: options.Labelling,
    aim: options.Aim,
    out: options.Out = None,
    writing: options.Writing,
    reading: options.Reading,
) -> None:
    """Select the rows that are worth following up, from their probabilities."""
    from ..tables.own import own_columns
    from ..tables.writing import check_outputs
    from .opening import goal_for, open_table

    check_outputs([table], out)
    opened, name = open_table(table, probability, reading), writing.prefix + "selected"
    opened.check_output([name], [], out, labelling.label)
    labels, column = opened.labels(labelling), opened.table.find(probability)
    notes = [*opened.table.notes, *filter(None, [labels.reading])]

    eta = opened.values.probabilities(column, labels.unlabeled)
    own = own_columns(opened.table)
    if (settled := own.settled(column) & labels.unlabeled).any():
        notes.append(f"Rows with no rank are known already, and were left out ({settled.sum():,}).")
    undecided = labels.unlabeled & ~settled
    if any(opened.table.filled(j)[undecided].any() for j in own.answers):
        notes.append("Warning: the table's answers were not used; `pu predict` learns from them.")
    decision = goal_for(aim, 0).decide(eta[undecided])
    selected = (labels.positive | (settled & (eta == 1))).astype(int)
    selected[undecided] = decision.selected

    notes += opened.write({name: selected}, out, writing.verbatim)
    listed = eta[undecided][decision.selected]
    lowest = f", down to a probability of {listed.min():.4g}" if decision.k else ""
    notes.append(f"Selected {decision.k:,} of {undecided.sum():,} rows{lowest}.")
    if aim.gain is not None:
        notes.append(f"Expected profit: {decision.utility:,.2f}.")
    elif decision.k:
        notes.append(f"Expected {aim.metric}: {decision.utility:.4f}.")
    say("\n".join(notes))
