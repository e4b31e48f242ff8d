"""Choice rules: from the violations of candidates to their probabilities."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse

from wugsmith.stochastic.grammar.engine.graph import Acyclic, Scored, scatter
from wugsmith.stochastic.grammar.engine.stages import Generated, Stage, Tableau

# From weights (constraints, batch) to the log-probabilities of some steps (steps, batch).
Scorer = Callable[[np.ndarray], Scored]

# A rule that lists candidates gives this log-probability to one that can never win. It is finite
# for the sake of sums over derivations, and any sum below NEGLIGIBLE is reported as -inf.
NEVER, NEGLIGIBLE = -10_000.0, -680.0

# Harmonies within this distance of the best can share one scale without underflow.
_ONE_SCALE = 400


@dataclass(frozen=True)
class Contests:
    """Tableaux end to end. Candidates `first[t]` up to `first[t + 1]` compete in tableau t."""

    first: np.ndarray
    row: np.ndarray
    violations: np.ndarray  # (rows, constraints)

    @classmethod
    def of(cls, stage: Stage, tableaux: Sequence[Tableau]) -> "Contests":
        """Only the rows in use are kept."""
        first = np.cumsum([0, *(len(tableau.rows) for tableau in tableaux)])
        rows = np.concatenate([tableau.rows for tableau in tableaux])
        is_used = np.bincount(rows, minlength=len(stage.differences.table)) > 0
        return cls(first, (np.cumsum(is_used) - 1)[rows], stage.differences.table[is_used])

    def owner(self) -> np.ndarray:
        """Each candidate's tableau."""
        return np.repeat(np.arange(len(self.first) - 1), np.diff(self.first))


class Jump(NamedTuple):
    """A step to all of a form's candidates that have some output, in full or only as `heard`."""

    form: str
    output: str
    heard: bool


class ChoiceRule(ABC):
    """How a stage's candidates get their probabilities.

    Attributes:
        name: Its name for `theory=` and in model files.
        title: Its name in a sentence.
        has_likelihood: Whether its probabilities change smoothly with the weights, so that they
            can be fitted.
        sums_lattices: Whether a candidate's probability is a product along its path, so that
            candidates need not be listed. Only MaxEnt's is.
        needs: Which generated candidates it needs: `all`, the `undominated`, or those that win
            when the constraints are `ranked`.
        is_relative: Whether only the differences between a stage's weights matter.
        noise: The standard deviation of the noise that it adds to each weight.
    """

    name: str
    title: str
    has_likelihood = True
    sums_lattices = False
    needs: Literal["all", "undominated", "ranked"] = "all"
    is_relative = False
    noise = 0.0

    def rough(self) -> "ChoiceRule":
        """A quicker and less precise rule, for the first part of a fit; or else this one."""
        return self

    @abstractmethod
    def scorer(self, contests: Contests, chosen: np.ndarray) -> Scorer:
        """The function that gives the log-probabilities of the `chosen` candidates."""

    def chances(self, stage: Stage, tableaux: Sequence[Tableau], weights: np.ndarray) -> np.ndarray:
        """The probabilities of all candidates of some tableaux, end to end."""
        contests = Contests.of(stage, tableaux)
        scorer = self.scorer(contests, np.arange(len(contests.row)))
        return np.exp(scorer(weights[:, None]).values[:, 0])


class MaxEnt(ChoiceRule):
    """A candidate's probability is proportional to exp(harmony) (Goldwater & Johnson 2003)."""

    name, title = "maxent", "MaxEnt"
    sums_lattices = True

    def scorer(self, contests: Contests, chosen: np.ndarray) -> Scorer:
        return _Softmax(contests, chosen)


