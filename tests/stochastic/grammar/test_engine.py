"""Lattice sums against enumeration, and gradients against finite differences."""

import itertools
import re
from collections import Counter
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from scipy.special import logsumexp, softmax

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
from wugsmith.stochastic.grammar.engine import network
from wugsmith.stochastic.grammar.engine.reach import Focus
from wugsmith.stochastic.grammar.fitting.effects import Effects
from wugsmith.stochastic.grammar.fitting.objective import Objective
from wugsmith.stochastic.grammar.fitting.uncertainty import hessian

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


@cache
def tableau(word, inserts, changes):
    """One candidate for each correspondence: that in which deletions come before insertions."""
    inputs = ["", *itertools.chain(*((s, "") for s in word))] if inserts else list(word)
    if changes == 1:
        singles = [(i, b) for i, a in enumerate(inputs) for b in OPTIONS[a][1:]]
        choices = [inputs, *([*inputs[:i], b, *inputs[i + 1 :]] for i, b in singles)]
    else:
        choices = itertools.product(*map(OPTIONS.get, inputs))
    found = {}
    for outputs in choices:
        places = np.cumsum([bool(b) for b in outputs])
        linked = tuple(n if b else 0 for a, b, n in zip(inputs, outputs, places, strict=True) if a)
        found.setdefault(("".join(outputs), linked), violations(inputs, outputs))
    return [form for form, _ in found], np.array(list(found.values()), dtype=float)


def enumerated(word, weights, inserts=False, changes=np.inf):
    forms, counts = tableau(word, inserts, changes)
    scores = Counter()
    for form, chance in zip(forms, softmax(-counts @ weights), strict=True):
        scores[form] += chance
    return dict(scores)


def through_strata(word, weights, inserts):
    forms = {word: 1.0}
    for own, may_insert in zip(weights, inserts, strict=True):
        following = Counter()
        for middle, p in forms.items():
            following.update({f: p * q for f, q in enumerated(middle, own, may_insert).items()})
        forms = following
    return dict(forms)


def through_steps(word, weights, inserts=False, negligible=1e-13):
    steps = cache(lambda word: enumerated(word, weights, inserts, changes=1))
    walking, stopped = {word: 1.0}, Counter()
    while walking:
        following = Counter()
        for word, p in walking.items():
            for form, q in steps(word).items():
                (stopped if form == word else following)[form] += p * q
        walking = {form: p for form, p in following.items() if p > negligible}
    return dict(stopped)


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


@pytest.fixture
def searching(monkeypatch):
    """Lattices and working sets, even where everything could be listed."""
    monkeypatch.setattr(network, "_LISTED", 0)
    monkeypatch.setattr(network, "_LISTED_PER_FORM", 0)


def assert_close(fit, word, expected, rng):
    """On responses as the grammar gives them, and on some that it seldom does."""
    forms, chances = list(expected), np.array(list(expected.values()))
    tried = [*rng.choice(forms, 6, p=chances / chances.sum())]
    tried += [*rng.choice([form for form in forms if expected[form] > 1e-4], 2)]
    found = fit.log_probabilities([(word, form) for form in tried])
    assert found == pytest.approx(np.log([expected[form] for form in tried]), abs=1e-3)
    best = np.sort(chances)[::-1][:5]
    assert fit.candidates(word, 5)["probability"].to_numpy() == pytest.approx(best, rel=1e-3)


def test_stratal(rng):
    weights = rng.uniform(0, 2, (2, len(CONSTRAINTS)))
    fit = Stratal(NARROW, CONSTRAINTS).with_weights(weights.ravel())
    assert predicted(fit, "tad") == pytest.approx(through_strata("tad", weights, [False, False]))


@pytest.mark.parametrize("inserts", [(False, True), (True, False), (False, True, False)], ids=str)
def test_working_sets_of_strata(inserts, rng, searching):
    weights = rng.uniform(0, rng.choice([2, 5, 10]), (len(inserts), len(CONSTRAINTS)))
    gens = {f"level {n}": GEN if own else NARROW for n, own in enumerate(inserts)}
    fit = Stratal(gens, CONSTRAINTS).with_weights(weights.ravel())
    word = "dtad"[len(inserts) - 2 :]
    assert_close(fit, word, through_strata(word, weights, inserts), rng)


