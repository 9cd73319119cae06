"""One draw's work: train each learner on the same samples, and test it."""

import traceback
from collections import Counter
from collections.abc import Sequence
from copy import deepcopy
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import clone
from threadpoolctl import ThreadpoolController

from ..learn.settings import set_everywhere
from ..theory.risks import SAMPLES
from .pool import Pool
from .sampling import GAUSSIANS, Draw, Samples, Source

REVISION = 1  # raise it whenever a change to the code changes the rows


class Learner(NamedTuple):
    name: str
    risk: str
    model: Any

    def fit(self, draw: Draw, samples: Samples) -> Any:
        """A copy of the model, trained on the samples that its risk uses."""
        model = clone(self.model)
        settings = {"risk": self.risk, "prior": draw.prior, "random_state": draw.seed() % 2**32}
        set_everywhere(model, settings, overwrite=True)
        X, y = samples.training_set(self.risk)
        if self.risk != "pnu":  # some classifiers take no labels but 0 and 1
            y = (y == SAMPLES[self.risk][0]).astype(int)
        model.fit(X, y)
        return model


class Failure(NamedTuple):
    """It holds text, since not every exception can be sent back from a worker."""

    learner: str
    draw: Draw
    cause: str
    traceback: str

    def __str__(self) -> str:
        return f"The learner {self.learner!r} failed on {self.draw}: {self.cause}"


class LearnerError(RuntimeError):
    """A learner failed on some draws of a comparison. All the other work was finished first.

    Parameters
    ----------
    failures : sequence
        One for each learner and draw that failed.
    rows : DataFrame, optional
        The rows that were finished.

    Attributes
    ----------
    failures : list
        Each has the ``learner``'s name, the ``draw``, the ``cause`` and its ``traceback``.
    rows : DataFrame
        The rows that were finished. They are in the run's folder too, if it has one.

    Examples
    --------
    Five folds need five negatives:

    >>> from pu_lib import LearnerError, RampClassifier, RampClassifierCV, compare_learners
    >>> learners = {"plain": ("pn", RampClassifier()), "tuned": ("pn", RampClassifierCV())}
    >>> try:
    ...     compare_learners(learners, ["banana"], [(0.5, 20, 3, 0)], samplings=2, jobs=1)
    ... except LearnerError as error:
    ...     print(error.failures[0].learner, error.rows["learner"].tolist())
    tuned ['plain', 'plain']
    """

    def __init__(self, failures: Sequence[Failure], rows: pd.DataFrame | None = None) -> None:
        super().__init__(failures)
        self.failures, self.rows = sorted(failures), rows
        self.add_note(f"\nThe first failure:\n{self.failures[0].traceback}")

    def __str__(self) -> str:
        counts = Counter(failure.learner for failure in self.failures)
        first = {failure.learner: failure for failure in reversed(self.failures)}
        lines = [f"{first[name]} (failed draws: {count})" for name, count in counts.items()]
        if self.rows is not None:
            lines.append(f"The {len(self.rows):,} finished rows are in this error's `rows`.")
        return "\n".join(lines)


class Trial(NamedTuple):
    """Some learners, to be trained and tested on one draw."""

    draw: Draw
    source: Source | Samples
    learners: Sequence[Learner]
    keep: Sequence[str]  # the fitted attributes that a row records

    def label(self, learner: Learner) -> dict[str, Any]:
        """The cells that say whose row it is."""
        return self.draw._asdict() | {"learner": learner.name, "risk": learner.risk}

    def samples(self) -> Samples:
        return self.source if isinstance(self.source, Samples) else self.draw.samples(self.source)

    def packed(self) -> Self:
        """Ready to send: a worker gets the rows of its draw, and not all of a user's table."""
        return self._replace(source=self.samples()) if isinstance(self.source, Pool) else self

    def run(self) -> tuple[list[dict[str, Any]], list[Failure]]:
        samples = self.samples()
        rows, failures = [], []
        with _threads().limit(limits=1):  # the matrices are small, and rounding stays the same
            for learner in self.learners:
                try:
                    rows.append(self._row(learner, samples))
                except Exception as error:
                    cause = f"{type(error).__name__}: {error}"
                    failures.append(Failure(learner.name, self.draw, cause, traceback.format_exc()))
        return rows, failures

    def _row(self, learner: Learner, samples: Samples) -> dict[str, Any]:
        if self.source != GAUSSIANS:  # whose test rows are read-only
            samples = deepcopy(samples)  # or a step that works in place would spoil the next test
        model = learner.fit(self.draw, samples)
        error = round(misclassification_rate(model, samples, self.draw.prior), 6)
        kept = {column_of(name): _fitted(model, name) for name in self.keep}
        return self.label(learner) | {"error": error} | kept


def column_of(attribute: str) -> str:
    return attribute.removesuffix("_")


def misclassification_rate(model: Any, samples: Samples, prior: float) -> float:
    """The test error with the two classes weighted to the prior, whatever their shares."""
    found = _selected(model, samples.test_positive)
    wrong = _selected(model, samples.test_negative)
    missed, false_alarms = found.size - np.count_nonzero(found), np.count_nonzero(wrong)
    return float(prior * missed / found.size + (1 - prior) * false_alarms / wrong.size)


def _selected(model: Any, X: Any) -> np.ndarray:
    """Which rows the model calls positive: it answers with the greater of its classes."""
    answers = np.asarray(model.predict(X))
    if answers.size != X.shape[0]:
        raise ValueError(f"predict gave shape {answers.shape} for {X.shape[0]} rows.")
    if answers.dtype == bool:
        return answers
    if not ((answers == 1) | (answers == 0) | (answers == -1)).all():
        raise ValueError("predict must give labels, 1 for a positive and 0 or -1 for a negative.")
    return answers == max(getattr(model, "classes_", [1]))


def _fitted(model: Any, name: str) -> float | bool | None:
    """A fitted number: the model's own, or else that of a search's choice or a pipeline's end."""
    if hasattr(model, name):
        value = getattr(model, name)
        if value is None or isinstance(value, bool):
            return value
        if np.size(value) != 1:
            raise ValueError(f"keep takes single numbers, but {name} has shape {np.shape(value)}.")
        return np.asarray(value, float).item()
    if hasattr(model, "best_estimator_"):
        return _fitted(model.best_estimator_, name)
    return _fitted(model[-1], name) if hasattr(model, "steps") else None


@cache
def _threads() -> ThreadpoolController:
    return ThreadpoolController()
