"""Choosing items, and power, against closed forms."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import jensenshannon
from scipy.special import expit

from wugsmith.data.files.notes import Note
from wugsmith.errors import InputError
from wugsmith.stochastic import grammar as g
from wugsmith.stochastic.grammar.design.choices import ForcedChoice
from wugsmith.stochastic.grammar.design.items import likely_responses

INVENTORY = g.Inventory("t d k g a")
GEN = g.Gen(INVENTORY, g.Change("voi"), g.Delete("C"))
CONSTRAINTS = [g.Markedness("[-son +voi] #"), g.Markedness("C C #"), g.Ident("voi"), g.Max()]
RIVALS = {
    "parallel": g.Parallel(GEN, CONSTRAINTS).with_weights([5, 4, 3, 3.5]),
    "serial": g.HarmonicSerialism(GEN, CONSTRAINTS).with_weights([5, 4, 3, 3.5]),
}


def coin(weight, marks=(1,) * 10):
    """A grammar of items with two forms, the second of which has so many marks."""
    rows = [(f"i{n}", form, 1, (form == "b") * own) for n, own in enumerate(marks) for form in "ab"]
    table = pd.DataFrame(rows, columns=["input", "output", "frequency", "A"])
    return g.ListedGrammar(g.read_tableaux(table)).with_weights([weight])


ITEMS = [f"i{n}" for n in range(10)]


def test_nonce_words_are_those_of_the_pattern():
    expected = map("".join, product(["", "t", "d", "k", "g"], "a", ["d", "g", "kt"]))
    assert g.nonce_words(INVENTORY, "# (C) V {[-son +voi], k t} #") == sorted(expected)
    sample = g.nonce_words(INVENTORY, "C V " * 40, n=30, seed=1)
    assert len(set(sample)) == 30 and sample == g.nonce_words(INVENTORY, "C V " * 40, 30, 1)
    for pattern, cause in [("C0 V", "bounded"), ("/k/", "one level"), ("[+nas]", "no word fits")]:
        with pytest.raises(InputError, match=cause):
            g.nonce_words(INVENTORY, pattern)


def test_disagreements_are_ranked_by_divergence():
    table = g.disagreements(RIVALS, pattern="a (C) C", n=None, k=20)
    assert len(table) == 20 and table["divergence"].round(9).is_monotonic_decreasing
    for word, divergence, form, *chances in table.iloc[[0, 7, 19]].itertuples(index=False):
        forms = RIVALS["parallel"].forms(word)
        p, q = (
            np.exp(fit.log_probabilities([(word, f) for f in forms])) for fit in RIVALS.values()
        )
        assert divergence == pytest.approx(jensenshannon(p, q, base=2) ** 2)
        assert chances == pytest.approx([p[forms.index(form)], q[forms.index(form)]])
        assert np.ptp(chances) == pytest.approx(np.abs(p - q).max())


def test_listed_grammars_are_compared_on_their_own_inputs():
    table = g.disagreements({"x": coin(1, [1, 1, 1]), "y": coin(1, [1, 4, 2])}, n=2)
    assert table["input"].tolist() == ["i1", "i2"]


def test_power_without_refitting_is_that_of_a_t_test():
    """Two coins of opposite bias, whose speakers vary: the test is one on their counts of heads."""
    fits = {"heads": coin(0.3), "tails": coin(-0.3)}
    options = {"speakers": 12, "speaker_sd": 0.7, "refit": False, "lapse": 1e-9}
    found = g.power(fits, ITEMS, experiments=1000, **options)
    rng = np.random.default_rng(0)
    heads = rng.binomial(10, expit(rng.normal(0.3, 0.7, (20_000, 12))))
    test = stats.ttest_1samp(heads, 5, axis=1)
    expected = ((test.pvalue < 0.05) & (test.statistic > 0)).mean()
    assert found["power"].tolist() == pytest.approx([expected] * 2, abs=0.04)
    assert (found["low"] < found["power"]).all() and (found["power"] < found["high"]).all()


def test_a_rival_that_can_mimic_the_truth_is_never_told_from_it():
    table = g.power({"x": coin(1), "y": coin(3)}, ITEMS, speakers=20, speaker_sd=0, experiments=40)
    assert table[["power", "misled"]].to_numpy().max() <= 0.1


def test_fewer_parameters_are_no_evidence():
    table = g.list_tableaux(coin(0)).to_frame().assign(B=[0, 1] + [0] * 18)
    larger = g.ListedGrammar(g.read_tableaux(table)).with_weights([4, 0])
    fits = {"smaller": coin(4), "larger": larger}
    found = g.power(fits, ITEMS, speakers=5, speaker_sd=0, experiments=20).iloc[0]
    assert found["power"] == 0 and found["best"] > 0.8


def test_power_grows_with_the_experiment(tmp_path):
    fits = {"flat": coin(1), "steep": coin(0.5, [1, 3] * 5)}
    with pytest.warns(Note, match="taking speaker_sd to be 0.5"):
        table = g.power(fits, ITEMS, speakers=[5, 60], items=[2, 10], experiments=25)
    by_size = table.set_index(["truth", "items", "speakers"])["power"]["flat"]
    assert by_size[10, 60] > by_size[2, 5] + 0.3
    assert len(g.plot_power(table, tmp_path / "power.svg").axes) == 2
    assert (tmp_path / "power.svg").stat().st_size


@pytest.mark.parametrize("theory", ["maxent", "noisy-hg", "stochastic-ot"])
def test_a_refit_recovers_the_weights_behind_expected_counts(theory):
    grammar = g.Parallel(GEN, CONSTRAINTS)
    truth, start = (grammar.with_weights(w, theory) for w in ([5, 4, 3, 3.5], [2, 2, 2, 2]))
    offered = likely_responses({"": truth}, pd.DataFrame({"input": ["ad", "akt", "agd", "da"]}), 3)
    expected = ForcedChoice(truth, offered, 0.01).chances(truth.params.to_numpy())
    choice = ForcedChoice(start, offered, 0.01)
    assert choice.chances(choice.settle(10_000 * expected)) == pytest.approx(expected, abs=0.002)


def test_a_fit_brings_its_own_speaker_variation():
    rng = np.random.default_rng(0)
    heads = rng.binomial(40, expit(rng.normal(1, 2, 30)))
    rows = [
        (n, "i0", form, c) for n, h in enumerate(heads) for form, c in [("a", h), ("b", 40 - h)]
    ]
    table = pd.DataFrame(rows, columns=["speaker", "input", "form", "count"])
    grammar = g.ListedGrammar(g.list_tableaux(coin(0)))
    varied = grammar.fit(table, random={"speaker": "A"})
    mirrored = grammar.fit(
        table.replace({"form": {"a": "b", "b": "a"}}), random={"speaker": "A"}, negative=True
    )
    fits, options = {"x": varied, "y": mirrored}, {"speakers": 6, "refit": False}
    alike = g.power(fits, ITEMS, speaker_sd=0, **options)["power"][0]
    assert g.power(fits, ITEMS, **options)["power"][0] < alike - 0.3


def test_refusals():
    for call, cause in [
        (lambda: g.disagreements({"one": RIVALS["serial"]}, ["ad"]), "two or more"),
        (lambda: g.disagreements(RIVALS), "inputs, or a pattern"),
        (lambda: g.disagreements({"x": coin(1), "form": coin(2)}), "another name"),
        (lambda: g.power(RIVALS, ["ad"], speakers=1), "speakers must be from 2"),
        (lambda: g.power(RIVALS, ["ad"], items=2), "items must be from 1 to 1"),
        (lambda: g.power(RIVALS, ["ad"], speaker_sd={"Dep": 1}), "'Dep' is not a weight"),
        (lambda: g.power(RIVALS, ["ad"], speaker_sd=-1), "0 or more"),
    ]:
        with pytest.raises(InputError, match=cause):
            call()
