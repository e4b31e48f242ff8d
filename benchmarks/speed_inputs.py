"""The inputs and the fitted models that `speed.py` times its features on."""

import random
from pathlib import Path

import numpy as np
import pandas as pd
from common import cases

import wugsmith as ws

POOLED = ["afb", "bel", "deu", "fin", "fra", "hun", "ita", "rus", "spa", "tur"]
SWEEP = '[[job]]\ntask = "inflect"\nmodels = ["affix"]\nseeds = {}\n'
SWEEP += 'files.fin = {{ train = "rows.small", test = "cells.small" }}\n'


def german(architecture):
    """Simulated variation, with free deletion and voicing."""
    g, pairs = ws.grammar, case("alternations/german.tsv")
    inventory = g.Inventory(sorted(set("".join(pairs.input + pairs.form)) - {"."}))
    constraints = [g.Markedness("[-son +voi] ."), g.Markedness("C C ."), g.Ident("voi"), g.Max()]
    gen = g.Gen(inventory, g.Delete("C"), g.Change("voi"))
    return architecture(gen, constraints).with_weights([6, 3, 4, 5])


def case(name):
    return pd.read_csv(cases() / name, sep="\t", keep_default_na=False, dtype=str)


def with_holes(table, column):
    return table.assign(**{column: table[column].mask(np.arange(len(table)) % 10 == 0, "?")})


def decided(tableaux):
    """Simulated: the winners of one ranking of the first five constraints."""
    kept = tableaux.iloc[:, :8]
    best = kept.sort_values(list(kept)[3:]).drop_duplicates("input").index
    return kept.assign(frequency=kept.index.isin(best).astype(int))


def copies(table, times, *columns):
    """Simulated: each copy has a syllable of its own before its words."""
    marks = ["", *(c + v for c in "kstmn" for v in "aiu")][:times]
    return pd.concat(table.assign(**{c: mark + table[c] for c in columns}) for mark in marks)


def inputs():
    """For each kind, a small and a large input."""
    tables = {name: ws.data.load("sigmorphon2023", name, "train") for name in POOLED}
    pooled = pd.concat(t.assign(tags=f"{name.upper()};" + t.tags) for name, t in tables.items())
    finnish, cells = (
        tables["fin"],
        copies(ws.data.load("sigmorphon2023", "fin", "dev"), 10, "lemma", "form"),
    )
    responses = ws.data.load("korean", "kor", "train")
    speakers = pd.concat(responses.assign(speaker=responses.speaker + str(n)) for n in range(10))
    lexicon, items = (ws.data.load("children", "fin", split) for split in ("train", "test"))
    words = ["lemma", "form", "lemma_ipa", "form_ipa"]
    sets = ws.data.load("wikihan", "ltc", "train")
    sentences = ws.data.load("agrr2019", "rus", "dev")
    analogies = ws.data.Analogies(cells, trivial=False).sample(10_000)
    rng, frame = random.Random(0), ws.data.load_typology().frame
    tableaux = pd.DataFrame(
        [(f"w{n // 10}", f"c{n % 10}", *rng.choices(range(4), k=21)) for n in range(34_000)],
        columns=["input", "output", "frequency", *(f"C{n}" for n in range(20))],
    )
    results = pd.DataFrame(
        [(code, f"m{m}", "accuracy", rng.random()) for code in frame[:270] for m in range(4)],
        columns=["language", "model", "metric", "value"],
    )
    text = (cases() / "texts" / "fin.txt").read_text(encoding="utf-8")
    verbs, pairs = case("wug/eng/lexicon.tsv"), case("alternations/german.tsv")[["input", "form"]]
    prefixed = [
        verbs.assign(lemma=f"{c} ə " + verbs.lemma, form=f"{c} ə " + verbs.form) for c in "bdfgklmn"
    ]
    shapes = pd.read_csv(cases() / "phonotactics/turkish/words.txt", names=["word"], sep="\t")
    holes, daughters = (
        with_holes(finnish, "form"),
        with_holes(sets.drop(columns="form"), "Cantonese"),
    )
    usual = {
        "shapes": shapes[:2000],
        "nonce": case("wug/eng/judgements.tsv")[["lemma", "tags", "form"]],
        "edit": finnish,
        "affix": finnish,
        "korean": responses,
        "child": lexicon,
        "proto": sets,
    }
    return usual | {"gapping": sentences[:300], "rates": items}, {
        "rows": (finnish.sample(700, random_state=0), pooled),
        "cells": (cells[:10], cells),
        "forms": (cells[:10], cells[:1000]),
        "tableaux": (tableaux[:100], tableaux),
        "holes": (holes[:200], holes),
        "checked": (finnish[:200], finnish),
        "verbs": (verbs[:500], pd.concat([verbs, *prefixed])),
        "choices": (tableaux[:100].iloc[:, :9], tableaux[:1000].iloc[:, :9]),
        "winners": (decided(tableaux[:100]), decided(tableaux)),
        "contests": (decided(tableaux[:100]), decided(tableaux[:3400])),
        "pairs": (pairs[:100], pairs),
        "options": (pairs[:100], pairs[:2000]),
        "stimuli": (pairs[:10], pairs[:400]),
        "words": (shapes[:500], shapes),
        "reflexes": (daughters[:100], daughters),
        "responses": (responses[:200], speakers),
        "lexicon": (
            lexicon[lexicon.lemma.isin([*items.lemma, *lexicon.lemma[:400]])],
            copies(lexicon, 10, *words),
        ),
        "items": (items[:10], copies(items, 10, *words)),
        "sets": (sets[:100], pd.concat([sets] * 10).assign(id=range(10 * len(sets)))),
        "sentences": (sentences[:100], pd.concat([sentences] * 10)),
        "analogies": (analogies[:10], analogies),
        "languages": ("\n".join(frame[:10]), "\n".join(frame[:1000])),
        "text": (text, text * 100),
        "runs": (SWEEP.format([0, 1]), SWEEP.format(list(range(200)))),
        "results": (results[:8], results),
    }


def prepare(wanted):
    """Write the inputs, and fit the models that the features need. Gives each input's size."""
    usual, kinds = inputs()
    sizes = {"k": (20, 200)}
    for kind, both in kinds.items():
        for size, content in zip(("small", "large"), both, strict=True):
            if isinstance(content, str):
                Path(f"{kind}.{size}").write_text(content, encoding="utf-8")
            else:
                content.to_csv(f"{kind}.{size}", index=False)
        sizes[kind] = [len(own.split() if isinstance(own, str) else own) for own in both]
    sizes["runs"] = 2, 200
    for name in ("rates", "nonce"):
        usual.pop(name).to_csv(name, index=False)
    german(ws.Parallel).save("parallel")
    german(ws.HarmonicSerialism).save("serial")
    models = {
        "edit": ws.EditTransducer,
        "affix": ws.AffixTransducer,
        "korean": ws.korean.KoreanModel,
        "child": ws.NoisyRetrieval,
        "proto": ws.SoundCorrespondences,
        "shapes": ws.Phonotactics,
        "gapping": lambda: ws.GappingResolver("scratch", epochs=1),
    }
    for name, make in models.items():
        if any(name in own[1].split()[2:] for own in wanted.values()):
            make().fit(usual[name]).save(name)
    return sizes
