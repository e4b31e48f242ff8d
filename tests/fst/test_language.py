"""Features, patterns, operations and morphology, against plain functions and enumeration."""

import itertools
import pickle
import random
import re

import numpy as np
import pynini
import pytest

import wugsmith as ws
from wugsmith.stochastic.grammar import (
    Allomorphs,
    Anchor,
    BaseReduplicant,
    Change,
    Coalesce,
    Contiguity,
    Custom,
    Delete,
    Dep,
    Gen,
    HarmonicSerialism,
    Ident,
    Insert,
    Inventory,
    Linearity,
    Markedness,
    Max,
    Metathesis,
    OrderedRules,
    OutputOutput,
    Parallel,
    Prefer,
    Rule,
    Stratal,
    Syllabify,
    Uniformity,
)

SOUNDS = Inventory("p t k b d g m n ŋ i e u o a", morphemes="loan")


def tableau(word, operations, constraints=(), inventory=SOUNDS, architecture=Parallel):
    fit = architecture(Gen(inventory, *operations), constraints).with_weights({})
    return fit.tableau(word, k=1000).iloc[:, : len(constraints)]


def best(grammar, weights, word):
    return grammar.with_weights(weights).candidates(word, 1)["form"][0]


def ending(regex):
    """The number of places at which a match ends."""
    return lambda word: sum(
        bool(re.search(f"(?:{regex})$", f"#{word}#"[:n])) for n in range(len(word) + 3)
    )


C, V = "[ptkbdgmnŋ]", "[ieuoa]"
PATTERNS = {
    Markedness("[+nas αplace] [-son -αplace]"): ending("m#?[tkdg]|n#?[pkbg]|ŋ#?[ptbd]"),
    Markedness("[-son αvoice] [-son -αvoice]"): ending("[ptk]#?[bdg]|[bdg]#?[ptk]"),
    Markedness("[αback] [-αback]", tier="V"): ending("[ie][^ieuoa]*[uoa]|[uoa][^ieuoa]*[ie]"),
    Markedness("[+syl αhigh βback] C [+syl αhigh βback]", within="word"): ending(
        f"i{C}i|e{C}e|u{C}u|[oa]{C}[oa]"
    ),
    Markedness("[+dorsal -syl] {C, #}"): ending(f"[kgŋ]({C}|#)"),
    Markedness("{C, #} V (C V)0 ![+front]", within="word"): ending(f"({C}|#){V}({C}{V})*[^ie#]"),
    Markedness("# !{p, t} {n a, i}"): ending("#[^pt#](na|i)"),
    Markedness("V # V"): ending(f"{V}#{V}"),
}


def test_patterns():
    rng, fit = random.Random(0), Parallel(Gen(SOUNDS), PATTERNS).with_weights({})
    for _ in range(150):
        words = ["".join(rng.choices("ptkbgmnnŋiieuoaa", k=rng.randint(1, 6))) for _ in "12"]
        word = "#".join(words[: rng.randint(1, 2)])
        found = fit.tableau(word).iloc[0, : len(PATTERNS)].tolist()
        assert found == [count(word) for count in PATTERNS.values()], word


@pytest.mark.parametrize(
    ("rule", "word", "form"),
    [
        (Rule("[+nas] -> [αplace] / _ [-son αplace]"), "anpamkaŋa", "ampaŋkaŋa"),
        (Rule("[-son] -> [-voice] / _ {C, #}"), "abdag#abad", "apdakabat"),
        (Rule("[+high +syl] -> [αback] / [αback] _", tier="V"), "kupitini", "kuputini"),
        (
            Rule("V -> [αback] / [αback] _", tier="[+syl -lo]", iterative="rightward"),
            "kupatini",
            "kupatunu",
        ),
        (Rule("[-son] -> [αvoi] / _ [-son αvoi]"), "aptkba", "aptgba"),
        (Rule("[-son] -> [αvoi] / _ [-son αvoi]", iterative="leftward"), "aptkba", "abdgba"),
        (Rule("V -> ∅ / V C _ C V"), "patakapata", "patkpta"),
        (Rule("V -> ∅ / V C _ C V", iterative="rightward"), "patakapata", "patkapta"),
        (Rule("∅ -> i / C _ C C", iterative="leftward"), "aptkpta", "apitkipta"),
        (Rule("t -> d", within="affix"), "ta+√ta+ta", "datada"),
    ],
    ids=lambda value: getattr(value, "iterative", ""),
)
def test_rules(rule, word, form):
    assert best(OrderedRules(SOUNDS, [rule]), [40], word) == form


