"""How a long call tells its caller where it is."""

from collections.abc import Callable
from itertools import count
from typing import Any

from .errors import InputError

# Takes how many parts are done, and how many there are: None if that is not known beforehand.
Progress = Callable[[int, Any], object]


def counter(progress: Progress | None, total: int | None = None) -> Callable[[], object]:
    """A function to call as each part ends."""
    if progress is None:
        return lambda: None
    if not callable(progress):
        raise InputError(f"progress must be a function of (done, total), got {progress!r}.")
    done = count(1)
    return lambda: progress(next(done), total)
