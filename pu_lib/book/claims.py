"""The claims page, filled in by a real run of tests/claims."""

import json
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..paths import ROOT
from .excerpts import excerpt

TESTS = ROOT / "tests" / "claims"

_HEADINGS = {
    "checked": "",
    "experiment": "",
    "error": "**{erratum}.** ",
    "note": "**{erratum}, not counted.** ",
    "ours": "**Our question, not counted.** ",
}


@dataclass(frozen=True)
class Finding:
    """A few sentences that a test recorded. tests/claims/conftest.py describes the kinds."""

    kind: str
    text: str
    erratum: int | None = None
    printed_holds: bool = True
    agrees: dict[str, bool] = field(default_factory=dict)

    def as_markdown(self) -> str:
        link = f"{{ref}}`Erratum {self.erratum} <erratum-{self.erratum}>`"
        return _HEADINGS[self.kind].format(erratum=link) + self.text + self._outcome()

    def _outcome(self) -> str:
        if self.kind == "error":
            if self.printed_holds:
                return " Both the printed and the corrected form hold here."
            return " The printed form fails, and the corrected one holds."
        if self.kind != "experiment":
            return ""
        against = [case for case, agrees in self.agrees.items() if not agrees]
        if not against:
            return " This agrees with the claim."
        if len(against) == len(self.agrees):
            return " This does not agree with the claim."
        count = f"{len(self.agrees) - len(against)} of {len(self.agrees)}"
        return f" This agrees with the claim in {count} cases, and not for {listed(against)}."


@dataclass(frozen=True)
class Check:
    """One test of a claim, with its source and that of the definitions that it uses."""

    file: str
    name: str
    source: str
    helpers: list[str]
    findings: list[Finding]

    @property
    def label(self) -> str:
        return self.name.replace("_", "-")

    def as_markdown(self) -> str:
        findings = "\n\n  ".join(finding.as_markdown() for finding in self.findings)
        return f"- {findings}\n\n  [`{self.name}`](#{self.label})\n"


@dataclass(frozen=True)
class Claim:
    """An entry of claims.toml, and what its tests recorded."""

    key: str
    paper: str
    title: str
    statement: str
    chapter: str
    tests: list[Check]

    @property
    def findings(self) -> list[Finding]:
        return [finding for test in self.tests for finding in test.findings]

    @property
    def cases(self) -> list[bool]:
        """For an experimental claim, whether each case agrees with it."""
        return [agrees for finding in self.findings for agrees in finding.agrees.values()]

    @property
    def verdict(self) -> str:
        if not all(self.cases):
            mostly = sum(self.cases) > len(self.cases) / 2
            return "mostly reproduced" if mostly else "not reproduced"
        as_printed = all(finding.printed_holds for finding in self.findings)
        return "holds" if as_printed else "holds once corrected"

    @property
    def counted_verdict(self) -> str:
        """The verdict, with the count of cases if any disagrees."""
        if all(self.cases):
            return self.verdict
        return f"{self.verdict} ({sum(self.cases)} of {len(self.cases)})"

    @property
    def link(self) -> str:
        return f"{{ref}}`{self.title} <claim-{self.key}>`"

    def as_markdown(self) -> str:
        tests = "\n".join(test.as_markdown() for test in self.tests)
        return (
            f"(claim-{self.key})=\n"
            f"::::{{admonition}} {self.link}: {self.counted_verdict}\n"
            f":class: claim {self.verdict.replace(' ', '-')}\n\n"
            f"**The claim.** {self.statement} See {{doc}}`{self.chapter}`.\n\n"
            f"{tests}\n{self._sources()}::::\n"
        )

    def _sources(self) -> str:
        """A folded box. A browser opens it when a link leads to a label inside."""
        blocks = [
            f"({test.label})=\n```python\n# tests/claims/{test.file}\n{test.source}\n```\n"
            for test in self.tests
        ]
        if helpers := dict.fromkeys(helper for test in self.tests for helper in test.helpers):
            definitions = "\n\n".join(helpers)
            blocks.append(f"```python\n# The definitions used above\n{definitions}\n```\n")
        body = "\n".join(blocks)
        return f":::{{dropdown}} Source of the tests\n:class-container: test-source\n\n{body}:::\n"


def listed(names: Iterable[str]) -> str:
    """The names as a sentence has them: "a, b and c", or "none"."""
    *others, last = list(names) or ["none"]
    return f"{', '.join(others)} and {last}" if others else last


def overview(claims: Iterable[Claim]) -> str:
    """A table that links to each claim, and to its chapter."""
    rows = (
        f"| {claim.link} | {claim.counted_verdict} | {{numref}}`%s <ch-{claim.chapter}>` |\n"
        for claim in claims
    )
    return "| Claim | Verdict | Chapter |\n|---|---|--:|\n" + "".join(rows)


def check_claims(folder: Path = TESTS) -> list[Claim]:
    """Run the tests. A claim without a test, or with one that does not pass, is an error."""
    records = _run_tests(folder)
    if skipped := [record["name"] for record in records if not record["passed"]]:
        raise RuntimeError(f"These tests of the claims did not pass: {listed(skipped)}.")
    claims = []
    for key, entry in tomllib.loads((folder / "claims.toml").read_text("utf-8")).items():
        tests = [_read_check(record, folder) for record in records if record["claim"] == key]
        claim = Claim(key, **entry, tests=tests)
        if all(finding.kind in ("note", "ours") for finding in claim.findings):
            raise RuntimeError(f"The claim {key} has no test of what it says.")
        claims.append(claim)
    return claims


def _run_tests(folder: Path) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "report.json")
        options = ["-q", "--tb=line", "-p", "no:cacheprovider", f"--claims-report={report}"]
        result = subprocess.run(
            [sys.executable, "-m", "pytest", *options, f"--confcutdir={folder}", str(folder)],
            cwd=scratch,
            capture_output=True,
            text=True,
        )
        if result.returncode:
            raise RuntimeError(f"The claims' tests failed:\n{result.stdout}{result.stderr}")
        return json.loads(report.read_bytes())


def _read_check(record: dict[str, Any], folder: Path) -> Check:
    source, helpers = excerpt((folder / record["file"]).read_text("utf-8"), record["name"])
    findings = [Finding(**finding) for finding in record["findings"]]
    return Check(record["file"], record["name"], source, helpers, findings)
