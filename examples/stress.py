"""Learning stress from what is heard, when feet are hidden (Tesar & Smolensky 2000).

L and H stand for light and heavy syllables, and 1 and 2 for main and secondary stress. The words
below are invented: they have trochees from the left, with main stress on the first.
"""

import wugsmith as ws
from wugsmith.stochastic.grammar import (
    Align,
    Feet,
    FootBinarity,
    Gen,
    Iamb,
    Inventory,
    NonFinality,
    Parse,
    Trochee,
    WeightToStress,
)

syllables = Inventory("L H", ipa={"L": "a", "H": "aː"}, stress="numbers")
constraints = [
    WeightToStress(),
    Trochee(monosyllables=False, name="FootNonFin"),
    Iamb(name="Iambic"),
    Parse(),
    FootBinarity(),
    Align("word", "left"),
    Align("word", "right"),
    Align("main foot", "left"),
    Align("main foot", "right"),
    Align("foot", "left"),
    Align("foot", "right"),
    NonFinality(name="NonFinal"),
]
grammar = ws.Parallel(Gen(syllables, Feet()), constraints)

if __name__ == "__main__":
    heard = ["L1 L", "H1 L", "L1 H", "L1 L L", "H1 L L", "L1 L L2 L", "L1 H L2 L", "L1 L L2 L L"]
    pairs = [(form.replace("1", "").replace("2", ""), form) for form in heard]
    fit = grammar.fit(pairs, sigma=30)
    print(fit.params.round(1).to_string(), end="\n\n")
    print(fit.candidates("L L L L L L L", k=3), end="\n\n")
    print(fit.derivations("L L L L L", "L1 L L2 L L", k=3))
