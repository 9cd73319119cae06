"""The folder that a book is written to, which may hold the user's own files too."""

import hashlib
import json
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pu_lib.errors import InputError
from pu_lib.files import replacing

_RECORD = ".pu-book.json"  # what the book was made from, and a hash of each file written


class Destination:
    """Replaces and removes only the files that a build wrote, and that nobody has changed since."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.made_from = ""
        self.written: dict[str, list[str]] = {}
        with suppress(FileNotFoundError, json.JSONDecodeError):  # then no file here counts as ours
            record = json.loads((folder / _RECORD).read_bytes())
            self.made_from, self.written = record["made_from"], record["written"]

    def holds(self, made_from: str, including: Iterable[str] = ()) -> bool:
        """Whether the whole of that book is here already."""
        names = [*self.written, *including]
        return self.made_from == made_from and all(map(self._is_ours, names))

    def check_unedited(self) -> None:
        """Refuse at once if a build would have to overwrite the user's work."""
        self._check_free(["index.html", *self.written])

    def replace_with(self, book: Path, made_from: str) -> None:
        files = [path for path in sorted(book.rglob("*")) if path.is_file()]
        new = {path.relative_to(book).as_posix(): [_hash(path)] for path in files}
        self._check_free([*new, *self.written])
        outdated = self.written.keys() - new.keys()

        # Until the copy is whole, a file of either book is ours, and the folder holds neither.
        either = {
            name: self.written.get(name, []) + new.get(name, []) for name in [*new, *outdated]
        }
        self._record("", either)
        for name in new:
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            with replacing(self.folder / name) as scratch:
                shutil.copyfile(book / name, scratch)
        for name in outdated:
            (self.folder / name).unlink(missing_ok=True)
        self._record(made_from, new)

    def _is_ours(self, name: str) -> bool:
        path = self.folder / name
        return path.is_file() and _hash(path) in self.written.get(name, ())

    def _check_free(self, names: Iterable[str]) -> None:
        present = [name for name in dict.fromkeys(names) if (self.folder / name).exists()]
        if taken := [name for name in present if not self._is_ours(name)]:
            listed = ", ".join(taken[:5]) + (", …" if len(taken) > 5 else "")
            raise InputError(
                f"{self.folder} holds files that `pu book` did not write, or that were changed "
                f"since, where the book must go: {listed}. Move them, or choose another --out."
            )

    def _record(self, made_from: str, written: dict[str, list[str]]) -> None:
        self.made_from, self.written = made_from, written
        self.folder.mkdir(exist_ok=True)
        with replacing(self.folder / _RECORD) as scratch:
            scratch.write_text(json.dumps({"made_from": made_from, "written": written}), "utf-8")


def _hash(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
