import math
from unicodedata import normalize

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

import wugsmith as ws
from wugsmith.data.children.files import read_lexicon, read_rates
from wugsmith.fst.lattice import log_total
from wugsmith.stochastic.child.parameters import NEUTRAL, PRIORS, Prior
from wugsmith.stochastic.child.tuning import tune

pytestmark = pytest.mark.filterwarnings("ignore:.*no known form")
LEXICON, ITEMS = (
    read_lexicon(ws.data.sample("children_lexicon")),
    read_rates(ws.data.sample("children_items")),
)


@pytest.fixture(scope="module")
def model():
    return ws.NoisyRetrieval(**NEUTRAL).fit(LEXICON)


def lexicon_of(*rows):
    return pd.DataFrame(rows, columns=["lemma", "case", "form", "frequency"])


def accuracy(model, items=ITEMS):
    return np.exp(model.log_probabilities(items))


def test_a_race_worked_by_hand():
    settings = {"forgetting": 0.5, "interference": 0.9, "faithfulness": 0, "noise": 0}
    rows = [("ta", "NOM", "ta", 8), ("ta", "GEN", "tann", 16)]
    model = ws.NoisyRetrieval(**settings, practice=0, familiarity=1, repetition=1)
    model.fit(lexicon_of(*rows))
    recall, intruder = 4 * (1 + 9) / 20, 0.9 * (2 / 3) ** 2 * math.sqrt(8 + 1)
    expected = np.array([recall, intruder]) / (recall + intruder)
    table = model.candidates("ta", "GEN")
    assert table.probability.tolist() == pytest.approx(expected)
    assert table.error_type.tolist() == ["correct", "bare_nominative"]
    assert table.route.tolist() == ["recall", "interference"]


@pytest.mark.parametrize("cell", [("susi", "ALL"), ("kala", "NOM"), ("mɑpːi", "INE")])
def test_the_machine_is_the_distribution_that_is_listed(model, cell):
    noisy = model.having(noise=0.05)
    machine, table = noisy.machine(*cell), noisy.candidates(*cell, k=20)
    assert log_total(machine) == pytest.approx(0, abs=1e-4)
    best = ws.fst.best_strings(machine, 20)
    assert table.probability.tolist() == pytest.approx([math.exp(w) for _, w in best], rel=1e-3)
    assert table.form.is_unique


def test_lists_scores_and_samples_agree(model):
    noisy, item = model.having(noise=0.05), ITEMS[ITEMS.form == "sudelle"]
    listed = noisy.predict(item)
    scored = accuracy(noisy, item.loc[listed.index].assign(form_ipa=listed.form.tolist()))
    assert scored == pytest.approx(listed.probability.to_numpy())
    assert listed.probability.sum() < 1
    drawn = noisy.simulate(item.loc[item.index.repeat(2000)]).form.value_counts(normalize=True)
    assert drawn.reindex(listed.form, fill_value=0).to_numpy() == pytest.approx(scored, abs=0.03)


def test_analogy_has_not_seen_the_noun(model):
    def analogy(model):
        table = model.having(rebuilding=0, noise=0).candidates("susi", "ALL", 100)
        built = table[table.route == "analogy"].set_index("form").probability
        return (built / built["susilːe"]).to_dict()

    own = LEXICON.lemma == "susi"
    odd = LEXICON.assign(form_ipa=LEXICON.form_ipa.mask(own, LEXICON.form_ipa + "mu"))
    seen, changed = analogy(model), analogy(model.with_lexicon(odd))
    assert len(seen) >= 3
    assert {form: changed[form] for form in seen} == pytest.approx(seen)


def test_each_parameter_does_what_its_name_says(model):
    def share(kind, **settings):
        table = model.having(**settings).predict(ITEMS[:20], 30)
        return table.probability[(table.route == kind) | (table.error_type == kind)].sum()

    assert share("analogy", forgetting=0.9) > share("analogy")
    assert share("bare_nominative", repetition=0.1) < share("bare_nominative") / 2
    assert share("channel", noise=0) == 0 < share("channel")
    assert share("rebuilding", rebuilding=0) == 0 < share("rebuilding")
    assert share("interference", interference=0) == pytest.approx(0)
    assert share("analogy", blocking=1) < share("analogy", blocking=0)
    assert share("analogy", analogy=5) > share("analogy")
    assert accuracy(model.having(reach=5)).mean() < accuracy(model).mean()
    for name in ("faithfulness", "density"):
        assert share("stem_error", **{name: 2}) > share("stem_error", **{name: 0})


