import csv
import random
from unicodedata import normalize

import pandas as pd
import pytest

import wugsmith as ws
from wugsmith.data.files.writing import format_tsv
from wugsmith.data.gapping.markup import bracketed, from_brackets
from wugsmith.data.gapping.spans import COLUMNS, ELEMENTS, Span, spans_of

HEADER = "\t".join(COLUMNS) + "\n"
ROWS = [
    ["Ann likes tea, Bo — coffee.", "1", "4:9", "0:3", "10:13", "20:20", "15:17", "20:26"],
    ['  "Yes", said Zoë; nan', "0", "", "", "", "", "", ""],
]
CLEAN = HEADER + "".join("\t".join(row) + "\n" for row in ROWS)


def read(path, **options):
    return ws.data.read_gapping(path, **options).astype(str).to_numpy().tolist()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        "\nMy sentences\n" + CLEAN.replace("text", "Text "),
        CLEAN.removeprefix(HEADER),
        CLEAN.replace("\t1\t", "\t 1\t ").replace("\t" * 6, ""),
        pd.DataFrame(ROWS, columns=COLUMNS).to_csv(sep="\t", index=False),
        pd.DataFrame(ROWS, columns=COLUMNS).to_csv(sep=";"),
        pd.DataFrame(ROWS, columns=COLUMNS).to_csv(index=False, quoting=csv.QUOTE_ALL),
    ],
)
def test_sentences_stay_exactly_as_given(write, content):
    assert read(write(content)) == ROWS


def test_plain_text_keeps_commas_quotes_and_decomposed_letters(write):
    lines = ['"One, two"', normalize("NFD", " Зоя пьёт, text"), "a, b"]
    table = ws.data.read_gapping(write("\r\n\r\n".join(lines)), labelled=False)
    assert table.text.to_dict() == dict(zip([1, 3, 5], lines, strict=True))


@pytest.mark.parametrize("header", ["", "text\n", "Sentence\n\n"])
@pytest.mark.parametrize("lines", [["Text, please.", "Tea, too."], ["It was 1,0", "Then 2,1"]])
def test_commas_cut_no_sentence(write, header, lines):
    assert read(write(header + "\n".join(lines)), labelled=False) == [[line] for line in lines]


def test_markup_alone_and_a_sentence_in_quotes(write):
    (row,) = read(write("mark_up\ncV[Go cV] cR1[up cR1], V[] R1[on R1]\n"))
    assert row == ["Go up, on", "1", "0:2", "3:5", "", "7:7", "7:9", ""]
    assert read(write('text\tclass\n"Up, on"\t0.0\n'))[0][:2] == ['"Up, on"', "0"]


def test_answers_are_not_read_for_prediction(write):
    path = write(HEADER + "Some words\t\t\t\t\t\t\t\nMore\t7\t9:99\n")
    assert read(path, labelled=False) == [["Some words"], ["More"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("20:26", "20:28"), "line 2: the span 20:28 of R2 is not within"),
        (CLEAN.replace("4:9", "9:4"), "line 2: the span 9:4"),
        (CLEAN.replace("4:9", "04:09:00"), "line 2: cV must be start:end"),
        (CLEAN.replace("\t0\t", "\tno\t"), "line 3: the class must be 0 or 1"),
        (HEADER + "a" * 3001 + "\t0\n", "line 2: the sentence has 3,001 characters"),
        ("class\tmark_up\n1\tAnn cV[likes tea\n", r"line 2: the bracket cV\[ has no partner"),
        (CLEAN.replace("cR1", "cRl"), "line 1: the header lacks cR1"),
        ("class,text\n0,Tea, too\n0,Yes\n0,No\n", "line 2: expected 2 columns"),
        ("Only a sentence.\n", "line 1: .* needs columns for text and class"),
    ],
)
def test_errors_name_the_line(write, content, message):
    with pytest.raises(ws.InputError, match=message):
        ws.data.read_gapping(write(content))


def test_brackets_and_filling(write):
    table = ws.data.read_gapping(write(CLEAN))
    marked = ws.data.to_brackets(table)
    assert marked.mark_up[2] == (
        "cR1[Ann cR1] cV[likes cV] cR2[tea cR2], R1[Bo R1] — V[] R2[coffee R2]."
    )
    assert read(write(format_tsv(marked))) == ROWS
    assert ws.data.fill_gaps(table).tolist() == ["Ann likes tea, Bo [likes] coffee.", ROWS[1][0]]


def test_text_that_looks_like_markup_is_refused():
    with pytest.raises(ws.InputError, match="row 0"):
        ws.data.to_brackets(pd.DataFrame({"text": ["see R1[2 R1]"], "class": [0]}))


def test_any_spans_survive_brackets():
    rng = random.Random(0)
    for _ in range(500):
        text = "".join(rng.choices("ab я,[\\", k=12))
        spans = sorted(
            Span(*sorted(rng.choices(range(13), k=2)), element)
            for element in rng.sample(ELEMENTS, 3)
        )
        assert from_brackets(bracketed(text, spans)) == (text, spans)


def test_fuzzed_spans_and_markup_are_read_or_refused():
    rng, read_some = random.Random(0), 0
    for _ in range(2000):
        cell = "".join(rng.choices(["1", "2:3", ":", " ", "-", "٣", "9" * 5000], k=2))
        marked = "".join(rng.choices(["V[", " V]", "V[]", "cV[", " cV]", "a"], k=4))
        try:
            spans = spans_of({"text": "abc.", "V": cell}, ["V"])
            text, more = from_brackets(marked)
        except ws.InputError:
            continue
        read_some += 1
        assert all(0 <= start <= end <= 4 for start, end, _ in spans)
        assert all(0 <= start <= end <= len(text) for start, end, _ in more)
    assert read_some


def test_official_layouts_agree(real_data):
    offsets, brackets = (ws.data.load("agrr2019", "rus", s) for s in ("dev", "dev_brackets"))
    # The organisers' markup has plain spaces for non-breaking ones.
    for table in (offsets, brackets):
        table["text"] = table.text.str.replace("\xa0", " ")
    assert len(offsets) == 4142
    assert len(ws.data.to_brackets(ws.data.load("agrr2019", "rus", "test"))) == 2045
    assert offsets.equals(brackets)
