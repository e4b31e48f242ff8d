"""Sums over the paths of a graph, and their gradients: the one likelihood engine.

It serves twice: over the candidates of a tableau or lattice, and over the steps of a derivation.
Every array has a last axis for a batch of weight vectors.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

Backward = Callable[[np.ndarray], np.ndarray]


class Graph:
    """Paths start at node 0. Each arc takes its log weight from one row of a table of scores."""

    def __init__(self, arcs: np.ndarray, nodes: int, rows: int) -> None:
        """`arcs` has shape (3, arcs): source, target and row."""
        self.nodes, self.rows = nodes, rows
        depth = _depths(arcs[0], arcs[1], nodes)
        self.is_cyclic = bool((depth[arcs[1]] < 0).any())
        if self.is_cyclic:
            self._arcs = arcs
            return
        arcs = arcs[:, np.argsort(depth[arcs[1]] * nodes + arcs[1], kind="stable")]
        cuts = np.searchsorted(depth[arcs[1]], np.arange(1, depth.max() + 2))
        self._layers = [_Layer(arcs[:, a:b], rows) for a, b in pairwise(cuts)]

    def sums(self, scores: np.ndarray) -> tuple[np.ndarray, Backward]:
        """The log of the summed weight of the paths to each node: (rows, B) to (nodes, B).

        The function returned takes a gradient with respect to these to one for the scores.
        """
        return self._solve(scores) if self.is_cyclic else self._sweep(scores)

    def _sweep(self, scores: np.ndarray) -> tuple[np.ndarray, Backward]:
        totals = np.full((self.nodes, scores.shape[1]), -np.inf)
        totals[0] = 0
        kept: list[tuple[_Layer, Any, Any]] = []
        for layer in self._layers:
            mass = totals.take(layer.source, axis=0)
            mass += scores.take(layer.row, axis=0)
            if len(layer.targets) == len(mass):  # One arc into each node: there is nothing to sum.
                totals[layer.targets] = mass
                kept.append((layer, None, None))
                continue
            top = np.maximum.reduceat(mass, layer.starts)
            mass -= top.repeat(layer.sizes, axis=0)
            total = layer.to_target @ np.exp(mass, out=mass)
            totals[layer.targets] = top + np.log(total)
            kept.append((layer, mass, total))

        def backward(gradient: np.ndarray) -> np.ndarray:
            gradient, result = gradient.copy(), np.zeros_like(scores)
            for layer, mass, total in reversed(kept):
                flow = gradient.take(layer.targets, axis=0)
                if mass is not None:
                    flow = (flow / total).repeat(layer.sizes, axis=0)
                    flow *= mass
                gradient[layer.sources] += layer.to_source @ flow
                result += layer.to_row @ flow
            return result

        return totals, backward

    def _solve(self, scores: np.ndarray) -> tuple[np.ndarray, Backward]:
        """With cycles, the expected visits v to the nodes solve (I - P')v = start."""
        source, target, row = self._arcs
        # The leak keeps the system regular where a cycle is all but certain.
        chances = np.exp(scores[row]) * (1 - 1e-14)
        identity = sparse.eye_array(self.nodes, format="csc")
        solvers = [
            splu(identity - sparse.csc_array((column, (target, source)), identity.shape))
            for column in chances.T
        ]
        start = np.eye(1, self.nodes)[0]
        visits = np.column_stack([solver.solve(start) for solver in solvers]).clip(1e-300)

        def backward(gradient: np.ndarray) -> np.ndarray:
            seeds = zip(solvers, (gradient / visits).T, strict=True)
            values = np.column_stack([solver.solve(seed, "T") for solver, seed in seeds])
            return scatter(row, self.rows) @ (visits[source] * chances * values[target])

        return np.log(visits), backward


class _Layer:
    """The arcs into the nodes of one depth, in the order of their targets."""

    def __init__(self, arcs: np.ndarray, rows: int) -> None:
        self.source, target, self.row = np.ascontiguousarray(arcs)
        self.starts = np.flatnonzero(np.diff(target, prepend=-1))
        self.sizes = np.diff(self.starts, append=len(target))
        self.targets = target[self.starts]
        self.to_target = scatter(np.arange(len(self.starts)).repeat(self.sizes), len(self.starts))
        is_source = np.bincount(self.source) > 0
        self.sources = np.flatnonzero(is_source)
        self.to_source = scatter((np.cumsum(is_source) - 1)[self.source], len(self.sources))
        self.to_row = scatter(self.row, rows)


def scatter(index: np.ndarray, size: int) -> sparse.csc_array:
    """The matrix that adds each row of an array into the row that `index` names."""
    columns = np.arange(len(index) + 1, dtype=np.int32)
    return sparse.csc_array(
        (np.ones(len(index)), index.astype(np.int32), columns), shape=(size, len(index))
    )


def _depths(source: np.ndarray, target: np.ndarray, nodes: int) -> np.ndarray:
    """The length of the longest path to each node, or -1 on and beyond a cycle."""
    onward = sparse.csr_array((np.ones(len(source)), (source, target)), shape=(nodes, nodes))
    waiting = np.bincount(onward.indices, minlength=nodes)
    depth = np.full(nodes, -1)
    while len(ready := np.flatnonzero((waiting == 0) & (depth < 0))):
        depth[ready] = depth.max() + 1
        waiting -= np.bincount(onward[ready].indices, minlength=nodes)
    return depth
