"""How well the data determine the parameters."""

import numpy as np
from scipy.linalg import null_space

from wugsmith.progress import progress
from wugsmith.stochastic.grammar.fitting.objective import Objective, Slope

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

    The groups' own variables are profiled out. Those of one grouping do not interact, so one
    difference serves all of its groups.
    """
    if objective.is_convex:
        return objective.information(x).dense
    differences, size = _Differences(objective, x), objective.effects.size
    rows = np.array([differences.of_parameter(p) for p in progress(range(size), "parameter")])
    matrix = rows[:, :size]
    if objective.slices:
        places = differences.places
        *others, largest = sorted(places, key=lambda column: places[column].size)
        shared = np.concatenate([np.arange(size), *(places[column].ravel() for column in others)])
        rows = np.vstack([rows, *map(differences.of_grouping, others)])
        rows[size:, :size] = rows[:size, shared[size:]].T
        own = places[largest]
        blocks = np.stack([differences.of_parameter(same)[own] for same in own.T], axis=1)
        cross = rows[:, own].transpose(1, 2, 0)
        solved = np.linalg.solve(blocks, cross)
        matrix = rows[:, shared] - np.tensordot(cross, solved, axes=([0, 1], [0, 1]))
        side = matrix[size:, :size]
        matrix = matrix[:size, :size] - side.T @ np.linalg.solve(matrix[size:, size:], side)
    return (matrix + matrix.T) / 2


class _Differences:
    """Rows of the Hessian, as changes of the gradient.

    Attributes:
        places: For each grouping, where its variables are: (groups, variables).
    """

    def __init__(self, objective: Objective, x: np.ndarray) -> None:
        self._objective, self._x, self._slope = objective, x, objective.slope(x)
        self._steps = _STEP / objective.units()
        self.places = {
            column: np.arange(len(x))[own].reshape(len(objective.levels[column]), -1)
            for column, own in objective.slices.items()
        }

    def of_parameter(self, place: int | np.ndarray) -> np.ndarray:
        """One row; or the sum of those of one variable in all groups."""
        change = self._moved(place).gradient - self._slope.gradient
        return change / self._steps[place].max()

    def of_grouping(self, column: str) -> np.ndarray:
        """The rows of all of a grouping's variables, with 0 in the parameters' columns."""
        objective, own = self._objective, self.places[column]
        rows, groups = np.zeros((*own.shape, len(self._x))), objective.contexts.groups
        for variable, same in enumerate(own.T):
            moved = self._moved(same)
            change = moved.gradient - self._slope.gradient
            rows[np.arange(len(own))[:, None], variable, own] = change[own]
            # A context has one group of each grouping, so its share is that pair's alone.
            for other in self.places.keys() - {column}:
                before, after = (
                    objective.by_context(self._x, at, other) for at in (self._slope, moved)
                )
                targets = self.places[other][groups[other]]
                np.add.at(rows[:, variable], (groups[column][:, None], targets), after - before)
        return rows.reshape(own.size, -1) / _STEP

    def _moved(self, place: int | np.ndarray) -> Slope:
        moved = self._x.copy()
        moved[place] += self._steps[place]
        return self._objective.slope(moved)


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
