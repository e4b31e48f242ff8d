"""Finding the weights, and how well the data determine them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy.optimize import Bounds, OptimizeResult, minimize

from wugsmith.errors import InputError
from wugsmith.progress import progress
from wugsmith.stochastic.grammar.effects import Effects, check_names
from wugsmith.stochastic.grammar.objective import Objective

MAX_WEIGHT = 100.0
RESTARTS = 3

# Curvature per observation below which a direction counts as flat.
_FLAT = 1e-7
# For differences of the gradient. Their errors, of rounding and of truncation, stay below _FLAT.
_STEP = 1e-7
# A weak prior on the scales of random effects, which few speakers would leave at the mercy of one.
_SCALE_SIGMA = 2.5

PerWeight: TypeAlias = float | Mapping[str, float] | pd.Series
Function = Callable[[np.ndarray], tuple[float, np.ndarray]]


class FitWarning(UserWarning):
    """A fit did not converge, or its weights are not identifiable."""


@dataclass(frozen=True)
class Prior:
    """Independent normal priors on the parameters. A precision of 0 is no prior.

    The density of a random effect's deviation is also proportional to it. That keeps it from 0,
    where the likelihood is always level and a descent would stall.
    """

    mean: np.ndarray
    precision: np.ndarray
    deviations: np.ndarray

    @classmethod
    def of(cls, effects: Effects, mu: PerWeight, sigma: PerWeight | None) -> "Prior":
        mean, sd = np.zeros(effects.size), np.full(effects.size, np.inf)
        for values, given, reach in [(mean, mu, effects.names), (sd, sigma, effects.fixed)]:
            if isinstance(given, Mapping | pd.Series):
                check_names(given.keys(), effects.fixed)
                values[[effects.fixed.index(name) for name, _ in given.items()]] = [
                    value for _, value in given.items()
                ]
            elif given is not None:
                values[: len(reach)] = given
        if not np.isfinite(mean).all() or not (sd > 0).all():
            raise InputError("a prior needs a finite mu, and a sigma above 0")
        if (mean[np.isinf(sd)] != 0).any():
            raise InputError("mu has no effect without sigma; give both")
        for place in effects.scale_slices.values():
            sd[place] = _SCALE_SIGMA
        return cls(mean, sd**-2.0, effects.deviations)

    def added_to(self, objective: Function) -> Function:
        def penalised(x: np.ndarray) -> tuple[float, np.ndarray]:
            loss, gradient = objective(x)
            offset = x[: len(self.mean)] - self.mean
            gradient[: len(offset)] += self.precision * offset
            gradient[self.deviations] -= 1 / x[self.deviations]
            return loss + self.precision @ offset**2 / 2 - np.log(
                x[self.deviations]
            ).sum(), gradient

        return penalised

    def curvature(self, x: np.ndarray) -> np.ndarray:
        diagonal = self.precision.copy()
        diagonal[self.deviations] += x[self.deviations] ** -2.0
        return np.diag(diagonal)


def descend(
    function: Function, start: np.ndarray, bounds: Bounds, nobs: float, steps: int, rough: bool
) -> OptimizeResult:
    """L-BFGS-B on the loss per observation. `success` is judged by the gradient."""

    def mean(x: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = function(x)
        return loss / nobs, gradient / nobs

    # Once it has freed a block this large, glibc keeps each step's arrays for the next step.
    np.empty(30_000_000, np.uint8)
    x = start.clip(bounds.lb, bounds.ub)
    for ftol in [1e-7, 1e-10] if rough else [1e-14]:
        options = {"maxiter": steps, "maxfun": 3 * steps, "maxcor": 25, "ftol": ftol, "gtol": 1e-9}
        with progress() as bar:
            result = minimize(
                mean,
                x,
                jac=True,
                method="L-BFGS-B",
                bounds=bounds,
                options=options,
                callback=lambda _: bar.update(),
            )
        x = result.x
        slope = (x - result.jac).clip(bounds.lb, bounds.ub) - x
        result.success = bool(np.abs(slope).max() < (1e-3 if rough else 1e-5))
        if result.success:
            break
    return result


def bounds_of(objective: Objective, is_signed: np.ndarray) -> Bounds:
    effects = objective.effects
    low, high = objective.lower_bounds(), np.full(objective.size, np.inf)
    low[: len(is_signed)], high[: len(is_signed)] = -MAX_WEIGHT * is_signed, MAX_WEIGHT
    low[effects.deviations] = 0.01
    if effects.fits_lapse:
        low[effects.size - 1], high[effects.size - 1] = -np.log(10 * objective.nobs + 10), 0
    return Bounds(low + 0.0, high)


def fixed_effects(
    objective: Objective, prior: Prior, bounds: Bounds, restarts: int | None, steps: int, seed: int
) -> OptimizeResult:
    """The best of several descents, where there may be more than one optimum."""
    effects, rng = objective.effects, np.random.default_rng(seed)
    is_convex, k = objective.likelihood.is_convex, len(effects.names)
    starts = np.tile(
        prior.mean, (1 + (RESTARTS * (not is_convex) if restarts is None else restarts), 1)
    )
    starts[0, :k] += not is_convex
    starts[1:, :k] += rng.uniform(0, 4, starts[1:, :k].shape) - 2 * (bounds.lb[:k] < 0)
    if effects.fits_lapse:
        starts[:, -1] = -4
    function = prior.added_to(objective)
    rough = len(starts) > 1
    results = [descend(function, x, bounds, objective.nobs, steps, rough) for x in starts]
    best = min(results, key=lambda result: result.fun)
    return descend(function, best.x, bounds, objective.nobs, steps, False) if rough else best


def with_unit_scales(effects: Effects, fixed: np.ndarray) -> np.ndarray:
    """Where a fit with random effects starts, given the parameters of one without."""
    theta = np.insert(fixed, [len(effects.fixed)] * (effects.size - len(fixed)), 0)
    theta[effects.deviations] = 1
    return theta


def curvature(objective: Objective, x: np.ndarray) -> np.ndarray:
    """The Hessian for the parameters, from differences of the exact gradient.

    The groups' own variables are profiled out. Those of the largest grouping do not interact,
    so one difference serves all of its groups.
    """

    slope = objective(x)[1]

    def change(direction: np.ndarray) -> np.ndarray:
        step = np.zeros_like(x)
        step[direction] = _STEP
        return (objective(x + step)[1] - slope) / _STEP

    places, size = np.arange(len(x)), objective.effects.size
    own = np.empty((0, 0), dtype=int)
    if objective.slices:
        column = max(objective.slices, key=lambda column: len(places[objective.slices[column]]))
        own = places[objective.slices[column]].reshape(len(objective.levels[column]), -1)
    shared = np.setdiff1d(places, own)
    rows = np.array([change(place) for place in progress(shared, "parameter")])
    hessian = rows[:, shared]
    if own.size:
        blocks = np.stack([change(places)[own] for places in own.T], axis=1)
        cross = rows[:, own].transpose(1, 2, 0)
        hessian = hessian - np.einsum("gia,gib->ab", cross, np.linalg.solve(blocks, cross))
        side = hessian[size:, :size]
        hessian = hessian[:size, :size] - side.T @ np.linalg.solve(hessian[size:, size:], side)
    return (hessian + hessian.T) / 2


def flat_parameters(hessian: np.ndarray, nobs: float) -> np.ndarray:
    """Which parameters can change, alone or together, at no cost in likelihood."""
    values, vectors = np.linalg.eigh(hessian)
    return (vectors[:, np.abs(values) < _FLAT * nobs] ** 2).sum(axis=1) > 1e-4


def covariance(hessian: np.ndarray, is_at_bound: np.ndarray, nobs: float) -> np.ndarray:
    """The inverse curvature. Variances are infinite in flat directions.

    Where the optimum is one only thanks to a bound, the parameters at their bounds get NaN.
    """
    is_saddle = np.linalg.eigvalsh(hessian)[0] < -_FLAT * nobs
    free = np.flatnonzero(~(is_at_bound & is_saddle))
    part = hessian[np.ix_(free, free)]
    values, vectors = np.linalg.eigh(part)
    is_firm = values >= _FLAT * nobs
    result = np.full_like(hessian, np.nan)
    result[np.ix_(free, free)] = (vectors[:, is_firm] / values[is_firm]) @ vectors[:, is_firm].T
    loose = free[(vectors[:, ~is_firm] ** 2).sum(axis=1) > 1e-4]
    result[loose, loose] = np.inf
    return result
