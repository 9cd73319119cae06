"""`pu check`: draw rows for the user to look at, so that the count rests on no assumption."""

from pathlib import Path
from typing import Annotated

import typer

from pu_lib.errors import InputError

from . import options
from .console import say, working

_SAVED_DECIMALS = 9


def check(
    context: typer.Context,
    table: options.File,
    *,
    labelling: options.Labelling,
    rows: Annotated[int, typer.Option(min=1, help="How many rows to draw.")],
    out: Annotated[Path, typer.Option(help="The sheet: a .csv, .tsv, .xlsx or .parquet file.")],
    answers: options.Answers = None,
    learning: options.Learning,
    writing: options.Writing,
    reading: options.Reading,
) -> None:
    """Draw rows at random to check by hand, and write a sheet for the answers."""
    import numpy as np

    from ..tables.own import SHEET
    from ..tables.writing import check_outputs
    from .study import study

    options.refuse_extra_arguments(context)
    check_outputs([table, learning.positives], out)
    data = study(table, labelling, answers, learning, reading)
    opened, given = data.opened, data.answers
    chance, answer = (given.name(bare, writing.prefix) for bare in SHEET)
    copied = {answer: given.cells()}
    opened.check_output([chance], given.names, out, labelling.label, answers, copied)
    if not (~given.labels.looked_at).any():
        raise InputError(f"{table} has no unlabeled row left that was not drawn or answered.")
    say("\n".join(data.notes))

    from ..report.findings import check_findings

    with working("Learning"):
        result = data.fit(options.Aim())
    drawn = result.draw_checks(rows, learning.seed)
    chances = np.fmin(given.chances, data.in_file_order(drawn))
    notes = opened.write({chance: chances} | copied, out, writing.verbatim)
    if not np.array_equal(chances, chances.round(_SAVED_DECIMALS), equal_nan=True):
        data.warnings.append(
            f"Some chances have more than the {_SAVED_DECIMALS} decimals that a spreadsheet keeps "
            "when it saves CSV. Save this sheet as xlsx."
        )
    for_the_sheet = options.Reading(every_row=reading.every_row, decimal=reading.decimal)
    arguments = options.next_arguments(labelling, learning, for_the_sheet)
    lines = check_findings(result, drawn, out, arguments, warnings=data.warnings, answers=answer)
    say("\n".join([*notes, "", *lines]))
