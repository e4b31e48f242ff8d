"""The affix transducer on the test sets of 2023: `python benchmarks/affix.py [OTHER_RELEASE]`.

With the folder of another release, it also times both as whole commands, turn and turn about.
"""

import os
import sys
import tempfile
from pathlib import Path

from common import command, show

import wugsmith as ws
from wugsmith.data.catalogue import dataset

TIMED = ["deu", "fin", "heb", "nav", "tur"]


def calibration():
    rows = {}
    for language in dataset("sigmorphon2023").files:
        train, test = (ws.data.load("sigmorphon2023", language, s) for s in ("train", "test"))
        scores = ws.eval.score(test, ws.AffixTransducer().fit(train).predict(test))
        rows[language] = {"accuracy": scores.accuracy, "calibration": scores.calibration_error}
    show(rows, digits=3, mean=True)


def fit_and_predict(language, folder):
    train, test = (ws.data.fetch("sigmorphon2023", language, s) for s in ("train", "test"))
    fit = command("inflect", "fit", train, "-o", "model", "--model", "affix", PYTHONPATH=folder)
    predict = command("inflect", "predict", "model", test, PYTHONPATH=folder)
    return fit.cpu_seconds + predict.cpu_seconds, Path("model").stat().st_size / 1e6


def speed(other):
    here, rows = str(Path(ws.__file__).parent.parent), {}
    for folder in (here, other):
        fit_and_predict(TIMED[0], folder)  # So that both have compiled their loops.
    for language in TIMED:
        (seconds, size), (before, old_size) = (fit_and_predict(language, f) for f in (here, other))
        rows[language] = {
            "CPU s": seconds,
            "the other's": before,
            "times as fast": before / seconds,
            "file MB": size,
            "the other's MB": old_size,
        }
    show(rows, digits=2, mean=True)


if __name__ == "__main__":
    releases = [str(Path(folder).resolve()) for folder in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for release in releases:
            speed(release)
        calibration()
