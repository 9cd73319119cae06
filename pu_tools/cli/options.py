"""The options that the commands on tables share, in bundles. Each is declared only here."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from pu_lib.errors import InputError

File = Annotated[Path, typer.Argument(metavar="TABLE", help="A CSV, TSV, xlsx or Parquet file.")]
Out = Annotated[
    Path | None, Option(help="A .csv, .tsv, .xlsx or .parquet file. Default: standard output.")
]


@dataclass(frozen=True)
class Labelling:
    label: Annotated[str | None, Option(help="The column that marks the known positives.")] = None
    positive: Annotated[str | None, Option(help="The label of the known positives.")] = None
    negative: Annotated[str | None, Option(help="The label of any known negatives.")] = None


@dataclass(frozen=True)
class Learning:
    positives: Annotated[
        Path | None, Option(help="A file of known positives, for which TABLE is the background.")
    ] = None
    prior: Annotated[
        float | None, Option(help="The share of positives among the unlabeled rows, if known.")
    ] = None
    group: Annotated[
        str | None, Option(help="The column that names each row's customer, site or patient.")
    ] = None
    no_group: Annotated[
        bool, Option("--no-group", help="Take no repeating identifier for the group.")
    ] = False
    ignore: Annotated[
        list[str] | None, Option(help="A column not to learn from. May be repeated.")
    ] = None
    keep: Annotated[
        list[str] | None, Option(help="A column to learn from, even if it looks unusable.")
    ] = None
    category: Annotated[
        list[str] | None, Option(help="A column whose values are codes. May be repeated.")
    ] = None
    missing: Annotated[
        list[str] | None, Option(help="More text that means missing. May be repeated.")
    ] = None
    day_first: Annotated[
        bool | None,
        Option("--day-first/--month-first", help="How to read 01/02/2024, if no date shows it."),
    ] = None
    seed: Annotated[int, Option(min=0, max=2**32 - 1, help="Seeds the model and the draw.")] = 0


Answers = Annotated[
    str | None, Option(help="The column of yes or no for the rows that were checked.")
]


@dataclass(frozen=True)
class Aim:
    metric: Annotated[
        str, Option(help="f1, f2, f0.5 (any beta), jaccard, accuracy, am, gmean or precision.")
    ] = "f1"
    method: Annotated[str, Option(help="exact, second-order or first-order.")] = "exact"
    top: Annotated[int | None, Option(min=1, help="List exactly this many rows.")] = None
    gain: Annotated[float | None, Option(help="What finding a positive brings.")] = None
    cost: Annotated[float | None, Option(help="What following up a row costs.")] = None


@dataclass(frozen=True)
class Writing:
    prefix: Annotated[str, Option(help="Text to put before the new columns' names.")] = ""
    verbatim: Annotated[
        bool, Option("--verbatim", help="Put no apostrophe before text that looks like a formula.")
    ] = False


@dataclass(frozen=True)
class Reading:
    header: Annotated[bool, Option(help="Without a header, columns are named 1, 2, 3, ...")] = True
    every_row: Annotated[
        bool, Option("--every-row", help="Read totals, notes and repeated headers as data.")
    ] = False
    sheet: Annotated[str | None, Option(help="The sheet of an xlsx file.")] = None
    decimal: Annotated[str | None, Option(help="The decimal mark: a point or a comma.")] = None
    encoding: Annotated[str | None, Option(help="The encoding of a text file.")] = None
    separator: Annotated[str | None, Option(help="The character between cells, or 'tab'.")] = None
    quotes: Annotated[
        bool | None,
        Option("--quotes/--no-quotes", help="Whether quotation marks enclose cells, or are text."),
    ] = None


def refuse_extra_arguments(context: typer.Context) -> None:
    """The likeliest is a second file. Nothing tells which of the two holds the positives."""
    if context.args:
        raise InputError(
            f"Got the extra argument {context.args[0]!r}. With two files, give the unlabeled rows "
            "as TABLE, and the known positives as --positives FILE."
        )


def spread(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the fields of each bundle among the command's parameters, and bundle them again."""
    bundles = {}
    parameters: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        if is_dataclass(bundle := parameter.annotation) and callable(bundle):
            bundles[name] = bundle
            parameters += inspect.signature(bundle).parameters.values()
        else:
            parameters.append(parameter)

    @wraps(command)
    def bundling(**given: Any) -> None:
        bundled = {
            name: bundle(**{field.name: given.pop(field.name) for field in fields(bundle)})
            for name, bundle in bundles.items()
        }
        command(**given, **bundled)

    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    bundling.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    bundling.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return bundling


def next_arguments(labelling: Labelling, learning: Learning, reading: Reading) -> list[str]:
    """The words with which a later command reads the table in the same way."""
    opposites = {"day_first": "--month-first", "header": "--no-header", "quotes": "--no-quotes"}
    words = []
    for bundle in labelling, replace(learning, prior=None), reading:
        for field in fields(bundle):
            value, option = getattr(bundle, field.name), "--" + field.name.replace("_", "-")
            if value == field.default:
                continue
            if isinstance(value, bool):
                words.append(option if value else opposites[field.name])
            else:
                for each in value if isinstance(value, list) else [value]:
                    words += [option, str(each)]
    return words
