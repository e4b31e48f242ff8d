"""One grammar in a forced-choice experiment, where each item offers a few forms."""

import numpy as np
import pandas as pd
from scipy import sparse

from wugsmith.stochastic.grammar.engine.graph import scatter
from wugsmith.stochastic.grammar.engine.reach import Focus
from wugsmith.stochastic.grammar.fit import Fit
from wugsmith.stochastic.grammar.fitting.effects import Effects, spanning
from wugsmith.stochastic.grammar.fitting.likelihood import Evaluation, Likelihood
from wugsmith.stochastic.grammar.fitting.optimiser import Bounds, Curvature, Problem, minimise

# A refit has a weak normal prior about the given weights, which keeps it finite.
_PRIOR_SIGMA = 10.0
# A refit ends when a step would gain less than this many nats, or after so many steps.
_GAIN, _STEPS = 2e-3, 200
_TOLERANCE = 1e-3  # The share of a form's probability that a working set may miss.
_ENTRIES_AT_ONCE = 1_000_000
_DIFFERENCE = 1e-4
_FLAT = 1e-6  # A direction with less information than this, for each response, is not estimated.
_NEVER = -700.0


class ForcedChoice:
    """The probabilities of the offered forms, rescaled within each item, with some guessing.

    Attributes:
        theta: The given weights, and the slopes of any covariates.
    """

    def __init__(self, fit: Fit, offered: pd.DataFrame, lapse: float) -> None:
        """`offered` has a row for each form, under its item's number, in order."""
        self._fit, self._offered, self._lapse = fit, offered, lapse
        self._chain = fit.chain.under(fit.chain.rule.rough())
        covariates, categories = fit.effects.covariates, fit.effects.categories
        self._effects = Effects(fit.chain.names, covariates, {}, False, categories=categories)
        self._contexts = self._effects.contexts(offered, {})
        self._item = offered.index.to_numpy()
        self._first = np.flatnonzero(np.diff(self._item, prepend=-1))
        self._guess = lapse / np.bincount(self._item)[self._item, None]
        self.theta = fit.params.to_numpy()
        self._units = self._effects.units(self._chain.units(), self._contexts)
        self._focus_on(self.theta)

    def _focus_on(self, theta: np.ndarray) -> None:
        focus = Focus(spanning(self._weights(theta)), _TOLERANCE)
        of_row = self._contexts.of_row
        self._likelihood = Likelihood(self._chain, self._offered, of_row, False, focus)
        self._to_cells: sparse.csc_array = scatter(
            self._likelihood.cell, len(self._likelihood.context)
        )

    def _weights(self, theta: np.ndarray) -> np.ndarray:
        return self._effects.weights(theta, self._contexts, {})

    def _shares(self, evaluation: Evaluation) -> np.ndarray:
        logs = evaluation.values[self._likelihood.cell].clip(_NEVER)
        return np.exp(logs - np.logaddexp.reduceat(logs, self._first)[self._item])

    def _chances(self, weights: np.ndarray) -> np.ndarray:
        """From weights (constraints, contexts, batch) to probabilities (forms, batch)."""
        count = 1 + weights.shape[2] * self._likelihood.size // _ENTRIES_AT_ONCE
        parts = np.array_split(weights, min(count, weights.shape[2]), axis=2)
        shares = np.hstack([self._shares(self._likelihood(part)) for part in parts])
        return (1 - self._lapse) * shares + self._guess

    def chances(self, theta: np.ndarray) -> np.ndarray:
        """Each form's probability."""
        return self._chances(self._weights(theta))[:, 0]

    def speakers_chances(self, shifts: np.ndarray) -> np.ndarray:
        """Shape (forms, speakers), if each adds a column of `shifts` to the given weights."""
        return self._chances(self._weights(self.theta) + shifts[:, None])

    def information(self, theta: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """Fisher's, for as many responses to each item as in `counts`."""
        steps = _DIFFERENCE / self._units
        moved = np.concatenate([self._weights(own) for own in theta + np.diag(steps)], axis=2)
        chances = self.chances(theta)
        slopes = (self._chances(moved) - chances[:, None]) / steps
        trials = np.add.reduceat(counts, self._first)[self._item]
        return (slopes.T * trials / chances) @ slopes

    def estimable(self, theta: np.ndarray, counts: np.ndarray) -> int:
        """How many parameters the items with responses can tell anything about."""
        information = self.information(theta, counts) / np.outer(self._units, self._units)
        return int((np.linalg.eigvalsh(information) > _FLAT * counts.sum()).sum())

    def settle(self, counts: np.ndarray) -> np.ndarray:
        """The best weights for some counts, which may lie far from the given ones."""
        theta = self.refit(counts, self.theta)
        if not self._likelihood.is_exact:
            self._focus_on(theta)
            theta = self.refit(counts, theta)
        return theta

    def refit(
        self, counts: np.ndarray, start: np.ndarray, information: np.ndarray | None = None
    ) -> np.ndarray:
        """The best weights for some counts. A fixed `information` saves working it out."""
        precision = (self._units / _PRIOR_SIGMA) ** 2

        def loss(theta: np.ndarray) -> tuple[float, np.ndarray]:
            evaluation = self._likelihood(self._weights(theta))
            shares = self._shares(evaluation)
            chances = (1 - self._lapse) * shares + self._guess
            meant = counts[:, None] * (1 - self._lapse) * shares / chances
            demand = shares * np.add.reduceat(meant, self._first)[self._item] - meant
            to_weights, _ = evaluation.gradient(self._to_cells @ demand)
            pull = precision * (theta - self.theta)
            value = pull @ (theta - self.theta) / 2 - counts @ np.log(chances[:, 0])
            return value, pull + self._effects.fixed_gradient(to_weights, self._contexts)

        def curvature(theta: np.ndarray) -> Curvature:
            known = self.information(theta, counts) if information is None else information
            return Curvature(known).plus(precision)

        low, weights = np.full(len(start), -np.inf), slice(len(self._chain.names))
        if not (self._fit.statistics.negative or (self.theta[weights] < 0).any()):
            low[weights] = 0
        bounds, size = Bounds(low, np.full(len(start), np.inf)), counts.sum()
        problem = Problem(loss, curvature, bounds, self._units**2 * size, size, is_convex=False)
        return minimise(problem, start, _GAIN, _STEPS).x
