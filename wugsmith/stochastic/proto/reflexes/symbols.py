"""Segments as integers, with what is known of them before any word has been compared."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from wugsmith import limits
from wugsmith.data.cognates.sets import Word
from wugsmith.data.features import feature_matrix
from wugsmith.errors import InputError
from wugsmith.stochastic.proto.shapes import major_class

GAP = 0  # No segment: a gap in an alignment, or the edge of a word.
ABSENT = -1  # In place of the segments of a language that has no word in a set.

# The scale and the added distance were chosen on sets held out from the training
# files of SIGTYP 2022.
_LIKENESS_SCALE = 6.0  # Likeness falls by a factor of e with each 1.5 features that differ.
_ONE_FEATURE = 4.0  # The squared distance between + and -.
_OTHER_CLASS = 12.0  # The distance added between a vowel, a consonant and a tone.


class Phonetics(NamedTuple):
    """What kernels know of each symbol."""

    classes: np.ndarray  # (symbols,): as `major_class` gives them
    likeness: np.ndarray  # (symbols, symbols): 1 for the same segment, and 0 beside a gap


class Symbols:
    """Numbers strings of segments. Most are one segment; longer ones are regular insertions."""

    def __init__(self, strings: Iterable[Word]) -> None:
        self.strings = list(dict.fromkeys([(), *strings]))
        self.numbers = {string: number for number, string in enumerate(self.strings)}
        self._firsts = firsts = [string[0] if string else "" for string in self.strings]
        classes = np.array([major_class(segment) for segment in firsts])
        vectors = feature_matrix(firsts)
        distances = cdist(vectors, vectors, "sqeuclidean")
        distances += _OTHER_CLASS * (classes[:, None] != classes)
        # Segments that the features do not tell apart, as most tones, still differ in one.
        likeness = np.exp(-np.maximum(distances, _ONE_FEATURE) / _LIKENESS_SCALE)
        likeness[GAP, :] = likeness[:, GAP] = 0
        np.fill_diagonal(likeness, 1)
        self.phonetics = Phonetics(classes, likeness.astype(np.float32))
        # Each symbol's segments, padded with GAP.
        self.segments = np.zeros((len(self.strings), max(map(len, self.strings))), np.int32)
        for row, string in zip(self.segments, self.strings, strict=True):
            row[: len(string)] = self.code(string)

    def code(self, word: Word) -> list[int]:
        return [self.numbers[segment,] for segment in word]

    def decode(self, padded: list[int]) -> Word:
        return tuple([self._firsts[number] for number in padded if number != GAP])

    def code_sets(self, sets: Sequence[Sequence[Word]]) -> np.ndarray:
        """Shape (sets, languages, longest word + 1), padded with GAP. A missing word is empty."""
        longest = max(len(word) for words in sets for word in words)
        coded = np.zeros((len(sets), len(sets[0]), longest + 1), np.int32)
        for row, words in zip(coded, sets, strict=True):
            for cell, word in zip(row, words, strict=True):
                cell[: len(word)] = self.code(word)
        return coded


def segments_in(sets: Iterable[Iterable[Word]]) -> list[Word]:
    """Each distinct segment, as a string of one."""
    segments = {segment for words in sets for word in words for segment in word}
    if len(segments) > limits.COGNATE_INVENTORY:
        raise InputError(
            f"the words have {len(segments):,} distinct segments, past the limit of "
            f"{limits.COGNATE_INVENTORY:,}; does every column hold a language?"
        )
    return [(segment,) for segment in sorted(segments)]
