"""Time every feature through the API and the command line: `python benchmarks/speed.py [NAME...]`.

Each runs on a small input, and on a large one of about ten times the usual size, in a process of
its own. API times leave out `import wugsmith` and reading; command times include all. Large inputs
are pooled from public files or are simulated. A NAME picks the features that contain it.
"""

import json
import os
import random
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from common import cases, command, python, show

import wugsmith as ws
from wugsmith.data.children import files as children
from wugsmith.data.korean import files as korean
from wugsmith.data.typology.files import read_texts

POOLED = ["afb", "bel", "deu", "fin", "fra", "hun", "ita", "rus", "spa", "tur"]
SWEEP = '[[job]]\ntask = "inflect"\nmodels = ["affix"]\nseeds = {}\n'
SWEEP += 'files.fin = {{ train = "rows.small", test = "cells.small" }}\n'


def unimorph(path):
    return ws.data.read_unimorph(path)


def fit(make, read=unimorph):
    return read, lambda table: make().fit(table)


def use(model, work, read=unimorph):
    return (lambda path: (ws.load(model), read(path))), lambda both: work(*both)


def solve(model):
    def work(questions):
        return ws.AnalogySolver(model and ws.load(model)).predict(questions)

    return ws.data.read_analogies, work


def sweep(path):
    with tempfile.TemporaryDirectory() as folder:
        ws.sweep(path, output=folder)


def features():
    """Each one's kind of input, its command, and how the API reads the input and works on it."""
    cognates, sentences = ws.data.read_cognates, ws.data.read_gapping
    lexicon, rates, responses = children.read_lexicon, children.read_rates, korean.read_responses
    sampling = ws.eval.sampling
    return {
        "edit fit": ("rows", "inflect fit {} -o out", *fit(ws.EditTransducer)),
        "affix fit": ("rows", "inflect fit {} -o out --model affix", *fit(ws.AffixTransducer)),
        "GRU fit, one epoch": (
            "rows",
            "inflect fit {} -o out --model gru --epochs 1",
            *fit(lambda: ws.GruInflector(epochs=1)),
        ),
        "edit predict": (
            "cells",
            "inflect predict edit {}",
            *use("edit", lambda m, t: m.predict(t)),
        ),
        "edit predict, k = 10": (
            "cells",
            "inflect predict edit {} -k 10",
            *use("edit", lambda m, t: m.predict(t, 10)),
        ),
        "affix predict": (
            "cells",
            "inflect predict affix {}",
            *use("affix", lambda m, t: m.predict(t)),
        ),
        "analyze": (
            "forms",
            "inflect analyze edit {}",
            *use("edit", lambda m, t: m.analyze(t.form)),
        ),
        "inflect score": (
            "cells",
            "inflect score {0} {0}",
            unimorph,
            lambda t: ws.eval.score(t, t).summary(),
        ),
        "tableaux fit": ("tableaux", "grammar fit {}", str, ws.grammar.fit_tableaux),
        "Korean fit": ("responses", "korean fit {} -o out", *fit(ws.korean.KoreanModel, responses)),
        "Korean score": (
            "responses",
            "korean score korean {}",
            *use("korean", ws.korean.score, responses),
        ),
        "child fit": ("lexicon", "child fit {} -o out", *fit(ws.NoisyRetrieval, lexicon)),
        "child predict": (
            "items",
            "child predict child {}",
            *use("child", lambda m, t: m.predict(t), children.read_items),
        ),
        "child crossval": (
            "lexicon",
            "child crossval {} rates",
            lexicon,
            lambda t: ws.eval.children.cross_validate(ws.NoisyRetrieval().fit(t), rates("rates")),
        ),
        "proto fit": ("sets", "proto fit {} -o out", *fit(ws.SoundCorrespondences, cognates)),
        "proto predict": (
            "sets",
            "proto predict proto {}",
            *use("proto", lambda m, t: m.predict(t), cognates),
        ),
        "gapping fit, scratch, one epoch": (
            "sentences",
            "gapping fit {} -o out --encoder scratch --epochs 1",
            *fit(lambda: ws.GappingResolver("scratch", epochs=1), sentences),
        ),
        "gapping predict, scratch": (
            "sentences",
            "gapping predict gapping {}",
            *use("gapping", lambda m, t: m.predict(t), sentences),
        ),
        "gapping score": (
            "sentences",
            "gapping score {0} {0}",
            sentences,
            lambda t: ws.eval.gapping.score(t, t).summary(),
        ),
        "analogy build": (
            "rows",
            "analogy build {} --sample 5000",
            unimorph,
            lambda t: ws.data.Analogies(t).sample(5000),
        ),
        "analogy solve": ("analogies", "analogy solve {}", *solve(None)),
        "analogy solve, with a model": (
            "analogies",
            "analogy solve {} --model edit",
            *solve("edit"),
        ),
        "analogy check": (
            "analogies",
            "analogy check {}",
            ws.data.read_analogies,
            lambda t: ws.AnalogySolver().check(t),
        ),
        "sample select": ("k", "sample select -k {}", int, sampling.select),
        "sample diversity": (
            "languages",
            "sample diversity {}",
            lambda p: Path(p).read_text().split(),
            sampling.diversity,
        ),
        "sample describe": (
            "text",
            "sample describe {}",
            lambda p: read_texts(p, []),
            sampling.describe,
        ),
        "sweep": ("runs", "sweep {} -o out{}", str, sweep),
        "report": (
            "results",
            "report {} -o out.html",
            ws.read_results,
            lambda t: ws.report(t, "out.html"),
        ),
    }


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
    usual = {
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
    usual.pop("rates").to_csv("rates", index=False)
    models = {
        "edit": ws.EditTransducer,
        "affix": ws.AffixTransducer,
        "korean": ws.korean.KoreanModel,
        "child": ws.NoisyRetrieval,
        "proto": ws.SoundCorrespondences,
        "gapping": lambda: ws.GappingResolver("scratch", epochs=1),
    }
    for name, make in models.items():
        if any(name in own[1].split()[2:] for own in wanted.values()):
            make().fit(usual[name]).save(name)
    return sizes


def measure(name, argument):
    *_, read, work = features()[name]
    data, start = read(argument), time.perf_counter()
    work(data)
    print(json.dumps(time.perf_counter() - start))


def main(names):
    wanted = {n: own for n, own in features().items() if not names or any(x in n for x in names)}
    sizes, rows = prepare(wanted), {}
    for name, (kind, line, *_) in wanted.items():
        rows[name] = row = {"input": "{:,}; {:,} ".format(*sizes[kind]) + kind}
        for size, count in zip(("small", "large"), sizes[kind], strict=True):
            argument = str(count) if kind == "k" else f"{kind}.{size}"
            cost = command(*line.format(argument, size).split())
            python(__file__, "--measure", name, argument, out="seconds")
            row[f"API, {size}"] = json.loads(Path("seconds").read_text())
            row[f"command, {size}"] = cost.seconds
        row["peak MB"] = f"{cost.megabytes:,.0f}"
        print(name, row, file=sys.stderr, flush=True)
    show(rows, digits=2)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        measure(*sys.argv[2:])
    else:
        os.environ["WUGSMITH_DATA"] = str(cases().parent / "data")
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            main(sys.argv[1:])