def test_working_sets_of_rules(rng, monkeypatch):
    rules = [*RULES, Rule("t -> d"), Rule("V -> ∅")]
    grammar = OrderedRules(INVENTORY, {"one": rules, "other": rules[::-1]})
    fit = grammar.with_weights(rng.normal(size=len(grammar.names)))
    monkeypatch.setattr(network, "_LISTED", np.inf)
    expected = predicted(fit, "tdatad")
    monkeypatch.setattr(network, "_LISTED", -np.inf)
    assert_close(fit, "tdatad", expected, rng)


def test_serial_with_cycles(rng):
    weights = rng.uniform(0, 1, len(CONSTRAINTS))
    fit = HarmonicSerialism(NARROW, CONSTRAINTS).with_weights(weights)
    assert predicted(fit, "dtad") == pytest.approx(through_steps("dtad", weights))


@pytest.mark.parametrize("inserts", [False, True])
def test_working_sets_of_steps(inserts, rng, searching):
    weights = rng.uniform(0, 4, len(CONSTRAINTS))
    weights[CONSTRAINTS.index(Dep())] += 3
    fit = HarmonicSerialism(GEN if inserts else NARROW, CONSTRAINTS).with_weights(weights)
    word = "tadt" if inserts else "dtadtid"
    assert_close(fit, word, through_steps(word, weights, inserts, 1e-9), rng)


def test_insertion_that_creates_its_own_context():
    inventory = Inventory("ʔ p t a")
    grammar = HarmonicSerialism(Gen(inventory, Insert("ʔ", "_ V")), [Dep()])
    listed = grammar.with_weights([0]).candidates("apt", 3)
    assert dict(listed.to_numpy()) == pytest.approx({"apt": 0.5, "ʔapt": 0.25, "ʔʔapt": 0.125})
    assert grammar.fit([("apt", "apt", 3), ("apt", "ʔapt", 1)]).params["Dep"] == pytest.approx(
        np.log(4), abs=1e-3
    )
    with pytest.raises(InputError, match="'apt' do not converge"):
        grammar.with_weights([-8]).candidates("apt")
    with pytest.raises(InputError, match="'apt' do not converge"):
        grammar.with_weights([-8]).sample("apt", 100)
    with pytest.raises(InputError, match="GEN cannot produce 'aʔpt'"):
        grammar.fit([("apt", "aʔpt")])


def test_weights_far_past_the_range_of_exp(parallel, searching):
    weights = np.array([900, 300, 1, 2000, 0, 1500, 800, 1, 0])
    forms, counts = tableau("dtad", True, np.inf)
    harmonies = -counts @ weights
    expected = logsumexp(harmonies[np.array(forms) == "a"]) - logsumexp(harmonies)
    assert parallel.with_weights(weights).log_probabilities([("dtad", "a")]) < -1000
    assert parallel.with_weights(weights).log_probabilities([("dtad", "a")]) == pytest.approx(
        expected
    )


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


def objective_of(grammar, table, *effects):
    focus = Focus(np.ones((1, len(grammar.names))))
    return Objective(grammar.chain, Effects(grammar.names, *effects), table, focus)


@pytest.mark.parametrize("is_listed", [False, True])
def test_the_information_of_a_convex_loss_is_its_hessian(is_listed, rng, request):
    if not is_listed:
        request.getfixturevalue("searching")
    table = pd.DataFrame({"input": ["datd", "atd", "tad"], "form": ["tatd", "add", "tad"]})
    table["size"] = rng.normal(size=3)
    objective = objective_of(Parallel(NARROW, CONSTRAINTS), table, {"size": ["Max"]}, {}, False)
    x = rng.uniform(0, 2, objective.size)
    assert objective.is_convex
    expected = approx_fprime(x, lambda x: objective(x)[1], 1e-7)
    assert objective.information(x).dense == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("name", GRAMMARS)
@pytest.mark.parametrize("has_effects", [False, True])
@pytest.mark.parametrize("is_listed", [False, True])
def test_gradients(name, has_effects, is_listed, request):
    if not is_listed:
        request.getfixturevalue("searching")
    grammar, rng = GRAMMARS[name](), np.random.default_rng(0)
    items = pd.DataFrame({"input": ["datd", "atd", "tad"] * 4, "speaker": list("xyzw") * 3})
    items["size"] = rng.normal(size=len(items))
    table = grammar.with_weights(np.ones(len(grammar.names))).simulate(items)
    a, b, c, *_ = grammar.names
    terms = ({"size": [a]}, {"speaker": [(a, b), c], "input": [b]}) if has_effects else ({}, {})
    objective = objective_of(grammar, table, *terms, has_effects)
    x = rng.uniform(0.2, 1, objective.size)
    expected = approx_fprime(x, lambda x: objective(x)[0], 1e-7)
    assert objective(x)[1] == pytest.approx(expected, abs=1e-4)


