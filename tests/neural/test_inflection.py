import itertools
import random
from functools import partial

import numpy as np
import pandas as pd
import pytest

import wugsmith as ws
from wugsmith.neural import checkpoint, training

SMALL = {"width": 32, "layers": 1, "epochs": 16}


def paradigms(count, seed):
    """A simulated language with a prefix, and a suffix in harmony with the last vowel."""
    rng = random.Random(seed)
    stems = ["".join(rng.choice(c) for c in ["ptk", "aeiu", "lmns", "aeiu"]) for _ in range(count)]
    rows = [
        (stem, f"N;{number};{state}", prefix + stem + ("ler" if stem[-1] in "ei" else "lar") * many)
        for stem in stems
        for number, many in [("SG", 0), ("PL", 1)]
        for state, prefix in [("DEF", "ho"), ("INDF", "")]
    ]
    return pd.DataFrame(rows, columns=["lemma", "tags", "form"])


TRAIN, DEV = paradigms(60, 0), paradigms(10, 1)


@pytest.fixture(scope="module")
def gru():
    return ws.GruInflector(**SMALL).fit(TRAIN, DEV)


@pytest.fixture(scope="module")
def transformer():
    return ws.TransformerInflector(**SMALL).fit(TRAIN)


@pytest.fixture(params=["gru", "transformer"])
def model(request):
    return request.getfixturevalue(request.param)


def test_learns_the_toy_language(model):
    assert (model.predict(DEV).form == DEV.form).mean() >= 0.95


def test_tags_are_a_set_and_unseen_symbols_are_copied(model):
    cells = DEV[["lemma", "tags"]].copy()
    cells.iloc[:2] = [("жiщa", "N;PL;DEF"), ("жiщa", "DEF;PL;N")]
    found = model.predict(cells)
    assert found.form[0] == found.form[1] == "hoжiщalar"
    assert found.probability[0] == found.probability[1]


def test_cached_search_agrees_with_scoring_whole_words(model):
    found = model.predict(DEV, k=2)
    assert np.exp(model.log_probabilities(found)) == pytest.approx(found.probability, abs=1e-4)
    assert (found.groupby(level=0).probability.sum() <= 1 + 1e-5).all()


def test_saved_model_is_the_same(model, tmp_path):
    model.save(tmp_path / "m.wug")
    pd.testing.assert_frame_equal(ws.load(tmp_path / "m.wug").predict(DEV), model.predict(DEV))


def test_beam_finds_the_best_strings_of_a_brute_force_list(gru):
    from wugsmith.neural.search import beam_search, log_probabilities
    from wugsmith.neural.vocabulary import Source

    vocabulary, network = gru.seq2seq.vocabulary, gru.seq2seq.network
    source = Source([("", "pa")], ["N", "SG", "INDF"])
    words = [w for n in (1, 2) for w in itertools.product(vocabulary.lists["outputs"], repeat=n)]
    scores = log_probabilities(network, [vocabulary.encode(source, word) for word in words])
    (found,) = beam_search(network, [vocabulary.encode(source)], np.array([2]), len(words))
    assert [score for _, score in found[:5]] == pytest.approx(sorted(scores)[:-6:-1], abs=1e-3)
    assert vocabulary.decode(source, found[0][0]) == words[scores.argmax()]


def test_the_model_kept_is_the_best_on_development_data(gru):
    history = gru.history()
    best = history.sort_values(["accuracy", "loss"], ascending=[False, True]).iloc[0]
    assert -gru.log_probabilities(DEV).mean() == pytest.approx(best.loss, abs=1e-4)


def test_training_stops_when_development_data_gains_nothing(gru):
    contrary = DEV.assign(form=[form[::-1] for form in DEV.form])
    assert len(ws.GruInflector(**SMALL).fit(TRAIN, contrary).history()) < SMALL["epochs"]


def test_a_killed_run_resumes_to_the_same_model(gru, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "SECONDS", 0)
    update, steps = training._update, itertools.count()

    def dying(*arguments):
        if next(steps) == 70:
            raise KeyboardInterrupt
        return update(*arguments)

    monkeypatch.setattr(training, "_update", dying)
    model = ws.GruInflector(checkpoint=tmp_path / "m", **SMALL)
    with pytest.raises(KeyboardInterrupt):
        model.fit(TRAIN, DEV)
    assert len(list(tmp_path.glob("m.*.checkpoint"))) == 1
    with pytest.warns(UserWarning, match="after epoch 4"):
        model.fit(TRAIN, DEV)
    pd.testing.assert_frame_equal(model.predict(DEV), gru.predict(DEV), check_exact=True)
    assert not list(tmp_path.iterdir())


def test_ensemble_with_the_edit_transducer(gru, tmp_path):
    model = ws.ensemble([ws.EditTransducer().fit(TRAIN), gru], DEV)
    model.save(tmp_path / "e.wug")
    found = ws.load(tmp_path / "e.wug").predict(DEV)
    pd.testing.assert_frame_equal(found, model.predict(DEV))
    assert (found.form == DEV.form).all()


def test_analysis(gru):
    row = DEV.iloc[2]
    assert gru.analyze(row.form, 1)[["lemma", "tags"]].iloc[0].tolist() == [row.lemma, row.tags]


def test_reinflection_alone_and_in_an_ensemble(gru, tmp_path):
    other = TRAIN.iloc[np.arange(40) ^ 2].reset_index()
    pairs = TRAIN[:40].drop(columns="lemma").assign(source_tags=other.tags, source=other.form)
    neural = ws.Reinflector(partial(ws.GruInflector, **SMALL)).fit(TRAIN)
    ws.ensemble([neural, ws.Reinflector().fit(TRAIN)], pairs).save(tmp_path / "e.wug")
    for model in (neural, ws.load(tmp_path / "e.wug")):
        found = model.predict(pairs)
        assert (found.form == pairs.form).mean() >= 0.9
        assert np.exp(model.log_probabilities(found)) == pytest.approx(found.probability, abs=1e-3)


def test_refusals(gru):
    with pytest.raises(ws.InputError, match="past the limit"):
        gru.predict([("pa" * 200, "N;SG")])
    with pytest.raises(ws.InputError, match="models of one task"):
        ws.ensemble([gru, ws.SoundCorrespondences()])
    with pytest.raises(ws.InputError, match="width must be"):
        ws.GruInflector(width=30)
    with pytest.raises(ws.InputError, match="not been fitted"):
        ws.GruInflector().predict(DEV)
