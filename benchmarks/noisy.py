"""Noisy Harmonic Grammar and Stochastic OT against Praat, and the time of a power analysis.

    python benchmarks/noisy.py probabilities|fits PYTHON
    python benchmarks/noisy.py power|large

PYTHON is the interpreter of an environment of its own, with praat-parselmouth installed.
"""

import os
import runpy
import subprocess
import sys
import time
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from common import cases, command, header, row

from wugsmith.stochastic import grammar as g
from wugsmith.stochastic.grammar.exchange import STRATEGIES

THEORIES = ("noisy-hg", "stochastic-ot")
TRIALS = 300_000
REPLICATIONS = (100, 1_000, 10_000, 100_000, 300_000)


def praat(*arguments):
    line = [sys.argv[2], Path(__file__).with_name("praat_peer.py"), *arguments]
    return subprocess.check_output(list(map(str, line)), text=True)


def timed(work, *arguments, **options):
    start = time.process_time()
    return work(*arguments, **options), time.process_time() - start


def files():
    data = Path(os.environ["WUGSMITH_DATA"])
    return {
        "Hungarian": data / "connormayer/maxent.ot/inst/extdata/sample_hu_wug.txt",
        "clusters": data / "connormayer/maxent.ot/inst/extdata/amp_demo_grammar_full.csv",
        "Chukchee": data / "gouskova/rcdgla/sample_files/chuckchee_stress.OTGrammar",
        "stall (simulated)": cases() / "grammars/stall.csv",
    }


def stress(words=None, language=1):
    parses = pd.read_csv(cases() / "stress/parses.tsv", sep="\t")
    parses = parses[parses["input"].isin(words)] if words else parses
    forms = pd.read_csv(cases() / "stress/languages.tsv", sep="\t").query(f"language == {language}")
    counts = forms.rename(columns={"form": "output"}).assign(frequency=1).drop(columns="language")
    return g.read_tableaux(parses.merge(counts, how="left").fillna({"frequency": 0}))


def probabilities(folder):
    """Random weights, written for Praat, which samples each input's winner."""
    sources = {name: g.read_tableaux(path) for name, path in files().items()}
    hungarian = sources["Hungarian"].to_frame()
    few = hungarian["input"].isin(hungarian["input"].unique()[:40])
    sources["Hungarian"] = g.read_tableaux(hungarian[few])
    sources["stress, hidden structure"] = stress(["L L L", "H L H", "L H L L"])
    gen = g.Gen(
        g.Inventory("t d k g ʔ a ə"), g.Change("voi"), g.Delete("C"), g.Insert("ə", "C _ C")
    )
    marked = [g.Markedness("[-son +voi] #"), g.Markedness("C C"), g.Markedness("ʔ", name='*"ʔ"')]
    generated = g.Parallel(gen, [*marked, g.Ident("voi"), g.Max(), g.Dep()])
    header("Tableaux", "Theory", "Candidates", "Largest difference from Praat's shares")
    rng = np.random.default_rng(0)
    for name, tableaux in [*sources.items(), ("generated", None)]:
        grammar = g.ListedGrammar(tableaux) if tableaux else generated
        tableaux = tableaux or g.list_tableaux(generated, ["dag", "agda", "ʔadg"])
        for theory in STRATEGIES:
            fit = grammar.with_weights(rng.uniform(0, 6, len(grammar.names)), theory)
            g.write_praat(fit, folder / "given", tableaux)
            praat("sample", folder / "given", TRIALS, fit.chain.rule.noise, folder / "sampled")
            pairs = g.read_targets(folder / "sampled")
            pairs["form"] = pairs["form"].str.partition(r" \->")[0]
            pairs = pairs.groupby(["input", "form"], as_index=False)["count"].sum()
            gap = np.abs(np.exp(fit.log_probabilities(pairs)) - pairs["count"] / TRIALS).max()
            row(name, theory, len(tableaux.forms), f"{gap:.4f}")


