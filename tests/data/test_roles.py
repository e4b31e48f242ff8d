import pandas as pd
import pytest

from wugsmith.cli.common import named_columns
from wugsmith.data.files.notes import Note
from wugsmith.data.files.roles import Kind, Layout, Role
from wugsmith.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")

ROLES = [
    Role("word", ["orth form"], loose=["form", "item"]),
    Role("count", ["frequency"], missing=["NA"], suspects="n|tokens"),
]
WORDS = Kind(
    "a word list",
    ROLES,
    needs=[["word"]],
    layouts=[
        Layout(["word"]),
        Layout(["word", "count"], lambda rows: rows["count"].str.isdecimal().all()),
        Layout(["count", "word"], lambda rows: rows["count"].str.isdecimal().all()),
    ],
)
WIDE = Kind("a wide table", ROLES[:1], needs=[["word"]], keeps_others=True)


@pytest.fixture
def read(tmp_path):
    def read(text, columns=None, kind=WORDS):
        (path := tmp_path / "words.csv").write_text(text, encoding="utf-8")
        return kind.read(path, columns)

    return read


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("word,count\nwug,3\ntor,4", None),
        ("My words\n\nFrequency,Orth.Form\n3,wug\nFrequency,Orth.Form\n4,tor", None),
        ("wug,3\ntor,4", None),
        ("3,wug\n4,tor", None),
        ("Wort,Zahl\nwug,3\ntor,4", {"word": "wort", "count": "Zahl"}),
        ("count,word\nwug,3\ntor,4", {"word": "count", "count": "word"}),
        ("x,wug,3\ny,tor,4", {"word": 2, "count": "3", "ignore": [1]}),
    ],
)
def test_every_way_of_naming_the_columns_gives_the_same_rows(read, text, columns):
    found = read(text, columns)
    assert found.rows["word"].tolist() == ["wug", "tor"]
    assert found.counts("count") == [3, 4]


@pytest.mark.parametrize(
    ("text", "columns", "cause"),
    [
        ("1,2\n3,4", None, "may be"),
        ("a,b\nc,d", None, "line 1: a word list needs columns for word"),
        ("word,count\nwug,3,x", None, "line 2: expected 2 columns"),
        ("word,Tokens\nwug,3", None, "'Tokens' may hold the count"),
        ("word,count,frequency\nwug,3,4", None, "--column count="),
        ("word,count\nwug,3", {"count": "Zahl"}, "no column 'Zahl'"),
        ("word,count\nwug,3", {"gloss": "count"}, "no role 'gloss'"),
    ],
)
def test_what_is_unclear_is_asked(read, text, columns, cause):
    with pytest.raises(InputError, match=cause):
        read(text, columns)


def test_unused_columns_and_missing_values_are_noted(read):
    with pytest.warns(Note, match="not using the columns 'item', 'n'"):
        assert read("item,form,n\n1,wug,2", {"count": ""}).rows["word"].tolist() == ["wug"]
    with pytest.warns(Note, match="'NA' as no value in 1 cell under 'count'"):
        found = read("word,count\nNA,NA\nwug,2")
    assert found.rows.to_numpy().tolist() == [["NA", ""], ["wug", "2"]]


def test_a_wide_table_keeps_its_other_columns(read):
    assert read("sg,word,pl\na,b,c", kind=WIDE).others.to_dict("list") == {"sg": ["a"], "pl": ["c"]}
    frame = pd.DataFrame({"word": ["b"], "pl": [None]})
    assert WIDE.read(frame).others.to_dict("list") == {"pl": [""]}


def test_a_heading_within_a_bare_list_is_a_word(read):
    assert read("wug\nform\ntor").rows["word"].tolist() == ["wug", "form", "tor"]


def test_a_full_row_above_the_header_is_noted(read):
    with pytest.warns(Note, match="rows above line 2"):
        assert read("Survey,2024\nword,count\nwug,3").rows["word"].tolist() == ["wug"]


def test_the_option_becomes_the_argument():
    options = ["form=Said so", "ignore=a", "ignore=b", "count="]
    assert named_columns(options) == {"form": "Said so", "count": "", "ignore": ["a", "b"]}
    with pytest.raises(InputError, match="ROLE=HEADING"):
        named_columns(["form"])
