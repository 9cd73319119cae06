"""A figure's results on disk: NAME.csv, NAME.json, and NAME.journal while a run is unfinished.

The journal has one line for each finished draw. A line counts only once its newline is written,
so a run that is killed loses nothing but the draws in flight.
"""

import json
import platform
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from ..files import replacing
from ..paths import DATA
from .protocol import Row, figure

FORMAT = 1
STORED = DATA / "results"
KEY = ["dataset", "prior", "n_u", "sampling", "risk"]
_LIBRARIES = ("pu-lib", "numpy", "scipy", "scikit-learn", "numba")


def load_results(name: str, folder: str | Path = STORED) -> pd.DataFrame:
    """Read "figure1", "figure2" or "figure3": by default the full results that the book shows.

    There is one row for each draw and minimiser, including those of an unfinished run.
    """
    figure(name)
    store = Store(Path(folder), name)
    store.read_record()
    return store.rows()


class Store:
    def __init__(self, folder: Path, name: str) -> None:
        self.name = name
        self.table, self.record, self.journal = (
            folder / f"{name}.{suffix}" for suffix in ("csv", "json", "journal")
        )

    def read_record(self) -> dict[str, Any]:
        try:
            record: dict[str, Any] = json.loads(self.record.read_bytes())
            found = record["format"]
        except FileNotFoundError:
            raise ValueError(f"{self.record}, which describes the results, is missing.") from None
        except (ValueError, KeyError, TypeError):
            raise ValueError(f"{self.record} is not a record of results.") from None
        if found != FORMAT:
            raise ValueError(f"{self.record} has format {found}; this release reads {FORMAT}.")
        return record

    def check_settings(self) -> dict[str, Any]:
        """Return the folder's record, or a new one. Refuse results made with other settings."""
        settings = figure(self.name).settings()
        if not any(path.exists() for path in (self.table, self.record, self.journal)):
            return {"format": FORMAT, "settings": settings, "libraries": []}
        record = self.read_record()
        theirs = record.get("settings", {})
        if differing := sorted(k for k in settings | theirs if settings.get(k) != theirs.get(k)):
            raise ValueError(
                f"{self.table} was made with other settings ({', '.join(differing)}), "
                "and results are never mixed. Choose another folder."
            )
        return record

    def rows(self) -> pd.DataFrame:
        lines = self.journal.read_bytes().split(b"\n")[:-1] if self.journal.exists() else []
        try:
            recent = [Row(*row) for line in lines for row in json.loads(line)]
        except (ValueError, TypeError):
            raise ValueError(f"{self.journal} is damaged. Delete it to redo its draws.") from None
        tables = [as_table(recent)] if recent else []
        if self.table.exists():
            tables.append(pd.read_csv(self.table))
            if tuple(tables[-1].columns) != Row._fields:
                raise ValueError(
                    f"{self.table} does not have the columns {', '.join(Row._fields)}."
                )
        table = pd.concat(tables) if tables else as_table([])
        return table.drop_duplicates(KEY).sort_values(KEY, ignore_index=True)

    @contextmanager
    def appending(self) -> Iterator[Callable[[list[Row]], None]]:
        """Record the library versions, and yield a function that saves one draw's rows."""
        record = self.check_settings()
        libraries = {"python": platform.python_version()} | {n: version(n) for n in _LIBRARIES}
        if libraries not in record["libraries"]:
            record["libraries"].append(libraries)
            with replacing(self.record) as scratch:
                scratch.write_text(json.dumps(record, indent=2) + "\n")
        self.merge()  # which also clears a half-written last line
        with self.journal.open("a", buffering=1) as journal:
            yield lambda rows: print(json.dumps(rows), file=journal)

    def merge(self) -> None:
        """Move the journal's rows into the table."""
        if self.journal.exists():
            if len(rows := self.rows()):
                with replacing(self.table) as scratch:
                    rows.to_csv(scratch, index=False, lineterminator="\n")
            self.journal.unlink()


def as_table(rows: list[Row]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=Row._fields).astype({"width": float, "relative_width": float})