def fits(folder):
    """Both grammars are scored by wugsmith, on the responses that the theory can give."""
    header(
        *("Tableaux", "Theory", "Log-likelihood", "CPU s", "Command, CPU s"),
        *("Praat's best", "Its CPU s", "Its CPU s to within 1 nat of that"),
    )
    for name, path in files().items():
        tableaux = g.read_tableaux(path)
        tableaux.write_pair_distribution(folder / "pairs")
        for theory in THEORIES:
            g.fit_tableaux(tableaux, theory=theory)  # Imports.
            fit, seconds = timed(g.fit_tableaux, tableaux, theory=theory)
            seen = tableaux.observations().query("count > 0")
            seen = seen[np.isfinite(fit.log_probabilities(seen))]
            (folder / "start").write_text(tableaux.to_praat({}, STRATEGIES[theory]), "utf-8")
            runs = []
            for replications in REPLICATIONS:
                took = praat(
                    "learn", folder / "start", folder / "pairs", replications, folder / "end"
                )
                learnt = g.read_praat(folder / "end")
                runs.append((learnt.log_probabilities(seen) @ seen["count"], float(took)))
            best, its_seconds = max(runs)
            near = min(took for score, took in runs if score >= best - 1)
            whole = command("grammar", "fit", path, "--theory", theory).cpu_seconds
            ours = fit.log_probabilities(seen) @ seen["count"]
            row(
                name, theory, *(f"{x:.3f}" for x in (ours, seconds, whole, best, its_seconds, near))
            )


def realistic(operations):
    made = runpy.run_path(str(cases() / "grammars/realistic.py"))
    return g.Gen(made["INVENTORY"], *made["OPERATIONS"][operations]), made["WEIGHTS"], made["words"]


def power(_):
    """200 simulated experiments of 20 speakers and 40 items, under each of two truths."""
    header("Grammars", "Choosing the items, CPU s", "Power, CPU s", "Power under each truth")

    def measure(name, rivals, *inputs, **options):
        items, choosing = timed(g.disagreements, rivals, *inputs, n=40, **options)
        table, seconds = timed(g.power, rivals, items, speakers=20, speaker_sd=0.5)
        row(name, f"{choosing:.1f}", f"{seconds:.1f}", table["power"].tolist())

    hungarian = g.read_tableaux(files()["Hungarian"])
    rivals = {theory: g.fit_tableaux(hungarian, theory=theory) for theory in ("maxent", "noisy-hg")}
    measure("Hungarian: MaxEnt, Noisy HG", rivals)

    gen = g.Gen(g.Inventory("p t k b d g n l a i u"), g.Change("voi"), g.Delete("C"))
    constraints = [g.Markedness("[-son +voi] #"), g.Markedness("C C #"), g.Ident("voi"), g.Max()]
    parallel = g.Parallel(gen, constraints).with_weights([6, 4, 3.5, 4])
    heard = parallel.simulate(["bund", "tag", "kalt", "bund+a"] * 100)
    for rival in (g.HarmonicSerialism, g.Stratal):
        rivals = {"parallel": parallel, "rival": rival(gen, constraints).fit(heard, sigma=10)}
        measure(f"4 constraints: Parallel, {rival.__name__}", rivals, pattern="C V (C) C")

    gen, weights, words = realistic("mid")
    parallel = g.Parallel(gen, list(weights)).with_weights(list(weights.values()))
    heard = parallel.simulate(words(100) * 5)
    rivals = {"all": parallel, "fewer": g.Parallel(gen, list(weights)[:-10]).fit(heard, sigma=10)}
    measure("8 to 12 segments: 30 and 20 constraints", rivals, words(200, seed=1))


def large(_):
    """Hidden structure, and simulated responses to words of 8 to 12 segments."""
    header("Data", "Theory", "Log-likelihood", "CPU s")
    for theory in THEORIES:
        fit, seconds = timed(g.fit_tableaux, stress(), theory=theory, sigma=30)
        row("stress: 62 words, 15,344 parses", theory, f"{fit.llf:.2f}", f"{seconds:.1f}")
    gen, weights, words = realistic("mid")
    grammar = g.Parallel(gen, list(weights))
    for theory in THEORIES:
        source = grammar.with_weights([2 * weight for weight in weights.values()], theory)
        fit, seconds = timed(grammar.fit, source.simulate(words(50) * 5), theory=theory, sigma=10)
        row("50 words, 30 constraints", theory, f"{fit.llf:.2f}", f"{seconds:.1f}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with TemporaryDirectory() as scratch:
        {job.__name__: job for job in (probabilities, fits, power, large)}[sys.argv[1]](
            Path(scratch)
        )
