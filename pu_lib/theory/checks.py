"""Argument checks, worded the same way throughout the library."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

from ..errors import InputError


def check_fraction(name: str, value: Any) -> float:
    """Return ``value`` if it lies strictly between 0 and 1."""
    if not (isinstance(value, Real) and 0 < float(value) < 1):
        raise InputError(f"{name} must lie strictly between 0 and 1, got {value!r}.")
    return float(value)


def check_positive(name: str, value: Any) -> float:
    """Return ``value`` if it is a finite number above 0."""
    if not (isinstance(value, Real) and 0 < float(value) < float("inf")):
        raise InputError(f"{name} must be a positive, finite number, got {value!r}.")
    return float(value)


def check_count(name: str, value: Any, least: int = 1) -> int:
    """Return ``value`` if it is a whole number from ``least``."""
    if not (isinstance(value, Integral) and int(value) >= least):
        raise InputError(f"{name} must be a whole number from {least}, got {value!r}.")
    return int(value)


def check_size(name: str, value: Any) -> float:
    """Return ``value`` if it can be a sample's size in a formula: any number from 1."""
    if not (isinstance(value, Real) and float(value) >= 1):
        raise InputError(f"{name} must be at least 1, got {value!r}.")
    return float(value)


def check_choice(name: str, value: Any, choices: Collection[str]) -> str:
    """Return ``value`` if it is one of ``choices``."""
    if not (isinstance(value, str) and value in choices):
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")
    return value


def as_numbers(name: str, values: Any) -> np.ndarray:
    """Return ``values`` as an array of floats, without a copy if they already are one."""
    try:
        return np.asarray(values, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers: {error}") from None


def as_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    """Return one finite weight from 0 up for each row. None gives them all 1."""
    if sample_weight is None:
        return np.ones(n_rows)
    weights = as_numbers("sample_weight", sample_weight)
    if weights.shape != (n_rows,):
        raise InputError(
            f"sample_weight needs one value a row, {n_rows} in all, but has shape {weights.shape}."
        )
    if (bad := np.flatnonzero(~np.isfinite(weights) | (weights < 0))).size:
        raise InputError(
            f"sample_weight must be finite and not negative, but is {weights[bad[0]]:g} "
            f"at position {bad[0]}."
        )
    return weights


def as_generator(random_state: Any) -> np.random.Generator:
    """Return a generator from a seed or another generator, or a fresh one for None."""
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError):
        raise InputError(
            f"random_state must be a whole number from 0, a generator or None; got {random_state!r}."
        ) from None


def check_labelled_sizes(n_p: float, n_n: float) -> None:
    if math.isinf(n_p) or math.isinf(n_n):
        raise InputError("n_p and n_n must be finite; only n_u may be infinite.")
