import itertools
import math
from collections import Counter

import numpy as np
import pytest

from wugsmith.fst.alphabet import Alphabet
from wugsmith.fst.channel import Channel
from wugsmith.fst.lattice import best_strings

INVENTORY = ["a", "g", "k", "t;", "t͡ʃ"]
WORDS = [("a",), ("k", "k"), ("t͡ʃ", "a", "g"), ("t;", "a", "a")]


def slips_by_brute_force(channel, meant):
    words = (w for n in range(1, 4) for w in itertools.product(INVENTORY, repeat=n) if w != meant)
    return {word: share for word in words if (share := channel.share(meant, word))}


@pytest.mark.parametrize("meant", WORDS)
def test_the_machine_and_the_arithmetic_agree(meant):
    channel, alphabet = Channel(INVENTORY), Alphabet(INVENTORY)
    slips = slips_by_brute_force(channel, meant)
    found = best_strings(alphabet.acceptor(meant) @ channel.machine(alphabet, 0.1), 100)
    weights = {tuple(map(alphabet.symbol, labels)): math.exp(w) for labels, w in found}
    assert weights == pytest.approx({meant: 1} | {w: 0.1 * s for w, s in slips.items()}, rel=1e-4)
    assert sum(slips.values()) == pytest.approx(channel.exposure(meant))


def test_slips_are_drawn_by_their_shares():
    channel, rng, meant = Channel(INVENTORY), np.random.default_rng(0), WORDS[2]
    drawn = Counter(channel.slip(meant, rng) for _ in range(2000))
    for word, share in slips_by_brute_force(channel, meant).items():
        assert drawn[word] / 2000 == pytest.approx(share / 3, abs=0.03)


def test_ascii_g_slips_to_its_nearest_sound():
    slips = Channel(INVENTORY).slips("g")
    assert max(slips, key=slips.get) == "k"
