import pandas as pd
import pytest

import wugsmith as ws


def table(*rows):
    return pd.DataFrame([{"text": "a" * 20, **row} for row in rows])


def test_characters_are_scored_and_shared_negatives_left_out():
    gold = table({"class": 1, "cV": "10:15", "V": "17:17"}, {"class": 0}, {"class": 1, "V": "1:1"})
    guess = table({"class": 1, "cV": "8:14", "V": "17:18"}, {"class": 0}, {"class": 0})
    summary = ws.eval.gapping.score(gold, guess).summary()
    assert summary["binary_f1"] == pytest.approx(2 / 3)
    assert summary["resolution_f1"] == pytest.approx((8 / 11 + 1) / 4)
    assert summary["full_f1"] == pytest.approx((8 / 11 + 5) / 12)


def test_no_gapping_on_either_side():
    assert ws.eval.gapping.score(table({"class": 0}), table({"class": 0})).summary()["full_f1"] == 0


def test_sentences_must_be_the_same(write, run):
    gold = write("text\tclass\nOne\t0\nTwo\t0\n", "gold.tsv")
    for content, message in [("One\t0\n\nToo\t0", "line 4 of the predicted"), ("One\t0", "line 3")]:
        finished = run("gapping", "score", gold, write("text\tclass\n" + content))
        assert finished.status == 2
        assert message in finished.err


def test_official_values(real_data):
    folder = real_data.parent / "cases" / "gapping"
    if not folder.is_dir():
        pytest.skip("needs the scorer's cases beside WUGSMITH_DATA")
    tables = (ws.data.read_gapping(folder / f"scorer_{side}.tsv") for side in ("gold", "predicted"))
    summary = ws.eval.gapping.score(*tables).summary()
    found = [summary[f"{name}_f1"] for name in ("binary", "resolution", "full")]
    assert found == pytest.approx([0.891304, 0.684160, 0.739332], abs=1e-6)
