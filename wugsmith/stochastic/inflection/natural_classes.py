"""Natural classes: the sets of segments that a few phonological features pick out.

>>> classes = NaturalClasses.among(["p", "t", "k", "b", "d", "g", "a"])
>>> voiceless = classes.descriptions[classes.members.tolist().index([1, 1, 1, 0, 0, 0, 0])]
>>> voiceless, fits("x", voiceless)
(('-voi',), True)
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from wugsmith.data.features import features, unknown

Description = tuple[str, ...]  # Feature values, such as ("-voi", "+cont").

# Of two descriptions of one class, the one with earlier features is kept. These come first, as
# they most often condition affixes, and so best predict what a new segment does.
_MAJOR = ("syl", "son", "voi", "cont", "nas", "cor", "strid", "lab", "back", "round", "hi", "lo")


@cache
def values_of(segment: str) -> frozenset[str]:
    """A segment's feature values. A letter of another script than IPA's has none."""
    if unknown(segment) == segment:
        return frozenset()
    signs = {1: "+", -1: "-"}
    named = features(segment).items()
    return frozenset(signs[value] + name for name, value in named if value and name != "other")


def fits(segment: str, description: Description) -> bool:
    return values_of(segment).issuperset(description)


class NaturalClasses(NamedTuple):
    """Each class of two or more segments, under its shortest description."""

    descriptions: list[Description]
    members: np.ndarray  # Shape (class, segment); 1 for a member.

    @classmethod
    def among(cls, segments: Sequence[str], most_features: int = 3) -> Self:
        # A set of segments is an integer with a bit for each.
        having: dict[str, int] = {}
        for place, segment in enumerate(segments):
            for value in values_of(segment):
                having[value] = having.get(value, 0) | 1 << place
        values = sorted(having, key=_precedence)
        found: dict[int, Description] = {(1 << len(segments)) - 1: ()}
        for size in range(most_features):
            for members, description in list(found.items()):
                for value in values if len(description) == size else ():
                    found.setdefault(members & having[value], (*description, value))
        kept = {members: own for members, own in found.items() if own and members.bit_count() > 1}
        bits = [[members >> place & 1 for place in range(len(segments))] for members in kept]
        return cls(list(kept.values()), np.array(bits, int).reshape(len(kept), len(segments)))


def _precedence(value: str) -> tuple[int, str]:
    name = value[1:]
    return _MAJOR.index(name) if name in _MAJOR else len(_MAJOR), value
