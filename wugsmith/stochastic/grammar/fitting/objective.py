"""What a fit minimises: minus the log-likelihood, or with random effects a bound on it.

Each group gets a normal approximation to the posterior of its effect, fitted along with the
parameters (Ormerod & Wand 2012). This needs only first derivatives, and allows crossed groupings.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from wugsmith.errors import InputError, quote
from wugsmith.stochastic.grammar.engine.chain import Chain
from wugsmith.stochastic.grammar.engine.graph import scatter
from wugsmith.stochastic.grammar.engine.reach import Focus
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
_BATCH_ENTRIES = 250_000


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

        def curvature(x: np.ndarray) -> Curvature:
            return self.information(x).plus(prior.curvature(x))

        scale = self.units() ** 2
        scale[: self.effects.size] *= self.nobs
        return Problem(loss, curvature, bounds, scale, self.nobs, self.is_convex)

    def information(self, x: np.ndarray) -> Curvature:
        """The curvature if nothing were hidden. For a convex loss, that is its Hessian."""
        effects, groups, lapse = self.effects, self.groups(x), self.effects.lapse(x)
        z = {column: of.mean[:, :, None] for column, of in groups.items()}
        evaluation = self.likelihood(effects.weights(x, self.contexts, z), lapse)
        by_context = evaluation.information(self.counts[:, None])
        diagonal = np.zeros(self.size)
        if effects.fits_lapse:
            diagonal[effects.size - 1] = self.nobs * lapse * (1 - lapse)
        for column, of in groups.items():
            n, d = of.mean.shape
            loadings, scale = effects.loadings[column], effects.scale(x, column)
            about_terms = (loadings.T @ by_context @ loadings).reshape(-1, d * d)
            about_terms = (self._to_groups[column] @ about_terms).reshape(n, d, d)
            squares = of.mean**2 + (of.spread**2).sum(axis=2)
            about_scale = _diagonals(about_terms).T @ squares
            diagonal[effects.scale_slices[column]] = about_scale[effects.scale_entries[column]]
            about_mean = 1 + _diagonals(scale.T @ about_terms @ scale)
            about_spread = about_mean[:, :, None] + np.eye(d) / _diagonals(of.spread)[:, None] ** 2
            own = np.hstack([about_mean, about_spread[:, *lower(d)]])
            diagonal[self.slices[column]] = own.ravel()
        dense, k = np.diag(diagonal[: effects.size]), len(effects.fixed)
        dense[:k, :k] = effects.fixed_information(by_context, self.contexts)
        return Curvature(dense, diagonal[effects.size :])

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

    def lower_bounds(self) -> np.ndarray:
        """Spreads must stay positive on their diagonals."""
        is_diagonal = self.pack(np.zeros(self.effects.size), self.unseen()) > 0
        return np.where(is_diagonal, 1e-4, -np.inf)

    def __call__(self, x: np.ndarray) -> tuple[float, np.ndarray]:
        effects, groups, gradient = self.effects, self.groups(x), np.zeros_like(x)
        z = {column: of.draws(self._noise[column]) for column, of in groups.items()}
        lapse = effects.lapse(x)
        values, backward, _ = self.likelihood(effects.weights(x, self.contexts, z), lapse)
        seeds = np.broadcast_to(-self.counts[:, None] / values.shape[1], values.shape)
        loss = float(np.vdot(seeds, values))
        to_weights, to_lapse = backward(seeds)
        gradient[: len(effects.fixed)] = effects.fixed_gradient(to_weights, self.contexts)
        if effects.fits_lapse:
            gradient[effects.size - 1] = to_lapse * lapse * (1 - lapse)
        for column, of in groups.items():
            n, d = of.mean.shape
            to_terms = effects.loadings[column].T @ to_weights.swapaxes(0, 1)
            to_shifts = self._to_groups[column] @ to_terms.reshape(len(to_terms), -1)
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
        return loss, gradient

    def integrate(self, theta: np.ndarray, groups: Mapping[str, Groups]) -> pd.Series:
        """The log-likelihood of each group of the first grouping, by importance sampling.

        Any other grouping's effects are drawn from the distributions given.
        """
        first, *others = groups
        noise = split_points(self.effects, _IMPORTANCE_DRAWS)
        z = {first: groups[first].draws(_WIDENING * noise[first])}
        rng = np.random.default_rng(0)
        for column in others:
            shuffled = [rng.permutation(noise[column], axis=1) for _ in groups[column].levels]
            z[column] = groups[column].draws(np.array(shuffled))
        volume = np.log(_WIDENING * _diagonals(groups[first].spread)).sum(axis=1)
        ratio = ((noise[first] ** 2).sum(axis=0) - (z[first] ** 2).sum(axis=1)) / 2
        values = drawn(self.likelihood, self.effects, theta, self.contexts, z)
        to_groups = scatter(self.contexts.groups[first][self.likelihood.context], len(volume))
        totals = to_groups @ (self.counts[:, None] * values) + ratio + volume[:, None]
        return pd.Series(logsumexp(totals, axis=1, b=1 / _IMPORTANCE_DRAWS), groups[first].levels)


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
) -> np.ndarray:
    """Log-probabilities (cells, draws), a few draws at a time to bound the memory."""
    draws = max((of.shape[2] for of in z.values()), default=1)
    step = max(1, _BATCH_ENTRIES // likelihood.size)
    parts = []
    for start in range(0, draws, step):
        some = {column: of[:, :, start : start + step] for column, of in z.items()}
        weights = effects.weights(theta, contexts, some) / temperature
        parts.append(likelihood(weights, effects.lapse(theta)).values)
    return np.hstack(parts)
