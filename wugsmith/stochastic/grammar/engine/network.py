"""The probabilities of observed forms, compiled once so that any weights can be tried.

Each stage's choice rule scores that stage's steps. One graph then sums over derivations.
"""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from wugsmith import limits
from wugsmith.errors import InputError, quote
from wugsmith.stochastic.grammar.engine import serial, strata, walks
from wugsmith.stochastic.grammar.engine.chain import Chain
from wugsmith.stochastic.grammar.engine.choice import (
    NEGLIGIBLE,
    Contests,
    Jump,
    LatticeSoftmax,
    Scorer,
)
from wugsmith.stochastic.grammar.engine.graph import Direct, Scored, leading_to, paths_to
from wugsmith.stochastic.grammar.engine.judged import Judged
from wugsmith.stochastic.grammar.engine.reach import (
    OUTSIDE,
    Focus,
    Reach,
    single_choices,
    whole_reaches,
)
from wugsmith.stochastic.grammar.engine.stages import Generated, Listed, Tableau

# A response is any one of these surface forms.
Response = tuple[str, ...]
IMPOSSIBLE = -1

# Derivations are listed in full while they have no more candidates than this, and so many more
# for each form that is wanted: about what it costs to pick one form out of a lattice.
_LISTED, _LISTED_PER_FORM = 500, 32


def reaches_for(
    chain: Chain, wanted: Mapping[str, Sequence[str]], focus: Focus
) -> dict[str, Reach]:
    """For each input, all derivations or those that matter to the surface forms wanted of it."""
    # Where the best candidate always wins, a derivation that never ends has no branches to count.
    for form in wanted if chain.serial and not chain.rule.has_likelihood else ():
        walks.check_convergence(chain, form, focus.weights[0])
    if len(chain.stages) == 1 and isinstance(chain.stages[0], Listed) and not chain.serial:
        return dict(zip(wanted, single_choices(chain, list(wanted)), strict=True))
    is_generated = isinstance(chain.stages[0], Generated | Judged)
    can_search = is_generated if chain.serial else chain.has_lattices
    limit = np.inf if isinstance(chain.stages[0], Listed) else limits.DERIVATION_CANDIDATES
    most = [
        _LISTED + _LISTED_PER_FORM * len(own) if can_search else limit for own in wanted.values()
    ]
    whole = dict(zip(wanted, whole_reaches(chain, list(wanted), most), strict=True))
    large = {form: wanted[form] for form, reach in whole.items() if reach is None}
    if large and not can_search:
        is_judged = chain.rule.sums_lattices
        cause = "with a function or a base" if is_judged else f"under {chain.rule.title}"
        raise InputError(
            f"{cause}, the derivations of "
            f"{quote(chain.spelling.spell(next(iter(large))))} must be listed, and they are past "
            f"the limit of {limit:,} candidates; narrow GEN"
            + (", or try noisy-hg-contenders" if chain.rule.name == "noisy-hg" else "")
        )
    search = serial.working_reaches if chain.serial else strata.working_reaches
    found = dict(zip(large, search(chain, large, focus) if large else [], strict=True))
    return {form: reach or found[form] for form, reach in whole.items()}


class _Steps:
    """Numbers the steps of one stage. Inputs whose tableaux are alike share them."""

    def __init__(self) -> None:
        self.tableaux: list[Tableau] = []
        self.jumps: dict[Jump, int] = {}
        self._starts: dict[bytes, int] = {}
        self._candidates = 0

    def start_of(self, tableau: Tableau) -> int:
        """The number of a tableau's first candidate."""
        key = tableau.rows.tobytes()
        if key not in self._starts:
            self._starts[key] = self._candidates
            self._candidates += len(tableau.rows)
            self.tableaux.append(tableau)
        return self._starts[key]


