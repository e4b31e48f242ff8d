import pandas as pd
import pytest

import wugsmith as ws
from wugsmith.data.features import FEATURES
from wugsmith.eval.tasks.protoforms import bcubed_f, feature_distance, score


def table(*rows):
    return pd.DataFrame(rows, columns=["id", "form"])


def test_metrics_by_hand():
    gold = table(("a", "pʰ a t"), ("b", "k i / k u"), ("c", "m a"), ("d", ""))
    summary = score(gold, table(("b", "k u"), ("a", "p a t"))).summary()
    assert (summary["n"], summary["missing"]) == (3, 1)
    assert summary["accuracy"] == pytest.approx(1 / 3)
    assert summary["edit_distance"] == summary["character_edit_distance"] == 1
    assert summary["phoneme_error_rate"] == pytest.approx(3 / 7)
    assert summary["character_error_rate"] == pytest.approx(3 / 8)
    assert summary["feature_error_rate"] == pytest.approx((2 + 1 / len(FEATURES)) / 7)


def test_repeated_ids_are_matched_in_order():
    gold = table(("x", "p a"), ("x", "t a"))
    assert score(gold, gold).summary()["accuracy"] == 1


def test_predictions_for_other_sets_are_refused():
    with pytest.raises(ws.InputError, match="no prediction has the id"):
        score(table(("x", "p a")), table(("y", "p a")))


def test_tones_without_features_still_differ():
    assert 0 < feature_distance(("a", "平"), ("a", "上")) < feature_distance(("a",), ("p",))


def test_bcubed_ignores_names_and_punishes_mergers():
    assert bcubed_f([(tuple("pata"), tuple("bada"))]) == 1
    # p and t merge: recall 1, and precision (1/2 + 1/2 + 1 + 1) / 4.
    assert bcubed_f([(tuple("pata"), tuple("papa"))]) == pytest.approx(2 * 0.75 / 1.75)
