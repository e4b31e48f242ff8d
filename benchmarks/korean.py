"""Print tables of docs/results.md: `python benchmarks/korean.py [PART...]`.

The parts are choice, test, failures, corpora and speed. `test` also redraws the page's plot.
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from common import command, header, row
from grammars import cpu_seconds

import wugsmith as ws
from wugsmith.data.catalogue import fetch
from wugsmith.stochastic import korean
from wugsmith.stochastic.korean import FEATURES, KoreanModel
from wugsmith.stochastic.korean.coding import analyse

PLOT = Path(__file__).parent.parent / "docs" / "images" / "korean.png"


def load(*splits):
    return pd.concat([ws.data.load("korean", "kor", split) for split in splits], ignore_index=True)


def show(table):
    header(
        "Grammar",
        "Marginal",
        "Joint",
        "Behind the best",
        "95% interval",
        *["ΔBIC"] * ("delta_bic" in table),
    )
    for of in table.itertuples():
        losses = (f"{value:.3f}" for value in (of.nll_marginal, of.nll_joint, of.difference))
        bic = [f"{of.delta_bic:.0f}"] if "delta_bic" in table else []
        row(f"`{of.grammar}`", *losses, f"{of.low:z.3f} to {of.high:z.3f}", *bic)


def choice():
    models = {name: KoreanModel(name) for name in ("average", *korean.GRAMMARS)}
    show(table := ws.eval.cross_validate(models, load("train", "dev"), folds=8))
    best = (table["nll_marginal"] + table["nll_joint"]).idxmin()
    print("\nLowest sum of the two losses:", table["grammar"][best])


def cells(responses):
    """Each response's kind of juncture, its outcome, and how many outcomes there are."""
    outcomes = responses[list(FEATURES)].fillna(-1).itertuples(index=False)
    for word, outcome in zip(
        map(analyse, responses["stem"], responses["suffix"]), outcomes, strict=True
    ):
        of = word.juncture
        yield (of.is_cluster, of.onset), tuple(outcome), len(of.outcomes())


def table_loss(train, test, strength):
    """A smoothed table of outcomes that, as a Pólya urn, adapts to each speaker's answers."""
    common, own, loss = defaultdict(Counter), defaultdict(Counter), 0
    for kind, outcome, _ in cells(train):
        common[kind][outcome] += 1
    for speaker, (kind, outcome, size) in zip(test["speaker"], cells(test), strict=True):
        rate = (common[kind][outcome] + 0.5) / (common[kind].total() + 0.5 * size)
        seen = own[speaker, kind]
        loss -= np.log((seen[outcome] + strength * rate) / (seen.total() + strength))
        seen[outcome] += 1
    return loss / len(test)


def test():
    train, held_out = load("train"), load("test")
    show(table := korean.compare(train, held_out, ["average", *korean.GRAMMARS]))
    ws.eval.plot_comparison(table, PLOT)
    header("Model", "Marginal", "Joint")
    for name, model in {
        "default": KoreanModel().fit(train),
        "without stem effects": KoreanModel(stem_effects=False).fit(train),
        "with backgrounds": KoreanModel().fit(train, backgrounds=load("backgrounds")),
    }.items():
        found = korean.score(model, held_out)
        row(name, f"{found['nll_marginal']:.3f}", f"{found['nll_joint']:.3f}")
    strength = min([1, 2, 4, 8, 16], key=lambda value: table_loss(train, train, value))
    row("frequency table", *(f"{table_loss(train, held_out, s):.3f}" for s in (1e12, strength)))


def failures():
    """Rates in the training data, and what each grammar expects for a new speaker."""
    train = load("train", "dev")
    rates = {
        "lC-t: tense, C kept": ("C_deletion == 0", "Tensification"),
        "lC-t: tense, C deleted": ("C_deletion == 1", "Tensification"),
        "lC-n: nasal, l deleted": ("L_deletion == 1", "Nasalization"),
        "C-n: nasal": ("L_deletion.isna()", "Nasalization"),
        "lC-n: lateral, C deleted": ("C_deletion == 1", "Lateralization"),
    }

    def shares(outcomes, weight):
        for condition, feature in rates.values():
            rows = outcomes.query(condition).dropna(subset=feature)
            yield f"{np.average(rows[feature].astype(float), weights=rows[weight]):.2f}"

    train = train[train["suffix"].isin(["ta", "na"])]
    header("", *rates)
    row("observed", *shares(train, "count"))
    for name in [*korean.GRAMMARS[:4], "rules-TSNL", "rules-STNL", "rules-TNSL", "rules-TLSN"]:
        predicted = KoreanModel(name).fit(load("train", "dev")).predict(train)
        row(f"`{name}`", *shares(predicted, "probability"))


def corpora():
    adult, held_out = ["adult_obstruent", "adult_sonorant", "adult_vowel"], load("test")
    dictionary = load("dictionary")
    models = {
        "adult": KoreanModel().fit(load(*adult), dictionary),
        "infant-directed": KoreanModel().fit(load("infant"), dictionary),
        "both": KoreanModel().fit(load(*adult, "infant"), dictionary),
        "both, no dictionary": KoreanModel().fit(load(*adult, "infant")),
    }
    header("Corpus", "All", "High", "Low", "Nonce", "Accuracy")
    for name, model in models.items():
        found = korean.score(model, held_out)
        losses = [
            found["nll_marginal"],
            *korean.score_by_frequency(model, held_out)["nll_marginal"],
        ]
        row(name, *(f"{value:.3f}" for value in [*losses, found["accuracy"]]))
    # One word leaves the weights at their priors.
    prior = KoreanModel().fit(load("adult_vowel")[:1].assign(count=1))
    row("priors alone", f"{korean.score(prior, held_out)['nll_marginal']:.3f}")
    header("System", *FEATURES, "Mean")
    for system, values in korean.accuracies(models["both"], held_out).iterrows():
        row(system, *(f"{value:.3f}" for value in values))


def speed():
    train, paths = load("train"), [fetch("korean", "kor", split) for split in ("train", "test")]
    header("Task", "CPU time")
    for name in "rules-TSNL", "stratal":
        plain = KoreanModel(name, speaker_effects=False, stem_effects=False)
        row(
            f"`{name}` without random effects: compiled and fitted",
            f"{cpu_seconds(plain.fit, train):.2f} s",
        )
    row("The default, with random effects", f"{cpu_seconds(KoreanModel().fit, train):.2f} s")
    row("`wugsmith korean compare`", f"{command('korean', 'compare', *paths).cpu_seconds:.1f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, choice, test, failures, corpora)}
    for name in sys.argv[1:] or parts:
        parts[name]()
