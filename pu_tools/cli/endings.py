"""How every command ends when it cannot finish: on bad input, on a bug, or on SIGTERM."""

import signal
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType

import typer

from pu_lib.errors import InputError

from .console import say

BAD_INPUT = 2
BUG = 70  # EX_SOFTWARE in sysexits.h
TERMINATED = 128 + signal.SIGTERM


class _Terminated(BaseException):
    """Unwinds the command as Ctrl-C does, so that each block removes its own scratch files."""


@contextmanager
def ending_cleanly() -> Iterator[None]:
    """Give each way of failing its message and its exit status."""
    previous = signal.signal(signal.SIGTERM, _terminate)
    try:
        yield
    except (typer.Exit, typer.Abort, BrokenPipeError):
        raise  # typer ends quietly on a broken pipe, as `pu ... | head` expects
    except (InputError, OSError, MemoryError) as error:
        say(f"Error: {str(error) or type(error).__name__}")
        raise typer.Exit(BAD_INPUT) from None
    except Exception:
        say(f"{traceback.format_exc()}\nThis is a bug in pu. Please report it with the text above.")
        raise typer.Exit(BUG) from None
    except _Terminated:
        _stop_workers()  # any that started while the command unwound
        raise typer.Exit(TERMINATED) from None
    finally:
        signal.signal(signal.SIGTERM, previous)


def _terminate(number: int, frame: FrameType | None) -> None:
    _stop_workers()  # first, because the command may wait for them as it unwinds
    raise _Terminated


def _stop_workers() -> None:
    import psutil

    for worker in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            worker.terminate()
