import pandas as pd
import pytest

from wugsmith import InputError, limits
from wugsmith.data.files.table import read_table

ROWS = [["käsi", "N;NOM(1,SG)", "nan"], ["a b", "V;PST", "NA"], ["#x", "N", "null"]]
CLEAN = "".join("\t".join(row) + "\n" for row in ROWS)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\n\t\t\n" + CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\t", " \t "),
        CLEAN.replace("\n", "\t\t\n"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        'käsi,"N;NOM(1,SG)",nan\na b,V;PST,NA\n#x,N,null',
        'käsi;"N;NOM(1,SG)";nan\r\na b;"V;PST";NA\r\n#x;N;null\r\n',
    ],
)
def test_files_as_people_save_them(write, content):
    assert read_table(write(content)).rows == ROWS


def test_workbook(tmp_path):
    pd.DataFrame(ROWS).to_excel(tmp_path / "a.xlsx", header=False, index=False)
    assert read_table(tmp_path / "a.xlsx").rows == ROWS


def test_a_quote_in_a_tsv_is_text(write):
    assert read_table(write('"a\tb\nc"\td\n')).rows == [['"a', "b"], ['c"', "d"]]


def test_one_column_may_hold_commas(write):
    assert read_table(write("a\nb, c\nd\n")).rows == [["a"], ["b, c"], ["d"]]


def test_header_under_a_title(write):
    rows = read_table(write("My counts\n\nWORD;Count\nba;0,5\nda;2\n"))
    counts = rows.frame()["Count"]
    assert rows.counts(counts) == [0.5, 2]
    assert list(counts.index) == [4, 5]


@pytest.mark.parametrize(
    ("cell", "cause"), [("1,234", "ambiguous"), ("x", "number"), ("inf", "number")]
)
def test_bad_numbers(write, cell, cause):
    with pytest.raises(InputError, match=f"line 7: .*{cause}"):
        read_table(write("a")).number(cell, 7)


@pytest.mark.parametrize(
    "cell", ["1\xa0234\xa0567,5", "1,234,567.5", "1.234.567,5", "１２３４５６７．５"]
)
def test_digits_in_groups(write, cell):
    assert read_table(write("a")).number(cell, 1) == 1_234_567.5


def test_a_line_break_in_a_quoted_cell_between_tabs(write):
    assert read_table(write('a\t"b\nc"\td\ne\tf\n')).rows == [["a", "b\nc", "d"], ["e", "f"]]


def test_a_line_break_in_a_small_csv(write):
    assert read_table(write('a,b\n"c\nd",e\n')).rows == [["a", "b"], ["c\nd", "e"]]


def test_another_code_page_must_be_named(write):
    path = write(("a\tb\n" + CLEAN).encode("cp1252"))
    with pytest.raises(InputError, match=r"line 2: .*--encoding"):
        read_table(path)
    assert read_table(path, "windows-1252").rows[1:] == ROWS


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (" \n\n", "a.tsv", "empty"),
        ("a\tb".encode("utf-16-le"), "a.tsv", "not utf-8"),
        ("a\tb", "a.xlsx", "not an Excel workbook"),
    ],
)
def test_unreadable_files(write, content, name, cause):
    with pytest.raises(InputError, match=cause):
        read_table(write(content, name))


def test_size_limit(write, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_BYTES", 10)
    with pytest.raises(InputError, match="past the limit"):
        read_table(write(CLEAN))


def test_quotes_are_text_unless_every_word_has_them(write):
    assert read_table(write('"a"\t"b ""c"""\t1.5\n"d"\t"e"\tNA\n')).rows[0] == ["a", 'b "c"', "1.5"]
    assert read_table(write('"a"\t"b"\nc\t"d\n')).rows == [['"a"', '"b"'], ["c", '"d']]


def test_a_point_is_ambiguous_among_decimal_commas(write):
    assert read_table(write("a\t1.200\nb\t0.5\n")).number("1.200", 1) == 1.2
    with pytest.raises(InputError, match=r"line 1: 1\.200 is ambiguous"):
        read_table(write("a\t1.200\nb\t0,5\n")).number("1.200", 1)


def test_a_quote_that_is_never_closed_swallows_no_rows(write):
    with pytest.raises(InputError, match="line 2: a quote is opened"):
        read_table(write('a,b\nc,"d\ne,f\ng,h\n'))


def test_a_stray_tab_does_not_make_a_file_tab_separated(write):
    assert read_table(write("a,b\nc,d\te\nf,g\n")).rows[1] == ["c", "d\te"]
