"""Comparing any classifiers on the same draws, from any data sets."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from sklearn.base import clone

from ..errors import InputError
from ..progress import Progress
from ..theory.checks import check_choice, check_count
from ..theory.risks import SAMPLE_NAMES, SAMPLES, N, P, U
from .comparison_store import COLUMNS, ComparisonStore
from .sampling import Design, Draw, Source, as_source, check_design
from .scheduling import run_trials
from .trials import Learner, LearnerError, Trial, column_of


def compare_learners(
    learners: Mapping[str, tuple[str, Any]],
    datasets: Iterable[str] | Mapping[str, Any],
    designs: Iterable[Design] | Mapping[str, Iterable[Design]],
    samplings: int = 100,
    out: str | Path | None = None,
    jobs: int = -1,
    scheduler: str | None = None,
    *,
    keep: Sequence[str] = (),
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Train classifiers on the same draws of P, N and U, and measure their test errors.

    A draw is seeded by its data set's name, its design and its number. So the rows are the same
    however the work is shared out, stopped or resumed.

    Parameters
    ----------
    learners : dict
        ``{name: (risk, classifier)}``. The risk, "pn", "pu", "nu" or "pnu", says which samples
        the classifier gets. Its ``y`` is 1 for the positive side and 0 for the other; for "pnu",
        +1 for P, −1 for N and 0 for U. For each draw it is cloned, and its ``risk``, ``prior``
        and ``random_state`` are set if it has them, inside a pipeline or a search too.
    datasets : list of str, or dict
        Names that :func:`draw_samples` knows, or ``{name: (X, y)}`` with the true labels in
        ``y``. A value of the dict may be such a name too.
    designs : list of (prior, n_p, n_n, n_u), or dict
        Each is run on every data set. ``{name: designs}`` gives each data set its own.
    samplings : int
        The number of draws of each design.
    out : str or Path, optional
        A folder in which each draw is saved as it ends. A later call does only the work that the
        folder lacks, so it may add designs or samplings. Other learners or data are refused.
        Without it, a run that is stopped keeps nothing.
    jobs : int
        Local processes; −1 uses every core.
    scheduler : str, optional
        The address of a Dask scheduler, to use in place of local processes.
    keep : sequence of str
        Fitted numbers to record. ``["lam_"]`` adds the column ``lam``, which is empty for a
        learner without it.
    progress : callable, optional
        Told how many of this call's draws are done, and how many there are.

    Returns
    -------
    DataFrame
        One row for each draw and learner, in the order given. ``dataset``, ``prior``, ``n_p``,
        ``n_n``, ``n_u`` and ``sampling`` name the draw. Then come ``learner``, ``risk`` and
        ``error``: the share of test rows that ``predict`` gets wrong, with the classes weighted
        to the prior.

    Raises
    ------
    LearnerError
        If a learner failed on any draw. All else is finished first, and the error holds the rows.

    Examples
    --------
    Taking the unlabeled rows as negatives costs much when most of them are positive:

    >>> from sklearn.linear_model import LogisticRegression
    >>> from pu_lib import RampClassifier, compare_learners
    >>> learners = {"ramp": ("pu", RampClassifier()), "naive": ("pu", LogisticRegression())}
    >>> rows = compare_learners(learners, ["twonorm"], [(0.6, 50, 0, 300)], samplings=5, jobs=1)
    >>> rows.groupby("learner")["error"].mean().round(1).to_dict()
    {'naive': 0.6, 'ramp': 0.2}
    """
    entrants, sources, keep = _learners(learners), _sources(datasets), _attributes(keep)
    samplings = check_count("samplings", samplings)
    draws = [
        Draw(name, *design, sampling)
        for name, own in _designs(designs, sources).items()
        for design in own
        for sampling in range(samplings)
    ]
    for draw in draws:  # refuse before any long work
        _check_possible(draw, sources[draw.dataset], entrants)
    trials = [Trial(draw, sources[draw.dataset], entrants, keep) for draw in draws]

    with TemporaryDirectory() if out is None else nullcontext(out) as folder:
        store = ComparisonStore.of(Path(folder), entrants, sources, keep)
        saved, failures = run_trials(trials, store, jobs, scheduler, progress)
    asked = pd.DataFrame([trial.label(each) for trial in trials for each in entrants])
    rows = asked.merge(saved)
    if failures:
        raise LearnerError(failures, rows)
    return rows


