"""Fit the analogy solver: `python benchmarks/analogy_weights.py costs detection untrained`.

`costs` prints the untrained solver's costs, and `detection` rewrites the detector's weights.
Both use training files of SIGMORPHON 2019, without the languages that the docs report on.
`untrained` rewrites the weights that are used without a model, and follows `detection`.
It adds the training files of the languages that the docs report on.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit

import wugsmith as ws
from wugsmith.data.analogies.files import analogy_rows
from wugsmith.data.analogies.permutations import is_trivial
from wugsmith.data.inflection.spelling import compose
from wugsmith.stochastic.analogy import affixes, detection
from wugsmith.stochastic.analogy.formal import FormalSolver
from wugsmith.stochastic.analogy.lattice import Costs
from wugsmith.stochastic.analogy.relations import Relations
from wugsmith.stochastic.inflection.cells import letters_of

LANGUAGES = "bashkir czech danish dutch english estonian greek hebrew irish italian".split()  # noqa: SIM905
LANGUAGES += ["basque", "latin", "persian", "polish", "sanskrit", "sorani", "swahili", "zulu"]
REPORTED = ["arabic", "finnish", "georgian", "german", "hungarian", "japanese", "maltese"]
REPORTED += ["navajo", "russian", "spanish", "turkish"]
WEIGHTS = Path(detection.__file__).with_suffix(".json")


def rows(language):
    return analogy_rows("sigmorphon2019", language, "train-high")


def words(table):
    return list(zip(*(letters_of(table[name]) for name in "abcd"), strict=True))


def costs():
    """By likelihood. An answer that is out of reach counts as one of 1 in 20."""
    drawn = pd.concat(ws.data.Analogies(rows(own), trivial=False).sample(40) for own in LANGUAGES)
    forms = [form for a, b, c, d in words(drawn) for form in ((a, b, c, d), (b, a, d, c))]

    def loss(values):
        found = FormalSolver(Costs(*values)).solve([form[:3] for form in forms], 4)
        right = [own.get(form[3], 0) for own, form in zip(found, forms, strict=True)]
        return -np.log(np.add(right, 0.05)).mean()

    best = minimize(loss, Costs(), method="L-BFGS-B", options={"maxiter": 14, "eps": 0.05})
    print(Costs(*best.x.round(1).tolist()), best.fun)


def examples(table, rng):
    """Valid forms weigh as much as the rest: invalid forms, and D taken from the wrong row."""
    weighted = []
    forms, paradigms = table.form.to_numpy(), table.groupby("lemma").indices
    for a, b, c, d in words(ws.data.Analogies(table, trivial=False).sample(400)):
        invalid = ws.data.invalid_forms((a, b, c, d))
        invalid = [invalid[n] for n in rng.choice(len(invalid), 3)] if invalid else []
        siblings = forms[paradigms.get(compose(c), slice(None))]
        wrong = letters_of([rng.choice(forms), rng.choice(siblings)])
        weighted += [((a, b, c, d), 1, 1.0), *((form, 0, 0.3) for form in invalid)]
        weighted += [((a, b, c, other), 0, 0.05) for other in wrong if other != d]
    return [example for example in weighted if not is_trivial(example[0])]


def unrelated(table, rng):
    """Four words at random are no analogy. They are cut short, as short words agree by chance."""
    drawn = [letters_of(four.tolist()) for four in rng.choice(table.form.to_numpy(), (100, 4))]
    longest = rng.integers(1, 8, len(drawn))
    cut = [tuple(word[:n] for word in four) for four, n in zip(drawn, longest, strict=True)]
    return [(four, 0, 0.3) for four in cut if len(set(four)) == len(four)]


def logistic(cues, labels, weights, steps=15_000):
    def loss(w):
        logits = cues @ w
        value = weights @ (np.logaddexp(0, logits) - labels * logits) + 0.25 * w @ w
        return value, cues.T @ (weights * (expit(logits) - labels)) + 0.5 * w

    start = np.zeros(cues.shape[1])
    return minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": steps}).x.round(3)


def detector():
    rng = np.random.default_rng(0)
    splits = [ws.data.split_by_pair(rows(language), 0, 0.3) for language in LANGUAGES]
    drawn = [examples(test, rng) for _, _, test in splits]
    quadruples = [[example[0] for example in own] for own in drawn]
    labels, weights = np.array([example[1:] for own in drawn for example in own]).T
    cues = list(map(detection.letter_cues, quadruples))
    letters = logistic(np.vstack(cues), labels, weights)
    informed = [
        detection.model_cues(own, Relations(ws.EditTransducer().fit(train)), of_letters @ letters)
        for own, of_letters, (train, _, _) in zip(quadruples, cues, splits, strict=True)
    ]
    model = logistic(np.vstack(informed), labels, weights)
    save(letters=letters.tolist(), model=model.tolist())


def untrained():
    """Near misses are refused by rule, so they are left out."""
    rng = np.random.default_rng(0)
    tables = [*map(rows, LANGUAGES)]
    tables += [analogy_rows("sigmorphon2016", language, "train") for language in REPORTED]
    drawn = [own for table in tables for own in examples(table, rng) + unrelated(table, rng)]
    drawn = [example for example in drawn if not affixes.is_near_miss(example[0])]
    quadruples, labels, weights = zip(*drawn, strict=True)
    of_letters = detection.letter_cues(quadruples) @ json.loads(WEIGHTS.read_text())["letters"]
    cues = detection.untrained_cues(quadruples, of_letters)
    save(untrained=logistic(cues, np.array(labels), np.array(weights), steps=150).tolist())


def save(**weights):
    WEIGHTS.write_text(json.dumps(json.loads(WEIGHTS.read_text()) | weights) + "\n")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        {"costs": costs, "detection": detector, "untrained": untrained}[name]()
