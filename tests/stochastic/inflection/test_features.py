"""What every inflector gains from the base class: features of lemmas, frequencies, dotted tags."""

import random

import numpy as np
import pandas as pd
import pytest

import wugsmith as ws
from wugsmith.data.inflection.tags import escape_dots

PLURALS = {"m": "ok", "f": "en", "n": "ir"}
MODELS = [ws.EditTransducer, ws.AffixTransducer]


def stems(count):
    rng = random.Random(0)
    syllables = [c + v for c in "ptkmnsl" for v in "aiu"]
    words = ("".join(rng.choices(syllables, k=3)) + "t" for _ in range(2 * count))
    return list(dict.fromkeys(words))[:count]


@pytest.fixture(scope="module")
def nouns():
    """Made-up nouns whose plural follows from their gender, and from nothing else."""
    rows = [
        (stem, tags, stem + ending, gender)
        for stem, gender in zip(stems(90), "mfn" * 30, strict=True)
        for tags, ending in (("N;SG", ""), ("N;PL", PLURALS[gender]))
    ]
    return pd.DataFrame(rows, columns=["lemma", "tags", "form", "gender"])


@pytest.fixture(scope="module", params=MODELS)
def gendered(request, nouns, tmp_path_factory):
    """It has been saved and loaded. It knows the last lemma only in the singular."""
    path = tmp_path_factory.mktemp("models") / "nouns.wug"
    request.param().fit(nouns[:-1]).save(path)
    return ws.load(path)


def test_gender_decides_the_form(gendered):
    asked = pd.DataFrame({"lemma": "mulukat", "tags": "N;PL", "gender": ["m", "F", "n"]})
    assert gendered.predict(asked).form.tolist() == ["mulukatok", "mulukaten", "mulukatir"]
    assert gendered.candidates("mulukat", "N;PL;gender=f").form[0] == "mulukaten"


def test_a_known_lemma_keeps_its_gender(gendered, nouns):
    last = nouns.iloc[-1]
    paradigm = gendered.paradigm(last.lemma)
    assert dict(paradigm[["tags", "form"]].to_numpy()) == {"N;SG": last.lemma, "N;PL": last.form}
    assert gendered.analyze(last.form, 1)[["lemma", "tags"]].to_numpy().tolist() == [
        [last.lemma, "N;PL"]
    ]


def test_an_unknown_gender_is_summed_over(gendered):
    listed = gendered.predict([("fofofot", "N;PL")], k=3)
    assert set(listed.form) == {"fofofot" + ending for ending in PLURALS.values()}
    assert listed.probability.tolist() == pytest.approx([1 / 3] * 3, abs=0.15)
    assert np.exp(gendered.log_probabilities(listed)) == pytest.approx(listed.probability, rel=1e-4)


def test_a_gender_that_training_never_had_gets_a_warning(gendered):
    with pytest.warns(UserWarning, match="no lemma with 'gender=x'"):
        gendered.predict(pd.DataFrame({"lemma": ["kat"], "tags": "N;PL", "gender": "x"}))


@pytest.mark.parametrize("make", MODELS)
def test_frequencies_weigh_the_forms_of_known_and_new_lemmas(make, tmp_path):
    rows = [(s, "V;PST", s + end, n) for s in stems(100) for end, n in (("ed", 90), ("o", 10))]
    make().fit(pd.DataFrame(rows, columns=["lemma", "tags", "form", "frequency"])).save(
        tmp_path / "m"
    )
    model = ws.load(tmp_path / "m")
    listed = model.predict([(rows[0][0], "V;PST")], k=2)
    assert listed.probability.iloc[0] / listed.probability.iloc[1] == pytest.approx(9)
    assert np.exp(model.log_probabilities(listed)) == pytest.approx(listed.probability, rel=1e-4)
    assert model.candidates("fofofot", "V;PST").probability[0] > 0.75


def test_a_negative_frequency_is_refused(nouns):
    with pytest.raises(ws.InputError, match="row 0: a frequency"):
        ws.AffixTransducer().fit(nouns.assign(frequency=-1))


def test_dots_part_features(harmonic):
    dotted = harmonic.assign(tags=harmonic.tags.str.replace(";", ".").str.lower())
    is_new = dotted.tags == "n.pl.pss1s.abl"
    model = ws.EditTransducer().fit(dotted[~is_new][:900])
    assert ws.eval.score(dotted[is_new], model.predict(dotted[is_new])).accuracy > 0.8


@pytest.mark.parametrize("make", MODELS)
def test_a_model_from_before_dots_parted_features_predicts_as_it_did(make, nouns):
    dotted = nouns[["lemma", "tags", "form"]].assign(tags=nouns.tags.str.replace(";", "."))
    whole = dotted.assign(tags=dotted.tags.map(escape_dots))
    before = make().fit(whole)
    archive = before.to_archive()
    archive.state["rows"] = dotted.to_numpy().tolist()
    del archive.state["whole_dots"]
    found = make.from_archive(archive).candidates("fofofot", "N.PL")
    pd.testing.assert_frame_equal(found, before.candidates("fofofot", escape_dots("N.PL")))


def test_an_ensemble_takes_features_too(gendered, nouns):
    combined = ws.ensemble([gendered, gendered], nouns[-20:])
    assert combined.candidates("mulukat", "N;PL;gender=n").form[0] == "mulukatir"
