import math

import numpy as np
import pandas as pd
import pytest

import wugsmith as ws

GOLD = pd.DataFrame(
    [
        ("sing", "V;PST", "sang"),
        ("dream", "V;PST", "dreamt"),
        ("dream", "V;PST", "dreamed"),
        ("café", "N;PL", "cafés"),
        ("ox", "N;PL", "oxen"),
    ],
    columns=["lemma", "tags", "form"],
)
LISTS = pd.DataFrame(
    [
        ("cafe\u0301", "PL;N", 1, "cafe\u0301s", 0.95),
        ("sing", "V;PST", 2, "sang", 0.3),
        ("sing", "V;PST", 1, "singed", 0.65),
        ("dream", "V;PST", 1, "dreamed", 0.61),
        ("cat", "N;PL", 1, "cats", 1.0),
    ],
    columns=["lemma", "tags", "rank", "form", "probability"],
)


def test_metrics_by_hand():
    summary = ws.eval.score(GOLD, LISTS).summary()
    expected = {
        "n": 4,
        "missing": 1,
        "extra": 1,
        "accuracy": 2 / 4,
        "levenshtein": (3 + 0 + 0 + 4) / 4,
        "top_k_accuracy": 3 / 4,
        "reciprocal_rank": (0.5 + 1 + 1 + 0) / 4,
        "calibration_error": (0.05 + 2 * (0.63 - 0.5) + 0) / 4,
    }
    assert {name: summary[name] for name in expected} == pytest.approx(expected)


def test_a_submission_gets_one_guess_for_each_cell():
    twice = pd.concat([GOLD.assign(form=""), GOLD])
    assert ws.eval.score(GOLD, twice).accuracy == 0
    assert ws.eval.score(GOLD, GOLD[::-1]).accuracy == 1


def test_breakdowns():
    scores = ws.eval.score(GOLD, LISTS, train=GOLD[:1].assign(tags="PST;V"))
    assert scores.by("seen_lemma")[["n", "accuracy"]].to_numpy().tolist() == [[3, 2 / 3], [1, 0]]
    assert scores.by("seen_tags").n.tolist() == [2, 2]
    assert scores.by("tags").tags.tolist() == ["N;PL", "V;PST"]
    assert scores.errors().predicted.tolist() == ["singed", ""]
    with pytest.raises(ws.InputError, match="training data"):
        ws.eval.score(GOLD, LISTS).by("seen_lemma")


def test_the_likelihood_of_a_cell_sums_its_right_forms():
    class Constant:
        task = ws.AffixTransducer.task

        def predict(self, items, k):
            return LISTS

        def log_probabilities(self, items):
            return np.full(len(items), math.log(0.25))

    summary = ws.eval.evaluate(Constant(), GOLD).summary()
    assert summary["log_likelihood"] == pytest.approx((3 * math.log(0.25) + math.log(0.5)) / 4)


def test_intervals_and_tests_resample_lemmas():
    gold = pd.DataFrame(
        [(f"w{n}", f"N;{t}", "x") for n in range(4) for t in range(200)], columns=GOLD.columns
    )
    half = ws.eval.score(gold, gold.assign(form=np.where(gold.lemma < "w2", "x", "y")))
    assert half.interval().high - half.interval().low > 0.7
    test = ws.eval.score(gold, gold).against(half)
    assert test.difference.estimate == 0.5
    assert test.p_value == pytest.approx(0.5, abs=0.05)  # Two of the four ways to swap two lemmas.


def test_the_signature_names_the_data():
    signatures = [ws.eval.score(gold, LISTS).signature for gold in (GOLD, GOLD[::-1], GOLD[1:])]
    assert signatures[0] == signatures[1] != signatures[2]


def test_tuples_and_a_column_of_provenance_change_no_score():
    model, rows = ws.AffixTransducer().fit(GOLD.head(3)), GOLD.to_numpy().tolist()
    expected = ws.eval.evaluate(model, GOLD, train=GOLD).items
    for gold in (rows, GOLD.assign(source=list("abcde"))):
        assert ws.eval.evaluate(model, gold, train=gold).items.equals(expected)
