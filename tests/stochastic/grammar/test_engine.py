"""Lattice sums against enumeration, and gradients against finite differences."""

import itertools
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime

from wugsmith import InputError
from wugsmith.stochastic.grammar import (
    Change,
    Delete,
    Dep,
    Gen,
    HarmonicSerialism,
    Ident,
    Insert,
    Inventory,
    Markedness,
    Max,
    OrderedRules,
    Parallel,
    Rule,
    Stratal,
    TwoLevel,
)
from wugsmith.stochastic.grammar.effects import Effects
from wugsmith.stochastic.grammar.estimation import curvature
from wugsmith.stochastic.grammar.objective import Objective

INVENTORY = Inventory("t d a i")
GEN = Gen(INVENTORY, Change("voi"), Delete("C"), Insert("i"))
NARROW = Gen(INVENTORY, Change("voi"), Delete("C"))
CONSTRAINTS = [
    Markedness("C C"),
    Markedness("d #"),
    Markedness("a C0 i"),
    Max(),
    Max("C", "_ V"),
    Dep(),
    Ident("voi"),
    Ident("voi", context="# _"),
    TwoLevel("/d/ C>t"),
]
OPTIONS = {"t": ["t", "d", ""], "d": ["d", "t", ""], "a": ["a"], "i": ["i"], "": ["", "i"]}


def violations(inputs, outputs):
    """The same constraints, counted without machines."""
    form, pairs = "".join(outputs), list(zip(inputs, outputs, strict=True))
    before = ["".join(outputs[:i]) for i in range(len(pairs))]
    after = ["".join(outputs[i + 1 :]) for i in range(len(pairs))]
    deleted = [bool(a) and not b for a, b in pairs]
    changed = [bool(a and b) and a != b for a, b in pairs]
    real = [pair for pair in pairs if pair[0]]
    return [
        len(re.findall("(?=[td][td])", form)),
        form.endswith("d"),
        len(re.findall("a[td]*i", form)),
        sum(deleted),
        sum(gone and rest[:1] in ("a", "i") for gone, rest in zip(deleted, after, strict=True)),
        sum(bool(b) and not a for a, b in pairs),
        sum(changed),
        sum(differs and not start for differs, start in zip(changed, before, strict=True)),
        sum(a == "d" and b == "t" for (a, _), (_, b) in itertools.pairwise(real)),
    ]


def enumerated(word, weights, inserts=False, changes=np.inf):
    inputs = ["", *itertools.chain(*((s, "") for s in word))] if inserts else list(word)
    scores = Counter()
    for outputs in itertools.product(*map(OPTIONS.get, inputs)):
        if sum(a != b for a, b in zip(inputs, outputs, strict=True)) <= changes:
            scores["".join(outputs)] += np.exp(-np.dot(violations(inputs, outputs), weights))
    return {form: score / scores.total() for form, score in scores.items()}


def predicted(fit, word):
    return dict(fit.candidates(word, 1000).to_numpy())


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.fixture(scope="module")
def parallel():
    return Parallel(GEN, CONSTRAINTS)


def test_parallel(parallel, rng):
    word, weights = "".join(rng.choice(list("tdda"), 4)), rng.uniform(0, 2, len(CONSTRAINTS))
    expected, fit = enumerated(word, weights, inserts=True), parallel.with_weights(weights)
    assert predicted(fit, word) == pytest.approx(expected)
    # One form at a time is summed over the lattice, with no listing.
    fit = Parallel(GEN, CONSTRAINTS).with_weights(weights)
    for form in rng.choice(list(expected), 5):
        assert np.exp(fit.log_probabilities([(word, form)])) == pytest.approx(expected[form])


def test_stratal(rng):
    first, second = rng.uniform(0, 2, (2, len(CONSTRAINTS)))
    expected = Counter()
    for middle, p in enumerated("dtad", first).items():
        expected.update({form: p * q for form, q in enumerated(middle, second, True).items()})
    grammar = Stratal({"stem": NARROW, "word": GEN}, CONSTRAINTS)
    fit = grammar.with_weights([*first, *second])
    assert np.exp(fit.log_probabilities([("dtad", "tadi")])) == pytest.approx(expected["tadi"])
    assert predicted(fit, "dtad") == pytest.approx(expected)


def test_serial_with_cycles(rng):
    weights = rng.uniform(0, 1, len(CONSTRAINTS))
    steps, walking, stopped = {}, {"dtad": 1.0}, Counter()
    while sum(walking.values()) > 1e-12:
        following = Counter()
        for word, p in walking.items():
            if word not in steps:
                steps[word] = enumerated(word, weights, changes=1)
            for form, q in steps[word].items():
                (stopped if form == word else following)[form] += p * q
        walking = following
    fit = HarmonicSerialism(NARROW, CONSTRAINTS).with_weights(weights)
    assert predicted(fit, "dtad") == pytest.approx(stopped)


