"""Train on AGRR-2019's development file, and score its test file, through the command line.

    python benchmarks/gapping.py FOLDER ENCODER [--spans-only]

A sixth of the file picks the epoch. Without `--spans-only`, the sentences of RuSentEval that
have only a class are learned from too. The model and its predictions stay in FOLDER.
"""

import sys
from pathlib import Path

from common import cases, command, show

import wugsmith as ws

folder, encoder = Path(sys.argv[1]), sys.argv[2]
folder.mkdir(exist_ok=True)
train, dev, model, found = (folder / name for name in ("train", "dev", "model.wug", "predicted"))
sentences, test = ws.data.load("agrr2019", "rus", "dev"), ws.data.fetch("agrr2019", "rus", "test")
ws.data.write_tsv(sentences[::6], dev)
ws.data.write_tsv(sentences.drop(sentences.index[::6]), train)
more = [] if "--spans-only" in sys.argv else [cases() / "gapping/train_subset_binary_only.tsv"]

fit = command("gapping", "fit", train, *more, "--dev", dev, "--encoder", encoder, "-o", model)
predict = command("gapping", "predict", model, test, out=found)
scores = ws.eval.gapping.score(ws.data.read_gapping(test), ws.data.read_gapping(found)).summary()
row = {
    name: "{:.3f} ({:.3f}–{:.3f})".format(*(scores[f"{name}_{n}"] for n in ("f1", "low", "high")))
    for name in ("binary", "resolution", "full")
}
row |= {"fit, min": fit.seconds / 60, "CPU min": fit.cpu_seconds / 60, "GB": fit.megabytes / 1024}
show({encoder: row | {"sentences a second": scores["n"] / predict.seconds}})
