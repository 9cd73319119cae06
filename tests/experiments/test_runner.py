import json
import os
import shutil
import signal
import subprocess
import sys
import time
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

from pu_lib import InputError, draw_samples, load_results, reproduce
from pu_lib.experiments import analysis
from pu_lib.experiments.protocol import FIGURES, run_draw
from pu_lib.experiments.store import KEY, STORED, Store, as_table
from pu_lib.files import sole_writer

SMALL = {"datasets": ["german"], "samplings": 3}
ARGUMENTS = ["reproduce", "figure2", "--datasets", "german", "--samplings", "3"]


@pytest.fixture(scope="module")
def serial(tmp_path_factory):
    folder = tmp_path_factory.mktemp("serial")
    reproduce("figure2", folder, jobs=1, **SMALL)
    return folder


def same_table(first, second):
    return (first / "figure2.csv").read_bytes() == (second / "figure2.csv").read_bytes()


@pytest.mark.parametrize("name", FIGURES)
def test_the_stored_results_are_whole_and_current(name):
    stored, draws = load_results(name), FIGURES[name].draws()
    assert len(stored) == 3 * len(draws)
    Store(STORED, name).check_settings()
    picks = np.random.default_rng(0).choice(len(draws), 15, replace=False)
    both = as_table([row for i in picks for row in run_draw(draws[i])]).merge(stored, on=KEY)
    same = ((both["error_x"] - both["error_y"]).abs() < 1e-4) & (both["lam_x"] == both["lam_y"])
    assert same.sum() >= len(picks) * 3 - 1  # another processor's rounding may tip one near-tie


def test_the_samples_are_disjoint_and_follow_the_prior():
    data = draw_samples("german", 0.95, 25, 5, 200)
    rows = np.vstack(
        [data.positive, data.negative, data.unlabeled, data.test_positive, data.test_negative]
    )
    assert len(rows) == len(np.unique(rows, axis=0)) == 1000
    assert 0.9 < np.mean(data.hidden == 1) < 1
    magic = draw_samples("magic", 0.5, 25, 5, 200)
    assert len(magic.test_positive) + len(magic.test_negative) == 10_000
    with pytest.raises(InputError, match="german has 300 positive rows"):
        draw_samples("german", 0.95, 25, 5, 400)


def test_the_seed_is_0_by_default_and_fresh_for_none():
    def rows(**seed):
        return draw_samples("banana", 0.5, 25, 0, 0, **seed).positive.tolist()

    assert rows() == rows(random_state=0) != rows(random_state=1)
    assert rows(random_state=None) != rows(random_state=None)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"dataset": "gaussian"}, "dataset must be one of 'gaussians', 'banana'"),
        ({"n_p": -1}, "n_p must be a whole number from 0"),
        ({"n_u": 2.5}, "n_u must be a whole number from 0"),
        ({"prior": 0}, "prior must lie"),
        ({"random_state": -1}, "random_state must be"),
        ({"random_state": "seven"}, "random_state must be"),
    ],
)
def test_bad_samples(change, message):
    with pytest.raises(InputError, match=message):
        draw_samples(**{"dataset": "banana", "prior": 0.5, "n_p": 2, "n_n": 2, "n_u": 2} | change)


def test_a_training_set_needs_a_known_risk():
    with pytest.raises(InputError, match="risk must be one of"):
        draw_samples("banana", 0.5, 2, 2, 2).training_set("up")


def test_jobs_and_subsets_give_the_same_rows(serial, tmp_path, pu):
    assert pu(*ARGUMENTS[:-1], 1, "--out", tmp_path, "--jobs", 2).exit_code == 0
    assert len(load_results("figure2", tmp_path)) == 33
    assert pu(*ARGUMENTS, "--out", tmp_path, "--jobs", 2).exit_code == 0
    assert same_table(serial, tmp_path)
    assert len(reproduce("figure2", tmp_path, datasets=["german"], samplings=1)) == 99  # none lost


