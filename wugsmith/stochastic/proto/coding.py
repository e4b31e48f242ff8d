"""Cognate sets as integers, for the compiled kernels."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from wugsmith.data.cognates.sets import Reflexes, Word
from wugsmith.data.features import feature_matrix

EDGE = 0  # The symbol beyond either end of a word.

# Before any count, a segment stays as it is, becomes a similar one, or becomes any at all.
_SAME, _SIMILAR, _ANY = 0.4, 0.5, 0.1
_ONE_FEATURE = 4  # The squared distance between + and -. Likeness falls by e with each feature.


class CodedSet(NamedTuple):
    """Word w is `symbols[starts[w]:starts[w + 1]]`."""

    symbols: np.ndarray
    starts: np.ndarray
    languages: np.ndarray


class Sounds(NamedTuple):
    """What is expected of a set's segments before any correspondence has been counted."""

    ancestors: np.ndarray  # The segments that a protoform may hold, EDGE first.
    likeness: np.ndarray  # (positions in the set, ancestors): P(segment | ancestor)
    frequency: np.ndarray  # (positions in the set,): P(segment)


class Inventory:
    """Numbers segments: the ancestor's from 1, then the daughters', then a set's unseen ones."""

    def __init__(self, daughters: list[str], sets: Sequence[Reflexes], protoforms: Sequence[Word]):
        ancestral = sorted(set().union(*protoforms))
        counts = Counter(s for reflexes in sets for _, word in reflexes for s in word)
        self.segments = ["", *ancestral, *sorted(counts.keys() - ancestral)]
        self.size = len(ancestral) + 1
        self._ids = {segment: id_ for id_, segment in enumerate(self.segments)}
        self._languages = {name: number for number, name in enumerate(daughters)}

        self._counts = counts
        frequency = np.array([counts[segment] + 1.0 for segment in self.segments])
        self._frequency, self._rarest = frequency / frequency.sum(), 1 / frequency.sum()
        self._vectors = feature_matrix(self.segments[: self.size]).astype(float)
        near = self._nearness(self.segments, self._frequency)
        self._scale = _SIMILAR / near.sum(0)
        same = np.eye(len(self.segments), self.size)
        self._likeness = _SAME * same + self._scale * near + _ANY * self._frequency[:, None]

    def unseen(self, reflexes: Reflexes, *protoforms: Word) -> list[str]:
        words = [*(word for _, word in reflexes), *protoforms]
        return sorted({segment for word in words for segment in word if segment not in self._ids})

    def code(self, word: Word, unseen: Sequence[str] = ()) -> list[int]:
        return [self._ids.get(s) or len(self.segments) + unseen.index(s) for s in word]

    def code_set(self, reflexes: Reflexes, unseen: Sequence[str] = ()) -> CodedSet:
        return CodedSet(
            symbols=np.array([id_ for _, word in reflexes for id_ in self.code(word, unseen)]),
            starts=np.cumsum([0, *(len(word) for _, word in reflexes)]),
            languages=np.array([self._languages[name] for name, _ in reflexes]),
        )

    def own(self, reflexes: Reflexes) -> list[str]:
        """The segments of a training set that would be unseen without it."""
        counts = Counter(segment for _, word in reflexes for segment in word)
        return [s for s, n in counts.items() if self._counts[s] == n and self._ids[s] >= self.size]

    def sounds(
        self, coded: CodedSet, unseen: Sequence[str] = (), more: Sequence[int] = ()
    ) -> Sounds:
        """`more` are segments that no protoform had in training. They tend to stay as they are."""
        likeness, frequency = self._likeness, self._frequency
        if unseen:
            rare = np.full(len(unseen), self._rarest)
            rows = self._scale * self._nearness(unseen, rare) + _ANY * self._rarest
            likeness, frequency = np.vstack([likeness, rows]), np.concatenate([frequency, rare])
        likeness, frequency = likeness[coded.symbols], frequency[coded.symbols]
        if more:
            copies = (1 - _ANY) * (coded.symbols[:, None] == more) + _ANY * frequency[:, None]
            likeness = np.hstack([likeness, copies])
        return Sounds(
            ancestors=np.array([*range(self.size), *more]), likeness=likeness, frequency=frequency
        )

    def _nearness(self, segments: Sequence[str], frequency: np.ndarray) -> np.ndarray:
        distance = cdist(feature_matrix(segments), self._vectors, "sqeuclidean")
        return np.exp(-distance / _ONE_FEATURE) * frequency[:, None] ** 0.5
