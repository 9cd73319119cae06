"""Ties each test to a claim in claims.toml, and records what it found for the book.

    @pytest.mark.claim("niu-table-1", erratum=1)
    def test_something(found):
        assert ...
        found(f"The minimum is at {value:.4f}.")

An experimental claim passes its verdict too: ``found(text, reproduced=...)``.
"""

import json
import tomllib
from pathlib import Path

import numpy as np
import pytest

CLAIMS = tomllib.loads(Path(__file__).with_name("claims.toml").read_text("utf-8"))
RECORDS = pytest.StashKey[dict]()


def pytest_addoption(parser):
    parser.addoption("--claims-report", type=Path, help="Write what each claim's test found.")


def pytest_configure(config):
    config.addinivalue_line("markers", "claim(key, erratum=None): the claim that a test checks")
    config.stash[RECORDS] = {}


def pytest_itemcollected(item):
    mark = item.get_closest_marker("claim")
    if mark is None or mark.args[0] not in CLAIMS or "found" not in item.fixturenames:
        raise pytest.UsageError(f"{item.name} must name a claim in claims.toml, and use `found`.")
    item.config.stash[RECORDS][item.nodeid] = {
        "claim": mark.args[0],
        "erratum": mark.kwargs.get("erratum"),
        "test": f"{item.path.name}::{item.name}",
        "found": [],
        "reproduced": True,
        "passed": False,
    }


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    result = yield  # raises if the test fails or is skipped
    record = item.config.stash[RECORDS][item.nodeid]
    assert record["found"], "A claim's test must report what it found."
    record["passed"] = True
    return result


def pytest_sessionfinish(session):
    if path := session.config.getoption("--claims-report", None):
        path.write_text(json.dumps(list(session.config.stash[RECORDS].values())))


@pytest.fixture
def found(request):
    record = request.config.stash[RECORDS][request.node.nodeid]

    def report(text, reproduced=True):
        record["found"].append(text)
        record["reproduced"] &= bool(reproduced)

    return report


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def slope():
    """The exponent of a power law through the points."""
    return lambda x, y: float(np.polyfit(np.log(x), np.log(y), 1)[0])
