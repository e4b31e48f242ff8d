"""Time every feature through the API and the command line: `python benchmarks/speed.py [NAME...]`.

Each runs on a small input, and on a large one of about ten times the usual size, in a process of
its own. Times are CPU seconds.
API times leave out `import wugsmith` and reading; command times include all. Large inputs
are pooled from public files or are simulated. A NAME picks the features that contain it.
The last column is how many seconds the large command takes to end after a Ctrl-C halfway through.
"""

import json
import os
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from common import cases, command, python, seconds_to_stop, show
from speed_inputs import prepare

import wugsmith as ws
from wugsmith.data.children import files as children
from wugsmith.data.korean import files as korean
from wugsmith.data.typology.files import read_texts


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
            "options",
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
        row["Ctrl-C"] = seconds_to_stop(line.format(argument, "stopped").split(), cost.seconds / 2)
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
