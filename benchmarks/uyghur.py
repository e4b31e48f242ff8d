"""The grammars of examples/uyghur.py on corpus counts: `python benchmarks/uyghur.py`.

The counts are Mayer's (connormayer/uyghur_corpora), and stand beside WUGSMITH_DATA.
"""

import runpy
import time
from pathlib import Path

import pandas as pd
from common import cases, header, row

import wugsmith as ws

FOLDS = 3
GRAMMARS = runpy.run_path(Path(__file__).parents[1] / "examples" / "uyghur.py")["grammars"]


def read(split):
    table = pd.read_csv(cases() / "uyghur" / f"{split}.tsv", sep="\t", keep_default_na=False)
    label = table.pop("class").map({"raiser": "<raiser>", "plain": ""})
    return table.assign(input=label + table["input"])


def by_root(grammar):
    """Each root has its own rate of raising, and its own strength of harmony."""
    raising = [name for name in grammar.names if name.endswith(("Unraised", "raise"))]
    harmony = [name for name in grammar.names if "Agree" in name or "after" in name]
    return {"root": {"raising": raising, "harmony": harmony}}


class WithRoots:
    """A grammar that is fitted with root effects, whatever its weights are called."""

    def __init__(self, grammar):
        self.grammar, self.task = grammar, grammar.task

    def fit(self, table):
        random = by_root(self.grammar)
        return self.grammar.fit(table, sigma=10, random=random, correlated=False, restarts=0)


train, test = read("train"), read("test")
header("Without root effects or a prior", "Weights", "Log-likelihood, train", "test")
for name, grammar in GRAMMARS.items():
    fit = grammar.fit(train, sigma=None if "parallel" in name else 100)
    weights = ", ".join(f"{weight:.3f}" for weight in fit.params)
    row(name, weights, f"{fit.llf:,.1f}", f"{fit.log_probabilities(test) @ test['count']:,.1f}")

start = time.process_time()
rivals = {name: WithRoots(grammar) for name, grammar in GRAMMARS.items()}
table = ws.eval.cross_validate(rivals, pd.concat([train, test]), by="root", folds=FOLDS)
print(f"\nWith root effects, in {FOLDS} folds of roots: {time.process_time() - start:.0f} CPU s")
print(table.round(4).to_string(index=False))
