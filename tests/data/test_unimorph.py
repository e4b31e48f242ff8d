import random

import pandas as pd
import pytest

import wugsmith as ws
from wugsmith.data.inflection.spelling import Spelling, compose, decompose
from wugsmith.data.inflection.tags import parse_tags

ROWS = [
    ("nan", "N;NOM(PL;PSS(1,PL))", "nans"),
    ("null", "N;PL", 'null "s"'),
    ("ind.", "N;INS", "#ind.-del"),
    ("año", "N;INST", "años de"),
]


def text(rows, mark="\t"):
    return "".join(mark.join(row) + "\n" for row in rows)


CLEAN = text(ROWS)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        text((lemma, form, tags) for lemma, tags, form in ROWS),
        text((lemma, form, tags, "a|b", "note") for lemma, tags, form in ROWS),
        "\n" + text(ROWS, " \t ").replace("\n", "\r\n\r\n"),
        "My nouns\nFORM\tLemma\tFeatures\n" + text((f, lemma, t) for lemma, t, f in ROWS),
        pd.DataFrame(ROWS).to_csv(header=False, index=False),
        pd.DataFrame(ROWS, columns=["lemma", "tags", "form"]).to_csv(sep=";", index=False),
        "My nouns\n\n" + CLEAN,
        CLEAN.encode("utf-16"),
        "lemma\tstem\tgloss\ttags\tform\n" + text((w, "s", "g", t, f) for w, t, f in ROWS),
        "".join("\ufeffstem\tgloss\tword\n" + text(part) for part in (ROWS[:2], ROWS[2:])),
    ],
)
def test_layouts(write, content):
    table = ws.data.read_unimorph(write(content))
    assert list(map(tuple, table[["lemma", "tags", "form"]].to_numpy())) == ROWS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (CLEAN + "cat\n", "line 5"),
        (CLEAN + "cat\tN;PL\tcats\tmore\n", "line 5: expected 3 columns, found 4"),
        (CLEAN + "cat\tcats\tN;PL\n", "line 5: .*swapped"),
        (CLEAN + "cat\tN;(PL\tcats\n", "line 5: .*bracket"),
        (CLEAN + "a" * 100_000 + "\tN;PL\tas\n", "line 5: .*past the limit"),
        ("cat N;PL cats\n", "line 1"),
        ("cat N;ACC;PL cats\ndog N;ACC;PL dogs\n", "separate .* by tabs"),
        (text((str(n), *row) for n, row in enumerate(ROWS)), "numbers the rows"),
        ("gato\tcat\tN;PL\tgatos\nperro\tdog\tN;PL\tperros\n", "cannot tell"),
        ("cat\tcats\tN\tACC;PL\ndog\tdogs\tN\tNOM;PL\n", "cannot tell"),
        ("N;PL\tcat\tcats\n", "tags come first"),
    ],
    ids=range(12),
)
def test_bad_files(write, content, message):
    with pytest.raises(ws.InputError, match=message):
        ws.data.read_unimorph(write(content))


def test_inputs_need_no_form_and_predictions_may_be_empty(write):
    assert list(ws.data.read_inputs(write(text(row[:2] for row in ROWS)))) == ["lemma", "tags"]
    assert ws.data.read_predictions(write(CLEAN + "cat\tN;PL\t\n")).form.iloc[-1] == ""


def test_reinflection_with_source_tags(write):
    table = ws.data.read_unimorph(write("pos=N,num=SG\tcat\tpos=N,num=PL\tcats\n"))
    assert list(table) == ["source_tags", "source", "tags", "form"]


def test_tags_are_the_same_in_any_order_and_differ_in_structure():
    rng = random.Random(0)

    def tree(depth):
        names = rng.sample("ABCDEF", rng.randint(1, 3))
        return {name: tree(depth - 1) if depth and rng.random() < 0.4 else {} for name in names}

    def spell(node):
        parts = [name + f"({spell(inner)})" * bool(inner) for name, inner in node.items()]
        return rng.choice([";", ",", "; "]).join(rng.sample(parts, len(parts)))

    for _ in range(200):
        one, other = tree(2), tree(2)
        assert parse_tags(spell(one)) == parse_tags(spell(one))
        assert (parse_tags(spell(one)) == parse_tags(spell(other))) == (one == other)


def test_spelling_round_trips():
    words = ["ደመሩ", "한국어", "ǟ", "عَيَّن", "x̌"]
    assert [Spelling.of(words).write(compose(decompose(word))) for word in words] == words


def test_split_by_lemma():
    verbs = ws.data.read_unimorph(ws.data.sample("spanish_verbs"))
    parts = ws.data.split_by_lemma(verbs, dev=0.2, test=0.1, seed=3)
    assert pd.concat(parts).sort_index().equals(verbs)
    assert [part.lemma.nunique() for part in parts] == [39, 11, 6]
    assert sum(part.lemma.nunique() for part in parts) == verbs.lemma.nunique()


@pytest.mark.parametrize("order", [("lemma", "tags", "form"), ("lemma", "form", "tags")])
@pytest.mark.parametrize("forms", [("WASITA", "RUNAP"), ("wasita", "runap")])
def test_words_in_capitals_and_tags_in_lower_case(write, order, forms):
    table = pd.DataFrame({"lemma": ["WASI", "RUNA"], "tags": ["n;acc", "n;gen"], "form": forms})
    found = ws.data.read_unimorph(write(text(table[list(order)].to_numpy())))
    assert found.equals(table[list(order)])


@pytest.mark.parametrize("content", ["wasi\t?\tn;acc\n", "wasi\tn;acc\t_\n"])
def test_a_placeholder_for_the_form_is_not_taken_for_tags(write, content):
    assert ws.data.read_inputs(write(content)).tags.tolist() == ["n;acc"]


def test_reinflection_with_tags_in_the_users_own_style(write):
    table = ws.data.read_unimorph(write("sg\tcat\tpl\tcats\npl\tdogs\tsg\tdog\n"))
    assert list(table) == ["source_tags", "source", "tags", "form"]


def test_a_column_of_provenance_does_not_split_lemmas():
    verbs = ws.data.read_unimorph(ws.data.sample("spanish_verbs"))
    cited = verbs.assign(source=[f"notebook {n % 20}" for n in range(len(verbs))])
    assert ws.data.split_by_lemma(cited)[1].index.equals(ws.data.split_by_lemma(verbs)[1].index)
