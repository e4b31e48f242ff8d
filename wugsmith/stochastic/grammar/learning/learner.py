"""The moves that change a grammar's constraints: adding, generalising, pruning and tidying."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from wugsmith import limits
from wugsmith.data.files.notes import note
from wugsmith.errors import InputError
from wugsmith.fst.phonology.constraints import Constraint
from wugsmith.progress import progress
from wugsmith.stochastic.grammar.learning.classes import Classes
from wugsmith.stochastic.grammar.learning.contrast import Contrast
from wugsmith.stochastic.grammar.learning.ngrams import Ngram, cost, worth
from wugsmith.stochastic.grammar.learning.search import Search
from wugsmith.stochastic.grammar.learning.weights import Likelihood, Weighted

# The search ends after so many rounds whose held-out loss is this far above the best.
_PATIENCE, _STANDARD_ERRORS = 2, 1.5
# A round adds at most so many constraints, none worth less than this share of its best.
_BATCH, _BATCH_SHARE = 10, 0.4
_MOST_ROUNDS = 200
# A grammar this small is tidied at the end; narrowing must cut violations to this share.
_SMALL, _NARROWING = 16, 0.25
# How near to their optimum the weights are brought while searching, in nats.
ROUGH = 0.05
# The automaton may grow until one sum takes this many steps, within these numbers of states.
_STEPS, _FEWEST_STATES, _MOST_STATES = 8_000_000, 400, 10_000
# Machines this small cost nothing, so that their growth is not held against a constraint.
_FREE_STATES = 100


@dataclass(frozen=True)
class Settings:
    """What the user may choose.

    Attributes:
        most: The most constraints to learn.
        tiers: Whether to look for tiers.
        sigma: The prior's standard deviation, or None to choose it by held-out likelihood.
        seed: For the held-out share and for the rivals.
    """

    most: int
    tiers: bool = True
    sigma: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        limits.check_seed(self.seed)
        if not (isinstance(self.most, int) and 0 <= self.most <= limits.LEARNT_CONSTRAINTS):
            raise InputError(
                f"the number of constraints to learn must be from 0 to "
                f"{limits.LEARNT_CONSTRAINTS:,}, not {self.most!r}"
            )
        if self.sigma is not None and not self.sigma > 0:
            raise InputError(f"sigma must be above 0, not {self.sigma}")


class _Round(NamedTuple):
    grammar: Weighted
    worth: float  # That of the best constraint that it added.


class Learner:
    """Remembers the n-gram behind each constraint. `price` multiplies what constraints cost."""

    def __init__(
        self, classes: Classes, settings: Settings, price: float, rng: np.random.Generator
    ) -> None:
        self._price = price
        self.classes, self.settings, self.rng = classes, settings, rng
        self.search = Search(classes, settings.tiers)
        self.was_stopped = False
        self._ngrams: dict[Constraint, Ngram] = {}
        # Constraints that were added and then proved idle. Barring them keeps the loop finite.
        self._dropped: set[Constraint] = set()
        # Those that have had their chance to be made more general.
        self._settled: set[Constraint] = set()

    def learnt(self, grammar: Weighted) -> dict[Constraint, Ngram]:
        return {c: self._ngrams[c] for c in grammar.likelihood.markedness if c in self._ngrams}

    def _cost(self, ngram: Ngram) -> float:
        return self._price * cost(ngram.size)

    def cost(self, grammar: Weighted) -> float:
        return sum(self._cost(ngram) for ngram in self.learnt(grammar).values())

    def best_held_out(self, grammar: Weighted, held: np.ndarray) -> tuple[Weighted, float]:
        """The best grammar, and the worth of the constraints that then did more harm than good."""
        best, since = grammar.log_probabilities, []
        for done in self.rounds(grammar, least=0.0):
            gains = done.grammar.log_probabilities - best
            since.append(done.worth)
            if held @ gains >= -_STANDARD_ERRORS * math.sqrt(held @ gains**2):
                grammar, since = done.grammar, []
                best = grammar.log_probabilities if held @ gains > 0 else best
            if len(since) == _PATIENCE:
                break
        self._dropped.clear()
        return grammar, max(since, default=0.0)

    def rounds(self, grammar: Weighted, least: float) -> Iterator[_Round]:
        """Ever larger grammars, while some constraint is worth more than `least`."""
        if self.was_stopped:
            return
        with self._stoppable(), progress(unit=" constraints", total=self.settings.most) as bar:
            for _ in range(_MOST_ROUNDS):
                contrast = Contrast(grammar, self.classes, self.rng)
                general = self._generalised(grammar, contrast)
                grown = self._grown(general, contrast, least, is_thorough=False)
                grown = grown or self._grown(general, contrast, least, is_thorough=True)
                if not grown and general is grammar:
                    return
                grammar = self._pruned(grown.grammar if grown else general)
                bar.update(len(self.learnt(grammar)) - bar.n)
                yield _Round(grammar, grown.worth if grown else 0.0)

    @contextmanager
    def _stoppable(self) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            self.was_stopped = True
            note("the search was stopped; fitting the grammar so far")

    def tidied(self, grammar: Weighted) -> Weighted:
        """Pruned; and if it is small, with each constraint in turn taken out or replaced."""
        grammar = self._pruned(grammar)
        if self.was_stopped or len(self.learnt(grammar)) > _SMALL:
            return grammar
        with self._stoppable():
            for constraint in progress(self.learnt(grammar), unit=" constraints"):
                grammar = self._revised(grammar, constraint)
            if grammar.likelihood.evidence.sites.has_inputs:
                grammar = self._narrowed(grammar)
        return grammar

    def _revised(self, grammar: Weighted, constraint: Constraint) -> Weighted:
        others = [own for own in grammar.likelihood.markedness if own != constraint]
        options = [grammar, without := _refitted(grammar, others, grammar.by_constraint)]
        if without.loss + self.cost(without) > grammar.loss + self.cost(grammar):
            self._dropped = {constraint}
            contrast = Contrast(without, self.classes, self.rng)
            if grown := self._grown(without, contrast, 0.0, is_thorough=False, batch=1):
                options.append(grown.grammar)
        return min(options, key=lambda option: option.loss + self.cost(option))

    def _narrowed(self, grammar: Weighted) -> Weighted:
        """With a further feature wherever that leaves out most violations, and only idle ones.

        If GEN devoices only obstruents, `*[+voi] #` works, but is false of every final vowel.
        """
        evidence, weights = grammar.likelihood.evidence, grammar.by_constraint
        unweighted = Likelihood(evidence, [])
        flat = Weighted(unweighted, np.zeros(len(unweighted.constraints)), grammar.sigma, math.nan)
        contrast, renamed = Contrast(flat, self.classes, self.rng), {}
        for constraint, ngram in self.learnt(grammar).items():
            for _ in ngram.classes:
                narrower = list(ngram.specialisations(self.classes))
                own, *others = contrast.violations([ngram, *narrower])
                observed = {
                    other: contrast.observed @ theirs
                    for other, theirs in zip(narrower, others, strict=True)
                    if theirs.any() and contrast.changes_nothing(own - theirs)
                }
                best = min(observed, key=observed.__getitem__, default=None)
                if best is None or observed[best] >= _NARROWING * (contrast.observed @ own):
                    break
                ngram = best.shortened(self.classes)
            renamed[constraint] = narrow = ngram.constraint()
            self._ngrams[narrow], weights[narrow] = ngram, weights[constraint]
        markedness = dict.fromkeys(renamed.get(own, own) for own in grammar.likelihood.markedness)
        return _refitted(grammar, list(markedness), weights)

    def _grown(
        self,
        grammar: Weighted,
        contrast: Contrast,
        least: float,
        is_thorough: bool,
        batch: int = _BATCH,
    ) -> _Round | None:
        """With a batch of new constraints. Each is judged as if those before it were in."""
        room = min(batch, self.settings.most - len(self.learnt(grammar)))
        if room <= 0:
            return None
        evidence, automaton = grammar.likelihood.evidence, grammar.likelihood.automaton
        steps_per_state = (evidence.sites.high - evidence.sites.low).sum()
        most_states = np.clip(_STEPS / max(steps_per_state, 1), _FEWEST_STATES, _MOST_STATES)
        weights, markedness = grammar.by_constraint, list(grammar.likelihood.markedness)
        barred = {*weights, *self._dropped}
        shortlist = self.search.shortlist(contrast, is_thorough)
        shortlist = [ngram for ngram in shortlist if ngram.constraint() not in barred]
        violations = contrast.violations(shortlist)
        # A constraint's worth seldom rises as others come in, so only the leader's is renewed.
        values = np.array(
            [
                worth(contrast.gain(own)[0], ngram.size, contrast.noise * self._price)
                for ngram, own in zip(shortlist, violations, strict=True)
            ]
        )
        worths: list[float] = []
        floor = least
        while len(worths) < room and len(values) and values.max() > floor:
            leader = int(values.argmax())
            ngram, constraint = shortlist[leader], shortlist[leader].constraint()
            gain, weight = contrast.gain(violations[leader])
            values[leader] = worth(gain, ngram.size, contrast.noise * self._price)
            if values[leader] < values.max() or constraint in weights:
                values[leader] = -math.inf if constraint in weights else values[leader]
                continue
            larger = automaton.plus(evidence.counters[constraint])
            values[leader] /= (len(larger) + _FREE_STATES) / (len(automaton) + _FREE_STATES)
            if len(larger) > max(most_states, len(automaton)):
                values[leader] = -math.inf
            elif values[leader] == values.max() > floor:
                worths.append(values[leader])
                floor, automaton = max(floor, _BATCH_SHARE * values[leader]), larger
                self._ngrams[constraint], weights[constraint] = ngram, weight
                markedness.append(constraint)
                contrast.penalise(violations[leader], weight)
        if not worths:
            return None
        likelihood = Likelihood(evidence, markedness, automaton)
        return _Round(likelihood.maximise(weights, grammar.sigma, ROUGH), max(worths))

    def _generalised(self, grammar: Weighted, contrast: Contrast) -> Weighted:
        """With each constraint that is new made as general as the data allow."""
        weights, renamed = grammar.by_constraint, {}
        for constraint, ngram in self.learnt(grammar).items():
            if constraint in self._settled:
                continue
            self._settled.add(constraint)
            wider = [
                own
                for own in ngram.generalisations(self.classes)
                if own.constraint() not in weights and own.constraint() not in self._dropped
            ]
            if not wider:
                continue
            weight = weights[constraint]
            own, *others = contrast.violations([ngram, *wider])
            further = [np.maximum(other, own) - own for other in others]
            gains = [
                contrast.gains_at(more, np.array([weight]))[0]
                + self._cost(ngram)
                - self._cost(other)
                for other, more in zip(wider, further, strict=True)
            ]
            best = int(np.argmax(gains))
            if gains[best] >= 0:
                renamed[constraint] = general = wider[best].constraint()
                self._ngrams[general], weights[general] = wider[best], weight
                self._dropped.add(constraint)
                contrast.penalise(further[best], weight)
        if not renamed:
            return grammar
        return _refitted(
            grammar, [renamed.get(c, c) for c in grammar.likelihood.markedness], weights
        )

    def _pruned(self, grammar: Weighted) -> Weighted:
        """Without the learnt constraints whose work the others can do."""
        likelihood, weights, loss = grammar.likelihood, grammar.weights, grammar.loss
        covariance = np.linalg.inv(likelihood.curvature(weights, grammar.sigma))
        idle = []
        for constraint, ngram in self.learnt(grammar).items():
            own = likelihood.constraints.index(constraint)
            # A quadratic model says what is lost, and how the others would make up for it.
            if weights[own] ** 2 / (2 * covariance[own, own]) > self._cost(ngram):
                continue
            shift = covariance[own] / covariance[own, own]
            without = np.maximum(weights - weights[own] * shift, 0)
            if (raised := likelihood.loss(without, grammar.sigma)) < loss + self._cost(ngram):
                idle.append(constraint)
                weights, loss = without, raised
                covariance = covariance - np.outer(shift, covariance[own])
        if not idle:
            return grammar
        self._dropped.update(idle)
        kept = [constraint for constraint in likelihood.markedness if constraint not in idle]
        return _refitted(grammar, kept, replace(grammar, weights=weights).by_constraint)


def _refitted(
    grammar: Weighted, markedness: Sequence[Constraint], start: Mapping[Constraint, float]
) -> Weighted:
    likelihood = Likelihood(grammar.likelihood.evidence, markedness)
    return likelihood.maximise(start, grammar.sigma, ROUGH)
