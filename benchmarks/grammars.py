"""Print tables of docs/results.md: `python benchmarks/grammars.py [speed] [simulation]`.

The Hungarian rows need WUGSMITH_DATA. All other data are simulated.
"""

import os
import resource
import sys
import time
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from common import command, header, row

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
TRANSPARENT_WEIGHTS = [4.0, 2.0, 3.0, 3.0]


def cpu_seconds(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def hungarian():
    path = Path(os.environ["WUGSMITH_DATA"], "connormayer/maxent.ot/inst/extdata/sample_hu_wug.txt")
    times = [cpu_seconds(fit_tableaux, path) for _ in range(11)]
    row("Hungarian tableaux (3,406 candidates), read and fitted", f"{np.median(times):.3f} s")
    row("The same, the first time in a process", f"{times[0]:.3f} s")
    row(
        "The same by `wugsmith grammar fit`", f"{command('grammar', 'fit', path).cpu_seconds:.2f} s"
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
    start = time.process_time()
    fit = large_grammar().fit(simulated)
    seconds = time.process_time() - start
    assert fit.converged
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    task = f"1,000 ten-segment inputs, {len(weights)} constraints, {min(sizes):.0e} candidates"
    row(f"{task} or more each: compiled and fitted", f"{seconds:.1f} s, {peak:.2f} GB")
    seconds = cpu_seconds(fit.predict, words[:20], 10) / 20
    row("The ten likeliest forms of one such input", f"{seconds:.2f} s")


def speed():
    header("Task", "CPU time")
    if "WUGSMITH_DATA" in os.environ:
        hungarian()
    large()


def simulation():
    rivals = {name: of for name, of in demo.grammars().items() if "rules" not in name}
    sources = {"stratal": demo.OPAQUE_WEIGHTS, "parallel": TRANSPARENT_WEIGHTS}
    header("Source", "Responses", *rivals)
    for source, speakers in product(sources, [40, 100]):
        truth, wins = rivals[source].with_weights(sources[source]), Counter()
        items = demo.responses(speakers)
        for seed in range(RUNS):
            simulated = truth.simulate(items, seed)
            fits = {name: grammar.fit(simulated, sigma=10) for name, grammar in rivals.items()}
            wins[ws.eval.compare(fits)["grammar"][0]] += 1
        row(source, f"{len(items):,}", *(wins[name] for name in rivals))

    items = demo.responses(40)
    sources = {name: rivals[name] for name in ["parallel", "stratal", "Harmonic Serialism"]}
    sources["ordered rules"] = demo.grammars()["rules, tensify first"]
    truths = {"stratal": demo.OPAQUE_WEIGHTS, "ordered rules": [1, -2, 0.5, -2]}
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