class _Softmax:
    def __init__(self, contests: Contests, chosen: np.ndarray) -> None:
        self.contests, self.owner = contests, contests.owner()
        tableaux, rows = len(contests.first) - 1, len(contests.violations)
        self.row, self.tableau = contests.row[chosen], self.owner[chosen]
        self.to_rows, self.to_tableaux = scatter(self.row, rows), scatter(self.tableau, tableaux)
        members = (np.ones(len(contests.row)), contests.row, contests.first)
        self.members = sparse.csr_array(members, shape=(tableaux, rows))

    def __call__(self, weights: np.ndarray) -> Scored:
        first, row, violations = self.contests.first, self.contests.row, self.contests.violations
        harmony = -violations @ weights
        top = harmony.max(axis=0)
        # Every tableau has a row of zeros, so none is further than `top` from the best.
        has_one_scale = top.max() < _ONE_SCALE
        if has_one_scale:
            mass = np.exp(harmony - top)
            totals = self.members @ mass
            log_totals = top + np.log(totals)
        else:
            log_totals = np.logaddexp.reduceat(harmony[row], first[:-1])

        def shares() -> np.ndarray:
            return np.exp(harmony[row] - log_totals[self.owner])

        def expected(visits: np.ndarray) -> np.ndarray:
            """How often each row is expected to be chosen."""
            if has_one_scale:
                return mass * (self.members.T @ (visits / totals))
            return scatter(row, len(violations)) @ (shares() * visits[self.owner])

        def gradient(demand: np.ndarray) -> np.ndarray:
            return violations.T @ (expected(self.to_tableaux @ demand) - self.to_rows @ demand)

        def information(counts: np.ndarray) -> np.ndarray:
            visits, share = self.to_tableaux @ counts, shares()
            by_candidate = (share * own[row, None] for own in violations.T)
            means = np.array([np.add.reduceat(own, first[:-1]) for own in by_candidate]).T
            squares = (violations.T * expected(visits).T[:, None]) @ violations
            return squares - (means.swapaxes(1, 2) * visits.T[:, None]) @ means

        return Scored(harmony[self.row] - log_totals[self.tableau], gradient, information)


class LatticeSoftmax:
    """MaxEnt without listing: a jump's probability is a ratio of two sums over lattices."""

    def __init__(self, stage: Generated, jumps: Sequence[Jump]) -> None:
        numbers: dict[str, int] = {}
        self._form = np.array([numbers.setdefault(jump.form, len(numbers)) for jump in jumps])
        forms = list(numbers)
        self._wholes = self._lattices(stage, forms)
        self._parts: list[Acyclic] = []
        places = []
        for heard in (False, True):
            own = [place for place, jump in enumerate(jumps) if jump.heard == heard]
            sources, goals = [jumps[n].form for n in own], [jumps[n].output for n in own]
            self._parts += self._lattices(stage, sources, goals, heard)
            places += own
        self._places = np.array(places)
        self._to_forms = scatter(self._form, len(forms))
        self._violations = stage.machine.violations.table.copy()
        self.size = sum(len(graph.target) for graph in self._wholes + self._parts)
        self.has_one_path_each = all((np.diff(graph.first) <= 1).all() for graph in self._parts)

    @staticmethod
    def _lattices(
        stage: Generated, forms: Sequence[str], goals: Sequence[str] = (), heard: bool = True
    ) -> list[Acyclic]:
        def build(part: slice) -> Acyclic:
            lattice = stage.lattice(forms[part], goals[part], heard)
            return Acyclic(lattice.roots, lattice.first, lattice.target, lattice.row)

        return list(stage.in_batches(forms, build))

    def __call__(self, weights: np.ndarray) -> Scored:
        """The log-probabilities of the jumps, which are -inf where GEN has no such output."""
        harmony = -self._violations @ weights
        wholes = [graph.shares(harmony) for graph in self._wholes]
        parts = [graph.shares(harmony) for graph in self._parts]
        values = -np.concatenate([totals for totals, _ in wholes])[self._form]
        values[self._places] += np.concatenate([totals for totals, _ in parts])

        def to_rows(graphs: list[Acyclic], sums: list, demand: np.ndarray) -> np.ndarray:
            each = zip(graphs, sums, _by_graph(graphs, demand), strict=True)
            flows = [graph.flows(shares, own, len(harmony))[1] for graph, (_, shares), own in each]
            return np.sum(flows, axis=0)

        def gradient(demand: np.ndarray) -> np.ndarray:
            expected = to_rows(self._wholes, wholes, self._to_forms @ demand)
            observed = to_rows(self._parts, parts, demand[self._places])
            return self._violations.T @ (expected - observed)

        def information(counts: np.ndarray) -> np.ndarray:
            total = np.zeros((weights.shape[1], len(weights), len(weights)))
            visits = _by_graph(self._wholes, self._to_forms @ counts)
            for graph, (_, shares), own in zip(self._wholes, wholes, visits, strict=True):
                for batch, share in enumerate(shares):
                    total[batch] += graph.covariance(share, own[:, batch], self._violations)
            return total

        return Scored(values, gradient, information)


def _by_graph(graphs: Sequence[Acyclic], by_root: np.ndarray) -> list[np.ndarray]:
    return np.split(by_root, np.cumsum([len(graph.roots) for graph in graphs])[:-1])
