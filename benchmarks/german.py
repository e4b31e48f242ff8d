"""Four architectures on real German words: `python benchmarks/german.py [words]`.

GEN may delete any segment, insert a schwa anywhere, and change voicing anywhere. The words are
Belth's (cbelth/PLP), and stand beside WUGSMITH_DATA. Each is one response.
"""

import sys
import time

import pandas as pd
from common import cases, header, row

import wugsmith as ws
from wugsmith.stochastic.grammar import (
    Change,
    Delete,
    Dep,
    Gen,
    Ident,
    Insert,
    Inventory,
    Markedness,
    Max,
)

SIZE = int(sys.argv[1]) if sys.argv[1:] else 1000

words = pd.read_csv(cases() / "alternations" / "german.tsv", sep="\t", keep_default_na=False)
words = words[["input", "form"]].sample(2 * SIZE, random_state=0)
train, test = words[:SIZE], words[SIZE:]

german = Inventory(sorted(set("".join(words["input"] + words["form"])) - {"."}))
gen = Gen(german, Delete(), Insert("ɘ"), Change("voi"))
constraints = [
    Markedness("[-son +voi] C0 .", name="*VoicedCoda"),
    Markedness("[-son +voi]", name="*VoicedObstruent"),
    Markedness("C .", name="NoCoda"),
    Markedness("C C .", name="*ComplexCoda"),
    Markedness("V V"),
    Max(),
    Dep(),
    Ident("voi"),
    Ident("voi", context="_ V"),
]
rules = ["[] -> ∅", "∅ -> ɘ", "[-son] -> [+voi]", "[-son] -> [-voi]", "[-son] -> [-voi] / _ C0 ."]
grammars = {
    "parallel": ws.Parallel(gen, constraints),
    "stratal": ws.Stratal(gen, constraints),
    "serial": ws.HarmonicSerialism(gen, constraints),
    "rules": ws.OrderedRules(german, rules),
}

header("Grammar", "CPU s", "Left out, nats a word", "Best form right")
fits = {}
for name, grammar in grammars.items():
    start = time.process_time()
    fit = fits[name] = grammar.fit(train, sigma=10)
    seconds, sample = time.process_time() - start, test[:200]
    is_right = fit.predict(sample)["form"] == sample["form"].str.replace(".", "")
    assert fit.converged
    row(name, f"{seconds:.1f}", f"{fit.neglected:.0e}", f"{is_right.mean():.3f}")
print()
print(ws.eval.compare(fits, test).round(4).to_string(index=False))
