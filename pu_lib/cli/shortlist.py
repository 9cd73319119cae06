"""`pu predict` and `pu decide`: from a table to the rows worth following up."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .console import say

if TYPE_CHECKING:
    from .tables.values import Cells

File = Annotated[Path, typer.Argument(metavar="TABLE", help="A CSV, TSV, xlsx or Parquet file.")]
Positive = Annotated[str | None, typer.Option(help="The label of the known positives.")]
Negative = Annotated[str | None, typer.Option(help="The label of any known negatives.")]
MetricName = Annotated[
    str, typer.Option(help="f1, f2, f0.5 (any beta), jaccard, accuracy, am, gmean or precision.")
]
Method = Annotated[str, typer.Option(help="exact, second-order or first-order.")]
Out = Annotated[
    Path | None,
    typer.Option(help="A .csv, .tsv, .xlsx or .parquet file. Default: standard output."),
]
Prefix = Annotated[str, typer.Option(help="Text to put before the new columns' names.")]
Header = Annotated[bool, typer.Option(help="Without a header, columns are named 1, 2, 3, ...")]
Sheet = Annotated[str | None, typer.Option(help="The sheet of an xlsx file.")]
Decimal = Annotated[str | None, typer.Option(help="The decimal mark: a point or a comma.")]
Encoding = Annotated[str | None, typer.Option(help="The encoding of a text file.")]


def predict(
    table: File,
    label: Annotated[str, typer.Option(help="The column that marks the known positives.")],
    positive: Positive = None,
    negative: Negative = None,
    prior: Annotated[
        float | None,
        typer.Option(help="The share of positives among the unlabeled rows, if known."),
    ] = None,
    metric: MetricName = "f1",
    method: Method = "exact",
    ignore: Annotated[
        list[str] | None, typer.Option(help="A column not to learn from. May be repeated.")
    ] = None,
    keep: Annotated[
        list[str] | None, typer.Option(help="A column to learn from, even if it looks unusable.")
    ] = None,
    missing: Annotated[
        list[str] | None, typer.Option(help="More text that means missing. May be repeated.")
    ] = None,
    out: Out = None,
    report: Annotated[Path | None, typer.Option(help="Also write this HTML page.")] = None,
    prefix: Prefix = "",
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Seeds the model.")] = 0,
    header: Header = True,
    sheet: Sheet = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
) -> None:
    """Estimate how many positives are hidden in a table, and shortlist the likeliest rows."""
    from .tables.features import features
    from .tables.writing import check_outputs, new_names, write_table

    check_outputs(table, out, report)
    cells = _open(table, label, header, sheet, decimal, encoding, missing)
    names = new_names(cells.table, prefix, "probability", "selected")
    unused = [cells.table.find(name) for name in (label, *(ignore or ()))]
    labelled, negatives, reading = cells.labels(unused[0], positive, negative)
    for kind, rows in ("known positives", labelled), ("unlabeled rows", ~labelled & ~negatives):
        if rows.sum() < 2:
            raise ValueError(
                f"{table}, column {label!r}: at least two {kind} are needed. {reading}"
            )
    columns = [j for j in range(len(cells.table.names)) if j not in unused]
    X, left_out = features(cells, columns, labelled, list(map(cells.table.find, keep or ())))
    notes = [*cells.table.notes, reading, f"Learning from {X.shape[1]} columns."]
    notes += [f"Left out: {', '.join(left_out)}."] if left_out else []
    say("\n".join(notes))

    from ..files import replacing
    from ..learn.pu_classifier import WeakEvidenceWarning
    from ..learn.shortlisting import shortlist
    from . import summary

    with warnings.catch_warnings(
        record=True, action="always", category=WeakEvidenceWarning
    ) as caught:
        result = shortlist(
            X, labelled, prior, metric, method=method, known_negative=negatives, random_state=seed
        )
    findings = summary.findings(result) + [
        f"Warning: {warning.message}" for warning in caught or ()
    ]
    page = report and summary.page(result, table.name, findings, notes)
    added = result.probability.round(9), result.selected.astype(int)
    write_table(cells.table, dict(zip(names, added, strict=True)), out)
    if report and page:
        with replacing(report) as scratch:
            scratch.write_text(page, "utf-8")
    say("\n".join(findings))


def decide(
    table: File,
    probability: Annotated[str, typer.Option(help="The column of probabilities.")],
    label: Annotated[
        str | None, typer.Option(help="A column that marks known rows, which need no deciding.")
    ] = None,
    positive: Positive = None,
    negative: Negative = None,
    metric: MetricName = "f1",
    method: Method = "exact",
    out: Out = None,
    prefix: Prefix = "",
    header: Header = True,
    sheet: Sheet = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
) -> None:
    """Select the rows that give the best expected metric, from their probabilities."""
    import numpy as np

    from ..decide.rules import best_decision
    from .tables.writing import check_outputs, new_names, write_table

    check_outputs(table, out)
    cells = _open(table, probability, header, sheet, decimal, encoding)
    (name,) = new_names(cells.table, prefix, "selected")
    selected = np.zeros(len(cells.table.cells), bool)
    undecided, notes = ~selected, cells.table.notes
    if label is not None:
        known, negatives, reading = cells.labels(cells.table.find(label), positive, negative)
        selected, undecided, notes = known.copy(), ~known & ~negatives, [*notes, reading]
    elif positive or negative:
        raise ValueError("--positive and --negative need --label.")
    eta = cells.probabilities(cells.table.find(probability), undecided)[undecided]
    decision = best_decision(eta, metric, method)
    selected[undecided] = decision.selected
    write_table(cells.table, {name: selected.astype(int)}, out)
    lowest = f", down to a probability of {eta[decision.selected].min():.4g}" if decision.k else ""
    notes.append(f"Selected {decision.k:,} of {len(eta):,} rows{lowest}.")
    say("\n".join([*notes, f"Expected {metric}: {decision.utility:.4f}."]))


def _open(
    path: Path,
    column: str,
    header: bool,
    sheet: str | None,
    decimal: str | None,
    encoding: str | None,
    missing: list[str] | None = None,
) -> "Cells":
    from .tables.reading import read_table
    from .tables.values import Cells

    if decimal not in (None, ".", ","):
        raise ValueError(f"--decimal must be a point or a comma, got {decimal!r}.")
    table = read_table(path, column, header=header, sheet=sheet, encoding=encoding)
    return Cells(table, decimal, missing or ())
