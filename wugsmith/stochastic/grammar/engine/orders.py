"""The chance that noisy ranking values make a candidate optimal. The noise here is 1.

Each rival sets a **condition**: some constraint that prefers the candidate must outrank all that
prefer the rival (Prince 2002). Rank from the top. The highest constraint that any condition
mentions must prefer no rival, and it settles the conditions in which it prefers the candidate.
So the sets of open conditions are the nodes of a graph.

For a node, let F(t) be the chance that all the constraints that it mentions lie below t, in an
order that meets its conditions. F(t) is an integral up to t over the value of the highest one,
in which the F of the next node appears. These integrals are taken on a grid; nothing is sampled.
"""

from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import log_ndtr

from wugsmith import limits
from wugsmith.errors import InputError
from wugsmith.stochastic.grammar.engine.choice import NEVER
from wugsmith.stochastic.grammar.engine.cones import with_slopes
from wugsmith.stochastic.grammar.engine.graph import Scored, scatter

# The grid's spacing, and how far it goes on past the highest and lowest values.
_SPACING, _MARGIN = 0.25, 7.0
# A wider gap between two values is narrowed to this. They then swap once in 10**22 times.
_WIDEST_GAP = 14.0
# Gregory's weights for the last points of an integral, from its end back. All are positive.
_END_WEIGHTS = (95 / 288, 317 / 240, 23 / 30, 793 / 720, 157 / 160)
_TINY = 1e-250
_ENTRIES_AT_ONCE = 2_000_000
_STEP = 1e-4  # For the differences that guide the optimiser.
_MET, _UNMEETABLE = 0, -1  # The node without conditions; in place of a node.


class _Condition(NamedTuple):
    """Two sets of constraints, as bits."""

    prefer_it: int
    prefer_rival: int


_Open = tuple[_Condition, ...]


def _conditions(leads: np.ndarray) -> _Open:
    """Those that no other entails, and that some ranking fails."""
    leads = leads[(leads < 0).any(axis=1)]
    sides = (np.packbits(side, axis=1, bitorder="little") for side in (leads > 0, leads < 0))
    prefer_it, prefer_rival = ([int.from_bytes(row, "little") for row in side] for side in sides)
    distinct = set(map(_Condition, prefer_it, prefer_rival))
    kept: list[_Condition] = []
    for new in sorted(distinct, key=lambda c: c.prefer_it.bit_count() - c.prefer_rival.bit_count()):
        if all(it & ~new.prefer_it or new.prefer_rival & ~rival for it, rival in kept):
            kept.append(new)
    return tuple(sorted(kept))


def _members(bits: int) -> list[int]:
    return [place for place in range(bits.bit_length()) if bits >> place & 1]


class _Graph:
    """An arc's *kind* is the constraint that it ranks, with those that then cease to matter."""

    def __init__(self) -> None:
        self.numbers: dict[_Open, int] = {(): _MET}
        self.heights, self.mentioned = [0], [0]
        self.kinds: dict[tuple[int, int], int] = {}
        self.arcs: list[tuple[int, int, int]] = []

    def node(self, conditions: _Open) -> int:
        """The number of a set of conditions, after those of the nodes that it leads to."""
        if conditions in self.numbers:
            return self.numbers[conditions]
        prefer_it, prefer_rival = (reduce(or_, side) for side in zip(*conditions, strict=True))
        following = {}
        for top in _members(prefer_it & ~prefer_rival):
            following[top] = self.node(tuple(c for c in conditions if not c.prefer_it >> top & 1))
            # If some of the conditions cannot be met, neither can all.
            if following[top] == _UNMEETABLE:
                return _UNMEETABLE
        if not following:
            return _UNMEETABLE
        number = self.numbers[conditions] = len(self.heights)
        self.heights.append(1 + max(self.heights[node] for node in following.values()))
        self.mentioned.append(prefer_it | prefer_rival)
        for top, node in following.items():
            dropped = self.mentioned[number] & ~self.mentioned[node] & ~(1 << top)
            self.arcs.append((number, node, self.kinds.setdefault((top, dropped), len(self.kinds))))
        if len(self.arcs) > limits.STOCHASTIC_OT_STEPS:
            raise InputError(
                "Stochastic OT has too many orders of constraints to sum over here, past the limit "
                f"of {limits.STOCHASTIC_OT_STEPS:,} steps; use fewer constraints, or shorter words"
            )
        return number


class _Layer:
    """The arcs that leave some nodes, none of which leads to another."""

    def __init__(self, source: np.ndarray, target: np.ndarray, kind: np.ndarray) -> None:
        self.target, self.kind = target, kind
        self.sources, self.source_of = np.unique(source, return_inverse=True)
        self.targets, target_of = np.unique(target, return_inverse=True)
        self.kinds, kind_of = np.unique(kind, return_inverse=True)
        self.to_sources = scatter(self.source_of, len(self.sources))
        self.to_targets = scatter(target_of, len(self.targets))
        self.to_kinds = scatter(kind_of, len(self.kinds))


