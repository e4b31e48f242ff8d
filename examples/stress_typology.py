"""Two factorial typologies of stress, with no candidate listed by hand.

`o` is a syllable, and 1 and 2 mark main and secondary stress. One theory has feet: Alber & Prince's
system nGX. The other has only a grid (Gordon 2002).
"""

import wugsmith as ws
from wugsmith.stochastic.grammar import (
    Align,
    Clash,
    Feet,
    Gen,
    Iamb,
    Inventory,
    Lapse,
    Markedness,
    NonFinality,
    Parse,
    Stress,
    Trochee,
)

syllables = Inventory("o", ipa={"o": "a"}, stress="numbers")
words = [" ".join("o" * length) for length in range(2, 9)]

feet = Gen(syllables, Feet(main=False))
ngx = [
    Parse(),
    Iamb(monosyllables=False),
    Trochee(monosyllables=False),
    Align("foot", "left"),
    Align("foot", "right"),
]

grid = Gen(syllables, Stress())
gordon = [
    Align("stress", "left"),
    Align("stress", "right"),
    Markedness("{# [-stress], [-stress] #}", tier="V", name="AlignEdges"),
    Align("main stress", "left", counting="stress", name="MainLeft"),
    Align("main stress", "right", counting="stress", name="MainRight"),
    NonFinality("stress", name="NonFinality"),
    Lapse(),
    Lapse(3, name="*ExtendedLapse"),
    Markedness("[-stress] [-stress] #", tier="V", name="*LapseRight"),
    Markedness("# [-stress] [-stress]", tier="V", name="*LapseLeft"),
    Markedness("[-stress] [-stress] [-stress] #", tier="V", name="*ExtendedLapseRight"),
    Clash(),
]

if __name__ == "__main__":
    languages = ws.Parallel(feet, ngx).typology(words)
    print(languages.table[["/o o o o o/", "ranking"]].to_string(), end="\n\n")
    print(languages[0].show_tableau("o o o o o", k=4), end="\n\n")
    print(f"The grid gives {len(ws.Parallel(grid, gordon).typology(words))} languages.\n")

    # Feet that are built one at a time, against feet that are built all at once.
    rivals = {"serial": ws.HarmonicSerialism(feet, ngx), "parallel": ws.Parallel(feet, ngx)}
    table = ws.grammar.compare_typologies(rivals, words)
    print(table[["only", "/o o o o/", "/o o o o o/"]].to_string())
