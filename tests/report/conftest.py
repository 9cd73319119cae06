"""Real runs of the command on a table whose truth we hold. Each is made once."""

import functools
import itertools
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from typer.testing import CliRunner

from pu_tools.cli.app import app

SHOP = "<b>shop</b>"
SUSPECT = '"><script>alert(1)</script>'


def claims(n=1200, seed=0):
    """Four in five claims are frauds if they are large or from one shop. Half are labelled."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "id": [f"C-{number:06d}" for number in rng.permutation(10 * n)[:n]],
            "amount": rng.integers(100, 100_000, n) / 100,
            SHOP: rng.choice([SUSPECT, *"ABCDEFGHI"], n),
            "age": rng.integers(18, 80, n),
        }
    )
    suspect = (table["amount"] > 880) | (table[SHOP] == SUSPECT)
    truth = suspect & (rng.random(n) < 0.8)
    return table.assign(truth=truth * 1, fraud=np.where(truth & (rng.random(n) < 0.5), "yes", ""))


@dataclass
class Outcome:
    summary: str  # from the first warning or finding on
    out: Path

    @functools.cached_property
    def file(self):
        return pd.read_csv(self.out)

    @property
    def listed(self):
        return self.file[(self.file["selected"] == 1) & self.file["rank"].notna()].sort_values(
            "rank"
        )

    @property
    def report(self):
        return self.out.with_suffix(".html")

    @functools.cached_property
    def page(self):
        return BeautifulSoup(self.report.read_text("utf-8"), "html.parser")

    def text(self, selector):
        return " ".join(self.page.select_one(selector).get_text().split())

    def cells(self, section):
        rows = self.page.select(f"#{section} tbody tr")
        return [[" ".join(cell.get_text().split()) for cell in row("td")] for row in rows]

    def figures(self, pattern, text=None):
        """The numbers at each # of the pattern, in the summary or in another text."""
        found = re.search(
            re.escape(pattern).replace(r"\#", r"(-?[\d,]+(?:\.\d+)?)"), text or self.summary
        )
        assert found, text or self.summary
        return [float(number.replace(",", "")) for number in found.groups()]


class Analyst:
    def __init__(self, folder):
        self.folder, self.numbers, self.table = folder, itertools.count(), claims()
        self.claims = self.save(self.table, "claims of May")
        self.run = functools.cache(self._run)

    def save(self, table, name):
        table.to_csv(path := self.folder / f"{name}.csv", index=False)
        return path

    def says(self, *words):
        result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
        assert result.exit_code == 0, result.stderr
        return result.stderr.partition("\n\n")[2]

    def predict(self, *options, table=None):
        return self.run(table or self.claims, "predict", *options)

    def checked(self, table=None, blanks=0):
        """The sheet of 200 checks, with true answers."""
        drawn = self.run(table or self.claims, "check", "--rows", 200)
        sheet = pd.read_csv(drawn.out, dtype=str)
        rows = sheet.index[sheet["chance"].notna()][blanks:]
        sheet.loc[rows, "answer"] = sheet["truth"]
        return self.save(sheet, f"{drawn.out.stem} but {blanks}")

    def _run(self, table, command, *options):
        out = self.folder / f"out{next(self.numbers)}.csv"
        if command == "predict":
            options = (*options, "--report", out.with_suffix(".html"))
        reading = "--label", "fraud", "--ignore", "truth"
        return Outcome(self.says(command, table, *reading, *options, "--out", out), out)

    @functools.cached_property
    def weak(self):
        return self.save(self.table.assign(fraud=np.roll(self.table["fraud"], 1)), "weak")


@pytest.fixture(scope="session")
def analyst(tmp_path_factory):
    return Analyst(tmp_path_factory.mktemp("report"))
