"""Writing files safely: whole or not at all, and one writer at a time."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from .errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of ``path`` if the block succeeds.

    If ``path`` is a symbolic link, the link stays and its target is replaced.
    """
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".{path.stem}-{os.getpid()}{path.suffix}")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, scratch)  # a private file stays private
        scratch.replace(target)
    except OSError as error:
        raise OSError(f"{path} could not be written: {error.strerror or error}.") from error
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    """Make the folder of ``path``, and keep other processes from writing there under its name."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(path.with_name(f".{path.stem}.lock")).acquire(timeout=0)
    except Timeout:
        raise InputError(f"Another run is writing {path}.") from None
    with held:
        yield
