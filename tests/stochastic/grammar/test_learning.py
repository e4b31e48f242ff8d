"""The learner of constraints: its parts against brute force, and whole on invented languages."""

import pickle
from itertools import product

import numpy as np
import pandas as pd
import pytest

import wugsmith as ws
from wugsmith.stochastic.grammar import Gen, Inventory, Markedness, Parallel, learn
from wugsmith.stochastic.grammar.learning.alignment import Aligner
from wugsmith.stochastic.grammar.learning.automaton import Counters
from wugsmith.stochastic.grammar.learning.candidates import evidence_of
from wugsmith.stochastic.grammar.learning.classes import NO_TIER, Classes
from wugsmith.stochastic.grammar.learning.contrast import Contrast
from wugsmith.stochastic.grammar.learning.ngrams import Ngram, worth
from wugsmith.stochastic.grammar.learning.processes import propose
from wugsmith.stochastic.grammar.learning.search import Search, _poisson_gain
from wugsmith.stochastic.grammar.learning.sites import Sites
from wugsmith.stochastic.grammar.learning.strings import Strings
from wugsmith.stochastic.grammar.learning.weights import Evidence, Likelihood, automaton_of

INVENTORY = Inventory("p t b d n a i u")
CLASSES = Classes(INVENTORY)
STEMS = list(map("".join, product("tdmn", "ieuo", "bdgtn")))
DEVOICED = {"b": "p", "d": "t", "g": "k"}
ROWS = [(stem, stem[:2] + DEVOICED.get(stem[2], stem[2])) for stem in STEMS]
ROWS += [(f"{stem}+A", stem + "eo"[stem[1] in "uo"]) for stem in STEMS]


@pytest.fixture(scope="module")
def contrast():
    """Random words without two voiced stops in a row, beside a grammar of no constraints."""
    drawn = np.random.default_rng(0).integers(0, 8, (600, 4)).tolist()
    kept = [word for word in drawn if not any({*word[n : n + 2]} <= {2, 3} for n in range(3))]
    words, sites = Strings.of(kept), Sites.of_all_strings(8, 4)
    evidence = Evidence(Counters(INVENTORY), sites, {}, words, words.lengths, np.ones(len(kept)))
    grammar = Likelihood(evidence, []).maximise({}, sigma=100, tolerance=1)
    return Contrast(grammar, CLASSES, np.random.default_rng(0))


def test_each_class_is_what_its_notation_says_in_the_fewest_features():
    for of in CLASSES.on(NO_TIER).classes:
        assert of == CLASSES.edge or CLASSES.bits(INVENTORY[of.text]) == of.members
    sizes = {of.members: of.size for of in CLASSES.natural}
    for terms in product(CLASSES.values, repeat=2):
        if (bundle := CLASSES.bundle(terms)).members:
            assert sizes[bundle.members] <= len(set(terms))


def test_proposals_are_counted_as_their_constraints_count(contrast):
    rng, ngrams = np.random.default_rng(1), []
    for tier in [NO_TIER] * 80 + CLASSES.tiers * 2:
        among = [*CLASSES.on(tier).classes, *[CLASSES.edge] * 3]
        ngram = Ngram(
            tuple(among[n] for n in rng.integers(len(among), size=rng.integers(1, 4))), tier
        )
        if ngram.is_pattern:
            ngrams += [ngram, *ngram.with_variables(CLASSES)]
    assert any(ngram.variable for ngram in ngrams)
    counters = Counters(INVENTORY)
    for ngram, found in zip(ngrams, contrast.violations(ngrams), strict=True):
        automaton = automaton_of(counters, [ngram.constraint()])
        assert (automaton.count(contrast.strings)[:, 0] == found).all(), ngram.constraint()


def test_the_search_finds_the_best_of_all_bigrams(contrast):
    on = CLASSES.on(NO_TIER)
    observed, expected = on.masks @ contrast.tallies(NO_TIER, 2) @ on.masks.T
    values = worth(_poisson_gain(observed, expected), on.sizes[:, None] + on.sizes)
    best = Ngram(tuple(on.classes[n] for n in np.unravel_index(values.argmax(), values.shape)))
    assert [INVENTORY[of.text] for of in best.classes] == [("b", "d")] * 2
    assert Search(CLASSES, tiers=False).shortlist(contrast, is_thorough=False)[0] == best


