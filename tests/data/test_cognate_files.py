"""Files of cognates as linguists keep them. All the words are invented."""

import json
from pathlib import Path

import pytest

import wugsmith as ws
from wugsmith.data import read_cognates

FILES = Path(__file__).with_name("files")
pytestmark = pytest.mark.filterwarnings("ignore:.*not using")


def cells(path, **options):
    return read_cognates(path, **options).to_numpy().tolist()


@pytest.mark.parametrize(
    ("name", "sets"),
    [
        ("cldf_forms.csv", 6),
        ("starling.tsv", 6),
        ("missing_reflexes.tsv", 4),
        ("wordlist_underscore.tsv", 6),
        ("wordlist_long_preamble.tsv", 6),
    ],
)
def test_fit(run, tmp_path, name, sets):
    finished = run("proto", "fit", FILES / name, "-o", tmp_path / "m.wug")
    assert "ProtoX from North, South\n" in finished.err and f"fitted {sets} sets" in finished.err


@pytest.mark.parametrize(
    ("name", "row", "expected"),
    [
        ("cldf_forms.csv", 1, ["2", "k u l u", "k u l u", "h u l u"]),
        ("starling.tsv", 0, ["1-1", "p a t a", "p a s a", ""]),
        ("starling.tsv", 1, ["1-2", "", "", "b u b u"]),
        ("comma_variants.tsv", 0, ["1", "p a t a", "p a s a / p a t a", "p a t a"]),
        ("comma_variants.tsv", 1, ["2", "k u l u", "k u l u", "k u l u / k u l u n"]),
        ("dot_delimited.tsv", 0, ["1", "p a t a", "p a ts a"]),
        ("glottal_tone.tsv", 0, ["1", "p a ˧˥", "p a ˧ˀ˥"]),
        ("wordlist_two_ids.tsv", 0, ["1", "p a t a", "p a s a / p a s a k u l u", "p a t a"]),
        ("wordlist_two_ids.tsv", 1, ["2", "k u l u", "k u l u / p a s a k u l u", "h u l u"]),
        ("wordlist_underscore.tsv", 1, ["2", "k u l u", "k u l u", "h u l u"]),
    ],
)
@pytest.mark.filterwarnings("ignore:.*cognate classes")
def test_rows(name, row, expected):
    assert cells(FILES / name)[row] == expected


def test_crossids_give_each_morpheme_a_set_and_each_set_a_label_of_its_own():
    sets = read_cognates(FILES / "crossids.tsv")
    assert sets.to_numpy().tolist() == [["5", "n a", "n a"], ["3", "l", "r"], ["4", "t e", "s e"]]
    assert sets.index.is_unique


def test_missing_reflexes_are_counted_and_words_that_look_missing_stay(write):
    with pytest.warns(UserWarning, match="as no value in 1 cell"):
        sets = read_cognates(FILES / "missing_reflexes.tsv")
    assert sets.North.tolist() == ["p a s a", "", "", "s o s a"] and sets.South.iloc[0] == ""
    assert cells(write("A\tB\nna\tnan\n")) == [["1", "n a", "n a n"]]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [("pa~ba", "p a / b a"), ("pa; ba", "p a / b a"), ("kw~ata", "k w ~ a t a"), ("t;a", "t; a")],
)
def test_marks_that_may_or_may_not_part_variants(write, cell, expected):
    assert cells(write(f"A\tB\n{cell}\tpata\nkulu\tkulu\n"))[0][1] == expected


def test_each_language_may_be_segmented_or_not(write):
    assert cells(write("A\tB\ntsata\tts a t a\nkulu\tts\n")) == [
        ["1", "t s a t a", "ts a t a"],
        ["2", "k u l u", "ts"],
    ]


@pytest.mark.parametrize("heading", ["COGID", "COGIDS"])
def test_a_boundary_at_the_edge_of_a_word_is_no_segment(write, heading):
    path = write(f"DOCULECT\tTOKENS\t{heading}\nA\t+ k a\t1\nB\tk o +\t1\n")
    assert cells(path) == [["1", "k a", "k o"]]


