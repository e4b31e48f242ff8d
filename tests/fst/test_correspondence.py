"""Which candidates GEN makes, and what patterns and users' own machines count in them."""

import itertools
import re
from dataclasses import dataclass

import numpy as np
import pynini
import pytest

from wugsmith import InputError
from wugsmith.fst.arrays import Arcs
from wugsmith.stochastic.grammar import (
    Change,
    Constraint,
    Delete,
    Gen,
    HarmonicSerialism,
    Insert,
    Inventory,
    Markedness,
    Max,
    OrderedRules,
    Parallel,
    Rule,
)


def listed(inventory, word, *operations):
    fit = Parallel(Gen(inventory, *operations), []).with_weights([])
    return dict(fit.candidates(word, 1000).to_numpy())


def count(inventory, constraint, word):
    return Parallel(Gen(inventory), [constraint]).with_weights([1]).tableau(word).iloc[0, 0]


@pytest.mark.parametrize(
    ("inventory", "features", "word", "forms"),
    [
        (Inventory("p b r ɾ e ɐ o"), "voi", "peɾo", "peɾo beɾo"),
        (Inventory("t d u ü n ñ"), "voi", "tüñ", "tüñ düñ"),
        (Inventory("t d a aɪ", ipa={"aɪ": "a"}), "voi", "taɪ", "taɪ daɪ"),
        (Inventory("a aɪ ʌ ʌɪ", ipa={"aɪ": "a", "ʌɪ": "ʌ"}), "lo", "aɪ", "aɪ ʌɪ"),
        (Inventory("a aɪ ʌ", ipa={"aɪ": "a"}), "lo", "aɪ", "aɪ ʌ"),
        (Inventory("t θ s a"), "cont", "sa", "sa ta"),
        (Inventory("k i y ɯ u e ø a o"), "back round", "i", "i y ɯ u"),
        (Inventory("k i y ɯ u e ø a o"), "back", "e", "e a"),
        (Inventory("i e a o u"), "back", "i", "i u"),
        (Inventory("p t k b d m n ŋ a"), "voi", "ka", "ka"),
        (Inventory("p t k m n ŋ a"), "nas", "ka", "ka ŋa"),
        (Inventory("p t k m n ŋ a"), "place", "n", "n m ŋ"),
    ],
)
def test_a_change_takes_along_only_what_follows(inventory, features, word, forms):
    assert set(listed(inventory, word, Change(features))) == set(forms.split())


@pytest.mark.parametrize("segments", ["p t k b d a", "t k b d a", "p k b a", "p t k b d m n ŋ a"])
def test_a_rule_leaves_a_segment_that_has_no_counterpart(segments):
    rule = Rule("[-son] -> [+voi] / V _ V", obligatory=True)
    assert OrderedRules(Inventory(segments), [rule]).with_weights([]).forms("aka") == ["aka"]