@pytest.mark.parametrize("other", [("tb", "tip"), ("nud", "nu")])
def test_its_sums_over_candidates_are_the_engines(other):
    heard = {("bad", "bat"): 3, ("bad", "bad"): 1, ("tab", "tap"): 1, other: 2, ("pai", "pai"): 2}
    aligner = Aligner(INVENTORY.features)
    alignments = {tuple(aligner.align(*map(tuple, pair))): n for pair, n in heard.items()}
    processes = propose(INVENTORY, CLASSES, [pair for own in alignments for pair in own], 1)
    markedness = [Markedness("[-son +voi] #"), Markedness("C C"), Markedness("a i", tier="V")]
    likelihood = Likelihood(evidence_of(Counters(INVENTORY), processes, alignments), markedness)
    gen = Gen(INVENTORY, *(process.operation for process in processes))
    grammar, weights = Parallel(gen, likelihood.constraints), np.linspace(0.5, 2, 5)
    expected = grammar.with_weights(weights).log_probabilities(list(heard))
    assert likelihood.log_probabilities(weights) == pytest.approx(expected)
    steps = 1e-6 * np.eye(5)
    slopes = [
        (likelihood.loss(weights + d, 2) - likelihood.loss(weights - d, 2)) / 2e-6 for d in steps
    ]
    assert likelihood.loss_and_gradient(weights, 2)[1] == pytest.approx(slopes, abs=1e-5)


@pytest.fixture(scope="module")
def fit():
    return learn(ROWS)


def test_devoicing_and_harmony_extend_to_new_segments(fit, tmp_path):
    fit.save(tmp_path / "fit.wug")
    for own in (fit, ws.load(tmp_path / "fit.wug"), pickle.loads(pickle.dumps(fit))):
        found = own.predict(["lub", "dig", "lub+A", "did+A"])
        assert found["form"].tolist() == ["lup", "dik", "lubo", "dide"]
    assert len(fit.params) <= 4
    scores = ws.eval.evaluate(fit, [("lub", "lup"), ("dig", "dik")]).summary()
    assert scores["accuracy"] == 1 and scores["nll_joint"] == pytest.approx(scores["nll_marginal"])


def test_the_script_builds_the_same_grammar(fit):
    names = {}
    exec(fit.script(), names)
    assert type(names["grammar"]) is Parallel
    assert names["fit"].log_probabilities(ROWS) == pytest.approx(
        fit.log_probabilities(ROWS), abs=1e-4
    )


def test_counts_give_rates_of_variation():
    rows = [(stem, form, n) for stem in STEMS for form, n in [(stem, 1), (stem + "ə", 3)]]
    found = learn(rows, tiers=False).candidates("dun", k=2)
    assert found["form"].tolist() == ["dunə", "dun"]
    assert found["probability"].tolist() == pytest.approx([0.75, 0.25], abs=0.02)


def test_counterbleeding_calls_for_strata():
    rows = []
    for onset, vowel, coda, suffix in product("tdmn", "ai", "ptbd", ["", "u"]):
        raised = "ə" if vowel == "a" and coda in "pt" else vowel
        voiced = {"p": "b", "t": "d"}.get(coda, coda) if suffix else coda
        rows.append((onset + vowel + coda + suffix, onset + raised + voiced + suffix, 3))
    fits = {
        own: learn(rows, stratal=own == "stratal", tiers=False) for own in ("parallel", "stratal")
    }
    assert ws.eval.compare(fits).set_index("grammar")["bic"].idxmin() == "stratal"
    assert "nətu" in fits["stratal"].derivations("natu", "nədu")["derivation"][0]
    names = {}
    exec(fits["stratal"].script(), names)
    assert names["fit"].predict(["natu", "nadu"])["form"].tolist() == ["nədu", "nadu"]


def test_the_commands_with_a_chart(run, write, tmp_path):
    chart = write("\tsyllabic\tvoice\nT\t-\t-\nD\t-\t+\nAA\t+\t+\n", "chart.txt")
    rows = "input\tform\tcount\nD AA D\tD AA T\t30\nD AA D AA\tD AA D AA\t30\nT AA\tT AA\t9\n"
    model = tmp_path / "model.wug"
    learnt = run("grammar", "learn", write(rows), "--features", chart, "-o", model)
    assert learnt.out.startswith("constraint\tweight") and "Ident(voice)" in learnt.out
    assert "\tTAAT\t" in run("grammar", "predict", model, write("input\nT AA D\n")).out
    assert 'Rule("D -> T")' in run("grammar", "script", model).out
    lacking = run(
        "grammar", "learn", write(rows + "K AA\tK AA\t1\n"), "--features", chart, "-o", model
    )
    assert lacking.status == 2 and "line 5: 'K AA' has 'K'" in lacking.err


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("ta", "ta")], "no alternation"),
        ([("taH", "ta")], "'H' is never pronounced"),
        ([("ta", "ta", 0)], "nothing to learn"),
        ([("ta#da", "ta#ta")], "part the words of an input"),
        (pd.DataFrame({"input": ["ad"], "form": ["at"], "frequency": [3]}), "may hold counts"),
        (list(product("ptkbdgmnlrszfvxɣ", repeat=2)), "limit of 200"),
    ],
)
def test_refusals(rows, message):
    with pytest.raises(ws.InputError, match=message):
        learn(rows)
