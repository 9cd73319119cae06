"""The imports, the wheel, and the examples in the docs."""

import ast
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from graphlib import TopologicalSorter
from importlib.metadata import packages_distributions
from importlib.util import resolve_name
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from pu_lib.paths import PACKAGE, ROOT

PACKAGES = ["pu_lib", "pu_tools"]
LAYERS = ["theory", "decide", "learn", "discover", "experiments", "book"]
STRANGERS = {
    "theory": {"sklearn", "pandas", "matplotlib", "pathlib"},
    "decide": {"sklearn", "pandas", "matplotlib", "pathlib"},
    "learn": {"matplotlib", "pathlib", "typer"},
    "discover": {"matplotlib", "pathlib", "typer"},
    "experiments": {"matplotlib", "typer"},
    "book": {"cvxpy", "numba", "typer"},
}
DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = r"(?s)```(python|bash)\n(.*?)```"


def module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


def imported_by(path):
    """The full name of all that a file imports, inside its functions too."""
    package, names = ".".join(path.relative_to(ROOT).parent.parts), set()
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names |= {f"{module}.{alias.name}" for alias in node.names}
        elif isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
    return names


SOURCES = [path for package in PACKAGES for path in (ROOT / package).rglob("*.py")]
IMPORTS = {module_name(path): imported_by(path) for path in SOURCES}
EXPORTS = {  # where each public name is defined
    f"pu_lib.{name.rpartition('.')[2]}": name for name in imported_by(PACKAGE / "__init__.pyi")
}


def our_modules_among(names):
    defined = (EXPORTS.get(name, name) for name in names)
    modules = {name if name in IMPORTS else name.rpartition(".")[0] for name in defined}
    return modules & IMPORTS.keys()


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_only_down(layer):
    above = {f"pu_lib.{name}" for name in LAYERS[LAYERS.index(layer) + 1 :]}
    imported = {name for path in (PACKAGE / layer).rglob("*.py") for name in imported_by(path)}
    assert imported
    assert not [name for name in imported if name.startswith(tuple(above | STRANGERS[layer]))]


def test_imports_form_no_circle():
    graph = {module: our_modules_among(names) for module, names in IMPORTS.items()}
    assert "pu_lib.decide.laplace" in graph["pu_lib.decide.rules"]  # imported in a function
    TopologicalSorter(graph).prepare()  # its CycleError lists the circle


def test_only_the_entry_point_imports_the_tools():
    importers = {
        module
        for module, names in IMPORTS.items()
        if module.startswith("pu_lib") and any(name.startswith("pu_tools") for name in names)
    }
    assert importers == {"pu_lib.__main__"}


def test_the_architecture_names_real_files_and_an_afternoon_of_them():
    text = (ROOT / "docs/architecture.md").read_text("utf-8")
    for name in re.findall(r"`(?:\.\./)?([\w/]+\.py)`", text):
        assert any(path.match(name) for path in SOURCES), name
    steps = "\n".join(re.findall(r"(?m)^\| \d+ \|.*", text))
    files = [PACKAGE / name for name in re.findall(r"`([\w/]+\.py)`", steps)]
    promised = int(re.search(r"under\s+([\d,]+) lines", text)[1].replace(",", ""))
    assert 0 < sum(path.read_text("utf-8").count("\n") for path in files) < promised


def test_every_imported_library_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [line for extra in project["optional-dependencies"].values() for line in extra]
    declared = {canonicalize_name(Requirement(r).name) for r in project["dependencies"] + extras}
    providers = packages_distributions()
    imported = {name.partition(".")[0] for names in IMPORTS.values() for name in names}
    undeclared = [
        library
        for library in sorted(imported - sys.stdlib_module_names - set(PACKAGES))
        if declared.isdisjoint(map(canonicalize_name, providers.get(library, [library])))
    ]
    assert not undeclared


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


def test_the_wheel_carries_the_book_and_the_tools(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path)
    for path in [*SOURCES, *(ROOT / "pu_tools").rglob("*.*")]:  # the templates too
        if "__pycache__" not in path.parts:
            assert (tmp_path / path.relative_to(ROOT)).is_file()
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
exact = RampClassifier(prior=0.5, kernel="gaussian", n_centres="all")
with pytest.raises(ValueError, match="GB of memory"):
    exact.fit(np.zeros((9000, 1)), np.arange(9000) % 2)
with pytest.raises(ValueError, match="second-order"):
    best_decision(np.full(10**6, 0.5), "gmean")
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_compiled_code_runs_where_numba_cannot_cache_it():
    from pu_lib.compiling import compiled

    assert compiled(eval("lambda x: x + 1"))(1) == 2  # it has no file to cache beside
