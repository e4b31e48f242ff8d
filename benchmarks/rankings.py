"""CPU seconds of typologies and rankings.

    python benchmarks/rankings.py

Each time includes reading the tableaux, or compiling the grammar. Imports, and the loading of
compiled code, are done before. The last two rows are whole commands.
"""

import runpy
import sys
import time
from copy import copy
from pathlib import Path

import numpy as np
import pandas as pd
from common import cases, command, header, row

import wugsmith as ws
from wugsmith.stochastic.grammar import Feet, Gen, ListedGrammar, Stress, read_tableaux, typology

EXAMPLES = Path(__file__).parent.parent / "examples"


def timed(work, *arguments, **options):
    start = time.process_time()
    try:
        result = work(*arguments, **options)
    except ws.InputError:
        result = None
    return result, time.process_time() - start


def typologies():
    example = runpy.run_path(EXAMPLES / "stress_typology.py")
    theories = {"ngx": Feet(main=False), "gordon": Stress()}

    def generated(name):
        grammar = ws.Parallel(Gen(example["syllables"], theories[name]), example[name])
        return grammar.typology(example["words"])

    ws.Parallel(example["feet"], example["ngx"][:1]).typology(["o o"], theory="hg")
    header("Typology", "Languages", "Seconds")
    for name in theories:
        path = cases() / "typology" / f"{name}.txt"
        for title, (found, seconds) in {
            "tableaux": timed(typology, path),
            "generated": timed(generated, name),
            "tableaux, weighted": timed(typology, path, theory="hg"),
        }.items():
            row(f"{name}, {title}", len(found) if found else "refused", f"{seconds:.2f}")


def stress():
    """Each language starts afresh, with nothing remembered from the one before."""
    example = runpy.run_path(EXAMPLES / "stress.py")
    parses = read_tableaux(cases() / "stress" / "parses.tsv")
    languages = pd.read_csv(cases() / "stress" / "languages.tsv", sep="\t")
    grammars = {
        "tableaux, already read": lambda: ListedGrammar(parses),
        "generated, already compiled": lambda: ws.grammar.Grammar(copy(example["grammar"].chain)),
    }
    header("Tesar & Smolensky, from overt forms", "Right", "Mean seconds", "Slowest")
    for title, grammar in grammars.items():
        right, times = 0, []
        for _, data in languages.groupby("language"):
            found, seconds = timed(lambda g, d: g().rank(d), grammar, data[["input", "form"]])
            right += len(found.winners) == len(data) and found.winners["observed"].all()
            times.append(seconds)
        row(title, f"{right} of {len(times)}", f"{np.mean(times):.2f}", f"{max(times):.2f}")


def real_size():
    """Simulated: each architecture's own winners, under the order of the grammar's weights."""
    sys.path.insert(0, str(cases() / "grammars"))
    import realistic

    gen, words = Gen(realistic.INVENTORY, *realistic.OPERATIONS["full"]), realistic.words(100)
    header("100 simulated words, 30 constraints", "Theory", "Found", "Seconds")
    for architecture in (ws.Parallel, ws.HarmonicSerialism, ws.Stratal):
        for theory in ("ot",) if architecture is ws.Stratal else ("ot", "hg"):
            grammar = architecture(gen, list(realistic.WEIGHTS))
            values = np.resize(list(realistic.WEIGHTS.values()), len(grammar.names))
            values += np.random.default_rng(0).uniform(0, 2, len(values))
            data = grammar.with_weights(values, theory).simulate(words)
            found, seconds = timed(grammar.rank, data, theory=theory)
            row(
                architecture.__name__,
                theory,
                found.consistent if found else "refused",
                f"{seconds:.1f}",
            )


def commands():
    header("Command", "Seconds")
    for name in ("ngx", "gordon"):
        cost = command("grammar", "typology", cases() / "typology" / f"{name}.txt", "--json")
        row(f"`grammar typology {name}.txt`", f"{cost.cpu_seconds:.2f}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (typologies, stress, real_size, commands)}
    for name in sys.argv[1:] or parts:
        parts[name]()
