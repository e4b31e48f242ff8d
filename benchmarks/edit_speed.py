"""Time the edit transducer beside another release: `python benchmarks/edit_speed.py OTHER`.

OTHER is a folder that holds the other release's package `wugsmith`. Languages of 2023 may follow.
Times are those of whole commands, summed over the languages, on their development sets. The first
table has CPU seconds, and the second seconds on the clock.
"""

import os
import sys
import tempfile
from collections import defaultdict
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
from common import command, show

import wugsmith as ws

LANGUAGES = ["deu", "fin", "heb", "nav", "tur"]
N_ANALYSED, N_ANALOGIES = 300, 300


def write_inputs(language):
    """Files without headings, which every release reads."""
    train, dev = (ws.data.load("sigmorphon2023", language, s) for s in ("train", "dev"))
    pairs = dev.merge(train.drop_duplicates("tags"), on="tags", suffixes=("", "_known"))
    tables = {
        "few": train[:100],
        "some": train.sample(1000, random_state=0),
        "train": train,
        "dev": dev,
        "forms": dev[["form"]][:N_ANALYSED],
        "analogies": pairs[["lemma_known", "form_known", "lemma"]][:N_ANALOGIES],
    }
    for name, table in tables.items():
        lines = ["\t".join(cells) + "\n" for cells in table.to_numpy()]
        Path(name).write_text("".join(lines), encoding="utf-8")


def seconds(release, *arguments):
    """Each release has its own compiled code, and has none at first."""
    cache = str(Path(f"compiled-{release.name}").resolve())
    cost = command(*arguments, PYTHONPATH=str(release), NUMBA_CACHE_DIR=cache)
    return np.array([cost.cpu_seconds, cost.seconds])


def first_run(release):
    fitting = seconds(release, "inflect", "fit", "few", "-o", "model")
    return {"first run, 100 rows": fitting + seconds(release, "inflect", "predict", "model", "few")}


def jobs(release):
    small = seconds(release, "inflect", "fit", "some", "-o", "model")
    fitting = seconds(release, "inflect", "fit", "train", "-o", "model")
    affix = seconds(release, "inflect", "fit", "train", "-o", "affix", "--model", "affix")
    return {
        "affix: fit, then predict": affix + seconds(release, "inflect", "predict", "affix", "dev"),
        "fit, then predict": fitting + seconds(release, "inflect", "predict", "model", "dev"),
        "fit of 1,000 rows": small,
        "lists of ten": seconds(release, "inflect", "predict", "model", "dev", "-k", 10),
        "analysis": seconds(release, "inflect", "analyze", "model", "forms"),
        "analogies": seconds(release, "analogy", "solve", "analogies", "--model", "model"),
        "model file, MB": np.full(2, Path("model").stat().st_size / 1e6),
    }


if __name__ == "__main__":
    other, *languages = sys.argv[1:]
    releases = {"other": Path(other).resolve(), "this": Path(__file__).resolve().parent.parent}
    if "WUGSMITH_DATA" in os.environ:
        os.environ["WUGSMITH_DATA"] = str(Path(os.environ["WUGSMITH_DATA"]).resolve())
    costs = {name: [] for name in releases}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for number, language in enumerate(languages or LANGUAGES):
            write_inputs(language)
            for name, release in releases.items():
                if number == 0:
                    costs[name].append(first_run(release))
                    jobs(release)  # Compiles the rest.
                costs[name].append(jobs(release))
    for clock in range(2):
        sums = {name: defaultdict(float) for name in releases}
        for name, own in costs.items():
            for job, both in chain.from_iterable(map(dict.items, own)):
                sums[name][job] += both[clock]
        table = pd.DataFrame(sums)
        show(table.assign(ratio=table.other / table.this).T.to_dict(), digits=2)
