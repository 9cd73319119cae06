"""The rows that a user has looked at: their answers and chances, read and found sound."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..errors import InputError, RowError
from .stamps import unstamp


@dataclass(frozen=True)
class Checks:
    """Each array has one entry for each row, and NaN for a blank."""

    answers: np.ndarray
    chances: np.ndarray
    blocks: np.ndarray  # how many rows each drawn row stands for
    rounds: np.ndarray  # from 1; 0 for a row that was not drawn
    stamped: bool  # whether draw_checks made the chances

    @classmethod
    def read(cls, answers: ArrayLike, chances: ArrayLike) -> Self:
        answers = _column("answers", answers, np.size(answers))
        chances = _column("chances", chances, len(answers))
        drawn = ~np.isnan(chances)
        _refuse("answers", ~np.isnan(answers) & ~np.isin(answers, (0, 1)), "is not 1, 0 or blank.")
        _refuse("chances", (chances <= 0) | (chances > 1), "is not above 0 and at most 1.")
        blocks, rounds = unstamp(chances)
        if not rounds.any():  # the user's own sample
            return cls(answers, chances, 1 / chances, drawn.astype(int), False)
        _refuse("chances", drawn & (rounds == 0), "has been edited or rounded since it was drawn.")
        return cls(answers, chances, blocks, rounds, True)

    @classmethod
    def for_table(
        cls,
        answers: ArrayLike | None,
        chances: ArrayLike | None,
        known: np.ndarray,
        unlabeled: np.ndarray,
    ) -> Self:
        """Read them beside the labels, and drop the answers that only repeat a label."""
        n, negative = len(known), ~known & ~unlabeled
        answers = np.full(n, np.nan) if answers is None else _column("answers", answers, n)
        checks = cls.read(answers, np.full(n, np.nan) if chances is None else chances)
        _refuse("answers", known & (answers == 0), "is 0, but the row is a known positive.")
        _refuse("answers", negative & (answers == 1), "is 1, but the row is a known negative.")
        _refuse(
            "chances",
            ~unlabeled & checks.drawn,
            "belongs to a row that now has a label. Record what was found only in the answers.",
        )
        return replace(checks, answers=np.where(unlabeled, answers, np.nan))

    @property
    def answered(self) -> np.ndarray:
        return ~np.isnan(self.answers)

    @property
    def drawn(self) -> np.ndarray:
        return self.rounds > 0

    @property
    def checked(self) -> np.ndarray:
        return self.drawn & self.answered

    @property
    def chosen(self) -> np.ndarray:
        """The rows that were followed up by choice."""
        return ~self.drawn & self.answered

    @property
    def found(self) -> int:
        return int(np.sum(self.answers == 1))

    @property
    def possible(self) -> int:
        """The most positives that the answers leave room for."""
        return int(np.sum(self.answers != 0))

    @property
    def covered(self) -> np.ndarray:
        """For each round, the rows that it drew from and those that earlier rounds had drawn."""
        rounds, blocks = self.rounds[self.drawn], self.blocks[self.drawn]
        return np.array([blocks[rounds == r].sum() + np.sum(rounds < r) for r in np.unique(rounds)])

    @property
    def complete(self) -> bool:
        """Whether these are exactly the rows that our draws were made for."""
        return self.stamped and not self._astray().any()

    def among(self, unlabeled: np.ndarray) -> Self:
        """The checks of these rows, for all of which every round of ours must still account."""
        columns = self.answers, self.chances, self.blocks, self.rounds
        answers, chances, blocks, rounds = (column[unlabeled] for column in columns)
        checks = type(self)(answers, chances, blocks, rounds, self.stamped)
        if checks.stamped and not checks.complete:
            raise InputError(
                f"A round's chances account for {checks.covered[checks._astray()][0]:,.0f} rows, "
                f"but {len(answers):,} are unlabeled. Since the draw, a chance has been copied or "
                "deleted, or rows have been added, removed or relabelled. Undo that; or clear all "
                "the chances, keep the answers, and draw again."
            )
        return checks

    def _astray(self) -> np.ndarray:
        """Mark the rounds that do not add up: a round can only have left out the chosen rows."""
        left_out = len(self.answers) - self.covered
        return (left_out < 0) | (left_out > self.chosen.sum())


def _refuse(column: str, bad: np.ndarray, problem: str) -> None:
    if bad.any():
        raise RowError(column, int(bad.argmax()), problem)


def _column(name: str, values: ArrayLike, length: int) -> np.ndarray:
    """As floats, with NaN for every kind of blank."""
    if np.shape(values) != (length,):
        raise InputError(
            f"{name} must have one value for each of the {length:,} rows, "
            f"but has shape {np.shape(values)}."
        )
    cells = pd.Series(np.asarray(values))
    numbers = pd.to_numeric(cells, errors="coerce")
    _refuse(name, (numbers.isna() & cells.notna()).to_numpy(), "is neither a number nor blank.")
    return numbers.to_numpy(float, na_value=np.nan, copy=True)
