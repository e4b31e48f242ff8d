"""Structures against enumeration, and each prosodic constraint against a plain function."""

import itertools
import re
import runpy
from pathlib import Path

import pandas as pd
import pytest

import wugsmith as ws
from wugsmith.stochastic.grammar import (
    Align,
    Clash,
    Delete,
    Dep,
    Feet,
    FootBinarity,
    Gen,
    HarmonicSerialism,
    Iamb,
    Ident,
    Insert,
    Inventory,
    Lapse,
    Markedness,
    Max,
    NoCoda,
    NoComplex,
    NonFinality,
    Onset,
    Parallel,
    Parse,
    Sonority,
    Stratal,
    Stress,
    StressToWeight,
    Syllabify,
    SyllableContact,
    Trochee,
    WeightToStress,
)

SEGMENTS = Inventory("t n l j a ə")
VOWELS = Inventory("t a A", ipa={"A": "aː"}, stress="numbers")
SONORITY = {"t": 0, "n": 1, "l": 2, "j": 3}


def everything(gen, constraints, word, architecture=Parallel):
    fit = architecture(gen, constraints).with_weights({})
    return fit.tableau(word, k=1000).iloc[:, : len(constraints)]


def syllabifications(word):
    parts = re.split("([aə])", word)
    if len(parts) == 1:
        return [] if word else [""]
    options = [[part] for part in parts]
    for place in range(2, len(parts) - 1, 2):
        options[place] = [
            f"{parts[place][:n]}.{parts[place][n:]}" for n in range(len(parts[place]) + 1)
        ]
    return ["".join(choice) for choice in itertools.product(*options)]


@pytest.mark.parametrize("word", ["atlan", "ta+nta", "aa", "tl"])
def test_every_syllabification_once(word):
    plain = everything(Gen(SEGMENTS, Delete("l"), Insert("ə", "C _")), [], word).index
    found = everything(Gen(SEGMENTS, Delete("l"), Insert("ə", "C _"), Syllabify()), [], word).index
    expected = [parse for form in plain for parse in syllabifications(form.replace("+", ""))]
    assert sorted(found.str.replace("+", "")) == sorted(expected)


def margins(form):
    return [re.split("[aə]", syllable) for syllable in re.split("[.#]", form) if syllable]


def rises(consonants):
    return [SONORITY[b] - SONORITY[a] for a, b in itertools.pairwise(consonants)]


def falls_short(form, least):
    return sum(rise < least for on, co in margins(form) for rise in rises(on) + rises(co[::-1]))


OF_SYLLABLES = {
    Onset(): lambda form: sum(not onset for onset, _ in margins(form)),
    NoCoda(): lambda form: sum(bool(coda) for _, coda in margins(form)),
    NoCoda("[-son]"): lambda form: sum(coda.endswith("t") for _, coda in margins(form)),
    NoComplex(): lambda form: sum(len(side) > 1 for both in margins(form) for side in both),
    NoComplex("onset"): lambda form: sum(len(onset) > 1 for onset, _ in margins(form)),
    NoComplex("coda"): lambda form: sum(len(coda) > 1 for _, coda in margins(form)),
    Sonority(): lambda form: falls_short(form, 1),
    Sonority(2): lambda form: falls_short(form, 2),
    SyllableContact(): lambda form: sum(
        rises(a + b)[0] > 0 for a, b in re.findall(r"([tnlj])[.#]([tnlj])", form)
    ),
    Markedness(". n"): lambda form: sum(onset.startswith("n") for onset, _ in margins(form)),
}


@pytest.mark.parametrize("word", ["ntjalnat", "al+tja", "tant#latl"])
def test_syllable_constraints(word):
    gen = Gen(SEGMENTS, Delete("n"), Insert("ə", "t _"), Syllabify())
    for form, row in everything(gen, list(OF_SYLLABLES), word).iterrows():
        assert row.tolist() == [count(form.replace("+", "")) for count in OF_SYLLABLES.values()], (
            form
        )


