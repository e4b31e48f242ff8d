import itertools
import math
import random

import numpy as np
import pandas as pd
import pynini
import pytest
from rapidfuzz.distance import Levenshtein

import wugsmith as ws
from wugsmith.data.files.notes import Note
from wugsmith.stochastic.inflection.reliability import confidence
from wugsmith.stochastic.inflection.slips import log_slip

PAST = "V;PST"
SPLING = "s p l ɪ ŋ"


@pytest.fixture(scope="module")
def verbs():
    return ws.data.read_unimorph(ws.data.sample("english_verbs"))


@pytest.fixture(scope="module")
def english(verbs):
    return ws.WugModel().fit(verbs)


def judged(model, lemma, *forms, tags=PAST, **options):
    return model.judge([(lemma, tags, form) for form in forms], **options)


def test_a_regular_form_stays_good_beside_a_strong_irregular(english):
    table = judged(english, SPLING, "s p l ɪ ŋ d", "s p l ʌ ŋ", "s p l ɪ ŋ ɪ d", "b æ")
    regular, irregular, wrong_allomorph, garbage = table.score
    assert min(regular, irregular) > 3 * wrong_allomorph > garbage == 0
    assert table.probability[:2].min() > 0.05
    assert 0 < table.probability[3] < table.probability[2]


def test_an_irregular_is_better_on_its_island(english):
    on, off = (judged(english, f"{a} ɪ {b}", f"{a} ʌ {b}") for a, b in [("s p l", "ŋ"), ("v", "p")])
    assert on.score[0] > 2 * off.score[0]


@pytest.mark.parametrize(("segment", "suffix"), [("x", "t"), ("ɸ", "t"), ("β", "d"), ("ɲ", "d")])
def test_a_new_segment_is_named_and_goes_by_its_features(english, segment, suffix):
    with pytest.warns(Note, match=segment):
        assert english.best([(f"b ɑ {segment}", PAST)]).form.iloc[0] == f"b ɑ {segment} {suffix}"


def test_segments_that_are_run_together_are_read_as_the_lexicon_spaces_them(english):
    with pytest.warns(Note) as notes:
        together = judged(english, "s pl ɪ ŋ", "s p l ʌ ŋ", "s pl ɪ ŋ d")
    assert any("reading 'pl' as 'p l'" in str(note.message) for note in notes)
    apart = judged(english, SPLING, "s p l ʌ ŋ", "s p l ɪ ŋ d")
    assert together[["score", "probability"]].equals(apart[["score", "probability"]])


def test_a_rule_reads_as_one_and_its_words_follow_it(english, verbs):
    [row] = judged(english, SPLING, "s p l ʌ ŋ", explain=True).itertuples()
    assert row.rule.startswith("ɪ → ʌ / ") and row.rule.endswith("#")
    words = english.evidence(SPLING, PAST, "s p l ʌ ŋ")
    assert (len(words), words.follows.sum()) == (row.scope, row.hits)
    assert (words.follows == (words.form == words.lemma.str.replace("ɪ", "ʌ"))).all()
    assert row.words.split(", ") == words.lemma[words.follows][:5].tolist()
    assert set(words.lemma) <= set(verbs.lemma)


def test_every_rules_counts_are_those_of_its_context(english):
    [(edge, _)] = english._grammars.values()
    for change, rules in edge.rules.items():
        for rule in rules:
            follows = [is_hit for _, is_hit in edge.scope(change, rule)]
            assert (sum(follows), len(follows)) == (rule.hits, rule.scope)
            assert rule.confidence == pytest.approx(confidence(rule.hits, rule.scope), rel=1e-5)
    assert len(english.rules()) == sum(map(len, edge.rules.values())) + 1


def test_the_machine_gives_each_form_the_confidence_of_its_best_rule(english):
    machine, rng = english.machine(PAST), random.Random(0)
    symbols = machine.input_symbols()
    onsets, vowels, codas = ["s p l", "g", "θ ɹ"], ["ɪ", "i", "aɪ"], ["ŋ", "ŋ k", "d", "p", "n d"]
    for lemma in rng.sample(list(map(" ".join, itertools.product(onsets, vowels, codas))), 15):
        lattice = (pynini.accep(lemma, token_type=symbols) @ machine).project("output").optimize()
        found = {}
        for _, form, cost in lattice.paths(symbols, output_token_type=symbols).items():
            found[form] = max(found.get(form, 0), math.exp(-float(cost)))
        listed = english.best([(lemma, PAST)], 100, explain=True)
        assert found == pytest.approx(dict(zip(listed.form, listed.confidence, strict=True)), 2e-3)


def test_the_order_of_the_rows_changes_nothing(english, verbs):
    shuffled = ws.WugModel(seed=5).fit(verbs.sample(frac=1, random_state=1))
    stems = [(SPLING, PAST), ("g l i d", PAST)]
    pd.testing.assert_frame_equal(shuffled.best(stems, 9, True), english.best(stems, 9, True))


