"""A distribution over words that a deterministic automaton weighs."""

import heapq
from functools import cached_property

import numpy as np

from wugsmith import limits
from wugsmith.stochastic.grammar.learning.automaton import walk
from wugsmith.stochastic.grammar.learning.sites import Factors, Sites, draw, sums
from wugsmith.stochastic.grammar.learning.strings import Strings


class Distribution:
    """A word's probability is that of its length, times its share among words of that length.

    Args:
        following: The automaton's next state. Shape (states, segments).
        penalties: Each arc's, with one more column for the end of the word.
        lengths: The probability of each length, from 0 to the limit. Without it, the penalties
            are minus log probabilities already.
    """

    def __init__(
        self, following: np.ndarray, penalties: np.ndarray, lengths: np.ndarray | None = None
    ) -> None:
        self.following, self.penalties = following, penalties
        self._sites = Sites.of_all_strings(following.shape[1], limits.WORD_LENGTH)
        totals, _, _ = sums(self._sites, self._factors(1.0), np.zeros(limits.WORD_LENGTH + 1))
        self.lengths = np.exp(totals) if lengths is None else lengths
        with np.errstate(divide="ignore"):
            self._offsets = 0 * totals if lengths is None else np.log(lengths) - totals

    def _factors(self, temperature: float) -> Factors:
        arcs = np.exp(-self.penalties / temperature)
        return Factors(self.following, arcs, np.ones(self.following.shape[1]))

    def log_probabilities(self, words: Strings) -> np.ndarray:
        taken = self.penalties.ravel()[walk(self.following, *words)]
        starts = words.first[:-1] + np.arange(len(words.lengths))
        return self._offsets[words.lengths] - np.add.reduceat(taken, starts)

    def draw(
        self, n: int, rng: np.random.Generator, temperature: float = 1.0, length: int | None = None
    ) -> list[list[int]]:
        """Random words, in random order. The temperature leaves their lengths as they are."""
        shares = self.lengths if length is None else np.arange(len(self.lengths)) == length
        draws = rng.multinomial(n, shares / shares.sum())
        longest = np.flatnonzero(draws).max()
        sites = Sites.of_all_strings(self.following.shape[1], longest)
        words = draw(sites, self._factors(temperature), draws[: longest + 1], rng).listed()
        return [words[number] for number in rng.permutation(n)]

    def likeliest(self, k: int) -> list[tuple[tuple[int, ...], float]]:
        """The k likeliest words and their log probabilities, by A* search."""
        least = self._least_ahead
        found: list[tuple[tuple[int, ...], float]] = []
        # An entry holds the least penalty in all, the segments to come, those so far, and a state.
        queue: list[tuple[float, int, tuple[int, ...], int]] = [
            (least[length, 0] - offset, length, (), 0)
            for length, offset in enumerate(self._offsets)
        ]
        heapq.heapify(queue)
        while queue and len(found) < k and np.isfinite(queue[0][0]):
            total, left, word, state = heapq.heappop(queue)
            if not left:
                found.append((word, -float(total)))
                continue
            onward = self.penalties[state, :-1] + least[left - 1, self.following[state]]
            # The best way on adds exactly 0, so that ties are followed to their end first.
            for segment, more in enumerate(onward - onward.min()):
                entry = (total + more, left - 1, (*word, segment), self.following[state, segment])
                heapq.heappush(queue, entry)
        return found

    @cached_property
    def _least_ahead(self) -> np.ndarray:
        """The least penalty of so many more segments from a state. Shape (lengths, states)."""
        least = [self.penalties[:, -1]]
        for _ in range(limits.WORD_LENGTH):
            least.append((self.penalties[:, :-1] + least[-1][self.following]).min(axis=1))
        return np.array(least)
