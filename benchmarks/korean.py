"""Print the figures of docs/results.md: `python benchmarks/korean.py [PART...]`.

The parts are choice, test, patterns, corpora and speed. `test` also redraws the page's plot.
"""

import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from common import header, row

import wugsmith as ws
from wugsmith.data.korean.coding import analyse
from wugsmith.eval.comparison import folds_of
from wugsmith.stochastic import korean
from wugsmith.stochastic.korean import FEATURES, KoreanModel

PLOT = Path(__file__).parent.parent / "docs" / "images" / "korean.png"
EXPERIMENT, FOLDS = ("train", "dev", "test"), 8
# The architectures that can be opaque, and those that can hardly be.
OPAQUE = ["stratal", "opaque-parallel", "rules-TSNL"]
TRANSPARENT = ["parallel", "serial", "rules-STNL"]


def load(*splits):
    return pd.concat([ws.data.load("korean", "kor", split) for split in splits], ignore_index=True)


def show(table):
    header("Grammar", "Marginal", "Joint", "Behind the best", "95% interval")
    for of in table.itertuples():
        losses = (f"{value:.3f}" for value in (of.nll_marginal, of.nll_joint, of.difference))
        row(f"`{of.grammar}`", *losses, f"{of.low:z.3f} to {of.high:z.3f}")


def choice():
    """Cross-validation over all 23 speakers."""
    responses, models = load(*EXPERIMENT), {name: KoreanModel(name) for name in OPAQUE}
    show(ws.eval.cross_validate(models, responses, folds=FOLDS))
    fold = folds_of(KoreanModel.task, responses, None, FOLDS, seed=0)
    losses = [table_losses(responses[fold != n], responses[fold == n]) for n in range(FOLDS)]
    means = np.average(losses, axis=0, weights=np.bincount(fold))
    row("frequency table", *(f"{value:.3f}" for value in means), "", "")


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


def table_losses(train, test):
    """The table's marginal loss, and its joint loss at the strength that suits `train` best."""
    strength = min([1, 2, 4, 8, 16], key=lambda value: table_loss(train, train, value))
    return [table_loss(train, test, value) for value in (1e12, strength)]


def test():
    """The task's own split. Its test speakers took part in choosing the default."""
    train, held_out = load("train"), load("test")
    show(table := korean.compare(train, held_out, [*OPAQUE, *TRANSPARENT]))
    row("frequency table", *(f"{value:.3f}" for value in table_losses(train, held_out)), "", "")
    ws.eval.plot_comparison(table, PLOT)


def patterns():
    """Rates in the experiment, and what each grammar expects for a new speaker."""
    responses = load(*EXPERIMENT)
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

    before_consonants = responses[responses["suffix"].isin(["ta", "na"])]
    header("", *rates)
    row("observed", *shares(before_consonants, "count"))
    for name in ["stratal", "parallel", "serial", "rules-STNL"]:
        predicted = KoreanModel(name).fit(responses).outcomes(before_consonants)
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
    """The 12 training speakers, and copies of them under other names."""
    train = load("train")
    KoreanModel().fit(train[:200])
    header("Speakers", "Fit", "Standard errors")
    for copies in 1, 10:
        speakers = (train.assign(speaker=train["speaker"] + str(n)) for n in range(copies))
        responses, start = pd.concat(speakers), time.process_time()
        model, fitted = KoreanModel().fit(responses), time.process_time()
        model.summary()
        row(12 * copies, f"{fitted - start:.1f} s", f"{time.process_time() - fitted:.1f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, choice, test, patterns, corpora)}
    for name in sys.argv[1:] or parts:
        parts[name]()
