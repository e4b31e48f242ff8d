"""Finding a grammar that derives some data, or showing that there is none.

The search is driven by errors (Tesar 1997). It takes an example of the grammars that are left, and
finds a datum that this gets wrong. Then it tries each way of deriving that datum: each hidden
structure, and each path through intermediate forms. A way narrows the grammars, and a datum with no
way left sends the search back. So it misses no solution, and seldom has to list many candidates.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from wugsmith import limits
from wugsmith.stochastic.grammar.categorical.following import Derivation, has_outgrown
from wugsmith.stochastic.grammar.categorical.regions import Region
from wugsmith.stochastic.grammar.categorical.theory import Theory
from wugsmith.stochastic.grammar.engine.chain import Node
from wugsmith.stochastic.grammar.engine.stages import Listed

# Data are checked in batches that grow by this factor, as an error tends to come early.
_GROWTH = 4
# What counts as one step of a search: about 30 microseconds.
_STEPS_PER_CHECK, _STEPS_PER_CHOICE, _STEPS_PER_CONTENDER = 3, 30, 4
_STEPS_PER_GRAMMAR, _VECTORS_PER_STEP = 20, 200


class Datum(NamedTuple):
    """What a grammar must do with an input.

    Attributes:
        form: The input.
        responses: It must derive each of these. A response is any one of some surface forms.
        is_exact: Whether it must also derive nothing else.
    """

    form: str
    responses: frozenset[frozenset[str]]
    is_exact: bool = False

    @property
    def surfaces(self) -> frozenset[str]:
        """Those of all its responses."""
        return frozenset().union(*self.responses)


class Step(NamedTuple):
    """A winner of the contest at a node, and a node that it leads to."""

    winner: int
    reached: Node


class OutOfStepsError(Exception):
    """The search has taken all the steps that it was allowed."""


class Search:
    """Searches among the grammars of one theory.

    Attributes:
        steps: How many more steps they may take.
        tried: The data whose ways the latest search tried. If it failed, they conflict.
        settles: Whether every grammar of a way derives its datum, which then needs no more checks.
    """

    settles = True

    def __init__(self, theory: Theory, steps: int) -> None:
        self.theory, self.steps = theory, steps
        self.tried: dict[Datum, None] = {}
        self._chain = theory.chain
        self._is_listed = isinstance(theory.chain.stages[0], Listed)
        self._steps_per_check = _STEPS_PER_CHECK if self._is_listed else _STEPS_PER_CHOICE
        self._onward: dict[tuple[Node, frozenset[str]], list[Step]] = {}
        self._visited: set[Node] = set()

    def solve(self, data: Sequence[Datum], within: Region | None = None) -> Region | None:
        """A region whose example derives all the data, or None if no grammar does."""
        self.tried, unchecked = {}, deque(data)
        branches: list[Iterator[Region]] = [iter([within or self.theory.every])]
        chosen: list[Datum] = []
        while branches:
            region = next(branches[-1], None)
            if region is None:
                branches.pop()
                # What failed last is likely to fail again, and so is checked first.
                unchecked.extendleft([chosen.pop()] if chosen else [])
            elif wrong := next(self.errors(region.example(), list(unchecked)), None):
                if self.settles:
                    unchecked.remove(wrong)
                    chosen.append(wrong)
                else:
                    unchecked.rotate(-unchecked.index(wrong))
                self.tried[wrong] = None
                branches.append(self.ways(region, wrong))
            else:
                return region
        return None

    def errors(self, values: np.ndarray, data: Sequence[Datum]) -> Iterator[Datum]:
        """The data that a grammar gets wrong, or leaves open."""
        self._spend(_STEPS_PER_GRAMMAR * self.theory.every.effort)
        derive, start, size = self.theory.derive(values), 0, 1
        while batch := data[start : start + size]:
            for datum, derivation in zip(batch, derive([own.form for own in batch]), strict=True):
                self._spend(self._steps_per_check * len(derivation.steps))
                if not self.is_right(datum, derivation):
                    yield datum
            start, size = start + size, size * _GROWTH

    def is_right(self, datum: Datum, derivation: Derivation) -> bool:
        """Whether a derivation does what a datum asks."""
        surfaces = set(map(self._chain.spelling.surface, derivation.ends()))
        if datum.is_exact and not (surfaces <= datum.surfaces and derivation.converges()):
            return False
        return all(response & surfaces for response in datum.responses)

    def ways(self, region: Region, datum: Datum) -> Iterator[Region]:
        """Parts of a region that together hold every grammar that derives a datum."""
        surfaces, start = datum.surfaces, Node(self._chain.start, datum.form)
        if not datum.is_exact:
            return self._paths(region, [start], surfaces)

        def goes_on(derivation: Derivation) -> bool:
            self._spend(_STEPS_PER_CHOICE * region.effort)
            if derivation.waiting:
                self._visit(derivation.waiting[-1])
            return surfaces.issuperset(map(self._chain.spelling.surface, derivation.ends()))

        outcomes = self.theory.outcomes(region, datum.form, goes_on)
        return (part for part, derivation in outcomes if self.is_right(datum, derivation))

    def forced(self, data: Sequence[Datum]) -> tuple[Region, list[Datum]]:
        """What the data with only one way demand, and the other data. They must be consistent."""
        region, left, before = self.theory.every, list(data), len(data) + 1
        while len(left) < before and not self._chain.serial and len(self._chain.stages) == 1:
            before, unsure = len(left), []
            for datum in left:
                way, *others = islice(self.ways(region, datum), 2)
                region = region if others else way
                unsure += [datum] if others else []
            left = unsure
        return region, left

    def completed(self, region: Region, data: Sequence[Datum]) -> Region:
        """The grammars that derive all the data by the same steps as the region's example."""
        values, theory = region.example(), self.theory
        derivations = theory.derive(values)([datum.form for datum in data])
        nodes = [node for own in derivations for node, step in own.steps.items() if step]
        theory.choices.prepare(nodes)
        criteria = theory.rule.criteria(values)
        for contest in dict.fromkeys(theory.choices.at(node).contest for node in nodes):
            winner = int(theory.rule.best(contest.vectors, criteria)[0])
            region = region.known_to_give(contest, winner)
        return region

    def _paths(self, region: Region, path: list[Node], goals: frozenset[str]) -> Iterator[Region]:
        """The parts of a region in which a path goes on to one of the goals."""
        self._visit(path[-1])
        contest = self.theory.choices.at(path[-1]).contest
        for winner, reached in self._steps_from(path[-1], goals):
            if reached in path or has_outgrown(self._chain, path[0], reached):
                continue
            self._spend(region.effort * (1 + len(contest.vectors) // _VECTORS_PER_STEP))
            if part := region.given(contest, winner):
                if not reached.ahead:
                    yield part
                elif len(path) < limits.WORD_LENGTH:
                    yield from self._paths(part, [*path, reached], goals)

    def _steps_from(self, node: Node, goals: frozenset[str]) -> list[Step]:
        """Those that end in a goal, and then those that go on, nearest to a goal first."""
        if (node, goals) not in self._onward:
            surface, distances = self._chain.spelling.surface, {}
            is_last = len(node.ahead) == 1 and not self._chain.serial
            for winner, outputs in enumerate(self.theory.choices.at(node).outputs):
                for output in outputs:
                    heard = surface(output)
                    if is_last and heard not in goals:
                        continue
                    step = Step(winner, self._chain.after(node, output))
                    if step.reached.ahead:
                        distances[step] = min(Levenshtein.distance(heard, own) for own in goals)
                    elif heard in goals:
                        distances[step] = -1
                        break
            self._onward[node, goals] = sorted(distances, key=distances.__getitem__)
        return self._onward[node, goals]

    def _visit(self, node: Node) -> None:
        if not self._is_listed and node not in self._visited:
            self._visited.add(node)
            contenders = len(self.theory.choices.at(node).outputs)
            self._spend(_STEPS_PER_CHOICE + _STEPS_PER_CONTENDER * contenders)

    def _spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise OutOfStepsError
