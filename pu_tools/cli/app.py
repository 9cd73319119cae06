"""The `pu` command and its subcommands."""

import typer

from . import book, decide, plan, predict, reproduce
from .endings import ending_cleanly

app = typer.Typer(
    help="Positive-unlabeled learning: the book, its experiments, and tools for your own data.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in book.book, reproduce.reproduce, plan.plan, predict.predict, decide.decide:
    app.command()(ending_cleanly()(command))
