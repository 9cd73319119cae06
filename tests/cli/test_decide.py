import csv
import errno
import io
import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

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
        "name,p\n007,90%\nZoë,6e-1\n=1+1, .4\n x ,10 %,,\n",
    ],
)
def test_every_spelling_gives_the_same_decision_and_keeps_the_cells(decide, content):
    names, _, selected = zip(*parsed(decide(content, "--verbatim").stdout)[1:], strict=True)
    assert names == ("007", "Zoë", "=1+1", " x ")
    assert selected == ("1", "1", "0", "0")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (CLEAN.replace("0.6", "1.6"), [], "in.csv, column 'p', row 3: '1.6' is not a probability"),
        (CLEAN.replace("0.6", ""), [], "row 3: '' is not a probability"),
        (CLEAN.replace("0.6", "0,6"), [], "row 3 has 3 cells, but the header has 2; put quotation"),
        (CLEAN.replace("Zoë", '"Zoë'), [], "line 3: a quotation mark"),
        (CLEAN.replace("Zoë", '"Zoë, A'), [], "row 3: a quotation mark is unmatched"),
        (CLEAN.encode("cp1252"), ["--encoding", "utf-8"], "not in the encoding 'utf-8'"),
        (CLEAN, ["--encoding", "utf-9"], "not a known text encoding"),
        (CLEAN, ["--encoding", "hex"], "not a known text encoding"),
        (CLEAN, ["--separator", "::"], "--separator must be"),
        (CLEAN, ["--decimal", ";"], "--decimal must be"),
        (CLEAN, ["--prefix", "\udcff"], "--prefix must be"),
        (CLEAN + "last,\n", [], "row 6: '' is not a probability"),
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


@pytest.mark.parametrize(
    ("content", "selected"),
    [
        ("brand,p\nNorth,0.9\nSouth,0.2\nTotal,0.95\n", ["1", "0", "1"]),
        ("grade,p\nAverage,0.9\nGood,0.9\nAverage,0.9\n", ["1", "1", "1"]),
        ("brand,p\nNorth,0.9\nSouth,0.2\nTotal,1.1\n", ["1", "0", ""]),
        ("brand,p\nNorth,0.9\nSouth,0.2\nMean:,0.55\nSource: our records\n", ["1", "0", "", ""]),
        ("brand,p\nNorth,0.9\nSouth,0.2\nTotal for May,1.1\n", ["1", "0", ""]),
        ("brand,p\nNorth,0.9\nbrand,p\nSouth,0.2\n", ["1", "", "0"]),
    ],
)
def test_every_row_goes_out_and_only_records_are_decided(decide, content, selected):
    result = decide(content)
    rows = parsed(result.stdout)[1:]
    assert [",".join(row[:-1]).rstrip(",") for row in rows] == content.splitlines()[1:]
    assert [row[-1] for row in rows] == selected
    assert ("--every-row" in result.stderr) == ("" in selected)


def test_the_output_can_be_decided_again(decide):
    first = decide("brand,p\n=N,0.9\nbrand,p\nSouth,0.2\nTotal,1.1\nSource: our records\n").stdout
    again = parsed(decide(first, "--prefix", "new_").stdout)
    assert [row[:-1] for row in again] == parsed(first)
    assert [row[-1] for row in again[1:]] == ["1", "", "0", "", ""]


def test_lines_are_never_joined_in_silence(decide):
    ragged = 'p\tsize\tnote\n0.9\t"large\n0.1\t5"\tx\n'
    assert decide(ragged).exit_code == 2
    assert "may be parts of two rows; give --no-quotes" in decide(ragged).stderr
    assert len(parsed(decide(ragged, "--quotes").stdout)) == 2
    assert "several lines into row 2; --no-quotes" in decide('p\tnote\n0.9\t"a\nb"\n').stderr
    assert len(parsed(decide(ragged, "--no-quotes").stdout)) == 3
    assert "several lines" not in decide(CLEAN.replace("Zoë", '"Zoë, A"')).stderr


def test_a_row_that_adds_up_by_chance_can_be_decided(decide):
    content = "brand,p\nNorth,0.05\nSouth,0.9\nTotal,0.95\n"
    assert [row[-1] for row in parsed(decide(content, "--every-row").stdout)[1:]] == list("011")


def test_text_stays_text_in_a_spreadsheet(decide):
    formulas = ["=1+1", "@SUM(A1)", "-1+1", "+A1", "\t=1", "=A1\n+1"]
    plain = ["-5", "+1", "-1,5", "-2e-3", "-$5", "-12 %", "-", "--", "a=b", "'=1"]
    content = "=head,p\n" + "".join(f'"{cell}",0.5\n' for cell in formulas + plain)
    result = decide(content)
    marked = ["'" + cell for cell in ["=head", *formulas]]
    assert [row[0] for row in parsed(result.stdout)] == marked + plain
    assert "apostrophe (7)" in result.stderr
    assert [row[:2] for row in parsed(decide(content, "--verbatim").stdout)] == parsed(content)


