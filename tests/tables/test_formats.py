"""xlsx and Parquet: a typed cell is kept, or refused by its column."""

import json
import subprocess
import sys
import zipfile
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from pu_lib.errors import InputError
from pu_tools.tables.reading import read_table
from pu_tools.tables.values import Values
from pu_tools.tables.writing import check_table, write_table


def convert(source, suffix):
    table, out = read_table(source, "p"), source.with_name(f"out{suffix}")
    check_table(table, [], out)
    write_table(table, pd.DataFrame(), out, verbatim=False)
    return out


def first_column(path):
    if path.suffix == ".xlsx":
        return [cell.value for cell in openpyxl.load_workbook(path).active["A"][1:]]
    if path.suffix == ".parquet":
        return pq.read_table(path)[0].to_pylist()
    return pd.read_csv(path, dtype=str, keep_default_na=False).iloc[:, 0].tolist()


@pytest.fixture
def parquet(tmp_path):
    def make(cells):
        pq.write_table(pa.table({"a": cells, "p": [0.5] * len(cells)}), tmp_path / "in.parquet")
        return tmp_path / "in.parquet"

    return make


@pytest.fixture
def workbook(tmp_path):
    def make(*cells):
        book = openpyxl.Workbook()
        for row in [("a", "p"), *((cell, 0.5) for cell in cells)]:
            book.active.append(row)
        book.save(tmp_path / "in.xlsx")
        return tmp_path / "in.xlsx"

    return make


REFUSED = object()
LONG_LIST = list(range(2000))


@pytest.mark.parametrize(
    ("value", "kind", "in_csv", "in_xlsx"),
    [
        (LONG_LIST, None, json.dumps(LONG_LIST), REFUSED),
        ({"x": 1}, None, '{"x": 1}', REFUSED),
        (b"\xff\x00", None, "ff00", REFUSED),
        (Decimal("-12.30"), None, "-12.30", -12.3),
        (Decimal("1234567890.123456789"), None, "1234567890.123456789", REFUSED),
        (2**60 + 1, None, str(2**60 + 1), str(2**60 + 1)),
        (0.9, pa.float32(), "0.9", 0.9),
        (-float("inf"), None, "-inf", REFUSED),
        (1.0, None, "1.0", 1),
        (0.1 + 0.2, None, "0.30000000000000004", 0.3),
        (True, None, "True", True),
        ("x", pa.dictionary(pa.int32(), pa.string()), "x", "x"),
        (10**18, pa.timestamp("ns"), "2001-09-09 01:46:40", datetime(2001, 9, 9, 1, 46, 40)),
        (10**18 + 1, pa.timestamp("ns"), "2001-09-09 01:46:40.000000001", REFUSED),
        (datetime(2024, 5, 6, tzinfo=UTC), None, "2024-05-06 00:00:00Z", REFUSED),
        (date(2024, 5, 6), None, "2024-05-06", datetime(2024, 5, 6)),
        (date(1850, 1, 2), None, "1850-01-02", REFUSED),
        (3_000_000, pa.date32(), "10183-09-21", REFUSED),
        (1, pa.time64("ns"), "00:00:00.000000001", REFUSED),
        (time(1, 2, 3), None, "01:02:03", time(1, 2, 3)),
        (timedelta(hours=30), None, "1 days 06:00:00", timedelta(hours=30)),
    ],
)
def test_parquet_cells(parquet, value, kind, in_csv, in_xlsx):
    source = parquet(pa.array([value, None], kind))
    assert pq.read_table(convert(source, ".parquet")).equals(pq.read_table(source))
    assert first_column(convert(source, ".csv")) == [in_csv, ""]
    if in_xlsx is REFUSED:
        with pytest.raises(InputError, match=r"column 'a'.* does not fit an xlsx cell"):
            convert(source, ".xlsx")
    else:
        assert first_column(convert(source, ".xlsx")) == [in_xlsx, None]


