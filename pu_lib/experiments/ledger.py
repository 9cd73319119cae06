"""Results on disk: NAME.csv, NAME.json, and NAME.journal while a run is unfinished.

The journal has one line for each finished draw. A line counts only once its newline is written,
so a run that is killed loses nothing but the draws in flight.
"""

import json
import platform
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd

from ..errors import InputError
from ..files import replacing

_LIBRARIES = ("pu-lib", "numpy", "scipy", "scikit-learn", "numba")


class Ledger:
    """One run's files. A subclass gives the format's number and its key."""

    format: ClassVar[int]
    key: ClassVar[tuple[str, ...]]  # the columns that tell rows apart, in the order of sorting

    def __init__(
        self,
        folder: Path,
        name: str,
        settings: dict[str, Any],
        types: Mapping[str, type],
        optional: Sequence[str],
    ) -> None:
        if folder.is_file():
            raise InputError(f"{folder} is a file, but results are kept in a folder.")
        self.table = folder / f"{name}.csv"
        self.record = folder / f"{name}.json"
        self.journal = folder / f"{name}.journal"
        self.settings = settings  # everything but the draw itself that decides a row
        self.types = types  # of every column
        self.optional = optional  # the columns that may be empty

    def read_record(self) -> dict[str, Any]:
        """Return the record of how the rows were made, if this release can read them."""
        path = self.record
        if not path.is_file():
            raise InputError(f"{path}, which describes the results, is missing.")
        try:
            record = json.loads(path.read_bytes())
        except ValueError:
            record = None
        match record:
            case {"format": found} if found != self.format:
                raise InputError(f"{path} has format {found}; this release reads {self.format}.")
            case {"format": _, "settings": dict(settings), "libraries": list()}:
                if self.understands(settings):
                    return record
        raise InputError(f"{path} is not a record of results.")

    @staticmethod
    def understands(settings: dict[str, Any]) -> bool:
        """Whether stored settings have the shape that :meth:`differences` needs."""
        return True

    def check_settings(self) -> dict[str, Any]:
        """Return the folder's record, or a new one. Refuse results made with other settings."""
        if not any(path.exists() for path in (self.table, self.record, self.journal)):
            return {"format": self.format, "settings": self.settings, "libraries": []}
        record = self.read_record()
        if differences := self.differences(record["settings"]):
            raise InputError(
                f"{self.table} was made with other settings ({'; '.join(differences)}), "
                "and results are never mixed. Choose another folder."
            )
        return record

    def differences(self, theirs: dict[str, Any]) -> list[str]:
        ours = self.settings
        return sorted(key for key in ours | theirs if ours.get(key) != theirs.get(key))

    def rows(self) -> pd.DataFrame:
        """Every saved row, in the order of ``key``."""
        rows, key = pd.concat([self._read_journal(), self._read_table()]), list(self.key)
        return rows.drop_duplicates(key).sort_values(key, ignore_index=True)

    @contextmanager
    def appending(self) -> Iterator[Callable[[list[dict[str, Any]]], None]]:
        """Record the settings and the libraries, and yield a function that saves a draw's rows."""
        self._update_record()
        self.merge()  # which also clears a half-written last line
        with self.journal.open("a", buffering=1) as journal:

            def save(rows: list[dict[str, Any]]) -> None:
                cells = [[row[name] for name in self.types] for row in rows]
                print(json.dumps(cells), file=journal)

            yield save

    def merge(self) -> pd.DataFrame:
        """Move the journal's rows into the table, and return all the rows."""
        rows = self.rows()
        if self.journal.exists():
            if not rows.empty:
                with replacing(self.table) as scratch:
                    rows.to_csv(scratch, index=False, lineterminator="\n")
            self.journal.unlink()
        return rows

    def _update_record(self) -> None:
        """It lists each set of libraries that has made rows, the latest last."""
        old = self.check_settings()
        libraries = {"python": platform.python_version()}
        libraries |= {name: version(name) for name in _LIBRARIES}
        if libraries in old["libraries"] and self.settings == old["settings"]:
            return
        others = [each for each in old["libraries"] if each != libraries]
        record = old | {"settings": self.settings, "libraries": [*others, libraries]}
        with replacing(self.record) as scratch:
            scratch.write_text(json.dumps(record, indent=2) + "\n")

    def _read_journal(self) -> pd.DataFrame:
        if not self.journal.exists():
            return self._as_table([])
        *lines, _unfinished = self.journal.read_bytes().split(b"\n")
        try:
            rows = [row for line in lines for row in json.loads(line)]
            return self._checked(self._as_table(rows))
        except (ValueError, TypeError, OverflowError):
            raise InputError(f"{self.journal} is damaged. Delete it to redo its draws.") from None

    def _read_table(self) -> pd.DataFrame:
        if not self.table.exists():
            return self._as_table([])
        # Python parses the floats, as not every pandas gives a prior of 1/3 its last digit back.
        floats = {name: object for name, kind in self.types.items() if kind is float}
        try:
            table = pd.read_csv(
                self.table,
                dtype={**self.types, **floats},
                keep_default_na=False,  # a learner may be called "NA"
                na_values=[""],
            )
            return self._checked(table).astype(self.types)
        except (ValueError, TypeError, OverflowError) as error:
            raise InputError(f"{self.table} is damaged: {str(error).strip()}") from None

    def _as_table(self, rows: list[list[Any]]) -> pd.DataFrame:
        if any(len(row) != len(self.types) for row in rows):
            raise ValueError("A row has the wrong number of cells.")
        return pd.DataFrame(rows, columns=list(self.types)).astype(self.types)

    def _checked(self, table: pd.DataFrame) -> pd.DataFrame:
        if list(table.columns) != list(self.types):
            raise InputError(f"it does not have the columns {', '.join(self.types)}.")
        for column in table.columns.drop(list(self.optional)):
            if table[column].isna().any():
                raise InputError(f"the column {column} has an empty cell.")
        return table
