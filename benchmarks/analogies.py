"""The speed of analogies: `python benchmarks/analogies.py`. Accuracy is `sweeps/analogies.toml`.

Each question comes from another test analogy, in each of the eight forms in turn.
"""

import time
from statistics import median

from common import show

import wugsmith as ws


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


rows = {}
for language in ("arabic", "finnish", "georgian", "german", "navajo"):
    train = ws.data.load("sigmorphon2016", language, "train")
    test = ws.data.load_analogies("sigmorphon2016", language, "test", trivial=False)
    forms = ws.eval.analogy.forms_of(test.sample(2008))
    asked = forms[forms.index % 8 == forms.analogy % 8].drop_duplicates(list("abc"))
    loads = [seconds(ws.data.load_analogies, "sigmorphon2016", language) for _ in range(5)]
    rows[language] = row = {"read and built, ms": 1000 * median(loads)}
    for name, model in (("untrained", None), ("with a model", ws.EditTransducer().fit(train))):
        solver = ws.AnalogySolver(model)
        solver.predict(asked[:8])  # The first backward question trains a lemmatiser.
        row[f"{name}, a second"] = len(asked[8:]) / seconds(solver.predict, asked[8:])
show(rows, digits=0, mean=True)
