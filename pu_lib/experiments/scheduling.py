"""Running trials on local processes or a Dask cluster, resumably."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral
from operator import itemgetter

import joblib
import pandas as pd

from ..errors import InputError
from ..files import sole_writer
from ..progress import Progress, counter
from .ledger import Ledger
from .trials import Failure, Trial

_log = logging.getLogger(__name__)


def run_trials(
    trials: list[Trial], ledger: Ledger, jobs: int, scheduler: str | None, progress: Progress | None
) -> tuple[pd.DataFrame, list[Failure]]:
    """Do the work that the ledger lacks. Return all of its rows, and what failed."""
    if not isinstance(jobs, Integral) or jobs == 0:
        raise InputError(f"jobs must be a number of processes, or -1 for every core; got {jobs!r}.")
    failures: list[Failure] = []
    with sole_writer(ledger.table):
        ledger.check_settings()
        todo = _interleaved(_unfinished(trials, ledger))
        on_draw = counter(progress, len(todo))
        if progress:
            progress(0, len(todo))
        if todo:
            with _workers(jobs, scheduler) as parallel, ledger.appending() as save:
                calls = (joblib.delayed(Trial.run)(trial.packed()) for trial in todo)
                for rows, failed in parallel(calls):
                    save(rows)
                    _warn_of_first_failures(failed, earlier=failures)
                    failures += failed
                    on_draw()
        return ledger.merge(), failures


def _warn_of_first_failures(failed: list[Failure], earlier: list[Failure]) -> None:
    """Tell at once, but only once for each learner."""
    for failure in failed:
        if not any(each.learner == failure.learner for each in earlier):
            _log.warning("%s\nThe run goes on.", failure)


def _unfinished(trials: list[Trial], ledger: Ledger) -> Iterator[Trial]:
    """The trials, with only those learners that have no row yet."""
    done = set(ledger.rows()[list(ledger.key)].itertuples(index=False, name=None))
    key_of = itemgetter(*ledger.key)
    for trial in trials:
        if left := [each for each in trial.learners if key_of(trial.label(each)) not in done]:
            yield trial._replace(learners=left)


def _interleaved(trials: Iterator[Trial]) -> list[Trial]:
    """Ten samplings of every point at a time, so that the time left can be told early."""
    return sorted(trials, key=lambda trial: trial.draw.sampling // 10)


@contextmanager
def _workers(jobs: int, scheduler: str | None) -> Iterator[joblib.Parallel]:
    if scheduler is None:
        # No rows are sent twice, so there is nothing to gain by sharing them through files.
        yield joblib.Parallel(jobs, return_as="generator_unordered", max_nbytes=None)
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
