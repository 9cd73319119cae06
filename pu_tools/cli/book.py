"""`pu book`: execute the chapters and render them."""

from pathlib import Path
from typing import Annotated

import typer

from .console import say


def book(
    out: Annotated[Path, typer.Option(help="The book goes to OUT/html.")] = Path("_build"),
    pdf: Annotated[
        bool, typer.Option("--pdf", help="Also print it, with and without solutions.")
    ] = False,
    parameter: Annotated[
        list[tuple[str, str]] | None,
        typer.Option(
            "--parameter",
            "-p",
            metavar="NAME VALUE",
            help="Set a parameter in every chapter that has it. May be repeated.",
        ),
    ] = None,
    repository: Annotated[
        str | None,
        typer.Option(
            metavar="OWNER/NAME", help="Add source and Colab buttons for a GitHub repository."
        ),
    ] = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Chapters to run at once.")] = None,
) -> None:
    """Execute the chapters whose inputs changed, and render the book as HTML."""
    from ..book.build import build
    from ..book.chapter import BuildError
    from ..book.render import EDITIONS
    from ..book.repository import Repository

    try:
        index = build(
            out,
            dict(parameter or []),
            with_pdf=pdf,
            repository=Repository(repository) if repository else None,
            jobs=jobs,
            report=say,
        )
    except BuildError as error:
        say(f"Error: {error}\nThe build failed; any earlier book in {out / 'html'} is unchanged.")
        raise typer.Exit(1) from None
    say(f"The book is at {index}" + (f", with {' and '.join(EDITIONS)} beside it" if pdf else ""))
