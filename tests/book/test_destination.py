"""A build never deletes or overwrites a file that it did not write."""

import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pu_lib import InputError
from pu_tools.book.destination import Destination

NAMES = st.sampled_from(["index.html", "CNAME", ".git/HEAD", "chapters/a.html", "chapters/b.html"])


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def contents(folder):
    files = [p for p in folder.rglob("*") if p.is_file() and not p.name.startswith(".pu-book")]
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


@given(st.sets(NAMES), st.sets(NAMES), st.sets(NAMES))
def test_a_rebuild_keeps_the_users_files_or_changes_nothing(old, users, new):
    old, users, new = (
        dict.fromkeys(old, "old"),
        dict.fromkeys(users, "mine"),
        dict.fromkeys(new, "new"),
    )
    with tempfile.TemporaryDirectory() as scratch:
        html = Path(scratch, "html")
        Destination(html).replace_with(write(Path(scratch, "old"), old), "old")
        write(html, users)
        book = write(Path(scratch, "new"), new)
        if users.keys() & (old | new).keys():
            with pytest.raises(InputError, match="did not write"):
                Destination(html).replace_with(book, "new")
            assert contents(html) == old | users
        else:
            Destination(html).replace_with(book, "new")
            assert contents(html) == new | users
            assert Destination(html).holds("new")


def test_a_copy_that_stops_half_way_is_finished_by_the_next_build(tmp_path, monkeypatch):
    html, copy = tmp_path / "html", shutil.copyfile
    Destination(html).replace_with(write(tmp_path / "old", {"a": "1", "b": "1", "c": "1"}), "old")
    book = write(tmp_path / "new", {"a": "2", "b": "2"})
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "copyfile", lambda a, b: copy(a, b) if a.name == "a" else 1 / 0)
        with pytest.raises(ZeroDivisionError):
            Destination(html).replace_with(book, "new")
    assert not Destination(html).holds("old")
    assert not Destination(html).holds("new")
    Destination(html).replace_with(book, "new")
    assert contents(html) == {"a": "2", "b": "2"}
