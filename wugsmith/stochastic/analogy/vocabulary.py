"""The words that retrieval may answer with."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
import pynini
from scipy import sparse

from wugsmith.fst.lattice import weighted_strings
from wugsmith.stochastic.inflection.grams import gram_matrix, gram_numbers

_SIZES = (1, 3)  # Of the n-grams by which words are compared.
_LENGTH_PENALTY = 0.3  # A long word shares much with any other. 0.5 would give the cosine.
_BATCH = 200  # Bounds the memory.


class Vocabulary:
    def __init__(self, words: Iterable[str]) -> None:
        self.words = sorted(set(words))
        self.members = frozenset(self.words)
        self._numbers = gram_numbers(self.words, _SIZES)
        self._grams = gram_matrix(self.words, self._numbers, _SIZES).sign()
        self._surprisals = np.log((len(self.words) + 1) / self._grams.sum(axis=0))

    @cached_property
    def acceptor(self) -> pynini.Fst:
        return weighted_strings((list(map(ord, word)), 0) for word in self.words)

    def surprisal(self, letter: str) -> float:
        """Of a word's having this letter, in nats."""
        return self._surprisals[self._numbers[letter]] if letter in self._numbers else 0

    def neighbours(self, words: Sequence[str], count: int) -> dict[str, list[str]]:
        """The words that share most with each, where rare letters and runs count for more."""
        weighted = sparse.csr_array(self._grams * self._surprisals**2)
        near: dict[str, list[str]] = {}
        sizes = weighted.sum(axis=1) ** _LENGTH_PENALTY
        count = min(count, len(self.words))
        for start in range(0, len(words), _BATCH):
            batch = words[start : start + _BATCH]
            shared = (gram_matrix(batch, self._numbers, _SIZES).sign() @ weighted.T).toarray()
            best = np.argpartition(-shared / sizes, count - 1)[:, :count].tolist()
            near |= {
                word: [self.words[n] for n in own] for word, own in zip(batch, best, strict=True)
            }
        return near