PIECES = [*',,;\t\n\n\r"  p1.%-=é\0', "0.5", "p\n", "Total", "1e999", "٣", "NA"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(["", "p\n", "n,p\n", "p;n\n1;"]),
    st.lists(st.sampled_from(PIECES), max_size=12).map("".join).map(str.encode) | st.binary(),
    st.sampled_from([(), ("--label", "n"), ("--no-header", "--probability", 1)]),
)
def test_no_file_is_met_with_a_bug(decide, header, body, options):
    result = decide(header.encode() + body, *options)
    assert result.exit_code in (0, 2), result.stderr


def test_known_rows_are_left_out_of_the_optimisation(decide):
    content = "p,y\n, YES \n1,yes\n1,Yes\n0.3,\n0.3\n0.3,maybe\n0.9,no\n"
    result = decide(content, "--label", "Y", "--positive", "yes", "--negative", "NO")
    assert [row[-1] for row in parsed(result.stdout)[1:]] == list("1111110")
    assert "'yes' as positive (3), 'no' as negative (1), blank as unlabeled (2)" in result.stderr


@pytest.mark.parametrize(
    ("options", "selected", "summary"),
    [
        (["--top", 3], "1110", "Selected 3 of 4"),
        (["--top", 9], "1111", "Selected 4 of 4"),
        (["--gain", 100, "--cost", 70], "1000", "Expected profit: 20.00"),
        (["--gain", 10, "--cost", 70], "0000", "Selected 0 of 4"),
    ],
)
def test_a_budget_and_a_profit(decide, options, selected, summary):
    result = decide(CLEAN, *options)
    assert [row[-1] for row in parsed(result.stdout)[1:]] == list(selected)
    assert summary in result.stderr


def test_the_known_rows_of_our_own_output_do_not_use_up_a_budget(decide):
    content = "probability,selected,rank,reasons\n1,1,,\n0,0,,\n0.2,0,2,\n0.7,1,1,a = 1\n"
    result = decide(content, "--probability", "probability", "--top", 1, "--prefix", "new_")
    assert [row[-1] for row in parsed(result.stdout)[1:]] == list("1001")


def test_output_for_a_table_with_no_header_can_be_read_again(decide):
    first = decide("7,0.9\n8,0.1\n", "--no-header", "--probability", 2).stdout
    again = parsed(decide(first, "--probability", 2, "--prefix", "new_").stdout)
    assert [row[-1] for row in again] == ["new_selected", "1", "0"]


def test_a_link_stays_and_its_target_is_written(decide, tmp_path):
    (tmp_path / "link.csv").symlink_to("target.csv")
    decide(CLEAN, "--out", tmp_path / "link.csv")
    assert (tmp_path / "link.csv").is_symlink()
    assert (tmp_path / "target.csv").read_text("utf-8").startswith("name,p,selected")


@pytest.mark.skipif(os.name != "posix", reason="It makes a named pipe.")
def test_only_an_ordinary_file_is_replaced(decide, tmp_path):
    os.mkfifo(tmp_path / "pipe.csv")
    assert "not an ordinary file" in decide(CLEAN, "--out", tmp_path / "pipe.csv").stderr
    assert (tmp_path / "pipe.csv").is_fifo()


def test_the_input_is_never_overwritten(decide, tmp_path):
    (tmp_path / "link.csv").symlink_to(tmp_path / "in.csv")
    assert decide(CLEAN, "--out", tmp_path / "link.csv").exit_code == 2
    assert (tmp_path / "in.csv").read_text("utf-8") == CLEAN


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_full_disk_or_an_interrupt_leaves_the_old_output(decide, tmp_path, monkeypatch, failure):
    def write(table, file, *options):
        file.write("half")
        raise failure

    monkeypatch.setattr("pu_tools.tables.formats.delimited.write", write)
    (tmp_path / "out.csv").write_text("old")
    assert decide(CLEAN, "--out", tmp_path / "out.csv").exit_code in (2, 130)
    assert (tmp_path / "out.csv").read_text() == "old"
    assert len(list(tmp_path.iterdir())) == 2


def test_a_private_output_stays_private(decide, tmp_path):
    (tmp_path / "out.csv").touch(0o600)
    decide(CLEAN, "--out", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").stat().st_mode & 0o777 == 0o600
    assert "selected" in (tmp_path / "out.csv").read_text("utf-8")


def test_a_row_is_no_copy_of_the_numbers_that_stand_for_a_header(decide):
    result = decide("0.1\n1\n0.9\n", "--no-header", "--probability", 1)
    assert [row[-1] for row in parsed(result.stdout)] == ["selected", "0", "1", "1"]
    again = decide("1,2,selected\n1,2,\n0.1,5,0\n", "--probability", 1, "--prefix", "new_")
    assert [row[-1] for row in parsed(again.stdout)] == ["new_selected", "1", "0"]
