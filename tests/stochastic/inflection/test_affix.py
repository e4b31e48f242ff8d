import itertools
import math
import random
import subprocess
import sys
from collections import Counter

import numpy as np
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
    listed = affix.candidates("soltar", "V;IND;PRS;3;SG", 100, rescale=True)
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
        math.log(german.candidates("Wand", "N;PL", 100, rescale=True).probability[0]), abs=1e-4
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
        first, second = affix._machines.edges(bundle)
        built = pynini.compose(first, second, compose_filter="trivial", connect=False)
        assert _visits(first, second, 10**6) == built.num_states()
    assert 10 < _visits(first, second, 10) < built.num_states()


def test_a_machine_past_the_limit_is_refused_but_still_analyses(spanish, monkeypatch):
    model = ws.AffixTransducer().fit(spanish[0])
    model.machine(part="suffixes")  # The halves are within the limit.
    monkeypatch.setattr(limits, "MACHINE_STATES", 100)
    with pytest.raises(ws.InputError, match="--part suffixes"):
        model.machine()
    assert model.analyze("hablaron", k=1).lemma[0] == "hablar"


def test_any_string_of_known_letters_has_some_probability(german):
    forms = ["Ränder", "Randen", "a", "Rand" * 60]
    logs = german.log_probabilities([("Rand", "N;PL", form) for form in forms])
    assert np.isfinite(logs).all() and logs[0] > logs[3]
    assert german.log_probability("Rand", "N;PL", "Rände") > logs.max()


def test_all_strings_together_have_a_probability_of_at_most_1():
    model = ws.AffixTransducer().fit([("ab", "PL", "abb"), ("ba", "PL", "baa"), ("a", "PL", "b")])
    strings = ["".join(s) for n in range(1, 9) for s in itertools.product("ab", repeat=n)]
    assert 0.5 < np.exp(model.log_probabilities([("bb", "PL", s) for s in strings])).sum() <= 1


@pytest.mark.parametrize("share_of_oddities", [0.0, 0.4])
def test_a_rule_that_alone_applies_is_only_as_sure_as_it_is_right(share_of_oddities):
    """Simulated: some words have a plural whose change no other word shares."""
    rng, rows = random.Random(0), []
    for _ in range(900):
        lemma, other = ("".join(rng.choices("ptkbdgmnaeiou", k=n)) for n in (7, 2))
        is_odd = rng.random() < share_of_oddities
        rows.append((lemma, "PL", lemma[:3] + other + "x" if is_odd else lemma + "s"))
    scores = ws.eval.evaluate(ws.AffixTransducer().fit(rows[:600]), rows[600:])
    assert scores.accuracy == pytest.approx(1 - share_of_oddities, abs=0.08)
    assert scores.calibration_error < 0.08


def test_no_list_makes_up_a_letter(german):
    forms = german.predict([(lemma, "N;PL") for lemma in ("Fisch", "Tisch", "Sand")], 100).form
    assert "Sände" in set(forms)
    assert set("".join(forms)) <= set("".join(map("".join, GERMAN)) + "FischS")


@pytest.mark.filterwarnings("ignore:lemmas hold segments")
@pytest.mark.parametrize("space", [" ", ""])
@pytest.mark.parametrize("ending", ["", " ə n"])
def test_a_new_sound_goes_by_its_features(space, ending):
    verbs = ws.data.read_unimorph(ws.data.sample("english_verbs"))
    verbs["lemma"] += ending
    model = ws.AffixTransducer().fit(verbs.replace(" ", space, regex=True))
    for sound, suffix in ["xt", "ɸt", "βd", "ɲd"]:
        lemma, form = (f"b ɑ {sound}{end}".replace(" ", space) for end in (ending, f" {suffix}"))
        assert model.candidates(lemma, "V;PST", 1, rescale=True).form[0] == form


def test_the_machine_also_has_the_rules_that_a_sound_borrows():
    model = ws.AffixTransducer().fit(ws.data.read_unimorph(ws.data.sample("english_verbs")))
    lattice = word("b ɑ θ") @ model.machine("V;PST")  # No lemma ends in θ.
    [(labels, weight)] = best_strings(lattice, 1)
    form, share = model.candidates("b ɑ θ", "V;PST", 100, rescale=True).iloc[0]
    assert spell(labels) == form == "b ɑ θ t"
    assert math.exp(weight - log_total(lattice)) == pytest.approx(share, rel=1e-2)


def test_predicting_imports_nothing_slow(german, tmp_path):
    german.save(tmp_path / "model.wug")
    script = (
        "import sys, wugsmith as ws; ws.load('model.wug').predict([('Rand', 'N;PL')]);"
        "assert not {'numba', 'scipy', 'pynini'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