def test_a_chart_of_one_s_own(write):
    path = write("\tsyllabic\tvoice\tnasal\nP\t-\t-\t0\nB\t-\t+\t0\nM\t-\t+\t+\nAA\t+\t+\t0\n")
    inventory = Inventory.from_chart(path)
    assert (inventory["[+voi -syl]"], inventory["[0nasal +voice]"]) == (("B", "M"), ("B", "AA"))
    assert list(tableau("AA P", [Change("voice")], inventory=inventory).index) == ["AAP", "AAB"]
    with pytest.raises(ws.InputError, match="line 3: voice is '±'"):
        Inventory.from_chart(write("\tsyl\tvoice\nP\t-\t-\nB\t-\t±\n"))


def test_tone_goes_with_its_vowel():
    inventory = Inventory("t a i", tones="H L")
    ocp = [
        Markedness("H H", tier="V"),
        Ident("tone"),
        Ident("tone", context="# C _"),
        Markedness("a"),
    ]
    grammar = Parallel(Gen(inventory, Rule("H -> [+L -H]"), Rule("a -> i")), ocp)
    assert best(grammar, [9, 3, 3, 3], "tátá") == "títì"


@pytest.mark.parametrize("architecture", [Parallel, HarmonicSerialism])
def test_an_underspecified_segment_never_surfaces(architecture):
    inventory = Inventory("t a e", underspecified={"A": "a e"})
    constraints = [Markedness("[αback] [-αback]", tier="V"), Ident("back")]
    fit = architecture(Gen(inventory), constraints).with_weights([np.log(3), 50])
    listed = dict(fit.candidates("te+tA").to_numpy())
    assert listed == pytest.approx({"tete": 0.75, "teta": 0.25})
    assert sorted(fit.forms("tAtA")) == ["tata", "tate", "teta", "tete"]
    rule = Rule("A -> [αback] / [αback] _", tier="V", iterative="rightward")
    assert best(OrderedRules(inventory, [rule]), [40], "tetAtA") == "tetete"


def mixtures(word):
    """Candidates as (place in the input or None, output, whether it merges with the last)."""
    if not word:
        yield []
        return
    (place, first), rest = word[0], word[1:]
    own = [first, "d"] if first == "t" else [first]
    for tail in mixtures(rest):
        yield from ([(place, output, False), *tail] for output in own)
        yield from [tail] * (first == "a")
    if rest:
        later, second = rest[0]
        for tail in mixtures(rest[1:]):
            if (first, second) == ("t", "n"):
                yield from ([(later, "n", False), (place, s, False), *tail] for s in own)
            if (first, second) == ("a", "i"):
                yield [(place, "e", False), (later, "e", True), *tail]


@pytest.mark.parametrize("word", ["tnai", "aitnat", "ataita"])
def test_operations_mix_freely(word):
    operations = [Metathesis("t", "n"), Coalesce("a", "i", "e"), Delete("a"), Change("voi", "t")]
    constraints = [Linearity(), Uniformity(), Max(), Ident("hi"), Ident("voi")]
    constraints += [Anchor("left"), Anchor("right"), Contiguity(), Markedness("V V")]
    expected = []
    for candidate in mixtures(list(enumerate(word))):
        places, form = [p for p, _, _ in candidate], "".join(s for _, s, m in candidate if not m)
        expected.append(
            (
                form,
                sum(a > b for a, b in itertools.pairwise(places)),
                sum(is_merged for _, _, is_merged in candidate),
                len(word) - len(places),
                sum(word[p] == "i" and s == "e" for p, s, _ in candidate),
                form.count("d"),
                places[0] != 0,
                places[-1] != len(word) - 1,
                max(places) - min(places) + 1 - len(places),
                len(re.findall("(?=[aie][aie])", form)),
            )
        )
    assert sorted(tableau(word, operations, constraints).itertuples(name=None)) == sorted(expected)
    steps = tableau(word, operations, constraints, architecture=HarmonicSerialism)
    single = [row for row in expected if row[1] + row[2] + row[3] + row[5] <= 1]
    assert sorted(steps.itertuples(name=None)) == sorted(single)


