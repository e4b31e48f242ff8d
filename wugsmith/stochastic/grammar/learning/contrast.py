"""Observed strings beside rivals that a grammar expects: what a new constraint could gain."""

from collections.abc import Sequence

import numpy as np

from wugsmith.intrinsics import lowest_bit
from wugsmith.kernels import kernel
from wugsmith.stochastic.grammar.learning.classes import Classes, NaturalClass
from wugsmith.stochastic.grammar.learning.ngrams import LONGEST, Ngram
from wugsmith.stochastic.grammar.learning.sites import draw
from wugsmith.stochastic.grammar.learning.weights import Weighted

# Rivals are drawn so many times as often as there are responses, within these bounds.
_RIVALS_PER_RESPONSE, _FEWEST_RIVALS, _MOST_RIVALS = 8, 16_000, 80_000
# The weights at which a new constraint is tried.
_TRIED = np.geomspace(0.05, 12, 16)
_MOST_VIOLATIONS = 15
_BITS = 64
# In nats. Else one or two lexical exceptions would pay for a constraint of their own.
_MOST_PER_RESPONSE = 4.0


class Contrast:
    """Strings of segments, each in a contest, with how often it is observed and expected.

    Attributes:
        noise: How much the chance gains exceed those under exact expectations.
    """

    def __init__(self, grammar: Weighted, classes: Classes, rng: np.random.Generator) -> None:
        evidence, self.classes, self.sigma = grammar.likelihood.evidence, classes, grammar.sigma
        self.responses, total = evidence.responses, evidence.counts.sum()
        draws = evidence.draws(np.clip(_RIVALS_PER_RESPONSE * total, _FEWEST_RIVALS, _MOST_RIVALS))
        rivals = draw(evidence.sites, grammar.likelihood.factors(grammar.weights), draws, rng)
        self.strings = evidence.sites.written(evidence.paths.followed_by(rivals))
        of_rival = np.repeat(np.arange(len(draws)), draws)
        self.contest = np.concatenate([evidence.contest, of_rival])
        self.observed = np.concatenate([evidence.counts, np.zeros(len(of_rival))])
        each = self.responses[of_rival] / draws[of_rival]
        self.expected = np.concatenate([np.zeros(len(evidence.counts)), each])
        self.noise = 1 + total / draws.sum()
        # The candidates of one input are mostly alike, and only their differences count.
        self.has_inputs = evidence.sites.has_inputs
        self._pool = self.contest if self.has_inputs else (self.expected > 0).astype(np.int64)
        self._order = np.argsort(self._pool, kind="stable")

    def tallies(self, tier: NaturalClass, order: int) -> np.ndarray:
        """The observed and the expected count of each n-gram of segments on a tier.

        Shape (2, segments + 1, ...), where the last number stands for the edge.
        """
        is_seen = self.classes.mask(tier.members)
        surplus = self.observed - self.expected
        found = _tally(*self.strings, is_seen, order, surplus, self._pool, self._order)
        return found.reshape(2, *[len(is_seen)] * order).astype(np.float32)

    def violations(self, ngrams: Sequence[Ngram]) -> np.ndarray:
        """Shape (n-grams, strings)."""
        found = np.zeros((len(ngrams), len(self.contest)), dtype=np.uint8)
        by_tier: dict[NaturalClass, list[tuple[int, tuple[NaturalClass, ...]]]] = {}
        for row, ngram in enumerate(ngrams):
            own = [(row, instance) for instance in ngram.instances(self.classes)]
            by_tier.setdefault(ngram.tier, []).extend(own)
        for tier, instances in by_tier.items():
            is_seen = self.classes.mask(tier.members)
            for start in range(0, len(instances), _BITS):
                rows, sequences = zip(*instances[start : start + _BITS], strict=True)
                _match(*self.strings, is_seen, self._bits(sequences), np.array(rows), found)
        return found

    def _bits(self, sequences: Sequence[tuple[NaturalClass, ...]]) -> np.ndarray:
        """Bit `i` at (place, symbol) says that sequence `i` allows the symbol there.

        Sequences end at the last place. A further symbol stands for what is before the edge.
        """
        fits = np.ones((len(sequences), LONGEST, len(self.classes.segments) + 2), dtype=np.uint64)
        for own, sequence in zip(fits, sequences, strict=True):
            own[-len(sequence) :, :-1] = [self.classes.mask(of.members) for of in sequence]
            own[-len(sequence) :, -1] = 0
        return (fits << np.arange(len(fits), dtype=np.uint64)[:, None, None]).sum(axis=0)

    def gain(self, violations: np.ndarray) -> tuple[float, float]:
        """The most that a new constraint could gain if no other weight moved, and its weight."""
        gains = self.gains_at(violations, _TRIED) - _TRIED**2 / (2 * self.sigma**2)
        return float(gains.max()), float(_TRIED[gains.argmax()])

    def gains_at(self, violations: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """What further violations add to the log-likelihood, at each of some weights."""
        factors = np.exp(-np.outer(np.arange(_MOST_VIOLATIONS + 1), weights))
        observed, masses = _masses(
            violations, self.observed, self.expected, self.contest, len(self.responses)
        )
        is_moved = (observed > 0) | masses[:, 1:].any(axis=1)
        responses = self.responses[is_moved, None]
        kept = masses[is_moved] @ factors / responses
        gains = -np.outer(observed[is_moved], weights) - responses * np.log(kept)
        return np.minimum(gains, _MOST_PER_RESPONSE * responses).sum(axis=0)

    def changes_nothing(self, violations: np.ndarray) -> bool:
        """Whether all the strings of each contest have the same number of these violations."""
        example = np.zeros(len(self.responses), dtype=violations.dtype)
        example[self.contest] = violations
        return bool((example[self.contest] == violations).all())

    def penalise(self, violations: np.ndarray, weight: float) -> None:
        """Expect what the grammar would, with this constraint in it."""
        self.expected *= np.exp(-weight * np.arange(_MOST_VIOLATIONS + 1))[violations]
        left = np.bincount(self.contest, self.expected, len(self.responses))
        self.expected *= (self.responses / np.where(left > 0, left, 1))[self.contest]


@kernel
def _masses(
    violations: np.ndarray,
    observed: np.ndarray,
    expected: np.ndarray,
    contest: np.ndarray,
    contests: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Each contest's observed violations, and its expected strings by their violations."""
    total, masses = np.zeros(contests), np.zeros((contests, _MOST_VIOLATIONS + 1))
    for string in range(len(violations)):
        total[contest[string]] += observed[string] * violations[string]
        masses[contest[string], violations[string]] += expected[string]
    return total, masses


@kernel
def _tally(
    segments: np.ndarray,
    first: np.ndarray,
    is_seen: np.ndarray,
    order: int,
    surplus: np.ndarray,
    pool: np.ndarray,
    by_pool: np.ndarray,
) -> np.ndarray:
    """Sum each n-gram's surplus within a pool. Row 0 gathers sums above 0, and row 1 below."""
    width, edge = len(is_seen), len(is_seen) - 1
    found, net = np.zeros((2, width**order)), np.zeros(width**order)
    touched, size = np.empty(len(segments) + 2 * len(first), dtype=np.int64), 0
    seen = np.full((first[1:] - first[:-1]).max() + 2, edge)
    for number, string in enumerate(by_pool):
        length = 1
        for place in range(first[string], first[string + 1]):
            seen[length] = segments[place]
            length += is_seen[segments[place]]
        seen[length] = edge
        for start in range(length + 2 - order):
            cell = 0
            for place in range(start, start + order):
                cell = cell * width + seen[place]
            touched[size] = cell
            size += net[cell] == 0
            net[cell] += surplus[string]
        if number + 1 == len(by_pool) or pool[by_pool[number + 1]] != pool[string]:
            for cell in touched[:size]:
                found[int(net[cell] < 0), cell] += abs(net[cell])
                net[cell] = 0
            size = 0
    return found


@kernel
def _match(
    segments: np.ndarray,
    first: np.ndarray,
    is_seen: np.ndarray,
    bits: np.ndarray,
    rows: np.ndarray,
    found: np.ndarray,
) -> None:
    """Add the matches of up to 64 sequences to their `rows`, with one bit for each sequence."""
    edge, one = len(is_seen) - 1, np.uint64(1)
    for string in range(len(first) - 1):
        begun, nearly = bits[0, edge], bits[0, edge + 1] & bits[1, edge]
        for place in range(first[string], first[string + 1] + 1):
            symbol = segments[place] if place < first[string + 1] else edge
            if symbol != edge and not is_seen[symbol]:
                continue
            complete = nearly & bits[2, symbol]
            begun, nearly = bits[0, symbol], begun & bits[1, symbol]
            while complete:
                row = rows[lowest_bit(complete)]
                found[row, string] = min(found[row, string] + 1, _MOST_VIOLATIONS)
                complete &= complete - one
