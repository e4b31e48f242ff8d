"""Analyses and slips of the kind that a textbook's reader types."""

from itertools import product

import pytest

import wugsmith as ws
from wugsmith.errors import InputError
from wugsmith.stochastic.grammar import (
    Allomorphs,
    Anchor,
    BaseReduplicant,
    Change,
    Coalesce,
    Contiguity,
    Delete,
    Gen,
    Ident,
    Insert,
    Inventory,
    Linearity,
    Markedness,
    Max,
    Metathesis,
    Rule,
    Syllabify,
)

SOUNDS = Inventory("p t k g s n tʃ dʒ a ã i e")


def derive(inventory, notation, word, **options):
    rule = Rule(notation, obligatory=True, **options)
    [form] = ws.OrderedRules(inventory, [rule]).with_weights([]).candidates(word).form
    return form


def forms(gen, word):
    return set(ws.Parallel(gen, [Max()]).with_weights([0]).forms(word))


def violations(constraint, word):
    model = ws.Parallel(Gen(SOUNDS), [constraint]).with_weights([0])
    return model.tableau(word)[str(constraint)].item()


@pytest.mark.parametrize(
    ("rule", "word", "form"),
    [
        ("a i -> e", "ta+ita#i", "tete"),
        ("V n -> [+nasal] / _ #", "tanan", "tanã"),
        ("[+strid] k -> k [+strid] / _ #", "skask", "skaks"),
        ("{k, g} -> {tʃ, dʒ} / _ i", "kigika", "tʃidʒika"),
        ("[αsegment] -> ∅ / _ [αsegment]", "attapt", "atapt"),
        ("n -> [αsegment] / _ [-syl αsegment]", "an+sa+n+ka", "assakka"),
        ("∅ -> [αsegment] / [+syl αsegment] C _ #", "pit#tek", "pititeke"),
        ("t -> ∅ / _ # {C, #}", "pat#at#pat", "patapa"),
        ("t -> ∅ / # # _", "ta#ta", "ata"),
    ],
)
def test_rules_as_textbooks_write_them(rule, word, form):
    assert derive(SOUNDS, rule, word) == form


@pytest.mark.parametrize("rule", ["a a -> i", "a t -> t a", "a t -> i"])
def test_an_obligatory_rule_of_two_segments_is_a_replacement(rule):
    old, new = rule.replace(" ", "").split("->")
    model = ws.OrderedRules(SOUNDS, [Rule(rule, obligatory=True)]).with_weights([])
    for word in map("".join, product("at", repeat=5)):
        assert model.forms(word) == [word.replace(old, new)]


def test_a_merger_applies_at_each_site_with_its_odds():
    found = ws.OrderedRules(SOUNDS, ["a i -> e"]).with_weights([1.0986123]).candidates("aitai")
    expected = {"ete": 9 / 16, "etai": 3 / 16, "aite": 3 / 16, "aitai": 1 / 16}
    assert dict(zip(found.form, found.probability, strict=True)) == pytest.approx(expected)


def test_gen_takes_rules_of_two_segments():
    assert forms(Gen(SOUNDS, Rule("a i -> e"), Rule("s k -> k s")), "aisk") == {
        *("aisk", "esk", "aiks", "eks")
    }


def test_a_rule_changes_a_tone():
    assert derive(Inventory("m a o", tones="H L"), "L -> H / H C0 _", "mámòmà") == "mámómà"


def test_operations_keep_within_a_word_or_morpheme():
    assert derive(SOUNDS, "t -> s / _ i", "at+it#i", within="word") == "asiti"
    assert derive(SOUNDS, "t -> s / _ i", "tit+i", within="morpheme") == "siti"
    assert derive(SOUNDS, "a i -> e", "ta+ita#i", within="word") == "tetai"
    assert forms(Gen(SOUNDS, Metathesis("C", "C", within="root")), "ask+ta") == {"askta", "aksta"}


@pytest.mark.parametrize(
    ("segments", "features", "word", "expected"),
    [
        ("i ɪ u ʊ e ɛ o ɔ a", "ATR", "aɪ", {"aɪ", "ai"}),
        ("i ɪ u ʊ e ɛ o ɔ a", "tense", "aɔ", {"aɔ", "ao"}),
        ("m n ɳ a", "anterior", "man", {"man", "maɳ"}),
        ("l r t a", "lateral", "ra", {"ra", "la"}),
        ("d ð r ɾ a", "continuant", "da", {"da", "ða"}),
    ],
)
def test_a_change_finds_the_counterpart_that_a_phonologist_expects(
    segments, features, word, expected
):
    assert forms(Gen(Inventory(segments), Change(features)), word) == expected


def test_classes_are_the_textbook_ones():
    sounds = Inventory("t r ɾ k h ʔ a ʌ ɪ ɯ e")
    assert sounds["[+ATR]"] == ("ɯ", "e")
    assert sounds["[+dorsal -syl]"] == ("k",)
    assert sounds["[+cor -high]"] == ("t", "r", "ɾ")


def test_a_pattern_may_end_in_optional_items_and_an_edge():
    assert violations(Markedness("i C0 #"), "pi#pita#pist") == 2
    assert violations(Markedness("# C0 #"), "k#pa#st") == 2


def test_a_position_in_the_input():
    model = ws.Parallel(Gen(SOUNDS, Delete("C")), [Max(context="/#/ _", name="First")])
    assert model.with_weights([1]).tableau("ska")["First"].to_dict() == {
        "ska": 0,
        "sa": 0,
        "ka": 1,
        "a": 1,
    }


