"""The stored results of :func:`compare_learners`, in format 2."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import pandas as pd

from ..errors import InputError
from .identity import describe_learner, describe_source, learner_differences
from .ledger import Ledger
from .sampling import Draw, Source
from .trials import REVISION, Learner, column_of

COLUMNS = Draw.__annotations__ | {"learner": str, "risk": str, "error": float}


def load_comparison(folder: str | Path) -> pd.DataFrame:
    """Read the rows that :func:`compare_learners` saved, those of an unfinished run included.

    Parameters
    ----------
    folder : str or Path
        Its ``out``. Neither the learners nor the data are needed.

    Returns
    -------
    DataFrame
        Every row in the folder, sorted by draw and learner.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from pu_lib import RampClassifier, compare_learners, load_comparison
    >>> learners = {"ramp": ("pu", RampClassifier())}
    >>> with TemporaryDirectory() as folder:
    ...     for n_u in 50, 100:
    ...         _ = compare_learners(learners, ["banana"], [(0.5, 20, 0, n_u)], 2, folder, jobs=1)
    ...     load_comparison(folder)["n_u"].tolist()
    [50, 50, 100, 100]
    """
    settings = ComparisonStore(Path(folder), {"keep": []}).read_record()["settings"]
    return ComparisonStore(Path(folder), settings).rows()


class ComparisonStore(Ledger):
    format = 2
    key = (*Draw._fields, "learner")

    def __init__(self, folder: Path, settings: dict[str, Any]) -> None:
        super().__init__(folder, "comparison", settings)
        self.optional = [column_of(name) for name in settings["keep"]]
        self.types = COLUMNS | dict.fromkeys(self.optional, float)

    @classmethod
    def of(
        cls,
        folder: Path,
        learners: list[Learner],
        sources: Mapping[str, Source],
        keep: Sequence[str],
    ) -> Self:
        settings = {
            "revision": REVISION,
            "keep": list(keep),
            "datasets": {name: describe_source(source) for name, source in sources.items()},
            "learners": {learner.name: describe_learner(learner) for learner in learners},
        }
        return cls(folder, settings)

    def read_record(self) -> dict[str, Any]:
        record = super().read_record()
        match record["settings"]:
            case {
                "revision": _,
                "keep": list(keep),
                "datasets": dict(),
                "learners": dict(learners),
            }:
                if all(isinstance(name, str) for name in keep) and all(
                    map(_is_description, learners.values())
                ):
                    return record
        raise InputError(f"{self.record} is not a record of results.")

    def differences(self, theirs: dict[str, Any]) -> list[str]:
        ours = self.settings
        found = [
            f"{key} was {theirs[key]} and is {ours[key]}"
            for key in ("revision", "keep")
            if theirs[key] != ours[key]
        ]
        for kind in "datasets", "learners":
            if theirs[kind].keys() != ours[kind].keys():
                found.append(f"the {kind} were {list(theirs[kind])} and are {list(ours[kind])}")
        for name, now in ours["datasets"].items():
            if (then := theirs["datasets"].get(name, now)) != now:
                found.append(f"the data set {name!r} was {then} and is {now}")
        for name, now in ours["learners"].items():
            changes = learner_differences(theirs["learners"].get(name, now), now)
            if changes and name in self.rows()["learner"].array:  # one with no row may be mended
                found.append(f"in the learner {name!r}, {', '.join(changes)}")
        return found


def _is_description(learner: Any) -> bool:
    match learner:
        case {"chosen": {"class": _}, "defaults": dict()}:
            return True
    return False
