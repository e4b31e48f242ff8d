"""Aligned cognate sets and their counts: what is known of how the daughters descend."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wugsmith.data.cognates.sets import Reflexes, Word
from wugsmith.stochastic.proto.channel import align, chunk_observations, count_chunks, emissions
from wugsmith.stochastic.proto.coding import EDGE, Inventory
from wugsmith.stochastic.proto.contexts import context_observations, count_contexts
from wugsmith.stochastic.proto.counts import Counts
from wugsmith.stochastic.proto.evidence import REFLEX, describe
from wugsmith.stochastic.proto.search import count_trigrams, next_segments, propose, trigram_rows
from wugsmith.stochastic.proto.shapes import Shapes

_PASSES = 3  # Over all the sets, each aligned again by the counts of the others.


class Candidates(NamedTuple):
    protoforms: list[Word]
    whole: np.ndarray  # (protoforms, OF_PROTOFORM)
    each: np.ndarray  # (protoforms, words, OF_REFLEX)
    shape: np.ndarray  # (protoforms, OF_SHAPE)
    languages: np.ndarray  # (words,)


class Corpus:
    """Without `cuts`, as `flat_cuts` gives them, the sets are aligned anew."""

    def __init__(
        self,
        daughters: list[str],
        sets: Sequence[Reflexes],
        protoforms: Sequence[Word],
        cuts: np.ndarray | None = None,
    ) -> None:
        self.daughters, self.inventory = daughters, Inventory(daughters, sets, protoforms)
        self._sets = [self.inventory.code_set(reflexes) for reflexes in sets]
        self._protoforms = [np.array(self.inventory.code(word)) for word in protoforms]
        shapes = [(len(s), len(word) + 1) for s, word in zip(sets, protoforms, strict=True)]
        sizes = [words * places for words, places in shapes]
        self._counts = Counts()
        self._trigrams = trigram_rows(self._protoforms, self.inventory.size)
        self._shapes = Shapes(protoforms)
        if cuts is None:
            self._cuts = self._align()
        else:
            parts = np.split(cuts.astype(np.int64), np.cumsum(sizes)[:-1])
            self._cuts = list(map(np.reshape, parts, shapes))
            for coded, places in zip(self._sets, self._cuts, strict=True):
                if places.min() < 0 or places.max() > len(coded.symbols):
                    raise ValueError("an alignment lies outside its words")
        for index in range(len(sets)):
            self._count(index, 1)

    def flat_cuts(self) -> np.ndarray:
        return np.concatenate([cuts.ravel() for cuts in self._cuts]).astype(np.int16)

    def alignments(self) -> Iterator[tuple[str, Word, list[Word]]]:
        """Each daughter's word: the language, the protoform, and what each segment became."""
        name = self.inventory.segments.__getitem__
        for coded, protoform, cuts in zip(self._sets, self._protoforms, self._cuts, strict=True):
            symbols, ancestors = tuple(map(name, coded.symbols)), tuple(map(name, protoform))
            for language, places in zip(coded.languages, cuts.tolist(), strict=True):
                chunks = [symbols[start:end] for start, end in pairwise(places)]
                yield self.daughters[language], ancestors, chunks

    @contextmanager
    def without(self, index: int) -> Iterator[None]:
        """Forget one training set for a while."""
        self._count(index, -1)
        try:
            yield
        finally:
            self._count(index, 1)

    def search(self, reflexes: Reflexes, width: int, left_out: bool = False) -> Candidates:
        """The protoforms that the beam finds. Segments unseen in training may be copied.

        A training set that is `left_out` may copy those that only it has.
        """
        unseen = self.inventory.unseen(reflexes)
        new = self.inventory.own(reflexes) if left_out else unseen
        names = self.inventory.segments[: self.inventory.size] + new
        coded = self.inventory.code_set(reflexes, unseen)
        sounds = self.inventory.sounds(coded, unseen, self.inventory.code(tuple(new), unseen))
        table = emissions(self._counts.table, coded, sounds, np.arange(1, len(names)))
        found, scores = propose(table, coded, self._trigrams, width)
        found = found[scores > -np.inf]
        words = [tuple([names[c] for c in row[: row.index(EDGE)]]) for row in found.tolist()]
        whole, each = describe(self._counts.table, table, coded, sounds.ancestors, found)
        shape = self._shapes.describe(names, found, np.diff(coded.starts))
        return Candidates(
            protoforms=words, whole=whole, each=each, shape=shape, languages=coded.languages
        )

    def explain(self, reflexes: Reflexes, protoforms: Sequence[Word]) -> np.ndarray:
        """The log probability of the reflexes given each protoform, on the best alignment."""
        unseen, size = self.inventory.unseen(reflexes, *protoforms), self.inventory.size
        coded = self.inventory.code_set(reflexes, unseen)
        words = [self.inventory.code(word, unseen) for word in protoforms]
        more = sorted({id_ for word in words for id_ in word if id_ >= size})
        found = np.zeros((len(words), max(map(len, words))), np.int64)
        for row, word in zip(found, words, strict=True):
            row[: len(word)] = [id_ if id_ < size else size + more.index(id_) for id_ in word]
        sounds = self.inventory.sounds(coded, unseen, more)
        table = emissions(self._counts.table, coded, sounds, np.unique(found))
        _, each = describe(self._counts.table, table, coded, sounds.ancestors, found)
        return each[..., REFLEX].sum(1)

    def prior(self, reflexes: Reflexes, protoform: Word) -> float:
        """The trigram log probability of a protoform of the segments that `search` may use."""
        names = self.inventory.segments[: self.inventory.size] + self.inventory.unseen(reflexes)
        if not set(protoform).issubset(names):
            return -np.inf
        columns = [EDGE, EDGE, *map(names.index, protoform), EDGE]
        total, chances = 0.0, np.zeros(len(names))
        for before, last, column in zip(columns, columns[1:], columns[2:], strict=False):
            next_segments(self._trigrams, before, last, chances)
            total += np.log(chances[column])
        return total

    def _count(self, index: int, times: int) -> None:
        coded, protoform, cuts = self._sets[index], self._protoforms[index], self._cuts[index]
        size = len(coded.languages), len(protoform)
        counts = self._counts.with_room(chunk_observations(*size) + context_observations(*size))
        count_chunks(counts, coded, protoform, cuts, times)
        count_contexts(counts, coded, protoform, cuts, times)
        count_trigrams(self._trigrams, protoform, times)

    def _align(self) -> list[np.ndarray]:
        """By phonetic likeness first, and then each set again by the counts of all the others."""
        counts, indices = Counts(), range(len(self._sets))

        def best(index: int) -> np.ndarray:
            coded, protoform = self._sets[index], self._protoforms[index]
            table = emissions(counts.table, coded, self.inventory.sounds(coded), protoform)
            return align(table, coded, protoform)

        def count(index: int, times: int) -> None:
            coded, protoform = self._sets[index], self._protoforms[index]
            table = counts.with_room(chunk_observations(len(coded.languages), len(protoform)))
            count_chunks(table, coded, protoform, cuts[index], times)

        cuts = list(map(best, indices))
        for index in indices:
            count(index, 1)
        for index in [*indices] * _PASSES:
            count(index, -1)
            cuts[index] = best(index)
            count(index, 1)
        return cuts
