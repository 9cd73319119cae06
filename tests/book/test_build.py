"""The build itself, on a small book of its own."""

import shutil
import signal
import subprocess
import sys
import time

import nbformat
import psutil
import pytest

from pu_lib.book.build import build
from pu_lib.book.chapter import BuildError
from pu_lib.book.claims import TESTS, check_claims
from pu_lib.paths import ROOT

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
from pu_lib.book.style import quote

quote(square=NAME_size**2)
```

The square is {{square}}, by {eq}`eq-NAME`.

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
    assert "Executing 1 of 2" in run(root, one_size="5")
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
from pu_lib.book.build import build
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts deaf to it
root = pathlib.Path({str(root)!r})
build(root / "out", root=root)
"""
    process = subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.DEVNULL)
    deadline = time.monotonic() + 120
    while not (marker.exists() and marker.read_text()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    kernel = psutil.Process(int(marker.read_text()))
    process.send_signal(signal.SIGINT)
    assert process.wait(30)
    assert not psutil.wait_procs([kernel], 15)[1] or kernel.status() == psutil.STATUS_ZOMBIE
    assert page(root) == before


def test_someone_elses_html_folder_is_left_alone(root):
    (root / "out/html/.pu-book").unlink()
    with pytest.raises(ValueError, match="did not write"):
        run(root)


def test_the_notebooks_to_download(built):
    full, student = (
        "\n".join(cell.source for cell in nbformat.read(built / "out/html" / path, 4).cells)
        for path in ("_sources/chapters/one.ipynb", "notebooks/one.ipynb")
    )
    assert "The square is 4, by (1)." in full
    assert "**Exercise 1 (Cubes).**" in student
    assert ":::" not in full + student
    assert "one_size**3" in full
    assert "one_size**3" not in student


TEST = "import pytest\n@pytest.mark.claim('a', erratum={})\ndef test(found):\n    {}\n"


@pytest.mark.parametrize(
    ("keys", "test", "outcome"),
    [
        ("a", TEST.format(None, "found('x')"), "holds"),
        ("a", TEST.format(1, "found('x')"), "holds once corrected"),
        ("a", TEST.format(None, "found('x', reproduced=False)"), "not reproduced"),
        ("ab", TEST.format(None, "found('x')"), None),
        ("a", TEST.format(None, "found('x'); assert 0"), None),
        ("a", TEST.format(None, "pytest.skip()"), None),
    ],
)
def test_verdicts_come_from_the_tests(tmp_path, keys, test, outcome):
    shutil.copy(TESTS / "conftest.py", tmp_path)
    entry = "[{}]\npaper = ''\ntitle = ''\nstatement = ''\nchapter = ''\n"
    (tmp_path / "claims.toml").write_text("".join(map(entry.format, keys)))
    (tmp_path / "test_it.py").write_text(test)
    if outcome:
        assert [claim.verdict for claim in check_claims(tmp_path)] == [outcome]
    else:
        with pytest.raises(BuildError):
            check_claims(tmp_path)
