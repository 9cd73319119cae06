"""Finding a PU model inside any wrapper, without knowing the wrapper's kind.

scikit-learn's wrappers pass on no tag or attribute of ours, and a user's own passes on nothing.
But every wrapper must *keep* the model, so following its references finds it. And a wrapper
changes the model's probabilities or it does not, so one call of ``predict_proba`` tells which.
"""

import gc
from contextvars import ContextVar
from logging import Logger
from types import FrameType, FunctionType, ModuleType
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from .base import BinaryClassifier

_SHARED = type, ModuleType, FrameType, Logger  # these lead out to the whole program
_answers: ContextVar[list[tuple[Any, np.ndarray]] | None] = ContextVar("answers", default=None)


def estimators_in(wrapper: Any) -> list[Any]:
    """Every estimator that ``wrapper`` keeps, however deep, fitted or not, itself included."""
    seen, waiting = {}, [wrapper]
    while waiting:
        part = waiting.pop()
        if id(part) not in seen and not isinstance(part, _SHARED):
            seen[id(part)] = part
            waiting.extend(_kept_by(part))
    return [part for part in seen.values() if isinstance(part, BaseEstimator)]


def holds_pu_model(wrapper: Any) -> bool:
    """Whether ``wrapper`` is, or keeps, a model whose ``y`` marks unlabeled rows."""
    return any(
        isinstance(model, BinaryClassifier) and model.takes_unlabeled
        for model in estimators_in(wrapper)
    )


def announce(model: Any, probabilities: np.ndarray) -> None:
    """A PU model tells :func:`source_of_probabilities` what it answered, if that is asking."""
    if (answers := _answers.get()) is not None:
        answers.append((model, probabilities.copy()))


def source_of_probabilities(wrapper: Any, X: Any) -> Any:
    """The PU model whose probabilities of ``X`` the wrapper returns unchanged, or None."""
    answers: list[tuple[Any, np.ndarray]] = []
    token = _answers.set(answers)
    try:
        returned = wrapper.predict_proba(X)
    finally:
        _answers.reset(token)
    return next((model for model, answer in answers if np.array_equal(answer, returned)), None)


def _kept_by(part: Any) -> list[Any]:
    if isinstance(part, FunctionType):  # what it closes over, and not its module's globals
        return [part.__closure__, part.__defaults__]
    if isinstance(part, np.ndarray):  # arrays do not report to the garbage collector
        return list(part.flat) if part.dtype == object else []
    return gc.get_referents(part)