class Network:
    """The log-probabilities of some responses to some inputs.

    Attributes:
        outputs: For each input and response, its row in the results, or IMPOSSIBLE.
        rows: How many rows the results have.
        size: Roughly the work for one vector of weights.
        is_convex: Whether each response is one candidate of one MaxEnt choice.
    """

    def __init__(
        self,
        chain: Chain,
        reaches: Mapping[str, Reach],
        responses: Mapping[str, Sequence[Response]],
    ) -> None:
        self._chain, self._steps = chain, [_Steps() for _ in chain.stages]
        self._nodes = 1
        # Arcs as (source, target, step) arrays: the certain ones, and each stage's of both kinds.
        self._certain: list[tuple[int, int]] = []
        self._listed: list[list[np.ndarray]] = [[] for _ in chain.stages]
        self._summed: list[list[tuple[int, int, int]]] = [[] for _ in chain.stages]
        self._offsets: dict[Hashable, int] = {}
        self._ends: dict[tuple[int, ...], int] = {}
        self.outputs: dict[tuple[str, Response], int] = {}
        for form, own in responses.items():
            reach = reaches[form]
            offset = self._add(reach)
            for response in own:
                nodes = tuple(
                    offset + n for surface in response for n in reach.ends.get(surface, ())
                )
                row = self._ends.setdefault(nodes, len(self._ends)) if nodes else IMPOSSIBLE
                self.outputs[form, response] = row
        self.rows = len(self._ends)
        self._compile()

    def _add(self, reach: Reach) -> int:
        """Add an input's steps, unless another's are just the same. Returns its nodes' offset."""
        if reach.shape in self._offsets:
            return self._offsets[reach.shape]
        offset = self._offsets[reach.shape] = self._nodes
        self._nodes += reach.size
        # Only a serial derivation can come back to its input, which then needs a node of its own.
        first_node = offset if self._chain.serial else 0
        if first_node:
            self._certain.append((0, first_node))
        for step in reach.listed:
            start = self._steps[step.stage].start_of(step.tableau)
            targets = np.asarray(step.targets)
            [inside] = np.nonzero(targets != OUTSIDE)
            source = np.full(len(inside), offset + step.source if step.source else first_node)
            self._listed[step.stage].append(
                np.array([source, offset + targets[inside], start + inside])
            )
        for stage, before, after, jump in reach.summed:
            number = self._steps[stage].jumps.setdefault(jump, len(self._steps[stage].jumps))
            self._summed[stage].append((offset + before if before else 0, offset + after, number))
        return offset

    def _compile(self) -> None:
        ends = []
        for nodes in self._ends:
            if len(nodes) > 1:
                self._certain += [(node, self._nodes) for node in nodes]
                self._nodes += 1
            ends.append(nodes[0] if len(nodes) == 1 else self._nodes - 1)

        if not self._chain.rule.sums_lattices:
            self._drop_unwanted(ends)
        # Row 0 of the scores is that of a certain step. Each scorer's rows follow.
        certain = np.array([(*arc, 0) for arc in self._certain], dtype=int).reshape(-1, 3).T
        arcs, self._cuts = [certain], [1]
        self._scorers: list[tuple[list[int], Scorer]] = []
        self.size, self.is_convex = 1, self._chain.rule.sums_lattices

        def add(columns: list[int], scorer: Scorer, own: np.ndarray, steps: int) -> None:
            own[2] += self._cuts[-1]
            arcs.append(own)
            self._cuts.append(self._cuts[-1] + steps)
            self._scorers.append((columns, scorer))

        for number, stage in enumerate(self._chain.stages):
            steps, columns = self._steps[number], self._chain.columns[number]
            if steps.tableaux and self._listed[number]:
                own, contests = np.hstack(self._listed[number]), Contests.of(stage, steps.tableaux)
                chosen, own[2] = np.unique(own[2], return_inverse=True)
                add(columns, self._chain.rule.scorer(contests, chosen), own, len(chosen))
                self.size += len(contests.row)
            if steps.jumps:
                assert isinstance(stage, Generated)
                lattices = LatticeSoftmax(stage, list(steps.jumps))
                add(columns, lattices, np.array(self._summed[number]).T, len(steps.jumps))
                self.size += lattices.size
                self.is_convex &= lattices.has_one_path_each
        source, target, row = np.hstack(arcs)
        self._graph = paths_to(np.array(ends, dtype=int), source, target, row, self._cuts[-1])
        self.size += len(source)
        self.is_convex &= isinstance(self._graph, Direct)
        del self._steps, self._listed, self._summed, self._offsets

    def _drop_unwanted(self, ends: list[int]) -> None:
        """Steps that lead to no response, which a noisy rule would take long to score."""
        by_stage = [np.hstack([np.zeros((3, 0), dtype=int), *own]) for own in self._listed]
        certain = np.array(self._certain, dtype=int).reshape(-1, 2).T
        source, target = np.hstack([certain, *(own[:2] for own in by_stage)])
        is_wanted = leading_to(ends, source, target, self._nodes)
        kept = (own[:, is_wanted[own[1]]] for own in by_stage)
        self._listed = [[own] if own.size else [] for own in kept]

    def log_probabilities(self, weights: np.ndarray) -> Scored:
        """From weights (constraints, batch) to (rows, batch)."""
        parts = [(columns, scorer(weights[columns])) for columns, scorer in self._scorers]
        certain = np.zeros((1, weights.shape[1]))
        sums = self._graph.sums(np.concatenate([certain, *(part.values for _, part in parts)]))

        def by_part(demand: np.ndarray) -> list[np.ndarray]:
            return np.split(sums.gradient(demand), self._cuts)[1:-1]

        def gradient(demand: np.ndarray) -> np.ndarray:
            total = np.zeros_like(weights)
            for (columns, part), own in zip(parts, by_part(demand), strict=True):
                total[columns] += part.gradient(own)
            return total

        def information(counts: np.ndarray) -> np.ndarray:
            total = np.zeros((weights.shape[1], len(weights), len(weights)))
            for (columns, part), own in zip(parts, by_part(counts), strict=True):
                if columns:
                    total[np.ix_(range(len(total)), columns, columns)] += part.information(own)
            return total

        values = sums.values
        if not self._chain.rule.sums_lattices:
            values = np.where(values < NEGLIGIBLE, -np.inf, values)
        return Scored(values, gradient, information)
