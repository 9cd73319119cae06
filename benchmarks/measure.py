"""Timing, memory, and Markdown tables."""

import os
import platform
import re
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil

SEED = 31_415  # of the timed samples; keep it out of tests and of any tuning
REPEATS = 3


class Timed(NamedTuple):
    seconds: float
    result: Any


class Process(NamedTuple):
    seconds: float
    peak: float  # memory, in MB
    output: str


def timed(
    function: Callable[..., Any], *arguments: Any, clock: Callable[[], float] = time.perf_counter
) -> Timed:
    start = clock()
    result = function(*arguments)
    return Timed(clock() - start, result)


def cpu_timed(function: Callable[..., Any], *arguments: Any) -> Timed:
    """By this process's own processor time, which other work on the machine does not add to."""
    return timed(function, *arguments, clock=time.process_time)


def seconds(function: Callable[..., Any], *arguments: Any) -> float:
    return timed(function, *arguments).seconds


def fresh(*arguments: Any) -> Process:
    """Run Python in a new process."""
    # Linux starts a child's peak at its parent's size, so a small process launches it.
    launcher = (
        "import resource, subprocess, sys, time; start = time.perf_counter(); "
        "subprocess.run(sys.argv[1:], check=True, stderr=subprocess.DEVNULL); "
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", launcher, sys.executable, *map(str, arguments)]
    *output, last = subprocess.check_output(command, text=True).splitlines()
    elapsed, peak = map(float, last.split())
    units_in_a_mb = 1e6 if sys.platform == "darwin" else 1e3
    return Process(elapsed, peak / units_in_a_mb, "\n".join(output))


def duration(value: float) -> str:
    scale, unit = _unit(value)
    return f"{_number(value * scale)} {unit}"


def times(values: Sequence[float]) -> str:
    scale, unit = _unit(np.median(values))
    return _spread(np.multiply(values, scale), f" {unit}")


def ratios(values: Sequence[float]) -> str:
    return _spread(values, "×")


def megabytes(values: Sequence[float]) -> str:
    return _spread(values, " MB")


def _spread(values: Sequence[float], unit: str) -> str:
    """The median, and the range in brackets."""
    low, median, high = map(_number, np.percentile(values, [0, 50, 100]))
    return f"{median}{unit} ({low}–{high})"


def _unit(time: float) -> tuple[float, str]:
    return (1e3, "ms") if time < 1 else (1, "s")


def _number(value: float) -> str:
    """A whole number, or two significant digits if that is more."""
    return f"{value:,.0f}" if value >= 9.95 else f"{value:#.2g}"


def with_error(values: Any, digits: int) -> str:
    """The mean of a pandas series, and its standard error."""
    return f"{values.mean():.{digits}f} ± {values.sem():.{digits}f}".replace("-", "−")


def markdown(rows: list[dict[str, Any]]) -> str:
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def machine() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    libraries = (
        "numpy",
        "scipy",
        "scikit-learn",
        "lightgbm",
        "numba",
        "cvxpy",
        "highspy",
        "clarabel",
        "pu-toolbox",
    )
    return (
        f"{model[1] if model else platform.processor()}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB; Python {platform.python_version()}, "
        + ", ".join(f"{name} {version(name)}" for name in libraries)
        + "."
    )