def test_classes_that_each_concept_numbers_anew_are_kept_apart(write):
    rows = [f"{name}\t{word}\t{word}\tA\n" for word in ("pa", "ku", "mi") for name in "XY"]
    with pytest.warns(UserWarning, match="within each concept"):
        sets = cells(write("Language\tConcept\tIPA\tCognate class\n" + "".join(rows)))
    assert sets == [["pa-A", "p a", "p a"], ["ku-A", "k u", "k u"], ["mi-A", "m i", "m i"]]


def test_concepts_are_taken_for_sets_only_on_request(write):
    path = write("Language_ID,Parameter_ID,Form\nX,to go,pa\nY,to go,fa\n", "words.csv")
    with pytest.raises(ws.InputError, match="--column cognates="):
        read_cognates(path)
    assert cells(path, columns={"cognates": "Parameter_ID"}) == [["to go", "p a", "f a"]]


@pytest.fixture
def cldf(write):
    write("ID,Name\n1,Proto-X\n2,North\n", "languages.csv")
    write("ID,Form_ID,Cognateset_ID\n1,a,s\n2,b,s\n3,c,t\n4,d,t\n5,a,none\n", "cognates.csv")
    rows = "a,1,x,ka + pu,k a + p u\nb,2,x,ka + fu,k a + f u\nc,1,y,mi,m i\nd,2,y,lost,lost\n"
    return write("ID,Language_ID,Parameter_ID,Form,Segments\n" + rows, "forms.csv")


def test_cldf_metadata_gives_the_tables_and_their_nulls(cldf, write):
    def table(url, kind, name, term, null):
        column = {"name": name, "propertyUrl": f"terms.rdf#{term}", "null": null}
        return {"url": url, "dc:conformsTo": f"#{kind}", "tableSchema": {"columns": [column]}}

    tables = [
        table("forms.csv", "FormTable", "Segments", "segments", ["lost"]),
        table("cognates.csv", "CognateTable", "Cognateset_ID", "cognatesetReference", "none"),
        table("languages.csv", "LanguageTable", "Name", "name", ""),
    ]
    metadata = write(json.dumps({"tables": tables}), "Wordlist-metadata.json")
    for path in (cldf, metadata, cldf.parent):
        assert cells(path) == [["s", "k a + p u", "k a + f u"], ["t", "m i", ""]]


@pytest.mark.parametrize("slices", [("1", "2"), ("1:2", "4 5")], ids=["morphemes", "segments"])
def test_cldf_slices(cldf, write, slices):
    rows = [
        f"{form},{name},{part}\n" for name, part in zip("st", slices, strict=True) for form in "ab"
    ]
    write("Form_ID,Cognateset_ID,Segment_Slice\n" + "".join(rows), "cognates.csv")
    assert cells(cldf) == [["s", "k a", "k a"], ["t", "p u", "f u"]]


@pytest.mark.parametrize(("row", "cause"), [("z,s,", "no form 'z'"), ("c,s,1:9", "no slice")])
def test_cldf_cognates_that_point_nowhere_are_refused(cldf, write, row, cause):
    write(f"Form_ID,Cognateset_ID,Segment_Slice\n{row}\n", "cognates.csv")
    with pytest.raises(ws.InputError, match=f"cognates.csv, line 2: .*{cause}"):
        read_cognates(cldf)


def test_the_catalogues_tables(real_data):
    assert ws.data.load("wordlists", "bai", "all").index.is_unique
    assert ws.data.load("sinitic_raw", "hou", "all").attrs["ancestor"].startswith("Middle Chinese")
    asked = ws.data.load("sigtyp2022", "listsamplesize", "test")
    assert "form" not in asked and (asked == "?").sum(axis=1).eq(1).all()


def test_one_language_spelled_in_two_ways_is_one(write):
    path = write("DOCULECT\tIPA\tCOGID\nBé\tpa\t1\nBé\tku\t2\nBE\u0301\tmi\t3\nX\tmi\t3.0\n")
    with pytest.warns(UserWarning, match="reading the language"):
        assert cells(path)[2] == ["3", "m i", "m i"]


def test_a_word_list_without_its_languages_is_no_wide_table(write):
    with pytest.raises(ws.InputError, match="needs DOCULECT"):
        read_cognates(write("ID\tSprache\tTOKENS\tCOGID\n1\tA\tp a\t1\n"))


def test_a_longer_name_is_no_column_of_classes(write):
    assert cells(write("Pa\tPano\nka\tko\n")) == [["1", "k a", "k o"]]
