import pickle

import numpy as np
import pandas as pd
import pytest

import wugsmith as ws
from wugsmith.data.catalogue import dataset, fetch
from wugsmith.stochastic import korean
from wugsmith.stochastic.korean import FEATURES, KoreanModel

WORDS = pd.DataFrame(
    [(stem, end) for stem in ["tolp", "sulk", "kolT", "pvlk", "cak"] for end in ["ta", "na", "a"]],
    columns=["stem", "suffix"],
)
# Invented pronunciations, with the number of times that each speaker gives them.
HEARD = {
    "tolp-ta": {"tolda": 6, "topda": 2, "tolpda": 2, "tolpta": 1},
    "sulk-ta": {"sulda": 4, "sukda": 4, "sulkda": 2},
    "pvlk-na": {"pvNna": 6, "pvlkna": 2, "pvlla": 1},
    "kolT-ta": {"kolda": 5},
    "cak-ta": {"cakda": 9, "cakta": 1},
    "cak-na": {"caNna": 8, "cakna": 2},
    "sulk-a": {"sulka": 9},
}


@pytest.fixture(scope="module")
def responses():
    rows = [
        {"speaker": speaker, "stem": stem, "suffix": suffix, "count": count}
        | korean.features(stem, suffix, surface)
        for speaker in "abc"
        for word, forms in HEARD.items()
        for stem, suffix in [word.split("-")]
        for surface, count in forms.items()
    ]
    return pd.DataFrame(rows)


@pytest.fixture(scope="module")
def model(responses):
    return KoreanModel().fit(responses)


def plain(name):
    return KoreanModel(name, speaker_effects=False, stem_effects=False)


def likeliest(model, stem, suffix):
    return model.predict(pd.DataFrame({"stem": [stem], "suffix": [suffix]}))["surface"][0]


@pytest.mark.parametrize("name", ["average", *korean.GRAMMARS])
def test_every_outcome_is_possible_and_they_sum_to_one(responses, name):
    predicted = plain(name).fit(responses).predict(WORDS)
    assert predicted.groupby("word")["probability"].sum().tolist() == pytest.approx([1] * 15)
    assert predicted["probability"].min() > 0
    assert not predicted.duplicated(["word", *FEATURES]).any()


def test_a_surface_form_has_the_features_beside_it(model):
    predicted = model.predict(WORDS.assign(word=WORDS["stem"] + "-" + WORDS["suffix"]))
    for row in predicted.dropna(subset="surface").to_dict("records"):
        found = korean.features(*row["word"].split("-"), row["surface"])
        assert found == {feature: row[feature] for feature in FEATURES}


def test_only_some_grammars_can_be_opaque(responses):
    found = {name: likeliest(plain(name).fit(responses), "kolT", "ta") for name in korean.GRAMMARS}
    assert {found[name] for name in ["opaque-parallel", "stratal", "rules-TSNL"]} == {"kolda"}
    for name in ["parallel", "rules-STNL"]:
        forms = plain(name).fit(responses).result.candidates("nʌlt+ta", 99).set_index("form")
        assert forms["probability"].get("nʌlt*a", 0) <= forms["probability"]["nʌlta"] + 1e-9


@pytest.mark.parametrize(("order", "twin"), [("LNTS", "TNLS"), ("SLNT", "STNL"), ("TSLN", "TSNL")])
def test_eight_orders_stand_for_all(responses, order, twin):
    first, second = (plain(f"rules-{name}").fit(responses) for name in (order, twin))
    assert first.llf == pytest.approx(second.llf)


@pytest.mark.parametrize(
    ("stem", "suffix", "surface"),
    [
        ("silh", "ta", "silTa"),
        ("palp", "hi", "palPi"),
        ("vps", "nxn", "vmnxn"),
        ("kaps", "i", "kapSi"),
        ("goC", "to", "gotdo"),
        ("sin", "ko", "singo"),
        ("ka", "ta", "kata"),
        ("malk", "a", "malka"),
    ],
)
def test_junctures_that_the_data_lack(model, stem, suffix, surface):
    assert likeliest(model, stem, suffix) == surface


def test_saving(model, responses, tmp_path):
    model.save(tmp_path / "model.wug")
    again = ws.load(tmp_path / "model.wug")
    assert korean.score(again, responses) == korean.score(model, responses)
    pd.testing.assert_frame_equal(again.predict(WORDS), model.predict(WORDS))
    assert "sd by speaker: tensification" in again._repr_html_()


def test_scores_come_from_the_predictions(model, responses):
    predicted = model.predict(WORDS)
    given = responses.astype(dict.fromkeys(FEATURES, "Int8"))
    given = given.assign(word=given["stem"] + given["suffix"]).merge(predicted)
    assert len(given) == len(responses)
    expected = -np.average(np.log(given["probability"]), weights=given["count"])
    assert korean.score(model, responses)["nll_marginal"] == pytest.approx(expected)


def test_the_average_gives_each_speaker_one_grammar(responses):
    model = KoreanModel("average").fit(responses)
    members = [KoreanModel(name).fit(responses) for name in model.fits]
    for measure in (KoreanModel.log_probabilities, KoreanModel.joint_log_likelihood):
        expected = np.mean([np.exp(measure(member, responses)) for member in members], axis=0)
        assert np.array(measure(model, responses)) == pytest.approx(np.log(expected))


def test_the_joint_score_learns_a_speakers_habit(model):
    lax = {"stem": "cak", "suffix": "ta", "speaker": "new"} | korean.features("cak", "ta", "cakta")
    once, often = (korean.score(model, pd.DataFrame([lax] * n)) for n in (1, 30))
    assert once["nll_joint"] == pytest.approx(once["nll_marginal"], abs=0.1)
    assert often["nll_joint"] < 0.8 * often["nll_marginal"]