def test_two_segments_meet_across_a_boundary():
    assert set(tableau("at+na", [Metathesis("C", "C")]).index) == {"at+na", "an+ta"}
    assert set(tableau("aŋ+pa", [Coalesce("[+nas]", "p")]).index) == {
        "aŋ+pa",
        "aŋ+a",
        "am+a",
        "ap+a",
        "ak+a",
        "ab+a",
        "ag+a",
    }
    found = tableau("atna+tn", [Metathesis("t", "n")], [Linearity(within="root")])
    assert found.iloc[:, 0].to_dict() == {"atna+tn": 0, "anta+tn": 1, "atna+nt": 0, "anta+nt": 1}


def test_several_insertions_in_a_gap():
    operation, constraints = Insert("t a", "_ #", most=2), [Dep(), Anchor("right"), Contiguity()]
    found = tableau("p", [operation], constraints)
    assert sorted(found.index) == ["p", "pa", "paa", "pat", "pt", "pta", "ptt"]
    assert found.loc["pta"].tolist() == [2, 1, 0]
    assert len(tableau("p", [operation], architecture=HarmonicSerialism)) == 3
    assert tableau("pt+k", [Insert("a")], constraints).loc["apata+ka"].tolist() == [4, 1, 1]


def test_indexed_constraints():
    constraints = [
        Max(within="root"),
        Max(within="affix"),
        Dep(within="root"),
        Markedness("C C", within="loan"),
        Markedness("C C", touching="loan"),
        Markedness("C C", within="morpheme"),
    ]
    found = tableau("pt+√tk+<loan>pt", [Delete("t"), Insert("a", "t _")], constraints)
    assert found.loc["pt+√tk+<loan>pt"].tolist() == [0, 0, 0, 1, 2, 3]
    assert found.loc["p+√k+<loan>p"].tolist() == [1, 2, 0, 0, 1, 0]
    assert found.loc["pta+√tak+<loan>pta"].tolist() == [0, 0, 1, 1, 2, 2]
    assert tableau("tat+ta", [Delete("t", within="root")], constraints[:2]).loc[
        "a+ta"
    ].tolist() == [2, 0]


@pytest.mark.parametrize("strata", [["stem", "word"], ["stem", "word", "phrase"]], ids=len)
def test_affixes_enter_at_their_own_stratum(strata):
    inventory = Inventory("s f l ŋ g ɪ ɔ ə", morphemes="early")
    enters = {"affix": strata[-1], "early": "stem"}
    constraints = [Markedness("ŋ g #"), Max(), Markedness("# s"), Dep()]
    grammar = Stratal(Gen(inventory, Delete("g"), Insert("ə")), constraints, strata, enters=enters)
    weights = [20, 10, 0, 15] * len(strata)
    words = ["sɪŋg+ə", "fɪŋgə", "lɔŋg+<early>ə", "ə+√sɪŋg+ə"]
    assert [best(grammar, weights, word) for word in words] == ["sɪŋə", "fɪŋgə", "lɔŋgə", "əsɪŋə"]
    weights[2] = 30
    assert best(grammar, weights, "l+√sɪ") == "ləsɪ"
    fit = grammar.with_weights(np.ones(len(weights)))
    assert np.exp(
        fit.log_probabilities([("ə+√g+s", f) for f in fit.forms("ə+√g+s")])
    ).sum() == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("architecture", [Parallel, HarmonicSerialism, Stratal])
