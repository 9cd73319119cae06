"""Ties each test to a claim in claims.toml, and records what it found for the book.

    @pytest.mark.claim("niu-table-1")
    def test_something(found):
        assert ...
        found(f"The minimum is at {value:.4f}.")

Mathematics is asserted. Whether an experiment agrees with a paper is never asserted, only recorded.
``pytest tests/claims -k KEY`` runs the tests of one claim.
"""

import json
import tomllib
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import pytest

CLAIMS = tomllib.loads(Path(__file__).with_name("claims.toml").read_text("utf-8"))
RECORDS = pytest.StashKey[dict]()


@dataclass
class Record:
    """What one test found, in full sentences. The ``found`` fixture is one of these."""

    claim: str
    file: str
    name: str
    findings: list = field(default_factory=list)
    passed: bool = False

    def __call__(self, text):
        """A measurement that the test's assertions have checked."""
        self._add("checked", text)

    def experiment(self, text, agrees):
        """An experimental claim. ``agrees`` maps each case, such as a data set, to the outcome."""
        assert agrees, "An experiment needs at least one case."
        self._add("experiment", text, agrees={case: bool(agrees[case]) for case in agrees})

    def error(self, erratum, text, *, printed, corrected):
        """An error in the text: whether the printed form held, and whether the corrected one did."""
        assert corrected, f"The correction in erratum {erratum} does not hold."
        self._add("error", text, erratum=erratum, printed_holds=bool(printed))

    def note(self, erratum, text):
        """An erratum that is not counted against the paper."""
        self._add("note", text, erratum=erratum)

    def ours(self, text):
        """The answer to a question that the paper does not ask. It changes no verdict."""
        self._add("ours", text)

    def _add(self, kind, text, **outcome):
        assert text[0].isupper(), "A finding starts as a sentence does."
        assert text.endswith("."), "A finding ends as a sentence does."
        self.findings.append({"kind": kind, "text": text, **outcome})


def pytest_addoption(parser):
    parser.addoption("--claims-report", type=Path, help="Write what each claim's test found.")


def pytest_configure(config):
    config.addinivalue_line("markers", "claim(key): the claim that a test checks")
    config.stash[RECORDS] = {}


def pytest_itemcollected(item):
    mark = item.get_closest_marker("claim")
    if mark is None or mark.args[0] not in CLAIMS or "found" not in item.fixturenames:
        raise pytest.UsageError(f"{item.name} must name a claim in claims.toml, and use `found`.")
    item.extra_keyword_matches.add(mark.args[0])
    item.config.stash[RECORDS][item.nodeid] = Record(mark.args[0], item.path.name, item.name)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    result = yield  # raises if the test fails or is skipped
    record = item.config.stash[RECORDS][item.nodeid]
    assert record.findings, "A claim's test must report what it found."
    record.passed = True
    return result


def pytest_sessionfinish(session):
    if path := session.config.getoption("--claims-report", None):
        path.write_text(json.dumps(list(map(asdict, session.config.stash[RECORDS].values()))))


@pytest.fixture
def found(request):
    return request.config.stash[RECORDS][request.node.nodeid]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def slope():
    """The exponent of a power law through the points."""
    return lambda x, y: float(np.polyfit(np.log(x), np.log(y), 1)[0])