def test_curvature_profiles_out_the_groups():
    grammar = Parallel(NARROW, CONSTRAINTS[:4])
    items = pd.DataFrame({"input": ["datd", "atd", "tad"] * 8, "speaker": list("xyzw") * 6})
    table = grammar.with_weights([1, 1, 1, 1]).simulate(items)
    objective = objective_of(grammar, table, {}, {"speaker": ["Max", "*C C"]}, False)
    effects = objective.effects
    x = objective.pack(np.full(effects.size, 0.5), objective.unseen())
    full, k = approx_fprime(x, lambda x: objective(x)[1], 1e-6), effects.size
    expected = full[:k, :k] - full[:k, k:] @ np.linalg.solve(full[k:, k:], full[k:, :k])
    assert hessian(objective, x) == pytest.approx(expected, abs=1e-3)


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


FREE_RULES = ["C -> ∅", "∅ -> i", "t -> d", "d -> t"]
GENEROUS = {
    "parallel": lambda: Parallel(GEN, CONSTRAINTS),
    "stratal": lambda: Stratal(GEN, CONSTRAINTS),
    "serial": lambda: HarmonicSerialism(GEN, CONSTRAINTS),
    "rules": lambda: OrderedRules(INVENTORY, FREE_RULES),
}


@pytest.mark.parametrize("name", GENEROUS)
def test_long_words_with_a_lapse_and_speakers(name):
    grammar, rng = GENEROUS[name](), np.random.default_rng(0)
    source = grammar.with_weights(grammar.chain.faithful_weights() * 1.2)
    words = ["".join(rng.choice(["ta", "da", "dat"], 4)) for _ in range(3)]
    items = pd.DataFrame({"input": words * 4, "speaker": list("xy") * 6})
    table = source.simulate(items)
    fit = grammar.fit(table, sigma=3, lapse=0.05, random={"speaker": grammar.names[0]}, restarts=0)
    assert fit.converged and fit.neglected < 1e-3
    listed = fit.candidates(words[0], 2, speaker="x")
    scored = fit.log_probabilities(listed.assign(input=words[0], speaker="x"))
    assert np.exp(scored) == pytest.approx(listed["probability"].to_numpy(), rel=1e-3)
    assert np.isfinite(fit.log_probabilities(fit.simulate(items[:3]).assign(speaker="y"))).all()


@pytest.mark.parametrize("name", GENEROUS)
def test_one_long_word_does_not_stop_a_fit(name):
    rows = [("tadat" * 16, "tadat" * 4 + "dada" + "tadat" * 11, 1)]
    fit = GENEROUS[name]().fit([*rows, ("tad", "tat", 9), ("tad", "tad", 3)], sigma=3, restarts=0)
    assert np.isfinite(fit.llf) and fit.converged


@pytest.mark.parametrize("name", ["parallel", "stratal", "rules"])
def test_a_lapse_guesses_evenly_among_all_forms(name):
    grammar = GENEROUS[name]()
    fit = grammar.fit([("ta", "ta", 9), ("ta", "ida", 1)], sigma=3, lapse=0.5, restarts=0)
    inserts = [True, True] if name == "stratal" else [True]
    forms = list(through_strata("ta", np.zeros((len(inserts), len(CONSTRAINTS))), inserts))
    forms = [form for form in forms if name != "rules" or "ii" not in form]
    assert sorted(fit.forms("ta")) == sorted(forms)
    rows = [("ta", form) for form in forms]
    meant = np.exp(grammar.with_weights(fit.params).log_probabilities(rows))
    assert np.exp(fit.log_probabilities(rows)) == pytest.approx((meant + 1 / len(forms)) / 2, 1e-3)


def test_limits_name_the_input():
    with pytest.raises(InputError, match="forms of 'tadatadatadatada' are past the limit"):
        Parallel(GEN, [Max()]).with_weights([1]).forms("tadatadatadatada")