def test_allomorphs(architecture):
    gen = Gen(SOUNDS, Allomorphs(), Delete("V", "_ V"))
    grammar = architecture(gen, [Markedness("V V"), Markedness("C C"), Max(), Prefer("ka")])
    weights = [9, 9, 9, 1] * (len(grammar.names) // 4)
    words = ["pam+{i, ka}", "ko+{i, ka}", "{a, an}#okt"]
    assert [best(grammar, weights, word) for word in words] == ["pami", "koka", "anokt"]


def test_the_preference_for_an_allomorph_is_fitted():
    grammar = Parallel(Gen(SOUNDS, Allomorphs()), [Prefer("ka"), Prefer("∅")])
    rows = [("o+{k, ka, }", form, n) for form, n in [("ok", 10), ("oka", 60), ("o", 30)]]
    assert grammar.fit(rows).params.tolist() == pytest.approx(np.log([6, 3]))


def test_overapplication_in_reduplication(tmp_path):
    gen = Gen(SOUNDS, Delete(within="red"), Change("voi"))
    weights = {
        Markedness("V [-voi] V"): 20,
        Ident("voi", within="root"): 5,
        BaseReduplicant(Ident("voi")): 10,
        BaseReduplicant(Max()): 3,
        BaseReduplicant(Anchor("left")): 9,
        Markedness("V C", within="red"): 9,
        Markedness("{C C, V V}"): 9,
    }
    fit = Parallel(gen, weights).with_weights(list(weights.values()))
    assert fit.tableau("RED+pani").loc["<red>ba+√bani"].tolist()[:7] == [0, 1, 0, 2, 0, 0, 0]
    fit.save(tmp_path / "fit.wug")
    assert ws.load(tmp_path / "fit.wug").candidates("RED+pani", 1)["form"][0] == "babani"


@pytest.mark.parametrize("architecture", [Parallel, HarmonicSerialism, Stratal])
def test_faithfulness_to_a_base(architecture):
    gen, constraints = Gen(SOUNDS, Change("voi")), [Ident("voi"), OutputOutput(Ident("voi"))]
    grammar = architecture(gen, constraints)
    weights = [4, 12] * (len(grammar.names) // 2)
    assert [best(grammar, weights, word) for word in ["tag+a ≈ tak", "tag+a"]] == ["taka", "taga"]
    assert best(architecture(gen, constraints[:1]), weights[::2], "tag+a ≈ tak") == "taga"


def codas(candidate):
    return len(re.findall(r"[tn](\.|$)", "".join(candidate.structure)))


@pytest.mark.parametrize("architecture", [Parallel, HarmonicSerialism, Stratal])
def test_a_function_does_what_a_pattern_does(architecture, tmp_path):
    gen = Gen(SOUNDS, Syllabify(), Delete("C"))
    lost = Custom(lambda candidate: len(candidate.input) - len(candidate.output), name="Max")
    rows = [
        ("atnat", "atna", 5),
        ("atnat", "ana", 3),
        ("atnat", "atnat", 2),
        ("ta", "a", 1),
        ("ta", "ta", 9),
    ]
    expected = architecture(gen, [Markedness("C ."), Max()]).fit(rows, sigma=3)
    fit = architecture(gen, [Custom(codas), lost]).fit(rows, sigma=3)
    assert fit.llf == pytest.approx(expected.llf, abs=1e-2)
    fit.save(tmp_path / "fit.wug")
    with pytest.raises(ws.InputError, match=re.escape("functions={'codas'")):
        ws.load(tmp_path / "fit.wug")
    again = ws.load(tmp_path / "fit.wug", functions={"codas": codas, "Max": lost.violations})
    assert again.candidates("nat").equals(fit.candidates("nat"))
    assert pickle.loads(pickle.dumps(architecture(gen, [Custom(codas)]).chain)).names


def test_a_function_says_when_candidates_are_too_many():
    grammar = Parallel(Gen(SOUNDS, Delete(), Insert("a")), [Custom(codas)])
    with pytest.raises(ws.InputError, match=r"listed.*'patakapataka'|'patakapataka'.*listed"):
        grammar.with_weights([1]).candidates("patakapataka")
    with pytest.raises(ws.InputError, match="gives None for"):
        Parallel(Gen(SOUNDS), [Custom(lambda _: None)]).with_weights([1]).candidates("pa")


def test_machines_as_constraints():
    weighted = pynini.union("a", pynini.accep("t", weight=2), "d").closure()
    open_ended = pynini.union("a", "t", "d").closure() + "a"
    changes = [
        pynini.cross(a, b) + pynini.accep("", weight=3)
        for a, b in ["td", "dt", ("t", ""), ("d", "")]
    ]
    pairing = pynini.union("a", "t", "d", *changes).closure()
    constraints = [Custom(m, name=str(n)) for n, m in enumerate([weighted, open_ended, pairing])]
    for form, row in tableau(
        "ta+t", [Change("voi"), Delete("t")], constraints, Inventory("t d a")
    ).iterrows():
        ts = form.count("t")
        assert row.tolist() == [2 * ts, not form.replace("+", "").endswith("a"), 3 * (2 - ts)], form


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("C {t, d V", "this has no }, at the ▸ in 'C ▸{t, d V'"),
        ("C [+nas V", "the [ is not closed, at the ▸ in 'C ▸[+nas V'"),
        ("C ) V", ") is out of place, at the ▸ in 'C ▸) V'"),
        ("{t,} V", "something is missing here"),
        ("[αback] V", "α stands only once"),
        ("[+place]", "place is a node"),
        ("[+nasl] V", "'nasl' is not a feature"),
    ],
)
def test_a_mistake_is_pointed_at(pattern, cause):
    with pytest.raises(ws.InputError, match=re.escape(cause)):
        Parallel(Gen(SOUNDS), [Markedness(pattern)])
