"""Bad input, bugs and SIGTERM."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from importlib.metadata import version

import psutil
import pytest

from pu_lib.errors import InputError

PLAN = ["plan", "--prior", 0.5, "--positives", 4, "--negatives", 5, "--unlabeled", 6]
posix = pytest.mark.skipif(os.name != "posix", reason="Windows cannot catch a termination.")


@pytest.mark.parametrize(
    ("error", "status"),
    [(InputError, 2), (OSError, 2), (MemoryError, 2), (ValueError, 70), (KeyError, 70)],
)
def test_a_bug_is_not_blamed_on_the_input(pu, monkeypatch, error, status):
    def fail(*arguments):
        raise error("the cause")

    monkeypatch.setattr("pu_tools.cli.plan._verdict", fail)
    result = pu(*PLAN)
    assert result.exit_code == status
    assert "the cause" in result.stderr
    assert ("a bug in pu" in result.stderr) == ("Traceback" in result.stderr) == (status == 70)


def test_a_bug_report_can_name_the_version(pu):
    result = pu("--version")
    assert (result.exit_code, result.stdout) == (0, f"pu {version('pu-lib')}\n")


def wait_until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def terminate(arguments, folder, once):
    """Send SIGTERM to the command alone, once it is at work, and return its workers."""
    (folder / "tmp").mkdir()
    environment = os.environ | {"TMPDIR": str(folder / "tmp")}
    with subprocess.Popen([sys.executable, *map(str, arguments)], env=environment) as command:
        try:
            wait_until(lambda: once() or command.poll() is not None)
            workers = psutil.Process(command.pid).children(recursive=True)
        finally:
            command.terminate()
    assert command.returncode == 143
    wait_until(lambda: not any(map(is_running, workers)))
    assert not list((folder / "tmp").iterdir())
    return workers


@posix
def test_sigterm_while_writing_leaves_the_old_output_and_no_scratch_file(tmp_path):
    source, out = tmp_path / "in.csv", tmp_path / "out.xlsx"
    source.write_text("name,p\n" + "a,0.5\n" * 100_000)
    out.write_text("old")
    arguments = ["-m", "pu_lib", "decide", source, "--probability", "p", "--out", out]
    terminate(arguments, tmp_path, once=lambda: any((tmp_path / "tmp").glob("*/*")))
    assert out.read_text() == "old"
    assert {path.name for path in tmp_path.iterdir()} == {"in.csv", "out.xlsx", "tmp"}


@posix
def test_sigterm_stops_the_workers_of_an_experiment(tmp_path):
    out = tmp_path / "results"

    def has_results():
        return any(path.stat().st_size for path in out.glob("*.journal"))

    arguments = ["-m", "pu_lib", "reproduce", "figure1", "--jobs", 2, "--out", out]
    assert len(terminate(arguments, tmp_path, once=has_results)) >= 2
    assert not list(out.glob(".*-*"))


@posix
def test_sigterm_reaches_the_workers_of_workers(tmp_path):
    """As `pu book` has them: a thread waits for a process, which has started a kernel."""
    kernel = f"import time; open({str(tmp_path / 'started')!r}, 'w'); time.sleep(600)"
    worker = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {kernel!r}])"
    script = f"""
import concurrent.futures, subprocess, sys, tempfile, typer
from pu_tools.cli.endings import ending_cleanly

@ending_cleanly()
def command():
    with tempfile.TemporaryDirectory(), concurrent.futures.ThreadPoolExecutor() as pool:
        pool.submit(subprocess.run, [sys.executable, "-c", {worker!r}]).result()

typer.run(command)
"""
    assert len(terminate(["-c", script], tmp_path, once=(tmp_path / "started").exists)) == 2
