"""The natural classes of an inventory, each in the fewest features."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.marks import WORD_EDGE

MARK = "mark"  # The feature of a symbol that is no sound.

_MOST_FEATURES = 3
# Tiers, and the classes whose complements are classes too, have at most so many features.
_FEW_FEATURES = 2
# Sizes are in features. A segment that is named counts as a little less than two.
_SEGMENT_SIZE, _ANY_SIZE, _EDGE_SIZE, _NEGATION_SIZE = 1.9, 0.5, 0.75, 1.5
_TIER_SIZE = 1.0  # Besides its features, so that what is local is stated without a tier.
_PLAIN_FEATURE = re.compile(r"[^\s,+\-−–\[\]]+")
_PLAIN_SEGMENT = re.compile(r"[^\s\[\]{}()/>#,\\!¬_]+")


class NaturalClass(NamedTuple):
    """A set of segments as the notation writes it. Bit `i` of `members` is for segment `i`."""

    text: str
    members: int
    size: float
    terms: tuple[str, ...] = ()  # Such as "+voi", if it is a bundle.


NO_TIER = NaturalClass("", -1, 0.0)


@dataclass(frozen=True)
class Projection:
    """The classes that differ on one tier, smallest description first.

    Attributes:
        tier: The segments that are seen.
        classes: Each with its members on the tier only. The word's edge is one of them.
        masks: Their members as 0 and 1. Shape (classes, segments + 1), the edge last.
        sizes: Their sizes.
    """

    tier: NaturalClass
    classes: list[NaturalClass]
    masks: np.ndarray
    sizes: np.ndarray


class Classes:
    """All classes of a few features, single segments, and the complements of simple classes."""

    def __init__(self, inventory: Inventory) -> None:
        self.segments = inventory.segments
        self.everything = (1 << len(self.segments)) - 1
        self.edge = NaturalClass(WORD_EDGE, self.everything + 1, _EDGE_SIZE)
        self.values = {
            sign + name: self.bits(s for s in self.segments if inventory.features[s][name] == value)
            for name in inventory.chart.names
            if _PLAIN_FEATURE.fullmatch(name)
            for sign, value in (("+", 1), ("-", -1))
        }
        # Marks such as `.` are named, and no feature stands in for "a mark" or "no mark".
        marks = self.values.get(f"+{MARK}", 0)
        self._terms = [
            term
            for term, members in self.values.items()
            if not members & marks and members | marks != self.everything
        ]
        bundles = self._bundles()
        simple = [bundle for bundle in bundles if 0 < len(bundle.terms) <= _FEW_FEATURES]
        named = [
            NaturalClass(written(segment), 1 << n, _EDGE_SIZE if marks >> n & 1 else _SEGMENT_SIZE)
            for n, segment in enumerate(self.segments)
            if len(segment) == 1 or _PLAIN_SEGMENT.fullmatch(segment)
        ]
        complements = [
            NaturalClass(f"!{of.text}", self.everything & ~of.members, of.size + _NEGATION_SIZE)
            for of in simple + named
        ]
        self.natural = _distinct(bundles + named, self.everything)
        self._all = bundles + named + complements
        self.tiers = [
            bundle._replace(size=bundle.size + _TIER_SIZE)
            for bundle in simple
            if bundle.members.bit_count() > 1
        ]
        self.on = cache(self._on)

    def bits(self, segments: Iterable[str]) -> int:
        return sum(1 << self.segments.index(segment) for segment in set(segments))

    def mask(self, members: int) -> np.ndarray:
        """A set's bits as 0 and 1, for each segment and then the edge."""
        return self._masks([members])[0]

    def _masks(self, sets: list[int]) -> np.ndarray:
        width = len(self.segments) + 1
        n_bytes, all_bits = width // 8 + 1, (1 << width) - 1
        packed = b"".join([(members & all_bits).to_bytes(n_bytes, "little") for members in sets])
        rows = np.frombuffer(packed, np.uint8).reshape(len(sets), n_bytes)
        return np.unpackbits(rows, axis=1, count=width, bitorder="little")

    def bundle(self, terms: tuple[str, ...]) -> NaturalClass:
        members = self.everything
        for term in terms:
            members &= self.values[term]
        return NaturalClass(f"[{' '.join(terms)}]", members, len(terms) or _ANY_SIZE, terms)

    def narrower(self, bundle: NaturalClass) -> list[NaturalClass]:
        """The bundles with one more feature, which comes first."""
        if not bundle.text.startswith("["):
            return []
        return [self.bundle((term, *bundle.terms)) for term in self._terms]

    def _bundles(self) -> list[NaturalClass]:
        found = {self.everything: self.bundle(())}
        for _ in range(_MOST_FEATURES):
            for shorter in list(found.values()):
                for term in self._terms:
                    if (both := shorter.members & self.values[term]) and both not in found:
                        found[both] = self.bundle((*shorter.terms, term))
        return list(found.values())

    def _on(self, tier: NaturalClass) -> Projection:
        classes = _distinct([self.edge, *self._all], tier.members | self.edge.members)
        masks = self._masks([of.members for of in classes]).astype(np.float32)
        return Projection(tier, classes, masks, np.array([of.size for of in classes]))


def written(segment: str) -> str:
    """A segment as a pattern names it."""
    return segment if len(segment) > 1 or _PLAIN_SEGMENT.fullmatch(segment) else f"\\{segment}"


def _distinct(classes: list[NaturalClass], within: int) -> list[NaturalClass]:
    """Each set's smallest description, in the chart's first features; general sets come first."""
    found: dict[int, NaturalClass] = {}
    for of in sorted(classes, key=lambda of: of.size):
        if (members := of.members & within) and members not in found:
            found[members] = NaturalClass(of.text, members, of.size, of.terms)
    return sorted(found.values(), key=lambda of: (of.size, -of.members.bit_count()))
