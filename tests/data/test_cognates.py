import os
import pickle
import re
import unicodedata

import pandas as pd
import pytest

import wugsmith as ws
from wugsmith.data import read_cognates, segment_ipa
from wugsmith.data.cognates.pickles import PlainUnpickler, read_official_split

WIDE = "id\tProto-Old\tA\tB\n1\t*t͡saŋ¹\tt͡sʰi̯aŋ˥˩\t-\n2\tkaː²\tka˧/kau̯˧\tɡo˩\n"
ROWS = [["1", "t͡s a ŋ ¹", "t͡sʰ i̯a ŋ ˥˩", ""], ["2", "k aː ²", "k a ˧ / k au̯ ˧", "ɡ o ˩"]]


@pytest.mark.parametrize(
    "segments",
    [
        "t͡ɕʰ y̯ɵ n ˨˩˧",
        "k u̯ai̯ ⁵⁵",
        "a i a",
        "m a 35 m a 21",
        "ĩ̯ũ ˧",
        "a̯u",
        "m a ₃₅ k u ₂₁",
        "p a ˧ˀ˥",
        "p a ³ˀ⁵",
        "au̯ a",
        "ʑ̥ ɛː",
    ],
)
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_segmentation(segments, form):
    segments = unicodedata.normalize(form, segments)
    assert segment_ipa(segments.replace(" ", "")) == segments.split()


@pytest.mark.parametrize(
    "text",
    [
        WIDE,
        WIDE.replace("\t", ";"),
        "My cognates\n\n" + WIDE,
        WIDE.replace("id", "Entry"),
        WIDE.replace("id", ""),
        re.sub(r"[^\t\n]+", r'"\g<0>"', WIDE),
        "".join(line.partition("\t")[2] + "\n" for line in WIDE.splitlines()),
        "id\tProto\tA\tB\n" + "".join("\t".join(row) + "\n" for row in ROWS),
        "id\tgloss\tA\tProto-X\tB\n1\tup\tt͡sʰi̯aŋ˥˩\tt͡saŋ¹\n2\tgo\tka˧ / kau̯˧\tkaː²\tɡo˩\n",
    ],
)
@pytest.mark.filterwarnings("ignore:.*not using")
def test_wide_tables(write, text):
    table = read_cognates(write(text))
    assert list(table) == ["id", "form", "A", "B"] and table.to_numpy().tolist() == ROWS


def test_an_ancestor_in_another_notation_is_not_taken_for_ids(write):
    table = read_cognates(write("Latin\tA\tB\nPATER\tpadre\tpɛʁ\nMATER\tmadre\tmɛʁ\n"), "latin")
    assert table.attrs["ancestor"] == "Latin" and table.id.tolist() == ["1", "2"]


@pytest.mark.parametrize(
    ("text", "ancestor"),
    [
        ("Latin\tA\npa\tfa\n", None),
        ("A\tPIE\nfa\t*pa\n", "PIE"),
        ("ProtoA\tProtoB\tC\npa\tpa\tfa\n", None),
        ("DOCULECT\tTOKENS\tCOGID\nA\tp a\t1\nB\tf a\t1", None),
    ],
)
def test_no_ancestor_is_assumed(write, text, ancestor):
    table = read_cognates(write(text))
    assert table.attrs["ancestor"] == ancestor and ("form" in table) == bool(ancestor)


def test_segmented_text_is_never_split_again(write):
    table = read_cognates(write("Proto\tA\nts a\tts a\nai\tts\nk ai\tk e\n"))
    assert table.iloc[1].tolist() == ["2", "ai", "ts"]


def test_input_for_a_model_is_matched_by_name(write):
    table = read_cognates(write("word\tb\ta\nx\tpa\tfa\n"), "Old", daughters=["A", "B", "C"])
    assert table.to_dict("records") == [{"id": "x", "B": "p a", "A": "f a"}]
    with pytest.warns(UserWarning, match="knows no Z"):
        read_cognates(write("A\tZ\npa\tfa\n"), "Old", daughters=["A"])


def test_wordlist_with_partial_cognates(write):
    text = (
        "# a note\nID\tDOCULECT\tTOKENS\tCOGIDS\n1\tProtoX\tts a + k o\t1 2\n#\n"
        "2\tA\ts á/a\t1\n3\tA\tk u + m i\t2 0\n4\tA\tk o\t2\n"
    )
    assert read_cognates(write(text)).to_numpy().tolist() == [
        ["1", "ts a", "s a"],
        ["2", "k o", "k u / k o"],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Old\tA\npa\t" + "pa" * 31, "line 2: .* 62 segments, past the limit"),
        (WIDE.partition("\n")[2], "line 1: expected a header"),
        ("Old\tA\ta\npa\tfa\tfa", "line 1: two columns"),
        ("Old\tA\npa\tfa\nta\tsa\tha", "line 3: .* 3 cells"),
        ("Old\tA\t\tB\npa\tfa\tha\tpa", "line 2: 'ha' is in a column with no heading"),
        ("id\tA\tB\tcount\n1\tpa\tfa\t7", "'count' holds numbers"),
        ("id\tA\tA #\tB\n1\tpa\t1\tfa", "'B' has none"),
        ("DOCULECT\tTOKENS\tCOGIDS\nProtoA\tp a + t a\t1", "line 2: 2 morphemes have 1"),
        ("DOCULECT\tTOKENS\nProtoA\tp a", "COGID"),
    ],
)
def test_refusals(write, text, message):
    with pytest.raises(ws.InputError, match=message):
        read_cognates(write(text))


def test_only_the_catalogues_pickles_are_opened_and_no_global_is_loaded(write):
    path = write(pickle.dumps((["Old", "A"], {})), "own.pickle")
    with pytest.raises(ws.InputError, match="no pickle is read"):
        read_official_split(path)
    with write(pickle.dumps(os.getcwd)).open("rb") as stream:
        unpickler = PlainUnpickler(stream)
        with pytest.raises(ws.InputError, match="getcwd"):
            unpickler.load()


@pytest.fixture
def cases(real_data):
    if not (folder := real_data.parent / "cases" / "cognates").is_dir():
        pytest.skip("needs the converted cognate tables beside the public data")
    return folder


@pytest.mark.parametrize(
    ("name", "language", "folder"),
    [("wikihan", "ltc", "wikihan"), ("hou", "ltc", "hou"), ("romance", "ipa", "romance_ipa")],
)
def test_official_splits_and_their_segmentation(cases, name, language, folder):
    table = ws.data.load(name, language, "dev")
    expected = pd.read_csv(cases / folder / "dev.tsv", sep="\t", na_filter=False)
    assert table.to_numpy().tolist() == expected.to_numpy().tolist()
    for cell in set(table.iloc[:, 1:].to_numpy().ravel()):
        # Upstream leaves a few diacritics without their base.
        if not any(unicodedata.combining(segment[0]) for segment in cell.split()):
            assert segment_ipa(cell.replace(" ", "")) == cell.split()


@pytest.mark.parametrize("name", ["Bai", "Purus"])
def test_wordlists_give_the_published_sets(cases, name):
    expected = read_cognates(cases / "folds" / f"{name}.sets.tsv").set_index("id")
    table = ws.data.load("wordlists", name.lower(), "all").set_index("id")
    firsts = table.loc[expected.index, expected.columns].map(lambda cell: cell.split(" / ")[0])
    assert firsts.equals(expected)
