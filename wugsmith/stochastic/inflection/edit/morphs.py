"""Cutting affixes into morphs, one for each slot, by Gibbs sampling.

Here an *affix* is all that stands on one side of the stem, read from the stem outwards. The
bundle's slots come in some order, and each is *silent* or spells a morph and is *overt*. A *cut*
says what that order is and where each morph ends. A *rank* is a place in the order.

A bundle's affixes are always cut by the counts of the other bundles, so a morph earns its place
only by recurring with its tag elsewhere.
"""

from typing import NamedTuple

import numpy as np

from wugsmith.hashing import KEY, VALUE, copy_rows, find, mix, new_table, seed_for, uniform
from wugsmith.kernels import Records, inline, inner, leaf
from wugsmith.stochastic.inflection.ragged import Ragged, longest, row

_LONGEST_MORPH = 10  # A longer one always counts as new.
_NEW_MORPH, _SILENT_OR_OVERT = 1.0, 0.2  # Pseudo-counts.
_ANOTHER_LETTER = 0.7  # The chance that a new morph goes on.
_ORDER_RATE = 0.3  # The step by which the slots' distances from the stem move.
_VISITS_PER_CALL = 200  # Between two calls, the table of morphs can grow.
_SPELT, _SHAPE = range(2)  # Each morph is counted twice: as it is spelt, and by its shape.
_NOT_ZERO = 1e-6  # Keeps logs finite.

# A cut is an array of these, one for each rank.
_MORPH = np.dtype([("slot", np.int64), ("end", np.int64)])


class Affixes(NamedTuple):
    letters: Ragged
    slots: Ragged  # Of each affix's bundle. The first is the stem's, and stays first.
    shapes: np.ndarray  # Each letter, or 0 for any vowel: `lar` and `ler` have one shape.
    frequency: np.ndarray  # Of each letter, among all letters
    frequency_in_shape: np.ndarray  # and among those of its shape.


class Counts(NamedTuple):
    """What the cuts so far say about the slots."""

    morphs: np.ndarray  # A hash table: in how many cuts a slot had a morph, or a shape.
    per_cut: float  # What one cut counts for. The cuts of a bundle count as one in all.
    silent: np.ndarray  # For each slot.
    overt: np.ndarray
    distances: np.ndarray  # Slots with lower values are nearer to the stem.


class _Chart(NamedTuple):
    """Working memory for one affix."""

    distances: np.ndarray  # Of the slot at each rank, with noise.
    weights: np.ndarray  # (rank, start, end): of each possible morph
    rest: np.ndarray  # (rank, start): of spelling the rest of the affix with the rest of the slots


def sample_morphs(
    affixes: Affixes, n_slots: int, samples: np.ndarray, visits: np.ndarray, n_open: int, seed: int
) -> Counts:
    """Cut the affixes `samples[bundle]` anew at each visit to a bundle, and return the counts.

    During the first `n_open` visits, the order of the slots is still being learnt.
    """
    counts = Counts(
        morphs=new_table(0),
        per_cut=1 / samples.shape[1],
        silent=np.zeros(n_slots),
        overt=np.zeros(n_slots),
        distances=np.zeros(n_slots),
    )
    cuts = np.zeros((*samples.shape, longest(affixes.slots)), _MORPH)
    is_counted = np.zeros(len(samples), bool)
    chart = _new_chart(affixes)
    most_new_keys = _VISITS_PER_CALL * cuts[0].size * len((_SPELT, _SHAPE))
    for first in range(0, len(visits), _VISITS_PER_CALL):
        counts = counts._replace(morphs=_with_room(counts.morphs, most_new_keys))
        so_far = visits[: first + _VISITS_PER_CALL]
        _sample(affixes, samples, so_far, first, n_open, seed, cuts, is_counted, counts, chart)
    return counts


def _with_room(table: np.ndarray, n_new_keys: int) -> np.ndarray:
    """A table with the same counts, which so many new keys will leave at least half empty."""
    if 2 * (np.count_nonzero(table[:, KEY]) + n_new_keys) < len(table):
        return table
    in_use = table[table[:, VALUE] != 0]
    larger = new_table(3 * (len(in_use) + n_new_keys))
    copy_rows(in_use, larger)
    return larger


