"""The build itself, on a small book of its own."""

import functools
import os
import re
import shutil
import signal
import subprocess
import sys
import time

import nbformat
import psutil
import pytest

from pu_lib.paths import ROOT
from pu_tools.book.build import build
from pu_tools.book.chapter import BuildError
from pu_tools.book.repository import Repository

CHAPTER = """\
---
kernelspec: {name: python3, display_name: Python 3, language: python}
---
# NAME

```{code-cell} ipython3
:tags: [parameters]

NAME_size = 2
```

```{code-cell} ipython3
from pu_lib.book.style import confirm, quote

quote(square=NAME_size**2)
confirm(small=NAME_size < 3)
```

The square is {{square}}, by {eq}`eq-NAME`. It is small.{{small?}} See {eq}`eq-two`.

$$
a^2
$$ (eq-NAME)

:::{exercise} Cubes
:label: ex-NAME

Find the cube.
:::

:::{solution-start} ex-NAME
:class: dropdown
:::

```{code-cell} ipython3
NAME_size**3
```

:::{solution-end}
:::
"""


def run(root, **parameters):
    messages = []
    build(root / "out", parameters, report=messages.append, root=root)
    return "\n".join(messages)


def page(root, name="one"):
    return (root / "out/html/chapters" / f"{name}.html").read_text("utf-8")


def edit(root, old, new):
    path = root / "chapters/one.md"
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = tmp_path_factory.mktemp("book")
    shutil.copytree(ROOT / "chapters/_static", root / "chapters/_static")
    for name in "_config.yml", "chapters/references.bib":
        shutil.copy(ROOT / name, root / name)
    (root / "_toc.yml").write_text(
        "format: jb-book\nroot: chapters/one\nchapters: [{file: chapters/two}]"
    )
    for name in "one", "two":
        (root / "chapters" / f"{name}.md").write_text(CHAPTER.replace("NAME", name))
    assert "Executing 2 of 2" in run(root)
    return root


@pytest.fixture
def root(built, tmp_path):
    return shutil.copytree(built, tmp_path / "book")


def test_only_what_changed_is_redone(root):
    assert run(root) == "Executing 0 of 2 chapters"
    edit(root, "The square is", "Its square is")
    assert run(root) == "Executing 0 of 2 chapters\nRendering"
    assert "Its square is 4" in page(root)
    (root / "data").mkdir()
    (root / "data/new.csv").write_text("1")
    assert "Executing 2 of 2" in run(root)


def test_a_parameter_reruns_its_chapters_and_shows_on_the_page(root):
    messages = run(root, one_size="5")
    assert "Executing 1 of 2" in messages
    assert "one: not so with these parameters: small" in messages
    assert re.search(r"It is small\. <span[^>]*>not so with these parameters", page(root))
    assert "not so" not in page(root, "two")
    assert "The square is 25" in page(root)
    assert "set for this build" in page(root)
    assert "The square is 4" in page(root, "two")


def test_a_wrong_parameter_is_refused(root, pu):
    with pytest.raises(ValueError, match="valid names: one_size, two_size"):
        run(root, size="5")
    with pytest.raises(ValueError, match="must be of type int"):
        run(root, one_size="big")
    result = pu("book", "--out", root / "other", "-p", "sead", 1)
    assert result.exit_code == 2
    assert "seed" in result.stderr


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("size**2", "size / 0", r"(?s)one.md failed in code cell 2.*ZeroDivisionError"),
        ("{eq}`eq-one`", "{eq}`nowhere`", r"(?s)chapters/one.*nowhere"),
        ("{{square}}", "{{cube}}", "one.md uses 'cube'"),
        ("one_size = 2", "one_size = 3", "one.md has sentences that its output contradicts.*small"),
        ("{{small?}}", "", "one.md confirms .'small'., which no sentence uses"),
    ],
)
def test_a_failure_names_the_chapter_and_keeps_the_last_book(root, old, new, message):
    before = page(root)
    edit(root, old, new)
    for _ in range(2):  # a second try must not pass
        with pytest.raises(BuildError, match=message):
            run(root)
    assert page(root) == before


