"""Numbers and names, written the same way in the summary and on the page."""

import math
import os
import shlex
import subprocess
from collections.abc import Sequence

LONGEST = 60  # characters of a user's text: enough to know it again


def number(value: float) -> str:
    return f"{round(value):,}"


def counted(count: float, noun: str) -> str:
    return f"{number(count)} {noun}{'' if round(count) == 1 else 's'}"


def roughly(count: float) -> str:
    return f"about {number(count)}" if round(count) else "probably none"


def percent(share: float) -> str:
    """It never rounds to none or all."""
    if 0 < share <= 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def percent_range(low: float, high: float) -> str:
    """Rounded outwards, so that it holds all that the exact one does."""
    return f"{math.floor(100 * low)}% to {math.ceil(100 * high)}%"


def short_percent(share: float) -> str:
    return percent(share).replace("under ", "<").replace("over ", ">")


def about(share: float) -> str:
    text = percent(share)
    return f"about {text}" if text[0].isdigit() else text


def times(ratio: float) -> str:
    return f"{ratio:.1f}" if ratio < 9.95 else number(ratio)


def estimate(amount: float) -> str:
    """Whole, unless it is so small that rounding would change it much."""
    return number(amount) if abs(amount) >= 9.95 else f"{amount:.2g}"


def as_given(value: float) -> str:
    return f"{value:,.12g}"


def series(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def excerpt(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= LONGEST else line[: LONGEST - 1].rstrip() + "…"


def command(*words: object) -> str:
    """Quoted for the user's shell."""
    quoted = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return quoted(["pu", *map(str, words)])
