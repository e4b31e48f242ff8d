"""Uyghur: does backness harmony follow the vowel that raising has hidden?

A root's last a or e raises to neutral i. The suffix vowel A then agrees either with the lost
vowel, which is opaque, or with the last vowel that is still heard. `benchmarks/uyghur.py` fits
these grammars to corpus counts; the counts below are invented.
"""

import wugsmith as ws
from wugsmith.stochastic.grammar import Change, Gen, Ident, Inventory, Markedness, Rule, TwoLevel

uyghur = Inventory(
    "p b t d k g q ' f s z sh x gh h ch j m n ng l r w y a e é i o ö u ü",
    ipa={"'": "ʔ", "sh": "ʃ", "gh": "ʁ", "ch": "t͡ʃ", "j": "d͡ʒ", "ng": "ŋ", "y": "j"}
    | {"a": "ɑ", "e": "æ", "é": "e", "ö": "ø", "ü": "y"},
    underspecified={"A": "a e"},
    classes={"Harmonic": "a e o ö u ü A", "Low": "a e"},
    morphemes="raiser",  # Only these roots raise.
)
raising = Rule("Low -> i / _ C0 +")
gen = Gen(uyghur, raising)

surface = Markedness("[αback] [-αback] #", tier="Harmonic", name="Agree")
underlying = TwoLevel("/[αback]/ [-αback] #", tier="Harmonic", name="Agree with the input")
raising_constraints = [
    Markedness("Low C0 +", within="raiser", name="Unraised"),
    Ident("high", name="Ident"),
]
grammars = {
    "parallel": ws.Parallel(gen, [surface, *raising_constraints]),
    "parallel, input": ws.Parallel(gen, [underlying, *raising_constraints]),
    "parallel, both": ws.Parallel(gen, [surface, underlying, *raising_constraints]),
    "serial": ws.HarmonicSerialism(gen, [surface, *raising_constraints]),
    # Harmony, and then raising, with a second chance to agree with what is left.
    "stratal": ws.Stratal(
        {"word": Gen(uyghur), "phrase": Gen(uyghur, raising, Change("back", "Low", "_ #"))},
        {"word": [surface], "phrase": [surface, Ident("back", "Low", "_ #"), *raising_constraints]},
    ),
}

harmony = [
    Rule("A -> e / [-back] _", tier="Harmonic", name="front after front"),
    Rule("A -> a / [+back] _", tier="Harmonic", name="back after back"),
    Rule("A -> e / # _", tier="Harmonic", name="front after neutral"),
    Rule("A -> e", name="front otherwise"),
    Rule("A -> a", obligatory=True),
]
raises = [
    Rule(raising.notation, within="raiser", name="raise"),
    Rule(raising.notation, name="raise any root"),
]
orders = {"harmony first": harmony + raises, "raising first": raises + harmony}
grammars["rules"] = ws.OrderedRules(uyghur, orders)

if __name__ == "__main__":
    heard = {
        "<raiser>kölat+i+dA": {"kölitida": 85, "kölitide": 8, "kölatida": 7},
        "<raiser>tume+dA": {"tumide": 80, "tumida": 9, "tumede": 10, "tumeda": 1},
        "<raiser>bala+dA": {"balida": 90, "balide": 1, "balada": 9},
        "söpan+i+dA": {"söpanida": 95, "söpanide": 2, "söpinida": 3},
    }
    counts = [(word, form, n) for word, forms in heard.items() for form, n in forms.items()]
    fits = {name: grammar.fit(counts, sigma=10) for name, grammar in grammars.items()}
    print(ws.eval.compare(fits).round(1), end="\n\n")
    print(fits["stratal"].derivations("<raiser>tume+dA", "tumide", k=2))
