import numpy as np
import pytest
from scipy.stats import chi2_contingency

import wugsmith as ws
from wugsmith.experiments.demo_grammars import CONSTRAINTS, GEN, OPAQUE_WEIGHTS, grammars, responses
from wugsmith.stochastic.grammar import Delete, Gen, Inventory, Markedness, Max


@pytest.fixture(scope="module")
def rivals():
    return {name: grammars()[name] for name in ["parallel", "stratal", "Harmonic Serialism"]}


@pytest.fixture(scope="module")
def opaque(rivals):
    return rivals["stratal"].with_weights(OPAQUE_WEIGHTS).simulate(responses(10))


@pytest.mark.parametrize(
    ("source", "weights"), [("stratal", OPAQUE_WEIGHTS), ("parallel", [4, 2, 3, 3])]
)
def test_the_source_wins_by_bic(rivals, source, weights):
    simulated = rivals[source].with_weights(weights).simulate(responses(200))
    table = ws.eval.compare({name: of.fit(simulated, sigma=10) for name, of in rivals.items()})
    assert table["grammar"][0] == source


def test_held_out_losses_and_intervals(rivals, opaque):
    fits = {name: of.fit(opaque, sigma=10) for name, of in rivals.items()}
    table = ws.eval.compare(fits, opaque).set_index("grammar")
    assert table["nll_joint"].tolist() == pytest.approx(-table["log_likelihood"] / len(opaque))
    losses = (-fits[name].log_probabilities(opaque) for name in ["parallel", "stratal"])
    expected = ws.eval.paired_test(*losses, opaque["speaker"]).difference
    found = table.loc["parallel", ["difference", "low", "high"]].tolist()
    assert found == pytest.approx([expected.estimate, expected.low, expected.high], abs=0.005)
    counted = opaque.value_counts().reset_index()
    assert ws.eval.compare(fits, counted)["low"].tolist() == pytest.approx(table["low"].tolist())


def test_cross_validation_holds_out_whole_speakers(rivals, opaque):
    grammar = rivals["parallel"]
    table = ws.eval.cross_validate({"parallel": grammar}, opaque, folds=10, sigma=10)
    total = sum(
        grammar.fit(opaque.drop(rows.index), sigma=10).log_probabilities(rows).sum()
        for _, rows in opaque.groupby("speaker")
    )
    assert table["nll_marginal"][0] == pytest.approx(-total / len(opaque))


def test_likelihood_ratio_is_the_g_test():
    gen = Gen(Inventory("t n a"), Delete("t"))
    counts = [("ant", "an", 9), ("ant", "ant", 11), ("at", "a", 5), ("at", "at", 25)]
    fits = [ws.Parallel(gen, [Max(), *more]).fit(counts) for more in ([], [Markedness("C C")])]
    expected = chi2_contingency([[9, 11], [5, 25]], correction=False, lambda_=0)
    assert ws.eval.likelihood_ratio_test(*fits).p_value == pytest.approx(expected.pvalue)


def test_unfair_comparisons_are_refused(rivals, opaque):
    smaller = ws.Parallel(GEN, CONSTRAINTS[1:]).fit(opaque, sigma=10)
    for name in ["stratal", "Harmonic Serialism"]:
        with pytest.raises(ws.InputError, match="nested"):
            ws.eval.likelihood_ratio_test(smaller, rivals[name].fit(opaque, sigma=10))
    with pytest.raises(ws.InputError, match="same data"):
        ws.eval.compare({"all": smaller, "some": rivals["parallel"].fit(opaque[:99], sigma=10)})


def test_plot_keeps_names_as_text_and_shows_failures(rivals, opaque, tmp_path):
    narrow = ws.Parallel(Gen(GEN.inventory), [Max()]).with_weights([1])
    table = ws.eval.compare({"$\\oops$": rivals["parallel"].fit(opaque), "narrow": narrow}, opaque)
    assert np.isinf(table["nll_joint"][1])
    figure = ws.eval.plot_comparison(table, tmp_path / "plot.svg")
    assert figure.axes[0].get_yticklabels()[0].get_text() == "$\\oops$"
    assert "cannot produce" in (tmp_path / "plot.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize("count", [np.nan, -1, "many"])
def test_a_bad_held_out_count_is_not_skipped(rivals, opaque, count):
    fit = rivals["stratal"].with_weights(OPAQUE_WEIGHTS)
    with pytest.raises(ws.InputError, match="row 1: count"):
        ws.eval.compare({"stratal": fit}, opaque.head(2).assign(count=[1, count]))


def test_the_likelihood_ratio_needs_maximum_likelihoods():
    g = ws.grammar
    gen, rows = g.Gen(g.Inventory("t n a"), g.Delete("t")), [("ant", "an", 12), ("ant", "ant", 28)]
    rows += [("at", "a", 6), ("at", "at", 34)]
    small, large = ws.Parallel(gen, [g.Max()]), ws.Parallel(gen, [g.Max(), g.Markedness("C C")])
    plain = ws.eval.likelihood_ratio_test(small.fit(rows), large.fit(rows)).p_value
    weak = ws.eval.likelihood_ratio_test(small.fit(rows, sigma=10), large.fit(rows, sigma=10))
    assert weak.p_value == pytest.approx(plain, rel=1e-3)
    with pytest.raises(ws.InputError, match="smaller fit's prior"):
        ws.eval.likelihood_ratio_test(small.fit(rows, sigma=0.1), large.fit(rows))
    other = ws.Parallel(gen, [g.Markedness("a", name="Max"), g.Markedness("C C")])
    with pytest.raises(ws.InputError, match="fits worse"), pytest.warns(g.FitWarning):
        ws.eval.likelihood_ratio_test(small.fit(rows), other.fit(rows))
