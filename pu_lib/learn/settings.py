"""Setting a parameter wherever it is: in a pipeline's steps, a grid's models, or a splitter."""

from collections.abc import Mapping
from typing import Any

from sklearn.frozen import FrozenEstimator


def set_everywhere(value: Any, settings: Mapping[str, Any], overwrite: bool) -> None:
    """Without ``overwrite``, only the parameters that are None are set."""
    if isinstance(value, type | FrozenEstimator):  # a frozen model is the user's own, not a copy
        return
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            set_everywhere(item, settings, overwrite)
    elif hasattr(value, "get_params"):
        parameters = value.get_params(deep=False)
        set_everywhere(parameters, settings, overwrite)
        open_to_change = [name for name, old in parameters.items() if overwrite or old is None]
        if own := {name: settings[name] for name in open_to_change if name in settings}:
            value.set_params(**own)
    elif _is_splitter(value) and (overwrite or value.random_state is None):
        value.random_state = settings["random_state"]


def _is_splitter(value: Any) -> bool:
    return hasattr(value, "split") and hasattr(value, "random_state")
