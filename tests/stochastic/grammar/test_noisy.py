"""Noisy Harmonic Grammar and Stochastic OT, against sampling and closed forms."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr, ndtri

import wugsmith as ws
from wugsmith import limits
from wugsmith.errors import InputError
from wugsmith.stochastic.grammar import (
    Change,
    Delete,
    FitWarning,
    Gen,
    HarmonicSerialism,
    Ident,
    Inventory,
    ListedGrammar,
    Markedness,
    Max,
    OrderedRules,
    Parallel,
    Stratal,
    fit_tableaux,
    predict_tableaux,
    read_tableaux,
)
from wugsmith.stochastic.grammar.engine.choice import Contests
from wugsmith.stochastic.grammar.engine.theories import THEORIES

NOISY = ["noisy-hg", "noisy-hg-contenders", "stochastic-ot"]
GEN = Gen(Inventory("t d k g a"), Change("voi"), Delete("C"))
CONSTRAINTS = [Markedness("[-son +voi] #"), Markedness("C C"), Ident("voi"), Max()]


def frame(*rows, constraints="AB"):
    return pd.DataFrame(rows, columns=["input", "output", "frequency", *constraints])


def sampled(theory, violations, weights, draws, rng):
    """Each candidate's share of wins, straight from the definitions."""
    values = weights + 2 * rng.normal(size=(draws, len(weights)))
    if theory == "stochastic-ot":
        values = (violations.max() + 1.0) ** values.argsort(axis=1).argsort(axis=1)
    costs = values @ violations.T
    if theory == "noisy-hg-contenders":
        for place, own in enumerate(violations):
            if ((violations <= own).all(axis=1) & (violations < own).any(axis=1)).any():
                costs[:, place] = np.inf
    is_best = costs <= costs.min(axis=1, keepdims=True) + 1e-9
    return (is_best / is_best.sum(axis=1, keepdims=True)).mean(axis=0)


def random_violations(rng, candidates, constraints):
    violations = rng.integers(0, 3, (candidates, constraints))
    violations[np.arange(candidates), rng.integers(constraints, size=candidates)] += 1
    return np.vstack([violations, violations[:1]])  # One tie.


@pytest.mark.parametrize("theory", NOISY)
@pytest.mark.parametrize(("candidates", "constraints"), [(2, 3), (4, 6), (12, 4), (70, 5)])
def test_probabilities_are_those_of_sampling(theory, candidates, constraints):
    rng = np.random.default_rng(candidates)
    violations, weights = random_violations(rng, candidates, constraints), rng.random(constraints)
    names = "ABCDEF"[:constraints]
    table = frame(*(("x", f"c{n}", 1, *own) for n, own in enumerate(violations)), constraints=names)
    fit = ListedGrammar(read_tableaux(table)).with_weights(5 * weights, theory)
    expected = sampled(theory, violations, 5 * weights, 100_000, rng)
    assert predict_tableaux(fit, table)["probability"].to_numpy() == pytest.approx(
        expected, abs=0.005
    )
    shown = fit.tableau("x", k=100)["probability"][table["output"]]
    assert shown.to_numpy() == pytest.approx(expected, abs=0.006)


@pytest.mark.parametrize("theory", NOISY)
def test_gradients_are_those_of_differences(theory):
    rng = np.random.default_rng(1)
    violations = np.unique(random_violations(rng, 12, 5), axis=0).astype(float)
    size = len(violations)
    contests = Contests(np.array([0, 2, size]), np.arange(size), violations)
    scorer = THEORIES[theory].scorer(contests, np.arange(size))
    weights = rng.uniform(0, 6, (5, 2))
    weights[0, 1] = 40  # Past the widest gap of ranking values.
    scored, demand = scorer(weights), rng.random((size, 2))
    for place, step in enumerate(1e-5 * np.eye(5)[:, :, None]):
        change = scorer(weights + step).values - scorer(weights - step).values
        expected = (demand * change).sum(axis=0) / 2e-5
        assert scored.gradient(demand)[place] == pytest.approx(expected, rel=1e-4, abs=1e-4)


def test_a_rare_winner_has_the_right_probability():
    table = frame(
        ("x", "a", 1, 0, 0), ("x", "b", 1, 1, 0), ("x", "c", 1, 0, 1), ("x", "d", 1, 1, 1)
    )
    fit = ListedGrammar(read_tableaux(table)).with_weights([12, 8], "noisy-hg")
    [found] = fit.log_probabilities([("x", "d")])
    assert found == pytest.approx(np.log(ndtr(-6) * ndtr(-4)))


def test_stochastic_ot_on_two_constraints_is_a_probit():
    fit = fit_tableaux(frame(("x", "a", 80, 0, 1), ("x", "b", 20, 1, 0)), theory="stochastic-ot")
    z, scale = ndtri(0.8), 2 * np.sqrt(2)
    error = scale * np.sqrt(0.8 * 0.2 / 100) * np.sqrt(2 * np.pi) * np.exp(z**2 / 2)
    assert fit.params.tolist() == pytest.approx([100, 100 - scale * z], abs=1e-3)
    assert fit.bse.tolist() == pytest.approx([0, error], abs=1e-3)
    assert fit.llf == pytest.approx(80 * np.log(0.8) + 20 * np.log(0.2))
    assert fit.df_model == 1


