"""Rerunning the paper's figures: a comparison of its three minimisers, stored in format 1."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ..progress import Progress
from ..theory.checks import check_choice, check_count
from .protocol import SAMPLINGS, figure, trial
from .scheduling import run_trials
from .store import Store
from .trials import LearnerError


def reproduce(
    name: str,
    out: str | Path,
    *,
    datasets: Sequence[str] | None = None,
    samplings: int = SAMPLINGS,
    jobs: int = -1,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Rerun one figure of Niu et al. (2016), doing only the draws that ``out`` does not hold yet.

    Each draw has its own seed, so the rows are the same however the work is shared out, stopped
    or resumed.

    Parameters
    ----------
    name : {"figure1", "figure2", "figure3"}
        Figure 1 varies the number of unlabeled rows, and then the prior, on artificial data.
        On the benchmarks, Figure 2 varies the first and Figure 3 the second.
    out : str or Path
        The folder for NAME.csv and NAME.json. Rows already there are kept.
    datasets : sequence of str, optional
        Which of the figure's data sets to run. By default, all of them.
    samplings : int
        The number of draws at each point of the figure.
    jobs : int
        Local processes; −1 uses every core.
    scheduler : str, optional
        The address of a Dask scheduler, to use in place of local processes.
    progress : callable, optional
        Told how many of this call's draws are done, and how many there are.

    Returns
    -------
    DataFrame
        All of the figure's rows in ``out``, as :func:`load_results` gives them.

    Examples
    --------
    One draw at each of Figure 2's eleven sizes, for each of the three minimisers:

    >>> from tempfile import TemporaryDirectory
    >>> from pu_lib import reproduce
    >>> with TemporaryDirectory() as folder:
    ...     rows = reproduce("figure2", folder, datasets=["german"], samplings=1, jobs=1)
    >>> rows.groupby("risk").size().to_dict()
    {'nu': 11, 'pn': 11, 'pu': 11}
    """
    for dataset in datasets or ():
        check_choice(f"A data set of {name}", dataset, figure(name).datasets)
    draws = figure(name).draws(datasets, check_count("samplings", samplings))
    trials = [trial(draw) for draw in draws]
    rows, failures = run_trials(trials, Store(Path(out), name), jobs, scheduler, progress)
    if failures:
        raise LearnerError(failures, rows)
    return rows
