"""Sets of rankings, held as the winner-loser pairs that they all get right.

A ranking gets a pair right if some constraint that prefers the winner dominates all that prefer
the loser. Constraint demotion (Tesar & Smolensky 2000) ranks from the top: a pair is **open** until
a constraint that prefers its winner is ranked, and a constraint is **free** to be ranked once it
prefers the loser of no open pair.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from wugsmith.stochastic.grammar.categorical.contests import Contest
from wugsmith.stochastic.grammar.categorical.regions import Region

# Past so many more sets of survivors than vectors, it is quicker to try the vectors one by one.
_SPARE_SETS = 100
# A biased ranking tries so many sets of faithfulness constraints for one stratum, smallest first.
_FAITHFUL_SETS = 2_000


class Condition(NamedTuple):
    """At least one of the constraints `above` must dominate the constraint `below`."""

    above: frozenset[int]
    below: int


class Rankings(Region):
    """A set of pairs is an integer with a bit for each.

    Attributes:
        wins: For each constraint, the pairs whose winner it prefers.
        losses: For each constraint, the pairs whose loser it prefers.
        pairs: The set of all pairs.
        low: The constraints that `example` ranks as low as it can.
    """

    is_ranked, effort = True, 1

    def __init__(
        self, wins: list[int], losses: list[int], pairs: int, low: Collection[int] = ()
    ) -> None:
        self.wins, self.losses, self.pairs, self.low = wins, losses, pairs, low

    @classmethod
    def every(cls, constraints: int, low: Collection[int] = ()) -> "Rankings":
        """All rankings of so many constraints."""
        return cls([0] * constraints, [0] * constraints, 0, low)

    def given(self, contest: Contest, winner: int) -> "Rankings | None":
        narrower = self.known_to_give(contest, winner)
        return narrower if narrower._is_consistent() else None

    def known_to_give(self, contest: Contest, winner: int) -> "Rankings":
        comparison, shift = contest.comparison(winner), self.pairs.bit_length()
        wins = [old | new << shift for old, new in zip(self.wins, comparison.wins, strict=True)]
        losses = [
            old | new << shift for old, new in zip(self.losses, comparison.losses, strict=True)
        ]
        rivals = contest.everyone ^ 1 << winner
        return Rankings(wins, losses, self.pairs | rivals << shift, self.low)

    def meeting(self, conditions: Iterable[Condition]) -> "Rankings | None":
        """The part that meets some conditions, or None if there is none."""
        wins, losses, pairs = self.wins.copy(), self.losses.copy(), self.pairs
        for above, below in conditions:
            pair = 1 << pairs.bit_length()
            for constraint in above:
                wins[constraint] |= pair
            losses[below] |= pair
            pairs |= pair
        narrower = Rankings(wins, losses, pairs, self.low)
        return narrower if narrower._is_consistent() else None

    def split(self, contest: Contest) -> dict[int, "Rankings"]:
        winners = self.winners(contest)
        if len(winners) == 1:
            return {winners[0]: self}
        return {winner: self.known_to_give(contest, winner) for winner in winners}

    def winners(self, contest: Contest) -> list[int]:
        """The vectors that win under some of these rankings.

        Each free constraint in turn cuts down the survivors. One that cuts nothing is ranked at
        once, as that can only free others. So what can follow depends on the survivors alone.
        """
        seen, winners = set[int](), []
        stack = [(contest.everyone, self.pairs)]
        while stack:
            survivors, open_pairs = stack.pop()
            if survivors.bit_count() == 1:
                winners.append(survivors.bit_length() - 1)
                continue
            if len(seen) > _SPARE_SETS + len(contest.vectors):
                return [own for own in range(len(contest.vectors)) if self.given(contest, own)]
            idle, active = contest.cuts(survivors)
            open_pairs = self._left_open(open_pairs, idle)
            for constraint, fewer in active:
                if fewer not in seen and not self.losses[constraint] & open_pairs:
                    seen.add(fewer)
                    stack.append((fewer, open_pairs))
        return sorted(winners)

    def example(self) -> np.ndarray:
        """Every way of ordering the constraints within its strata is among these rankings."""
        heights = np.zeros(len(self.wins))
        unranked, open_pairs = list(range(len(self.wins))), self.pairs
        while unranked:
            stratum = [own for own in unranked if not self.losses[own] & open_pairs]
            if self.low:
                stratum = self._biased(stratum, unranked, open_pairs)
            heights[unranked] -= 1
            open_pairs = self._after(open_pairs, stratum)
            unranked = [own for own in unranked if own not in stratum]
        return heights - heights.min() + 1

    def entails(self, condition: Condition) -> bool:
        """Whether all of these rankings meet a condition."""
        others = [own for own in range(len(self.wins)) if own not in condition.above]
        return bool(self.losses[condition.below] & self._left_open(self.pairs, others))

    def conditions(self) -> list[Condition]:
        """Conditions that define these rankings, with no needless part and none said twice."""
        every, found = Rankings.every(len(self.wins)), list[Condition]()
        so_far = every
        for condition in sorted(
            self._stated(), key=lambda own: (len(own.above), sorted(own.above))
        ):
            if so_far.entails(condition):
                continue
            for constraint in sorted(condition.above):
                stronger = Condition(condition.above - {constraint}, condition.below)
                condition = stronger if self.entails(stronger) else condition
            found.append(condition)
            so_far = so_far.meeting([condition]) or so_far
        for condition in found[::-1]:
            others = [own for own in found if own != condition]
            if (every.meeting(others) or every).entails(condition):
                found = others
        return found

    def _stated(self) -> set[Condition]:
        """The conditions that the pairs state, each once."""
        size = self.pairs.bit_length() // 8 + 1
        packed = b"".join(own.to_bytes(size, "little") for own in self.wins + self.losses)
        bits = np.unpackbits(np.frombuffer(packed, np.uint8).reshape(-1, size), axis=1)
        stated = set()
        for pair in {column.tobytes() for column in bits.T}:
            wins, losses = pair[: len(self.wins)], pair[len(self.wins) :]
            above = frozenset(own for own, prefers in enumerate(wins) if prefers)
            stated |= {Condition(above, own) for own, prefers in enumerate(losses) if prefers}
        return stated

    def _is_consistent(self) -> bool:
        return not self._left_open(self.pairs, range(len(self.wins)))

    def _left_open(self, open_pairs: int, constraints: Sequence[int]) -> int:
        """The pairs that are still open once all that can be ranked of some constraints are."""
        wins, losses, before = self.wins, self.losses, 0
        while open_pairs != before and open_pairs:
            before = open_pairs
            for constraint in constraints:
                if not losses[constraint] & open_pairs:
                    open_pairs ^= wins[constraint] & open_pairs
        return open_pairs

    def _after(self, open_pairs: int, stratum: Iterable[int]) -> int:
        for constraint in stratum:
            open_pairs &= ~self.wins[constraint]
        return open_pairs

    def _biased(self, free: list[int], unranked: list[int], open_pairs: int) -> list[int]:
        """The next stratum of Biased Constraint Demotion (Prince & Tesar 2004).

        It is markedness if any is free. If not, it is the fewest faithfulness constraints that
        free some, and among those the ones that free the most.
        """
        if markedness := [own for own in free if own not in self.low]:
            return markedness
        waiting = [own for own in unranked if own not in self.low]
        active = [own for own in free if self.wins[own] & open_pairs]

        def freed(stratum: Sequence[int]) -> int:
            left = self._left_open(self._after(open_pairs, stratum), waiting)
            return sum(not self.losses[own] & left for own in waiting)

        for size in range(1, len(active) if freed(active) else 0):
            best = max(islice(combinations(active, size), _FAITHFUL_SETS), key=freed)
            if freed(best):
                return list(best)
        return active or free
