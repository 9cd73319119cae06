"""What to do next, as a command that runs as it stands."""

import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from .run import Run
from .wording import command, counted, number, percent

MARGIN = 0.25  # of the count: close enough to plan by, and usually a day's checking
_FIRST_ROUND = 200  # checks: enough for a rough count
_SHEETS = (".csv", ".tsv", ".xlsx")  # that a spreadsheet opens


class Step(NamedTuple):
    text: str
    command: str = ""


def next_step(run: Run) -> Step:
    result = run.result
    if not result.unlabeled.any():
        return Step("Nothing is left to do: every row has a label or an answer.")
    if result.unanswered.any():
        rows = counted(result.unanswered.sum(), "drawn row")
        return Step(f"Answer the {rows} left blank, and run pu predict again.")
    needed = result.checks_needed(MARGIN)
    if not needed:
        return Step(
            f"The count is known to within about {percent(MARGIN)}, so no more checks are needed. "
            "Follow up the list from the top, record each outcome as an answer, and run "
            "pu predict again for the next list."
        )

    within = f"to within {percent(MARGIN)}"
    if result.basis == "checked":
        text = f"About {counted(needed, 'more check')} would narrow the count {within}:"
    elif run.blind or (run.at_best and result.hidden.value < 1):  # no count to plan by
        needed = min(needed, _FIRST_ROUND)
        text = (
            f"Only checking random rows can tell how many are hidden. Start with {number(needed)}:"
        )
    else:
        aim = "learn the real count" if run.at_best else "test the given prior"
        text = (
            f"To {aim}, check some rows drawn at random. It takes about {number(needed)} to get "
            f"the count {within}, and more if it turns out lower:"
        )
    answers = ["--answers", run.answers] if run.answers else []
    sheet = _beside(run.table, "checks")
    words = [run.table, *run.arguments, *answers, "--rows", needed, "--out", sheet]
    return Step(text, command("check", *words))


def after_drawing(sheet: Path, arguments: Sequence[str], answers: str) -> Step:
    words = [sheet, *arguments, "--answers", answers, "--out", _beside(sheet, "shortlist")]
    return Step("Then get the count, and a list that rests on it:", command("predict", *words))


def _beside(table: Path, purpose: str) -> Path:
    """A name that no file has yet: claims.csv leads to claims-checks.csv, then claims-checks-2.csv."""
    stem = re.sub(r"(-(checks|shortlist)(-\d+)?)+$", "", table.stem)
    suffix = table.suffix if table.suffix.lower() in _SHEETS else ".csv"
    names = (f"{stem}-{purpose}{f'-{n}' if n > 1 else ''}{suffix}" for n in count(1))
    return next(path for path in map(table.with_name, names) if not path.exists())
