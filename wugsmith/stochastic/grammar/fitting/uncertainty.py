"""How well the data determine the parameters."""

import numpy as np
from scipy.linalg import null_space

from wugsmith.progress import progress
from wugsmith.stochastic.grammar.fitting.objective import Objective

# A direction is flat if it has less curvature than this, so that its standard error would be over
# 100 a violation; or less than the error of rounding, which is so much for each observation.
_FLAT = 1e-4
_EXACT_NOISE, _DIFFERENCE_NOISE = 1e-13, 1e-8
# For differences of the gradient, in units of a violation.
_STEP = 1e-6
# A parameter takes part in a direction if its squared share of it is more than this.
_INVOLVED = 1e-4


def hessian(objective: Objective, x: np.ndarray) -> np.ndarray:
    """The Hessian for the parameters: exact if the loss is convex, else by differences.

    The groups' own variables are profiled out. Those of the largest grouping do not interact,
    so one difference serves all of its groups.
    """
    if objective.is_convex:
        return objective.information(x).dense
    slope, steps = objective(x)[1], _STEP / objective.units()

    def change(direction: np.ndarray) -> np.ndarray:
        moved = x.copy()
        moved[direction] += steps[direction]
        return (objective(moved)[1] - slope) / steps[direction].max()

    places, size = np.arange(len(x)), objective.effects.size
    own = np.empty((0, 0), dtype=int)
    if objective.slices:
        column = max(objective.slices, key=lambda column: len(places[objective.slices[column]]))
        own = places[objective.slices[column]].reshape(len(objective.levels[column]), -1)
    shared = np.setdiff1d(places, own)
    rows = np.array([change(place) for place in progress(shared, "parameter")])
    matrix = rows[:, shared]
    if own.size:
        blocks = np.stack([change(places)[own] for places in own.T], axis=1)
        cross = rows[:, own].transpose(1, 2, 0)
        matrix = matrix - np.einsum("gia,gib->ab", cross, np.linalg.solve(blocks, cross))
        side = matrix[size:, :size]
        matrix = matrix[:size, :size] - side.T @ np.linalg.solve(matrix[size:, size:], side)
    return (matrix + matrix.T) / 2


class Uncertainty:
    """The curvature of a log-likelihood at a fit, with its flat directions made exactly flat."""

    def __init__(self, objective: Objective, x: np.ndarray) -> None:
        self._units = objective.units()[: objective.effects.size]
        self._squares = np.outer(self._units, self._units)
        noise = _EXACT_NOISE if objective.is_convex else _DIFFERENCE_NOISE
        self._least = _FLAT * min(objective.nobs, 1) + noise * objective.nobs
        values, vectors = np.linalg.eigh(hessian(objective, x) / self._squares)
        is_flat = np.abs(values) < self._least
        self._matrix = (vectors * np.where(is_flat, 0, values)) @ vectors.T
        self._flat = vectors[:, is_flat]
        # The Hessian, as if any downward curvature were upward.
        self.positive = (vectors * np.abs(values).clip(self._least)) @ vectors.T * self._squares

    def is_flat(self, has_prior: np.ndarray | None = None) -> np.ndarray:
        """Which parameters can change at no cost in likelihood, and in any prior."""
        return (self._loose(has_prior) ** 2).sum(axis=1) > _INVOLVED

    def _loose(self, is_held: np.ndarray | None) -> np.ndarray:
        """The flat directions that leave some parameters as they are."""
        if is_held is None or not is_held.any() or not self._flat.size:
            return self._flat
        _, sizes, directions = np.linalg.svd(self._flat[is_held])
        return self._flat @ directions[(sizes**2 > _INVOLVED).sum() :].T

    def covariance(self, precision: np.ndarray, is_at_bound: np.ndarray) -> np.ndarray:
        """The inverse curvature, with a prior's. Variances are infinite in flat directions.

        Where the optimum is one only thanks to a bound, the parameters at their bounds get NaN.
        """
        total = self._matrix + np.diag(precision / self._units**2)
        is_saddle = np.linalg.eigvalsh(total)[0] < -self._least
        is_held = is_at_bound & is_saddle
        loose = self._loose((precision > 0) | is_held)
        firm = null_space(np.vstack([loose.T, np.eye(len(total))[is_held], np.zeros(len(total))]))
        values, vectors = np.linalg.eigh(firm.T @ total @ firm)
        firm, is_upward = firm @ vectors, values > 0
        result = (firm[:, is_upward] / values[is_upward]) @ firm[:, is_upward].T / self._squares
        result[is_held] = result[:, is_held] = np.nan
        open_directions = np.hstack([loose, firm[:, ~is_upward]])
        [unknown] = np.nonzero((open_directions**2).sum(axis=1) > _INVOLVED)
        result[unknown, unknown] = np.inf
        return result
