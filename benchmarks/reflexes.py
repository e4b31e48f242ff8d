"""Print the table of reflex prediction in docs/results.md: `proto fill` on SIGTYP 2022.

    python benchmarks/reflexes.py [test|dev]

`dev` is for tuning. It never opens the test files: like the task, it holds out a tenth of the
training sets from among the fullest, three times over, and hides each of their words in turn.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from common import command, show
from rapidfuzz.distance import Levenshtein

import wugsmith as ws
from wugsmith.data.catalogue import dataset

FOLDS = 3


def task_distance(first, second):
    """The mismatched columns of a Needleman-Wunsch alignment: a match scores 1, all else -1.

    Of equally good steps, LingPy takes a gap in the second word, then one in the first.
    """
    row = [(-j, j) for j in range(len(second) + 1)]  # Each cell is a score and its mismatches.
    for i, a in enumerate(first, 1):
        above, row = row, [(-i, i)]
        for j, b in enumerate(second, 1):
            steps = [(above[j], True), (row[j - 1], True), (above[j - 1], a != b)]
            cells = [(score + 1 - 2 * wrong, count + wrong) for (score, count), wrong in steps]
            row.append(max(cells, key=lambda cell: cell[0]))
    return row[-1][1]


def read(path):
    return pd.read_csv(path, sep="\t", na_filter=False, dtype=str, index_col=0)


def measure(train, test, solutions, folder):
    """Means over the words of each language, and then over languages, as in the task."""
    cost = command("proto", "fill", train, test, out=folder / "filled.tsv")
    filled, asked = read(folder / "filled.tsv"), read(test) == "?"
    words = pd.DataFrame(
        {
            "language": language,
            "edit distance": task_distance(guess.split(), right.split()),
            "Levenshtein": Levenshtein.distance(guess.split(), right.split()),
            "accuracy": guess == right,
        }
        for language in asked
        for guess, right in zip(
            filled[language][asked[language]], solutions[language][asked[language]], strict=True
        )
    )
    return words.groupby("language").mean().mean().to_dict() | {"CPU s": cost.cpu_seconds}


def test(family, folder):
    train, asked, solutions = (
        ws.data.fetch("sigtyp2022", family, split) for split in ("train", "test", "solutions")
    )
    return measure(train, asked, read(solutions), folder)


def dev(family, folder):
    sets = read(ws.data.fetch("sigtyp2022", family, "train")).sample(frac=1, random_state=0)
    fullest = sets.index[np.argsort(-(sets != "").sum(axis=1).to_numpy(), kind="stable")]
    results = []
    for fold in range(FOLDS):
        held = sets.loc[fullest[fold::FOLDS][: len(sets) // 10]]
        sets.drop(held.index).to_csv(folder / "train.tsv", sep="\t")
        parts = {language: held[held[language] != ""] for language in held}
        asked = pd.concat(part.assign(**{language: "?"}) for language, part in parts.items())
        asked.to_csv(folder / "test.tsv", sep="\t")
        solutions = pd.concat(parts.values())
        results.append(measure(folder / "train.tsv", folder / "test.tsv", solutions, folder))
    return pd.DataFrame(results).mean()


if __name__ == "__main__":
    run = {"test": test, "dev": dev}[sys.argv[1] if sys.argv[1:] else "test"]
    families = list(dataset("sigtyp2022").files)
    with TemporaryDirectory() as scratch:
        small = ws.data.fetch("sigtyp2022", "davletshinaztecan", "train")
        command("proto", "fill", small, "--all")  # Compile the kernels.
        show({family: run(family, Path(scratch)) for family in families}, digits=3, mean=True)
