import os
import subprocess
import sys

import panphon
import pytest

from wugsmith.data.features import FEATURES, feature_matrix, features, unknown
from wugsmith.stochastic.grammar import Inventory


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


SEVERAL_LETTERS = (
    "t̠ʃ t̠ʃʰ d̠ʒʷ t̪s̪ d̪z̪ ʈʂʼ tɕ cç kx qχ pf tɬʼ kp ɡb ŋm mb nd ŋɡ ɲɟ n̠d̠ʒ ɱv ŋmɡb ndr ʔm kǀ ŋǃ ɡǁx "
    "ai au̯ i̯au̯ ãĩ aːi əɪ e̞i aj e̞ ä ɪ̈ β̞ s̺ ɾ͓ ʰp ˀj ȵ ɿ ˥˩ ˧˨˦ t̪|t"
)


def test_segments_as_phoible_writes_them():
    assert [segment for segment in SEVERAL_LETTERS.split() if unknown(segment)] == []
    assert features("t̠ʃʰ") == features("t͡ʃʰ")
    assert features("aa") == features("aː")
    inventory = Inventory("t̠ʃ d̪z̪ mb m ŋǃ s a i ai i̯au̯")
    assert inventory["V"] == ("a", "i", "ai", "i̯au̯")
    assert inventory["[+delrel -velaric]"] == ("t̠ʃ", "d̪z̪")
    assert inventory["[+nas]"] == ("mb", "m", "ŋǃ")
    assert inventory["[+syl +hi]"] == ("i",)


@pytest.mark.parametrize("spelling", ["sh", "th", "ch", "ng", "ny", "ka", "st", "N"])
def test_a_spelling_is_not_taken_for_ipa(spelling):
    assert unknown(spelling)


def test_c_locale():
    code = "from wugsmith.data.features import features; assert features('m')['nas'] == 1"
    settings = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run([sys.executable, "-c", code], env=os.environ | settings, check=True)
