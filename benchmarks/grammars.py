"""Print tables of docs/results.md: `python benchmarks/grammars.py [speed [tenfold]] [simulation]`.

Speed needs WUGSMITH_DATA. All data but the Hungarian are simulated.
"""

import os
import re
import sys
import tempfile
import time
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from common import cases, command, header, python, row

import wugsmith as ws
from wugsmith.experiments import demo_grammars as demo
from wugsmith.stochastic.grammar import (
    fit_tableaux,
)

RUNS = 100
ARCHITECTURES = ["Parallel", "Stratal", "HarmonicSerialism"]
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


def realistic():
    """The grammar of cases/grammars/realistic.py, each fit in a process of its own."""
    script = cases() / "grammars" / "realistic.py"
    header("Architecture", "GEN", "Inputs", "Fit, CPU s", "List of ten, CPU s", "Peak GB")
    runs = [*product(ARCHITECTURES, ["mid", "full"], [500])]
    runs += product(ARCHITECTURES, ["mid"], [5000] * ("tenfold" in sys.argv))
    for run in runs:
        with tempfile.NamedTemporaryFile("r") as out:
            cost = python(script, *run, out=out.name)
            printed = out.read()
        assert "converged True" in printed
        row(*run, *re.findall(r"([\d.]+) CPU s", printed), f"{cost.megabytes / 1024:.2f}")


def speed():
    header("Task", "CPU time")
    hungarian()
    realistic()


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
    for part in (speed, simulation):
        if part.__name__ in sys.argv or not sys.argv[1:]:
            part()
