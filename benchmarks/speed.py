"""Time every feature through the API and the command line: `python benchmarks/speed.py [NAME...]`.

Each runs on a small input, and on a large one of about ten times the usual size, in a process of
its own. Times are CPU seconds.
API times leave out `import wugsmith` and reading; command times include all. Large inputs
are pooled from public files or are simulated. A NAME picks the features that contain it.
"""

import json
import os
import random
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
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


def rivals(work):
    def read(path):
        fits = {name: ws.load(name) for name in ("parallel", "serial")}
        return fits, ws.data.read_observations(path)[["input"]]

    return read, lambda both: work(*both)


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
        "inflect fill": ("holes", "inflect fill {}", str, ws.fill_paradigms),
        "inflect check": ("checked", "inflect check {}", str, ws.check_paradigms),
        "wug": (
            "verbs",
            "wug {} nonce",
            unimorph,
            lambda t: ws.WugModel().fit(t).judge(ws.data.read_wug_items("nonce")),
        ),
        "grammar fit, noisy": (
            "choices",
            "grammar fit {} --theory noisy-hg --sigma 10",
            str,
            lambda p: ws.grammar.fit_tableaux(p, theory="noisy-hg", sigma=10),
        ),
        "grammar rank": ("winners", "grammar rank {}", str, ws.grammar.rank),
        "grammar typology": ("contests", "grammar typology {}", str, ws.grammar.typology),
        "grammar learn": (
            "pairs",
            "grammar learn {} -o out",
            ws.data.read_observations,
            ws.grammar.learn,
        ),
        "grammar predict, serial": (
            "pairs",
            "grammar predict serial {} -k 10",
            *use("serial", lambda m, t: m.predict(t, 10), ws.data.read_observations),
        ),
        "grammar disagree": (
            "pairs",
            "grammar disagree parallel serial --inputs {}",
            *rivals(ws.grammar.disagreements),
        ),
        "grammar power": (
            "stimuli",
            "grammar power parallel serial --inputs {} --speakers 20",
            *rivals(lambda fits, t: ws.grammar.power(fits, t, speakers=20)),
        ),
        "phonotactics fit": (
            "words",
            "phonotactics fit {} -o out",
            *fit(ws.Phonotactics, ws.data.read_words),
        ),
        "phonotactics score": (
            "words",
            "phonotactics score shapes {}",
            *use("shapes", lambda m, t: m.goodness(t), ws.data.read_words),
        ),
        "proto fill": (
            "reflexes",
            "proto fill {}",
            lambda p: pd.read_csv(p, keep_default_na=False, dtype=str),
            lambda t: ws.ReflexPredictor().fit(t).fill(t),
        ),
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


def measure(name, argument):
    *_, read, work = features()[name]
    data, start = read(argument), time.process_time()
    work(data)
    print(json.dumps(time.process_time() - start))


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
            row[f"command, {size}"] = cost.cpu_seconds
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
