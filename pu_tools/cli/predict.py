"""`pu predict`: from a table with some known positives to the rows worth following up."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from pu_lib.errors import InputError

from . import options
from .console import say, working


def predict(
    context: typer.Context,
    table: options.File,
    *,
    labelling: options.Labelling,
    answers: options.Answers = None,
    aim: options.Aim,
    apply: Annotated[
        Path | None, typer.Option(help="Learn from TABLE, but score and write this table.")
    ] = None,
    population: Annotated[
        Literal["unlabeled", "all"],
        typer.Option(help="What the rows of --apply are like: TABLE's unlabeled rows, or all."),
    ] = "unlabeled",
    out: options.Out = None,
    report: Annotated[Path | None, typer.Option(help="Also write this HTML page.")] = None,
    learning: options.Learning,
    writing: options.Writing,
    reading: options.Reading,
) -> None:
    """Rank a table's unlabeled rows, and shortlist those that are worth following up."""
    import pandas as pd

    from pu_lib.files import replacing

    from ..tables.writing import check_outputs
    from .batch import new_batch, own_batch
    from .opening import goal_for
    from .study import study

    options.refuse_extra_arguments(context)
    if population != "unlabeled" and apply is None:
        raise InputError("--population describes the rows of --apply.")
    check_outputs([table, learning.positives, apply], out, report)
    data = study(table, labelling, answers, learning, reading)
    batch = own_batch(data) if apply is None else new_batch(data, apply, labelling, reading)
    names, copied = batch.own.result_names(writing.prefix), {}
    if data.answers.from_labels and not apply:  # next time, no rank will show that these were found
        copied[data.answers.name("answer", writing.prefix)] = data.answers.cells()
    renewable = batch.own.renewable + data.answers.names
    batch.opened.check_output(names, renewable, out, labelling.label, answers, copied)
    goal_for(aim, max(data.answers.labels.unlabeled.sum(), batch.labels.unlabeled.sum()))
    notes = data.notes + batch.notes
    say("\n".join(notes))

    from ..report.findings import findings
    from ..report.page import page
    from ..report.run import Run

    with working("Learning"):
        result = data.fit(aim)
    with working("Listing the rows, with their reasons"):
        listing = batch.listing(result, population, out)
    run = Run(
        result,
        listing,
        table,
        applied=apply is not None,
        label=labelling.label,
        arguments=options.next_arguments(labelling, learning, reading),
        notes=notes,
        warnings=data.warnings,
        prefix=writing.prefix,
        answers=answers,
    )
    html = page(run) if report else ""
    rank = pd.array(listing.rank, "Int64").astype("int64[pyarrow]")
    cells = listing.probability.round(9), listing.selected.astype(int), rank, listing.reasons
    results = dict(zip(names, cells, strict=True))
    on_writing = batch.opened.write(results | copied, out, writing.verbatim)
    if report:
        with replacing(report) as scratch:
            scratch.write_text(html, "utf-8", errors="replace")  # a file's name need not be text
    say("\n".join([*on_writing, "", *findings(run)]))
