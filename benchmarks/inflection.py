"""Print the inflection tables of the docs: `python benchmarks/inflection.py SECTION...`.

The sections are 2023, 2022, 2019, 2017, best (the edit transducer's best form on 2023),
reinflection, curve, speed and scale. All but the last two score the test sets. `2023:fin:tur`
runs just those languages, and `2022:small` or `2017:low` just that size.
"""

import json
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from common import command, show
from matplotlib.figure import Figure

import wugsmith as ws
from wugsmith.data.catalogue import dataset

IMAGES = Path(__file__).parent.parent / "docs" / "images"
MODELS = {"edit": ws.EditTransducer, "affix": ws.AffixTransducer}
SIX = ["ara", "hun", "kat", "krl", "non", "tur"]
TIMED = ["deu", "fin", "heb", "nav", "tur"]


def accuracy(model, test):
    return 100 * ws.eval.score(test, model.predict(test)).accuracy


def task_2023(*languages):
    """Through the command line."""
    rows = {}
    for language in languages or dataset("sigmorphon2023").files:
        train, test = (ws.data.fetch("sigmorphon2023", language, s) for s in ("train", "test"))
        rows[language] = row = {}
        for model in MODELS:
            memory = command("inflect", "fit", train, "-o", "model", "--model", model).megabytes
            command("inflect", "predict", "model", test, "-k", 10, out="top10")
            command("inflect", "score", test, "top10", "--json", out="scores")
            scores = json.loads(Path("scores").read_text())
            row[model] = 100 * scores["accuracy"]
            row[f"{model}, top 10"] = 100 * scores["top_k_accuracy"]
            if model == "edit":
                row["calibration error, %"] = 100 * scores["calibration_error"]
                row["peak MB"], row["file MB"] = memory, Path("model").stat().st_size / 1e6
    show(rows, mean=True)


def best(*languages):
    rows = {}
    for language in languages or dataset("sigmorphon2023").files:
        train, test = (ws.data.load("sigmorphon2023", language, s) for s in ("train", "test"))
        rows[language] = {"edit": accuracy(ws.EditTransducer().fit(train), test)}
    show(rows, digits=2, mean=True)


def task_2017(*sizes):
    rows = {language: {} for language in dataset("sigmorphon2017").files}
    for language, row in rows.items():
        test = ws.data.load("sigmorphon2017", language, "test")
        for size in sizes or ("low", "medium"):
            train = ws.data.load("sigmorphon2017", language, f"train-{size}")
            row[size] = accuracy(ws.EditTransducer().fit(train), test)
    show(rows, digits=2, mean=True)


def reinflection(*languages):
    """Task 3 of 2016, in which the source has no tags."""
    rows = {}
    for language in languages or ("arabic", "german", "navajo", "turkish"):
        splits = ("train", "task3-train", "task3-test")
        lemmas, pairs, test = (ws.data.load("sigmorphon2016", language, s) for s in splits)
        model = ws.Reinflector().fit([lemmas, pairs.rename(columns={"lemma": "source"})])
        rows[language] = {"task 3": accuracy(model, test)}
    show(rows, mean=True)


def task_2022(*sizes):
    rows = {language: {} for language in SIX}
    for language, row in rows.items():
        test = ws.data.load("sigmorphon2022", language, "test")
        for size in sizes or ("small", "large"):
            train = ws.data.load("sigmorphon2022", language, f"train-{size}")
            scores = ws.eval.score(test, ws.EditTransducer().fit(train).predict(test), train)
            row[size] = 100 * scores.accuracy
            if size == "small":
                for lemma, tags, _, right, *_ in scores.by("seen_lemma", "seen_tags").to_numpy():
                    row[f"{'old' if lemma else 'new'} lemma, {'old' if tags else 'new'} tags"] = (
                        100 * right
                    )
    show(rows, mean=True)


def task_2019():
    rows, splits = {}, ("train", "dev", "transfer", "test")
    for pair in dataset("sigmorphon2019").files:
        train, dev, transfer, test = (ws.data.load("sigmorphon2019", pair, s) for s in splits)
        model = ws.EditTransducer().fit(train, dev, transfer)
        rows[pair] = {
            "100 rows alone": accuracy(ws.EditTransducer().fit(train), test),
            "with dev and transfer": accuracy(model, test),
            **{
                f"% that kept {kind}": 100 * (kind in model.extras)
                for kind in ("transfer", "synthetic")
            },
        }
    show({f"mean of {len(rows)} pairs": pd.DataFrame(rows).mean(axis=1)})


