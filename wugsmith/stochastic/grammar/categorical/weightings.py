"""Sets of positive weights, held as linear inequalities (Potts et al. 2010).

Only the ratios of weights matter. So where any weights make the winners beat their rivals, some
do so by a margin of 1, with no weight below 1.
"""

from dataclasses import dataclass, field

import numpy as np
import scipy  # It imports `optimize` on first use, which takes longer than a ranking does.

from wugsmith.errors import InputError
from wugsmith.stochastic.grammar.categorical.contests import DECIMALS, Contest
from wugsmith.stochastic.grammar.categorical.regions import Region

# The residual of least squares is about 1 / |weights|, or 0 where there are none. Between these
# bounds rounding could hide the difference, and a linear program decides.
_NO_RESIDUAL, _CLEAR_RESIDUAL = 1e-12, 1e-6
_NO_OUTCOME = -1


@dataclass
class _Lessons:
    """What all parts of one region share. A set of outcomes is an integer with a bit for each.

    An outcome is a winner of a contest. An obstacle is a set of outcomes that rules out some
    winners of another contest. It is filed under that contest and its own highest outcome.
    """

    numbers: dict[tuple[Contest, int], int] = field(default_factory=dict)
    margins: list[np.ndarray] = field(default_factory=list)
    obstacles: dict[tuple[Contest, int], dict[int, int]] = field(default_factory=dict)

    def number(self, contest: Contest, winner: int) -> int:
        if (contest, winner) not in self.numbers:
            self.numbers[contest, winner] = len(self.margins)
            rivals = contest.undominated[contest.undominated != winner]
            self.margins.append(contest.vectors[rivals] - contest.vectors[winner])
        return self.numbers[contest, winner]

    def learn(self, outcomes: set[int], contest: Contest, winner: int) -> None:
        filed = self.obstacles.setdefault((contest, max(outcomes, default=_NO_OUTCOME)), {})
        obstacle = sum(1 << outcome for outcome in outcomes)
        filed[obstacle] = filed.get(obstacle, 0) | 1 << winner

    def losers(self, outcomes: list[int], held: int, contest: Contest) -> int:
        """The set of vectors that some outcomes, `held` as a set, are known to rule out."""
        losers = 0
        for highest in [_NO_OUTCOME, *outcomes]:
            for obstacle, own in self.obstacles.get((contest, highest), {}).items():
                if obstacle & held == obstacle:
                    losers |= own
        return losers


class Weightings(Region):
    """The weights under which each of some outcomes holds."""

    is_ranked, effort = False, 10

    def __init__(self, constraints: int, outcomes: list[int], lessons: _Lessons) -> None:
        self._constraints, self._outcomes, self._lessons = constraints, outcomes, lessons
        self._set = sum(1 << outcome for outcome in outcomes)

    @classmethod
    def every(cls, constraints: int) -> "Weightings":
        """All positive weights for so many constraints."""
        return cls(constraints, [], _Lessons())

    def given(self, contest: Contest, winner: int) -> "Weightings | None":
        if self._lessons.losers(self._outcomes, self._set, contest) >> winner & 1:
            return None
        return self._tested(contest, winner)

    def known_to_give(self, contest: Contest, winner: int) -> "Weightings":
        outcome = self._lessons.number(contest, winner)
        if self._set >> outcome & 1:
            return self
        return Weightings(self._constraints, [*self._outcomes, outcome], self._lessons)

    def split(self, contest: Contest) -> dict[int, "Weightings"]:
        losers = self._lessons.losers(self._outcomes, self._set, contest)
        left = [winner for winner in contest.undominated.tolist() if not losers >> winner & 1]
        parts = {winner: self._tested(contest, winner) if left[1:] else self for winner in left}
        possible = {winner: part for winner, part in parts.items() if part}
        return possible if len(possible) > 1 else dict.fromkeys(possible, self)

    def example(self) -> np.ndarray:
        """The weights with the smallest sum."""
        weights = _smallest(self._inequalities())
        if weights is None:
            raise InputError("the weights that these winners need are too large to compute")
        return weights.round(DECIMALS + 3)

    def _tested(self, contest: Contest, winner: int) -> "Weightings | None":
        narrower = self.known_to_give(contest, winner)
        culprits = None if narrower is self else narrower._contradiction()
        if culprits is None:
            return narrower
        self._lessons.learn(culprits & set(self._outcomes), contest, winner)
        return None

    def _inequalities(self) -> np.ndarray:
        """Rows whose products with the weights must be at least 1."""
        margins = [self._lessons.margins[outcome] for outcome in self._outcomes]
        return np.concatenate([*margins, np.eye(self._constraints)])

    def _contradiction(self) -> set[int] | None:
        """Some outcomes that cannot hold together, or None if all can.

        There are no weights just if a mixture of the rows is 0 (Gordan's theorem). Non-negative
        least squares looks for one many times faster than a linear program is set up.
        """
        rows = self._inequalities()
        system = np.vstack([rows.T, np.ones(len(rows))])
        wanted = np.eye(len(system))[-1]
        mixture, residual = scipy.optimize.nnls(system, wanted, maxiter=100 * len(rows))
        if residual > _CLEAR_RESIDUAL:
            return None
        if residual > _NO_RESIDUAL:
            return set(self._outcomes) if _smallest(rows) is None else None
        ends = np.cumsum([len(self._lessons.margins[outcome]) for outcome in self._outcomes])
        places = np.searchsorted(ends, np.flatnonzero(mixture[: ends[-1]]), side="right")
        return {self._outcomes[place] for place in places.tolist()}


def _smallest(rows: np.ndarray) -> np.ndarray | None:
    return scipy.optimize.linprog(np.ones(rows.shape[1]), -rows, -np.ones(len(rows))).x
