import os

for variable in "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS":  # the tests run in parallel
    os.environ.setdefault(variable, "1")

import pytest  # noqa: E402
from hypothesis import settings  # noqa: E402
from typer.testing import CliRunner  # noqa: E402

from pu_tools.cli.app import app  # noqa: E402
from pu_tools.garbage import collect_seldom  # noqa: E402

collect_seldom()  # as the first command would, so that the order of the tests is no matter

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=2500)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def pu():
    """Run the command in this process."""
    return lambda *arguments: CliRunner().invoke(
        app, list(map(str, arguments)), catch_exceptions=False
    )
