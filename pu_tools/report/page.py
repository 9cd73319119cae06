"""A shortlist as one self-contained HTML page, for a reader who did not run the command."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import jinja2
import numpy as np

from pu_lib import Shortlist

from .cautions import cautions
from .findings import on_the_count, on_the_list
from .listing import Listing, column_name
from .run import Run
from .steps import next_step
from .wording import counted, estimate, excerpt, number, percent, roughly, short_percent, times

_MOST_ROWS = 100  # a few printed pages; the file has them all
_MOST_COLUMNS = 10  # later ones have a few percent at most
_MOST_IDENTIFIERS = 2  # to fit a phone
_APART = 1.15  # a length that is closer to the list's says nothing new
_ROUND_LENGTHS = [digit * 10**power for power in range(8) for digit in (1, 2, 5)]


class Answer(NamedTuple):
    headline: str
    detail: str = ""


class Figure(NamedTuple):
    """A key number, with the words above and below it."""

    title: str
    value: str
    note: str
    qualifier: str = ""


class Row(NamedTuple):
    rank: int
    number: int  # in the user's file
    names: list[str]
    probability: float
    reasons: list[str]


class Length(NamedTuple):
    """What ``--top`` with so many rows would give."""

    rows: int
    real: float
    caught: float | None


def page(run: Run) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for write in number, counted, short_percent, estimate:
        environment.filters[write.__name__] = write
    listing = run.listing
    identifiers = listing.identifiers[:_MOST_IDENTIFIERS]
    return environment.get_template("page.html").render(
        run=run,
        listing=listing,
        answer=_answer(run),
        influences=listing.influences[:_MOST_COLUMNS],
        warnings=cautions(run),
        figures=list(_figures(run)) if listing.k and not run.blind else [],
        on_the_list=list(on_the_list(run)),
        on_the_count=list(on_the_count(run)),
        step=next_step(run),
        identifiers=[column_name(listing.table, column) for column in identifiers],
        rows=_rows(listing, list(identifiers)),
        lengths=[] if run.blind else _lengths(run),
    )


def _answer(run: Run) -> Answer:
    k, real = run.listing.k, run.listing.real
    if not len(run.listing.ranked):
        return Answer("Every row has a label or an answer")
    if run.blind:
        return Answer("These columns cannot tell which rows to follow up")
    if not k:
        return Answer("No row made the list")
    if k == 1:
        chance = f"Its probability of being real is {run.hedge}{percent(real)}."
        return Answer("One row made the list", chance)
    if run.at_best:
        return Answer(
            f"Start with these {number(k)} rows",
            f"They look most like the known cases. At best, {roughly(real)} of them will be "
            "real, and it may be far fewer.",
        )
    headline = f"{roughly(real)} of these {number(k)} rows will be real".capitalize()
    if run.result.basis == "given":
        headline += ", if the given prior is right"
    return Answer(headline)


def _figures(run: Run) -> Iterator[Figure]:
    result, k, real = run.result, run.listing.k, run.listing.real
    best = ", at best" if run.at_best else ""
    yield Figure("On the list", number(k), f"of {counted(len(run.listing.ranked), 'row')}")
    if result.basis == "checked" or run.applied or result.lift.low <= 1:
        yield Figure(f"Real{best}", number(real), f"{percent(real / k)} of the list", "about")
    else:
        recall = short_percent(result.recall.value)
        yield Figure("It catches", recall, "of positives like the known ones", "about")
        yield Figure("A listed row is", f"{times(result.lift.value)}×", "as likely as a random row")
    if result.goal.gain:
        yield Figure(f"Profit{best}", estimate(run.profit(k, real)), "after costs", "about")
    elif not run.applied:
        yield _hidden(result)


def _hidden(result: Shortlist) -> Figure:
    value, low, high = result.hidden
    if result.basis == "ceiling":
        return Figure(
            "Hidden, at most", number(value - result.found), "like the known ones", "about"
        )
    if result.basis == "given":
        return Figure("Hidden", number(value - result.found), "by the given prior")
    if not result.found:
        return Figure("Hidden", number(high), "the checks found none", "up to")
    note = f"{number(low)} to {number(high)}, with {number(result.found)} found so far"
    return Figure("Hidden", number(value), note, "about")


def _rows(listing: Listing, identifiers: list[int]) -> list[Row]:
    positions = list(islice(listing.why, _MOST_ROWS))
    table = listing.table.part(positions)
    names = [table.text(column).tolist() for column in identifiers]
    return [
        Row(
            int(listing.rank[position]),
            table.cells.index[i],
            [excerpt(cells[i]) for cells in names],
            listing.probability[position],
            list(listing.why[position].values()),
        )
        for i, position in enumerate(positions)
    ]


def _lengths(run: Run) -> list[Length]:
    """The list, among the three round lengths on either side of it."""
    k, found = run.listing.k, np.cumsum(run.listing.ranked)
    shorter = [rows for rows in _ROUND_LENGTHS if rows * _APART < k][-3:]
    longer = [rows for rows in _ROUND_LENGTHS if k * _APART < rows <= len(found)][:3]

    def caught(rows: int) -> float | None:
        if run.result.basis == "checked":
            return min(found[rows - 1] / run.to_find, 1) if run.to_find else None
        return None if run.applied else _top(run.result, rows).recall.value

    return [Length(n, found[n - 1], caught(n)) for n in (*shorter, k, *longer) if n]


def _top(result: Shortlist, rows: int) -> Shortlist:
    return replace(result, k=rows, selected=result.rank <= rows)
