import itertools
import math

import numpy as np
import pandas as pd
import pynini
import pytest

import wugsmith as ws
from wugsmith.fst.alphabet import Alphabet
from wugsmith.fst.lattice import log_total
from wugsmith.stochastic.choice import fit_choice
from wugsmith.stochastic.proto.channel import CHUNK, align
from wugsmith.stochastic.proto.coding import CodedSet
from wugsmith.stochastic.proto.counts import Counts, count, observe
from wugsmith.stochastic.proto.search import count_trigrams, next_segments, propose, trigram_rows


@pytest.fixture(scope="module")
def model(family):
    return ws.SoundCorrespondences().fit(family[:200])


def test_recovers_what_no_single_daughter_keeps(model, family):
    test = family[200:]
    assert (model.predict(test).form == test.form).mean() >= 0.95


def test_lists_are_ranked_probabilities_that_agree_with_scores(model, family):
    found = model.predict(family[200:220], k=10)
    for _, own in found.groupby(level=0):
        assert own.probability.is_monotonic_decreasing and own.probability.sum() <= 1
    assert np.exp(model.log_probabilities(found.drop(columns=["rank", "probability"]))) == (
        pytest.approx(found.probability.to_numpy())
    )


def test_all_protoforms_together_have_at_most_probability_one(model):
    segments = sorted(set().union(*model.protoforms))
    words = [w for n in (1, 2, 3) for w in itertools.product(segments, repeat=n)]
    total = np.exp(model.score([(("North", ("p", "a")),)] * len(words), words))
    assert total.min() > 0 and 0.8 < total.sum() <= 1


def test_a_segment_unseen_in_training_is_copied(model):
    best = model.candidates({"North": "ʘapa", "South": "ʘaba", "East": "ʘaf"}, 1)
    assert best.form[0] == "ʘ a p a"


def test_a_row_without_reflexes_is_kept(model):
    found = model.predict(pd.DataFrame({"North": ["", "p a p a"]}))
    assert found.form.tolist() == ["", "p a p a"] and found.probability[0] == 0


def test_table_has_the_conditioned_laws(model):
    table = model.correspondences("North").set_index(["ancestor", "environment"])
    assert table.loc[("k", "_ {e,i}")].tolist()[1::2] == ["t͡ʃ", 1]
    assert table.loc[("k", "elsewhere")].reflex == "k"


def test_tone_may_depend_on_the_first_segment():
    rows = [
        {"form": f"{c} {v} H", "A": f"{c.translate(str.maketrans('bd', 'pt'))} {v} {tone}"}
        for c, tone in zip("ptsmbd", "˥˥˥˥˩˩", strict=True)
        for v in "aeiou"
    ]
    model = ws.SoundCorrespondences().fit(pd.DataFrame(rows))
    assert "# {b,d} … _" in model.correspondences().environment.tolist()
    found = model.predict_reflexes(pd.DataFrame({"form": ["b a H", "p a H"]}))
    assert found.form.tolist() == ["p a ˩", "p a ˥"]


@pytest.mark.parametrize("language", ["North", "South", "East"])
def test_transducer_is_a_distribution_for_each_protoform(model, family, language):
    machine = model.transducer(language)
    alphabet = Alphabet(name for label, name in machine.input_symbols() if label)
    for protoform in family.form[200:210]:
        lattice = pynini.compose(alphabet.acceptor(protoform.split()), machine)
        assert log_total(lattice) == pytest.approx(0, abs=1e-5)


def test_predicts_missing_reflexes_with_or_without_the_protoform(model, family):
    test = family[200:]
    for hidden in (test.assign(North=""), test.assign(North="").drop(columns="form")):
        found = model.predict_reflexes(hidden)
        assert set(found.language) == {"North"} and (found.form == test.North).mean() > 0.9


def test_saved_model_is_the_same(model, family, tmp_path):
    model.save(tmp_path / "m.wug")
    loaded = ws.load(tmp_path / "m.wug")
    pd.testing.assert_frame_equal(loaded.predict(family[200:], 3), model.predict(family[200:], 3))
    pd.testing.assert_frame_equal(loaded.correspondences(), model.correspondences())


def test_one_set_is_enough_to_fit():
    model = ws.SoundCorrespondences().fit(pd.DataFrame({"form": ["pa"], "A": ["fa"]}))
    assert model.candidates({"A": "fa"}, 1).form[0] == "p a"