def test_a_prior_does_not_widen_the_intervals_of_ranking_values():
    table = frame(("x", "a", 80, 0, 1), ("x", "b", 20, 1, 0))
    plain = fit_tableaux(table, theory="stochastic-ot")
    with_prior = fit_tableaux(table, theory="stochastic-ot", sigma=30)
    assert with_prior.params.tolist() == pytest.approx(plain.params.tolist(), abs=0.01)
    assert with_prior.bse.tolist() == pytest.approx(plain.bse.tolist(), abs=0.01)


def test_bounded_responses_make_the_likelihood_zero_unless_there_is_a_lapse():
    table = frame(("x", "a", 80, 0, 1), ("x", "b", 20, 1, 0), ("x", "c", 3, 1, 1))
    with pytest.warns(FitWarning, match="no probability to 3 of the responses, such as 'c'"):
        fit = fit_tableaux(table, theory="stochastic-ot")
    assert (fit.llf, fit.nobs) == (-np.inf, 103)
    assert predict_tableaux(fit, table)["probability"].tolist() == pytest.approx(
        [0.8, 0.2, 0], 1e-4
    )
    shares = table["frequency"] / 103
    lapsing = fit_tableaux(table, theory="stochastic-ot", lapse=True)
    assert lapsing.llf == pytest.approx(103 * shares @ np.log(shares))


@pytest.mark.parametrize("theory", NOISY)
def test_generated_candidates_agree_with_listed_ones(theory):
    grammar, weights = Parallel(GEN, CONSTRAINTS), [3, 2, 1, 2.5]
    every = grammar.with_weights(weights).tableau("agd", k=100)
    rows = sampled(
        theory, every.iloc[:, :4].to_numpy(), np.array(weights), 100_000, np.random.default_rng(0)
    )
    expected = pd.Series(rows, every.index).groupby(level=0).sum()
    found = grammar.with_weights(weights, theory).log_probabilities(
        [("agd", form) for form in expected.index]
    )
    assert np.exp(found) == pytest.approx(expected.to_numpy(), abs=0.005)


@pytest.mark.filterwarnings("ignore::wugsmith.stochastic.grammar.FitWarning")
@pytest.mark.parametrize("theory", ["noisy-hg", "stochastic-ot"])
@pytest.mark.parametrize("architecture", [Parallel, Stratal, HarmonicSerialism])
def test_a_fit_beats_its_source_and_is_saved(architecture, theory, tmp_path):
    grammar = architecture(GEN, CONSTRAINTS)
    source = grammar.with_weights([6, 5, 5, 7] * (len(grammar.names) // 4), theory)
    responses = source.simulate(["ad", "akt", "da"] * 100)
    fit = grammar.fit(responses, theory=theory, restarts=0)
    assert 0 < fit.llf - source.log_probabilities(responses).sum() < 12
    fit.save(tmp_path / "noisy.wug")
    loaded = ws.load(tmp_path / "noisy.wug")
    assert loaded.log_probabilities(responses).sum() == pytest.approx(fit.llf, abs=0.1)
    assert repr(loaded) == repr(fit)


def test_hidden_structures_add_up():
    columns = ["input", "output", "hidden", "frequency", "A", "B", "C"]
    rows = [("x", "a", "1", 1, 1, 0, 0), ("x", "a", "2", 1, 0, 1, 0), ("x", "b", "3", 1, 0, 0, 1)]
    table = pd.DataFrame(rows, columns=columns)
    for theory in NOISY:
        fit = ListedGrammar(read_tableaux(table)).with_weights([4, 4, 4], theory)
        assert np.exp(fit.log_probabilities([("x", "a")])) == pytest.approx(2 / 3, abs=0.002)


def test_theories_are_not_nested_in_each_other():
    table = frame(
        ("x", "a", 8, 0, 1), ("x", "b", 2, 1, 0), ("y", "a", 9, 0, 0), ("y", "b", 1, 0, 1)
    )
    small = fit_tableaux(table.drop(columns="A"), theory="noisy-hg")
    assert small.is_nested_in(fit_tableaux(table, theory="noisy-hg"))
    assert not small.is_nested_in(fit_tableaux(table))


def test_refusals(monkeypatch):
    grammar = Parallel(GEN, CONSTRAINTS)
    with pytest.raises(InputError, match="no theory 'nhg'; choose from maxent, noisy-hg"):
        grammar.fit([("ad", "at")], theory="nhg")
    with pytest.raises(InputError, match="GEN cannot produce 'ak' from 'ad'"):
        grammar.fit([("ad", "at"), ("ad", "ak")], theory="stochastic-ot")
    with pytest.raises(InputError, match="no observed form can win"):
        grammar.fit([("ta", "da")], theory="stochastic-ot")
    with pytest.raises(InputError, match="rules have rates"):
        OrderedRules(GEN.inventory, ["d -> t / _ #"]).with_weights([0], "noisy-hg")
    monkeypatch.setattr(limits, "DERIVATION_CANDIDATES", 10)
    with pytest.raises(InputError, match="try noisy-hg-contenders"):
        grammar.fit([("dagda", "dagda")], theory="noisy-hg")