def test_a_lattice_too_large_to_list(parallel):
    weights = [2, 1, 0.5, 3, 1, 3, 2, 1, 0.3]
    fit, expected = parallel.with_weights(weights), enumerated("dtadt", weights, inserts=True)
    best = sorted(expected.values(), reverse=True)[:5]
    assert fit.candidates("dtadt", 5)["probability"].tolist() == pytest.approx(best)
    form = max(expected, key=expected.get)
    assert fit.derivations("dtadt", form)["probability"].sum() == pytest.approx(best[0])
    assert fit.sample("dtadt", 4000).count(form) / 4000 == pytest.approx(best[0], abs=0.03)
    assert fit.sample("dtadt", 9, seed=1) == fit.sample("dtadt", 9, seed=1)
    tableau = fit.tableau("dtadt", k=3)
    assert tableau["harmony"].tolist() == pytest.approx(-tableau.iloc[:, :-2] @ weights)


RULES = [Rule("d -> t / _ #"), Rule("t -> ∅ / C _"), Rule("∅ -> i / C _ C")]
GRAMMARS = {
    "parallel": lambda: Parallel(GEN, CONSTRAINTS),
    "stratal": lambda: Stratal(NARROW, CONSTRAINTS[:4]),
    "serial": lambda: HarmonicSerialism(NARROW, CONSTRAINTS),
    "mixture": lambda: OrderedRules(INVENTORY, {"one": RULES, "other": RULES[::-1]}),
}


@pytest.mark.parametrize("name", GRAMMARS)
@pytest.mark.parametrize("has_effects", [False, True])
def test_gradients(name, has_effects):
    grammar, rng = GRAMMARS[name](), np.random.default_rng(0)
    items = pd.DataFrame({"input": ["datd", "atd", "tad"] * 4, "speaker": list("xyzw") * 3})
    items["size"] = rng.normal(size=len(items))
    table = grammar.with_weights(np.ones(len(grammar.names))).simulate(items)
    a, b, c, *_ = grammar.names
    terms = ({"size": [a]}, {"speaker": [(a, b), c], "input": [b]}) if has_effects else ({}, {})
    objective = Objective(grammar.chain, Effects(grammar.names, *terms, has_effects), table)
    x = rng.uniform(0.2, 1, objective.size)
    expected = approx_fprime(x, lambda x: objective(x)[0], 1e-7)
    assert objective(x)[1] == pytest.approx(expected, abs=1e-4)


def test_curvature_profiles_out_the_groups():
    grammar = Parallel(NARROW, CONSTRAINTS[:4])
    items = pd.DataFrame({"input": ["datd", "atd", "tad"] * 8, "speaker": list("xyzw") * 6})
    table = grammar.with_weights([1, 1, 1, 1]).simulate(items)
    effects = Effects(grammar.names, {}, {"speaker": ["Max", "*C C"]}, False)
    objective = Objective(grammar.chain, effects, table)
    x = objective.pack(np.full(effects.size, 0.5), objective.unseen())
    full, k = approx_fprime(x, lambda x: objective(x)[1], 1e-6), effects.size
    expected = full[:k, :k] - full[:k, k:] @ np.linalg.solve(full[k:, k:], full[k:, :k])
    assert curvature(objective, x) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("name", GRAMMARS)
def test_samples_and_derivations_match_the_probabilities(name):
    grammar = GRAMMARS[name]()
    fit = grammar.with_weights(np.full(len(grammar.names), 1.5))
    expected, drawn = predicted(fit, "atd"), Counter(fit.sample("atd", 5000))
    assert sum(expected.values()) == pytest.approx(1)
    assert {form: drawn[form] / 5000 for form in expected} == pytest.approx(expected, abs=0.025)
    derivations = fit.derivations("atd", "at", k=300)["probability"]
    assert derivations.is_monotonic_decreasing
    assert derivations.sum() == pytest.approx(expected["at"], rel=1e-3)


def test_hidden_structure_is_summed_out():
    inventory = Inventory("t a", hidden=".")
    grammar = Parallel(
        Gen(inventory, Insert(".", "[] _ []"), Delete("t")), [Markedness("C ."), Max()]
    )
    fit = grammar.with_weights([1, 50])
    assert predicted(fit, "ata")["ata"] == pytest.approx(1)
    assert fit.derivations("ata", "ata")["probability"].tolist() == pytest.approx(
        np.array([1, 1, np.exp(-1), np.exp(-1)]) / (2 + 2 * np.exp(-1))
    )


def test_limits_name_the_input():
    with pytest.raises(InputError, match="derivations of 'tadatadatada' are past the limit"):
        HarmonicSerialism(GEN, [Max()]).fit([("tadatadatada", "ta")])
    with pytest.raises(InputError, match=r"'tadatadatada' has .* candidates, past the limit"):
        Stratal(GEN, [Max()]).fit([("tadatadatada", "ta")])
