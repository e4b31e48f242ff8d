import random

import pytest

from wugsmith.data import segment
from wugsmith.data.segments import Segmentation


@pytest.mark.parametrize(
    "spaced",
    ["x̌ a", "a ᵐb a", "t͡ʃ i t͡sʰ", "k* a", "n æ t; s u", "p ɑː g", "ˈ t a", "a tⁿ a", "͡t a", "[ \\"],
)
def test_single_segments(spaced):
    assert segment(spaced.replace(" ", "")) == spaced.split()


def test_segmented_text_is_kept():
    assert segment("a tt  ai") == ["a", "tt", "ai"]


def test_nothing_is_dropped():
    rng = random.Random(0)
    for _ in range(500):
        word = "".join(rng.choices("atʃg;:*ːʰᵐ\u0361\u030c5ˈ[", k=rng.randrange(9)))
        assert "".join(segment(word)) == word


@pytest.mark.parametrize("tone", ["˧˥", "˧ˀ˥", "˨˩ˀ", "₅₅", "³⁵⁻³³", "³ˀ⁵"])
def test_a_tone_is_one_segment(tone):
    assert segment(f"pa{tone}") == ["p", "a", tone]


@pytest.mark.parametrize(
    ("words", "separator"),
    [
        (["p a ts a", "ts", "ai"], " "),
        (["K AE1 T", "CH ER1 CH", "D AO1 G"], " "),
        (["p.a.t.a", "p.a.ts.a"], "."),
        (["pa.ta", "a.ku.lu"], ""),
        (["a bhean", "will have gone", "go"], ""),
        (["pata", "kulu", "a b"], ""),
        ([], ""),
    ],
)
def test_a_table_is_segmented_or_not_as_a_whole(words, separator):
    found = Segmentation.of(words)
    assert found == Segmentation(separator) == Segmentation.from_state(found.to_state())
    assert [found.join(found.split(word)) for word in words] == words
