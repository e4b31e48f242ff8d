"""The chance that noisy weights make a candidate the most harmonic. The noise here is 1.

The weights under which it wins are a **cone**: those whose product with each of its leads is
positive. Against one rival, the chance is a normal probability. Against several, the cone gets
axes of its own, along each of which the earlier coordinates leave a half-line. The chance is the
mean, over fixed quasi-random paths, of the product of the half-lines' probabilities (Genz 1992).
So it is smooth in the weights, and never 0.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr, ndtri, ndtri_exp

from wugsmith.stochastic.grammar.engine.choice import NEVER
from wugsmith.stochastic.grammar.engine.graph import Scored

# Paths are added until a chance's standard error is below both an amount and a share of it.
_FEWEST_PATHS, _MOST_PATHS, _DRAWS = 2**8, 2**15, 2**16
_ERROR, _RELATIVE_ERROR = 1e-3, 0.02
_PATHS_IF_RARE = 2**10  # The share alone calls for no more: many rare structures would be slow.
_BLOCKS = 8  # The error is judged from so many equal parts of the paths.
# The highest of several bounds is taken softly, over this width, so that gradients have no jumps.
_SOFTNESS = 0.015
# The axes are chosen from a point about this far inside the cone.
_MARGIN = 0.1
_ROUNDING = 1e-9
_ENTRIES_AT_ONCE = 2_000_000
_LOG_ROOT_TAU = np.log(2 * np.pi) / 2


@lru_cache(maxsize=4)
def _uniform_draws(dimensions: int) -> np.ndarray:
    from scipy.stats import qmc

    return qmc.Sobol(dimensions, rng=0).random(_DRAWS).T.clip(_ROUNDING).copy()


@lru_cache(maxsize=4)
def _log_uniform_draws(dimensions: int) -> np.ndarray:
    return np.log(_uniform_draws(dimensions))


@lru_cache(maxsize=4)
def normal_draws(dimensions: int) -> np.ndarray:
    """Standard normal points (dimensions, draws). Any power of 2 of the first are evenly spread."""
    return ndtri(_uniform_draws(dimensions))


@cache
def _codes(size: int) -> np.ndarray:
    """Random integers, by which a row gets a code that adds up as rows do."""
    return np.random.default_rng(0).integers(2**62, size=size)


def _log_density(z: np.ndarray) -> np.ndarray:
    return -z * z / 2 - _LOG_ROOT_TAU


class Cones:
    """The log-probabilities of some cones, as a function of weights (constraints, batch).

    Axes and numbers of paths are chosen to suit the first weights that it is given. They serve
    for any others, if less precisely. A rough one takes the fewest paths.
    """

    def __init__(self, leads: Sequence[np.ndarray], is_rough: bool) -> None:
        self._leads, self._is_rough = leads, is_rough
        self._cones: dict[int, _Cone] | None = None
        self._unrivalled = [n for n, own in enumerate(leads) if not len(own)]
        self._pairs = [n for n, own in enumerate(leads) if len(own) == 1]
        self._normals = np.array([leads[n][0] / np.linalg.norm(leads[n]) for n in self._pairs])

    def __call__(self, weights: np.ndarray) -> Scored:
        if self._cones is None:
            typical = weights.mean(axis=1)
            several = ((n, own) for n, own in enumerate(self._leads) if len(own) > 1)
            found = ((n, _Cone.of(own, typical, self._is_rough)) for n, own in several)
            self._cones = {n: cone for n, cone in found if cone}
        values = np.full((len(self._leads), weights.shape[1]), NEVER)
        slopes = np.zeros((len(self._leads), *weights.shape))
        values[self._unrivalled] = 0
        if self._pairs:
            z = self._normals @ weights
            values[self._pairs] = log_ndtr(z)
            hazard = np.exp(_log_density(z) - values[self._pairs])
            slopes[self._pairs] = self._normals[:, :, None] * hazard[:, None]
        for n, cone in self._cones.items():
            values[n], slopes[n] = cone.score(weights)
        return with_slopes(values, slopes)


def with_slopes(values: np.ndarray, slopes: np.ndarray) -> Scored:
    """Log-probabilities with their derivatives (values, weights, batch)."""
    by_batch = slopes.transpose(2, 1, 0)
    return Scored(
        values,
        lambda demand: np.einsum("vwb,vb->wb", slopes, demand),
        lambda counts: (by_batch * counts.T[:, None]) @ by_batch.swapaxes(1, 2),
    )


class _Step(NamedTuple):
    """What paths (batch, paths) met along one axis."""

    room: np.ndarray  # How far the mean lies above the bound.
    log_chance: np.ndarray
    pull: np.ndarray  # Each wall's share in the bound: (walls, batch * paths).


class _Cone:
    """Coordinate i must be above each row of `walls[i]` times the earlier coordinates."""

    def __init__(self, axes: np.ndarray, walls: list[np.ndarray]) -> None:
        self.axes, self.walls, self.paths = axes, walls, _FEWEST_PATHS

    @classmethod
    def of(cls, leads: np.ndarray, weights: np.ndarray, is_rough: bool) -> "_Cone | None":
        """None if no weights make the candidate win outright.

        Each axis points away from the nearest wall that is left. So the rivals that matter most
        come first, and every wall bounds its axis from below.
        """
        point = _point_inside(leads, weights)
        if point is None:
            return None
        leads = _unit(_needed(leads, point))
        left, axes, walls = leads, np.empty((0, len(point))), []
        while len(left):
            axis = _unit(left)[(_unit(left) @ point).argmin()]
            left = left - np.outer(left @ axis, axis)
            is_done = np.linalg.norm(left, axis=1) < _ROUNDING
            bounds = -(leads[is_done] @ axes.T) / (leads[is_done] @ axis)[:, None]
            _, distinct = np.unique(bounds.round(7) + 0.0, axis=0, return_index=True)
            walls.append(bounds[distinct])
            axes, leads, left = np.vstack([axes, axis]), leads[~is_done], left[~is_done]
        cone = cls(axes, walls)
        while not is_rough and cone.paths < _MOST_PATHS and not cone._is_precise(weights):
            cone.paths *= 2
        return cone

    def _is_precise(self, weights: np.ndarray) -> bool:
        steps, _ = self._walk(self.axes @ weights[:, None])
        [log_chances] = np.sum([step.log_chance for step in steps], axis=0)
        top = log_chances.max()
        means = np.exp(log_chances - top).reshape(_BLOCKS, -1).mean(axis=1)
        error = means.std(ddof=1) / np.sqrt(_BLOCKS)
        is_close = error <= _RELATIVE_ERROR * means.mean() or self.paths >= _PATHS_IF_RARE
        return is_close and error * np.exp(top) <= _ERROR

    def _log_draws(self, axis: int) -> np.ndarray:
        return _log_uniform_draws(self.axes.shape[1])[axis, : self.paths]

    def _walk(self, means: np.ndarray) -> tuple[list[_Step], np.ndarray]:
        """The steps, and the paths' coordinates (axes, batch, paths) on all but the last axis."""
        shape = means.shape[1], self.paths
        steps, coordinates = [], np.empty((len(means) - 1, *shape))
        for axis, walls in enumerate(self.walls):
            bounds = walls @ coordinates[:axis].reshape(axis, shape[0] * shape[1])
            bound, pull = _soft_maximum(bounds)
            room = means[axis, :, None] - bound.reshape(shape)
            steps.append(_Step(room, log_ndtr(room), pull))
            if axis < len(coordinates):
                below = ndtri_exp(self._log_draws(axis) + steps[-1].log_chance)
                coordinates[axis] = means[axis, :, None] - below
        return steps, coordinates

    def score(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log-probabilities (batch), and their derivatives (constraints, batch)."""
        entries = weights.shape[1] * self.paths * sum(map(len, self.walls))
        count = min(1 + entries // _ENTRIES_AT_ONCE, weights.shape[1])
        parts = [self._score(means) for means in np.array_split(self.axes @ weights, count, axis=1)]
        values, slopes = map(np.hstack, zip(*parts, strict=True))
        return values, self.axes.T @ slopes

    def _score(self, means: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        steps, coordinates = self._walk(means)
        log_chances = np.sum([step.log_chance for step in steps], axis=0)
        top = log_chances.max(axis=1, keepdims=True)
        share = np.exp(log_chances - top)
        total = share.sum(axis=1, keepdims=True)
        share /= total
        # The chain rule, from the last axis back to the first.
        to_means, to_coordinates = np.empty_like(means), np.zeros((len(means), *share.shape))
        for axis, step in reversed(list(enumerate(steps))):
            log_density = _log_density(step.room)
            to_room = share * np.exp(log_density - step.log_chance)
            if axis < len(coordinates):
                below = means[axis, :, None] - coordinates[axis]
                stretch = np.exp(self._log_draws(axis) + log_density - _log_density(below))
                to_room -= to_coordinates[axis] * stretch
            to_means[axis] = (to_room + to_coordinates[axis]).sum(axis=1)
            to_earlier = self.walls[axis].T @ (step.pull * to_room.ravel())
            to_coordinates[:axis] -= to_earlier.reshape(axis, *share.shape)
        return (top + np.log(total / self.paths))[:, 0], to_means


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def _soft_maximum(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """About each column's highest value, and each row's share in it."""
    if len(rows) == 1:
        return rows[0], np.ones((1, 1))
    top = rows.max(axis=0)
    # exp is slow where it underflows.
    shares = np.exp(((rows - top) / _SOFTNESS).clip(-50))
    total = shares.sum(axis=0)
    return top + _SOFTNESS * np.log(total), shares / total


def _point_inside(leads: np.ndarray, weights: np.ndarray) -> np.ndarray | None:
    """The nearest to some weights, by least-distance programming (Lawson & Hanson 1974)."""
    from scipy.optimize import nnls

    normals = _unit(leads)
    distances = normals @ weights
    # The further the weights are on the wrong side of a wall, the closer it stays to the point.
    shortfall = _MARGIN * (2 + distances / (1 + np.abs(distances))) - distances
    scale = max(shortfall.max(), 1)
    system, goal = np.vstack([normals.T, shortfall / scale]), np.eye(len(weights) + 1)[-1]
    residual = system @ nnls(system, goal, maxiter=30 * sum(system.shape))[0] - goal
    if -residual[-1] < _ROUNDING:
        return None
    return weights - scale * residual[:-1] / residual[-1]


def _needed(leads: np.ndarray, point: np.ndarray) -> np.ndarray:
    """Without the leads that are sums of two others, as those of rivals with two changes are."""
    if (leads % 1).any():
        return leads
    leads = leads[np.argsort(leads @ point)]
    codes = leads.astype(np.int64) @ _codes(leads.shape[1])
    known, left, kept = np.sort(codes), np.arange(len(leads)), []
    while len(left):
        kept.append(left[0])
        rest = codes[left[1:]] - codes[left[0]]
        left = left[1:][known[np.searchsorted(known, rest).clip(max=len(known) - 1)] != rest]
    return leads[kept]