def _learners(learners: Any) -> list[Learner]:
    if not (isinstance(learners, Mapping) and learners):
        raise InputError("learners must be a dict {name: (risk, classifier)}, and not empty.")
    return [_learner(_name("learner", name), pair) for name, pair in learners.items()]


def _learner(name: str, pair: Any) -> Learner:
    if not (isinstance(pair, tuple | list) and len(pair) == 2):
        raise InputError(f'The learner {name!r} must be a pair, such as ("pu", classifier).')
    risk, model = check_choice(f"The risk of {name!r}", pair[0], SAMPLES), pair[1]
    if not (hasattr(model, "fit") and hasattr(model, "predict")):
        raise InputError(f"The learner {name!r} needs a classifier, with fit and predict.")
    try:
        return Learner(name, risk, clone(model))
    except (TypeError, RuntimeError, AttributeError) as error:
        raise InputError(f"The learner {name!r} cannot be cloned: {error}") from None


def _sources(datasets: Any) -> dict[str, Source]:
    if isinstance(datasets, str):
        datasets = [datasets]
    if isinstance(datasets, Iterable) and not isinstance(datasets, Mapping):
        names = list(datasets)
        if all(isinstance(name, str) for name in names):
            datasets = {name: name for name in names}
    if not (isinstance(datasets, Mapping) and datasets):
        raise InputError("datasets must be a list of benchmarks' names, or a dict {name: (X, y)}.")
    return {_name("data set", name): as_source(data, name) for name, data in datasets.items()}


def _name(kind: str, name: Any) -> str:
    if not (isinstance(name, str) and name and name.isprintable()):
        raise InputError(f"The name of a {kind} must be a line of text, got {name!r}.")
    return str(name)


def _designs(designs: Any, sources: Mapping[str, Source]) -> dict[str, list[Design]]:
    """Each data set's designs."""
    if not isinstance(designs, Mapping):
        return dict.fromkeys(sources, _distinct(designs))
    for name in designs:
        check_choice("Each key of designs", name, sources)
    if not designs:
        raise InputError("designs is empty.")
    return {name: _distinct(designs[name]) for name in sources if name in designs}


def _distinct(designs: Any) -> list[Design]:
    try:
        checked = [check_design(*design) for design in designs]
    except TypeError:
        checked = []
    if not checked:
        raise InputError("designs must be a list of one or more (prior, n_p, n_n, n_u).")
    return list(dict.fromkeys(checked))


def _attributes(keep: Any) -> list[str]:
    names = sorted({keep} if isinstance(keep, str) else set(keep), key=str)
    for name in names:
        if not (isinstance(name, str) and name.endswith("_")) or column_of(name) in COLUMNS:
            raise InputError(
                'keep takes fitted attributes, such as "lam_", that are not named as one of '
                f"the table's own columns; got {name!r}."
            )
    return names


def _check_possible(draw: Draw, source: Source, learners: list[Learner]) -> None:
    sizes = {P: draw.n_p, N: draw.n_n, U: draw.n_u}
    for learner in learners:
        for sample in SAMPLES[learner.risk]:
            if not sizes[sample]:
                raise InputError(
                    f"The learner {learner.name!r} needs {SAMPLE_NAMES[sample]} rows, "
                    f"and the design {draw.design} has none."
                )
    try:
        draw.check_fits(source)
    except InputError as error:
        raise InputError(f"{error} The design {draw.design} asks for that.") from None
