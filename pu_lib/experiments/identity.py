"""Describing learners and data in words that are the same in any process, on any machine."""

import hashlib
import inspect
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .sampling import Source
from .trials import Learner

# Each draw sets the first three, and the others do not change a result.
_IGNORED = {"risk", "prior", "random_state", "n_jobs", "verbose", "memory", "pre_dispatch"}


def describe_learner(learner: Learner) -> dict[str, Any]:
    """Its parameters at every depth: those chosen, scikit-learn's defaults, and other defaults."""
    description = {"chosen": {"risk": learner.risk}, "defaults": {}, "sklearn": {}}
    for path, value, kind in _parameters("", learner.model):
        description[kind][path] = value
    return description


def is_learner_description(stored: Any) -> bool:
    match stored:
        case {"chosen": {"class": _}, "defaults": dict()}:
            return isinstance(stored.get("sklearn", {}), dict)
    return False


def learner_differences(theirs: dict[str, Any], ours: dict[str, Any]) -> list[str]:
    """Upgrades add, drop and respell defaults. So one that was left alone is a difference only if
    both sides have it, and it is not scikit-learn's, whose version the folder records.
    """
    then, now = (d.get("sklearn", {}) | d["defaults"] | d["chosen"] for d in (theirs, ours))
    compared = {*theirs["chosen"], *ours["chosen"], *(ours["defaults"].keys() & then.keys())}
    paths = [path for path in then | now if path in compared]
    if then["class"] != now["class"]:  # which says it all
        paths = ["class"]
    return [
        f"{path} was {then.get(path, 'not set')} and is {now.get(path, 'not set')}"
        for path in paths
        if then.get(path) != now.get(path)
    ]


def describe_source(source: Source) -> str:
    if isinstance(source, str):
        return f"the library's {source}"
    return (
        f"{len(source.positive)} rows (X {_digest(source.X)}) "
        f"with {source.positive.sum()} positives (y {_digest(source.positive)})"
    )


def _parameters(prefix: str, model: Any) -> Iterator[tuple[str, str, str]]:
    """The path, the value and the kind of each, for a model and the models inside it."""
    yield f"{prefix}class", type(model).__name__, "chosen"
    left_alone = "sklearn" if type(model).__module__.startswith("sklearn.") else "defaults"
    signature = inspect.signature(type(model)).parameters
    for name, value in model.get_params(deep=False).items():
        if name in _IGNORED:
            continue
        if _is_model(value):
            yield from _parameters(f"{prefix}{name}__", value)
        elif _is_steps(value):
            yield prefix + name, _words([(step[0], *step[2:]) for step in value]), "chosen"
            for step in value:
                yield from _parameters(f"{prefix}{step[0]}__", step[1])
        else:
            words = _words(value)
            is_default = name in signature and words == _words(signature[name].default)
            yield prefix + name, words, left_alone if is_default else "chosen"


def _is_model(value: Any) -> bool:
    return hasattr(value, "get_params") and not isinstance(value, type)


def _is_steps(value: Any) -> bool:
    """Whether it is a list of (name, model, ...), as in a pipeline."""
    return (
        isinstance(value, list)
        and bool(value)
        and all(isinstance(step, tuple) and len(step) > 1 and _is_model(step[1]) for step in value)
    )


def _words(value: Any, within: tuple[int, ...] = ()) -> str:
    """Like ``repr``, but whole, and with no address, module or order of hashing in it."""
    if id(value) in within:
        return "..."
    words = partial(_words, within=(*within, id(value)))
    match value:
        case np.generic():
            return words(value.item())
        case None | str() | bytes() | Real():
            return repr(value)
        case list() | tuple() | range():
            return f"[{', '.join(map(words, value))}]"
        case np.ndarray() | pd.Series() | pd.DataFrame() | sparse.sparray() | sparse.spmatrix():
            return f"table {_digest(value)}"
        case set() | frozenset():
            return _in_braces(map(words, value))
        case Mapping():
            return _in_braces(f"{words(key)}: {words(item)}" for key, item in value.items())
        case partial():
            return f"partial{words([value.func, value.args, value.keywords])}"
    if inspect.isfunction(value):
        return _function_in_words(value, words)
    if inspect.iscode(value):  # a lambda has no name to go by
        body = words([value.co_code, value.co_consts, value.co_names])
        return f"lambda {_hash(body.encode())}"
    if inspect.ismethod(value):
        return f"{words(value.__self__)}.{value.__name__}"
    if hasattr(value, "__name__"):  # a class, a module or a compiled function
        return value.__name__
    return _object_in_words(value, words)


def _in_braces(items: Iterable[str]) -> str:
    return "{" + ", ".join(sorted(items)) + "}"


def _function_in_words(function: Any, words: Callable[[Any], str]) -> str:
    """Its name. One that is made anew at each call is also known by the values that it holds."""
    name = words(function.__code__) if function.__name__ == "<lambda>" else function.__name__
    held = [*(function.__defaults__ or ()), *inspect.getclosurevars(function).nonlocals.values()]
    is_local = "<" in function.__qualname__  # as in <lambda> and <locals>
    return name + words(held) if is_local and held else name


def _object_in_words(value: Any, words: Callable[[Any], str]) -> str:
    state = value.get_params(deep=False) if _is_model(value) else getattr(value, "__dict__", None)
    if state is None:
        return repr(value).split(" at 0x")[0]
    if _is_model(value) or hasattr(value, "split"):  # each draw seeds a splitter too
        state = {name: item for name, item in state.items() if name not in _IGNORED}
    return type(value).__name__ + words(state)


def _digest(X: Any) -> str:
    """A hash of a table's values and column names, whatever their layout in memory."""
    if sparse.issparse(X):
        cells = sparse.coo_array(X, copy=True)
        cells.sum_duplicates()
        triplets = np.column_stack([*cells.coords, cells.data])
        return _hash(f"{X.shape}{_digest(triplets)}".encode())
    if isinstance(X, np.ndarray) and X.ndim != 2:
        X = X.reshape(len(np.atleast_1d(X)), -1)
    columns = [(str(name), _hash(_bytes(cells))) for name, cells in pd.DataFrame(X).items()]
    return _hash(json.dumps(columns).encode())


def _bytes(column: pd.Series) -> bytes:
    if column.dtype.kind in "biuf":
        values = column.to_numpy("<f8", na_value=np.nan)
        return np.where(np.isnan(values), np.nan, values).tobytes()  # NaN has many spellings
    return json.dumps([None if pd.isna(cell) is True else str(cell) for cell in column]).encode()


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
