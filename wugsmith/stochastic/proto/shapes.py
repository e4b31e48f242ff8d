"""The outline of a protoform: its consonants and vowels, and its length beside the daughters'.

A few hundred words are enough to learn these, and too few to learn trigrams of segments.
"""

from collections.abc import Sequence
from functools import cache
from statistics import median

import numpy as np

from wugsmith.data.cognates.sets import Word
from wugsmith.data.features import features
from wugsmith.stochastic.proto.coding import EDGE

OF_SHAPE = ("classes", "longer than all", "shorter than all", "off the median", "as long as one")
VOWEL, SONORANT, OBSTRUENT, OTHER = range(EDGE + 1, EDGE + 5)
CLASSES = OTHER + 1
_PRIOR_COUNT = 0.1  # Of each trigram of classes.


class Shapes:
    def __init__(self, protoforms: Sequence[Word]) -> None:
        counts = np.full((CLASSES, CLASSES, CLASSES), _PRIOR_COUNT)
        for word in protoforms:
            np.add.at(counts, _triples(np.array([[*map(major_class, word), EDGE]])), 1)
        self._logs = np.log(counts / counts.sum(2, keepdims=True))
        self._logs[:, EDGE, EDGE] = 0  # Padding after the end of a word.

    def describe(self, names: list[str], found: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """`found` has rows of positions in `names`, and `lengths` are those of the reflexes."""
        classes = np.array(list(map(major_class, names)))[found]
        length, reflexes = (found != EDGE).sum(1), lengths.tolist()
        measures = {
            "classes": self._logs[_triples(classes)].sum(1),
            "longer than all": np.maximum(length - max(reflexes), 0),
            "shorter than all": np.maximum(min(reflexes) - length, 0),
            "off the median": abs(length - median(reflexes)),
            "as long as one": (length[:, None] == lengths).any(1),
        }
        return np.column_stack([measures[name] for name in OF_SHAPE])


@cache
def major_class(segment: str) -> int:
    """EDGE, a vowel, another sonorant, an obstruent, or none of these, as a tone is."""
    if not segment:
        return EDGE
    values = features(segment)
    if values["syl"] > 0:
        return VOWEL
    return {1: SONORANT, -1: OBSTRUENT, 0: OTHER}[values["son"]]


def _triples(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    padded = np.hstack([np.full((len(rows), 2), EDGE), rows])
    return padded[:, :-2], padded[:, 1:-1], rows