@pytest.mark.parametrize(
    ("pattern", "across_words", "expected"),
    [
        ("C . #", False, {"pat#a.t+at": 2, "pat#at+.at": 2}),
        ("# . V", False, {"pat#a.t+at": 1, "pat#at+.at": 1}),
        ("{C . +, g}", False, {"pat#a.t+at": 0, "pat#at+.at": 1}),
        ("C . #", True, {"pa.t#a.t+at": 1, "pat#.a.t+at": 2}),
    ],
)
def test_edges_that_fall_together_match_in_any_order(pattern, across_words, expected):
    grammar = ws.Parallel(Gen(SOUNDS, Syllabify(across_words)), [Markedness(pattern, name="X")])
    counts = grammar.with_weights([0]).tableau("pat#at+at").X
    assert counts[list(expected)].to_dict() == expected


def test_stress_and_tone_survive_a_merger():
    sounds = Inventory("p a i e", stress=True, tones="H")
    assert derive(sounds, "a i -> e", "ˈpaí") == "ˈpé"
    assert forms(Gen(sounds, Coalesce("a", "i", "e")), "ˈpaí") == {"ˈpaí", "ˈpé"}


@pytest.mark.parametrize(("word", "edge"), [("tapata+RED", "right"), ("RED+tapata", "left")])
def test_a_reduplicant_is_anchored_at_the_edge_where_it_stands(word, edge):
    weights = {
        Markedness("V C", within="red"): 30,
        Markedness("{V V, C C}"): 30,
        BaseReduplicant(Max()): 10,
        BaseReduplicant(Anchor(edge)): 30,
        BaseReduplicant(Contiguity()): 30,
    }
    model = ws.Parallel(Gen(SOUNDS, Delete(within="red")), weights).with_weights(weights)
    assert model.tableau(word).harmony.max() == -40


def test_what_is_inserted_before_a_prefix_is_not_in_the_root():
    grammar = ws.Parallel(Gen(SOUNDS, Insert("i")), [Anchor("left", within="root", name="X")])
    counts = grammar.with_weights([0]).tableau("t+√k").X
    assert len(counts) == 8
    assert not counts.any()
    assert derive(SOUNDS, "∅ -> i / # _", "t+√k#s", within="root") == "tkis"
    assert derive(SOUNDS, "∅ -> i / # _", "t+√k#s", within="affix") == "itks"
    assert derive(SOUNDS, "∅ -> i / C _ C", "t+√k#s") == "tikis"


@pytest.mark.parametrize("context", ["", "# _", "+ _", "_ +", "C _ C", "_ #"])
def test_labels_change_no_candidates(context):
    sounds = Inventory("t k i", morphemes="loan")
    gen = Gen(sounds, Insert("i", context, most=2), Delete("t"), Metathesis())
    grammars = [ws.Parallel(gen, [Max()]), ws.OrderedRules(sounds, [f"∅ -> i / {context or '_'}"])]
    for grammar in grammars:
        plain, labelled = (
            grammar.with_weights([1]).candidates(word, k=1000).set_index("form").probability
            for word in ("t+k+t", "<loan>t+√k+<loan>t")
        )
        assert labelled.to_dict() == pytest.approx(plain.to_dict())


def test_an_allomorph_may_be_null():
    assert forms(Gen(SOUNDS, Allomorphs()), "pi{t, ∅}") == {"pit", "pi"}


def test_spaces_part_segments_and_not_words():
    gen = Gen(Inventory("t s ts a"))
    for word in ["t a s", "at sa", "ta # sa", "tas + a"]:
        assert forms(gen, word)
    with pytest.raises(InputError, match="write # between words"):
        forms(gen, "tas sa")


def test_weights_may_be_given_by_constraint():
    weights = {Max(): 2.0, Ident("[nasal]"): 1.0}
    assert ws.Parallel(Gen(SOUNDS), weights).with_weights(weights).params.tolist() == [2, 1]


@pytest.mark.parametrize(
    ("slip", "advice"),
    [
        (lambda: Gen("p t a", Delete()), "must be an Inventory"),
        (lambda: Gen(SOUNDS, Delete), r"try Delete\("),
        (lambda: Gen(SOUNDS, [Delete()]), r"\*operations"),
        (lambda: Gen(SOUNDS, Change("+voice")), "without a sign"),
        (lambda: Gen(SOUNDS, Syllabify(), Delete("C", "_ .")), "no syllables yet"),
        (lambda: violations(BaseReduplicant(Linearity()), "a"), "sees no swap"),
        (lambda: Delete(["p", "t"]), "as in 'p t'"),
        (lambda: Markedness(["C", "C"]), "as in 'C C'"),
        (lambda: ws.Parallel([Max()], Gen(SOUNDS)), "GEN first"),
        (lambda: ws.OrderedRules(Gen(SOUNDS), ["t -> s"]), "must be an Inventory"),
        (lambda: ws.OrderedRules(SOUNDS, [Delete("t")]), "is not a rule"),
        (lambda: Rule("a i -> e", iterative="rightward"), "cannot be iterative"),
        (lambda: violations(Markedness("VCV"), "a"), "as in 'V C V'"),
        (lambda: violations(Markedness("C C", tier="V"), "a"), "not on the tier"),
        (lambda: forms(Gen(SOUNDS), "pat-a"), r"write \+ between morphemes"),
        (lambda: forms(Gen(SOUNDS, Allomorphs()), "RED+{pa, ti}"), "RED cannot copy"),
    ],
)
def test_a_slip_is_named(slip, advice):
    with pytest.raises(InputError, match=advice):
        slip()
