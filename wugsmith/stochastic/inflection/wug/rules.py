"""Finding the contexts in which a change is most reliable.

As in minimal generalisation, each side of a context is some segments next to the change, then
perhaps a natural class, and then anything. The search goes from general contexts to specific ones,
and keeps one only if it is more reliable than those that include it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wugsmith.stochastic.inflection.natural_classes import Description, fits
from wugsmith.stochastic.inflection.reliability import confidence
from wugsmith.stochastic.inflection.wug.changes import Made, Site, Sites, StructuralChange
from wugsmith.stochastic.inflection.wug.inventory import BOUNDARY, Inventory

_FEWEST_HITS = 2  # A context is a generalisation, so one word does not make one.
_LEAST_GAIN = 0.002  # In confidence, over the more general rules.
_DEPTH = 6  # The most segments on one side of a context.
# A change with more hits than this has segments enough to go by, and pairing every class on one
# side with every class on the other would give it tens of thousands of rules.
_RARE = 60


class Side(NamedTuple):
    """One side of a context, read from the change outwards."""

    segments: str = ""
    natural_class: Description = ()

    def matches(self, text: str, inventory: Inventory) -> bool:
        if not text.startswith(self.segments):
            return False
        if not self.natural_class:
            return True
        return fits(inventory.segment(text[len(self.segments)]), self.natural_class)


class Rule(NamedTuple):
    outer: Side
    inner: Side
    hits: int
    scope: int
    confidence: float

    def matches(self, site: Site, inventory: Inventory) -> bool:
        return self.outer.matches(site.outer, inventory) and self.inner.matches(
            site.inner, inventory
        )


def learn_rules(
    sites: Sites, made: Sequence[Made], inventory: Inventory
) -> dict[StructuralChange, list[Rule]]:
    """The rules of each change at one edge, the most confident first. The last has no context."""
    n_hits = Counter(change for change, _ in made)
    rules = {}
    for change, hits in sorted(n_hits.items()):
        own = sites.of(change)
        general = Rule(Side(), Side(), hits, len(own), float(confidence(hits, len(own))))
        found = [general]
        if hits >= _FEWEST_HITS:
            is_hit = np.array([made[site.word] == (change, site.starts) for site in own])
            found += _Search(own, is_hit, inventory).rules(general.confidence)
        rules[change] = sorted(found, key=lambda rule: -rule.confidence)
    return rules


class _Search:
    """The rules of one change."""

    def __init__(self, sites: Sequence[Site], is_hit: np.ndarray, inventory: Inventory) -> None:
        self._is_hit = is_hit
        self._outer = inventory.numbers([site.outer for site in sites], _DEPTH)
        self._inner = inventory.numbers([site.inner for site in sites], _DEPTH)
        self._descriptions, members = inventory.classes
        # Shape (class, segment), with a first column for the boundary, which is in no class.
        self._members = np.pad(members, [(0, 0), (1, 0)]).astype(np.float32)
        self._sizes = members.sum(axis=1)

    def rules(self, general: float) -> Iterator[Rule]:
        """The rules that are more confident than the one without a context."""
        everywhere = np.arange(len(self._is_hit))
        yield from self._inner_rules(Side(), "", everywhere, general)
        if self._outer[:, 0].any():  # The change reaches into the stem.
            yield from self._outer_rules("", everywhere, general)

    def _outer_rules(self, shared: str, sites: np.ndarray, best: float) -> Iterator[Rule]:
        """The rules whose outer side is more than `shared`, and whose confidence passes `best`."""
        following = self._outer[sites, len(shared)]
        hits, _ = self._counts(following, sites)
        is_rare = self._is_hit.sum() <= _RARE
        for number in self._minimal_classes(hits, np.arange(len(self._sizes))):
            outer = Side(shared, self._descriptions[number])
            inside = sites[self._members[number, following] > 0]
            rule = self._rule_for(outer, inside)
            if rule.confidence > best + _LEAST_GAIN:
                yield rule
            if is_rare:
                yield from self._inner_rules(outer, "", inside, max(best, rule.confidence))
        for segment in np.flatnonzero(hits >= _FEWEST_HITS).tolist():
            longer, inside = shared + chr(ord(BOUNDARY) + segment), sites[following == segment]
            rule = self._rule_for(Side(longer), inside)
            if rule.confidence > best + _LEAST_GAIN:
                yield rule
            best_inside = max(best, rule.confidence)
            yield from self._inner_rules(Side(longer), "", inside, best_inside)
            if segment and len(longer) < _DEPTH:
                yield from self._outer_rules(longer, inside, best_inside)

    def _rule_for(self, outer: Side, sites: np.ndarray) -> Rule:
        hits = int(self._is_hit[sites].sum())
        return Rule(outer, Side(), hits, len(sites), float(confidence(hits, len(sites))))

    def _inner_rules(
        self, outer: Side, shared: str, sites: np.ndarray, best: float
    ) -> Iterator[Rule]:
        """The rules whose inner side is more than `shared`, and whose confidence passes `best`."""
        following = self._inner[sites, len(shared)]
        hits, scopes = self._counts(following, sites)
        class_hits, class_scopes = self._members @ hits, self._members @ scopes
        of_class = confidence(class_hits, class_scopes)
        promising = np.flatnonzero(of_class > best + _LEAST_GAIN)
        best_at = np.full(len(hits), best)  # For each following segment.
        minimal = self._minimal_classes(hits, promising)
        for number in sorted(minimal, key=lambda number: -of_class[number]):
            inside, own = self._members[number] > 0, float(of_class[number])
            if own > best_at[inside].min() + _LEAST_GAIN:
                best_at[inside] = np.maximum(best_at[inside], own)
                inner = Side(shared, self._descriptions[number])
                yield Rule(outer, inner, int(class_hits[number]), int(class_scopes[number]), own)

        # No longer context can do better than one with all of the hits and nothing else.
        can_gain = (hits >= _FEWEST_HITS) & (confidence(hits, hits) > best_at + _LEAST_GAIN)
        of_segment = confidence(hits, scopes)
        for segment in np.flatnonzero(can_gain).tolist():
            longer, own = shared + chr(ord(BOUNDARY) + segment), float(of_segment[segment])
            if own > best_at[segment] + _LEAST_GAIN:
                yield Rule(outer, Side(longer), int(hits[segment]), int(scopes[segment]), own)
            if segment and len(longer) < _DEPTH:
                inside = sites[following == segment]
                yield from self._inner_rules(outer, longer, inside, max(own, best_at[segment]))

    def _counts(self, following: np.ndarray, sites: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The hits and the sites with each following segment."""
        size = self._members.shape[1]
        hits = np.bincount(following[self._is_hit[sites]], minlength=size)
        return hits, np.bincount(following, minlength=size)

    def _minimal_classes(self, hits: np.ndarray, among: np.ndarray) -> list[int]:
        """For each set of two or more segments that have hits, the smallest class that holds it."""
        attested = np.flatnonzero(hits)
        if len(attested) < 2 or not len(among):
            return []
        among = among[np.argsort(self._sizes[among], kind="stable")]
        covered = self._members[among][:, attested] > 0
        is_general = covered.sum(axis=1) > 1
        smallest: dict[bytes, int] = {}
        for number, row in zip(among[is_general].tolist(), covered[is_general], strict=True):
            smallest.setdefault(row.tobytes(), number)
        return list(smallest.values())
