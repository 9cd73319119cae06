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

from ..errors import InputError
from ..files import replacing
from ..paths import DATA
from .protocol import RISKS, Draw, Row, figure

FORMAT = 1
STORED = DATA / "results"
KEY = ["dataset", "prior", "n_u", "sampling", "risk"]
_TYPES = {
    "dataset": str,
    "prior": float,
    "n_u": int,
    "risk": str,
    "sampling": int,
    "error": float,
    "width": float,
    "lam": float,
    "relative_width": float,
    "converged": bool,
}
_KERNEL_ONLY = ["width", "relative_width"]  # empty for the linear model
_LIBRARIES = ("pu-lib", "numpy", "scipy", "scikit-learn", "numba")


def load_results(name: str, folder: str | Path | None = None) -> pd.DataFrame:
    """Read the saved rows of one figure of Niu et al. (2016), those of an unfinished run included.

    Parameters
    ----------
    name : {"figure1", "figure2", "figure3"}
        The figure, as in :func:`reproduce`.
    folder : str or Path, optional
        Where :func:`reproduce` wrote it. By default, the full results that the book shows, which
        come with the library.

    Returns
    -------
    DataFrame
        One row for each draw and minimiser. ``dataset``, ``prior``, ``n_u`` and ``sampling`` name
        the draw, ``risk`` names the minimiser, and ``error`` is its test error. ``lam``,
        ``width``, ``relative_width`` and ``converged`` describe the fit.

    Examples
    --------
    On the artificial data, with 200 unlabeled rows, PU has the least mean error:

    >>> from pu_lib import load_results
    >>> rows = load_results("figure1").query("n_u == 200")
    >>> rows.groupby("risk")["error"].mean().round(2).to_dict()
    {'nu': 0.26, 'pn': 0.2, 'pu': 0.18}
    """
    store = Store(STORED if folder is None else Path(folder), name)
    store.read_record()
    return store.rows()


class Store:
    """The files of one figure in one folder."""

    def __init__(self, folder: Path, name: str) -> None:
        self.figure = figure(name)
        if folder.is_file():
            raise InputError(f"{folder} is a file, but results are kept in a folder.")
        self.table = folder / f"{name}.csv"
        self.record = folder / f"{name}.json"
        self.journal = folder / f"{name}.journal"

    def read_record(self) -> dict[str, Any]:
        """Return the record of how the rows were made, if this release can read them."""
        if not self.record.is_file():
            raise InputError(f"{self.record}, which describes the results, is missing.")
        try:
            record = json.loads(self.record.read_bytes())
        except ValueError:
            record = None
        match record:
            case {"format": found} if found != FORMAT:
                raise InputError(f"{self.record} has format {found}; this release reads {FORMAT}.")
            case {"format": _, "settings": dict(), "libraries": list()}:
                return record
        raise InputError(f"{self.record} is not a record of results.")

    def check_settings(self) -> dict[str, Any]:
        """Return the folder's record, or a new one. Refuse results made with other settings."""
        settings = self.figure.settings()
        if not any(path.exists() for path in (self.table, self.record, self.journal)):
            return {"format": FORMAT, "settings": settings, "libraries": []}
        record = self.read_record()
        theirs = record["settings"]
        differing = sorted(key for key in settings | theirs if settings.get(key) != theirs.get(key))
        if differing:
            raise InputError(
                f"{self.table} was made with other settings ({', '.join(differing)}), "
                "and results are never mixed. Choose another folder."
            )
        return record

    def rows(self) -> pd.DataFrame:
        """Every saved row, in the order of ``KEY``."""
        rows = pd.concat([self._read_journal(), self._read_table()])
        return rows.drop_duplicates(KEY).sort_values(KEY, ignore_index=True)

    def missing(self, draws: list[Draw]) -> list[Draw]:
        """Those of ``draws`` that lack the row of any minimiser."""
        sizes = self.rows().groupby(["dataset", "prior", "n_u", "sampling"]).size()
        done = set(sizes.index[sizes == len(RISKS)])
        return [
            draw
            for draw in draws
            if (draw.dataset, draw.prior, draw.n_u, draw.sampling) not in done
        ]

    @contextmanager
    def appending(self) -> Iterator[Callable[[list[Row]], None]]:
        """Record the library versions, and yield a function that saves one draw's rows."""
        record = self.check_settings()
        libraries = {"python": platform.python_version()}
        libraries |= {name: version(name) for name in _LIBRARIES}
        if libraries not in record["libraries"]:
            record["libraries"].append(libraries)
            with replacing(self.record) as scratch:
                scratch.write_text(json.dumps(record, indent=2) + "\n")
        self.merge()  # which also clears a half-written last line
        with self.journal.open("a", buffering=1) as journal:
            yield lambda rows: print(json.dumps(rows), file=journal)

    def merge(self) -> None:
        """Move the journal's rows into the table."""
        if not self.journal.exists():
            return
        rows = self.rows()
        if not rows.empty:
            with replacing(self.table) as scratch:
                rows.to_csv(scratch, index=False, lineterminator="\n")
        self.journal.unlink()

    def _read_journal(self) -> pd.DataFrame:
        if not self.journal.exists():
            return as_table([])
        *lines, _unfinished = self.journal.read_bytes().split(b"\n")
        try:
            return _checked(as_table([Row(*row) for line in lines for row in json.loads(line)]))
        except (ValueError, TypeError, OverflowError):
            raise InputError(f"{self.journal} is damaged. Delete it to redo its draws.") from None

    def _read_table(self) -> pd.DataFrame:
        if not self.table.exists():
            return as_table([])
        try:
            return _checked(pd.read_csv(self.table, dtype=_TYPES))
        except (ValueError, TypeError, OverflowError) as error:
            raise InputError(f"{self.table} is damaged: {str(error).strip()}") from None


def as_table(rows: list[Row]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=Row._fields).astype(_TYPES)


def _checked(table: pd.DataFrame) -> pd.DataFrame:
    if tuple(table.columns) != Row._fields:
        raise InputError(f"it does not have the columns {', '.join(Row._fields)}.")
    for column in table.columns.drop(_KERNEL_ONLY):
        if table[column].isna().any():
            raise InputError(f"the column {column} has an empty cell.")
    return table