class Word:
    """A parse taken apart: its syllables, their stresses, and the places of each foot's."""

    def __init__(self, form):
        marked = form.split(".")
        self.syllables = [syllable.strip("()") for syllable in marked]
        self.stress = [int(re.sub(r"\D", "", syllable) or 0) for syllable in marked]
        starts = [n for n, syllable in enumerate(marked) if "(" in syllable]
        ends = [n for n, syllable in enumerate(marked) if ")" in syllable]
        self.feet = [range(a, b + 1) for a, b in zip(starts, ends, strict=True)]
        self.main = [foot for foot in self.feet if any(self.stress[n] == 1 for n in foot)]
        self.last, self.footed = len(marked) - 1, {n for foot in self.feet for n in foot}
        self.long = ["A" in syllable for syllable in self.syllables]
        self.heavy = [bool(re.search("A|t$", syllable)) for syllable in self.syllables]
        self.stressed = [n for n, level in enumerate(self.stress) if level]
        self.beats = "".join("x" if level else "o" for level in self.stress)

    def lone(self, is_heavy):
        return sum(len(foot) == 1 and not is_heavy[foot[0]] for foot in self.feet)


OF_STRESS = {
    WeightToStress(): lambda w: sum(h and not s for h, s in zip(w.heavy, w.stress, strict=True)),
    WeightToStress(False, name="WSP-V"): lambda w: sum(w.long) - sum(w.long[n] for n in w.stressed),
    StressToWeight(): lambda w: sum(not w.heavy[n] for n in w.stressed),
    NonFinality("stress"): lambda w: bool(w.stress[-1]),
    Clash(): lambda w: len(re.findall("(?=xx)", w.beats)),
    Lapse(): lambda w: len(re.findall("(?=oo)", w.beats)),
    Lapse(3): lambda w: len(re.findall("(?=ooo)", w.beats)),
    Align("stress", "left"): lambda w: sum(w.stressed),
    Align("stress", "right"): lambda w: sum(w.last - n for n in w.stressed),
    Align("main stress", "left", "stress"): lambda w: w.stressed.index(w.stress.index(1)),
    Align("main stress", "right"): lambda w: w.last - w.stress.index(1),
}
OF_FEET = {
    FootBinarity(): lambda w: w.lone(w.heavy),
    FootBinarity(codas=False, name="FtBin-V"): lambda w: w.lone(w.long),
    FootBinarity(syllables=True): lambda w: w.lone([False] * 9),
    Trochee(): lambda w: sum(not w.stress[foot[0]] for foot in w.feet),
    Trochee(False, name="FootNonFin"): lambda w: sum(bool(w.stress[foot[-1]]) for foot in w.feet),
    Iamb(): lambda w: sum(not w.stress[foot[-1]] for foot in w.feet),
    Iamb(False, name="Iamb!"): lambda w: sum(bool(w.stress[foot[0]]) for foot in w.feet),
    Parse(): lambda w: w.last + 1 - len(w.footed),
    NonFinality(): lambda w: w.last in w.footed,
    Align("foot", "left"): lambda w: sum(foot[0] for foot in w.feet),
    Align("foot", "right"): lambda w: sum(w.last - foot[-1] for foot in w.feet),
    Align("main foot", "left"): lambda w: w.main[0][0],
    Align("main foot", "right"): lambda w: w.last - w.main[0][-1],
    Align("word", "left"): lambda w: 0 not in w.footed,
    Align("word", "right"): lambda w: w.last not in w.footed,
}


@pytest.mark.parametrize(
    ("builder", "counts", "sizes"),
    [(Feet(), OF_STRESS | OF_FEET, 88), (Stress(), OF_STRESS, 32)],
    ids=["feet", "grid"],
)
def test_metrical_constraints(builder, counts, sizes):
    fit = Parallel(Gen(VOWELS, builder), counts).with_weights({})
    assert len(fit.tableau("aAaa", k=1000)) == sizes
    for word in ["tatAtata", "attaAt"]:
        for form, row in fit.tableau(word, k=1000).iloc[::3, : len(counts)].iterrows():
            assert row.tolist() == [count(Word(form)) for count in counts.values()], form


