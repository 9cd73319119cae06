"""The claims table, filled in by a real run of tests/claims."""

import json
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..paths import ROOT
from .chapter import BuildError

TESTS = ROOT / "tests" / "claims"


@dataclass(frozen=True)
class Claim:
    """An entry of claims.toml, and what its tests recorded."""

    paper: str
    title: str
    statement: str
    chapter: str
    tests: list[dict[str, Any]]

    @property
    def errata(self) -> list[int]:
        return sorted({test["erratum"] for test in self.tests if test["erratum"]})

    @property
    def verdict(self) -> str:
        if not all(test["reproduced"] for test in self.tests):
            return "not reproduced"
        return "holds once corrected" if self.errata else "holds"

    def as_markdown(self) -> str:
        errata = ", ".join(f"{{ref}}`erratum {n} <erratum-{n}>`" for n in self.errata)
        findings = "\n".join(f"- {' '.join(t['found'])} `{t['test']}`" for t in self.tests)
        return (
            f":::{{admonition}} {self.title}: {self.verdict}\n"
            f":class: claim {self.verdict.replace(' ', '-')}\n\n"
            f"{self.statement} See {{doc}}`{self.chapter}`{errata and ' and ' + errata}.\n\n"
            f"{findings}\n:::\n"
        )


def check_claims(folder: Path = TESTS) -> list[Claim]:
    """Run the tests. A claim without a test, or with one that does not pass, is an error."""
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
            raise BuildError(f"The claims' tests failed:\n{result.stdout}{result.stderr}")
        records = json.loads(report.read_bytes())
    entries = tomllib.loads((folder / "claims.toml").read_text("utf-8"))
    claims = {
        key: Claim(**entry, tests=[record for record in records if record["claim"] == key])
        for key, entry in entries.items()
    }
    for key, claim in claims.items():
        if not claim.tests or not all(test["passed"] for test in claim.tests):
            raise BuildError(f"The claim {key} has no test, or one that did not pass.")
    return list(claims.values())
