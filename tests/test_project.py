"""The layers, the wheel, and the examples in the docs."""

import ast
import os
import re
import subprocess
import sys
import zipfile
from importlib.util import resolve_name
from pathlib import Path

import pytest

import pu_lib
from pu_lib.paths import PACKAGE, ROOT

LAYERS = ["theory", "decide", "learn", "experiments", "book", "cli"]
STRANGERS = {
    "theory": {"sklearn", "pandas", "matplotlib", "pathlib"},
    "decide": {"sklearn", "pandas", "matplotlib", "pathlib"},
    "learn": {"matplotlib", "pathlib", "typer"},
    "experiments": {"matplotlib", "typer"},
    "book": {"cvxpy", "numba", "typer"},
    "cli": {"cvxpy", "numba", "scipy"},
}
DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = r"(?s)```(python|bash)\n(.*?)```"


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_only_down(layer):
    above = {f"pu_lib.{name}" for name in LAYERS[LAYERS.index(layer) + 1 :]}
    imported = set()
    for path in (PACKAGE / layer).rglob("*.py"):
        package = ".".join(path.relative_to(PACKAGE.parent).parts[:-1])
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                imported |= {f"{module}.{alias.name}" for alias in node.names}
            elif isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
    assert imported
    assert not [name for name in imported if name.startswith(tuple(above | STRANGERS[layer]))]


def test_every_public_name_is_in_the_reference():
    reference = (ROOT / "docs/api.md").read_text("utf-8")
    assert not [name for name in pu_lib.__all__ if name not in reference]


@pytest.mark.parametrize(
    "path", [p for p in DOCS if re.search(EXAMPLE, p.read_text("utf-8"))], ids=str
)
def test_the_examples_run(path, tmp_path):
    (tmp_path / "data").symlink_to(ROOT / "data")
    examples = re.findall(EXAMPLE, path.read_text("utf-8"))
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    }
    for language, program in ("bash", ["bash", "-ec"]), ("python", [sys.executable, "-c"]):
        script = "\n".join(code for kind, code in examples if kind == language)
        run = subprocess.run(
            [*program, script], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert run.returncode == 0, run.stderr


def test_the_wheel_carries_the_book(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path)
    bundle = tmp_path / "pu_lib/_bundle"
    for page in re.findall(r"(?:file|root): (\S+)", (bundle / "_toc.yml").read_text()):
        assert (bundle / f"{page}.md").is_file()
    assert (bundle / "tests/claims/claims.toml").is_file()
    script = "import pu_lib.paths as p, pu_lib; pu_lib.load_results('figure3'); print(p.ROOT)"
    assert subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, text=True
    ).strip() == str(bundle)


@pytest.mark.skipif(sys.platform != "linux", reason="It sets a Linux resource limit.")
def test_size_limits_are_refused_under_a_memory_cap():
    script = """
import resource, numpy as np, psutil, pytest
from pu_lib import RampClassifier, best_decision
cap = psutil.Process().memory_info().vms + 2**30
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
with pytest.raises(ValueError, match="GB of memory"):
    RampClassifier(prior=0.5, kernel="gaussian").fit(np.zeros((9000, 1)), np.arange(9000) % 2)
with pytest.raises(ValueError, match="second-order"):
    best_decision(np.full(10**6, 0.5), "gmean")
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_compiled_code_runs_where_numba_cannot_cache_it():
    from pu_lib.compiling import compiled

    assert compiled(eval("lambda x: x + 1"))(1) == 2  # it has no file to cache beside
