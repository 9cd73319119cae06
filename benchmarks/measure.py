"""Timing, memory, and Markdown tables."""

import os
import platform
import re
import subprocess
import sys
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import psutil


def seconds(function: Callable[..., Any], *arguments: Any, repeat: int = 1) -> float:
    """The best of ``repeat`` calls."""
    times = []
    for _ in range(repeat):
        start = time.perf_counter()
        function(*arguments)
        times.append(time.perf_counter() - start)
    return min(times)


def fresh(*arguments: Any) -> tuple[float, float, str]:
    """Run Python in a new process: its seconds, its peak memory in MB, and its output."""
    # Linux starts a child's peak at its parent's size, so a small process launches it.
    launcher = (
        "import resource, subprocess, sys, time; start = time.perf_counter(); "
        "subprocess.run(sys.argv[1:], check=True, stderr=subprocess.DEVNULL); "
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", launcher, sys.executable, *map(str, arguments)]
    *output, last = subprocess.check_output(command, text=True).splitlines()
    elapsed, peak = map(float, last.split())
    return elapsed, peak / (1e6 if sys.platform == "darwin" else 1e3), "\n".join(output)


def duration(value: float) -> str:
    return f"{value * 1e3:.3g} ms" if value < 0.9995 else f"{value:,.{int(value < 100)}f} s"


def markdown(rows: list[dict[str, Any]]) -> str:
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def machine() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    libraries = "numpy", "scipy", "scikit-learn", "numba", "cvxpy", "clarabel", "pu-toolbox"
    return (
        f"{model[1] if model else platform.processor()}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB; Python {platform.python_version()}, "
        + ", ".join(f"{name} {version(name)}" for name in libraries)
        + "."
    )
