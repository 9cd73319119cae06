"""Running a figure's draws on local processes or a Dask cluster, resumably."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import joblib
import pandas as pd

from ..files import sole_writer
from ..theory.checks import check_choice, check_count
from .protocol import RISKS, SAMPLINGS, Draw, figure, run_draw
from .store import KEY, Store


def reproduce(
    name: str,
    out: str | Path,
    *,
    datasets: Sequence[str] | None = None,
    samplings: int = SAMPLINGS,
    jobs: int = -1,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> pd.DataFrame:
    """Run the draws of one figure that ``out`` does not hold yet, and return all its rows.

    Parameters
    ----------
    name : {"figure1", "figure2", "figure3"}
    out : path
        The folder for NAME.csv and NAME.json. Rows already there are kept.
    datasets : sequence of str, optional
        By default, all of the figure's.
    samplings : int
        The number of draws at each point of the figure.
    jobs : int
        Local processes; −1 uses every core.
    scheduler : str, optional
        The address of a Dask scheduler, to use in place of local processes.
    progress : callable
        Told how many of this call's draws are done, and how many there are.
    """
    for dataset in datasets or ():
        check_choice(f"A data set of {name}", dataset, figure(name).datasets)
    wanted = figure(name).draws(datasets, check_count("samplings", samplings))
    store = Store(Path(out), name)
    with sole_writer(store.table):
        store.check_settings()
        sizes = store.rows().groupby(KEY[:-1]).size()
        done = set(sizes.index[sizes == len(RISKS)])
        todo = [d for d in wanted if (d.dataset, d.prior, d.n_u, d.sampling) not in done]
        progress(0, len(todo))
        if todo:
            with _workers(jobs, scheduler) as parallel, store.appending() as save:
                results = parallel(joblib.delayed(run_draw)(draw) for draw in _mixed(todo))
                for count, rows in enumerate(results, 1):
                    save(rows)
                    progress(count, len(todo))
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
        raise ValueError('A scheduler needs Dask: pip install ".[dask]" in the project.') from None
    with Client(scheduler, timeout=10), joblib.parallel_config("dask"):
        yield joblib.Parallel(-1, return_as="generator_unordered")
