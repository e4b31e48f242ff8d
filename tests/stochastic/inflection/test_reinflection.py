import numpy as np
import pandas as pd
import pytest

import wugsmith as ws


def pairs(table, size, seed):
    sources = table.rename(columns={"tags": "source_tags", "form": "source"})
    joined = sources.merge(table, on="lemma").sample(size, random_state=seed)
    return joined[["source_tags", "source", "tags", "form"]]


@pytest.fixture(scope="module")
def data(harmonic):
    new = harmonic.lemma.isin(harmonic.lemma.unique()[:10])
    return (
        harmonic[~new].sample(500, random_state=0),
        pairs(harmonic[~new], 700, 0),
        pairs(harmonic[new], 60, 1),
    )


@pytest.mark.parametrize("tagged", [True, False])
@pytest.mark.parametrize("with_lemmas", [True, False])
def test_reinflection(data, tagged, with_lemmas, tmp_path):
    lemmas, train, test = (
        t if tagged else t.drop(columns="source_tags", errors="ignore") for t in data
    )
    model = ws.Reinflector().fit([lemmas, train] if with_lemmas else train)
    listed = model.predict(test, k=3)
    assert ws.eval.score(test, listed).accuracy > (0.9 if with_lemmas else 0.6)
    assert (listed.groupby(level=0).probability.sum() <= 1 + 1e-5).all()
    assert np.exp(model.log_probabilities(listed)) == pytest.approx(listed.probability, rel=1e-4)
    model.save(tmp_path / "model.wug")
    pd.testing.assert_frame_equal(ws.load(tmp_path / "model.wug").predict(test, k=3), listed)


def test_any_inflector_will_do(data):
    model = ws.Reinflector(ws.AffixTransducer).fit(data[:2], dev=data[2][:5])
    assert ws.eval.score(data[2], model.predict(data[2])).accuracy > 0.8


def test_a_source_without_tags_is_recalled_and_fills_a_cell():
    """Nothing but the source `...ot` shows that a lemma's plural is not `...at`."""
    stems = [a + "i" + b + "u" + c for a in "ptkm" for b in "lrn" for c in "bdgs"]
    plural = {stem: stem + ("ot" if n % 5 in (0, 3) else "at") for n, stem in enumerate(stems)}
    rows = [(stem, "N;GEN", stem + "en") for stem in stems]
    rows += [(stem, "N;PL", plural[stem]) for stem in stems[12:]]
    pairs = [(plural[stem], "N;GEN", stem + "en") for stem in stems[:12]]
    model = ws.Reinflector().fit(
        [
            pd.DataFrame(rows, columns=["lemma", "tags", "form"]),
            pd.DataFrame(pairs, columns=["source", "tags", "form"]),
        ]
    )
    # Files of shared tasks call the source a lemma.
    asked = pd.DataFrame({"lemma": [stem + "en" for stem in stems[:12]], "tags": "N;PL"})
    listed = model.predict(asked, k=3)
    right = [plural[stem] for stem in stems[:12]]
    alone = model.inflector.predict([(stem, "N;PL") for stem in stems[:12]])
    assert (listed.form[listed["rank"] == 1] == right).sum() >= 10 > (alone.form == right).sum()
    assert (listed.groupby(level=0).probability.sum() <= 1 + 1e-5).all()
    assert np.exp(model.log_probabilities(listed)) == pytest.approx(listed.probability, rel=1e-4)
