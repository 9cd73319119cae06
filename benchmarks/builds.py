"""The commands that take minutes: rerunning an experiment, and building the book."""

import tempfile
from collections import defaultdict
from pathlib import Path

from .interfaces import PU, summary
from .measure import REPEATS, fresh, markdown

# Each command, and the folder that it writes.
COMMANDS = {
    "`pu reproduce figure1`": (("reproduce", "figure1"), "results"),
    "`pu book`": (("book",), "book"),
    "`pu book`, unchanged": (("book",), "book"),
}


def commands() -> str:
    runs = defaultdict(list)
    for _ in range(REPEATS):
        with tempfile.TemporaryDirectory() as folder:
            for title, (arguments, out) in COMMANDS.items():
                runs[title].append(fresh(*PU, *arguments, "--out", Path(folder, out)))
    return markdown([summary(title, runs[title]) for title in COMMANDS])
