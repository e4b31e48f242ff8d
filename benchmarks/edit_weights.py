"""Fit the edit transducer's weights for whole words: `python benchmarks/edit_weights.py`.

It prints the table in `wugsmith/stochastic/inflection/edit/blend.py`. Only development sets are
read. All languages share the weights, which make the right forms likeliest among the shortlists.
"""

import numpy as np
from common import show

import wugsmith as ws
from wugsmith.data.catalogue import dataset
from wugsmith.stochastic.choice import fit_choice
from wugsmith.stochastic.inflection.cells import read_examples
from wugsmith.stochastic.inflection.edit.evidence import WordEvidence

MOST_ROWS = 1000  # Of each development set.
PENALTY = 10.0
OF_2017 = list(dataset("sigmorphon2017").files)
OF_2022 = ["ara", "hun", "kat", "krl", "non", "tur"]
OF_2023 = list(dataset("sigmorphon2023").files)
# For each of `blend.SIZES`: data sets, their languages, and the splits to learn from.
SETS = {
    "100 rows": [("sigmorphon2017", OF_2017, "train-low")],
    "1,000 rows": [
        ("sigmorphon2017", OF_2017, "train-medium"),
        ("sigmorphon2022", OF_2022, "train-small"),
    ],
    "10,000 rows": [("sigmorphon2023", OF_2023, "train")],
}


def shortlists(train, dev):
    """For each row of `dev`: the evidence of shape (form, field), and which form is right."""
    transducer = ws.EditTransducer().fit(train)._transducer
    examples = read_examples(dev[:: 1 + (len(dev) - 1) // MOST_ROWS])
    written = transducer.notation.write_examples(examples)
    for weighed in transducer.weigh([cell for cell, _ in examples], 1, {}):
        evidence = np.array(weighed.evidence, float).T
        for cell in np.unique(weighed.cells):
            own = np.flatnonzero(weighed.cells == cell)
            _, right = written[cell]
            yield evidence[own], np.array([weighed.forms[n] == right for n in own])


def fit_weights(lists):
    evidence, wanted = zip(*[(own, right) for own, right in lists if right.any()], strict=True)
    return fit_choice(evidence, wanted, np.zeros(len(WordEvidence._fields)), PENALTY)


if __name__ == "__main__":
    table = {field: {} for field in [*WordEvidence._fields, "accuracy, %"]}
    for size, sets in SETS.items():
        lists = []
        for name, languages, split in sets:
            for language in languages:
                lists += shortlists(*(ws.data.load(name, language, s) for s in (split, "dev")))
        weights = fit_weights(lists)
        accuracy = 100 * np.mean([right[np.argmax(own @ weights)] for own, right in lists])
        for row, value in zip(table.values(), [*weights, accuracy], strict=True):
            row[size] = value
    show(table, digits=2)
