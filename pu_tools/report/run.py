"""All that the summary and the page are written from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pu_lib import Shortlist

from .listing import Listing


@dataclass(frozen=True)
class Run:
    result: Shortlist
    listing: Listing  # of the rows that were written
    table: Path  # that the model learnt from
    applied: bool = False  # whether the listing is of another table
    label: str | None = None  # the column that marks the known positives
    arguments: Sequence[str] = ()  # with which another command reads the table as this one did
    notes: Sequence[str] = ()  # on how it was read
    warnings: Sequence[str] = ()
    prefix: str = ""  # of the added columns
    answers: str | None = None  # the column

    @property
    def at_best(self) -> bool:
        """Whether the probabilities are only a ceiling."""
        return self.result.basis == "ceiling"

    @property
    def hedge(self) -> str:
        """The words to put before a figure that is made from the probabilities."""
        return "at best " if self.at_best else ""

    @property
    def blind(self) -> bool:
        """Whether that ceiling is so loose that no figure made from it is worth showing."""
        return self.at_best and self.result.weak

    @property
    def to_find(self) -> float:
        """How many positives there are among the listing's ranked rows."""
        by_count = self.result.hidden.value - self.result.found
        if self.applied or by_count <= self.listing.real:  # a count from few checks can fall short
            return float(self.listing.ranked.sum())
        return by_count

    @property
    def metric(self) -> str:
        name = str(self.result.goal.metric).lower()
        return name.upper() if name.startswith("f") else name

    def profit(self, rows: int, real: float) -> float:
        goal = self.result.goal
        return real * (goal.gain or 0) - rows * (goal.cost or 0)
