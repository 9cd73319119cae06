"""How the inner loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function, **options: Any) -> Function:
    """With numba, cached on disk wherever it finds a folder that it may write to."""
    options |= {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract"}}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # a read-only install, and no home folder
        return numba.njit(**options)(function)


def inlined(function: Function) -> Function:
    """For a helper that allocates nothing. Without reference counts it is several times faster."""
    return compiled(function, forceinline=True, _nrt=False)
