import random

import pytest

from wugsmith.data import segment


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
