"""How much each word of the lexicon resembles a new one at one edge."""

from collections.abc import Sequence

import numpy as np

from wugsmith.stochastic.inflection.natural_classes import values_of
from wugsmith.stochastic.inflection.wug.inventory import BOUNDARY, Inventory

# A difference at the edge makes a word e^14 times less of a model, one a segment further in e^7
# times, and so on. Both were chosen on the ratings of Albright & Hayes.
_EDGE_COST, _DECAY = 14.0, 0.5
_SIZE_COST = 5.0  # For another number of syllables. Chosen on held-out words.
_COMPARED = 9  # Segments from the edge. Any further in would count for next to nothing.
_COMMON = 0.5  # An ending that more of the words than this have is part of the citation form.
_UNLIKE = 12  # With this many feature values unshared, two segments are as different as any.


class Neighbours:
    def __init__(self, words: Sequence[str], inventory: Inventory) -> None:
        self._inventory = inventory
        # Shape (place, word). The boundary is 0 and fills the rest; segments count from 1.
        self._segments = np.ascontiguousarray(inventory.numbers(words, _COMPARED).T)
        self._found_at = [set(np.unique(row).tolist()) for row in self._segments]
        self._sizes = np.array([inventory.count_vowels(word) for word in words])

    def distances(self, word: str) -> np.ndarray:
        """An edit distance to each word, in which edits cost less the further in they are."""
        [numbers] = self._inventory.numbers([word], _COMPARED)
        beyond_ending = np.maximum(np.arange(_COMPARED) - self._citation_ending(numbers), 0)
        costs = (_EDGE_COST * _DECAY**beyond_ending).astype(np.float32)
        # Row j holds the distance from the word so far to the first j segments of each other.
        skipped = np.concatenate([[0], np.cumsum(costs)], dtype=np.float32)
        previous = np.repeat(skipped[:, None], self._segments.shape[1], axis=1)
        for place, number in enumerate(numbers.tolist()):
            cost = np.maximum(costs, costs[place])[:, None]  # Of the place nearer to the edge.
            replaced = previous[:-1] + cost * self._differences(number, place)
            current = previous + costs[place]
            np.minimum(current[1:], replaced, out=current[1:])
            for other in range(_COMPARED):
                inserted = current[other] + cost[other]
                np.minimum(current[other + 1], inserted, out=current[other + 1])
            previous = current
        return previous[-1] + _SIZE_COST * (self._sizes != self._inventory.count_vowels(word))

    def _citation_ending(self, numbers: np.ndarray) -> int:
        """The length of the word's ending that tells little, such as *-en* in German verbs."""
        alike = np.logical_and.accumulate(self._segments == numbers[:, None])
        return int(np.sum(alike.mean(axis=1) > _COMMON))

    def _differences(self, number: int, place: int) -> np.ndarray:
        """From 0 to 1. A segment that no word has at this place is compared by its features."""
        known = self._inventory.segments
        if not number or number in self._found_at[place]:
            return self._segments != number
        own = values_of(self._inventory.segment(chr(ord(BOUNDARY) + number)))
        unshared = [len(own ^ values_of(segment)) if own else _UNLIKE for segment in known]
        differences = np.minimum(np.array([_UNLIKE, *unshared], np.float32) / _UNLIKE, 1)
        return differences[self._segments]
