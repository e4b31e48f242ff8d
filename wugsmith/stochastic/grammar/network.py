"""The probabilities of observed forms, compiled once into two graphs.

The first sums over candidates, which gives each step's probability as a ratio of two sums. The
second sums over derivations. Inputs whose tableaux have the same violations share their nodes.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pynini

from wugsmith.errors import InputError
from wugsmith.fst.arrays import Arcs
from wugsmith.fst.phonology.inventory import Form
from wugsmith.limits import LATTICE_ARCS
from wugsmith.stochastic.grammar.chain import Chain, Reach
from wugsmith.stochastic.grammar.graph import Backward, Graph, scatter

# Listing a candidate costs about this much less than picking one form out of a lattice.
_LISTED_PER_FORM = 32

# A response is any one of these surface forms.
Response = tuple[Form, ...]


class Network:
    def __init__(self, chain: Chain, responses: Mapping[Form, Sequence[Response]]) -> None:
        """`outputs[input, response]` is then the response's row in the results, or -1."""
        self._chain = chain
        self._candidates = _Candidates(chain)
        self._ratios = {(0, 0): 0}
        self._steps: list[tuple[int, int, int]] = []
        self._offsets: dict[tuple[tuple[int, int, int], ...], int] = {}
        self._unions: dict[tuple[int, ...], int] = {}
        self._nodes = 1
        self.is_convex = True
        self.outputs: dict[tuple[Form, Response], int] = {}
        for form, wanted in responses.items():
            self._add(form, wanted)
        self._sums, self._violations = self._candidates.finish()
        self._above, self._below = np.array(list(self._ratios)).T
        nodes = self._sums.nodes
        self._to_sums = scatter(self._above, nodes) - scatter(self._below, nodes)
        self._derivations = Graph(np.array(self._steps).T, self._nodes, len(self._ratios))
        self.rows = self._nodes
        self.size = self._candidates.arcs + len(self._steps)

    def log_probabilities(self, weights: np.ndarray) -> tuple[np.ndarray, Backward]:
        """From weights (constraints, B) to (rows, B), and the way back for a gradient."""
        sums, sums_back = self._sums.sums(-self._violations @ weights)
        totals, totals_back = self._derivations.sums(sums[self._above] - sums[self._below])
        return totals, lambda g: -self._violations.T @ sums_back(self._to_sums @ totals_back(g))

    def _add(self, form: Form, wanted: Sequence[Response]) -> None:
        surfaces = dict.fromkeys(surface for response in wanted for surface in response)
        reach = self._chain.explore(form, min(_LISTED_PER_FORM * (1 + len(surfaces)), 5_000))
        steps, ends = self._arcs(reach, list(surfaces))
        if (key := tuple(steps)) not in self._offsets:
            self._offsets[key] = offset = self._nodes
            self._steps += [(0, offset, 0), *((offset + a, offset + b, r) for a, b, r in steps)]
            self._nodes += 1 + max((target for _, target, _ in steps), default=0)
        offset = self._offsets[key]
        for response in wanted:
            nodes = tuple(offset + end for surface in response for end in ends.get(surface, ()))
            self.outputs[form, response] = self._union(nodes)
        self.is_convex &= len(reach.steps) + len(reach.unlisted) == 1

    def _arcs(
        self, reach: Reach, surfaces: list[Form]
    ) -> tuple[list[tuple[int, int, int]], dict[Form, list[int]]]:
        """The steps (source, target, ratio), and the nodes at which each surface form ends."""
        steps, add = [], self._candidates
        for source, (stage, onward) in reach.steps.items():
            below = add.rows(stage, tuple(row for rows in onward.values() for row in rows))
            for target, rows in onward.items():
                steps.append((source, target, self._ratio(add.rows(stage, rows), below)))
                self.is_convex &= len(rows) == 1
        ends: dict[Form, list[int]] = {}
        for end in reach.ends:
            ends.setdefault(self._chain.notation.surface(reach.nodes[end][1]), []).append(end)
        target = len(reach.nodes)
        for source in reach.unlisted:
            (stage, *_), form = node = reach.nodes[source]
            lattice = self._chain.last_stage(node)[0].lattice
            below = add.lattice(stage, lattice(form))
            for surface in surfaces:
                if (paths := lattice(form, surface)).num_states():
                    steps.append((source, target, self._ratio(add.lattice(stage, paths), below)))
                    ends.setdefault(surface, []).append(target)
                    target += 1
                    self.is_convex &= sum(map(paths.num_arcs, paths.states())) < paths.num_states()
        return steps, ends

    def _ratio(self, above: int, below: int) -> int:
        return self._ratios.setdefault((above, below), len(self._ratios))

    def _union(self, nodes: tuple[int, ...]) -> int:
        if len(nodes) < 2:
            return nodes[0] if nodes else -1
        if nodes not in self._unions:
            self._unions[nodes] = self._nodes
            self._steps += [(node, self._nodes, 0) for node in nodes]
            self._nodes += 1
            self.is_convex = False
        return self._unions[nodes]


