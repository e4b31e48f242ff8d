"""The one evaluation layer, against answers worked out in other ways."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import wugsmith as ws
from wugsmith.data.files.archive import Archive
from wugsmith.eval.metrics import Mean, Pearson, Ratio, Spearman
from wugsmith.eval.resampling import deal_folds
from wugsmith.eval.tasks.base import Task
from wugsmith.model import Model
from wugsmith.stochastic.grammar import Change, Gen, Ident, Inventory, Markedness

WORDS = ["pa", "ta", "ka", "ma"]
VERBS = ws.data.read_unimorph(ws.data.sample("spanish_verbs"))


class Unigram(Model):
    """A model without inputs, as one of phonotactics is."""

    kind = "test/unigram"
    task = Task("words", inputs=(), output="word")

    def __init__(self, smoothing=1):
        self.smoothing = smoothing

    def fit(self, train):
        counts = train.word.value_counts().reindex(WORDS, fill_value=0) + self.smoothing
        self.logs = np.log(counts / counts.sum()).sort_values(ascending=False)
        return self

    def _rank_rows(self, inputs, k):
        return [list(self.logs.items())[:k]] * len(inputs)

    def _score_rows(self, rows):
        return self.logs.reindex(rows.word, fill_value=-math.inf).to_numpy()

    def to_archive(self):
        return Archive(self.kind, {})

    @classmethod
    def from_archive(cls, archive):
        raise NotImplementedError


HEARD = pd.DataFrame({"word": ["pa"] * 11 + ["ta"] * 3 + ["ka"] * 2})


@pytest.mark.parametrize(
    ("metric", "plain"),
    [
        (Mean("x", "w"), lambda t: np.average(t.x, weights=t.w)),
        (Ratio("x", "w"), lambda t: t.x.sum() / t.w.sum()),
        (Pearson("x", "y"), lambda t: stats.pearsonr(t.x, t.y)[0]),
        (Spearman("x", "y"), lambda t: stats.spearmanr(t.x, t.y)[0]),
    ],
)
def test_a_draw_is_the_metric_of_the_repeated_rows(metric, plain):
    rng = np.random.default_rng(0)
    items = pd.DataFrame(rng.integers(1, 6, (40, 3)), columns=["x", "y", "w"])
    groups, times = np.arange(40) % 8, rng.integers(0, 4, (5, 8))
    found = metric.statistic(metric.measure(items), groups)(times.astype(float))
    assert found == pytest.approx([plain(items.loc[items.index.repeat(t[groups])]) for t in times])
    halves = np.arange(40) // 20
    assert metric.values(items, halves) == pytest.approx([plain(items[:20]), plain(items[20:])])


def test_the_p_value_is_that_of_all_swaps():
    leads = np.array([0.3, 0.1, -0.2, 0.4, 0.25, 0.05])
    swaps = np.array(list(itertools.product([-1, 1], repeat=6))) @ leads
    exact = np.mean(np.abs(swaps) >= leads.sum() - 1e-9)
    test = ws.eval.paired_test(leads, np.zeros(6), range(6), draws=20_000)
    assert test.p_value == pytest.approx(exact, abs=0.01)


def test_folds_keep_groups_whole_and_spread_relatives():
    cells = np.arange(48) // 2
    folds = pd.Series(deal_folds(cells, 4, 0, spread=cells // 4))
    assert (folds.groupby(cells).nunique() == 1).all()
    assert (folds.groupby(cells // 4).nunique() == 4).all()


def test_a_model_without_inputs_has_the_whole_interface():
    model = Unigram().fit(HEARD)
    assert model.candidates(k=2).to_numpy().tolist() == [
        ["pa", pytest.approx(0.6)],
        ["ta", pytest.approx(0.2)],
    ]
    assert model.predict(k=2).word.tolist() == ["pa", "ta"]
    assert model.log_probability("ka") == pytest.approx(math.log(0.15))
    assert model.sample(n=2000, seed=0).count("pa") == pytest.approx(1200, abs=80)
    assert ws.eval.evaluate(model, ["pa", "ta"]).nll_marginal == pytest.approx(-math.log(0.12) / 2)
    both = ws.ensemble([model, Unigram(100).fit(HEARD)], HEARD)
    assert np.exp(both.log_probabilities(WORDS)).sum() == pytest.approx(1)


def test_cross_validation_holds_each_row_out():
    table = ws.eval.cross_validate({"flat": Unigram(1e9), "add 1": Unigram()}, HEARD, folds=16)
    left_out = [n * math.log(n / 19) for n in (11, 3, 2)]  # One fewer is heard, and 1 is added.
    assert table.model.tolist() == ["add 1", "flat"]
    assert table.nll_marginal.tolist() == pytest.approx([-sum(left_out) / 16, math.log(4)])


def test_ratings_are_correlated_with_goodness():
    model = Unigram().fit(HEARD)
    rated = pd.DataFrame({"word": WORDS, "rating": [7, 4, 5, 1], "kind": list("aabb")})
    scores = ws.eval.evaluate(model, rated)
    assert scores.spearman_r == pytest.approx(0.8)
    assert scores.pearson_r == pytest.approx(stats.pearsonr(model.logs, rated.rating)[0])
    assert scores.by("kind").spearman_r.tolist() == pytest.approx([1, 1])
    impossible = ws.eval.evaluate(model, rated.assign(word=[*WORDS[:3], "xa"])).summary()
    assert impossible["spearman_r"] == pytest.approx(0.8) and math.isnan(impossible["pearson_r"])
    with pytest.raises(ws.InputError, match="row 1: the rating is 'good'"):
        ws.eval.evaluate(model, rated.assign(rating=[7, "good", 5, 1]))


def test_a_grammar_is_evaluated_by_its_responses():
    gen = Gen(Inventory("t d a"), Change("voi"))
    fit = ws.Parallel(gen, [Markedness("[-son +voi] #"), Ident("voi")]).with_weights([3, 1])
    scores = ws.eval.evaluate(fit, [("ad", "a t", 3), ("ad", "ad", 1)])
    devoiced = 1 / (1 + math.exp(-2))
    assert (scores.n, scores.accuracy) == (4, 0.75)
    assert scores.nll_marginal == pytest.approx(-math.log(devoiced**3 * (1 - devoiced)) / 4)
    assert scores.errors().to_numpy().tolist() == [["ad", "ad", "at"]]
    assert fit.candidates("ad", temperature=2).probability[0] == pytest.approx(1 / (1 + math.e**-1))
    with pytest.raises(ws.InputError, match="different tasks: grammar, words"):
        ws.eval.compare({"a": fit, "b": Unigram().fit(HEARD)}, HEARD)


def test_inflectors_are_compared_and_cross_validated():
    train, _, test = ws.data.split_by_lemma(VERBS)
    fits = {"few": ws.AffixTransducer().fit(train[::12]), "all": ws.AffixTransducer().fit(train)}
    table = ws.eval.compare(fits, test)
    best, other = (ws.eval.evaluate(fits[name], test, 1) for name in table.model)
    assert table.accuracy.tolist() == [best.accuracy, other.accuracy]
    assert best.accuracy > other.accuracy
    lead = other.against(best).difference
    assert table.loc[1, ["difference", "low", "high"]].tolist() == list(vars(lead).values())
    before = fits["all"].predict(test)
    held_out = ws.eval.cross_validate({"affix": fits["all"]}, VERBS, folds=2)
    assert list(held_out) == list(table) and 0.5 < held_out.accuracy[0] < 1
    assert fits["all"].predict(test).equals(before)


def test_each_reflex_is_hidden_in_turn():
    sets = pd.DataFrame(
        [(f"{c}{v}", f"{d}{v}") for c, d in ("pf", "tt", "kx") for v in "aiueo"],
        columns=["North", "South"],
    )
    model = ws.ReflexPredictor().fit(sets)
    scores = ws.eval.evaluate(model, pd.DataFrame({"North": ["pa", "ki"], "South": ["fa", ""]}))
    assert scores.items[["language", "predicted"]].to_numpy().tolist() == [
        ["North", "p a"],
        ["South", "f a"],
    ]
    assert ws.eval.cross_validate({"m": model}, sets, folds=3).accuracy[0] > 0.6
