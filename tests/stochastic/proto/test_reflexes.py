import itertools
import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import wugsmith as ws
from wugsmith.stochastic.proto.reflexes import network
from wugsmith.stochastic.proto.reflexes.alignment import align
from wugsmith.stochastic.proto.reflexes.lattice import Lattice, best_words, word_chances


@pytest.fixture(scope="module")
def sets(family):
    return family.drop(columns="form")


@pytest.fixture(scope="module")
def model(sets):
    return ws.ReflexPredictor().fit(sets[:200])


@pytest.mark.parametrize("language", ["North", "East"])
def test_fills_what_the_other_languages_determine(model, sets, language):
    filled = model.fill(sets[200:].assign(**{language: "?"}))
    assert (filled == sets[200:]).all(axis=1).mean() >= 0.95


def test_lists_are_ranked_probabilities_that_agree_with_scores_and_with_fill(model, sets):
    items = sets[200:230].assign(South="?")
    found = model.predict(items.assign(language="South"), k=10)
    for _, own in found.groupby(level=0):
        assert own.probability.is_monotonic_decreasing and own.probability.sum() <= 1
    logs = model.log_probabilities(found.drop(columns=["rank", "probability"]))
    assert np.exp(logs) == pytest.approx(found.probability.to_numpy())
    assert found.form[found["rank"] == 1].equals(model.fill(items).South.rename("form"))
    assert model.predict_reflexes(items, 10).form.equals(found.form)


def test_all_words_together_have_at_most_probability_one(model):
    words = [" ".join(w) for n in (1, 2, 3) for w in itertools.product("ptkbdmsfaeiou", repeat=n)]
    items = pd.DataFrame({"language": "South", "North": "p i", "form": words})
    chances = np.exp(model.log_probabilities(items))
    assert chances.min() > 0 and 0.9 < chances.sum() <= 1


def test_the_word_itself_and_the_other_rows_are_no_evidence(model):
    row = {"language": "East", "South": "ʘ a m a", "North": "ʘ a m a"}
    alone = model.candidates(row)
    assert alone.form[0] == "ʘ a m"
    pd.testing.assert_frame_equal(model.candidates(row | {"East": "s u s"}), alone)
    together = model.predict(pd.DataFrame([row | {"South": "ǃ x ŋ"}, row]), 10).loc[[1]]
    assert together.probability.tolist() == pytest.approx(alone.probability.tolist(), rel=1e-4)


def test_learns_a_regular_suffix(sets):
    table = pd.DataFrame({"A": sets.South, "B": sets.South + " n g u"})
    found = ws.ReflexPredictor().fit(table).candidates({"language": "B", "A": "m a s u"})
    assert found.form[0] == "m a s u n g u"


def test_of_variants_the_one_like_the_other_languages_counts(model):
    row = {"language": "East", "North": "k u s u m u / p a m a", "South": "p a m a"}
    assert model.candidates(row).form[0] == "f a m"


def test_one_set_is_enough_and_a_language_without_words_copies():
    model = ws.ReflexPredictor().fit(pd.DataFrame({"A": ["pa"], "B": ["fa"], "C": [""]}))
    filled = model.fill(pd.DataFrame({"A": ["pa", "kulu"], "B": ["?", "-"], "C": ["", "?"]}))
    assert filled.to_numpy().tolist() == [["pa", "fa", ""], ["kulu", "-", "kulu"]]


def test_saved_pickled_and_refitted_models_are_the_same(model, sets, tmp_path):
    model.save(tmp_path / "m.wug")
    items = sets[200:].drop(columns="South")
    refitted = ws.ReflexPredictor().fit(sets[:200])
    for other in (ws.load(tmp_path / "m.wug"), pickle.loads(pickle.dumps(model)), refitted):
        assert other.predict_reflexes(items, 3).equals(model.predict_reflexes(items, 3))


def test_refusals(model, sets):
    with pytest.raises(ws.InputError, match="two languages"):
        ws.ReflexPredictor().fit(sets[["North"]])
    with pytest.raises(ws.InputError, match="not been fitted"):
        ws.ReflexPredictor().predict_reflexes(sets)
    with pytest.raises(ws.InputError, match="'West' is none of"):
        model.candidates({"language": "West", "North": "pa"})


@pytest.mark.parametrize("seed", range(5))
def test_lattice_matches_brute_force(seed):
    random = np.random.default_rng(seed)
    outcomes = np.array([[0, 0], [1, 0], [2, 0], [1, 2]], np.int32)
    chances = random.dirichlet(np.ones(4), 4)
    lattice = Lattice(np.arange(0, 17, 4), np.tile(outcomes, (4, 1)), chances.ravel())
    expected = Counter()
    for choice in map(list, itertools.product(range(4), repeat=4)):
        expected[tuple(filter(None, outcomes[choice].ravel()))] += chances[range(4), choice].prod()
    del expected[()]
    words = best_words(lattice, 256)
    found = dict(zip((tuple(w[w > 0]) for w in words), word_chances(lattice, words), strict=True))
    assert len(words) == len(expected) and found == pytest.approx(dict(expected))


@pytest.mark.parametrize("seed", range(5))
def test_two_words_get_their_best_alignment(seed):
    random = np.random.default_rng(seed)
    scores = random.normal(size=(4, 4))
    scores += scores.T
    words = random.integers(1, 4, (1, 2, 5)).astype(np.int32)
    words[0, 0, 3:] = words[0, 1, 4:] = 0

    def best(a, b):
        steps = [(i, j) for i, j in [(1, 1), (1, 0), (0, 1)] if i <= len(a) and j <= len(b)]
        totals = (scores[sum(a[:i]), sum(b[:j])] + best(a[i:], b[j:]) for i, j in steps)
        return max(totals, default=0)

    first, second = align(words, scores).columns.T
    assert first[first > 0].tolist() == words[0, 0, :3].tolist()
    assert scores[first, second].sum() == pytest.approx(best(words[0, 0, :3], words[0, 1, :4]))


def test_gradient_matches_finite_differences():
    random = np.random.default_rng(0)
    net = network.Network(*(random.normal(size=shape) for shape in [(3, 4), 4, 4, 3]))
    measures, starts = random.normal(size=(5, 3)), np.array([0, 2, 5])
    right = np.array([True, False, False, True, False])
    slopes = []
    for weights in net:
        for at in np.ndindex(weights.shape):
            before = net.log_chances(measures, starts)[right].sum()
            weights[at] += 1e-7
            slopes.append((before - net.log_chances(measures, starts)[right].sum()) / 1e-7)
    assert network._gradient(net, measures, 0, starts, right) == pytest.approx(slopes, abs=1e-4)
