import io
import json
import sys

import pandas as pd
import pytest
from scipy import stats

import wugsmith as ws
from wugsmith.data.files.notes import Note

LEXICON = ws.data.sample("english_verbs")
# Invented responses.
RATED = """lemma,form,rating,production,type
s p l ɪ ŋ,s p l ɪ ŋ d,4.5,0.5,regular
s p l ɪ ŋ,s p l ʌ ŋ,5.5,0.4,irregular
b l eɪ f,b l eɪ f t,6.5,0.9,regular
b l eɪ f,b l ʊ f,2,0,irregular
g l i d,g l i d ɪ d,4,NA,regular
g l i d,g l ɛ d,6,0.3,irregular
v ɪ m,v ɪ m d,6,0.8,regular
v ɪ m,v æ m,3.5,0.1,irregular
v ɪ m,v æ m,3,0.1,irregular
"""
SPANISH = "lemma\ttags\tform\ncantar\tV;1;SG\tcanto\nllamar\tV;1;SG\tllamo\nechar\tV;1;SG\techo\n"
DICTIONARY = "cantar\t/kantar/\ncanto\t/kanto/, /kanto̞/\nLlamar\t/ʎamar/\nllamo\t[ʎamo]\n"


def table_of(finished):
    assert finished.status == 0, finished.err
    return pd.read_csv(io.StringIO(finished.out), sep="\t")


def test_each_row_is_judged_in_order(run, write):
    table = table_of(run("wug", LEXICON, write(RATED, "rated.csv")))
    assert list(table) == ["lemma", "tags", "form", "score", "probability"]
    assert table.form.tolist() == pd.read_csv(io.StringIO(RATED)).form.tolist()
    assert table.score[2] > table.score[3]


def test_a_lexicon_of_two_columns_needs_no_tags(run, write):
    nouns = "singular,plural\n" + "".join(f"{c} a t,{c} a t ə\n" for c in "pkmnls")
    table = table_of(
        run("wug", write(nouns, "nouns.csv"), write("l a m\n", "stems.txt"), "-k", "1")
    )
    assert table[["tags", "form"]].to_numpy().tolist() == [["plural", "l a m ə"]]


@pytest.mark.parametrize(
    "text",
    [
        "v ɪ m\tv æ m\n",
        "v ɪ m\tV;PST\tv æ m\n",
        "v ɪ m\tv æ m\tV;PST\t3.5\n",
        "Stem;Form\r\nv ɪ m;v æ m\r\n",
    ],
)
def test_layouts(run, write, text):
    assert run("wug", LEXICON, write(text)).rows[1][:3] == ["v ɪ m", "V;PST", "v æ m"]


@pytest.mark.parametrize("text", ["s p l ɪ ŋ\n", "lemma\ns p l ɪ ŋ\n", "s p l ɪ ŋ\tV;PST\n"])
def test_stems_get_their_best_forms(run, write, text):
    table = table_of(run("wug", LEXICON, write(text), "-k", 3, "--explain"))
    assert set(table.form) == {"s p l ʌ ŋ", "s p l ɪ ŋ d", "s p l æ ŋ"}
    assert list(table)[2:6] == ["rank", "form", "score", "probability"]
    assert "k l ɪ ŋ" in table.set_index("form").words["s p l ʌ ŋ"]


def test_rules_and_the_saved_model(run, tmp_path):
    rules = table_of(run("wug", LEXICON, "-o", tmp_path / "model.wug"))
    assert rules.rule.tolist() == ws.load(tmp_path / "model.wug").rules().rule.tolist()


def test_correlations_and_their_plot(run, write, tmp_path):
    path = write(RATED, "rated.csv")
    judged = table_of(run("wug", LEXICON, path)).join(pd.read_csv(path).iloc[:, 2:])
    finished = run("wug", LEXICON, path, "--correlations", "--json", "--plot", tmp_path / "fit.svg")
    rows = json.loads(finished.out)["rows"]
    assert [row["n"] for row in rows] == [9, 4, 5, 8, 3, 5]
    for row in rows:
        pair = [row["response"], {"rating": "score"}.get(row["response"], "probability")]
        part = judged[(judged.type == row["type"]) | (row["type"] == "all")][pair].dropna()
        assert row["pearson_r"] == pytest.approx(stats.pearsonr(*part.T.to_numpy())[0], abs=1e-4)
        assert row["pearson_low"] <= row["pearson_r"] <= row["pearson_high"]
    assert "irregular: r = " in (tmp_path / "fit.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("splɪŋ\tsplʌŋ\n", [], "not spaced like"),
        ("lemma\tform\nv ɪ m\tv æ m\nv ɪ m\t\n", [], "3: the form is empty"),
        ("lemma\tform\trating\nv ɪ m\tv æ m\tgood\n", [], "'good'"),
        ("v ɪ m\tv æ m\n", ["--correlations"], "nothing to correlate"),
        ("v ɪ m\n", ["--correlations"], "need FORMS with forms"),
    ],
)
def test_bad_input(run, write, text, options, cause):
    finished = run("wug", LEXICON, write(text), *options)
    assert (finished.status, finished.out) == (2, "") and cause in finished.err


def test_a_lexicon_of_several_cells_needs_tags(run, write):
    verbs, stems = ws.data.sample("spanish_verbs"), write("frontar\n")
    assert "--tags" in run("wug", verbs, stems).err
    assert "fronté" in run("wug", verbs, stems, "--tags", "V;IND;PST;PFV;1;SG").out


def test_a_dictionary_transcribes_on_the_way_in(run, write):
    lexicon, options = write(SPANISH, "verbs.tsv"), ["--dictionary", write(DICTIONARY, "ipa.tsv")]
    assert "no pronunciation of 'echar', 'echo'" in run("data", "transcribe", lexicon, *options).err
    finished = run("data", "transcribe", lexicon, *options, "--drop")
    assert finished.rows[1:] == [
        ["k a n t a r", "V;1;SG", "k a n t o"],
        ["ʎ a m a r", "V;1;SG", "ʎ a m o"],
    ]
    assert "leaving out 1 row" in finished.err and "several pronunciations" in finished.err
    assert run("wug", lexicon, write("m a n t a r\n"), *options).rows[1][3] == "m a n t o"
    inputs = write("cantar\tV;1;SG\n")
    assert run("data", "transcribe", inputs, *options).rows[1] == ["k a n t a r", "V;1;SG"]


def test_phrases_and_segmented_pronunciations():
    table = pd.DataFrame({"lemma": ["echar"], "form": ["me echo"]})
    known = {"echar": "e tʃ a r", "echo": "e tʃ o", "me": "m e"}
    assert ws.data.transcribe(table, dictionary=known).form[0] == "m e _ e tʃ o"


def test_epitran(run, write):
    pytest.importorskip("epitran")
    finished = run("wug", write(SPANISH, "verbs.tsv"), write("quechar\n"), "--epitran", "spa-Latn")
    assert finished.rows[1][:4] == ["k e t͡ʃ a ɾ", "V;1;SG", "1", "k e t͡ʃ o"]
    with pytest.raises(ws.InputError, match="no rules for 'Spanish'"):
        ws.data.transcribe(pd.DataFrame({"lemma": ["echar"]}), "Spanish")
    with pytest.warns(Note, match="not IPA: 'ж'"):
        ws.data.transcribe(pd.DataFrame({"lemma": ["eжar"]}), "spa-Latn")


def test_the_missing_extra_is_named(run, write, monkeypatch):
    monkeypatch.setitem(sys.modules, "epitran", None)
    assert "[epitran]" in run("data", "transcribe", write(SPANISH), "--epitran", "spa-Latn").err
