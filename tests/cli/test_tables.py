import csv
import datetime
import errno
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pu_lib.cli.tables import writing
from pu_lib.cli.tables.reading import read_table

CLEAN = "name,p\n007,0.9\nZoë,0.6\n=1+1,0.4\n x ,0.1\n"


def parsed(text, **options):
    return list(csv.reader(io.StringIO(text, newline=""), **options))


@pytest.fixture
def decide(pu, tmp_path):
    def run(content, *options):
        path = tmp_path / "in.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return pu("decide", path, "--probability", "p", *options)

    return run


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", ";").replace(".", ",").encode("cp1252"),
        "Scores\n,\n" + CLEAN.replace("\n", "\n\n"),
        "sep=;\n" + CLEAN.replace(",", ";").replace("p\n", " P \n"),
        CLEAN.replace("Zoë", "name,p\nZoë") + "Total,2.0\nSource: our own records\n",
        "name,p\n007,90%\nZoë,6e-1\n=1+1, .4\n x ,10 %,,\n",
    ],
)
def test_every_spelling_gives_the_same_decision_and_keeps_the_cells(decide, content):
    names, _, selected = zip(*parsed(decide(content).stdout)[1:], strict=True)
    assert names == ("007", "Zoë", "=1+1", " x ")
    assert selected == ("1", "1", "0", "0")


cells = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=8)


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_any_text_passes_through(tmp_path_factory, rows, separator):
    path = tmp_path_factory.mktemp("table") / "in.csv"
    rows = [["p", "a", "b"], *(["0.5", *row] for row in rows)]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    writing.write_table(read_table(path, "p"), {}, path.with_name("out.csv"))
    assert parsed(path.with_name("out.csv").read_bytes().decode()) == rows


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (CLEAN.replace("0.6", "1.6"), [], "in.csv, column 'p', row 3: '1.6' is not a probability"),
        (CLEAN.replace("0.6", ""), [], "row 3: '' is not a probability"),
        (CLEAN.replace("0.6", "0,6"), [], "row 3 has 3 cells"),
        (CLEAN.replace("Zoë", '"Zoë'), [], "row 3: a quotation mark"),
        (CLEAN.replace("name", "p"), [], "2 columns named 'p'"),
        (CLEAN.replace("name", "Selected"), [], "--prefix"),
        ("1,0.5\n2,0.25\n", [], "--no-header"),
        ("n;p\na;1,000\n", [], "--decimal"),
        ("", [], "is empty"),
        (b"PK\x03\x04 and no more", [], "damaged"),
        (b"PAR1 and no more", [], "damaged"),
        (CLEAN, ["--metric", "best"], "metric must be"),
        (CLEAN, ["--out", "out.pdf"], "--out must end in"),
        (CLEAN, ["--out", "missing/out.csv"], "cannot be written"),
        (CLEAN, ["--label", "name"], "--positive"),
    ],
)
def test_bad_input_gets_one_sentence(decide, content, options, message):
    result = decide(content, *options)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr


def test_the_options_that_settle_it(decide):
    assert parsed(decide("n;p\na;1,000\n", "--decimal", ",").stdout)[1] == ["a", "1,000", "1"]
    assert parsed(decide("1,0.9\n", "--no-header", "--probability", 2).stdout)[1] == [
        "1",
        "0.9",
        "1",
    ]
    assert parsed(decide("selected,p\n", "--prefix", "new_").stdout) == [
        ["selected", "p", "new_selected"]
    ]
    assert "名" in decide("名,p\n前,1\n".encode("shift_jis"), "--encoding", "shift_jis").stdout


def test_a_last_row_that_only_looks_like_a_total_is_kept(decide):
    assert len(parsed(decide("grade,p\nAverage,0.2\nGood,0.9\nAverage,0.3\n").stdout)) == 4


def test_known_rows_are_left_out_of_the_optimisation(decide):
    content = "p,y\n, YES \n1,yes\n1,Yes\n0.3,\n0.3\n0.3,maybe\n0.9,no\n"
    result = decide(content, "--label", "Y", "--positive", "yes", "--negative", "NO")
    assert [row[-1] for row in parsed(result.stdout)[1:]] == list("1111110")
    assert "'yes' as positive (3), 'no' as negative (1), blank as unlabeled (2)" in result.stderr


def test_xlsx_keeps_text_as_text_and_numbers_as_numbers(pu, decide, tmp_path):
    decide(CLEAN, "--out", tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert [(c.value, c.data_type) for c in book.active["A"][1:4]] == [
        ("007", "s"),
        ("Zoë", "s"),
        ("=1+1", "s"),
    ]
    assert book.active["B2"].value == 0.9
    book.active["A3"], book.active["A5"] = datetime.datetime(2024, 5, 6), 42
    book.active["A5"].number_format = "0000"
    book.create_sheet("Notes", 0).append(["about this file"])
    book.save(tmp_path / "a.xlsx")
    pu(
        "decide",
        tmp_path / "a.xlsx",
        "--probability",
        "p",
        "--prefix",
        "2",
        "--out",
        tmp_path / "b.xlsx",
    )
    again = pd.read_excel(tmp_path / "b.xlsx", dtype=object)
    assert again["name"].tolist() == ["007", datetime.datetime(2024, 5, 6), "=1+1", "0042"]
    assert again["2selected"].tolist() == [1, 1, 0, 0]


def test_parquet_keeps_its_types(pu, tmp_path):
    table = pd.DataFrame({"id": pd.array([2**60 + 1, None], "Int64"), "p": np.float32([0.9, 0.1])})
    table.to_parquet(tmp_path / "in.parquet")
    pu("decide", tmp_path / "in.parquet", "--probability", "p", "--out", tmp_path / "out.parquet")
    written = pd.read_parquet(tmp_path / "out.parquet", dtype_backend="numpy_nullable")
    assert written["id"].equals(table["id"])
    assert (written["p"].dtype, written["selected"].tolist()) == ("Float32", [1, 0])


def test_the_input_is_never_overwritten(decide, tmp_path):
    (tmp_path / "link.csv").symlink_to(tmp_path / "in.csv")
    assert decide(CLEAN, "--out", tmp_path / "link.csv").exit_code == 2
    assert (tmp_path / "in.csv").read_text("utf-8") == CLEAN


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_full_disk_or_an_interrupt_leaves_the_old_output(decide, tmp_path, monkeypatch, failure):
    def rows(cells):
        yield ["half"]
        raise failure

    monkeypatch.setattr(writing, "_rows", rows)
    (tmp_path / "out.csv").write_text("old")
    assert decide(CLEAN, "--out", tmp_path / "out.csv").exit_code in (2, 130)
    assert (tmp_path / "out.csv").read_text() == "old"
    assert len(list(tmp_path.iterdir())) == 2


def test_a_private_output_stays_private(decide, tmp_path):
    (tmp_path / "out.csv").touch(0o600)
    decide(CLEAN, "--out", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").stat().st_mode & 0o777 == 0o600
    assert "selected" in (tmp_path / "out.csv").read_text("utf-8")
