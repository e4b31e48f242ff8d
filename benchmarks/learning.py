"""Print the learner's tables of docs/results.md.

`python benchmarks/learning.py [phonotactics] [alternations] [architectures] [known]`

The first two need WUGSMITH_DATA. The data of the other two are simulated.
"""

import sys
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from common import cases, command, header, row
from scipy.stats import mannwhitneyu

import wugsmith as ws
from wugsmith.stochastic.grammar import (
    Gen,
    Ident,
    Inventory,
    Markedness,
    Parallel,
    Rule,
    Stratal,
    learn,
)

PAIRS, HELD_OUT_PAIRS, SPLITS = 1_000, 3_000, 3
SEEDS = 20
KNOWN_INVENTORY = "p t k b d g s z m n l r i e a o u"
KNOWN = {
    "[+syl] [+syl]": 4.0,
    "# [-syl] [-syl]": 3.0,
    "[-syl] [-syl] [-syl]": 4.0,
    "[-syl] [-syl] #": 3.0,
    "[-son +voi] #": 3.0,
    "[+nas] [-voi]": 2.0,
    "[-son -cont] [-syl]": 2.5,
    "# [+syl]": 1.5,
    "[αround] [-αround] on [+syl]": 1.5,
    "[+strid] [+strid] on [-syl]": 2.0,
}


def table(path):
    return pd.read_csv(path, sep="\t", keep_default_na=False)


def phonotactics(scratch):
    header("Words", "Measure", "Learnt", "Bigram", "Constraints", "CPU s", "MB")
    for language, tests in {
        "english_onsets": {"scholes": "spearman_r", "daland": "spearman_r"},
        "turkish": {"ratings": "pearson_r"},
        "quechua": {"test": "auc"},
    }.items():
        folder, path = cases() / "phonotactics" / language, scratch / "model.wug"
        [words] = folder.glob("words.*")
        chart = [part for own in folder.glob("features.txt") for part in ("--features", own)]
        cost = command("phonotactics", "fit", words, "-o", path, *chart)
        models = [ws.load(path), ws.NgramPhonotactics(2).fit(ws.data.read_words(words))]
        for name, measure in tests.items():
            test = table(folder / f"{name}.tsv")
            figures = [f"{measured(model, test, measure):.4f}" for model in models]
            costs = f"{cost.cpu_seconds:.0f}", f"{cost.megabytes:.0f}"
            row(f"{language}, {name}", measure, *figures, len(models[0].params), *costs)


def measured(model, test, measure):
    if measure != "auc":
        return ws.eval.evaluate(model, test).summary()[measure]
    scores, is_legal = model.goodness(test), (test["label"] == "legal").to_numpy()
    wins = mannwhitneyu(scores[is_legal], scores[~is_legal]).statistic
    return wins / is_legal.sum() / (~is_legal).sum()


def alternations(scratch):
    header("Language", "Accuracy, by split", "Mean", "Constraints", "CPU s")
    for language in ("german", "english", "turkish"):
        pairs = table(cases() / "alternations" / f"{language}.tsv")[["input", "form"]]
        accuracies, sizes, seconds = [], [], []
        for seed in range(SPLITS):
            shuffled = pairs.sample(frac=1, random_state=seed)
            train = shuffled[:PAIRS]
            test = shuffled[~shuffled["input"].isin(train["input"])][:HELD_OUT_PAIRS]
            ws.data.write_tsv(train, scratch / "train.tsv")
            cost = command("grammar", "learn", scratch / "train.tsv", "-o", scratch / "model.wug")
            fit = ws.load(scratch / "model.wug")
            accuracies.append(ws.eval.evaluate(fit, test, 1).summary()["accuracy"])
            sizes.append(str(len(fit.params)))
            seconds.append(cost.cpu_seconds)
        each = ", ".join(f"{accuracy:.4f}" for accuracy in accuracies)
        row(language, each, f"{np.mean(accuracies):.4f}", ", ".join(sizes), f"{max(seconds):.1f}")


def architectures(_):
    """Raising before voiceless consonants, and voicing between vowels, which may hide its cause."""
    gen = Gen(Inventory("p t k b d g m n a ə i u"), Rule("a -> ə"), Rule("[-voi] -> [+voi]"))
    raising, voicing = Markedness("a [-voi]"), Markedness("V [-voi] V")
    faithfulness = [Ident("lo"), Ident("voi")]
    strata = {"word": [raising, *faithfulness], "phrase": [voicing, *faithfulness]}
    truths = {
        "counterbleeding": Stratal(gen, strata).with_weights([6, 3, 8, 6, 8, 3]),
        "transparent": Parallel(gen, [raising, voicing, *faithfulness]).with_weights([6, 6, 3, 3]),
    }
    shapes = product("ptkbdgmn", "aiu", "ptkbdgmn", ["", "i", "u"])
    inputs = pd.DataFrame({"input": list(map("".join, shapes))})
    header(
        f"Simulated data: right of {SEEDS}", "By BIC", "By held-out interval", "By held-out mean"
    )
    for name, truth in truths.items():
        verdicts = []
        for seed in range(SEEDS):
            heard = truth.simulate(inputs.sample(2_000, replace=True, random_state=seed), seed)
            train, test = heard[:1_000], heard[1_000:]
            fits = {"parallel": learn(train), "stratal": learn(train, stratal=True)}
            compared = ws.eval.compare(fits, test).set_index("grammar")
            # Two strata can mimic one, so on transparent data their means are a toss-up.
            is_stratal = [
                compared["bic"].idxmin() == "stratal",
                compared.loc["parallel", "low"] > 0,
                compared["nll_marginal"].idxmin() == "stratal",
            ]
            verdicts.append(np.equal(is_stratal, name == "counterbleeding"))
        row(name, *np.sum(verdicts, axis=0))


def known(_):
    inventory = Inventory(KNOWN_INVENTORY)
    rng = np.random.default_rng(0)
    truth = ws.Phonotactics(KNOWN, features=inventory).fit(
        ["a" * n for n in rng.integers(3, 9, 500)]
    )
    truth = truth.with_weights(list(KNOWN.values()))
    held_out = truth.sample(n=20_000, seed=0)
    least = -truth.goodness(held_out).mean()
    header("Simulated words", "Held-out loss above the truth's, by seed", "Constraints")
    for size in (500, 2_000, 10_000):
        models = [
            ws.Phonotactics(features=inventory).fit(truth.sample(n=size, seed=seed))
            for seed in (1, 2, 3)
        ]
        excess = [f"{-model.goodness(held_out).mean() / least - 1:.2%}" for model in models]
        row(f"{size:,}", ", ".join(excess), ", ".join(str(len(model.params)) for model in models))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (phonotactics, alternations, architectures, known)}
    with TemporaryDirectory() as folder:
        for name in sys.argv[1:] or parts:
            parts[name](Path(folder))