def test_tesar_and_smolensky_s_parses(real_data):
    grammar = runpy.run_path(Path(__file__).parents[2] / "examples" / "stress.py")["grammar"]
    [stage], spelling = grammar.chain.stages, grammar.chain.spelling
    parses = pd.read_csv(real_data.parent / "cases/stress/parses.tsv", sep="\t")
    assert len(parses) == 15_344
    for word, rows in parses.groupby("input"):
        [tableau] = stage.tableaux([spelling.parse(word)])
        counts = (tableau.baseline + stage.differences.table[tableau.rows]).tolist()
        found = zip(map(spelling.spell, tableau.outputs), counts, strict=True)
        names, expected = rows["hidden"].str.replace(" ", "."), rows[grammar.names].to_numpy()
        assert sorted(found) == sorted(zip(names, expected.tolist(), strict=True))


IPA = Inventory("p t k a i", stress=True)
TROCHEES = {FootBinarity(): 12, Trochee(): 12, Parse(): 8, Align("foot", "left"): 1, Onset(): 12}


@pytest.mark.parametrize("architecture", [Parallel, HarmonicSerialism])
def test_stress_is_heard_and_feet_are_not(architecture):
    constraints = [*TROCHEES, Align("main foot", "left")]
    fit = architecture(Gen(IPA, Feet()), constraints).with_weights([*TROCHEES.values(), 5])
    [(form, chance)] = fit.candidates("patakapita", 1).to_numpy()
    assert form == "ˈpataˌkapita" and chance > 0.3
    ways = ["ˈpa.ta.ˌka.pi.ta", "pˈatakˌapita", "(ˈpata)(ˌkapi)ta"]
    assert fit.log_probabilities([("patakapita", way) for way in ways]) == pytest.approx(
        fit.log_probabilities([("patakapita", form)])[0]
    )
    steps = fit.derivations("patakapita", form)["derivation"][0].split(" → ")[1:]
    if architecture is Parallel:
        assert steps == ["(ˈpa.ta).(ˌka.pi).ta"]
    else:
        assert steps == ["(ˈpata)kapita", "(ˈpata)(ˌkapi)ta"]


def test_syllabifying_is_no_step_of_its_own():
    gen = Gen(SEGMENTS, Syllabify(), Insert("ə"))
    fit = HarmonicSerialism(gen, [NoCoda(), Onset(), Dep()]).with_weights([30, 0, 15])
    assert fit.derivations("atat", "atatə")["derivation"][0] == "/atat/ → atatə"
    assert fit.candidates("atat", 1)["probability"][0] == pytest.approx(1, abs=1e-4)
    assert fit.tableau("atat").index[0] == "a.ta.tə"


def test_stress_survives_into_the_next_stratum(tmp_path):
    constraints = {"stem": list(TROCHEES), "word": [*TROCHEES, Ident("stress"), Max()]}
    grammar = Stratal(Gen(IPA, Feet(main=False)), constraints, enters={"affix": "word"})
    weights = [*TROCHEES.values(), *TROCHEES.values(), 0, 0]
    assert grammar.with_weights(weights).candidates("ki+√pata", 1)["form"][0] == "ˈkipata"
    weights[-2] = 9
    grammar.with_weights(weights).save(tmp_path / "fit.wug")
    assert ws.load(tmp_path / "fit.wug").candidates("ki+√pata", 1)["form"][0] == "kiˈpata"


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: Parallel(Gen(IPA), [Onset()]), "needs Syllabify"),
        (lambda: Parallel(Gen(IPA, Syllabify()), [Parse()]), "needs Feet"),
        (lambda: Gen(SEGMENTS, Feet()), "stress=True"),
        (lambda: Parallel(Gen(IPA, Syllabify()), [Onset]), "try Onset()"),
        (lambda: Parallel(Gen(IPA, Feet()), [Align("foot", "up")]), "'left' or 'right'"),
        (lambda: Inventory("a", stress="accents", tones="H L"), "would stand for two vowels"),
    ],
)
def test_mistakes_are_named(attempt, cause):
    with pytest.raises(ws.InputError, match=re.escape(cause)):
        attempt()


def test_a_list_is_full_when_each_form_has_very_many_structures():
    fit = Parallel(Gen(SEGMENTS, Syllabify(), Delete("C")), [Max()]).with_weights([6])
    assert len(fit.candidates("antlanatjatnalnatla", 10)) == 10
