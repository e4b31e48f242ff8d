import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import pearsonr, spearmanr

import wugsmith as ws
from wugsmith.data.children.files import read_lexicon, read_rates
from wugsmith.eval import children
from wugsmith.stochastic.child.parameters import NEUTRAL

LEXICON, ITEMS = (
    read_lexicon(ws.data.sample("children_lexicon")),
    read_rates(ws.data.sample("children_items")),
)


@pytest.fixture(scope="module")
def model():
    return ws.NoisyRetrieval().fit(LEXICON)


@pytest.fixture(scope="module")
def scored(model):
    return children.cross_validate(model, ITEMS, folds=4)


def held_out_r(model, items, folds):
    predicted = np.zeros(len(items))
    for tuned, places in children.held_out(model, items, folds):
        predicted[places] = np.exp(tuned.log_probabilities(items.iloc[places]))
    return pearsonr(predicted, items.rate).statistic


def shuffled(items, seed):
    return items.assign(rate=np.random.default_rng(seed).permutation(items.rate))


def test_agreement_is_scipys(scored):
    record = children.agreement(scored)
    assert record["pearson_r"] == pytest.approx(pearsonr(scored.probability, scored.rate)[0])
    assert record["spearman_r"] == pytest.approx(spearmanr(scored.probability, scored.rate)[0])
    assert 0.3 < record["pearson_low"] < record["pearson_r"] < record["pearson_high"]
    assert record["rmse"] < record["rmse_constant"]
    assert scored.index.equals(ITEMS.index)


def test_rates_that_do_not_vary_have_no_correlation(scored):
    assert np.isnan(children.agreement(scored.assign(rate=0.9))["pearson_r"])


def test_a_lemmas_rates_never_reach_its_own_scores(model, scored):
    own = ITEMS.lemma == "susi"
    again = children.cross_validate(model, ITEMS.assign(rate=ITEMS.rate.mask(own, 0)), folds=4)
    assert again.probability[own].equals(scored.probability[own])
    assert not again.probability.equals(scored.probability)


def test_scores_say_when_they_are_in_sample(model, scored):
    def sample(model):
        return children.agreement(children.evaluate(model, ITEMS[:10]))["sample"]

    assert children.agreement(scored)["sample"] == sample(model.tuned(ITEMS[10:])) == "held-out"
    assert sample(model.tuned(ITEMS[9:])) == "in-sample"
    assert "in-sample" in sample(model)


def test_shuffled_rates_give_no_correlation(model):
    assert np.mean([held_out_r(model, shuffled(ITEMS, seed), 4) for seed in range(5)]) < 0.1


@pytest.mark.parametrize(
    ("item", "said", "label"),
    [
        ("sudelle", "sudelːe", "correct"),
        ("sudelle", "susi", "bare_nominative"),
        ("sudelle", "sudesːɑ", "other_case"),
        ("sudelle", "susilːe", "stem_error"),
        ("maton", "mɑtːon", "stem_error"),
        ("lampaan", "lɑmːɑːn", "stem_error"),
        ("lampaan", "lɑmːɑksen", "wrong_class"),
        ("venettä", "ʋeneæ", "wrong_class"),
        ("sudelle", "tudelːe", "slip"),
    ],
)
def test_labels(item, said, label):
    response = ITEMS[ITEMS.form == item].assign(response=said)
    assert children.label_responses(LEXICON, response).tolist() == [label]


def test_the_profile_accounts_for_every_error(model):
    errors = children.expected_errors(model, ITEMS)
    total = errors[[*children.ERROR_TYPES, "unlisted"]].sum(axis=1)
    assert total.to_numpy() == pytest.approx(1 - np.exp(model.log_probabilities(ITEMS)))
    profile = children.error_profile(errors)
    assert profile[list(children.ERROR_TYPES)].sum() == pytest.approx(1)
    assert profile.over_regularised > 3 * profile.over_irregularised


def test_counts_are_compared_over_the_types_that_were_coded():
    profile = pd.Series([0.1, 0.3, 0.2, 0.2, 0.2], children.ERROR_TYPES)
    table = children.compare_error_types(profile, {"Other case": 20, "bare-nominative": 20})
    assert table.model.tolist() == pytest.approx([0.25, 0.75])
    assert table.attrs["distance"] == pytest.approx(0.25)
    assert table.attrs["g"] == pytest.approx(40 * (np.log(2) + np.log(2 / 3)))
    with pytest.raises(ws.InputError, match="'typo' is not a type of error"):
        children.compare_error_types(profile, {"typo": 1, "slip": 2})


def test_density_by_form_and_by_class():
    nouns = {"ka": "n ta", "mo": "n ta", "pu": "n a", "li": "m a"}
    rows = [
        (lemma, case, lemma + ending, 3)
        for lemma, endings in nouns.items()
        for case, ending in zip(["GEN", "PAR"], endings.split(), strict=True)
    ]
    lexicon = pd.DataFrame(rows, columns=["lemma", "case", "form", "frequency"])
    table = children.predictors(lexicon, lexicon[lexicon["case"] == "GEN"])
    assert table.density_by_form.tolist() == [2, 2, 2, 0]
    assert table.density_by_class.tolist() == [1, 1, 0, 0]
    assert table.form_frequency.tolist() == [3] * 4


@pytest.mark.parametrize("density", ["form", "class"])
def test_regression_recovers_known_effects(density):
    counts = children.predictors(LEXICON, ITEMS)[["form_frequency", f"density_by_{density}"]]
    logs = np.log1p(counts.to_numpy())
    f, d = ((logs - logs.mean(axis=0)) / logs.std(axis=0)).T
    noise = 1e-3 * np.random.default_rng(0).normal(size=len(f))
    rate, probability = expit(1 + 0.5 * f + 0.8 * d - 0.3 * f * d + noise), expit(2 - f + noise)
    table = children.regress(LEXICON, ITEMS.assign(rate=rate, probability=probability), density)
    assert table.children.tolist() == pytest.approx([1, 0.5, 0.8, -0.3], abs=0.01)
    assert table.model.tolist() == pytest.approx([2, -1, 0, 0], abs=0.01)


def test_a_cohort_answers_at_the_models_rate(model):
    child = model.having(**NEUTRAL)
    cohort = children.simulate_cohort(child, ITEMS, 20, spread=0)
    expected = np.exp(child.log_probabilities(ITEMS)).mean()
    assert np.mean(cohort.error_type == "correct") == pytest.approx(expected, abs=0.04)
    assert cohort.child.value_counts().tolist() == [len(ITEMS)] * 20
    assert children.simulate_cohort(child, ITEMS, 2).equals(
        children.simulate_cohort(child, ITEMS, 2)
    )


def test_accuracy_grows_with_the_input(model):
    curve = children.learning_curve(model, ITEMS[::3], [1e-9, 0.001, 0.05, 1])
    assert curve.accuracy.is_monotonic_increasing
    assert curve.bare_nominative[0] == 1
    assert curve.accuracy[3] == pytest.approx(np.exp(model.log_probabilities(ITEMS[::3])).mean())
