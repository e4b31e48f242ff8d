import math
from collections import Counter

import pynini
import pytest

import wugsmith as ws
from wugsmith import limits
from wugsmith.fst.affix import _visits
from wugsmith.fst.lattice import best_strings, log_total

GERMAN = [
    ("machen", "V.PTCP;PST", "gemacht"),
    ("sagen", "V.PTCP;PST", "gesagt"),
    ("reden", "V.PTCP;PST", "geredet"),
    ("Hand", "N;PL", "Hände"),
    ("Wand", "N;PL", "Wände"),
    ("Tag", "N;PL", "Tage"),
]


def word(text):
    return pynini.accep(text, arc_type="log", token_type="utf8")


def spell(labels):
    return "".join(map(chr, labels))


@pytest.fixture(scope="module")
def german():
    return ws.AffixTransducer().fit(GERMAN)


def test_prefixes_suffixes_and_stem_changes(german):
    cells = [("baden", "V.PTCP;PST"), ("lachen", "V.PTCP;PST"), ("Rand", "N;PL")]
    assert german.predict(cells).form.tolist() == ["gebadet", "gelacht", "Rände"]


def test_rules_are_readable(german):
    rules = german.rules()
    assert ("V.PTCP;PST", "prefix", "", "ge") in set(map(tuple, rules.iloc[:, :4].to_numpy()))
    assert ("n", "t", "den#") in set(map(tuple, rules[["old", "new", "context"]].to_numpy()))


def test_a_strings_probability_sums_the_machines_paths(affix):
    lattice = word("soltar") @ affix.machine("V;IND;PRS;3;SG")
    totals, paths = Counter(), pynini.arcmap(lattice, map_type="to_std").paths()
    while not paths.done():
        totals[spell(filter(None, paths.olabels()))] += math.exp(-float(paths.weight()))
        paths.next()
    listed = affix.candidates("soltar", "V;IND;PRS;3;SG", 100)
    assert len(listed) > 1
    expected = {form: weight / totals.total() for form, weight in totals.items()}
    assert dict(listed.to_numpy()) == pytest.approx(expected, rel=1e-3)


def test_the_exported_machine_runs_both_ways(german, tmp_path):
    german.export(tmp_path / "nouns.fst")
    machine = pynini.Fst.read(str(tmp_path / "nouns.fst"))
    plural = machine.input_symbols().find("[N;PL]")
    analyses = [labels for labels, _ in best_strings(word("Hände") @ pynini.invert(machine), 9)]
    assert (plural, *map(ord, "Hand")) in analyses
    lattice = word("Wand") @ german.machine("N;PL")
    [(labels, weight)] = best_strings(lattice, 1)
    assert spell(labels) == "Wände"
    assert weight - log_total(lattice) == pytest.approx(
        german.log_probability("Wand", "N;PL", "Wände"), abs=1e-4
    )


def test_an_unseen_bundle_backs_off_to_the_nearest(german):
    assert german.candidates("Berg", "N;PL;ACC", 1).form[0] == "Berge"


@pytest.mark.parametrize("tags", [None, "V.PTCP;PST"])
def test_the_two_parts_compose_to_the_whole(german, tags):
    whole = german.machine(tags)
    suffixes, prefixes = (german.machine(tags, part) for part in ("suffixes", "prefixes"))
    lemma = word("sachen")
    if tags is None:
        lemma = german.alphabet.acceptor(["[PST;V.PTCP]"]) + lemma
    expected = dict(best_strings(lemma @ whole, 20))
    assert spell(next(iter(expected))) == "gesacht"
    assert dict(best_strings(lemma @ suffixes @ prefixes, 20)) == pytest.approx(expected, abs=1e-4)


def test_the_states_of_a_composition_are_counted_without_building_it(affix):
    for bundle in affix.bundles():
        first, second = affix._edges(bundle)
        built = pynini.compose(first, second, compose_filter="trivial", connect=False)
        assert _visits(first, second, 10**6) == built.num_states()
    assert 10 < _visits(first, second, 10) < built.num_states()


def test_a_machine_past_the_limit_is_refused_but_still_analyses(spanish, monkeypatch):
    model = ws.AffixTransducer().fit(spanish[0])
    monkeypatch.setattr(limits, "MACHINE_STATES", 100)
    with pytest.raises(ws.InputError, match="--part suffixes"):
        model.machine()
    assert model.analyze("hablaron", k=1).lemma[0] == "hablar"