def test_a_killed_run_resumes(serial, tmp_path):
    command = [sys.executable, "-m", "pu_lib", *ARGUMENTS, "--jobs", "2", "--out", tmp_path]
    run = subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL)
    journal, deadline = tmp_path / "figure2.journal", time.monotonic() + 120
    while not (journal.exists() and journal.read_text().count("\n") >= 3):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    os.killpg(run.pid, signal.SIGKILL)
    run.wait()
    saved = journal.read_text().count("\n")
    with journal.open("a") as file:
        file.write('[["german", 0.5, 10, "pn", 2, 0.4')  # as if killed in the middle of a line

    totals = set()
    reproduce("figure2", tmp_path, jobs=1, progress=lambda done, total: totals.add(total), **SMALL)
    assert totals == {33 - saved} != {0}
    assert same_table(serial, tmp_path)
    assert not journal.exists()


def test_a_cluster_that_loses_a_worker_gives_the_same_rows(serial, tmp_path):
    from distributed import LocalCluster

    quiet = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    with LocalCluster(
        0, host="127.0.0.1", scheduler_kwargs=quiet, dashboard_address=None
    ) as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0"]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            cluster.wait_for_workers(2, timeout=60)

            def lose_one(done, total):
                if done == 4:
                    workers[0].kill()

            reproduce(
                "figure2", tmp_path, scheduler=cluster.scheduler_address, progress=lose_one, **SMALL
            )
            assert workers[0].poll() == -signal.SIGKILL
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert same_table(serial, tmp_path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"settings": {"n_p": 45}}, "other settings"),
        ({"format": 2}, "format 2"),
        (None, "is missing"),
    ],
)
def test_other_results_are_never_mixed_in(serial, tmp_path, pu, change, message):
    shutil.copytree(serial, tmp_path, dirs_exist_ok=True)
    record = tmp_path / "figure2.json"
    if change:
        record.write_text(json.dumps(json.loads(record.read_text()) | change))
    else:
        record.unlink()
    result = pu(*ARGUMENTS[:-1], 4, "--out", tmp_path)
    assert result.exit_code == 2
    assert message in result.stderr
    assert same_table(serial, tmp_path)


def test_two_runs_cannot_share_a_folder(tmp_path):
    with sole_writer(tmp_path / "figure2.csv"), pytest.raises(InputError, match="Another run"):
        reproduce("figure2", tmp_path, **SMALL)


@pytest.mark.parametrize(
    "arguments",
    [["figure4"], ["--datasets", "bananas"], ["figure1", "--datasets", "banana"], ["--jobs", 0]],
)
def test_bad_arguments(pu, tmp_path, arguments):
    assert pu("reproduce", "--out", tmp_path, *arguments).exit_code == 2
    assert not list(tmp_path.iterdir())


def test_jobs_must_be_a_number_of_processes(tmp_path):
    with pytest.raises(InputError, match="jobs must be"):
        reproduce("figure2", tmp_path, jobs=0)


@pytest.mark.parametrize("failure", [ValueError("missing port number"), OSError("Timed out")])
def test_a_scheduler_that_cannot_be_used_is_bad_input(failure, tmp_path, monkeypatch):
    monkeypatch.setattr("distributed.Client", Mock(side_effect=failure))
    with pytest.raises(InputError, match=f"scheduler 'mine' cannot be used: {failure}"):
        reproduce("figure2", tmp_path, scheduler="mine", **SMALL)


def test_crossings_and_trends_of_known_curves():
    n_u, sampling = np.mgrid[10:110:10, :200].reshape(2, -1)
    noise = np.random.default_rng(0).normal(0, 0.02, len(n_u))
    curves = {
        "pn": 0.3 + 0 * noise,
        "pu": 0.3 - 0.1 * np.log10(n_u / 35) + noise,
        "nu": 0.4 + noise,
    }
    table = pd.DataFrame({"n_u": n_u, "sampling": sampling} | curves)
    rows = table.melt(["n_u", "sampling"], var_name="risk", value_name="error")
    crossing = analysis.crossing(rows, "n_u")
    assert 31 < crossing.low < 35 < crossing.high < 39
    assert str(analysis.crossing(rows, "n_u", "nu")) == "above range"
    assert analysis.trend(rows, "pu") == pytest.approx((-0.1, 0.0015), abs=0.003)