def test_a_month_from_pandas_is_not_taken_for_its_number(parquet):
    source = parquet(pa.array(pd.array(["2020-01", None], "period[M]")))
    command = [sys.executable, "-m", "pu_lib", "decide", source, "--probability", "p"]
    rows = subprocess.check_output(command, text=True).splitlines()  # pandas has to start afresh
    assert [row.split(",")[0] for row in rows] == ["a", "2020-01", ""]


def test_an_unknown_time_zone_is_refused_by_column(parquet):
    with pytest.raises(InputError, match="column 'a' cannot be read as text"):
        convert(parquet(pa.array([1], pa.timestamp("ms", "Mars/Base"))), ".csv")


def test_a_sheet_keeps_its_cells(workbook):
    cells = [
        time(1, 2, 3),
        timedelta(hours=30),
        datetime(2024, 5, 6, 7),
        42,
        0.1,
        True,
        "007",
        "#N/A",
    ]
    assert first_column(convert(workbook(*cells), ".xlsx")) == cells


def test_a_day_before_1900_is_kept_or_refused(workbook):
    source = workbook(datetime(1850, 1, 2))
    assert first_column(convert(source, ".csv")) == ["1850-01-02 00:00:00"]
    with pytest.raises(InputError, match="column 'a', row 2: '1850-01-02"):
        convert(source, ".xlsx")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([1, 2.5, None], [1, 2.5, None]),
        ([datetime(2024, 5, 6), 5], ["2024-05-06 00:00:00", "5"]),
        ([1, "n/a", None], ["1", "n/a", None]),
    ],
)
def test_a_sheet_to_parquet(workbook, cells, expected):
    assert first_column(convert(workbook(*cells), ".parquet")) == expected


def test_text_is_never_written_as_a_formula(tmp_path):
    (tmp_path / "in.csv").write_text("a,p\n=1+1,0.5\n007,0.5\n1.50,0.5\n1.5,0.5\n")
    sheet = openpyxl.load_workbook(convert(tmp_path / "in.csv", ".xlsx")).active
    written = [(cell.value, cell.data_type) for cell in sheet["A"][1:]]
    assert written == [("=1+1", "s"), ("007", "s"), ("1.50", "s"), (1.5, "n")]


def test_a_sheet_is_ready_to_filter(workbook):
    sheet = openpyxl.load_workbook(convert(workbook(1, 2, 3), ".xlsx")).active
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:B4")


def test_a_cell_gives_what_the_sheet_shows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        book.add_worksheet("Notes").write(0, 0, "About this file")
        sheet = book.add_worksheet("Data")
        sheet.write_row(0, 0, ["a", "p"])
        sheet.write_column(1, 1, [0.5] * 3)
        sheet.write_formula(1, 0, "=2+3", value=5)
        sheet.write_formula(2, 0, '=IF(B3>0.5,"high","")', value="BLANK")
        sheet.write(3, 0, 42, book.add_format({"num_format": "0000"}))
    # A spreadsheet stores a blank result as empty text, which xlsxwriter cannot be asked for.
    with (
        zipfile.ZipFile(tmp_path / "in.xlsx") as old,
        zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"BLANK", b""))
    assert first_column(convert(tmp_path / "b.xlsx", ".csv")) == ["5", "", "0042"]


def test_a_formula_that_was_never_calculated_is_not_lost(workbook):
    assert read_table(workbook("=2+3"), "p").cells[0].tolist() == ["=2+3"]


def test_the_decimal_mark_applies_to_text_alone(workbook):
    values = Values(read_table(workbook(1.234, "1.234", "2,5"), "p"), decimal=",")
    assert values.numbers(0).tolist() == [1.234, 1234, 2.5]


def test_two_sheets_with_the_column_need_a_choice(workbook):
    book = openpyxl.load_workbook(source := workbook("first"))
    book.copy_worksheet(book.active)["A2"] = "second"
    book.save(source)
    with pytest.raises(InputError, match="--sheet"):
        read_table(source, "p")
    assert read_table(source, "p", sheet="sheet copy").cells[0].tolist() == ["second"]
