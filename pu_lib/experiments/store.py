"""The stored results of the paper's figures, in format 1."""

from pathlib import Path

import pandas as pd

from ..paths import DATA
from .ledger import Ledger
from .protocol import Row, figure

STORED = DATA / "results"
KEY = ["dataset", "prior", "n_u", "sampling", "risk"]
_OPTIONAL = "width", "relative_width"  # empty for the linear model
_TYPES = Row.__annotations__ | dict.fromkeys(_OPTIONAL, float)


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
    store.read_record()  # refuses a folder with no such results
    return store.rows()


class Store(Ledger):
    """The files of one figure in one folder. Its sizes of P and N are settings, not columns."""

    format = 1
    key = tuple(KEY)

    def __init__(self, folder: Path, name: str) -> None:
        super().__init__(folder, name, figure(name).settings(), _TYPES, _OPTIONAL)


def as_table(rows: list[Row]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=Row._fields).astype(_TYPES)
