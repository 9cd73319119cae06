"""Executing chapters with papermill, each in a process of its own."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any

import nbformat

from pu_lib.files import replacing

from ..garbage import collect_seldom
from .chapter import BuildError, Chapter

_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


def execute_all(
    work: list[tuple[Chapter, Path]],
    values: dict[str, Any],
    jobs: int,
    report: Callable[[str], None],
) -> None:
    """Execute each chapter into its path. A failure or an interrupt stops them all."""
    pool, processes = ThreadPoolExecutor(jobs), list[subprocess.Popen[str]]()
    try:
        running = {pool.submit(_execute, *job, values, processes): job[0] for job in work}
        for count, future in enumerate(as_completed(running), 1):
            report(f"[{count}/{len(work)}] {running[future].name}: {future.result():.0f} s")
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for process in processes:  # a kernel ends when its parent does
            process.kill()
        pool.shutdown()


def _execute(
    chapter: Chapter, target: Path, values: dict[str, Any], processes: list[subprocess.Popen[str]]
) -> float:
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as folder, replacing(target) as scratch:
        nbformat.write(chapter.notebook, Path(folder, "chapter.ipynb"))
        arguments = [str(scratch.resolve()), json.dumps(chapter.own(values))]
        process = subprocess.Popen(
            [sys.executable, "-m", __name__, *arguments],
            cwd=folder,
            # A killed chapter cannot remove its own scratch files, so they go in this folder.
            env=os.environ | _ONE_THREAD | {"PYTHONUTF8": "1", "TMPDIR": folder},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        processes.append(process)
        cell, crash = process.communicate()
        if process.returncode:
            raise BuildError(f"{chapter.path.name} failed{cell or ': ' + crash}")
    return time.monotonic() - start


def _run_papermill(target: str, parameters: str) -> None:
    import papermill
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import KernelManager

    # With no kernel folders to search, the kernel is this interpreter. Sockets avoid port races.
    manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    if os.name == "posix":
        manager.transport, manager.ip = "ipc", "kernel"
    manager.client_class = "jupyter_client.asynchronous.AsyncKernelClient"
    try:
        papermill.execute_notebook(
            "chapter.ipynb",
            target,
            json.loads(parameters),
            kernel_name="python3",
            language="python",
            progress_bar=False,
            request_save_on_cell_execute=False,
            km=manager,
        )
    except papermill.PapermillExecutionError as error:
        print(f" in code cell {error.exec_count}:\n\n{error.source}\n")
        print(f"{error.ename}: {error.evalue}")
        sys.exit(1)
    finally:
        if manager.has_kernel:
            manager.shutdown_kernel(now=True)


if __name__ == "__main__":
    collect_seldom()
    _run_papermill(*sys.argv[1:])
