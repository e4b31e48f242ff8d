"""Which candidates a tableau shows, and how each of them fares."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from wugsmith import limits
from wugsmith.errors import InputError, quote
from wugsmith.stochastic.grammar.categorical.contests import DECIMALS, Contest
from wugsmith.stochastic.grammar.categorical.rankings import Rankings
from wugsmith.stochastic.grammar.categorical.weightings import Weightings
from wugsmith.stochastic.grammar.engine.chain import Chain
from wugsmith.stochastic.grammar.engine.contenders import Contenders, undominated
from wugsmith.stochastic.grammar.engine.lattices import Lattice
from wugsmith.stochastic.grammar.engine.stages import Generated, Stage
from wugsmith.stochastic.grammar.engine.theories import with_all_candidates
from wugsmith.stochastic.grammar.engine.winners import Categorical, Ranked, Winners

RANKED_THEORIES = ("ot", "stochastic-ot")
# The forms that are wanted are first looked for among so many of the likeliest candidates.
_POOL = 200


class Candidate(NamedTuple):
    """A row of a tableau."""

    output: str
    violations: tuple[float, ...]
    probability: float


class Competition:
    """One form at one stage, under that stage's weights or ranking values.

    Attributes:
        columns: The constraints from the highest down.
    """

    def __init__(self, chain: Chain, number: int, form: str, values: np.ndarray) -> None:
        self.chain, self.form, self.values = chain, form, values
        self.stage, self.rule = with_all_candidates(chain).stages[number], chain.rule
        self.is_ranked = self.rule.name in RANKED_THEORIES
        self._needed = chain.stages[number]  # It has the candidates that the rule needs.
        self.passed_on: Callable[[str], str] = str
        if isinstance(self.stage, Generated):
            # A tableau shows the syllables that its constraints see, though no later step does.
            self.stage, self.passed_on = self.stage.shown, self.stage.passed_on
            is_pruned = isinstance(self._needed, Contenders)
            self._needed = Contenders(self.stage, self.is_ranked) if is_pruned else self.stage
        self.columns = np.argsort(-values, kind="stable").tolist()

    def best(self, k: int, wanted: Sequence[Sequence[str]] = ()) -> list[Candidate]:
        """The k best candidates, and the best for each of some more forms, all in order.

        A form is wanted in full or as it is heard, and may have several readings.
        """
        pool = sorted(self._pool(max(k, _POOL)), key=self._merit)
        shown, surface = pool[:k], self.chain.spelling.surface
        if isinstance(self.rule, Categorical):
            shown += [own for own in pool[k : limits.CANDIDATES] if own.probability]
        for readings in wanted:
            found = [own for own in pool if {own.output, self.passed_on(own.output)} & {*readings}]
            found = found or [own for own in pool if surface(own.output) in readings]
            found = found or sorted(self._generated(readings), key=self._merit)
            shown += [own for own in found[:1] if own not in shown]
        return sorted(shown, key=self._merit)

    def harmony(self, candidate: Candidate) -> float:
        """Minus the weighted sum of violations."""
        return round(0 - float(np.dot(candidate.violations, self.values)), DECIMALS)

    def bounded(self, candidates: Sequence[Candidate]) -> list[bool]:
        """Whether each can win under no ranking, or no positive weights. False where unknown."""
        size, stage = len(self.values), self.stage
        if size and (self.is_ranked or self.values.min() >= 0):
            with suppress(InputError):
                rivals = (
                    Contenders(stage, self.is_ranked) if isinstance(stage, Generated) else stage
                )
                own = np.array([candidate.violations for candidate in candidates])
                contest, kinds = Contest.among(np.vstack([own, self._violations(rivals)]))
                every = Rankings.every(size) if self.is_ranked else Weightings.every(size)
                return [not every.given(contest, kind) for kind in kinds[: len(own)]]
        return [False] * len(candidates)

    def _merit(self, candidate: Candidate) -> tuple[float, ...]:
        by_rank = [candidate.violations[column] for column in self.columns]
        harmony = 0 if self.is_ranked else self.harmony(candidate)
        return -round(candidate.probability, 2 * DECIMALS), -harmony, *by_rank

    def _violations(self, stage: Stage) -> np.ndarray:
        [tableau] = stage.tableaux([self.form])
        return tableau.baseline + stage.differences.table[tableau.rows]

    def _pool(self, k: int) -> list[Candidate]:
        """The candidates that the rule needs, or for MaxEnt the k likeliest generated ones."""
        stage = self._needed
        if isinstance(stage, Generated) and self.rule.sums_lattices:
            return self._likeliest(stage, self._lattice(stage), k)
        if isinstance(stage, Contenders) and isinstance(self.rule, Categorical):
            try:
                stage.tableaux([self.form])
            except InputError:  # There are too many, and the winners will do.
                stage = Winners(stage.whole, self.rule.criteria(self.values))
        [tableau] = stage.tableaux([self.form])
        chances = self.rule.chances(stage, [tableau], self.values).tolist()
        violations = map(tuple, self._violations(stage).tolist())
        return list(map(Candidate, tableau.outputs, violations, chances))

    def _lattice(self, stage: Generated, goals: Sequence[str] = (), heard: bool = True) -> Lattice:
        [lattice] = stage.in_batches(
            [self.form], lambda _: stage.lattice([self.form], goals, heard)
        )
        return lattice

    def _likeliest(self, stage: Generated, lattice: Lattice, k: int) -> list[Candidate]:
        harmonies = stage.harmonies(self.values)
        paths = lattice.paths(lattice.shares(harmonies)[1][0], k)
        violations = paths.add(lattice.row, stage.machine.violations.table)
        chances = np.zeros(len(violations))
        if self.rule.sums_lattices:
            log_total = self._lattice(stage).shares(harmonies)[0][0, 0]
            chances = np.exp(-violations @ self.values - log_total)
        rows = map(tuple, violations.tolist())
        return list(map(Candidate, paths.spell(lattice.symbol), rows, chances.tolist()))

    def _generated(self, readings: Sequence[str]) -> list[Candidate]:
        """The best generated candidate for each reading, though it may be no contender."""
        stage, found = self.stage, []
        for reading in readings if isinstance(stage, Generated) else ():
            assert isinstance(stage, Generated)
            lattice = self._lattice(
                stage, [reading], reading == self.chain.spelling.surface(reading)
            )
            if lattice.roots[0] < 0:
                continue
            if self.is_ranked:
                table = stage.machine.violations.table
                costs = [table @ own for own in Ranked().criteria(self.values)]
                lattice = undominated(lattice, costs, ranked=True)
            found += self._likeliest(stage, lattice, 1)
        return found

    def check_shown(self, word: str, readings: Sequence[str], shown: Sequence[Candidate]) -> None:
        """Refuse a form that was asked for, and is no candidate."""
        surface = self.chain.spelling.surface
        if not any(own.output in readings or surface(own.output) in readings for own in shown):
            source = quote(self.chain.spelling.spell(self.form))
            raise InputError(f"{quote(word)} is not among the candidates of {source}")
