"""Running a figure's draws on local processes or a Dask cluster, resumably."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral
from pathlib import Path

import joblib
import pandas as pd

from ..errors import InputError
from ..files import sole_writer
from ..theory.checks import check_choice, check_count
from .protocol import SAMPLINGS, Draw, figure, run_draw
from .store import Store


def reproduce(
    name: str,
    out: str | Path,
    *,
    datasets: Sequence[str] | None = None,
    samplings: int = SAMPLINGS,
    jobs: int = -1,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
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
    wanted = figure(name).draws(datasets, check_count("samplings", samplings))
    if not isinstance(jobs, Integral) or jobs == 0:
        raise InputError(f"jobs must be a number of processes, or -1 for every core; got {jobs!r}.")
    report = progress or (lambda done, total: None)

    store = Store(Path(out), name)
    with sole_writer(store.table):
        store.check_settings()
        todo = store.missing(wanted)
        report(0, len(todo))
        if todo:
            with _workers(jobs, scheduler) as parallel, store.appending() as save:
                results = parallel(joblib.delayed(run_draw)(draw) for draw in _mixed(todo))
                for count, rows in enumerate(results, 1):
                    save(rows)
                    report(count, len(todo))
        store.merge()
        return store.rows()


def _mixed(draws: list[Draw]) -> list[Draw]:
    """Ten samplings of every point at a time, so that the time left can be told early."""
    return sorted(draws, key=lambda draw: draw.sampling // 10)


@contextmanager
def _workers(jobs: int, scheduler: str | None) -> Iterator[joblib.Parallel]:
    if scheduler is None:
        yield joblib.Parallel(jobs, return_as="generator_unordered")
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError('A scheduler needs Dask: pip install ".[dask]" in the project.') from None
    try:
        client = Client(scheduler, timeout=10)
    except (ValueError, OSError) as error:
        raise InputError(f"The scheduler {scheduler!r} cannot be used: {error}") from None
    with client, joblib.parallel_config("dask"):
        yield joblib.Parallel(-1, return_as="generator_unordered")