def load(*splits):
    return pd.concat(ws.data.load("korean", "kor", split) for split in splits)


def test_the_coding_is_the_tasks(real_data):
    rows = pd.read_csv(fetch("korean", "kor", "train"))
    rows = rows.drop_duplicates(["Word_romanization", "Production_R"])
    words = rows[["Stem_romanization", "Affix_romanization", "Production_R"]].to_numpy()
    found = pd.DataFrame([korean.features(*word) for word in words], rows.index, dtype=float)
    differs = (found.fillna(-1) != rows[list(FEATURES)].fillna(-1)).any(axis=1)
    assert not differs.any(), rows[differs].iloc[:, 12:]


def test_the_default_tensifies_more_where_the_obstruent_is_deleted(real_data):
    train = load("train", "dev")
    outcomes = KoreanModel().fit(train).outcomes(train[train["suffix"] == "ta"])
    kept, deleted = (
        np.average(rows["Tensification"].astype(float), weights=rows["probability"])
        for _, rows in outcomes.groupby("C_deletion")
    )
    assert deleted > kept + 0.02


def test_corpora_alone(real_data):
    corpora = load("adult_obstruent", "adult_sonorant", "adult_vowel", "infant")
    model = KoreanModel().fit(corpora, load("dictionary"))
    assert all(np.isfinite(fit.bse).all() for fit in model.fits.values())
    assert likeliest(model, "salm", "ko") == "samgo"
    table = korean.score_by_frequency(model, load("dev"))
    assert table["frequency"].tolist() == ["high", "low", "nonce"]


def test_tables_made_in_memory_are_checked_as_files_are(model, responses, tmp_path):
    padded = pd.concat([responses, responses.head(2).drop(columns=list(FEATURES))])
    expected, found = korean.score(model, responses), korean.score(model, padded)
    assert (found["n"], found["set_aside"]) == (expected["n"], 2)
    assert found["nll_marginal"] == pytest.approx(expected["nll_marginal"])
    with pytest.raises(ws.InputError, match="expected 0, 1 or NA"):
        korean.score(model, responses.assign(Tensification=2))
    with pytest.raises(ws.InputError, match="'suffix'"):
        model.predict(WORDS[["stem"]])
    with pytest.raises(ws.InputError, match="has not been fitted"):
        KoreanModel().save(tmp_path / "unfitted.wug")


def test_forms_are_listed_scored_and_drawn_as_for_any_model(model):
    outcomes = model.outcomes([("tolp", "na")]).dropna(subset="surface")
    listed = model.candidates("tolp", "na", k=99)
    assert listed["form"].tolist() == outcomes["surface"].tolist()
    assert listed["probability"].tolist() == pytest.approx(outcomes["probability"].tolist())
    best, probability = listed.iloc[0]
    assert model.log_probability("tolp", "na", best) == pytest.approx(np.log(probability))
    assert model.log_probability("tolp", "na", "pomna") == -np.inf
    assert model.log_probability("tolp", "na", "zzz") == -np.inf
    drawn = model.sample("tolp", "na", n=2000, seed=0)
    assert drawn.count(best) / 2000 == pytest.approx(probability, abs=0.04)
    assert model.candidates("tolp", "na", temperature=5)["probability"][0] < probability
    pd.testing.assert_frame_equal(
        pickle.loads(pickle.dumps(model)).predict(WORDS, 3), model.predict(WORDS, 3)
    )


def test_forms_may_stand_for_their_features(responses):
    heard = [(*word.split("-"), form) for word, forms in HEARD.items() for form in forms]
    coded = pd.DataFrame({"stem": a, "suffix": b} | korean.features(a, b, c) for a, b, c in heard)
    model = KoreanModel().fit(heard)
    assert model.llf == pytest.approx(KoreanModel().fit(coded).llf)
    expected = -model.log_probabilities(heard).mean()
    assert ws.eval.evaluate(model, coded).nll_marginal == pytest.approx(expected)


def test_a_stem_is_the_same_in_hangul(model):
    romanised, hangul = (model.outcomes([word]) for word in [("sulk", "ta"), ("숡", "다")])
    assert hangul["probability"].tolist() == pytest.approx(romanised["probability"].tolist())
    assert {*hangul["surface"][:2]} == {"sult*a", "sukt*a"}


def test_predictions_are_less_sure_than_the_fitted_weights(model):
    unheard = pd.DataFrame({"input": ["an+ka"], "form": "ank*a", "chance": 0.5})
    [certain] = model.fits["stratal"].log_probabilities(unheard)
    assert np.log(0.5) < model.log_probability("sin", "ko", "singo") < certain - 0.03


def test_the_catalogues_files_need_no_note(real_data, recwarn):
    for split in dataset("korean").splits("kor"):
        if split != "new":
            ws.data.load("korean", "kor", split)
    assert not [str(warning.message) for warning in recwarn]


def test_an_ensemble_scores_responses_by_their_forms(model, responses):
    alone, both = (ws.eval.evaluate(own, responses) for own in (model, ws.ensemble([model] * 2)))
    assert both.nll_marginal == pytest.approx(alone.nll_marginal, abs=0.05)


def test_rows_without_a_speaker_count_one_by_one(model, responses):
    scores = ws.eval.evaluate(model, responses.assign(speaker=None), by="speaker")
    assert scores.nll_joint == pytest.approx(scores.nll_marginal)
