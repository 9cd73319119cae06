"""The `pu` command and its subcommands."""

import typer

from . import book, plan, reproduce, shortlist
from .console import reporting_errors

app = typer.Typer(
    help="Positive-unlabeled learning: the book, its experiments, and tools for your own data.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in book.book, reproduce.reproduce, plan.plan, shortlist.predict, shortlist.decide:
    app.command()(reporting_errors(command))