def test_a_real_word_keeps_its_form(english):
    [row] = english.best([("g oʊ", PAST)], 1).itertuples()
    assert (row.form, row.score) == ("w ɛ n t", 1) and row.probability > 0.95


def stems(n, seed=0):
    rng = random.Random(seed)
    shapes = ["ptkbmsl", "aiou", "ptkmnsl"]
    return sorted({" ".join(map(rng.choice, shapes)) for _ in range(n)})


def test_a_prefix_follows_a_particle():
    rows = [(f"{s} ə n", "PTCP", f"g ə {s} t") for s in stems(60)]
    rows += [(f"a u f {s} ə n", "PTCP", f"a u f g ə {s} t") for s in stems(30, 1)]
    rows += [(f"f ɛ r {s} ə n", "PTCP", f"f ɛ r {s} t") for s in stems(30, 2)]
    lemmas = ["r a f ə n", "a u f r a f ə n", "f ɛ r r a f ə n"]
    forms = ws.WugModel().fit(rows).predict([(lemma, "PTCP") for lemma in lemmas]).form
    assert forms.tolist() == ["g ə r a f t", "a u f g ə r a f t", "f ɛ r r a f t"]


def test_a_prefixing_language_in_another_script():
    cyrillic = str.maketrans("ptkbmslnaiou", "пткбмслнаиоу", " ")
    words = [stem.translate(cyrillic) for stem in stems(80)]
    rows = [(w, "PL", ("ам" if w[0] in "пбм" else "ан") + w) for w in words]
    model = ws.WugModel().fit(rows)
    assert model.predict([("бакул", "PL"), ("такул", "PL")]).form.tolist() == ["амбакул", "антакул"]
    assert model.rules().edge[0] == "beginning"


def test_derivatives_of_one_root_count_once(verbs):
    prefixes = ["ɹ i", "ʌ n", "aʊ t", "m ɪ s", "oʊ v ə ɹ"]
    derived = [(f"{p} b ɹ ɪ ŋ", PAST, f"{p} b ɹ ɔ t") for p in prefixes]
    model = ws.WugModel().fit([*verbs.itertuples(index=False), *derived])
    assert judged(model, SPLING, "s p l ɔ t", explain=True).hits[0] == 1


def test_features_of_the_lemma_choose_the_rules():
    rows = pd.DataFrame({"lemma": stems(40), "tags": "PL"})
    rows = rows.assign(gender=np.resize(["f", "m"], len(rows)))
    rows["form"] = rows.lemma + rows.gender.map({"f": " a n", "m": " i"})
    model = ws.WugModel().fit(rows)
    asked = pd.DataFrame({"lemma": "s i s a l", "tags": "PL", "gender": ["f", "m", ""]})
    feminine, masculine, unknown = model.judge(asked.assign(form="s i s a l a n")).score
    assert feminine > unknown > masculine


def test_slips_sum_to_at_most_1():
    strings = ["".join(s) for n in range(9) for s in itertools.product("ab", repeat=n)]
    slips = {s: log_slip(s, {"ab": 1.0}, 2) for s in strings if s != "ab"}
    assert 0.1 < np.exp(list(slips.values())).sum() <= 1
    by_distance = sorted(slips, key=lambda s: Levenshtein.distance(s, "ab"))
    assert np.all(np.diff([slips[s] for s in by_distance]) <= 0)


def test_a_saved_model_explains_the_same(english, tmp_path):
    english.save(tmp_path / "english.wug")
    loaded = ws.load(tmp_path / "english.wug")
    stem = [(SPLING, PAST)]
    pd.testing.assert_frame_equal(loaded.best(stem, explain=True), english.best(stem, explain=True))


@pytest.mark.filterwarnings("ignore::wugsmith.data.files.notes.Note")
def test_random_tables():
    rng = random.Random(0)

    def word():
        return "".join(rng.choices("abeé#ßж", k=rng.randint(1, 6)))

    for size in (1, 2, 5, 20, 60):
        rows = [(word(), rng.choice(["N;PL", "V;1"]), word()) for _ in range(size)]
        model = ws.WugModel().fit(rows)
        assert model.judge(rows).score.eq(1).all()
        listed = model.best([(word() + "q", row[1]) for row in rows], 50, explain=True)
        assert listed.index.nunique() == size and listed.score.between(0, 1).all()
        assert (listed.groupby(level=0).probability.sum() <= 1).all()
        assert len(model.rules()) and model.machine(rows[0][1]).num_states()


def test_a_change_with_many_edits_in_long_clusters_stays_small():
    rows = [("k" * 100, "X", "ka" * 100), ("k" * 101, "X", "ka" * 101), ("ta" * 9, "X", "taa" * 9)]
    model = ws.WugModel().fit(rows)
    assert len(model.best([("k" * 240, "X")], 1000)) < 1000
    assert model.judge(rows, explain=True).hits.min() >= 1


def test_a_known_segment_that_ends_no_word_goes_by_its_features(english):
    voiceless, voiced = judged(english, "b ɑ θ", "b ɑ θ t", "b ɑ θ d").itertuples()
    assert voiceless.score > max(0.5, voiced.score) and voiceless.probability > 0.5
