"""What a fit minimises: minus the log-likelihood, or with random effects a bound on it.

Each group gets a normal approximation to the posterior of its effect, fitted along with the
parameters (Ormerod & Wand 2012). This needs only first derivatives, and allows crossed groupings.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtri, gammaln, logsumexp

from wugsmith.errors import InputError, quote
from wugsmith.stochastic.grammar.engine.chain import Chain
from wugsmith.stochastic.grammar.engine.graph import scatter
from wugsmith.stochastic.grammar.engine.reach import Focus
from wugsmith.stochastic.grammar.fitting.arrow import Arrow, Shaft, add_grouping, by_group
from wugsmith.stochastic.grammar.fitting.effects import (
    Contexts,
    Effects,
    Groups,
    lower,
    normal_points,
    spanning,
    triangular,
)
from wugsmith.stochastic.grammar.fitting.likelihood import Likelihood
from wugsmith.stochastic.grammar.fitting.optimiser import Bounds, Curvature, Problem
from wugsmith.stochastic.grammar.fitting.priors import Prior
from wugsmith.stochastic.grammar.fitting.tables import counts

_IMPORTANCE_DRAWS = 512
# Proposals wider than the posterior keep the importance weights bounded.
_WIDENING = 1.25
# Where the prior is Student's t, a proposal needs tails about as heavy.
_PROPOSAL_DEGREES = 4
_BATCH_ENTRIES = 250_000
_GUIDING_ENTRIES = 20_000_000
# A fit takes its draws a few at a time once they need more numbers than this. With 120 speakers
# and 30 stems that halves its time, as the arrays stay in the processor's cache.
_FITTING_ENTRIES, _LEAST_DRAWS = 700_000, 4


class Doubt(NamedTuple):
    """What a fit leaves uncertain, for predictions to integrate over.

    Attributes:
        spread: A square root of the covariance of the weights.
        degrees: For each grouping, the degrees of freedom of a new group's effects. Their
            variance is only estimated, so they follow Student's t, and not a normal.
    """

    spread: np.ndarray
    degrees: Mapping[str, int]


class Slope(NamedTuple):
    """The loss at a point, and its gradient.

    Attributes:
        to_terms: For each grouping, the gradient for its effects: (contexts, terms, draws).
    """

    loss: float
    gradient: np.ndarray
    to_terms: dict[str, np.ndarray]


class Objective:
    """A function of one vector: the parameters, then each group's mean and spread."""

    def __init__(self, chain: Chain, effects: Effects, table: pd.DataFrame, focus: Focus) -> None:
        self.chain, self.effects, self.table = chain, effects, table
        coded = {column: pd.factorize(table[column].astype(str)) for column in effects.random}
        self.levels = {column: list(levels) for column, (_, levels) in coded.items()}
        self.contexts = effects.contexts(table, {c: codes for c, (codes, _) in coded.items()})
        has_lapse = bool(effects.given_lapse)
        self.likelihood = Likelihood(chain, table, self.contexts.of_row, has_lapse, focus)
        self.is_convex = self.likelihood.is_convex and not effects.random
        self.counts = np.bincount(self.likelihood.cell, counts(table))
        self.nobs = float(self.counts.sum())
        terms = [len(terms) for terms in effects.random.values()]
        points = max(16, 1 << (2 * sum(terms) + 3).bit_length())
        self._draws = points if terms else 1
        self._noise = split_points(effects, points)
        self.slices, self.size = {}, effects.size
        for column, d in zip(effects.random, terms, strict=True):
            start, self.size = self.size, self.size + len(self.levels[column]) * d * (d + 3) // 2
            self.slices[column] = slice(start, self.size)
        self._to_groups = {
            column: scatter(self.contexts.groups[column], len(levels))
            for column, levels in self.levels.items()
        }

    def check_possible(self) -> None:
        lost = self.table[~self.likelihood.is_possible[self.likelihood.cell]]
        if len(lost):
            pairs = list(dict.fromkeys(zip(lost["input"], lost["form"], strict=True)))
            shown = ", ".join(f"{quote(form)} from {quote(word)}" for word, form in pairs[:5])
            more = f", and {len(pairs) - 5} more" if len(pairs) > 5 else ""
            raise InputError(f"GEN cannot produce {shown}{more}")

    def neglected(self) -> float:
        """About how much the sums leave out, in nats per response."""
        missed = self.likelihood.missed.clip(max=1 - 1e-9)
        return float(-np.log1p(-missed) @ counts(self.table) / self.nobs) + 0.0

    def units(self) -> np.ndarray:
        """For each variable, about how much harmony changes when it does by 1."""
        units = self.effects.units(self.chain.units(), self.contexts)
        return np.concatenate([units, np.ones(self.size - len(units))])

    def typical_weights(self, x: np.ndarray) -> np.ndarray:
        """A few vectors of weights that stand for those of all contexts."""
        z = {column: of.draws(self._noise[column]) for column, of in self.groups(x).items()}
        return spanning(self.effects.weights(x, self.contexts, z))

    def problem(self, bounds: Bounds, prior: Prior) -> Problem:
        """This loss with a prior's, for the optimiser."""

        def loss(x: np.ndarray) -> tuple[float, np.ndarray]:
            (own, gradient), (penalty, pull) = self(x), prior.penalty(x)
            return own + penalty, gradient + pull

        def curvature(x: np.ndarray) -> Curvature | Arrow:
            return self.information(x).plus(prior.curvature(x))

        scale = self.units() ** 2
        scale[: self.effects.size] *= self.nobs
        return Problem(loss, curvature, bounds, scale, self.nobs, self.is_convex, self._is_width())

    def information(self, x: np.ndarray) -> Curvature | Arrow:
        """The curvature if nothing were hidden. For a convex loss, that is its Hessian."""
        effects, groups, lapse = self.effects, self.groups(x), self.effects.lapse(x)
        z = {column: of.draws(self._noise[column]) for column, of in groups.items()}
        # It is only a guide, so where it is costly each group's mean stands for its draws.
        if self.likelihood.size * self._draws * len(effects.names) > _GUIDING_ENTRIES:
            z = {column: of.mean[:, :, None] for column, of in groups.items()}
        evaluation = self.likelihood(effects.weights(x, self.contexts, z), lapse)
        shares = np.ones_like(evaluation.values) / evaluation.values.shape[1]
        by_context = evaluation.information(self.counts[:, None] * shares)
        dense, k = np.zeros((effects.size, effects.size)), len(effects.fixed)
        dense[:k, :k] = effects.fixed_information(by_context, self.contexts)
        if effects.fits_lapse:
            dense[-1, -1] = self.nobs * lapse * (1 - lapse)
        shafts, largest = [], max(self.levels.values(), key=len, default=None)
        for column, of in groups.items():
            summed = by_group(effects, column, by_context, self.contexts, self._to_groups[column])
            scale, is_coupled = effects.scale(x, column), self.levels[column] is largest
            blocks = add_grouping(dense, effects, column, scale, of, summed, is_coupled)
            shafts.append(Shaft(self.slices[column], *blocks))
        return Arrow(dense, shafts) if shafts else Curvature(dense)

    def pack(self, theta: np.ndarray, groups: Mapping[str, Groups]) -> np.ndarray:
        blocks = (
            np.hstack([of.mean, of.spread[:, *lower(of.mean.shape[1])]]).ravel()
            for of in map(groups.__getitem__, self.slices)
        )
        return np.concatenate([theta, *blocks])

    def groups(self, x: np.ndarray) -> dict[str, Groups]:
        found = {}
        for column, levels in self.levels.items():
            d = len(self.effects.random[column])
            block = x[self.slices[column]].reshape(len(levels), -1)
            found[column] = Groups(levels, block[:, :d], triangular(block[:, d:], d))
        return found

    def unseen(self) -> dict[str, Groups]:
        return {c: Groups.unseen(self.levels[c], len(t)) for c, t in self.effects.random.items()}

    def _is_width(self) -> np.ndarray:
        """Which variables are on the diagonals of spreads, and so must stay positive."""
        return self.pack(np.zeros(self.effects.size), self.unseen()) > 0

    def __call__(self, x: np.ndarray) -> tuple[float, np.ndarray]:
        slope = self.slope(x)
        return slope.loss, slope.gradient

    def slope(self, x: np.ndarray) -> Slope:
        """The loss and its gradient, with the parts that each context adds."""
        effects, groups = self.effects, self.groups(x)
        z = {column: of.draws(self._noise[column]) for column, of in groups.items()}
        loss, gradient, to_terms = self._expected_loss(x, z)
        for column, of in groups.items():
            n, d = of.mean.shape
            to_shifts = self._to_groups[column] @ to_terms[column].reshape(-1, d * self._draws)
            to_shifts = to_shifts.reshape(n, d, -1)
            to_scale = (to_shifts @ z[column].swapaxes(1, 2)).sum(axis=0)
            gradient[effects.scale_slices[column]] = to_scale[effects.scale_entries[column]]
            to_z = effects.scale(x, column).T @ to_shifts
            # The divergence of each group's distribution from the standard normal.
            diagonal = _diagonals(of.spread)
            loss += (np.sum(of.mean**2) + np.sum(of.spread**2) - n * d) / 2 - np.log(diagonal).sum()
            to_spread = to_z @ self._noise[column].T + of.spread - np.eye(d) / diagonal[:, None]
            block = np.hstack([to_z.sum(axis=2) + of.mean, to_spread[:, *lower(d)]])
            gradient[self.slices[column]] = block.ravel()
        return Slope(loss, gradient, to_terms)

    def _expected_loss(self, x: np.ndarray, z: Mapping[str, np.ndarray]) -> Slope:
        """The mean loss over the draws, with the gradient for the weights, slopes and lapse."""
        effects, lapse = self.effects, self.effects.lapse(x)
        loss, gradient = 0.0, np.zeros_like(x)
        to_terms: dict[str, list[np.ndarray]] = {column: [] for column in z}
        step = max(_LEAST_DRAWS, _FITTING_ENTRIES // self.likelihood.size)
        for start in range(0, self._draws, step):
            some = {column: of[:, :, start : start + step] for column, of in z.items()}
            values, backward, _ = self.likelihood(effects.weights(x, self.contexts, some), lapse)
            seeds = np.broadcast_to(-self.counts[:, None] / self._draws, values.shape)
            loss += float(np.vdot(seeds, values))
            to_weights, to_lapse = backward(seeds)
            gradient[: len(effects.fixed)] += effects.fixed_gradient(to_weights, self.contexts)
            if effects.fits_lapse:
                gradient[effects.size - 1] += to_lapse * lapse * (1 - lapse)
            for column, parts in to_terms.items():
                parts.append(np.tensordot(effects.loadings[column].T, to_weights, 1).swapaxes(0, 1))
        return Slope(loss, gradient, {c: np.concatenate(of, axis=2) for c, of in to_terms.items()})

    def by_context(self, x: np.ndarray, slope: Slope, column: str) -> np.ndarray:
        """Each context's part of the gradient for its group's variables: (contexts, variables)."""
        to_z = self.effects.scale(x, column).T @ slope.to_terms[column]
        to_spread = to_z @ self._noise[column].T
        return np.hstack([to_z.sum(axis=2), to_spread[:, *lower(to_z.shape[1])]])

    def integrate(
        self, theta: np.ndarray, groups: Mapping[str, Groups], doubt: Doubt | None = None
    ) -> pd.Series:
        """The log-likelihood of each group of the first grouping, by importance sampling.

        Any other grouping's effects are drawn from the distributions given.
        """
        first, *others = groups
        noise = split_points(self.effects, _IMPORTANCE_DRAWS)
        rng, proposed, errors = np.random.default_rng(0), noise[first], None
        if doubt:
            quantiles = (rng.permutation(_IMPORTANCE_DRAWS) + 0.5) / _IMPORTANCE_DRAWS
            proposed = proposed * student_stretch(quantiles, _PROPOSAL_DEGREES)
            points = normal_points(len(doubt.spread), _IMPORTANCE_DRAWS)
            errors = doubt.spread @ rng.permutation(points, axis=1)
        z = {first: groups[first].draws(_WIDENING * proposed)}
        for column in others:
            shuffled = [rng.permutation(noise[column], axis=1) for _ in groups[column].levels]
            z[column] = groups[column].draws(np.array(shuffled))
        volume = np.log(_WIDENING * _diagonals(groups[first].spread)).sum(axis=1)
        if doubt:
            ratio = _student(z[first], doubt.degrees[first]) - _student(proposed, _PROPOSAL_DEGREES)
        else:
            ratio = ((proposed**2).sum(axis=0) - (z[first] ** 2).sum(axis=1)) / 2
        values = drawn(self.likelihood, self.effects, theta, self.contexts, z, errors=errors)
        to_groups = scatter(self.contexts.groups[first][self.likelihood.context], len(volume))
        totals = to_groups @ (self.counts[:, None] * values) + ratio + volume[:, None]
        return pd.Series(logsumexp(totals, axis=1, b=1 / _IMPORTANCE_DRAWS), groups[first].levels)


def student_stretch(quantiles: np.ndarray, degrees: int) -> np.ndarray:
    """The factors that make normal points follow Student's t, given a uniform number for each."""
    return np.sqrt(degrees / chdtri(degrees, quantiles))


def _student(points: np.ndarray, degrees: int) -> np.ndarray:
    """The log density of a multivariate t at points (..., terms, draws), less a normal's at 0."""
    terms, squares = points.shape[-2], (points**2).sum(axis=-2)
    power = (degrees + terms) / 2
    height = gammaln(power) - gammaln(degrees / 2) - terms / 2 * np.log(degrees / 2)
    return height - power * np.log1p(squares / degrees)


def _diagonals(matrices: np.ndarray) -> np.ndarray:
    return np.diagonal(matrices, axis1=1, axis2=2)


def split_points(effects: Effects, n: int) -> dict[str, np.ndarray]:
    """Standard normal points (terms, n) for each grouping."""
    ends = np.cumsum([len(terms) for terms in effects.random.values()], dtype=int)
    points = np.split(normal_points(int(ends[-1]), n), ends[:-1]) if len(ends) else []
    return dict(zip(effects.random, points, strict=True))


def drawn(
    likelihood: Likelihood,
    effects: Effects,
    theta: np.ndarray,
    contexts: Contexts,
    z: Mapping[str, np.ndarray],
    temperature: float = 1.0,
    errors: np.ndarray | None = None,
) -> np.ndarray:
    """Log-probabilities (cells, draws), a few draws at a time to bound the memory.

    Any `errors` (constraints, draws) are added to the weights of every context.
    """
    draws = max((of.shape[-1] for of in (*z.values(), errors) if of is not None), default=1)
    step = max(1, _BATCH_ENTRIES // likelihood.size)
    parts = []
    for start in range(0, draws, step):
        some = {column: of[:, :, start : start + step] for column, of in z.items()}
        weights = effects.weights(theta, contexts, some)
        if errors is not None:
            weights = weights + errors[:, None, start : start + step]
        parts.append(likelihood(weights / temperature, effects.lapse(theta)).values)
    return np.hstack(parts)
