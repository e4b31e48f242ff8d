"""A projected Newton method, for a loss whose parameters have bounds.

Each step minimises a quadratic model of the loss within the bounds. For a convex MaxEnt loss the
model's curvature is the Hessian itself. Otherwise it is a guide that the latest steps correct, as
in L-BFGS (Byrd, Nocedal & Schnabel 1994). Damping keeps steps short where the model is poor, and
leaves alone the directions in which the loss is flat.
"""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from wugsmith.progress import progress

Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]

# Damping is a multiple of each parameter's scale. The least is just above rounding error.
_FIRST_DAMPING, _LEAST_DAMPING = 1e-4, 1e-13
# The relative rounding error of a loss, generously.
_NOISE = 1e-13
# How many steps correct the guide, and how often the guide is computed anew.
_MEMORY, _REFRESH = 60, 8
# With very many variables, corrections cost more and help less.
_LARGE, _LARGE_MEMORY, _LARGE_REFRESH = 500, 10, 4
# A step must gain this share of what the slope promises (Armijo 1966), or it is cut.
_ENOUGH, _CUT, _MOST_CUTS = 1e-4, 0.3, 30
# After so many steps whose gains are lost in rounding, there is no more to gain.
_PATIENCE = 8


class Bounds(NamedTuple):
    """The least and the greatest value of each parameter."""

    low: np.ndarray
    high: np.ndarray