class _Candidates:
    """Builds the graph in which a node sums exp(harmony) over a set of candidates."""

    def __init__(self, chain: Chain) -> None:
        self._chain, self._nodes, self.arcs = chain, 1, 0
        self._known: dict[tuple[int, tuple[int, ...]], int] = {}
        # Per stage: source, target, and row, which is -1 for no violations.
        self._listed: list[list[tuple[int, int, int]]] = [[] for _ in chain.stages]
        self._lattices: list[list[np.ndarray]] = [[] for _ in chain.stages]

    def rows(self, stage: int, rows: tuple[int, ...]) -> int:
        """A tableau is a lattice of one step."""
        if (stage, rows) not in self._known:
            self._known[stage, rows] = self._nodes
            self._listed[stage] += [(0, self._nodes, row) for row in rows]
            self._nodes += 1
            self.arcs += len(rows)
        return self._known[stage, rows]

    def lattice(self, stage: int, lattice: pynini.Fst) -> int:
        arcs = Arcs.of(lattice)
        nodes = np.arange(len(arcs.final)) + self._nodes
        nodes[arcs.start], end = 0, self._nodes + len(nodes)
        finals = nodes[np.isfinite(arcs.final)]
        inner = [nodes[arcs.source], nodes[arcs.target], arcs.weight]
        closing = [finals, np.full_like(finals, end), np.full_like(finals, -1)]
        self._lattices[stage] += [np.array(inner, np.int32), np.array(closing, np.int32)]
        self._nodes = end + 1
        self.arcs += len(arcs.source)
        if self.arcs > LATTICE_ARCS:
            raise InputError(f"the lattices are past the limit of {LATTICE_ARCS:,} arcs in all")
        return end

    def finish(self) -> tuple[Graph, np.ndarray]:
        """The graph, and the violations that its rows stand for: (rows, weights)."""
        blocks, parts = [np.zeros((1, len(self._chain.names)))], []
        for i, stage in enumerate(self._chain.stages):
            listed = np.array(self._listed[i], np.int32).reshape(-1, 3).T
            arcs = np.concatenate([listed, *self._lattices[i]], axis=1)
            self._lattices[i].clear()
            # Only the rows in use are scored.
            violations = stage.violations
            is_used = np.bincount(arcs[2] + 1, minlength=len(violations) + 1)[1:] > 0
            arcs[2] = np.r_[sum(map(len, blocks)) + np.cumsum(is_used) - 1, 0][arcs[2]]
            blocks.append(np.zeros((is_used.sum(), len(self._chain.names))))
            blocks[-1][:, self._chain.columns[i]] = violations[is_used]
            parts.append(arcs)
        violations = np.concatenate(blocks)
        return Graph(np.concatenate(parts, axis=1), self._nodes, len(violations)), violations