def test_without_monitoring_only_analogy_heeds_patterns(model):
    def lists(**settings):
        return model.having(analogy=0, **settings).candidates("susi", "ALL")

    assert lists(monitoring=0, density=0).equals(lists(monitoring=0, density=2))
    assert not lists(monitoring=1, density=0).equals(lists(monitoring=1, density=2))


def test_a_form_that_hides_the_class_does_not_mislead():
    """Two classes share the locative, and the smaller one has the lemma in -o."""
    large = [(s, s + "u", s + "em") for s in ["pak", "tak", "mak", "sak", "lak", "nak", "rak"]]
    small = [(s + "o", s + "u", s + "im") for s in ["bak", "dak", "vak", "zak", "fak"]]
    rows = [
        (n, c, f, 5) for n, *fs in large + small for c, f in zip(["LOC", "INS"], fs, strict=True)
    ]
    model = ws.NoisyRetrieval(analogy=0, interference=0).fit(lexicon_of(*rows[:-1]))
    assert model.candidates("fako", "INS").form[0] == "fakim"


def test_frequent_forms_are_safer_and_intrude_more(model):
    def listed(genitive):
        counts = LEXICON.frequency.mask(LEXICON.form == "suden", genitive)
        child = model.with_lexicon(LEXICON.assign(frequency=counts))
        return [child.candidates("susi", c, 30).set_index("form").probability for c in cases]

    cases = ["GEN", "PAR"]
    for rare, common in zip(listed(1), listed(100), strict=True):
        assert common["suden"] > rare["suden"]


def test_new_nouns_and_new_symbols(model):
    assert model.candidates("rɑlo", "INE").form[0] == "rɑlosːɑ"
    with pytest.warns(UserWarning, match="read as IPA"):
        assert model.candidates("t͡ʃɑg;o", "GEN").form[0] == "t͡ʃɑg;on"


def test_a_prefixing_language():
    stems = ["tabu", "su", "ti", "kombe", "atu", "chwa", "sima", "tanda"]
    rows = [(f"ki{s}", c, f"{p}{s}", 3) for s in stems for c, p in [("SG", "ki"), ("PL", "vi")]]
    assert ws.NoisyRetrieval().fit(lexicon_of(*rows)).candidates("kisa", "PL").form[0] == "visa"


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize("gap", ["", " "])
def test_output_keeps_the_spelling(form, gap):
    def word(*segments):
        return normalize(form, gap.join(segments))

    stems = [("g", "ã", "t;"), ("t͡ʃ", "ã", "g"), ("g", "u", "t͡ʃ")]
    rows = [(word(*stem), "GEN", word(*stem, "õ"), 2) for stem in stems]
    table = ws.NoisyRetrieval().fit(lexicon := lexicon_of(*rows)).predict(lexicon)
    assert table.form[table["rank"] == 1].tolist() == lexicon.form.tolist()
    assert set("".join(table.form)) <= set("".join(lexicon.form))


def test_an_answer_is_given_when_every_route_is_off():
    off = dict.fromkeys(PRIORS, 0)
    model = ws.NoisyRetrieval(**off).fit(lexicon_of(("a", "GEN", "an", 0)))
    assert model.candidates("a", "GEN").iloc[0].tolist()[:2] == ["a", 1]


def test_neither_rates_nor_right_forms_move_a_list(model):
    columns = ["form", "probability", "route"]
    bare = model.predict(ITEMS[["lemma", "case"]][:10])[columns]
    assert model.predict(ITEMS[:10].assign(rate=-5, form_ipa="ɑ"))[columns].equals(bare)


def test_tuning_recovers_simulated_parameters():
    truth = NEUTRAL | {"forgetting": 0.8, "analogy": 0.3}
    source = ws.NoisyRetrieval(**truth).fit(LEXICON)
    counts = np.random.default_rng(0).binomial(500, accuracy(source, LEXICON))
    known = {name: x for name, x in truth.items() if name not in ("forgetting", "analogy")}
    fitted = ws.NoisyRetrieval(**known).fit(LEXICON, LEXICON.assign(rate=counts / 500), 500)
    assert fitted.params[list(truth)].to_dict() == pytest.approx(truth, rel=0.2)
    assert fitted.dispersion < 1.6  # Three standard errors, with 54 lemmas.
    assert len(fitted.params) == len(PRIORS) + 6  # One ease for each case; none for a lemma.


