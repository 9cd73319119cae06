"""Results in format 1 keep opening and resuming, and damaged ones are refused by name.

Release 0.1.0 wrote the folders in format1/ with `pu reproduce`. Never regenerate them.

- finished: one sampling of figure2 on german.
- killed: figure1, stopped by SIGKILL during its first sampling, so there is a journal and no
  table; and figure2 on german, stopped likewise during its second, so there are both.
"""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from pu_lib import InputError, load_results, reproduce
from pu_lib.experiments.store import KEY

FORMAT_1 = Path(__file__).with_name("format1")
DATASET = {"figure1": "gaussians", "figure2": "german"}


def copy_of(run, tmp_path):
    return shutil.copytree(FORMAT_1 / run, tmp_path / run)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("figure*")}


def in_the_book(name, samplings):
    """The same draws among the full results, which another run computed."""
    rows = load_results(name)
    rows = rows[(rows["dataset"] == DATASET[name]) & (rows["sampling"] < samplings)]
    return rows.reset_index(drop=True)


@pytest.mark.parametrize(
    ("run", "name", "draws"),
    [("finished", "figure2", 11), ("killed", "figure1", 6), ("killed", "figure2", 11 + 4)],
)
def test_old_results_open_whole_and_stay_as_they_are(run, name, draws, tmp_path):
    folder = copy_of(run, tmp_path)
    rows = load_results(name, folder)
    assert len(rows) == 3 * draws
    pd.testing.assert_frame_equal(rows, in_the_book(name, 2).merge(rows[KEY]), check_exact=True)
    assert contents(folder) == contents(FORMAT_1 / run)


@pytest.mark.parametrize(
    ("run", "name", "samplings", "left"),
    [
        ("finished", "figure2", 1, 0),
        ("finished", "figure2", 2, 11),
        ("killed", "figure1", 1, 31 - 6),
        ("killed", "figure2", 2, 11 - 4),
        ("killed", "figure2", 3, 22 - 4),
    ],
)
def test_old_results_resume_and_extend(run, name, samplings, left, tmp_path):
    folder, totals = copy_of(run, tmp_path), set()
    saved = load_results(name, folder)
    old_record = json.loads((folder / f"{name}.json").read_text())

    rows = reproduce(
        name,
        folder,
        datasets=[DATASET[name]],
        samplings=samplings,
        jobs=1,
        progress=lambda done, total: totals.add(total),
    )

    assert totals == {left}
    pd.testing.assert_frame_equal(rows.merge(saved[KEY]), saved, check_exact=True)
    expected = in_the_book(name, samplings)
    pd.testing.assert_frame_equal(rows[KEY], expected[KEY])
    differs = ((rows["error"] - expected["error"]).abs() > 1e-4) | (rows["lam"] != expected["lam"])
    assert differs.sum() <= 1  # another processor's rounding may tip one near-tie

    pd.testing.assert_frame_equal(pd.read_csv(folder / f"{name}.csv"), rows)
    assert not (folder / f"{name}.journal").exists()
    record = json.loads((folder / f"{name}.json").read_text())
    assert record | {"libraries": record["libraries"][:1]} == old_record


def test_a_finished_run_is_not_rewritten(tmp_path):
    folder = copy_of("finished", tmp_path)
    reproduce("figure2", folder, datasets=["german"], samplings=1)
    assert contents(folder) == contents(FORMAT_1 / "finished")


def with_record(**change):
    return lambda data: json.dumps(json.loads(data) | change).encode()


DAMAGE = {
    "empty table": ("csv", lambda data: b""),
    "binary table": ("csv", lambda data: b"\xff\xfe\x00" + data),
    "table cut in a row": ("csv", lambda data: data[:-20]),
    "extra cells": ("csv", lambda data: data + b"1,2,3,4,5,6,7,8,9,10,11,12\n"),
    "open quote": ("csv", lambda data: data + b'"german'),
    "renamed column": ("csv", lambda data: data.replace(b"error", b"loss")),
    "text for a number": ("csv", lambda data: data.replace(b",0.5,", b",half,", 1)),
    "blank key": ("csv", lambda data: data.replace(b",0.5,", b",,", 1)),
    "huge size": ("csv", lambda data: data.replace(b",10,", b"," + 30 * b"9" + b",", 1)),
    "cut record": ("json", lambda data: data[:40]),
    "binary record": ("json", lambda data: b"\xff" + data),
    "record is a list": ("json", lambda data: b"[1]"),
    "settings are a list": ("json", with_record(settings=[])),
    "no libraries": ("json", with_record(libraries=None)),
    "journal is not JSON": ("journal", lambda data: b"\x00\xff\n" + data),
    "journal has a short row": ("journal", lambda data: data + b'[["german"]]\n'),
    "journal has a number": ("journal", lambda data: data + b"7\n"),
    "journal has text": ("journal", lambda data: data.replace(b"0.5", b'"half"', 1)),
    "journal has a blank": ("journal", lambda data: data.replace(b"0.5", b"null", 1)),
}


@pytest.mark.parametrize(("suffix", "damage"), DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_file_is_named_and_left_alone(suffix, damage, tmp_path, pu):
    folder = copy_of("killed", tmp_path)
    path = folder / f"figure2.{suffix}"
    path.write_bytes(damage(path.read_bytes()))
    before = contents(folder)

    with pytest.raises(InputError, match=path.name):
        load_results("figure2", folder)
    result = pu("reproduce", "figure2", "--datasets", "german", "--samplings", 1, "--out", folder)
    assert result.exit_code == 2
    assert path.name in result.stderr
    assert contents(folder) == before


def test_a_folder_without_results(tmp_path):
    with pytest.raises(InputError, match=r"figure3\.json, which describes the results, is missing"):
        load_results("figure3", tmp_path)
    with pytest.raises(InputError, match="is a file"):
        load_results("figure2", FORMAT_1 / "finished/figure2.csv")
