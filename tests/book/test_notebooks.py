"""The notebooks that readers download."""

import os
import re
import subprocess
import sys

import nbformat
import pytest

FOLDERS = ["notebooks", "_sources/chapters"]


@pytest.mark.parametrize("folder", FOLDERS)
def test_each_stands_alone(site, folder):
    paths = list((site.folder / folder).glob("*.ipynb"))
    assert len(paths) >= 12
    for path in paths:
        notebook = nbformat.read(path, 4)
        nbformat.validate(notebook)
        prose = "\n".join(c.source for c in notebook.cells if c.cell_type == "markdown")
        assert "pip install" in prose
        prose = re.sub(r"(?s)```.*?```", "", prose)
        assert not re.search(r":::|\}`|\{\{|\\\(|\0", prose), path

        anchors = {f"#{anchor}" for anchor in re.findall(r'<a id="(.*?)">', prose)}
        links = set(re.findall(r"\]\((?!https://)([^ )]+)", re.sub(r"\$\$?[^$]+\$\$?", "", prose)))
        assert links <= anchors, path

        own = site.article(f"chapters/{path.stem}.html")
        tables = own.select("table:not(.dataframe, .solution *)")
        text = prose.partition("## From the rest of the book")[0]
        assert folder != "notebooks" or text.count("\n| --- |") == len(tables), path
        for number in own.select("figcaption .caption-number:not(.solution *)"):
            assert f"**{number.text.strip()}**" in prose, path
        for number in re.findall(r"\[\((\d+\.\d+)\)\]", prose):
            assert rf"\tag{{{number}}}" in prose, path


def test_without_the_solutions_no_name_is_undefined(site):
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--select", "F821"]
    subprocess.run([*command, *(site.folder / "notebooks").glob("*.ipynb")], check=True)


def test_one_runs_outside_the_project(site, tmp_path):
    notebook = site.folder / "notebooks/computing.ipynb"
    command = [sys.executable, "-m", "papermill", notebook, "out.ipynb"]
    environment = os.environ | {"JUPYTER_PREFER_ENV_PATH": "1"}
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)
    assert 'class=\\"movable\\"' in (tmp_path / "out.ipynb").read_text("utf-8")
