"""Cutting affixes into morphs, one for each feature, by Gibbs sampling.

An affix is read from the stem outwards. The bundle's slots take their turns in one order, and
each spells a morph or nothing. A bundle is always cut by the counts of the other bundles, so a
morph earns its place only by recurring with its feature elsewhere.
"""

from typing import NamedTuple

import numpy as np

from wugsmith.kernels import inline, kernel
from wugsmith.stochastic.inflection.edit.hashing import chance, mix, seed_for
from wugsmith.stochastic.inflection.ragged import Ragged, row

_LONGEST = 10  # A longer morph always counts as new.
_NOVELTY, _SILENCE = 1.0, 0.2  # Pseudo-counts: for a new morph; for being silent or overt.
_GOES_ON = 0.7  # The chance that a new morph has another letter.
_PUSH = 0.3  # The step by which places move.
_TABLE = 1 << 17


class Affixes(NamedTuple):
    letters: Ragged
    slots: Ragged  # Of each affix's bundle. The first is the stem's, and stays first.
    shapes: np.ndarray  # Each letter, or 0 for any vowel: `lar` and `ler` have one shape.
    frequencies: np.ndarray  # (letter, 2): among all letters, and among those of its shape


class Lexicon(NamedTuple):
    morphs: np.ndarray  # Counts of morphs and of their shapes, hashed with their slot.
    uses: np.ndarray  # (slot, 2): how often it was silent, and how often overt
    places: np.ndarray  # Slots with lower places are nearer to the stem.


class Cut(NamedTuple):
    """Working memory for one affix."""

    order: np.ndarray
    ends: np.ndarray
    keys: np.ndarray
    weights: np.ndarray  # (turn, start, end) of each possible morph
    totals: np.ndarray  # (turn, start)


def empty_lexicon(slots: int) -> Lexicon:
    return Lexicon(np.zeros(_TABLE), np.zeros((slots, 2)), np.zeros(slots))


def room_to_cut(affixes: Affixes) -> Cut:
    size, turns = (int(np.diff(part.starts).max()) + 1 for part in (affixes.letters, affixes.slots))
    return Cut(
        np.zeros(turns, np.int64),
        np.zeros(turns, np.int64),
        np.zeros(turns),
        np.zeros((turns, size, size)),
        np.zeros((turns, size)),
    )


@kernel
def sample_morphs(
    affixes: Affixes,
    samples: np.ndarray,
    turns: np.ndarray,
    shuffled: int,
    seed: int,
    lexicon: Lexicon,
    cut: Cut,
) -> None:
    """`samples[bundle]` lists its affixes. The first `shuffled` turns also try other orders."""
    bundles, size = samples.shape
    kept = np.zeros((bundles, size, 2, len(cut.order)), np.int64)
    counted = np.zeros(bundles, np.bool_)
    for turn, bundle in enumerate(turns):
        for n in range(size * counted[bundle]):
            _count(affixes, samples[bundle, n], kept[bundle, n], -1 / size, lexicon)
        for n, affix in enumerate(samples[bundle]):
            salt, slots = mix(mix(seed + 1, turn), n), row(affixes.slots, affix)
            _arrange(slots, lexicon.places, turn < shuffled, salt, cut)
            _weigh(affixes, affix, lexicon, False, cut)
            _choose(affixes, affix, salt, cut)
            for place in range(len(slots)):
                kept[bundle, n, 0, place], kept[bundle, n, 1, place] = (
                    cut.order[place],
                    cut.ends[place],
                )
            if turn < shuffled:
                _spread(kept[bundle, n], len(slots), lexicon.places, _PUSH / size)
        for n in range(size):
            _count(affixes, samples[bundle, n], kept[bundle, n], 1 / size, lexicon)
        counted[bundle] = True


@kernel
def best_cuts(affixes: Affixes, lexicon: Lexicon, cut: Cut) -> np.ndarray:
    """Where each slot's morph ends, laid out as `affixes.slots`, which must be in order."""
    ends = np.zeros(len(affixes.slots.values), np.int64)
    for affix in range(len(affixes.slots.starts) - 1):
        slots = row(affixes.slots, affix)
        for turn, slot in enumerate(slots):
            cut.order[turn] = slot
        _weigh(affixes, affix, lexicon, True, cut)
        _choose(affixes, affix, 0, cut)
        for turn in range(len(slots)):
            ends[affixes.slots.starts[affix] + turn] = cut.ends[turn]
    return ends


