"""The edit transducer on nonce words: what its lists hold, and what they never hold."""

import itertools
import math
import os
import random
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wugsmith as ws
from wugsmith.data.segments import segment
from wugsmith.stochastic.inflection.edit.letter_model import LetterModel
from wugsmith.stochastic.inflection.edit.notation import Notation
from wugsmith.stochastic.inflection.edit.patterns import Aligned, Patterns

ONSETS = ["p", "t", "k", "b", "d", "m", "l", "s t", "k l", "b l", "s l", "t͡ʃ", "pʰ"]
VOWELS = ["ɪ", "æ", "uː", "aɪ", "ɛ̃", "ʌ"]
PAST = {"p": "t", "k": "t", "f": "t", "s": "t", "t": "ɨ d", "d": "ɨ d"}


@pytest.fixture(scope="module")
def verbs():
    """A made-up language like English, in which every verb in -ɪŋ is strong."""
    rng = random.Random(0)
    shapes = list(itertools.product(ONSETS, VOWELS, "pkfstdbgvzmnl"))
    rows = [
        (" ".join(sounds), "V;PST", " ".join([*sounds, PAST.get(sounds[-1], "d")]))
        for sounds in rng.sample(shapes, 400)
    ]
    return rows + [(f"{onset} ɪ ŋ", "V;PST", f"{onset} ʌ ŋ") for onset in ONSETS]


@pytest.fixture(scope="module")
def past(verbs):
    return ws.EditTransducer().fit(verbs)


def test_a_pattern_that_fits_is_listed_with_every_seed(verbs):
    chances = []
    for seed in range(3):
        listed = ws.EditTransducer(seed).fit(verbs).candidates("s p l ɪ ŋ", "V;PST", 3)
        chances.append(dict(listed.to_numpy())["s p l ɪ ŋ d"])
    assert min(chances) > max(1e-4, max(chances) / 10)


def test_splinged(real_data):
    cases = Path(os.environ["WUGSMITH_DATA"]).parent / "cases"
    lexicon = pd.read_csv(cases / "wug" / "albright_hayes" / "lexicon.tsv", sep="\t")
    model = ws.EditTransducer().fit(lexicon[["lemma", "tags", "form"]])
    assert dict(model.candidates("s p l ɪ ŋ", "V;PST", 3).to_numpy())["s p l ɪ ŋ d"] > 0.01
    assert model.candidates("b ɑ x", "V;PST").form[0] == "b ɑ x t"


def test_the_order_of_the_rows_changes_nothing(verbs, past):
    shuffled = ws.EditTransducer().fit(random.Random(1).sample(verbs, len(verbs)))
    pd.testing.assert_frame_equal(*(m.candidates("s p l ɪ ŋ", "V;PST") for m in (past, shuffled)))


@pytest.mark.parametrize(("last", "suffix"), [("x", "t"), ("θ", "t"), ("ɣ", "d"), ("ð", "d")])
def test_an_unseen_segment_behaves_as_its_features_say(past, last, suffix):
    best = past.candidates(f"b æ {last}", "V;PST").iloc[0]
    assert best.form == f"b æ {last} {suffix}"
    assert best.probability > 0.8


@pytest.mark.parametrize("space", [" ", ""])
def test_lists_hold_only_known_segments(verbs, space):
    rows = [tuple(text.replace(" ", space) for text in row) for row in verbs]
    known = {sound for lemma, _, form in rows for sound in segment(lemma) + segment(form)}
    asked = [(f"s {lemma}".replace(" ", space), tags) for lemma, tags, _ in verbs[:30]]
    listed = ws.EditTransducer().fit(rows).predict(asked, k=20)
    assert len(listed) == 20 * len(asked)
    assert {sound for form in listed.form for sound in segment(form)} <= known


def test_lists_hold_no_made_up_letter(edit, spanish):
    train, test = spanish
    known = set("".join(train.lemma) + "".join(train.form))
    listed = edit.predict(test[:40], k=20)
    assert all(set(form) <= known | set(lemma) for lemma, form in listed[["lemma", "form"]].values)


def test_attested_patterns_come_before_slips(past):
    listed = past.candidates("s p l æ p", "V;PST", 3)
    assert set(listed.form) == {"s p l æ p t", "s p l æ p d", "s p l æ p ɨ d"}


def test_any_string_of_known_segments_has_some_probability(past, verbs):
    rng = random.Random(0)
    known = sorted({sound for _, _, form in verbs for sound in form.split()})
    forms = [" ".join(rng.choices(known, k=size)) for size in (1, 2, 3, 5, 8, 30) * 5]
    assert np.isfinite(past.log_probabilities([("b æ x", "V;PST", form) for form in forms])).all()


@pytest.mark.parametrize(
    ("ending", "shape"), [("", "{0}-{0}"), ("", "ber{0}{0}an"), ("mek", "{0} {0}i")]
)
def test_a_whole_stem_is_copied(ending, shape, tmp_path):
    rng = random.Random(0)
    syllables = [c + v for c in "ptkbdgmnslr" for v in "aiueo"]
    stems = ["".join(rng.choices(syllables, k=rng.randint(2, 4))) for _ in range(130)]
    rows = [(stem + ending, "N;PL", shape.format(stem)) for stem in stems]
    ws.EditTransducer().fit(rows[:100]).save(tmp_path / "model")
    model, new = (
        ws.load(tmp_path / "model"),
        [*rows[100:], ("жук" + ending, "N;PL", shape.format("жук"))],
    )
    best = model.predict([row[:2] for row in new])
    assert best.form.tolist() == [form for *_, form in new]
    assert np.exp(model.log_probabilities(new)) == pytest.approx(best.probability, rel=1e-4)


def test_the_notation_loses_nothing():
    rng, notation = random.Random(0), Notation(is_spaced=True, repeats=[0, 1])
    for _ in range(2000):
        lemma, form = ("".join(rng.choices("ab  ːˈ\u0303\u0361", k=n)).strip() for n in (3, 9))
        written = notation.write(lemma)
        assert notation.read(notation.write(form, written), written) == form


def test_patterns_are_read_from_the_side_that_varies():
    rows = [
        Aligned(stem, prefix + stem, "111", "00111")
        for stem, prefix in [("pat", "im"), ("pil", "im"), ("tal", "in"), ("tip", "in")]
    ]
    shares = Patterns(rows).shares("pal", "pal")
    assert shares["impal"] > 4 * shares["inpal"] > 0
    assert sum(shares.values()) == pytest.approx(1)


def test_the_letter_model_is_witten_bells():
    rng = random.Random(0)
    words = ["".join(rng.choices("abc", k=rng.randint(1, 6))) for _ in range(700)]

    def grams(word):
        return [f"####{word}#"[at : at + 5] for at in range(len(word) + 1)]

    counts = Counter(gram[-n:] for word in words for gram in grams(word) for n in range(1, 6))
    expected = 0.0
    for gram in grams("abdca"):
        chance = 0.02
        for n in range(1, 6):
            if seen := [counts[g] for c in "abc#" if (g := gram[-n:-1] + c) in counts]:
                chance = (counts[gram[-n:]] + 2 * len(seen) * chance) / (sum(seen) + 2 * len(seen))
        expected += math.log(chance)
    judged = LetterModel(words).judge(["abdca"], ["abd"])
    assert judged.log_probabilities[0] == pytest.approx(expected)
    assert judged.n_added[0, 2] == 3  # dc, ca and a#.
    assert judged.n_unattested[0, 2] == 1