def best_ends(affixes: Affixes, counts: Counts) -> np.ndarray:
    """Where each slot's morph ends, laid out as `affixes.slots`, which must be in their order."""
    cuts = np.zeros(len(affixes.slots.values), _MORPH)
    cuts["slot"] = affixes.slots.values
    _cut_all(affixes, counts, Ragged(cuts, affixes.slots.starts), _new_chart(affixes))
    return cuts["end"]


def _new_chart(affixes: Affixes) -> _Chart:
    n_ranks = longest(affixes.slots) + 1
    n_offsets = longest(affixes.letters) + 1
    return _Chart(
        distances=np.zeros(n_ranks),
        weights=np.zeros((n_ranks, n_offsets, n_offsets)),
        rest=np.zeros((n_ranks, n_offsets)),
    )


@leaf
def _sample(
    affixes: Affixes,
    samples: np.ndarray,
    visits: np.ndarray,
    first: int,
    n_open: int,
    seed: int,
    cuts: Records,
    is_counted: np.ndarray,
    counts: Counts,
    chart: _Chart,
) -> None:
    """Make the visits from the `first` on."""
    for visit in range(first, len(visits)):
        bundle = visits[visit]
        if is_counted[bundle]:
            for n, affix in enumerate(samples[bundle]):
                _count(affixes, affix, cuts[bundle, n], np.int64(-1), counts)
        is_open = visit < n_open
        for n, affix in enumerate(samples[bundle]):
            its_seed = mix(mix(seed + 1, visit), n)
            slots, letters = row(affixes.slots, affix), row(affixes.letters, affix)
            cut = cuts[bundle, n, : len(slots)]
            _order_slots(slots, counts.distances, is_open, its_seed, cut, chart)
            _fill_chart(affixes, letters, cut, counts, np.bool_(False), chart)
            _draw_ends(len(letters), its_seed, cut, chart)
            if is_open:
                _learn_order(cut, counts.distances, _ORDER_RATE * counts.per_cut)
        for n, affix in enumerate(samples[bundle]):
            _count(affixes, affix, cuts[bundle, n], np.int64(1), counts)
        is_counted[bundle] = True


@leaf
def _cut_all(affixes: Affixes, counts: Counts, cuts: Ragged, chart: _Chart) -> None:
    """Give each cut, whose slots are filled in, its best ends."""
    for affix in range(len(cuts.starts) - 1):
        letters, cut = row(affixes.letters, affix), row(cuts, affix)
        _fill_chart(affixes, letters, cut, counts, np.bool_(True), chart)
        start = 0
        for rank in range(len(cut)):
            highest, best_end = 0.0, len(letters)
            for end in range(start, len(letters) + 1):
                weight = chart.weights[rank, start, end] * chart.rest[rank + 1, end]
                if weight > highest:
                    highest, best_end = weight, end
            cut[rank].end = start = best_end


@inline
def _order_slots(
    slots: np.ndarray, distances: np.ndarray, noisy: bool, seed: int, cut: Records, chart: _Chart
) -> None:
    """Sort the slots into the cut. Gumbel noise makes their order a Plackett-Luce draw."""
    for n, slot in enumerate(slots):
        distance = distances[slot]
        if noisy:
            distance += np.log(-np.log(uniform(seed, slot) + _NOT_ZERO) + _NOT_ZERO)
        rank = n
        while rank > 1 and chart.distances[rank - 1] > distance:  # The stem's slot stays first.
            chart.distances[rank] = chart.distances[rank - 1]
            cut[rank].slot = cut[rank - 1].slot
            rank -= 1
        chart.distances[rank] = distance
        cut[rank].slot = slot


@inline
def _count_of(counts: Counts, slot: int, morph: int) -> float:
    return counts.morphs[find(counts.morphs, mix(morph, slot)), VALUE] * counts.per_cut


