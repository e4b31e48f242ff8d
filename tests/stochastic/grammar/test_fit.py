import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import expit

import wugsmith as ws
from wugsmith.stochastic.grammar import (
    Delete,
    FitWarning,
    Gen,
    Inventory,
    Markedness,
    Max,
    Rule,
    fit_tableaux,
)

INVENTORY = Inventory("t d n a")
DELETION = ws.OrderedRules(INVENTORY, [Rule("t -> ∅ / n _ #", name="delete")])
CLUSTERS = ws.Parallel(Gen(INVENTORY, Delete("t")), [Markedness("C C"), Max()])
COUNTS = [("ant", "an", 30), ("ant", "ant", 10), ("at", "a", 5), ("at", "at", 45)]


@pytest.fixture(scope="module")
def tokens():
    """Simulated deletion that varies by frequency, speaker and item."""
    rng = np.random.default_rng(0)
    speaker, item = np.indices((30, 20)).reshape(2, -1)
    frequency = rng.normal(size=20)[item]
    odds = 0.5 + frequency + rng.normal(0, 1.5, 30)[speaker] + rng.normal(0, 1, 20)[item]
    form = np.where(rng.random(600) < expit(odds), "an", "ant")
    columns = {"form": form, "frequency": frequency, "speaker": speaker, "item": item}
    return pd.DataFrame({"input": "ant", **columns})


def test_agrees_with_logistic_regression(tokens):
    fit = DELETION.fit(tokens, covariates={"frequency": "delete"})
    other = sm.Logit(tokens["form"] == "an", sm.add_constant(tokens["frequency"])).fit(disp=0)
    for name in ("params", "bse", "llf", "aic", "bic"):
        assert np.array(getattr(fit, name)) == pytest.approx(np.array(getattr(other, name)), 1e-5)
    assert fit.conf_int().to_numpy() == pytest.approx(other.conf_int().to_numpy(), 1e-5)
    assert fit.aicc == pytest.approx(fit.aic + 12 / 597)


def test_speaker_effects_agree_with_quadrature(tokens):
    fit = DELETION.fit(tokens, random={"speaker": "delete"})
    weight, sd = fit.summary()["weight"]
    assert 1 < sd < 2
    nodes, masses = hermegauss(80)
    rate, masses = expit(weight + sd * nodes), masses / masses.sum()
    deleted = (tokens["form"] == "an").groupby(tokens["speaker"]).sum().to_numpy()[:, None]
    exact = np.log(rate**deleted * (1 - rate) ** (20 - deleted) @ masses)
    assert fit.llf == pytest.approx(exact.sum(), abs=0.1)
    assert fit.joint_log_likelihood(tokens).to_numpy() == pytest.approx(exact, abs=0.02)
    assert fit.candidates("ant")["probability"][0] == pytest.approx(rate @ masses, abs=1e-3)
    assert fit.bse["delete"] > 2 * DELETION.fit(tokens).bse["delete"]
    keenest = fit.random_effects("speaker")["delete"].idxmax()
    assert deleted[int(keenest)] == deleted.max()
    assert fit.candidates("ant", speaker=keenest)["probability"][0] > 0.85


def test_crossed_effects_and_saving(tokens, tmp_path):
    random = {"speaker": "delete", "item": "delete"}
    fit = DELETION.fit(tokens, covariates={"frequency": "delete"}, random=random, lapse=0.01)
    assert fit.summary()["weight"].tolist() == pytest.approx([0.5, 1, 1.5, 1, 0.01], abs=0.5)
    fit.save(tmp_path / "fit.wug")
    again = ws.load(tmp_path / "fit.wug")
    assert repr(again) == repr(fit)
    pd.testing.assert_frame_equal(again.predict(tokens, 2), fit.predict(tokens, 2))
    assert again.joint_log_likelihood(tokens).equals(fit.joint_log_likelihood(tokens))


def test_named_and_uncorrelated_effects(tokens):
    terms = {"speaker": {"rate": ["*C C"], "care": "Max"}}
    tokens = tokens.assign(input=["ant", "ant", "ant", "at"] * 150)
    tokens["form"] = tokens["form"].mask(
        tokens["input"] == "at", tokens["form"].str.replace("n", "")
    )
    free, apart = (CLUSTERS.fit(tokens, random=terms, correlated=c) for c in (True, False))
    assert (free.df_model, apart.df_model) == (5, 4)
    assert list(apart.random_effects("speaker")) == ["rate", "care"]
    assert apart.is_nested_in(free) and not free.is_nested_in(apart)


def test_a_prior_for_one_weight():
    fit = CLUSTERS.fit(COUNTS, mu={"Max": 7}, sigma={"Max": 1e-3})
    assert fit.params.tolist() == pytest.approx([7 + np.log(3), 7], abs=1e-3)


def test_negative_weights_are_an_option():
    counts = [("ant", "an", 10), ("ant", "ant", 30), ("at", "a", 5), ("at", "at", 5)]
    assert CLUSTERS.fit(counts).params["*C C"] == 0
    assert CLUSTERS.fit(counts, negative=True).params["*C C"] == pytest.approx(-np.log(3))


