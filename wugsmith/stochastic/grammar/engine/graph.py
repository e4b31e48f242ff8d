"""Sums over the paths of a graph, and their derivatives.

They serve twice: over the candidates of a lattice, and over the steps of derivations. Each arc
takes its log weight from a row of a table of scores, whose columns are a batch of such tables.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import lazy_loader
import numpy as np
from scipy import sparse

from wugsmith.fst.arrays import firsts

# numba takes longer to import than listed tableaux take to fit.
loops = lazy_loader.load("wugsmith.stochastic.grammar.engine.loops", suppress_warning=True)

# Scores within this distance of 0 can be exponentiated and multiplied without harm.
_PLAIN_SCORE = 100
# After so many sweeps, mass is still circling, and an exact solve is quicker.
_SWEEPS = 300
# It keeps the linear system regular where a cycle is all but certain.
_LEAK = 1e-14
_TINY = 1e-300


class Scored(NamedTuple):
    """Log-probabilities or log sums (values, batch), and how they depend on what was given.

    `gradient` takes a weighting of the values, and gives the gradient of their weighted sum.
    `information` takes counts of the values, and gives the Fisher information about the weights
    (batch, weights, weights) that the data would hold if nothing were hidden.
    """

    values: np.ndarray
    gradient: Callable[[np.ndarray], np.ndarray]
    information: Callable[[np.ndarray], np.ndarray] = NotImplemented


@dataclass(frozen=True)
class Acyclic:
    """Paths from some roots down to node 0. Every arc leads to a lower node."""

    roots: np.ndarray
    first: np.ndarray  # The arcs that leave node n are first[n] up to first[n + 1].
    target: np.ndarray
    row: np.ndarray

    def source(self) -> np.ndarray:
        """The node that each arc leaves."""
        return np.repeat(np.arange(len(self.first) - 1), np.diff(self.first))

    def shares(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log of each root's sum (roots, batch), and the arcs' shares (batch, arcs)."""
        scale = np.where(np.abs(scores) < _PLAIN_SCORE, 0, scores).T.copy()
        mass = np.exp(np.where(scale == 0, scores.T, 0)).copy(order="C")
        totals = np.empty((len(scale), len(self.roots)))
        shares = np.empty((len(scale), len(self.target)))
        loops.add_up(self.first, self.target, self.row, mass, scale, self.roots, totals, shares)
        return np.where(self.roots[:, None] < 0, -np.inf, totals.T), shares

    def flows(
        self, shares: np.ndarray, demand: np.ndarray, rows: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """How much of the roots' demand passes each node (batch, nodes) and row (rows, batch)."""
        flows, to_rows = np.zeros((len(shares), len(self.first) - 1)), np.zeros((len(shares), rows))
        np.add.at(flows.T, self.roots.clip(0), demand)
        loops.spread(self.first, self.target, self.row, shares, flows, to_rows)
        return flows, to_rows.T

    def sums(self, scores: np.ndarray) -> Scored:
        """The log of the summed weight of each root's paths."""
        totals, shares = self.shares(scores)
        return Scored(totals, lambda demand: self.flows(shares, demand, len(scores))[1])

    def covariance(self, share: np.ndarray, demand: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        """The covariance of the sum of the rows' vectors along a path, summed over the demand."""
        [flow], to_rows = self.flows(share[None], demand[:, None], len(vectors))
        means = loops.expect(self.first, self.target, self.row, share, vectors)
        carried = flow[self.source()] * share
        beyond = sparse.coo_array((carried, (self.row, self.target)), (len(vectors), len(means)))
        later, whole = vectors.T @ (beyond @ means), means[self.roots.clip(0)]
        return (vectors * to_rows).T @ vectors + later + later.T - (whole.T * demand) @ whole


class Markov:
    """A graph that may have cycles, whose arcs have probabilities."""

    def __init__(self, source: np.ndarray, target: np.ndarray, nodes: int) -> None:
        self._order = np.argsort(source, kind="stable")
        self._first, self._target = firsts(source, nodes), target[self._order]

    def visits(self, chances: np.ndarray, start: np.ndarray) -> np.ndarray:
        """How often each node is visited on average, by walkers who `start` in these numbers."""
        chances, waiting = chances[self._order], start.astype(float)
        visits = loops.circulate(self._first, self._target, chances, waiting, _SWEEPS)
        if not waiting.any():
            return visits
        from scipy.sparse.linalg import spsolve

        shape = len(start), len(start)
        steps = sparse.csc_array((chances * (1 - _LEAK), self._target, self._first), shape)
        return spsolve(sparse.eye_array(len(start), format="csc") - steps, start)


class Cyclic:
    """Walks from node 0 to some ends, by way of cycles. Scores are log-probabilities."""

    def __init__(
        self, source: np.ndarray, target: np.ndarray, row: np.ndarray, ends: np.ndarray, nodes: int
    ) -> None:
        self._source, self._target, self._row, self._ends = source, target, row, ends
        self._onward, self._back = Markov(source, target, nodes), Markov(target, source, nodes)
        self._start = np.eye(1, nodes)[0]

    def sums(self, scores: np.ndarray) -> Scored:
        """The log-probability of reaching each end."""
        chances = np.exp(scores.T)[:, self._row]
        visits = np.array([self._onward.visits(own, self._start) for own in chances])
        reached = visits[:, self._ends].clip(_TINY)

        def gradient(demand: np.ndarray) -> np.ndarray:
            columns = []
            for chance, visited, rewards in zip(chances, visits, demand.T / reached, strict=True):
                worth = self._back.visits(chance, np.bincount(self._ends, rewards, len(visited)))
                carried = visited[self._source] * chance * worth[self._target]
                columns.append(np.bincount(self._row, carried, len(scores)))
            return np.transpose(columns)

        return Scored(np.log(reached.T), gradient)


class Direct:
    """Ends that are each one arc from node 0, as with plain tableaux."""

    def __init__(self, row: np.ndarray, rows: int) -> None:
        self._row, self._to_rows = row, scatter(row, rows)

    def sums(self, scores: np.ndarray) -> Scored:
        """Each end's own score."""
        return Scored(scores[self._row], lambda demand: self._to_rows @ demand)


def paths_to(
    ends: np.ndarray, source: np.ndarray, target: np.ndarray, row: np.ndarray, rows: int
) -> Acyclic | Cyclic | Direct:
    """The simplest graph that sums over the paths from node 0 to each of some ends."""
    nodes = 1 + max(target.max(initial=0), ends.max(initial=0))
    order, first = np.argsort(target, kind="stable"), firsts(target, nodes)
    if not source.any() and (np.diff(first)[ends] == 1).all():
        return Direct(row[order[first[ends]]], rows)
    # A sum over the paths to a node is one over the paths from it, with the arcs turned round.
    number, new_first, kept, cyclic_end = loops.trim(ends, first, source[order].astype(np.int32))
    if cyclic_end >= 0:
        return Cyclic(source, target, row, ends, nodes)
    arcs = order[kept]
    new_target = number[source[arcs]].astype(np.int32)
    return Acyclic(number[ends], new_first, new_target, row[arcs].astype(np.int32))


def leading_to(ends: list[int], source: np.ndarray, target: np.ndarray, nodes: int) -> np.ndarray:
    """Whether some path leads from each node to one of the ends."""
    leads = np.zeros(nodes, dtype=bool)
    leads[ends] = True
    while len(new := source[leads[target] & ~leads[source]]):
        leads[new] = True
    return leads


def scatter(index: np.ndarray, size: int) -> sparse.csc_array:
    """The matrix that adds each row of an array into the row that `index` names."""
    columns = np.arange(len(index) + 1, dtype=np.int32)
    return sparse.csc_array(
        (np.ones(len(index)), index.astype(np.int32), columns), shape=(size, len(index))
    )
