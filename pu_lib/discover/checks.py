"""The rows that a user has looked at, and the count that follows from them with no model."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.isotonic import IsotonicRegression

from ..errors import InputError, RowError
from .intervals import Estimate, upper_limit
from .stamps import unstamp


def count_hidden(answers: ArrayLike, chances: ArrayLike) -> Estimate:
    """Count the positives among the unlabeled rows, from rows that were checked at random.

    Each drawn row stands for 1/chance rows (Horvitz and Thompson, 1952). That needs no model, and
    assumes only that the answers are right. Several rounds of :meth:`Shortlist.draw_checks` are
    averaged. A drawn row with no answer widens the interval by all that it could change.

    Parameters
    ----------
    answers : array-like of shape (n_rows,)
        1 or 0 for each row that was looked at, and NaN for the rest. A row with an answer but no
        chance was followed up by choice, and counts as itself. If any were followed up *after* a
        draw, pass exactly the unlabeled rows, so that they are not also counted through the draw.
    chances : array-like of shape (n_rows,)
        Each drawn row's chance of being drawn, and NaN for the rest. They come from
        :meth:`Shortlist.draw_checks`, with all their digits, or from one random sample of your own.

    Returns
    -------
    Estimate
        The count, with the positives that were found included, and its 90% interval.

    Examples
    --------
    One row in 20 was drawn, and 10 of the 100 were positive. Three more were found by choice.

    >>> import numpy as np
    >>> answers = [1] * 10 + [0] * 90 + [1] * 3
    >>> chances = [0.05] * 100 + [np.nan] * 3
    >>> round(count_hidden(answers, chances).value)
    203
    """
    checks = Checks.read(answers, chances)
    if not checks.checked.any():
        raise InputError("No row has both a chance and an answer, so there is nothing to count by.")
    return checks.count()


@dataclass(frozen=True)
class Checks:
    """Answers and chances that have been found sound, with one entry for each row."""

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
        blank = np.full(len(known), np.nan)
        answers = _column("answers", blank if answers is None else answers, len(known))
        checks = cls.read(
            answers, _column("chances", blank if chances is None else chances, len(known))
        )
        _refuse("answers", known & (answers == 0), "is 0, but the row is a known positive.")
        _refuse(
            "answers",
            ~known & ~unlabeled & (answers == 1),
            "is 1, but the row is a known negative.",
        )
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

    def among(self, unlabeled: np.ndarray) -> Self:
        """The checks of these rows, for all of which every round must still account."""
        columns = self.answers, self.chances, self.blocks, self.rounds
        answers, chances, blocks, rounds = (column[unlabeled] for column in columns)
        checks = type(self)(answers, chances, blocks, rounds, self.stamped)
        left_out = len(answers) - checks._covered()
        wrong = (left_out < 0) | (left_out > checks.chosen.sum())
        if self.stamped and wrong.any():
            raise InputError(
                f"The chances of round {checks._numbers()[wrong][0]} account for "
                f"{checks._covered()[wrong][0]:,.0f} rows, but {len(answers):,} are unlabeled. Since "
                "the draw, a chance has been copied or deleted, or rows have been added, removed or "
                "relabelled. Undo that; or clear all the chances, keep the answers, and draw again."
            )
        return checks

    def count(self) -> Estimate:
        """A mean of the rounds' counts, each of them unbiased whatever came before it."""
        answers, blocks = self.answers[self.drawn], self.blocks[self.drawn]
        rates, blank = self._rates(), np.isnan(answers)
        shares, round_of = self._shares(), self._numbers().searchsorted(self.rounds[self.drawn])
        # A drawn row counts as itself in its own round and in the later ones.
        itself = shares[::-1].cumsum()[::-1][round_of]
        # In its own round it also stands in for the rest of its block, which is all the noise.
        others = shares[round_of] * (blocks - 1)
        variance = np.nansum(others * shares[round_of] * blocks * (answers - rates) ** 2)

        likely, least, most = np.where(blank, rates, answers), answers == 1, answers != 0
        counts = self._found_before() @ shares + [
            itself @ likely + others @ likely,
            itself @ least + others.sum() - upper_limit(~least, others, variance),
            itself @ most + upper_limit(most, others, variance),
        ]
        value, low, high = counts.clip(self.found, self._most())
        return Estimate(float(value), float(min(low, value)), float(max(high, value)))

    def _numbers(self) -> np.ndarray:
        return np.unique(self.rounds[self.drawn])

    def _shares(self) -> np.ndarray:
        """Each round's share of the checks."""
        return np.bincount(self.rounds, self.checked)[self._numbers()] / self.checked.sum()

    def _covered(self) -> np.ndarray:
        """For each round, the rows that it drew from and those that earlier rounds had drawn."""
        rounds, blocks = self.rounds[self.drawn], self.blocks[self.drawn]
        return np.array([blocks[rounds == r].sum() + np.sum(rounds < r) for r in self._numbers()])

    def _whole(self) -> bool:
        """Whether these are exactly the unlabeled rows that our draws were made for."""
        return self.stamped and 0 <= len(self.answers) - self._covered()[-1] <= self.chosen.sum()

    def _most(self) -> float:
        return np.sum(self.answers != 0) if self._whole() else np.inf

    def _found_before(self) -> np.ndarray:
        """The positives found by choice before each round: likeliest, fewest and most.

        Those found later are in the round's blocks, and must not be counted twice. The blocks tell
        how many rows came before, but not which.
        """
        chosen, positive = self.chosen.sum(), np.sum(self.answers[self.chosen])
        size = len(self.answers) if self._whole() else self._covered()[-1] + chosen
        before = (size - self._covered()).clip(0, chosen)
        fewest = (before - (chosen - positive)).clip(0)
        return np.array([before * positive / max(chosen, 1), fewest, before.clip(0, positive)])

    def _rates(self) -> np.ndarray:
        """For each drawn row, the share of positives among checks of about the same chance."""
        curve = IsotonicRegression(increasing=False, out_of_bounds="clip")
        curve.fit(self.blocks[self.checked], self.answers[self.checked])
        return curve.predict(self.blocks[self.drawn])


def _refuse(column: str, bad: np.ndarray, problem: str) -> None:
    if bad.any():
        raise RowError(column, int(bad.argmax()), problem)


def _column(name: str, values: ArrayLike, length: int) -> np.ndarray:
    """As floats, with NaN for every kind of blank."""
    if np.shape(values) != (length,):
        raise InputError(
            f"{name} must have one value for each of the {length:,} rows, but has shape {np.shape(values)}."
        )
    cells = pd.Series(np.asarray(values))
    numbers = pd.to_numeric(cells, errors="coerce")
    _refuse(name, (numbers.isna() & cells.notna()).to_numpy(), "is neither a number nor blank.")
    return numbers.to_numpy(float, na_value=np.nan, copy=True)