def test_a_lapse_covers_what_the_grammar_cannot_produce():
    table = pd.DataFrame([*COUNTS, ("at", "ad", 10)], columns=["input", "form", "count"])
    with pytest.raises(ws.InputError, match="GEN cannot produce 'ad' from 'at'"):
        CLUSTERS.fit(table)
    fit = CLUSTERS.fit(table.assign(chance=[0, 0, 0, 0, 1]), lapse=True)
    assert fit.lapse == pytest.approx(0.1)
    assert CLUSTERS.fit(COUNTS).log_probabilities([("at", "ad")]) == -np.inf


def test_a_fit_says_what_is_wrong_with_it():
    with pytest.warns(FitWarning, match="did not converge"):
        assert not CLUSTERS.fit(COUNTS, steps=1).converged
    with pytest.warns(FitWarning, match=r"\*C C, Max are not identifiable"):
        assert np.isinf(CLUSTERS.fit(COUNTS[:2]).bse).all()
    with pytest.warns(FitWarning, match=r"of \*C C are not identifiable"):
        CLUSTERS.fit([COUNTS[0], *COUNTS[2:]])


def test_temperature_and_display():
    grammar = ws.Parallel(Gen(INVENTORY, Delete("t")), [Max(name="<b>")])
    fit = grammar.fit(COUNTS[2:])
    assert fit.candidates("at", temperature=2)["probability"].tolist() == pytest.approx(
        [0.75, 0.25]
    )
    assert "&lt;b&gt;" in fit._repr_html_()


@pytest.mark.parametrize(
    ("observations", "options", "cause"),
    [
        ([], {}, "no observations"),
        (["at"], {}, "column named 'form'"),
        ([("at", None)], {}, "row 0 .* no form"),
        ([("at", "a", -1)], {}, "negative"),
        ([("at", "a", "many")], {}, "not a number"),
        ([("at", "a", 0)], {}, "nothing to fit"),
        (COUNTS, {"sigma": 0}, "sigma above 0"),
        (COUNTS, {"mu": 2}, "without sigma"),
        (COUNTS, {"sigma": {"Dep": 1}}, "'Dep' is not a weight"),
        (COUNTS, {"random": {"speaker": "Max"}}, "column named 'speaker'"),
        (COUNTS, {"lapse": 2}, "lapse must be"),
    ],
)
def test_bad_observations(observations, options, cause):
    with pytest.raises(ws.InputError, match=cause):
        CLUSTERS.fit(observations, **options)


@pytest.mark.parametrize("heading", ["frequency", "Tokens"])
def test_counts_under_another_heading_are_not_ignored(heading):
    table = pd.DataFrame(COUNTS, columns=["input", "form", heading])
    with pytest.raises(ws.InputError, match="name it 'count'"):
        CLUSTERS.fit(table)
    with pytest.raises(ws.InputError, match="name it 'count'"):
        ws.eval.compare({"clusters": CLUSTERS.fit(COUNTS)}, table)
    assert CLUSTERS.fit(table.assign(**{heading: [7, 7, 2, 2]})).nobs == 4


def test_a_response_may_list_its_forms():
    rows = [("ant", options) for options in [("an", "ant"), ["an", "ant"], {"an", "ant"}]]
    assert CLUSTERS.fit(COUNTS).log_probabilities(rows) == pytest.approx(0)


def test_violations_with_minus_signs_are_not_fitted_as_rewards():
    rows = [("at", "a", 30, 0, -1), ("at", "at", 10, -1, 0)]
    table = pd.DataFrame(rows, columns=["input", "output", "frequency", "NoCoda", "Max"])
    with pytest.raises(ws.InputError, match="minus signs"):
        fit_tableaux(table)


def test_a_covariate_may_be_a_category(tmp_path):
    counts = {"noun": (10, 30), "verb": (30, 10), "adverb": (20, 20)}
    rows = [
        ("ant", f, n, kind)
        for kind, ns in counts.items()
        for f, n in zip(["an", "ant"], ns, strict=True)
    ]
    table = pd.DataFrame(rows, columns=["input", "form", "count", "kind"])
    DELETION.fit(table, covariates={"kind": "delete"}).save(tmp_path / "fit.wug")
    fit = ws.load(tmp_path / "fit.wug")
    expected = {"delete": 0, "kind = noun × delete": -np.log(3), "kind = verb × delete": np.log(3)}
    assert fit.params.to_dict() == pytest.approx(expected, abs=1e-6)
    assert fit.candidates("ant", kind="verb")["probability"][0] == pytest.approx(0.75)
    with pytest.raises(ws.InputError, match="kind is 'Verb', but the fit knows only"):
        fit.candidates("ant", kind="Verb")
    with pytest.raises(ws.InputError, match="'x', which is not a number"):
        DELETION.fit(table.assign(kind=[1, 1, 2, 2, "x", "x"]), covariates={"kind": "delete"})