class Orders:
    """The log-probabilities of some candidates, as a function of values (constraints, batch)."""

    def __init__(self, leads: Sequence[np.ndarray]) -> None:
        graph = _Graph()
        self.roots = np.array([graph.node(_conditions(own)) for own in leads], dtype=int)
        self.nodes, self.size = len(graph.heights), 1 + len(graph.arcs)
        self.tops = np.array([top for top, _ in graph.kinds], dtype=int)
        self.dropped = [_members(dropped) for _, dropped in graph.kinds]
        arcs = np.array(graph.arcs, dtype=int).reshape(-1, 3)
        height = np.array(graph.heights)[arcs[:, 0]]
        self.layers = [_Layer(*arcs[height == own].T) for own in np.unique(height)]
        self._roles: sparse.csr_array | None = None

    def roles(self, constraints: int) -> sparse.csr_array:
        """For each kind of arc, its top constraint; then, in as many columns, those it drops."""
        if self._roles is None:
            roles = np.zeros((len(self.tops), 2 * constraints))
            for kind, dropped in enumerate(self.dropped):
                roles[kind, [self.tops[kind], *(constraints + own for own in dropped)]] = 1
            self._roles = sparse.csr_array(roles)
        return self._roles

    def __call__(self, values: np.ndarray) -> Scored:
        parts = self._parts(values)
        only = _Sweep(self, values) if len(parts) == 1 else None
        scores = only.scores if only else self._scores(values)

        def gradient(demand: np.ndarray) -> np.ndarray:
            sweeps = (only or _Sweep(self, values[:, part]) for part in parts)
            each = zip(sweeps, parts, strict=True)
            return np.hstack([sweep.gradient(demand[:, part]) for sweep, part in each])

        def information(counts: np.ndarray) -> np.ndarray:
            moved = values[:, None] + _STEP * np.eye(len(values))[:, :, None]
            after = self._scores(moved.reshape(len(values), -1)).reshape(-1, *values.shape)
            return with_slopes(scores, (after - scores[:, None]) / _STEP).information(counts)

        return Scored(scores, gradient, information)

    def _parts(self, values: np.ndarray) -> list[np.ndarray]:
        """Columns in groups that fit in memory."""
        points = (_gaps(values).sum(axis=0).max() + 2 * _MARGIN) / _SPACING
        count = 1 + int(self.size * points * values.shape[1] / _ENTRIES_AT_ONCE)
        return np.array_split(np.arange(values.shape[1]), min(count, values.shape[1]))

    def _scores(self, values: np.ndarray) -> np.ndarray:
        return np.hstack([_Sweep(self, values[:, part]).scores for part in self._parts(values)])


def _gaps(values: np.ndarray) -> np.ndarray:
    """From each value down to the next, from the lowest up."""
    in_order = np.sort(values, axis=0)
    return np.diff(in_order, axis=0, prepend=in_order[:1]).clip(max=_WIDEST_GAP)


class _Sweep:
    """F for every node. An array has a row for each node, with a grid for each of a batch."""

    def __init__(self, orders: Orders, values: np.ndarray) -> None:
        self.orders, self.order, self.gaps = orders, np.argsort(values, axis=0), _gaps(values)
        places = np.empty_like(values, dtype=float)
        np.put_along_axis(places, self.order, self.gaps.cumsum(axis=0), axis=0)
        grid = np.arange(-_MARGIN, places.max() + _MARGIN + _SPACING, _SPACING)
        self.z = grid - places[:, :, None]
        self.log_density, self.log_below = -(self.z**2 + np.log(2 * np.pi)) / 2, log_ndtr(self.z)
        logs = np.concatenate([self.log_density, self.log_below]).reshape(2 * len(values), -1)
        self.factors = np.exp((orders.roles(len(values)) @ logs).clip(np.log(_TINY)))

        self.f = np.ones((orders.nodes, logs.shape[1]))
        for layer in orders.layers:
            densities = layer.to_sources @ (self.factors[layer.kind] * self.f[layer.target])
            self.f[layer.sources] = self._integrals(densities)
        self.chances = self.f[orders.roots, len(grid) - 1 :: len(grid)]
        is_possible = orders.roots[:, None] != _UNMEETABLE
        self.scores = np.where(is_possible, np.log(self.chances.clip(_TINY)), NEVER)

    def _integrals(self, rows: np.ndarray, downward: bool = False) -> np.ndarray:
        """Up to each point of the grid; or, which is the transpose, down to it."""
        way = slice(None, None, -1 if downward else 1)
        heights = rows.reshape(-1, self.z.shape[2])[:, way]
        sums, ends = np.zeros_like(heights), len(_END_WEIGHTS)
        np.cumsum(heights[:, :-ends], axis=1, out=sums[:, ends:])
        for back, weight in enumerate(_END_WEIGHTS):
            sums[:, back:] += weight * heights[:, : -back or None]
        return (_SPACING * sums[:, way]).reshape(rows.shape)

    def gradient(self, demand: np.ndarray) -> np.ndarray:
        orders, points = self.orders, self.z.shape[2]
        to_f, to_factors = np.zeros_like(self.f), np.zeros_like(self.factors)
        moves = (orders.roots[:, None] != _UNMEETABLE) & (self.chances > _TINY)
        to_chances = moves * demand / self.chances.clip(_TINY)
        np.add.at(to_f[:, points - 1 :: points], orders.roots, to_chances)
        for layer in reversed(orders.layers):
            to_arcs = self._integrals(to_f[layer.sources], downward=True)[layer.source_of]
            to_f[layer.targets] += layer.to_targets @ (to_arcs * self.factors[layer.kind])
            to_factors[layer.kinds] += layer.to_kinds @ (to_arcs * self.f[layer.target])
        to_logs = orders.roles(len(self.z)).T @ (to_factors * self.factors)
        to_density, to_below = to_logs.reshape(2, *self.z.shape)
        hazard = np.exp(self.log_density - self.log_below)
        to_places = (to_density * self.z - to_below * hazard).sum(axis=2)

        # A gap moves every value above it, unless it was narrowed.
        from_top = np.take_along_axis(to_places, self.order, axis=0)[::-1]
        to_gaps = from_top.cumsum(axis=0)[::-1] * (self.gaps < _WIDEST_GAP)
        to_gaps[0] = 0
        to_values = np.empty_like(to_places)
        np.put_along_axis(to_values, self.order, -np.diff(to_gaps, axis=0, append=0), axis=0)
        return to_values
