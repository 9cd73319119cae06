"""Text files: what the reader makes of them, and that every row and cell comes back."""

import csv

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pu_lib.errors import InputError
from pu_tools.tables.reading import read_table
from pu_tools.tables.writing import check_table, write_table


@pytest.fixture
def read(tmp_path):
    def rows(content, column="p", **options):
        path = tmp_path / "in.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        table = read_table(path, column, **options)
        return [table.names, *table.cells.to_numpy().tolist()]

    return rows


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("p\n0,5\n0,25\n", [["p"], ["0,5"], ["0,25"]]),
        ("a, b;p\n1,5;0,5\n", [["a, b", "p"], ["1,5", "0,5"]]),
        ("a|p\nx;y|1\n", [["a", "p"], ["x;y", "1"]]),
        ("P\n\na,b,p\n1,2\n", [["a", "b", "p"], ["1", "2", ""]]),
        (",p\n0,p\n", [["", "p"], ["0", "p"]]),
        ('a, p\n"x, y", "1"\n', [["a", "p"], ["x, y", "1"]]),
        ('a,p\n"x, ""y""", 1\n', [["a", "p"], ['x, "y"', " 1"]]),
        ('p\ta\tb\n1\t"x\ny"\tz\n', [["p", "a", "b"], ["1", "x\ny", "z"]]),
        ('"p"\t"a"\n1\t"5"" disk"\n', [["p", "a"], ["1", '5" disk']]),
        ('p\ta\n1\t"Big" Joe\n', [["p", "a"], ["1", '"Big" Joe']]),
        ('p\ta\tb\n1\t"x\ty"\n', [["p", "a", "b"], ["1", '"x', 'y"']]),
    ],
)
def test_layouts(read, content, expected):
    assert read(content) == expected


def test_inch_marks_never_merge_rows_unasked(read):
    rows = [["n", "note", "p"], ["a", '"start', "0.9"], ["b", 'size 5"', "0.1"], ["c", "z", "0.8"]]
    tabs, commas = ("\n".join(map(separator.join, rows)) for separator in "\t,")
    assert read(tabs) == read(commas, quotes=False) == rows
    assert read('The "May" list\n' + tabs) == rows
    with pytest.raises(InputError, match=r"line 2: .*--no-quotes"):
        read(commas)
    assert read(commas, quotes=True)[1] == ["a", "start,0.9\nb,size 5", "0.1"]


def test_a_named_separator_is_obeyed(read):
    assert read("1;0,5\n", None) == [["1", "2"], ["1", "0,5"]]
    assert read("1;0,5\n", None, separator=",") == [["1", "2"], ["1;0", "5"]]
    assert read("a p\nx 1\n", separator=" ") == [["a", "p"], ["x", "1"]]


def test_a_row_of_data_is_not_taken_for_the_header(read):
    with pytest.raises(InputError, match="--no-header"):
        read("Ann,North,no\nBob,South,yes\n", "yes")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_usual_encodings_need_no_name(read, encoding):
    content = "p,name\n1,Zoë’s €\n".encode(encoding)
    assert read(content) == read(content, encoding=encoding) == [["p", "name"], ["1", "Zoë’s €"]]


def test_any_other_encoding_must_be_named(read):
    content = "p,name\n1,東京、大阪。\n".encode("shift_jis")
    with pytest.raises(InputError, match="--encoding"):
        read(content)
    assert read(content, encoding="shift_jis")[1] == ["1", "東京、大阪。"]


awkward = st.sampled_from(["Total", "p", "a", "NA", "007", "1.50", "=1+1", '5"', "a note", "\r"])
cell = awkward | st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=8)
tables = st.lists(st.tuples(st.just("0.5"), cell, cell).map(list), min_size=1, max_size=5)


@given(tables, st.sampled_from(",;\t|"), st.sampled_from([".csv", ".tsv", ".xlsx", ".parquet"]))
def test_every_row_comes_back_with_its_cells(tmp_path_factory, rows, separator, suffix):
    source = tmp_path_factory.mktemp("table") / "in.csv"
    with source.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([["p", "a", "b"], *rows])
    table, out = read_table(source, "p"), source.with_name(f"out{suffix}")
    check_table(table, ["row"], out)
    write_table(table, pd.DataFrame({"row": table.cells.index}, table.cells.index), out, True)

    again = read_table(out, "p")
    assert again.names == ["p", "a", "b", "row"]
    written = zip(*map(again.text, again.cells), strict=True)
    assert list(map(list, written)) == [[*row, str(i)] for i, row in enumerate(rows, 2)]
