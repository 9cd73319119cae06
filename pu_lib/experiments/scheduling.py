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
from ..progress import Progress
from .ledger import Ledger
from .trials import Failure, Trial

_log = logging.getLogger(__name__)


def run_trials(
    trials: list[Trial], ledger: Ledger, jobs: int, scheduler: str | None, progress: Progress | None
) -> tuple[pd.DataFrame, list[Failure]]:
    """Do the work that the ledger lacks. Return all of its rows, and what failed."""
    if not isinstance(jobs, Integral) or jobs == 0:
        raise InputError(f"jobs must be a number of processes, or -1 for every core; got {jobs!r}.")
    report = progress or (lambda done, total: None)
    failures: dict[str, list[Failure]] = {}  # by learner

    with sole_writer(ledger.table):
        ledger.check_settings()
        todo = _interleaved(_unfinished(trials, ledger))
        report(0, len(todo))
        if todo:
            with _workers(jobs, scheduler) as parallel, ledger.appending() as save:
                results = parallel(joblib.delayed(Trial.run)(trial.packed()) for trial in todo)
                for count, (rows, failed) in enumerate(results, 1):
                    save(rows)
                    for failure in failed:
                        if failure.learner not in failures:  # tell at once, but only once
                            _log.warning("%s\nThe run goes on.", failure)
                        failures.setdefault(failure.learner, []).append(failure)
                    report(count, len(todo))
        return ledger.merge(), [failure for own in failures.values() for failure in own]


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
