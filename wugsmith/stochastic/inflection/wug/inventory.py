"""The segments of a lexicon, each coded as one character."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from wugsmith.data.segments import Segmentation
from wugsmith.stochastic.inflection.natural_classes import NaturalClasses, values_of
from wugsmith.stochastic.inflection.sounds import find_vowels

BOUNDARY = "#"  # The edge of a coded word.
_LONGEST_RUN = 8  # The letters of a few segments. Trying to split more could take very long.
_MOST_FEATURES = 2  # In the description of a class. With more, rules fit accidents of the lexicon.


class Inventory:
    """Codes words. A segment that the lexicon lacks gets a code when it is first met."""

    def __init__(self, segmentation: Segmentation, segments: Sequence[str], vowels: Iterable[str]):
        self.segmentation = segmentation
        self.segments = list(segments)
        self._vowel_segments = sorted(vowels)
        self._codes: dict[str, str] = {}
        self._segments: dict[str, str] = {}
        self.vowels: set[str] = set()  # Their codes.
        for segment in segments:
            self._add(segment)

    @classmethod
    def of(cls, words: Sequence[str]) -> Self:
        segmentation = Segmentation.of(words)
        segments = sorted({segment for word in set(words) for segment in segmentation.split(word)})
        featureless = [segment for segment in segments if not values_of(segment)]
        letters = find_vowels(words) if featureless else ""
        return cls(segmentation, segments, [s for s in featureless if set(s) & set(letters)])

    def encode(self, word: str) -> str:
        codes = self._codes
        return "".join([codes.get(s) or self._encode_new(s) for s in self.segmentation.split(word)])

    def decode(self, coded: str) -> str:
        return self.segmentation.join(map(self.segment, coded))

    def segment(self, code: str) -> str:
        return BOUNDARY if code == BOUNDARY else self._segments[code]

    def numbers(self, words: Sequence[str], length: int) -> np.ndarray:
        """Shape (word, length). The boundary is 0 and fills the rest; segments count from 1."""
        padded = np.array([word[:length].ljust(length, BOUNDARY) for word in words])
        return padded.view(np.int32).reshape(-1, length) - ord(BOUNDARY)

    def count_vowels(self, coded: str) -> int:
        return sum(code in self.vowels for code in coded)

    @cached_property
    def classes(self) -> NaturalClasses:
        return NaturalClasses.among(self.segments, _MOST_FEATURES)

    def to_state(self) -> dict[str, Any]:
        own = {"segments": self.segments, "vowels": self._vowel_segments}
        return self.segmentation.to_state() | own

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(Segmentation.from_state(state), state["segments"], state["vowels"])

    def parts(self, segment: str) -> list[str]:
        """The lexicon's segments that a new one runs together, as in `iːə`; else itself."""
        if segment in self.segments or len(segment) > _LONGEST_RUN:
            return [segment]
        for known in sorted(self.segments, key=len, reverse=True):
            if segment.startswith(known):
                rest = self.parts(segment.removeprefix(known))
                if rest[0] in self.segments:
                    return [known, *rest]
        return [segment]

    def _encode_new(self, segment: str) -> str:
        return "".join(self._codes.get(part) or self._add(part) for part in self.parts(segment))

    def _add(self, segment: str) -> str:
        code = chr(ord(BOUNDARY) + 1 + len(self._codes))
        self._codes[segment], self._segments[code] = code, segment
        if "+syl" in values_of(segment) or segment in self._vowel_segments:
            self.vowels.add(code)
        return code
