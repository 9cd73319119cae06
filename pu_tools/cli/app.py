"""The `pu` command and its subcommands."""

from typing import Annotated

import typer

from ..garbage import collect_seldom
from . import book, check, decide, plan, predict, reproduce
from .endings import ending_cleanly
from .options import spread

app = typer.Typer(
    help="Positive-unlabeled learning: the book, its experiments, and tools for your own data.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in book.book, reproduce.reproduce, plan.plan:
    app.command()(ending_cleanly()(command))
for command in spread(predict.predict), spread(check.check):  # they explain an extra argument
    app.command(context_settings={"allow_extra_args": True})(ending_cleanly()(command))
app.command()(ending_cleanly()(spread(decide.decide)))


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"pu {version('pu-lib')}")
        raise typer.Exit


@app.callback()
def _common_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Declares the options that come before a subcommand."""
    collect_seldom()
