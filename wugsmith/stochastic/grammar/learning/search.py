"""Finding the n-grams of classes that are rarest in the data, for how often they are expected.

There are billions, so the search climbs: from a promising n-gram it puts the best class in one
place after another. The gain here is that of a Poisson count, which is quick; `Contrast.gain`
then judges the shortlist.
"""

import math

import numpy as np

from wugsmith.stochastic.grammar.learning.classes import NO_TIER, Classes, NaturalClass, Projection
from wugsmith.stochastic.grammar.learning.contrast import Contrast
from wugsmith.stochastic.grammar.learning.ngrams import LONGEST, Ngram, worth

_STARTS, _SWEEPS = 16, 2
# Classes this small are combined in every way, for places to start from.
_SIMPLE = 1.0
_SHORTLIST, _PER_SEARCH = 128, 16
# A tier is searched if its best was worth this share of the best local constraint's.
_RIVAL = 0.5
_TRIGRAM_TIERS = 3


class Search:
    """Proposes constraints, and remembers which tiers have looked promising."""

    def __init__(self, classes: Classes, tiers: bool) -> None:
        self.classes = classes
        self._promise = dict.fromkeys(classes.tiers if tiers else [], math.inf)

    def shortlist(self, contrast: Contrast, is_thorough: bool) -> list[Ngram]:
        """The best n-grams that can be found. A thorough search looks at every tier."""
        found: dict[Ngram, float] = {}
        for order in range(1, LONGEST + 1):
            found |= self._climb(contrast, NO_TIER, order)
        # A tier that could not rival the best last time seldom can now.
        bar = -math.inf if is_thorough else _RIVAL * max(found.values(), default=0.0)
        tiers = [tier for tier, promise in self._promise.items() if promise > bar]
        for tier in tiers:
            on_tier = self._climb(contrast, tier, 2)
            self._promise[tier] = max(on_tier.values(), default=0.0)
            found |= on_tier
        for tier in sorted(self._promise, key=lambda own: -self._promise[own])[:_TRIGRAM_TIERS]:
            found |= self._climb(contrast, tier, LONGEST)
        # Local constraints keep half of the places, as many tiers may echo one pattern.
        ranked = sorted(found, key=lambda ngram: -found[ngram])
        local = [ngram for ngram in ranked if ngram.tier == NO_TIER]
        best = list(dict.fromkeys(local[: _SHORTLIST // 2] + ranked))[:_SHORTLIST]
        symmetrical = [own for ngram in best for own in ngram.with_variables(self.classes)]
        # Alone, either half of `[αvoi] [-son -αvoi]` may have no need of the [-son].
        narrower = [own for ngram in symmetrical[:2] for own in ngram.specialisations(self.classes)]
        return best + symmetrical + (narrower if contrast.has_inputs else [])

    def _climb(self, contrast: Contrast, tier: NaturalClass, order: int) -> dict[Ngram, float]:
        """The local optima among n-grams of one length on one tier, with their worth."""
        on, tallies = self.classes.on(tier), contrast.tallies(tier, order)
        tallies.reshape(2, -1)[:, -1] = 0  # No pattern is all edges.
        chosen = _starts(on, tallies)
        for place in list(range(order)) * _SWEEPS:
            observed, expected = _around(tallies, on.masks[chosen], place) @ on.masks.T
            others = on.sizes[chosen].sum(axis=1) - on.sizes[chosen[:, place]]
            sizes = tier.size + others[:, None] + on.sizes
            values = worth(_poisson_gain(observed, expected), sizes)
            chosen[:, place] = values.argmax(axis=1)
        found = {
            Ngram(tuple(on.classes[number] for number in row), tier): value
            for row, value in zip(chosen.tolist(), values.max(axis=1).tolist(), strict=True)
        }
        ranked = sorted((ngram for ngram in found if ngram.is_pattern), key=lambda n: -found[n])
        return {ngram: found[ngram] for ngram in ranked[: _PER_SEARCH * (1 + (tier == NO_TIER))]}


def _starts(on: Projection, tallies: np.ndarray) -> np.ndarray:
    """The best n-grams of simple classes, and of single segments. Shape (starts, order)."""
    starts = []
    many = _STARTS * (2 if on.tier == NO_TIER else 1)
    for is_among in (on.sizes <= _SIMPLE, on.masks.sum(axis=1) == 1):
        among, summed = np.flatnonzero(is_among), tallies
        for _ in range(tallies.ndim - 1):
            summed = np.tensordot(summed, on.masks[among], axes=(1, 1))
        gains = _poisson_gain(*summed)
        best = np.argpartition(-gains.ravel(), min(many, gains.size - 1))[:many]
        starts.append(among[np.column_stack(np.unravel_index(np.sort(best), gains.shape))])
    return np.concatenate(starts)


def _around(tallies: np.ndarray, masks: np.ndarray, place: int) -> np.ndarray:
    """The tallies of each symbol at one place, between each start's classes at the others.

    `masks` has the shape (starts, order, symbols), and the result (2, starts, symbols).
    """
    starts, order, symbols = masks.shape
    around = np.ones((starts, 1), dtype=np.float32)
    for other in range(order):
        if other != place:
            around = (around[:, :, None] * masks[:, other, None, :]).reshape(starts, -1)
    return around @ np.moveaxis(tallies, 1 + place, -1).reshape(2, -1, symbols)


def _poisson_gain(observed: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """The log-likelihood gained by expecting only what is observed, if that is less."""
    # Half an observation stands in for the prior, which keeps a weight finite.
    observed = observed + 0.5
    expected = np.maximum(expected, observed)
    return expected - observed + observed * np.log(observed / expected)
