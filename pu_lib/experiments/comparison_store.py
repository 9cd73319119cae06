"""The stored results of :func:`compare_learners`, in format 2."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import pandas as pd

from .identity import describe_learner, describe_source, is_learner_description, learner_differences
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
    record = ComparisonStore(Path(folder), {"keep": []}).read_record()  # which names the columns
    return ComparisonStore(Path(folder), record["settings"]).rows()


class ComparisonStore(Ledger):
    """The files of one comparison. Its learners and data are settings, and its designs columns."""

    format = 2
    key = (*Draw._fields, "learner")

    def __init__(self, folder: Path, settings: dict[str, Any]) -> None:
        kept = [column_of(name) for name in settings["keep"]]
        super().__init__(folder, "comparison", settings, COLUMNS | dict.fromkeys(kept, float), kept)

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

    @staticmethod
    def understands(settings: dict[str, Any]) -> bool:
        match settings:
            case {"revision": _, "keep": list(keep), "datasets": dict(), "learners": dict(models)}:
                are_names = all(isinstance(name, str) for name in keep)
                return are_names and all(map(is_learner_description, models.values()))
        return False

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
            # One with no row may be mended. The folder's own settings name its columns.
            if changes and name in load_comparison(self.table.parent)["learner"].array:
                found.append(f"in the learner {name!r}, {', '.join(changes)}")
        return found
