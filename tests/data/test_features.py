import os
import subprocess
import sys

import panphon
import pytest

from wugsmith.data.features import FEATURES, feature_matrix, features, unknown


def test_agrees_with_panphon():
    table = panphon.FeatureTable()
    for segment, expected in table.segments[::7]:
        assert features(segment).items() >= dict(expected.items()).items(), segment


@pytest.mark.parametrize(
    ("typed", "ipa"), [("g", "ɡ"), ("a:", "aː"), ("ʧ", "t͡ʃ"), ("tʃʰ", "t͡ʃʰ"), ("5", "˥")]
)
def test_common_spellings(typed, ipa):
    assert features(typed) == features(ipa)
    assert not unknown(typed)


@pytest.mark.parametrize(
    ("marked", "base"),
    [("k*", "k"), ("t;", "tː"), ("ᵐb", "b"), ("ˈa", "a"), ("x̌", "x"), ("á", "a")],
)
def test_no_mark_is_dropped(marked, base):
    assert features(marked) != features(base)


def test_any_text_has_a_vector_and_unknown_symbols_are_named():
    assert feature_matrix(["я", "", "a", "ˈ"]).shape == (4, len(FEATURES))
    assert (unknown("я"), unknown("x̌")) == ("я", "\u030c")


def test_c_locale():
    code = "from wugsmith.data.features import features; assert features('m')['nas'] == 1"
    settings = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run([sys.executable, "-c", code], env=os.environ | settings, check=True)
