"""How the inner loops are compiled."""

import json
import zlib
from collections.abc import Callable
from typing import Any, TypeVar

import numba
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract"},
}


def compiled(function: Function) -> Function:
    """With numba, cached on disk wherever it finds a folder that it may write to.

    numba renews its cache only when the function's own file changes. So a compiled function
    calls only those of its own file, and the options go into the name that it is cached under.
    """
    checksum = zlib.crc32(json.dumps(_OPTIONS, default=sorted).encode())
    function.__qualname__ += f"_{checksum:08x}"
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # a read-only install, and no home folder
        return numba.njit(**_OPTIONS)(function)


def inlined(function: Function) -> Function:
    """For a helper of a hot loop. It is compiled only for its callers, which saves time.

    numba counts the references to a helper's arrays, which can cost more than its work. It
    leaves the counting out if no array has its last use in a branch, or in a loop that has two
    ways out. Helpers are written to that rule.
    """
    return register_jitable(forceinline=True, **_OPTIONS)(function)
