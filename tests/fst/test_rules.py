"""Rules and GEN, against regular expressions and enumeration."""

import itertools
import random
import re

import pynini
import pytest

from wugsmith import InputError
from wugsmith.stochastic.grammar import (
    Change,
    Delete,
    Gen,
    HarmonicSerialism,
    Insert,
    Inventory,
    Max,
    OrderedRules,
    Parallel,
    Rule,
)

INVENTORY = Inventory("p t k b d g m n ŋ a i", classes={"N": "[+nas]"})


def apply(notation, word):
    grammar = OrderedRules(INVENTORY, [Rule(notation, obligatory=True)]).with_weights([])
    [form] = grammar.forms(word)
    return form


def candidates(word, *operations, inventory=INVENTORY):
    return set(Parallel(Gen(inventory, *operations), []).with_weights([]).forms(word))


@pytest.mark.parametrize(
    ("rule", "pattern", "replacement"),
    [
        ("t -> d / V _ V", "(?<=[ai])t(?=[ai])", "d"),
        ("t → ∅ / _ #", "t$", ""),
        ("a -> i / _ C0 i", "a(?=[tn]*i)", "i"),
        ("a -> i / _ (N) t", "a(?=n?t)", "i"),
        ("∅ -> i / C _ C", "(?<=[tn])(?=[tn])", "i"),
        ("0 -> t / # _ V", "^(?=[ai])", "t"),
        ("{t, a} -> n / t _", "(?<=t)[ta]", "n"),
        ("[-son] -> [+nas] / __ N", "t(?=n)", "n"),
        ("t->d", "t", "d"),
        ("t -> d / [+nas][+syl]_", "(?<=n[ai])t", "d"),
        ("a -> i / #_{t,n}(N)[+syl]", "^a(?=[tn]n?[ai])", "i"),
        ("a -> i / _ [-syl]0[+hi]#", "a(?=[tn]*i$)", "i"),
    ],
)
def test_rules_agree_with_regular_expressions(rule, pattern, replacement):
    rng = random.Random(0)
    for _ in range(40):
        word = "".join(rng.choices("tnai", k=rng.randrange(7)))
        assert apply(rule, word) == re.sub(pattern, replacement, word), word


def test_boundaries_are_seen_only_where_a_context_names_them():
    assert apply("∅ -> i / C _ C", "at+ka") == "atika"
    assert apply("∅ -> i / C + _ C", "atk+ka") == apply("∅ -> i / C _ + C", "atk+ka") == "atkika"
    assert apply("t -> d / _ + V", "tat+a") == "tada"


def test_a_variable_rule_applies_at_each_site_independently():
    fit = OrderedRules(INVENTORY, ["t -> d"]).fit([("t", "d", 3), ("t", "t", 1)])
    found = dict(fit.candidates("tat").to_numpy())
    assert found == pytest.approx({"dad": 9 / 16, "dat": 3 / 16, "tad": 3 / 16, "tat": 1 / 16})


def test_operations_combine_freely():
    expected = itertools.product(["", "i"], ["t", "d", "n", ""], ["", "i"], ["a"], ["", "i"])
    operations = [Change("voi"), Rule("d -> n"), Delete("C"), Insert("i")]
    assert candidates("ta", *operations) == set(map("".join, expected))


def test_serial_gen_makes_one_change_at_a_time():
    fit = HarmonicSerialism(Gen(INVENTORY, Change("voi"), Delete("V")), [Max()]).with_weights([1])
    assert set(fit.tableau("tak").index) == {"tak", "dak", "tag", "tk"}


def test_a_transducer_as_gen():
    inventory = Inventory("t͡ʃ k ə")
    k, affricate, schwa = map(inventory.acceptor, ["k", "t͡ʃ", "ə"])
    machine = pynini.union(k, k, schwa, pynini.cross(k, affricate)).closure()
    fit = Parallel(Gen(inventory, machine), []).with_weights([])
    assert dict(fit.candidates("kə").to_numpy()) == pytest.approx({"kə": 0.5, "t͡ʃə": 0.5})
    with pytest.raises(InputError, match="no candidate for the input 't͡ʃ'"):
        fit.forms("t͡ʃ")


def test_a_divergent_gen_names_the_input():
    machine = pynini.union("t", "a", pynini.cross("", "i")).closure()
    with pytest.raises(InputError, match="diverges: 'ta'"):
        candidates("ta", machine)


def test_own_symbols_and_features():
    inventory = Inventory(
        "N k a A [", ipa={"N": "ŋ", "A": "a"}, features={"+stress": "A", "+odd": "["}
    )
    assert inventory["[+nas]"] == ("N",)
    assert candidates("ka[", Change("stress"), inventory=inventory) == {"ka[", "kA["}


def test_spelling_keeps_segments_apart():
    inventory = Inventory("t s ts é")
    assert inventory.parse("tse\u0301") == ("ts", "é")
    assert inventory.parse(inventory.spell(["t", "s"])) == ("t", "s")


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: Inventory("a я"), "'я' has no known features"),
        (lambda: Inventory("a a"), "once"),
        (lambda: INVENTORY["[+vioce]"], "'vioce' is not a feature"),
        (lambda: INVENTORY["[voi]"], "signs"),
        (lambda: INVENTORY.parse("tax"), "'tax' has 'x'"),
        (lambda: INVENTORY.parse("a" * 251), "limit"),
        (lambda: Rule("t d"), "A -> B"),
        (lambda: Rule("t -> d / V"), "needs one _"),
        (lambda: apply("t -> d / Q _", "t"), "'Q' is neither"),
        (lambda: apply("t -> N", "t"), "m or n or ŋ"),
        (lambda: apply("t -> d / (a _", "t"), "this has no ), at the ▸ in '▸(a'"),
        (lambda: candidates("ta", pynini.accep("x")), "label 120"),
    ],
)
def test_mistakes_are_named(attempt, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        attempt()