@kernel
def _arrange(slots: np.ndarray, places: np.ndarray, noisy: bool, salt: int, cut: Cut) -> None:
    """Sort the slots by place. Gumbel noise makes the order a Plackett-Luce draw."""
    for turn, slot in enumerate(slots):
        key = places[slot] + noisy * np.log(-np.log(chance(salt, slot) + 1e-6) + 1e-6)
        while turn > 1 and cut.keys[turn - 1] > key:
            cut.keys[turn], cut.order[turn], turn = (
                cut.keys[turn - 1],
                cut.order[turn - 1],
                turn - 1,
            )
        cut.keys[turn], cut.order[turn] = key, slot


@inline
def _index(slot: int, morph: int) -> int:
    return mix(morph, slot) & (_TABLE - 1)


@kernel
def _weigh(affixes: Affixes, affix: int, lexicon: Lexicon, best: bool, cut: Cut) -> None:
    """Fill `cut.totals` from the back: the sum, or the best, of the ways to spell the rest."""
    letters, turns = row(affixes.letters, affix), len(row(affixes.slots, affix))
    weights, totals, size = cut.weights, cut.totals, len(letters)
    for start in range(size + 1):
        totals[turns, start] = start == size
    for turn in range(turns - 1, -1, -1):
        slot = cut.order[turn]
        silent, overt = lexicon.uses[slot, 0], lexicon.uses[slot, 1]
        silence = (silent + _SILENCE) / (silent + overt + 2 * _SILENCE)
        scale = (1 - silence) / (2 * overt + _NOVELTY)
        for start in range(size + 1 if turn else 1):
            weights[turn, start, start] = silence
            total = silence * totals[turn + 1, start]
            morph, shape, filled, rarity = seed_for(0), seed_for(1), 1.0, 1.0
            novel = _NOVELTY * (1 - _GOES_ON) / _GOES_ON
            for end in range(start + 1, size + 1):
                letter = letters[end - 1]
                novel, weight = novel * _GOES_ON, 0.0
                if end - start <= _LONGEST:
                    morph, shape = mix(morph, letter), mix(shape, affixes.shapes[letter])
                    # Every cut spells the same letters, so their frequencies can be divided out.
                    rarity /= affixes.frequencies[letter, 0]
                    filled *= affixes.frequencies[letter, 1]
                    weight = lexicon.morphs[_index(slot, morph)]
                    weight += filled * lexicon.morphs[_index(slot, shape)]
                weights[turn, start, end] = weight = scale * (max(weight, 0) * rarity + novel)
                rest = weight * totals[turn + 1, end]
                total = max(total, rest) if best else total + rest
            totals[turn, start] = total


@kernel
def _choose(affixes: Affixes, affix: int, salt: int, cut: Cut) -> None:
    """Draw `cut.ends`; with no salt, take the best."""
    size, start = len(row(affixes.letters, affix)), 0
    for turn in range(len(row(affixes.slots, affix))):
        total, top, chosen = 0.0, 0.0, size
        for end in range(start, size + 1):
            weight = cut.weights[turn, start, end] * cut.totals[turn + 1, end]
            total += weight
            if chance(mix(salt, turn), end) * total < weight if salt else weight > top:
                top, chosen = weight, end
        cut.ends[turn] = start = chosen


@kernel
def _count(affixes: Affixes, affix: int, kept: np.ndarray, amount: float, lexicon: Lexicon) -> None:
    letters, start = row(affixes.letters, affix), 0
    morphs, uses = lexicon.morphs, lexicon.uses
    for turn in range(len(row(affixes.slots, affix))):
        slot, end = kept[0, turn], kept[1, turn]
        uses[slot, int(end > start)] += amount
        morph, shape = seed_for(0), seed_for(1)
        for letter in letters[start:end]:
            morph, shape = mix(morph, letter), mix(shape, affixes.shapes[letter])
        if end > start:
            morphs[_index(slot, morph)] += amount
            morphs[_index(slot, shape)] += amount
        start = end


@kernel
def _spread(kept: np.ndarray, turns: int, places: np.ndarray, rate: float) -> None:
    """Move the places of overt slots towards the order that they had: a Bradley-Terry step."""
    for inner in range(1, turns):
        for outer in range(inner + 1, turns):
            if kept[1, inner] > kept[1, inner - 1] and kept[1, outer] > kept[1, outer - 1]:
                step = rate / (1 + np.exp(places[kept[0, outer]] - places[kept[0, inner]]))
                places[kept[0, inner]] -= step
                places[kept[0, outer]] += step
