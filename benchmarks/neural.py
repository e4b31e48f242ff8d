"""Print tables of docs/results.md, from the SIGMORPHON 2023 data.

    python benchmarks/neural.py fit FOLDER gru|transformer [LANGUAGE...]
    python benchmarks/neural.py ensemble FOLDER [LANGUAGE...]
    python benchmarks/neural.py yoyodyne PYTHON ARCHITECTURE CPU_SECONDS
    python benchmarks/neural.py curve

`fit` saves its models in FOLDER, where `ensemble` finds them. PYTHON has Yoyodyne installed.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import command, row

import wugsmith as ws
from wugsmith.data.inflection.spelling import decompose

LANGUAGES = ["deu", "fin", "heb", "nav", "swa", "tur"]


def splits(language):
    return [ws.data.load("sigmorphon2023", language, split) for split in ("train", "dev", "test")]


def accuracy(model, gold):
    return f"{100 * ws.eval.score(gold, model.predict(gold)).accuracy:.1f}"


def fit(folder, name, *languages):
    """One command for each language, with an empty compilation cache."""
    row("language", "test", "CPU s to fit", "peak GB", "CPU s to predict")
    for language in languages or LANGUAGES:
        train, dev = (ws.data.fetch("sigmorphon2023", language, s) for s in ("train", "dev"))
        path = Path(folder, f"{language}.{name}.wug")
        line = ["inflect", "fit", train, "--dev", dev, "--model", name, "-o", path]
        with tempfile.TemporaryDirectory() as cache:
            cost = command(*line, JAX_COMPILATION_CACHE_DIR=cache)
        model, test = ws.load(path), splits(language)[2]
        right, start = accuracy(model, test), time.process_time()
        model.predict(test)
        seconds = f"{cost.cpu_seconds:.0f}", f"{time.process_time() - start:.1f}"
        row(language, right, seconds[0], f"{cost.megabytes / 1024:.2f}", seconds[1])


def ensemble(folder, *languages):
    row("language", "affix", "edit", "gru", "transformer", "edit + gru", "all three")
    for language in languages or LANGUAGES:
        train, dev, test = splits(language)
        edit = ws.EditTransducer().fit(train)
        gru, other = (ws.load(Path(folder, f"{language}.{n}.wug")) for n in ("gru", "transformer"))
        models = [ws.AffixTransducer().fit(train), edit, gru, other]
        models += [ws.ensemble([edit, gru], dev), ws.ensemble([edit, gru, other], dev)]
        row(language, *(accuracy(model, test) for model in models))


def yoyodyne(python, architecture, seconds):
    """Its learning curve on Hebrew, given the same letters and features as ours."""
    with tempfile.TemporaryDirectory() as folder:
        for name, table in zip(("train", "dev"), splits("heb"), strict=False):
            table = table.assign(
                lemma=table.lemma.map(decompose),
                tags=[";".join(ws.data.parse_tags(tags).features) for tags in table.tags],
                form=table.form.map(decompose),
            )
            ws.data.write_tsv(table[["lemma", "tags", "form"]], Path(folder, f"{name}.tsv"), False)
        script = Path(__file__).with_name("yoyodyne_peer.py")
        subprocess.run([python, "-W", "ignore", script, folder, architecture, seconds], check=True)


def curve():
    """Our learning curve on Hebrew."""
    train, dev, _ = splits("heb")
    start = time.process_time()
    model = ws.GruInflector().fit(train, dev)
    history = model.history()
    # The history's clock starts after the data has been encoded.
    print(
        history.assign(
            seconds=history.seconds + time.process_time() - start - history.seconds.max()
        )
    )


if __name__ == "__main__":
    commands = {"fit": fit, "ensemble": ensemble, "yoyodyne": yoyodyne, "curve": curve}
    commands[sys.argv[1]](*sys.argv[2:])