def test_many_long_words_do_not_underflow():
    rng = np.random.default_rng(0)
    words = [" ".join(rng.choice(list("ptkaiumns"), 50)) for _ in range(6)]
    table = pd.DataFrame({"form": words} | {f"L{i}": words for i in range(30)})
    model = ws.SoundCorrespondences(width=4).fit(table[:5])
    assert model.predict(table[5:]).form.tolist() == words[5:]


def random_channel(seed):
    """Two words of 2 and 3 symbols, and an inventory of EDGE and two ancestors."""
    coded = CodedSet(np.ones(5, np.int64), np.array([0, 2, 5]), np.array([0, 1]))
    table = np.random.default_rng(seed).uniform(0.01, 0.3, (7, CHUNK + 1, 3))
    table[:, :, 0] = 0
    for row, left in enumerate([2, 1, 0, 3, 2, 1, 0]):
        table[row, left + 1 :] = 0
    return coded, table


def alignments(table, row, length, protoform):
    for sizes in itertools.product(range(CHUNK + 1), repeat=len(protoform)):
        if sum(sizes) == length:
            rows = row + np.cumsum([0, *sizes[:-1]])
            yield math.prod(table[rows, list(sizes), list(protoform)]), sizes


@pytest.mark.parametrize("seed", range(3))
def test_search_and_alignment_match_brute_force(seed):
    coded, table = random_channel(seed)
    trigrams = trigram_rows([np.array([1, 2, 1])], 3)
    count_trigrams(trigrams, np.array([1, 2, 1]), 1)

    def score(protoform):
        padded, chances, total = [0, 0, *protoform, 0], np.zeros(3), 0
        for i in range(len(protoform) + 1):
            next_segments(trigrams, padded[i], padded[i + 1], chances)
            total += math.log(chances[padded[i + 2]])
        sums = [sum(p for p, _ in alignments(table, *word, protoform)) for word in [(0, 2), (3, 3)]]
        return total + 2**-0.4 * np.log(sums).sum()

    best = sorted((w for n in range(1, 6) for w in itertools.product([1, 2], repeat=n)), key=score)
    found, scores = propose(table, coded, trigrams, 64)
    assert [tuple(row[row > 0]) for row in found[:3]] == best[:-4:-1]
    assert scores[:3] == pytest.approx([score(word) for word in best[:-4:-1]])
    cuts = align(table, coded, np.array([1, 2, 1]))
    assert tuple(np.diff(cuts[1])) == max(alignments(table, 3, 3, (1, 2, 1)))[1]


def test_choice_recovers_the_weights_of_a_logit_model():
    rng, weights = np.random.default_rng(0), np.array([1.0, -2.0])
    features = [rng.normal(size=(rng.integers(2, 6), 2)) for _ in range(300)]
    wanted = [np.exp(f @ weights) / np.exp(f @ weights).sum() for f in features]
    assert fit_choice(features, wanted, np.zeros(2), 1e-6) == pytest.approx(weights, abs=0.02)


def test_reconstructs_proto_purus_from_its_wordlist(real_data):
    sets = ws.data.load("wordlists", "purus", "all")
    sets = sets[(sets.form != "") & (sets.iloc[:, 2:] != "").sum(axis=1).gt(1)]
    test = sets.sample(frac=0.3, random_state=0)
    model = ws.SoundCorrespondences().fit(sets.drop(test.index))
    assert ws.eval.protoforms.score(test, model.predict(test)).summary()["accuracy"] > 0.6


def test_counts_survive_the_growth_of_their_table():
    counts, contexts = Counts(), np.random.default_rng(0).integers(1, 2**62, 40_000).tolist()
    rows = len(counts.table)
    for times, context in enumerate(contexts):
        observe(counts.with_room(1), context, 7, times)
    assert rows < len(counts.table) <= 4 * rows
    assert [count(counts.table, context) for context in contexts] == list(range(len(contexts)))


def test_reflexes_keep_repeated_labels_and_take_an_empty_table(model, family):
    items = family[200:202].drop(columns=["form", "East"]).set_axis([7, 7])
    found = model.predict_reflexes(items)
    assert found.index.tolist() == [7, 7] and found.form.tolist() == family.East[200:202].tolist()
    assert model.predict_reflexes(family[:0]).empty
