"""Print the tables of docs/grammars.md: `python benchmarks/grammars.py [speed] [simulation]`.

The Hungarian rows need WUGSMITH_DATA. All other data are simulated.
"""

import os
import resource
import subprocess
import sys
import time
import timeit
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

import wugsmith as ws
from wugsmith.experiments import demo_grammars as demo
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
    fit_tableaux,
)

RUNS = 100
TRANSPARENT_WEIGHTS = [4.0, 3.0, 2.0, 3.0]


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def hungarian():
    path = Path(os.environ["WUGSMITH_DATA"], "connormayer/maxent.ot/inst/extdata/sample_hu_wug.txt")
    seconds = np.median(timeit.repeat(lambda: fit_tableaux(path), number=1, repeat=11))
    row("Hungarian tableaux (3,406 candidates), read and fitted", f"{seconds:.3f} s")
    command = [sys.executable, "-m", "wugsmith", "grammar", "fit", path]
    run = lambda: subprocess.run(command, capture_output=True, check=True)  # noqa: E731
    row(
        "The same by `wugsmith grammar fit`", f"{min(timeit.repeat(run, number=1, repeat=3)):.2f} s"
    )


def large_grammar():
    inventory = Inventory("p t k b d g m n ŋ s z i e a o u")
    changes = [Change("voi"), Change("nas son voi"), Change("hi")]
    patterns = ["C C", "V V", "C #", "# V", "[-son +voi] #", "V [-voi] V", "[+nas] [-voi]"]
    patterns += ["[-son +voi] [-voi]", "[-voi] [-son +voi]", "[-son] [+nas]", "ŋ", "{e,o}", "t i"]
    constraints = [
        *map(Markedness, patterns),
        Max("C"),
        Max("V"),
        Dep(),
        Ident("voi"),
        Ident("nas"),
    ]
    constraints += [Ident("hi"), Ident("voi", context="_ V")]
    return ws.Parallel(Gen(inventory, *changes, Delete(), Insert("i t")), constraints)


def large():
    rng, source = np.random.default_rng(0), large_grammar()
    words = ["".join(rng.choice(source.chain.notation.segments, 10)) for _ in range(1000)]
    weights = np.r_[rng.uniform(0.5, 2, 13), rng.uniform(2, 4, 7)]
    simulated = source.with_weights(weights).simulate(words)
    sizes = [source.chain.stages[0].size(source.chain.notation.parse(word)) for word in words]
    start = time.perf_counter()
    fit = large_grammar().fit(simulated)
    seconds = time.perf_counter() - start
    assert fit.converged
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    task = f"1,000 ten-segment inputs, {len(weights)} constraints, {min(sizes):.0e} or more candidates each"
    row(f"{task}: compiled and fitted", f"{seconds:.1f} s, {peak:.2f} GB")
    seconds = timeit.timeit(lambda: fit.predict(words[:20], k=10), number=1) / 20
    row("The ten likeliest forms of one such input", f"{seconds:.2f} s")


def speed():
    header("Task", "Time")
    if "WUGSMITH_DATA" in os.environ:
        hungarian()
    large()


def simulation():
    rivals = {name: demo.grammars()[name] for name in ["parallel", "stratal", "Harmonic Serialism"]}
    items = demo.responses(40)
    header("Source of 2,000 simulated responses", *(f"{name} wins" for name in rivals))
    for source, weights in [("stratal", demo.OPAQUE_WEIGHTS), ("parallel", TRANSPARENT_WEIGHTS)]:
        truth, wins = rivals[source].with_weights(weights), Counter()
        for seed in range(RUNS):
            simulated = truth.simulate(items, seed)
            fits = {name: grammar.fit(simulated, sigma=10) for name, grammar in rivals.items()}
            wins[ws.eval.compare(fits)["grammar"][0]] += 1
        row(source, *(wins[name] for name in rivals))

    tensify, delete = demo.GEN.operations
    strata = ws.Stratal(
        {"word": Gen(demo.INVENTORY, tensify), "phrase": Gen(demo.INVENTORY, delete)},
        {"word": demo.CONSTRAINTS[::2], "phrase": demo.CONSTRAINTS[1::2]},
    )
    sources = {name: demo.grammars()[name] for name in ["parallel", "Harmonic Serialism"]}
    sources |= {"stratal": strata, "ordered rules": demo.grammars()["rules, tensify first"]}
    truths = {"stratal": [4, 2, 3, 2], "ordered rules": [1, -2, 0.5, -2]}
    header("Grammar", "95% intervals that cover the true weight")
    for name, grammar in sources.items():
        truth = grammar.with_weights(truths.get(name, TRANSPARENT_WEIGHTS))
        fits = (grammar.fit(truth.simulate(items, seed)) for seed in range(RUNS))
        row(name, coverage(fits, truth.params))
    grammar = sources["parallel"]
    fits = (
        grammar.fit(varied(grammar, seed), random={"speaker": "Tensify"}) for seed in range(RUNS)
    )
    row("parallel, with speaker effects", coverage(fits, TRANSPARENT_WEIGHTS))


def varied(grammar, seed):
    """Twenty speakers, whose weights for Tensify have a standard deviation of 1."""
    rng, parts = np.random.default_rng(seed), []
    for _, items in demo.responses(20).groupby("speaker"):
        weights = np.add(TRANSPARENT_WEIGHTS, [rng.normal(), 0, 0, 0])
        parts.append(grammar.with_weights(weights).simulate(items, rng.integers(2**31)))
    return pd.concat(parts)


def coverage(fits, truth):
    intervals = [fit.conf_int() for fit in fits]
    return f"{np.mean([(of['low'] <= truth) & (truth <= of['high']) for of in intervals]):.1%}"


if __name__ == "__main__":
    for part in sys.argv[1:] or ["speed", "simulation"]:
        {"speed": speed, "simulation": simulation}[part]()