class Matrix(Protocol):
    """A symmetric matrix, in whatever form makes these three quick."""

    def plus(self, diagonal: np.ndarray) -> "Matrix":
        """With more on its diagonal."""

    def times(self, vectors: np.ndarray) -> np.ndarray:
        """Its product with a vector, or with columns."""

    def solve(self, is_free: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        """The inverse of `times`, among the free parameters alone."""


@dataclass(frozen=True)
class Curvature:
    """A `Matrix` that is written out in full."""

    dense: np.ndarray

    def plus(self, diagonal: np.ndarray) -> "Curvature":
        """With more on its diagonal."""
        return Curvature(self.dense + np.diag(diagonal))

    def times(self, vectors: np.ndarray) -> np.ndarray:
        """Its product with a vector, or with columns."""
        return self.dense @ vectors

    def solve(self, is_free: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        """The inverse of `times`, among the free parameters alone."""
        [free], solved = np.nonzero(is_free), np.zeros_like(vectors)
        solved[free] = np.linalg.solve(self.dense[np.ix_(free, free)], vectors[free])
        return solved


class _Corrected:
    """A curvature after BFGS updates, which in all subtract a matrix of low rank."""

    def __init__(self, guide: Matrix, history: Sequence[tuple[np.ndarray, np.ndarray]]) -> None:
        steps, changes = np.transpose(history, (1, 2, 0))
        pushed, products = guide.times(steps), steps.T @ changes
        lower = np.tril(products, -1)
        self.guide, self.basis = guide, np.hstack([pushed, changes])
        self.middle = np.block(
            [[steps.T @ pushed, lower], [lower.T, -np.diag(products.diagonal())]]
        )

    def times(self, vector: np.ndarray) -> np.ndarray:
        correction = self.basis @ np.linalg.solve(self.middle, self.basis.T @ vector)
        return self.guide.times(vector) - correction

    def solve(self, is_free: np.ndarray, vector: np.ndarray) -> np.ndarray:
        """By the Woodbury identity."""
        plain, basis = self.guide.solve(is_free, vector), self.guide.solve(is_free, self.basis)
        return plain + basis @ np.linalg.solve(self.middle - self.basis.T @ basis, basis.T @ vector)


def best_step(
    model: Matrix | _Corrected, gradient: np.ndarray, room: Bounds
) -> tuple[np.ndarray, float]:
    """The step within `room` that minimises a quadratic model, and what it is expected to gain.

    Parameters are held at a bound when they reach it, and let go if the slope then points inward.
    """
    step, slope = np.zeros_like(gradient), gradient
    is_free = ~(((room.low == 0) & (slope > 0)) | ((room.high == 0) & (slope < 0)))
    for _ in range(100 + 4 * min(len(step), 100)):
        move = -model.solve(is_free, slope)
        bound = np.where(move < 0, room.low, room.high)
        would_cross = np.abs(move) > np.abs(bound - step)
        reach = np.divide(bound - step, move, out=np.full(len(step), np.inf), where=would_cross)
        fraction = min(reach.min(), 1)
        is_blocked = reach <= fraction
        step = np.where(is_blocked, bound, step + fraction * move)
        is_free &= ~is_blocked
        slope = gradient + model.times(step)
        if fraction < 1:
            continue
        pull = np.where(step <= room.low, -slope, slope) * ~is_free * (room.low < room.high)
        if pull.max() <= _NOISE * np.abs(gradient).max():
            break
        is_free[pull.argmax()] = True
    return step, float(-step @ (gradient + slope) / 2)


@dataclass(frozen=True)
class Problem:
    """A loss to minimise.

    Attributes:
        loss: Gives the loss and its gradient.
        curvature: Gives the Hessian if the loss `is_convex`, and else a positive guide to it.
        scale: For each parameter, about the most curvature that it could have.
        size: About the sum of the sizes of the loss's terms, which sets its rounding error.
        is_positive: Which parameters must stay above 0, where the loss is infinite.
    """

    loss: Loss
    curvature: Callable[[np.ndarray], Matrix]
    bounds: Bounds
    scale: np.ndarray
    size: float
    is_convex: bool
    is_positive: np.ndarray | bool = False

    def moved(self, x: np.ndarray, step: np.ndarray) -> np.ndarray:
        """The point after a step. What must stay positive is divided, and never gets to 0."""
        ratio = np.divide(step, x, out=np.zeros_like(x), where=self.is_positive)
        shrunk = x / (1 - ratio.clip(max=0))
        return np.where(ratio < 0, shrunk, x + step).clip(*self.bounds)


class Optimum(NamedTuple):
    """Where a descent ended."""

    x: np.ndarray
    loss: float
    converged: bool


def minimise(problem: Problem, start: np.ndarray, tolerance: float, steps: int) -> Optimum:
    """Descend until a step is expected to gain less than `tolerance`, for at most `steps`."""
    low, high = problem.bounds
    x, damping, stalled = start.clip(low, high), _FIRST_DAMPING, 0
    loss, gradient = problem.loss(x)
    is_large = len(x) > _LARGE
    memory = 0 if problem.is_convex else _LARGE_MEMORY if is_large else _MEMORY
    refresh = _LARGE_REFRESH if is_large else _REFRESH
    history: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=memory)
    for number in progress(range(steps + 1), total=np.inf):
        # The first steps are long, and change the curvature most.
        if problem.is_convex or number < 3 or number % refresh == 0:
            guide = problem.curvature(x)
        room = Bounds(low - x, high - x)
        step, gain = _propose(guide.plus(damping * problem.scale), history, gradient, room)
        while gain < tolerance and damping > _LEAST_DAMPING:
            damping = max(damping / 1000, _LEAST_DAMPING)
            step, gain = _propose(guide.plus(damping * problem.scale), history, gradient, room)
        noise = _NOISE * (problem.size + abs(loss))
        stalled = stalled + 1 if gain < noise else 0
        if gain < tolerance or stalled > _PATIENCE:
            # Newton's last step is free, and doubles the number of right digits.
            return Optimum((x + step).clip(low, high) if problem.is_convex else x, loss, True)
        if number == steps:
            break

        for fraction in _CUT ** np.arange(_MOST_CUTS):
            tried = problem.moved(x, fraction * step)
            tried_loss, tried_gradient = problem.loss(tried)
            if tried_loss <= loss + _ENOUGH * fraction * (gradient @ step) + noise:
                break
        else:
            break
        damping = max(damping / 10, _LEAST_DAMPING) if fraction == 1 else min(damping / fraction, 1)
        moved, change = tried - x, tried_gradient - gradient
        if (bend := moved @ change) > 1e-6 * abs(moved @ gradient):
            history.append((moved / np.sqrt(bend), change / np.sqrt(bend)))
        x, loss, gradient = tried, tried_loss, tried_gradient
    return Optimum(x, loss, False)


def _propose(
    guide: Matrix, history: deque, gradient: np.ndarray, room: Bounds
) -> tuple[np.ndarray, float]:
    """A step downhill. Corrections that rounding has spoilt are forgotten."""
    if history:
        try:
            step, gain = best_step(_Corrected(guide, history), gradient, room)
            if 0 < gain < -(gradient @ step):
                return step, gain
        except np.linalg.LinAlgError:
            pass
        history.clear()
    return best_step(guide, gradient, room)
