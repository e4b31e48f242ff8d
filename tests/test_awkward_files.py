"""Kinds of input that have each broken a tool in this field."""

import json

import pytest

import wugsmith as ws
from wugsmith.data.children.files import read_lexicon
from wugsmith.stochastic.grammar import Change, Gen, Ident, Inventory

WORDS = ["ind.", "\u0361ʃa", "ᵐba", "a[b]", "a\\b", "(ka)", "{x}", "nan", "#a", '"a']
ROWS = [
    (word, f"N;{case}", word + end)
    for word in WORDS
    for case, end in (("INS", "m"), ("INST", "lu"))
]


@pytest.mark.parametrize("model", ["edit", "affix"])
def test_inflection(model, run, write, tmp_path):
    rows = [*ROWS, ("ind.", "N;INS", "ind.om")]  # Two forms for one cell.
    train = write("\n" + "".join("\t ".join(row) + "\n" for row in rows), "train.tsv")
    assert ws.data.read_unimorph(train).to_numpy().tolist() == list(map(list, rows))
    assert run("inflect", "fit", train, "-o", tmp_path / "m", "--model", model).status == 0
    predicted = run("inflect", "predict", tmp_path / "m", train)
    assert predicted.rows[2:-1] == list(map(list, ROWS[2:]))
    lines = predicted.out.splitlines()
    lines[2] = lines[2].rpartition("\t")[0] + "\t"  # An empty prediction.
    scores = json.loads(run("inflect", "score", train, write("\n".join(lines)), "--json").out)
    assert (scores["n"], scores["accuracy"]) == (20, 19 / 20)


def test_analogies(run, write):
    questions = write("\n" + "".join(f"tu\t tuli\t {word}\n" for word in WORDS))
    assert [row[4] for row in run("analogy", "solve", questions).rows[1:]] == [
        w + "li" for w in WORDS
    ]


def test_cognates(run, write, tmp_path):
    words = ["t t a", "ᵐb a", "\u0361ʃ a", "k k i", "[ a ]", "\\ a", "a tː a"]
    sets = write(
        "\nid\tProto\tA\tB\n" + "".join(f"{n}\t {w}\t {w}\t {w}\n" for n, w in enumerate(words * 3))
    )
    assert run("proto", "fit", sets, "-o", tmp_path / "m").status == 0
    predicted = run("proto", "predict", tmp_path / "m", sets)
    assert [row[2] for row in predicted.rows[1:]] == words * 3
    emptied = predicted.out.replace("\tt t a\t", "\t\t", 1)
    scores = json.loads(run("proto", "score", sets, write(emptied, "found.tsv"), "--json").out)
    assert scores["accuracy"] == pytest.approx(20 / 21)


def test_children(write):
    words = ["ind.", "\u0361ʃa", "ᵐba", "a[b]", "a\\b", "kata", "pilo", "mesu"]
    cases = ("NOM", ""), ("INS", "m"), ("INST", "lu")
    rows = [f"{word}\t {case}\t {word}{end}\t 9\n" for word in words for case, end in cases]
    lexicon = read_lexicon(write("\n" + "".join(rows) + "kata\tINS\tkatom\t1\n"))
    found = ws.NoisyRetrieval("affix").fit(lexicon).predict(lexicon[:-1][["lemma", "case"]], k=1)
    assert found.form.tolist() == lexicon.form[:-1].tolist()


def test_grammars(write):
    gen = Gen(Inventory("t d ᵐb a tː"), Change("voi"))
    fit = ws.Parallel(gen, [Ident("voi")]).with_weights({"Ident(voi)": 9})
    assert fit.candidates("ᵐb a t t a tː", k=1).form[0].replace(" ", "") == "ᵐbattatː"
    text = "\n\t\t\tA\n" + "".join(f"{word}\t {word}\t 3\t\n\t {word}x\t 1\t 1\n" for word in WORDS)
    fit = ws.grammar.fit_tableaux(write(text))
    assert [fit.candidates(word).form[0] for word in WORDS] == WORDS
    assert fit.candidates("a[b]").probability[0] == pytest.approx(0.75, abs=1e-4)


def test_tie_bars_and_unknown_features():
    stems = ["pata", "kut͡ʃu", "mit͡ʃa", "sulu", "tani"]
    model = ws.EditTransducer().fit([(stem, "N;DAT", stem + "t͡ʃi") for stem in stems])
    forms = model.candidates("nat͡ʃu", "N;DAT").form
    assert len(forms) == 10
    assert not any("\u0361" in form.replace("t͡ʃ", "") for form in forms)
    with pytest.warns(UserWarning, match="never had change nothing: 'dat'"):
        model.candidates("nat͡ʃu", "N;dat")