def test_tuning_finds_the_binomial_estimate_and_its_interval():
    rates = np.array([0.7, 0.8, 0.75, 0.75])
    fit = tune(lambda p: np.full(4, p["p"]), rates, list("abcd"), 100, {"p": Prior(0.5, 1, 1000)})
    margin = 1.96 / math.sqrt(400 * 0.75 * 0.25)
    assert fit.parameters["p"] == pytest.approx(0.75, abs=1e-3)
    assert fit.intervals["p"] == pytest.approx(1 / (1 + np.exp([margin, -margin]) / 3), abs=2e-3)


def test_items_that_miss_together_count_for_less():
    def dispersion(lemmas):
        rates = np.array([0.4, 0.4, 0.6, 0.6])
        priors = {"p": Prior(0.5, 1)}
        return tune(lambda p: np.full(4, p["p"]), rates, list(lemmas), 100, priors).dispersion

    # Each item is two standard errors off, and three degrees of freedom are left.
    assert dispersion("abcd") == pytest.approx(4 * 2**2 / 3, rel=0.01)
    assert dispersion("aabb") == pytest.approx(2 * 4**2 / 3, rel=0.01)


def test_rates_that_see_one_strength_move_those_that_share_its_level():
    priors = {"seen": Prior(0.5, 1, 1, 2), "unseen": Prior(0.5, 1, 1, 2), "own": Prior(0.5, 1)}
    fit = tune(lambda p: np.full(4, p["seen"]), np.full(4, 0.1), list("abcd"), 100, priors)
    seen, unseen, own = logit(list(fit.parameters.values()))
    assert [unseen, own] == pytest.approx([seen * 4 / 5, 0], abs=0.01)


def test_a_mistyped_form_does_not_spoil_the_tuning():
    fresh = ws.NoisyRetrieval().fit(LEXICON)
    typo = ITEMS.assign(form_ipa=["zzz", *ITEMS.form_ipa[1:]])
    with pytest.warns(UserWarning, match="no route offers 'zzz'"):
        assert fresh.tuned(typo).params.equals(fresh.tuned(ITEMS[1:]).params)


def test_an_item_without_a_form_takes_the_lexicons(model):
    assert accuracy(model, LEXICON[["lemma", "case"]][:9]) == pytest.approx(
        accuracy(model, LEXICON[:9])
    )
    with pytest.raises(ws.InputError, match="lacks 'rɑlo' in the case GEN"):
        accuracy(model, pd.DataFrame({"lemma": ["rɑlo"], "case": ["gen"]}))


def test_tuning_owes_nothing_to_earlier_rates():
    fresh = ws.NoisyRetrieval().fit(LEXICON)
    assert fresh.tuned(ITEMS[30:]).tuned(ITEMS[:30]).params.equals(fresh.tuned(ITEMS[:30]).params)


@pytest.mark.parametrize("inflector", ["affix", "edit"])
def test_a_saved_model_opens_whole(inflector, tmp_path):
    model = ws.NoisyRetrieval(inflector, noise=0.01).fit(LEXICON[:90], ITEMS[:5])
    model.save(tmp_path / "child.wug")
    loaded = ws.load(tmp_path / "child.wug")
    assert loaded.summary().equals(model.summary())
    pd.testing.assert_frame_equal(loaded.predict(ITEMS[::9]), model.predict(ITEMS[::9]))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m.candidates("susi", "ERG"), "no case 'ERG'; it has ALL, GEN"),
        (lambda m: m.candidates("susi", "GEN", k=0), "number of candidates"),
        (lambda m: m.candidates("a" * 300, "GEN"), "past the limit"),
        (lambda m: m.having(forgetting=2), "forgetting must be from 0 to 1"),
        (lambda m: m.having(memory=2), "'memory' is not a parameter"),
        (lambda m: m.tuned(ITEMS.assign(rate=80)), "row 0: a rate must be from 0 to 1"),
        (lambda m: m.with_lexicon(LEXICON.assign(frequency=-1)), "row 0: a frequency"),
        (lambda m: ws.NoisyRetrieval().predict(ITEMS), "has not been fitted"),
    ],
)
def test_bad_input(model, call, message):
    with pytest.raises(ws.InputError, match=message):
        call(model)