@pytest.mark.parametrize(
    ("operation", "cause"),
    [
        (Rule("[+sg] -> ∅"), "no segment of the inventory is [+sg]"),
        (Rule("[-son] -> [+sg]"), "no segment of the inventory is [+sg]"),
        (Rule("t -> t"), "has a counterpart, other than itself"),
        (Rule("[-son] -> [+voi]"), "has a counterpart, other than itself"),
        (Rule("t -> ∅ / [+sg] _"), "no segment of the inventory is [+sg]"),
        (Change("voi"), "has a counterpart that differs in voi"),
        (Delete("[+sg]"), "no segment of the inventory is [+sg]"),
        (Insert("[+sg]"), "no segment of the inventory is [+sg]"),
    ],
    ids=str,
)
def test_what_can_never_apply_is_an_error(operation, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        Gen(Inventory("t n a"), operation)


@pytest.mark.parametrize("context", ["", "_ V", "C _", "_ C", "# _"])
@pytest.mark.parametrize("word", ["ta", "att", "at+ta"])
def test_one_correspondence_is_one_candidate(context, word):
    inventory = Inventory("t ʔ a")
    grammar = Parallel(Gen(inventory, Delete("t"), Insert("ʔ", context)), [])
    found = grammar.with_weights([]).tableau(word, k=1000).index.str.replace("+", "")
    plain, expected = word.replace("+", ""), set()
    test = {"": "", "_ V": "(?=a)", "C _": "(?<=t)", "_ C": "(?=t)", "# _": "^"}[context]
    gaps = {match.start() for match in re.finditer(test, plain)}
    slots = []
    for place in range(len(plain) + 1):
        slots.append([[], ["ʔ"]] if place in gaps else [[]])
        slots += [[[place], []] if s == "t" else [[place]] for s in plain[place : place + 1]]
    expected = {tuple(itertools.chain(*choice)) for choice in itertools.product(*slots)}
    spelt = ["".join(plain[s] if s != "ʔ" else s for s in candidate) for candidate in expected]
    assert sorted(found) == sorted(spelt)


def test_a_transducer_has_one_candidate_for_a_correspondence():
    inventory = Inventory("t ʔ a")
    t, glottal, a = map(inventory.acceptor, "tʔa")
    insertion, segment = pynini.cross("", glottal).ques, t | a | pynini.cross(t, "")
    found = listed(inventory, "ta", insertion + (segment + insertion).closure())
    assert found["ʔa"] == pytest.approx(found["aʔ"])


@pytest.mark.parametrize(
    ("pattern", "word", "violations"),
    [
        ("{n p, m t}", "anpamtanta", 2),
        ("{n p, m t}", "pa", 0),
        ("{n p t}", "anpa", 2),
        (". C C", "pa.t.ka", 0),
        (". C C", "pa.t+ka", 1),
        ("C C", "pa.t.ka", 1),
        ("C + C C", "at+k+pa", 0),
    ],
)
def test_patterns(pattern, word, violations):
    assert count(Inventory("p t k m n a", hidden="+ ."), Markedness(pattern), word) == violations


def test_a_serial_transducer_makes_one_change_a_step():
    inventory = Inventory("s k a")
    closure = pynini.union("s", "k", "a", pynini.cross("sk", "ks")).closure()
    fit = HarmonicSerialism(Gen(inventory, closure), []).with_weights([])
    assert set(fit.tableau("skska").index) == {"skska", "ksska", "skksa"}
    anything = pynini.union("s", "k", "a").closure()
    once = anything + pynini.cross("sk", "ks").ques + anything
    with pytest.raises(InputError, match="one change a step"):
        HarmonicSerialism(Gen(inventory, once + once), [])


def test_a_heard_form_is_summed_over_its_readings():
    inventory = Inventory("t s ts a")
    gen = Gen(inventory, Rule("t -> ts"), Delete("s"))
    fit = Parallel(gen, [Max()]).with_weights([np.log(2)])
    heard = [("at+sa", form) for form in ["atsa", "a t s a", "a ts a"]]
    assert np.exp(fit.log_probabilities(heard)) == pytest.approx([1 / 2, 1 / 3, 1 / 6])
    assert dict(fit.candidates("at+sa").to_numpy()) == pytest.approx(
        {"atsa": 1 / 2, "atssa": 1 / 3, "ata": 1 / 6}
    )


@dataclass(frozen=True)
class Weighed(Constraint):
    """So much for each surface t."""

    amount: float

    def counter(self, pairs):
        labels = np.arange(len(pairs.pairs)) + 1
        machine = Arcs.acceptor(0, labels, 0, [True])
        return machine.having(weight=self.amount * pairs.matching("t"))


class Odd(Constraint):
    """Three for an odd number of segments, by two states; and a heavier path that never counts."""

    def counter(self, pairs):
        machine = pynini.Fst()
        machine.add_states(3)
        for label, (_, surface) in enumerate(pairs.pairs, 1):
            for state in (0, 1):
                machine.add_arc(state, pynini.Arc(label, label, 0, state ^ bool(surface)))
            machine.add_arc(0, pynini.Arc(label, label, 9, 0))
        return machine.set_start(0).set_final(0).set_final(1, 3)


@pytest.mark.parametrize("amount", [2, 0.25, 70_000, -1])
def test_any_count_from_any_machine(amount):
    constraints = [Max(), Weighed(amount), Odd(), Markedness("a")]
    fit = Parallel(Gen(Inventory("t a"), Delete()), constraints).with_weights([1, 0, 1, 1])
    for form, row in fit.tableau("tatta", k=32).iterrows():
        expected = [5 - len(form), amount * form.count("t"), 3 * (len(form) % 2), form.count("a")]
        assert row.iloc[:4].tolist() == expected


def test_a_counter_must_count_every_candidate():
    class Partial(Constraint):
        def counter(self, pairs):
            return Arcs.acceptor(0, 1, 0, [True])

    with pytest.raises(InputError, match="must count every candidate"):
        Parallel(Gen(Inventory("t a")), [Partial()])
