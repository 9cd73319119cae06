"""The commands that take minutes: rerunning an experiment, and building the book."""

import tempfile
from pathlib import Path

from .interfaces import PU, summary
from .measure import fresh, markdown

# Each command, and the folder that it writes.
COMMANDS = {
    "`pu reproduce figure1`": (("reproduce", "figure1"), "results"),
    "`pu book`": (("book",), "book"),
    "`pu book`, unchanged": (("book",), "book"),
}


def commands() -> str:
    with tempfile.TemporaryDirectory() as folder:
        return markdown(
            [
                summary(title, [fresh(*PU, *arguments, "--out", Path(folder, out))])
                for title, (arguments, out) in COMMANDS.items()
            ]
        )
