"""The arguments that the commands on tables share."""

from pathlib import Path
from typing import Annotated

import typer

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
Verbatim = Annotated[
    bool,
    typer.Option("--verbatim", help="Put no apostrophe before text that looks like a formula."),
]

Header = Annotated[bool, typer.Option(help="Without a header, columns are named 1, 2, 3, ...")]
EveryRow = Annotated[
    bool, typer.Option("--every-row", help="Read totals, notes and repeated headers as data.")
]
Sheet = Annotated[str | None, typer.Option(help="The sheet of an xlsx file.")]
Decimal = Annotated[str | None, typer.Option(help="The decimal mark: a point or a comma.")]
Encoding = Annotated[str | None, typer.Option(help="The encoding of a text file.")]
Separator = Annotated[str | None, typer.Option(help="The character between cells, or 'tab'.")]
Quotes = Annotated[
    bool | None,
    typer.Option(
        "--quotes/--no-quotes", help="Whether quotation marks enclose cells, or are text."
    ),
]
