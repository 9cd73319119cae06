"""`pu predict`: from a table with some known positives to the rows worth following up."""

import warnings
from pathlib import Path
from typing import Annotated

import typer

from pu_lib.errors import InputError

from . import options
from .console import say


def predict(
    table: options.File,
    label: Annotated[str, typer.Option(help="The column that marks the known positives.")],
    positive: options.Positive = None,
    negative: options.Negative = None,
    prior: Annotated[
        float | None,
        typer.Option(help="The share of positives among the unlabeled rows, if known."),
    ] = None,
    metric: options.MetricName = "f1",
    method: options.Method = "exact",
    ignore: Annotated[
        list[str] | None, typer.Option(help="A column not to learn from. May be repeated.")
    ] = None,
    keep: Annotated[
        list[str] | None, typer.Option(help="A column to learn from, even if it looks unusable.")
    ] = None,
    category: Annotated[
        list[str] | None, typer.Option(help="A column whose numbers are codes. May be repeated.")
    ] = None,
    missing: Annotated[
        list[str] | None, typer.Option(help="More text that means missing. May be repeated.")
    ] = None,
    out: options.Out = None,
    report: Annotated[Path | None, typer.Option(help="Also write this HTML page.")] = None,
    prefix: options.Prefix = "",
    verbatim: options.Verbatim = False,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Seeds the model.")] = 0,
    header: options.Header = True,
    every_row: options.EveryRow = False,
    sheet: options.Sheet = None,
    decimal: options.Decimal = None,
    encoding: options.Encoding = None,
    separator: options.Separator = None,
    quotes: options.Quotes = None,
) -> None:
    """Estimate how many positives are hidden in a table, and shortlist the likeliest rows."""
    import pandas as pd

    from pu_lib.theory.checks import check_fraction

    from ..tables.features import features
    from ..tables.labels import read_labels
    from ..tables.reading import read_table
    from ..tables.records import records
    from ..tables.values import Values
    from ..tables.writing import check_outputs, check_table, write_table

    if prior is not None:
        check_fraction("--prior", prior)
    check_outputs(table, out, report)
    whole = read_table(
        table,
        label if header else None,
        sheet=sheet,
        encoding=encoding,
        separator=separator,
        quotes=quotes,
    )
    names = [prefix + "probability", prefix + "selected"]
    check_table(whole, names, out)
    values, label_column = Values(whole, decimal, missing or ()), whole.find(label)
    if not every_row:
        values = records(values)

    labels = read_labels(values, label_column, positive, negative)
    for kind, rows in ("known positives", labels.positive), ("unlabeled rows", labels.unlabeled):
        if rows.sum() < 2:
            place = whole.place(label_column)
            raise InputError(f"{place}: at least two {kind} are needed. {labels.reading}")
    _check_metric(metric, method, labels.unlabeled.sum())
    unused = {label_column, *map(whole.find, ignore or ())}
    columns = [j for j in whole.cells if j not in unused]
    kept = [whole.find(name) for name in keep or ()]
    categories = [whole.find(name) for name in category or ()]
    X, on_columns = features(values, columns, labels, kept, categories)
    notes = [*values.table.notes, labels.reading, *on_columns]
    say("\n".join(notes))

    from pu_lib.discover.pu_classifier import WeakEvidenceWarning
    from pu_lib.discover.shortlisting import shortlist
    from pu_lib.files import replacing

    from ..report.findings import findings
    from ..report.listing import listing
    from ..report.page import page
    from ..report.run import Run

    with warnings.catch_warnings(action="ignore", category=WeakEvidenceWarning):
        result = shortlist(
            X,
            labels.positive,
            prior,
            metric,
            method=method,
            known_negative=labels.negative,
            random_state=seed,
        )
    scores = result.probability, result.selected, result.rank
    own = listing(result, X, X, values.table, X.attrs["sources"], *scores, out=out)
    run = Run(result, own, table, label=label, arguments=["--label", label], notes=notes)
    sentences, html = findings(run), page(run) if report else ""
    added = {names[0]: result.probability.round(9), names[1]: result.selected.astype(int)}
    on_writing = write_table(whole, pd.DataFrame(added, X.index), out, verbatim)
    if report:
        with replacing(report) as scratch:
            scratch.write_text(html, "utf-8", errors="replace")  # a file's name need not be text
    say("\n".join([*on_writing, *sentences]))


def _check_metric(metric: str, method: str, rows: int) -> None:
    """Refuse now what the decision would refuse after the fit."""
    import numpy as np

    from pu_lib.decide.counts import MAX_ROWS
    from pu_lib.decide.rules import best_decision

    best_decision(np.zeros(rows if rows > MAX_ROWS else 0), metric, method)