def curve():
    rows = {}
    for size in (50, 100, 300, 1000, 3000, 10_000):
        scores = {name: [] for name in MODELS}
        for language in TIMED:
            train, test = (ws.data.load("sigmorphon2023", language, s) for s in ("train", "test"))
            sample = train.sample(frac=1, random_state=0).head(size)
            for name, model in MODELS.items():
                scores[name].append(accuracy(model().fit(sample), test))
        rows[size] = {name: np.mean(values) for name, values in scores.items()}
    show(rows)
    figure = Figure(figsize=(5, 3.2), layout="constrained")
    axes = pd.DataFrame(rows).T.plot(ax=figure.subplots(), marker="o", logx=True, ylim=(0, 100))
    axes.set(xlabel="training rows", ylabel="accuracy on new lemmas, %")
    axes.set_xticks(list(rows), [f"{size:,}" for size in rows])
    figure.savefig(IMAGES / "learning_curve.png", dpi=130)


def seconds(work, *arguments):
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def speed():
    """Wall seconds, with the kernels compiled."""
    rows = {}
    for name, model in MODELS.items():
        times = []
        model().fit([("a", "N", "ab")]).predict([("a", "N")])
        for language, small in zip(TIMED, SIX, strict=False):
            train, dev = (ws.data.load("sigmorphon2023", language, s) for s in ("train", "dev"))
            files = [ws.data.fetch("sigmorphon2023", language, s) for s in ("train", "dev")]
            ws.data.write_tsv(dev[:1], "one")
            fitting, fitted = seconds(model().fit, train)
            thin = ws.data.load("sigmorphon2022", small, "train-small")
            times.append(
                {
                    "`fit`, 700 rows": seconds(model().fit, thin)[0],
                    "`fit`, 10,000 rows": fitting,
                    "`predict`, 1,000 rows": seconds(fitted.predict, dev)[0],
                    "`predict`, 1,000 rows, k = 10": seconds(fitted.predict, dev, 10)[0],
                    "`inflect fit`, 10,000 rows": command(
                        "inflect", "fit", files[0], "-o", "m", "--model", name
                    )[0],
                    "`inflect predict`, 1,000 rows": command("inflect", "predict", "m", files[1])[
                        0
                    ],
                    "`inflect predict`, one row": command("inflect", "predict", "m", "one")[0],
                    "`wugsmith --help`": command("--help")[0],
                }
            )
        rows[name] = pd.DataFrame(times).mean()
    show(pd.DataFrame(rows).T.to_dict(), digits=2)


def scale():
    """Ten languages pooled, each with a tag of its own."""
    languages = ["afb", "bel", "deu", "fin", "fra", "hun", "ita", "rus", "spa", "tur"]
    tables = [ws.data.load("sigmorphon2023", language, "train") for language in languages]
    pooled = pd.concat(
        t.assign(tags=t.tags + f";{n.upper()}") for n, t in zip(languages, tables, strict=True)
    )
    rows = {}
    for size in (10_000, 100_000):
        ws.data.write_tsv(pooled.sample(size, random_state=0), "pooled")
        costs = command("inflect", "fit", "pooled", "-o", "model")
        rows[f"{size:,} rows"] = dict(zip(["wall s", "CPU s", "peak MB"], costs[:3], strict=True))
    show(rows)


SECTIONS = {"2023": task_2023, "2022": task_2022, "2019": task_2019, "2017": task_2017}
SECTIONS |= {section.__name__: section for section in (best, reinflection, curve, speed, scale)}

if __name__ == "__main__":
    if "WUGSMITH_DATA" in os.environ:
        os.environ["WUGSMITH_DATA"] = str(Path(os.environ["WUGSMITH_DATA"]).resolve())
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for section in sys.argv[1:] or SECTIONS:
            name, *languages = section.split(":")
            SECTIONS[name](*languages)
