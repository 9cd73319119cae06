"""A shortlist in plain words: warnings, what is known, what is assumed, and what to do next."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from pu_lib import Shortlist

from .cautions import about_the_model, cautions
from .run import Run
from .steps import Step, after_drawing, next_step
from .wording import (
    about,
    as_given,
    counted,
    estimate,
    number,
    percent,
    percent_range,
    roughly,
    series,
    times,
)

_LEADING_COLUMNS = 3
_USEFUL_LIFT = 2  # a list that may halve the work has not been shown to be poor


def findings(run: Run) -> list[str]:
    """The summary of `pu predict`, as lines, with an empty one between paragraphs."""
    parts = [on_the_list(run), on_the_count(run)]
    return _laid_out(cautions(run), [list(part) for part in parts], next_step(run))


def check_findings(
    result: Shortlist,
    drawn: np.ndarray,
    sheet: Path,
    arguments: Sequence[str],
    warnings: Sequence[str] = (),
    answers: str = "answer",
) -> list[str]:
    """The summary of `pu check`. ``drawn`` has the chances of the new rows, and NaN elsewhere."""
    n, earlier = int(np.sum(drawn > 0)), int(result.unanswered.sum())
    if n == result.unlabeled.sum() - earlier:
        lines = [f"Drew all of the {counted(n, 'row')} that could still be drawn."]
    else:
        lines = [
            f"Drew {number(n)} of the {number(result.unlabeled.sum())} unlabeled rows at random. "
            "Some look unlikely on purpose: they show what the ranking misses."
        ]
    if earlier:
        lines.append(f"Still unanswered from earlier draws: {counted(earlier, 'row')}.")
    task = [
        f"In {sheet}, look into each row that has a chance and no answer. Under {answers!r}, write "
        "1 if it is a positive and 0 if it is not.",
        "Answer them all: each blank widens the interval. You may sort the sheet, but leave the "
        "chances as they are.",
    ]
    warnings = [*about_the_model(result), *warnings]
    return _laid_out(warnings, [lines, task], after_drawing(sheet, arguments, answers), "")


def on_the_list(run: Run) -> Iterator[str]:
    """What is known of it. Only with checks does that include how many of its rows are real."""
    result, listing = run.result, run.listing
    if not len(listing.ranked):
        return
    kind = "unlabeled" if run.applied or np.isnan(result.answers).all() else "remaining"
    rows = counted(len(listing.ranked), f"{kind} row")
    if run.applied:
        rows += f" of {listing.table.path.name}"
    if not listing.k:
        yield f"Ranked the {rows}, and listed none."
        return
    yield f"Ranked the {rows}, and listed the top {number(listing.k)}{_rule(run)}."
    if result.basis == "checked":
        yield from _promise(run)
    elif result.k:
        yield from _evidence(run)
    if names := [repr(column.name) for column in listing.influences[:_LEADING_COLUMNS]]:
        yield f"What puts rows on the list is mostly {series(names)}."


def on_the_count(run: Run) -> Iterator[str]:
    """How many positives are hidden, what that rests on, and what follows from it."""
    result = run.result
    where = f" in {run.table.name}" if run.applied else ""
    if result.basis == "checked":
        yield from _checked_count(result, where)
        return
    if answered := np.sum(~np.isnan(result.answers)):
        finds = counted(result.found, "positive")
        yield f"Followed up so far: {counted(answered, 'row')}, with {finds}."
    left, most = result.hidden.value - result.found, result.hidden.high - result.found
    noun = "more positive" if answered else "positive"
    if run.blind:
        yield "The table cannot tell how many positives are hidden, or how many listed rows are real."
        return
    if run.at_best:
        yield (
            f"Hidden{where}: at most about {counted(left, noun)} like the known ones "
            f"({number(most)}, allowing for chance)."
        )
        yield "That is a ceiling: there may be far fewer, and it leaves out positives of other kinds."
    else:
        prior = as_given(result.model.prior_)
        yield f"Hidden{where}: {counted(left, noun)}, if the given prior of {prior} is right."
    if run.listing.k:
        yield from _promise(run)


def _rule(run: Run) -> str:
    goal = run.result.goal
    if goal.top is not None:
        return ", as asked" if goal.top == run.listing.k else ", which is all of them"
    if run.blind:
        return ", for what that is worth"
    if goal.gain and goal.cost:
        return f", where a gain of {as_given(goal.gain)} can repay a cost of {as_given(goal.cost)}"
    return f", the length with the best expected {run.metric}"


def _evidence(run: Run) -> Iterator[str]:
    """What the known positives show, whatever the number of hidden ones."""
    result = run.result
    recall, lift = result.recall, result.lift
    subject = "The list"
    if run.applied:
        subject = f"In {run.table.name}, the list by the same rule ({counted(result.k, 'row')})"
    elif not np.isnan(result.answers).all():
        subject = "With the rows already followed up, the list"
    known, interval = number(result.known.sum()), percent_range(recall.low, recall.high)
    positives = f"of the positives that are like the {known} known ones"
    if 0 < recall.value < 1:
        yield f"{subject} catches {about(recall.value)} {positives} (recall; 90% interval {interval})."
    else:
        yield f"{subject} catches {interval} {positives} (recall, as a 90% interval)."
    bounds = f"{times(lift.low)} to {times(lift.high)}"
    if lift.low > 1:
        yield (
            f"A listed row is {times(lift.value)} times as likely as a random row to be such a "
            f"positive ({bounds})."
        )
    elif lift.high > _USEFUL_LIFT:
        yield "The known positives are too few to measure how much so short a list beats chance."
    else:
        yield f"A listed row is hardly likelier than a random row to be one ({bounds} times)."


def _promise(run: Run) -> Iterator[str]:
    """What the list is worth, if the probabilities are right."""
    listing, goal = run.listing, run.result.goal
    real, k = listing.real, listing.k
    opening = {"ceiling": "At best, ", "given": "Then ", "checked": ""}[run.result.basis]
    start = f"{opening}{roughly(real)} of the {number(k)} listed rows".capitalize()
    if k == 1:
        yield f"The listed row is real with a probability of {run.hedge}{percent(real)}."
    elif run.at_best:
        yield f"{start} will be such positives (precision at best {percent(real / k)})."
    else:
        yield f"{start} will be real (precision {percent(real / k)})."
    if run.result.basis == "checked" and real:
        recall = real / run.to_find
        lift = recall * len(listing.ranked) / k
        yield (
            f"The list catches {about(recall)} of the positives still to find (recall), and a "
            f"listed row is {times(lift)} times as likely as a random row to be one."
        )
    if goal.gain and goal.cost:
        profit, costs = estimate(run.profit(k, real)), estimate(k * goal.cost)
        line = f"Expected profit: {run.hedge}{profit}, after costs of {costs}."
        if run.at_best:
            line += (
                f" It is a loss if under {100 * goal.cost / goal.gain:.2g}% of the list is real."
            )
        yield line


def _checked_count(result: Shortlist, where: str) -> Iterator[str]:
    value, low, high = result.hidden
    if round(low) == round(high):
        yield f"Hidden{where}: {counted(value, 'positive')}, by {counted(result.checked, 'check')}."
    elif not result.found:
        yield (
            f"Hidden{where}: {number(low)} to {number(high)} positives (90% interval), by "
            f"{counted(result.checked, 'random check')} that found none."
        )
    else:
        yield (
            f"Hidden{where}: about {counted(value, 'positive')} (90% interval {number(low)} to "
            f"{number(high)}), by {counted(result.checked, 'random check')}. "
            "That rests on no assumption about the known positives."
        )
    if result.found and result.unlabeled.any():
        left = number(round(value) - result.found)
        yield f"Found so far: {number(result.found)}. Still to find: about {left}."
    if result.model.prior is not None:
        yield "The checks take the place of the given prior."
    if result.typical:
        yield "The known positives were typical: those that the checks found look like them."
    elif result.typical is None:
        yield "The checks found too few positives to tell whether the known ones were typical."


def _laid_out(
    warnings: Sequence[str], paragraphs: list[list[str]], step: Step, label: str = "Next: "
) -> list[str]:
    last = [label + step.text, *([f"  {step.command}"] if step.command else [])]
    paragraphs = [[f"Warning: {text}" for text in warnings], *paragraphs, last]
    return [line for lines in paragraphs if lines for line in ("", *lines)][1:]
