"""A shortlist, what is known of it, and the steps that can follow it."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ..decide.goal import Goal, ranks
from ..decide.metrics import MetricLike
from ..decide.rules import Decision
from ..errors import InputError
from ..learn.isotron import Link
from ..learn.pu_model import with_labelled
from ..theory.checks import as_generator, check_choice, check_count, check_fraction
from . import drawing, evidence
from .checks import Checks
from .intervals import Estimate
from .pu_classifier import PUClassifier
from .recalibration import with_total
from .stamps import MOST_ROUNDS, stamp

Basis = Literal["ceiling", "given", "checked"]
_FEWEST_CHECKS = 100  # a ceiling can be far too high, and then asks for too few


@dataclass(frozen=True)
class Selection:
    """What :meth:`Shortlist.apply` returns: a list of new rows.

    Attributes
    ----------
    probability : ndarray of shape (n_rows,)
        Each row's probability of being positive.
    selected : ndarray of bool of shape (n_rows,)
        Marks the list.
    rank : ndarray of int of shape (n_rows,)
        1 for the likeliest row.
    k : int
        How many rows are listed.
    utility : float
        The expected metric or profit, if the probabilities are right.

    Examples
    --------
    >>> import pandas as pd
    >>> from pu_lib import shortlist
    >>> X = pd.DataFrame({"colour": ["red"] * 250 + ["blue"] * 200 + ["green"] * 150})
    >>> result = shortlist(X, [1] * 100 + [0] * 500)
    >>> result.apply(pd.DataFrame({"colour": ["blue", "red"]})).selected.tolist()
    [False, True]
    """

    probability: np.ndarray
    selected: np.ndarray
    rank: np.ndarray
    k: int
    utility: float


@dataclass(frozen=True)
class Shortlist:
    """The result of :func:`~pu_lib.shortlist`.

    Attributes
    ----------
    probability : ndarray of shape (n_rows,)
        Each row's out-of-sample probability of being positive, or 1 or 0 if that is known.
    selected : ndarray of bool of shape (n_rows,)
        Marks the list, and the rows that are known or were found to be positive.
    unlabeled : ndarray of bool of shape (n_rows,)
        Marks the rows from which the list was chosen: those with neither a label nor an answer.
    known : ndarray of bool of shape (n_rows,)
        Marks the positives that ``y`` labels.
    answers, chances : ndarray of shape (n_rows,)
        As they were given, with NaN for the blanks and for rows that have a label.
    k : int
        How many rows are on the list.
    utility : float
        Its expected metric or profit, if the probabilities are right.
    basis : {"ceiling", "given", "checked"}
        What the count and the probabilities rest on: the known positives alone, a given prior, or
        random checks. Under a ceiling, the probabilities and the precision are *at best*.
    hidden : Estimate
        The positives among the rows that ``y`` leaves unlabeled, with those found included. From
        checks, a count and its 90% interval. From a prior, one number three times. A ceiling is the
        most positives *like the known ones* that there can be: ``high`` allows for its sampling
        error, and ``low`` is only what has been found.
    weak : bool
        Whether the features tell almost nothing. A ceiling is then far too high to decide by, so
        without checks, a prior or ``top``, the list stops at a tenth of the rows. Good features can
        look the same when most of the unlabeled rows are positive: give the prior, or draw checks.
        :class:`WeakEvidenceWarning` is another test, of whether the ranking beats chance at all.
    goal : Goal
        The rule that chose the list.
    model : PUClassifier
        Fitted. Score new rows through :meth:`apply`, which also corrects its probabilities.
    link : Link
        That correction.

    Examples
    --------
    Of 250 red rows, 100 are labelled. Only 75 of the other 150 are positive, which no table can
    show, and checks can.

    >>> import numpy as np
    >>> import pandas as pd
    >>> from pu_lib import shortlist
    >>> X = pd.DataFrame({"colour": ["red"] * 250 + ["blue"] * 200 + ["green"] * 150})
    >>> y, truth = np.arange(600) < 100, np.arange(600) < 175
    >>> result = shortlist(X, y)
    >>> result.k, result.basis, result.hidden.low
    (150, 'ceiling', 0.0)
    >>> chances = result.draw_checks(100)
    >>> answers = np.where(chances > 0, truth, np.nan)
    >>> checked = shortlist(X, y, answers=answers, chances=chances)
    >>> checked.basis, checked.hidden.low < 75 < checked.hidden.high < 100
    ('checked', True)
    """

    probability: np.ndarray
    selected: np.ndarray
    unlabeled: np.ndarray
    known: np.ndarray
    answers: np.ndarray
    chances: np.ndarray
    k: int
    utility: float
    basis: Basis
    hidden: Estimate
    weak: bool
    goal: Goal
    model: PUClassifier
    link: Link

    @property
    def listed(self) -> np.ndarray:
        """Marks the list, without the rows that are already known to be positive."""
        return self.selected & self.unlabeled

    @property
    def rank(self) -> np.ndarray:
        """1 for the likeliest row, and so on. NaN for the rows with a label or an answer."""
        rank = np.full(len(self.probability), np.nan)
        rank[self.unlabeled] = ranks(self.probability[self.unlabeled])
        return rank

    @property
    def metric(self) -> MetricLike:
        """The goal's metric."""
        return self.goal.metric

    @property
    def method(self) -> str:
        """The goal's method."""
        return self.goal.method

    @property
    def found(self) -> int:
        """How many rows have the answer 1."""
        return int(np.sum(self.answers == 1))

    @property
    def checked(self) -> int:
        """How many drawn rows have an answer."""
        return int(np.sum((self.chances > 0) & ~self.unlabeled))

    @property
    def unanswered(self) -> np.ndarray:
        """Marks the drawn rows with no answer. Each widens the interval of the count."""
        return (self.chances > 0) & self.unlabeled

    @property
    def recall(self) -> Estimate:
        """The share of the known positives that score high enough for the list.

        That is its recall of positives like them, and needs no prior. The 90% interval is the
        binomial one for half as many positives, since their scores are not independent and the
        hidden ones have luck of their own. Copies, or rows of one group, count once.
        """
        if not self.k:
            return Estimate(0.0, 0.0, 0.0)
        groups = self.model.groups_[self.known]
        return evidence.share_of_groups(self._above_the_cut()[self.known], groups)

    @property
    def lift(self) -> Estimate:
        """How many times likelier a listed row is than a random one to be like the known ones."""
        share = float(self._above_the_cut()[self.unlabeled | ~np.isnan(self.answers)].mean())
        return Estimate(*(recall / share if recall else 0.0 for recall in self.recall))

    @property
    def typical(self) -> bool | None:
        """Whether the positives that the checks found score like the known ones.

        None if there are no checks, or too few to tell.
        """
        scores, hits = self._scores(), (self.chances > 0) & (self.answers == 1)
        return evidence.are_alike(scores[self.known], scores[hits], 1 / self.chances[hits])

    def expected(self, metric: MetricLike) -> float:
        """Compute what the list can expect of another metric, if the probabilities are right.

        Parameters
        ----------
        metric : str, Metric or callable
            Such as "precision", "recall" or "f1"; see :func:`expected_utility`.

        Returns
        -------
        float
            Its expected value on the rows of ``unlabeled``. Under a ceiling, a best case.
        """
        return float(Goal(metric).utilities(self.probability[self.unlabeled])[self.k])

    def checks_needed(self, margin: float = 0.25) -> int:
        """Estimate how many more checks would pin the count down.

        Parameters
        ----------
        margin : float
            How far the 90% interval may reach on each side, as a share of the count.

        Returns
        -------
        int
            0 if it is that narrow already. Before any checks it takes the probabilities to be right,
            and fewer positives than they say will take more checks.
        """
        value, low, high = self.hidden
        wanted = check_fraction("margin", margin) * max(value, 1)
        if self.checked:
            # As in a plain sample, the variance of n checks among N rows goes as N/n − 1.
            left, excess = self.unlabeled.sum(), ((high - low) / 2 / wanted) ** 2
            needed = left * self.checked * (excess - 1) / max(left + self.checked * excess, 1)
        elif self.unlabeled.any():
            needed = drawing.checks_for(self.probability[self.unlabeled], wanted)
            needed = max(needed, _FEWEST_CHECKS)
        else:
            needed = 0
        return int(np.clip(10 * math.ceil(needed / 10), 0, self.unlabeled.sum()))

    def draw_checks(self, n: int, random_state: Any = 0) -> np.ndarray:
        """Draw rows to check at random, the likelier ones more often.

        Give their answers and these chances to :func:`shortlist`. For a further round, call this on
        the result, and join the chances with ``np.fmin(old, new)``.

        Parameters
        ----------
        n : int
            How many rows to draw, among those with no label, answer or chance. If fewer are left,
            all of them are drawn.
        random_state : int, Generator or None
            Seeds the draw. Each round draws afresh, even with the same seed.

        Returns
        -------
        ndarray of shape (n_rows,)
            Each newly drawn row's chance of being drawn, and NaN for the rest. Keep all the digits:
            the last three name the round, and show an edit.
        """
        rows = np.flatnonzero(self.unlabeled & ~self.unanswered)
        n = min(check_count("n", n), len(rows))
        earlier = Checks.read(self.answers, self.chances)
        number = earlier.rounds.max() + 1
        if not n:
            raise InputError("Every unlabeled row has been drawn or answered already.")
        if number > MOST_ROUNDS or (number > 1 and not earlier.stamped):
            raise InputError(
                f"A new round cannot follow chances of your own, or {MOST_ROUNDS} rounds. "
                "Clear the chances, keep the answers, and draw again."
            )
        rng = np.random.default_rng([as_generator(random_state).integers(2**63), number])
        drawn, blocks = drawing.draw(self.probability[rows], n, rng)
        chances = np.full(len(self.chances), np.nan)
        chances[rows[drawn]] = stamp(blocks, number)
        return chances

    def probability_of(self, X: Any, population: str = "unlabeled") -> np.ndarray:
        """Score new rows, on the same basis as ``probability``.

        Parameters
        ----------
        X : array, sparse matrix or data frame of shape (n_rows, n_features)
            Rows with the columns of the first table.
        population : {"unlabeled", "all"}
            What they are like: the first table's unlabeled rows, or all of it, as fresh rows are
            that nobody could have labelled.

        Returns
        -------
        ndarray of shape (n_rows,)
            Each row's probability of being positive.
        """
        check_choice("population", population, ("unlabeled", "all"))
        eta = self.link(self.model.predict_proba(X)[:, self.model.labels_.positive_index])
        if population == "unlabeled":
            return eta
        return with_labelled(eta, self.known.sum() / max(self.hidden.value, 1))

    def apply(self, X: Any, population: str = "unlabeled") -> Selection:
        """List new rows, by the same probabilities and the same goal.

        Parameters
        ----------
        X : array, sparse matrix or data frame of shape (n_rows, n_features)
            Rows with the columns of the first table.
        population : {"unlabeled", "all"}
            As in :meth:`probability_of`.

        Returns
        -------
        Selection
            Their probabilities, ranks and list.
        """
        eta = self.probability_of(X, population)
        decision = decide(self.goal, eta, self.basis, self.weak)
        return Selection(eta, decision.selected, ranks(eta), decision.k, decision.utility)

    def under(self, prior: float) -> Decision:
        """Decide again, with the odds of all the unlabeled rows scaled to meet another prior.

        The model is not refitted, so this can differ from :func:`shortlist` with that prior.

        Parameters
        ----------
        prior : float
            The share of positives to assume among the rows of ``unlabeled``.

        Returns
        -------
        Decision
            For those rows only, in their order.
        """
        eta = self.probability[self.unlabeled]
        total = check_fraction("prior", prior) * len(eta)
        return self.goal.decide(with_total(eta, total))

    def _scores(self) -> np.ndarray:
        return self.model.training_proba_[:, self.model.labels_.positive_index]

    def _above_the_cut(self) -> np.ndarray:
        """Each row's chance of being listed, were it unlabeled. Only part of a tie may fit."""
        eta, cut = self.link(self._scores()), self.probability[self.listed].min(initial=np.inf)
        tied = self.listed[self.unlabeled & (eta == cut)]
        return (eta > cut) + (eta == cut) * tied.sum() / max(len(tied), 1)


def decide(goal: Goal, eta: np.ndarray, basis: Basis, weak: bool) -> Decision:
    """The goal's list, cut short where a meaningless ceiling would make it long."""
    decision, tenth = goal.decide(eta), math.ceil(len(eta) / 10)
    if basis == "ceiling" and weak and goal.top is None and decision.k > tenth:
        return Decision(ranks(eta) <= tenth, tenth, float(goal.utilities(eta)[tenth]))
    return decision
