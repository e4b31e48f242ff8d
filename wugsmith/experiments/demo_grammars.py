"""Which architecture made these data? Responses are simulated from a stratal grammar.

It is opaque, as Korean is: in [nʌlt*a] from /nʌlp+ta/, /p/ tensifies /t/ and is then deleted.
"""

from pathlib import Path

import pandas as pd

from wugsmith.data.files.writing import write_tsv
from wugsmith.eval.comparison import compare
from wugsmith.eval.comparison_plot import plot_comparison
from wugsmith.stochastic.grammar import (
    Delete,
    Gen,
    Grammar,
    HarmonicSerialism,
    Ident,
    Inventory,
    Markedness,
    Max,
    OrderedRules,
    Parallel,
    Rule,
    Stratal,
    TwoLevel,
)

INVENTORY = Inventory("p t k p* t* k* m n s l a ʌ i", classes={"Lax": "p t k"})
TENSIFY, DELETE = Rule("Lax -> [+cg] / C + _"), Delete("[-son]", "l _ +")
GEN = Gen(INVENTORY, TENSIFY, DELETE)
# The word level tensifies, and the phrase level simplifies clusters.
STRATA = {
    "word": [Markedness("[-son] Lax", name="Tensify"), Ident("cg", name="Ident(tense)")],
    "phrase": [Markedness("C C C", name="*CCC"), Max()],
}
CONSTRAINTS = [*STRATA["word"], *STRATA["phrase"]]
OPAQUE_WEIGHTS = {"word: Tensify": 5, "word: Ident(tense)": 3, "phrase: *CCC": 4, "phrase: Max": 3}
INPUTS = [
    f"{stem}+{suffix}" for stem in ["nʌlp", "malk", "ip", "mak", "sal"] for suffix in ["ta", "a"]
]


def responses(speakers: int, repeats: int = 5) -> pd.DataFrame:
    """What is asked of each speaker."""
    rows = [(f"s{i}", word) for i in range(speakers) for word in INPUTS * repeats]
    return pd.DataFrame(rows, columns=["speaker", "input"])


def grammars() -> dict[str, Grammar]:
    tensify = [Rule("Lax -> [+cg] / [-son] + _"), Rule("Lax -> [+cg] / l + _")]
    simplify = [Rule("[-son] -> ∅ / l _ + C"), Rule("[-son] -> ∅ / l _ + V")]
    gens = {"word": Gen(INVENTORY, TENSIFY), "phrase": Gen(INVENTORY, DELETE)}
    return {
        "parallel": Parallel(GEN, CONSTRAINTS),
        "parallel, two-level": Parallel(GEN, [*CONSTRAINTS, TwoLevel("/[-son]/ Lax")]),
        "stratal": Stratal(gens, STRATA),
        "Harmonic Serialism": HarmonicSerialism(GEN, CONSTRAINTS),
        "rules, tensify first": OrderedRules(INVENTORY, tensify + simplify),
        "rules, simplify first": OrderedRules(INVENTORY, simplify + tensify),
    }


def run(out: Path) -> None:
    candidates = grammars()
    simulated = candidates["stratal"].with_weights(OPAQUE_WEIGHTS).simulate(responses(24), seed=1)
    is_held_out = simulated["speaker"].isin(simulated["speaker"].unique()[16:])
    train, held_out = simulated[~is_held_out], simulated[is_held_out]
    fits = {name: grammar.fit(train, sigma=10) for name, grammar in candidates.items()}
    table = compare(fits, held_out)
    write_tsv(simulated, out / "simulated_responses.tsv")
    write_tsv(table, out / "grammars.tsv")
    plot_comparison(table, out / "grammars.png")

    print("Responses simulated from an opaque stratal grammar: 16 speakers fitted, 8 held out.")
    shown = table[["grammar", "parameters", "bic", "nll_joint", "difference", "low", "high"]]
    print(shown.to_string(index=False, float_format="{:z.3f}".format))
    print("A grammar whose interval holds 0 cannot be told from the best.")
    derivation, probability = fits["stratal"].derivations("nʌlp+ta", "nʌlt*a").iloc[0]
    print(f"Likeliest stratal derivation: {derivation}, p = {probability:.2f}")