@inner
def _fill_chart(
    affixes: Affixes,
    letters: np.ndarray,
    cut: Records,
    counts: Counts,
    best_only: bool,
    chart: _Chart,
) -> None:
    """Weigh every morph. `chart.rest` sums over the ways to go on, or takes the best of them."""
    weights, rest = chart.weights, chart.rest
    length = len(letters)
    for start in range(length + 1):
        rest[len(cut), start] = start == length
    for rank in range(len(cut) - 1, -1, -1):
        slot = cut[rank].slot
        silent, overt = counts.silent[slot], counts.overt[slot]
        chance_of_silence = (silent + _SILENT_OR_OVERT) / (silent + overt + 2 * _SILENT_OR_OVERT)
        # From a count to a probability. An overt slot was counted both as spelt and by shape.
        per_count = (1 - chance_of_silence) / (2 * overt + _NEW_MORPH)
        for start in range(length + 1 if rank else 1):
            weights[rank, start, start] = chance_of_silence
            total = chance_of_silence * rest[rank + 1, start]
            spelt, shape = seed_for(_SPELT), seed_for(_SHAPE)
            chance_given_shape = 1.0
            # Every cut spells the same letters, so their frequencies are divided out of all.
            rarity = 1.0
            as_new = _NEW_MORPH * (1 - _ANOTHER_LETTER) / _ANOTHER_LETTER
            for end in range(start + 1, length + 1):
                letter = letters[end - 1]
                as_new *= _ANOTHER_LETTER
                count = 0.0
                if end - start <= _LONGEST_MORPH:
                    spelt = mix(spelt, letter)
                    shape = mix(shape, affixes.shapes[letter])
                    rarity /= affixes.frequency[letter]
                    chance_given_shape *= affixes.frequency_in_shape[letter]
                    # Most morphs cannot end here, or have a shape that the slot never had.
                    of_shape = _count_of(counts, slot, shape) if rest[rank + 1, end] > 0 else 0.0
                    if of_shape > 0:
                        count = _count_of(counts, slot, spelt) + chance_given_shape * of_shape
                weight = per_count * (count * rarity + as_new)
                weights[rank, start, end] = weight
                with_rest = weight * rest[rank + 1, end]
                total = max(total, with_rest) if best_only else total + with_rest
            rest[rank, start] = total


@inline
def _draw_ends(length: int, seed: int, cut: Records, chart: _Chart) -> None:
    """Draw where each morph ends, in proportion to the weights in the chart."""
    start = 0
    for rank in range(len(cut)):
        total, drawn = 0.0, length
        for end in range(start, length + 1):
            weight = chart.weights[rank, start, end] * chart.rest[rank + 1, end]
            total += weight
            # Each end replaces the one drawn before, by its share of the weight so far.
            if uniform(mix(seed, rank), end) * total < weight:
                drawn = end
        cut[rank].end = start = drawn


@inner
def _count(affixes: Affixes, affix: int, cut: Records, times: int, counts: Counts) -> None:
    """Add the morphs of a cut to the counts or, with `times` -1, take them out."""
    letters = row(affixes.letters, affix)
    start = 0
    for rank in range(len(row(affixes.slots, affix))):
        slot, end = cut[rank].slot, cut[rank].end
        if end == start:
            counts.silent[slot] += times * counts.per_cut
            continue
        spelt, shape = seed_for(_SPELT), seed_for(_SHAPE)
        for letter in letters[start:end]:
            spelt = mix(spelt, letter)
            shape = mix(shape, affixes.shapes[letter])
        counts.overt[slot] += times * counts.per_cut
        for key in (mix(spelt, slot), mix(shape, slot)):
            place = find(counts.morphs, key)
            counts.morphs[place, KEY] = key
            counts.morphs[place, VALUE] += times
        start = end


@inline
def _learn_order(cut: Records, distances: np.ndarray, rate: float) -> None:
    """Move each pair of overt slots towards the order that they had: a Bradley-Terry step."""
    for rank in range(1, len(cut)):
        for later in range(rank + 1, len(cut)):
            if cut[rank].end > cut[rank - 1].end and cut[later].end > cut[later - 1].end:
                nearer, further = cut[rank].slot, cut[later].slot
                step = rate / (1 + np.exp(distances[further] - distances[nearer]))
                distances[nearer] -= step
                distances[further] += step