def test_an_interrupt_leaves_no_kernel_and_keeps_the_last_book(root):
    before, marker = page(root), root / "pid"
    waiting = (
        f"import os, time\nopen({str(marker)!r}, 'w').write(str(os.getpid()))\ntime.sleep(200)"
    )
    edit(root, "quote(square=one_size**2)", waiting)
    script = f"""
import pathlib, signal
from pu_tools.book.build import build
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts deaf to it
root = pathlib.Path({str(root)!r})
build(root / "out", root=root)
"""
    (scratch := root / "scratch").mkdir()
    environment = os.environ | {"TMPDIR": str(scratch)}
    process = subprocess.Popen(
        [sys.executable, "-c", script], stderr=subprocess.DEVNULL, env=environment
    )
    deadline = time.monotonic() + 120
    while not (marker.exists() and marker.read_text()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    kernel = psutil.Process(int(marker.read_text()))
    process.send_signal(signal.SIGINT)
    assert process.wait(30)
    assert not psutil.wait_procs([kernel], 15)[1] or kernel.status() == psutil.STATUS_ZOMBIE
    assert not list(scratch.iterdir())
    assert page(root) == before


def test_a_rebuild_keeps_the_users_files_and_restores_its_own(root):
    html = root / "out/html"
    (html / ".git").mkdir()
    for name in "CNAME", ".git/HEAD", "notebooks/mine.ipynb", "../.pu-cache/mine.ipynb":
        (html / name).write_text("mine")
    (html / "chapters/two.html").unlink()
    run(root)
    assert "The square is 4" in page(root, "two")
    assert sum(p.is_file() and p.read_bytes() == b"mine" for p in html.parent.rglob("*")) == 4

    (html / "notebooks/one.ipynb").write_text("my answers")
    with pytest.raises(ValueError, match=r"changed since.*notebooks/one.ipynb"):
        run(root, one_size="5")
    assert (html / "notebooks/one.ipynb").read_text() == "my answers"


def test_a_change_to_the_command_runs_the_chapters_again(tmp_path):
    shutil.copytree(ROOT / "pu_tools", tmp_path / "pu_tools")
    script = "import pu_tools.book.build as b, pathlib; print(b._library(pathlib.Path()))"
    fingerprint = functools.partial(subprocess.check_output, [sys.executable, "-c", script])
    before = fingerprint(cwd=tmp_path)
    assert fingerprint(cwd=tmp_path) == before
    with (tmp_path / "pu_tools/cli/app.py").open("a") as file:
        file.write("# changed")
    assert fingerprint(cwd=tmp_path) != before


def test_a_known_repository_adds_buttons_and_an_install_cell(root):
    assert "github.com/owner" not in page(root)
    assert "colab" not in page(root)
    build(root / "out", repository=Repository("owner/book"), root=root)
    assert 'href="https://github.com/owner/book/blob/HEAD/chapters/one.md?plain=1"' in page(root)
    assert "colab.research.google.com/github/owner/book/blob/book-notebooks/one.ipynb" in page(root)
    notebook = (root / "out/html/_sources/chapters/one.ipynb").read_text("utf-8")
    assert "%pip install --quiet git+https://github.com/owner/book" in notebook
    with pytest.raises(ValueError, match="OWNER/NAME"):
        Repository("https://github.com/owner/book")


def test_the_notebooks_to_download(built):
    full, student = (
        "\n".join(cell.source for cell in nbformat.read(built / "out/html" / path, 4).cells)
        for path in ("_sources/chapters/one.ipynb", "notebooks/one.ipynb")
    )
    assert "The square is 4, by [(1)](#equation-eq-one). It is small." in full
    assert "See [(2)](#cited-equation-eq-two)." in full
    assert full.endswith('<a id="cited-equation-eq-two"></a>\n\n$$\na^2 \\tag{2}\n$$')
    assert "**Exercise 1 (Cubes)**" in student
    assert "# Your answer" in student
    assert ":::" not in full + student
    assert "one_size**3" in full
    assert "one_size**3" not in student
