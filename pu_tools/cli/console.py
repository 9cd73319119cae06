"""Messages and progress. All of it goes to standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer


def say(message: str) -> None:
    typer.echo(message, err=True)


@contextmanager
def working(label: str) -> Iterator[None]:
    """On a terminal, show a spinner and the time so far, for a step of unknown length."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    columns = progress.SpinnerColumn(), label, progress.TimeElapsedColumn()
    with progress.Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as spinner:
        spinner.add_task(label, total=None)
        yield


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a function of (done, total). Without a terminal it prints a line at each tenth."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    with progress.Progress(
        label,
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
        console=console,
        speed_estimate_period=600,
        disable=not console.is_terminal,
    ) as bar:
        task = bar.add_task(label, total=None)

        def update(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total)
            if not console.is_terminal and done and 10 * done // total > 10 * (done - 1) // total:
                left = (bar.tasks[0].elapsed or 0) * (total - done) / done
                say(f"{label}: {done:,} of {total:,}, {left // 60:.0f} min {left % 60:.0f} s left")

        yield update
