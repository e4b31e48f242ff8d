"""The choice rules of ranked OT and of Harmonic Grammar, under which the best candidate wins."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from wugsmith.stochastic.grammar.engine.chain import Chain
from wugsmith.stochastic.grammar.engine.choice import NEVER, ChoiceRule, Contests, Scorer
from wugsmith.stochastic.grammar.engine.contenders import Contenders, undominated
from wugsmith.stochastic.grammar.engine.graph import Scored
from wugsmith.stochastic.grammar.engine.lattices import Lattice
from wugsmith.stochastic.grammar.engine.stages import Generated, Listed, Stage, Tableau

# Sums of weights or of fractional violations that differ by less than this are equal.
SAME = 1e-9


class Categorical(ChoiceRule):
    """A rule that applies some criteria in turn, each to the survivors of the one before."""

    has_likelihood = False

    @abstractmethod
    def criteria(self, values: np.ndarray) -> list[np.ndarray]:
        """Matrices (constraints, costs), which turn violations into costs of equal standing."""

    def best(self, violations: np.ndarray, criteria: list[np.ndarray]) -> np.ndarray:
        """The candidates that win; or none, if costs of equal standing disagree."""
        survivors = np.arange(len(violations))
        for criterion in criteria:
            if len(survivors) <= 1:
                break
            costs = violations[survivors] @ criterion
            survivors = survivors[(costs <= costs.min(axis=0) + SAME).all(axis=1)]
        return survivors

    def shares(self, violations: np.ndarray, criteria: list[np.ndarray]) -> np.ndarray:
        """How often each candidate wins.

        Costs of equal standing apply in every order equally often (Anttila 1997), and candidates
        that tie on all of them share equally.
        """
        costs = [violations @ criterion for criterion in criteria]

        @cache
        def among(survivors: tuple[int, ...]) -> np.ndarray:
            places = np.array(survivors)
            for own in costs:
                is_best = own[places] <= own[places].min(axis=0) + SAME
                if cuts := [tuple(places[kept].tolist()) for kept in is_best.T if not kept.all()]:
                    return np.mean([among(fewer) for fewer in cuts], axis=0)
            return np.bincount(places, minlength=len(violations)) / len(places)

        return among(tuple(range(len(violations))))

    def scorer(self, contests: Contests, chosen: np.ndarray) -> Scorer:
        def score(weights: np.ndarray) -> Scored:
            shares = np.empty((len(contests.row), weights.shape[1]))
            for batch, values in enumerate(weights.T):
                criteria = self.criteria(values)
                for start, stop in pairwise(contests.first):
                    violations = contests.violations[contests.row[start:stop]]
                    shares[start:stop, batch] = self.shares(violations, criteria)
            own = shares[chosen]
            logs = np.log(own, out=np.full_like(own, NEVER), where=own > 0)
            return Scored(logs, lambda _: np.zeros_like(weights))

        return score

    def narrowed(self, chain: Chain, weights: np.ndarray) -> Chain:
        """The same chain, whose generated stages list only the winners under these weights."""
        stages: list[Stage] = []
        for stage, columns in zip(chain.stages, chain.columns, strict=True):
            whole = stage.whole if isinstance(stage, Contenders) else stage
            criteria = self.criteria(weights[columns])
            if isinstance(whole, Generated):
                stages.append(Winners(whole, criteria))
            else:
                stages.append(
                    stage if isinstance(stage, Listed) else _Sifted(stage, self, criteria)
                )
        return Chain(chain.spelling, stages, chain.orders, chain.serial, self)


class Ranked(Categorical):
    """Strict domination (Prince & Smolensky 1993). A higher value is a higher rank."""

    name, title = "ot", "Ranked OT"
    needs = "ranked"

    def criteria(self, values: np.ndarray) -> list[np.ndarray]:
        each = np.eye(len(values))
        return [each[:, values == height] for height in np.unique(values)[::-1]]


class Weighted(Categorical):
    """The highest harmony wins (Legendre, Miyata & Smolensky 1990)."""

    name, title = "hg", "Harmonic Grammar"
    needs = "undominated"

    def criteria(self, values: np.ndarray) -> list[np.ndarray]:
        return [values[:, None]]


class Winners(Contenders):
    """A generated stage with only the candidates that can win under some criteria."""

    def __init__(self, whole: Generated, criteria: list[np.ndarray]) -> None:
        super().__init__(whole)
        self._criteria = criteria

    def _pruned(self, lattice: Lattice) -> Lattice:
        violations = self.whole.machine.violations.table
        return undominated(lattice, [violations @ own for own in self._criteria], ranked=True)


class _Sifted(Stage):
    """As `Winners`, for a stage that must list its generated candidates first."""

    def __init__(self, whole: Stage, rule: Categorical, criteria: list[np.ndarray]) -> None:
        super().__init__(whole.names, whole.title)
        self.whole, self.differences = whole, whole.differences
        self._rule, self._criteria = rule, criteria

    def tableaux(self, forms: Sequence[str]) -> list[Tableau]:
        sifted = []
        for outputs, rows, baseline in self.whole.tableaux(forms):
            kept = np.flatnonzero(self._rule.shares(self.differences.table[rows], self._criteria))
            sifted.append(Tableau([outputs[place] for place in kept], rows[kept], baseline))
        return sifted

    def sizes(self, forms: Sequence[str]) -> np.ndarray:
        return np.array([len(tableau.outputs) for tableau in self.tableaux(forms)])

    def changes(self) -> set[tuple[object, object]]:
        return self.whole.changes()
