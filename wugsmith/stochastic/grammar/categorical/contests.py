"""The choices that a chain offers, as contests between distinct vectors of violations."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from wugsmith.stochastic.grammar.engine.chain import Chain, Node, by_stage
from wugsmith.stochastic.grammar.engine.contenders import with_contenders

# Harmonies and fractional violations that agree to so many decimals are equal.
DECIMALS = 9
# A grammar keeps so many of its choices for its next search.
_REMEMBERED = 50_000


class Cuts(NamedTuple):
    """What each constraint would do to some survivors, if it were ranked next."""

    idle: list[int]  # The constraints that cannot tell them apart.
    active: list[tuple[int, int]]  # Each other constraint, and the survivors that it leaves.


class Comparison(NamedTuple):
    """For each constraint, the rivals against which it prefers the winner, and the loser."""

    wins: list[int]
    losses: list[int]


class Contest:
    """Distinct vectors of violations. A set of them is an integer with a bit for each.

    Attributes:
        vectors: Shape (vectors, constraints).
        everyone: The set of them all.
    """

    def __init__(self, vectors: np.ndarray) -> None:
        self.vectors = vectors.round(DECIMALS)
        self.everyone = (1 << len(vectors)) - 1
        self._cuts: dict[int, Cuts] = {}
        self._comparisons: dict[int, Comparison] = {}

    @classmethod
    def among(cls, violations: np.ndarray) -> tuple["Contest", list[int]]:
        """The contest between some candidates, and the place of each one's vector in it."""
        places: dict[bytes, int] = {}
        rounded = violations.round(DECIMALS) + 0.0
        kinds = [places.setdefault(vector.tobytes(), len(places)) for vector in rounded]
        return cls(rounded[np.unique(kinds, return_index=True)[1]]), kinds

    @cached_property
    def _levels(self) -> list[list[int]]:
        """For each constraint, the sets that violate it equally, from the fewest violations up."""
        bits, levels = [1 << place for place in range(len(self.vectors))], []
        for column in self.vectors.T.tolist():
            sets = dict.fromkeys(sorted(set(column)), 0)
            for bit, violations in zip(bits, column, strict=True):
                sets[violations] |= bit
            levels.append(list(sets.values()))
        return levels

    def cuts(self, survivors: int) -> Cuts:
        """What each constraint would do to a set of vectors."""
        if survivors not in self._cuts:
            cuts = self._cuts[survivors] = Cuts([], [])
            for constraint, levels in enumerate(self._levels):
                for level in levels:
                    if best := level & survivors:
                        break
                if best == survivors:
                    cuts.idle.append(constraint)
                else:
                    cuts.active.append((constraint, best))
        return self._cuts[survivors]

    def comparison(self, winner: int) -> Comparison:
        """The comparative tableau of one vector against the others (Prince 2002)."""
        if winner not in self._comparisons:
            comparison = self._comparisons[winner] = Comparison([], [])
            for levels in self._levels:
                better = 0
                for level in levels:
                    if level >> winner & 1:
                        break
                    better |= level
                comparison.wins.append(self.everyone ^ better ^ level)
                comparison.losses.append(better)
        return self._comparisons[winner]

    @cached_property
    def undominated(self) -> np.ndarray:
        """The places of the vectors that no other matches or beats on every constraint."""
        left, kept = np.argsort(self.vectors.sum(axis=1), kind="stable"), []
        while len(left):
            kept.append(left[0])
            left = left[(self.vectors[left] < self.vectors[left[0]]).any(axis=1)]
        return np.sort(kept)


class Choice(NamedTuple):
    """The contest at one node, and for each of its vectors the outputs that have it."""

    contest: Contest
    outputs: list[list[str]]


class Choices:
    """The choice at each node of a chain. Nodes whose violations are alike share a contest."""

    def __init__(self, chain: Chain, ranked: bool) -> None:
        self.chain = with_contenders(chain, ranked=ranked)
        self._choices: dict[Node, Choice] = {}
        self._contests: dict[tuple[int, bytes], tuple[Contest, list[int]]] = {}

    @staticmethod
    def of(chain: Chain, ranked: bool) -> "Choices":
        """Those that the chain's earlier searches found, while they are not too many."""
        known = _KNOWN.setdefault(chain, {})
        if ranked not in known or len(known[ranked]._choices) > _REMEMBERED:
            known[ranked] = Choices(chain, ranked)
        return known[ranked]

    def __contains__(self, node: Node) -> bool:
        return node in self._choices

    def at(self, node: Node) -> Choice:
        """The choice that a derivation makes next."""
        if node not in self._choices:
            self.prepare([node])
        return self._choices[node]

    def prepare(self, nodes: Sequence[Node]) -> None:
        """Find the choices at many nodes at once, which is quicker."""
        for number, new in by_stage([node for node in nodes if node not in self._choices]).items():
            for node, tableau in zip(new, self.chain.tableaux(new), strict=True):
                rows, places = np.unique(tableau.rows, return_inverse=True)
                contest, kinds = self._contest(number, rows)
                outputs: list[list[str]] = [[] for _ in contest.vectors]
                for place, output in zip(places.tolist(), tableau.outputs, strict=True):
                    outputs[kinds[place]].append(output)
                self._choices[node] = Choice(contest, outputs)

    def _contest(self, number: int, rows: np.ndarray) -> tuple[Contest, list[int]]:
        key = number, rows.tobytes()
        if key not in self._contests:
            # The constraints of other strata have no violations here.
            vectors = np.zeros((len(rows), len(self.chain.names)))
            differences = self.chain.stages[number].differences.table
            vectors[:, self.chain.columns[number]] = differences[rows]
            self._contests[key] = Contest.among(vectors)
        return self._contests[key]


_KNOWN: WeakKeyDictionary[Chain, dict[bool, Choices]] = WeakKeyDictionary()
