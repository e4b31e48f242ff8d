"""Finding the weights.

The fit without random effects comes first, from several starts if it may have several optima.
Any random effects start from there. Where derivations are too many to sum over in full, fitting
alternates with growing their working sets anew, until the likelihood no longer moves.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
import pandas as pd

from wugsmith.errors import InputError, quote
from wugsmith.stochastic.grammar.engine.chain import Chain
from wugsmith.stochastic.grammar.engine.reach import Focus
from wugsmith.stochastic.grammar.engine.theories import under_theory
from wugsmith.stochastic.grammar.fitting.anchors import Anchors
from wugsmith.stochastic.grammar.fitting.effects import Effects, Groups
from wugsmith.stochastic.grammar.fitting.objective import Objective
from wugsmith.stochastic.grammar.fitting.optimiser import (
    Bounds,
    Curvature,
    Optimum,
    Problem,
    best_step,
    minimise,
)
from wugsmith.stochastic.grammar.fitting.priors import PerWeight, Prior
from wugsmith.stochastic.grammar.fitting.tables import counts
from wugsmith.stochastic.grammar.fitting.uncertainty import Uncertainty

RESTARTS = 3

# A descent ends when a step would gain less than this many nats: a final one on exact sums, one
# with random effects or working sets, and one whose end is only compared or started from.
_EXACT, _CLOSE, _ROUGH = 1e-10, 1e-5, 1e-3
# The share of each response's probability that working sets may miss: at first, and then.
_FIRST_TOLERANCES, _TOLERANCE = (2e-2, 5e-3), 2e-4
_MOST_ROUNDS = 10
# Working sets get their full effort up to so many distinct responses, and never less than a share.
_FULL_EFFORT, _LEAST_EFFORT = 100, 0.15
# A start that leaves less loss than this for each response is not worth improving on.
_PERFECT = 1e-3
_FIRST_LAPSE_LOGIT = -4
_SOME_LAPSE = 0.1  # To see which forms are possible, any rate will do.
_LEAST_DEVIATION = 0.01


class FitWarning(UserWarning):
    """A fit did not converge, or its weights are not identifiable."""


@dataclass(frozen=True)
class Statistics:
    """What a fit found besides its parameters.

    Attributes:
        shrinkage: About how much log-likelihood its prior cost, in nats; None if unknown.
        neglected: About how much its sums leave out, in nats per response.
        anchors: The weights from which the others are measured, if only differences matter.
        impossible: How many responses the theory can never give. They make `llf` -inf.
        impossible_example: One of them, for a message.
        possible_llf: If there are any, the log-likelihood of the others.
    """

    llf: float = np.nan
    nobs: float = np.nan
    converged: bool = True
    unidentified: list[str] = field(default_factory=list)
    negative: bool = False
    has_prior: bool = False
    shrinkage: float | None = None
    neglected: float = 0.0
    anchors: list[str] = field(default_factory=list)
    impossible: float = 0.0
    impossible_example: str = ""
    possible_llf: float | None = None

    def theory_notes(self, title: str) -> list[str]:
        """What a reader should know of a fit under a noisy rule, in sentences."""
        notes = []
        if self.impossible:
            notes.append(
                f"{title} gives no probability to {self.impossible:g} of the responses, such as "
                f"{self.impossible_example}, which can never win. The weights fit the "
                f"others, whose log-likelihood is {self.possible_llf:.3f}. To compare theories on "
                "all responses, fit each with a lapse."
            )
        if self.anchors:
            notes.append(
                "Only differences between ranking values matter: standard errors are those of the "
                f"distance from {' or '.join(self.anchors)}."
            )
        return notes


@dataclass(frozen=True)
class Estimate:
    """Parameters, what is known of each group's effects, and how sure it all is."""

    theta: np.ndarray
    groups: dict[str, Groups]
    statistics: Statistics
    covariance: Callable[[], np.ndarray]
    is_settled: bool = True  # Whether the data or the prior determine every weight.


@dataclass(frozen=True)
class Estimator:
    """The settings of `Grammar.fit`, which explains them."""

    chain: Chain
    table: pd.DataFrame
    mu: PerWeight
    sigma: PerWeight | None
    negative: bool
    restarts: int | None
    steps: int
    seed: int

    def estimate(self, effects: Effects) -> Estimate:
        """Maximise the likelihood, with any prior."""
        is_lost = self._is_impossible(effects.without_random())
        if not is_lost.any():
            return self._estimate(effects)
        lost = self.table[is_lost]
        example = f"{quote(lost['form'].iloc[0])} from {quote(lost['input'].iloc[0])}"
        if is_lost.all():
            raise InputError(
                f"under {self.chain.rule.title} no observed form can win, not even {example}"
            )
        estimate = replace(self, table=self.table[~is_lost])._estimate(effects)
        statistics = replace(
            estimate.statistics,
            llf=-np.inf,
            nobs=float(counts(self.table).sum()),
            impossible=float(counts(lost).sum()),
            impossible_example=example,
            possible_llf=estimate.statistics.llf,
        )
        return replace(estimate, statistics=statistics)

    def _is_impossible(self, effects: Effects) -> np.ndarray:
        """The rows whose forms GEN offers, but which the rule never chooses."""
        if self.chain.rule.sums_lattices:
            return np.zeros(len(self.table), dtype=bool)
        weights = self.chain.faithful_weights()
        objective = self._quick()._objective(effects, weights[None], _FIRST_TOLERANCES[0])
        likelihood, contexts = objective.likelihood, objective.contexts.of_row.max() + 1
        everywhere = np.tile(weights[:, None, None], (1, contexts, 1))
        values = likelihood(everywhere, _SOME_LAPSE * bool(effects.given_lapse)).values
        is_lost = np.isneginf(values[likelihood.cell, 0])
        if is_lost.any():
            maxent = replace(self, chain=under_theory(self.chain, "maxent"))
            maxent = replace(maxent, table=self.table[is_lost])
            maxent._objective(effects, weights[None], _FIRST_TOLERANCES[0]).check_possible()
        return is_lost

    def _quick(self) -> "Estimator":
        return replace(self, chain=self.chain.under(self.chain.rule.rough()))

    def _estimate(self, effects: Effects) -> Estimate:
        objective, best = self._fixed_effects(effects.without_random())
        prior, k = self._prior(objective), len(effects.fixed)
        plain = Uncertainty(objective, best.x)
        anchors = Anchors.of(self.chain, plain.positive)
        is_flat = plain.is_flat(anchors.held(0 * prior.precision) > 0)[:k]
        is_loose = plain.is_flat(anchors.held(prior.precision) > 0)[:k]
        has_prior = bool(prior.precision[:k].any())
        shrinkage = self._shrinkage(objective, best.x, plain) if has_prior else 0.0
        if effects.random:
            objective, best = self._quick()._random_effects(effects, objective, best)
            prior = self._prior(objective)

        theta, groups = best.x[: effects.size], objective.groups(best.x)
        low, high = self._bounds(objective)
        is_at_bound = ((best.x <= low) | (best.x >= high))[: effects.size]

        @cache
        def covariance() -> np.ndarray:
            uncertainty = Uncertainty(objective, best.x) if groups else plain
            precision = anchors.held(prior.curvature(theta))
            return anchors.of_differences(uncertainty.covariance(precision, is_at_bound)[:k, :k])

        if len(groups) == 1:
            llf = objective.integrate(theta, groups).sum()
        else:
            llf = -objective(best.x)[0]
        statistics = Statistics(
            llf=float(llf),
            nobs=objective.nobs,
            converged=best.converged,
            unidentified=[name for name, flat in zip(effects.fixed, is_flat, strict=True) if flat],
            negative=self.negative,
            has_prior=has_prior,
            shrinkage=shrinkage,
            neglected=objective.neglected(),
            anchors=[effects.fixed[place] for place in anchors.strata],
        )
        # With random effects it is slow, and waits until it is asked for.
        known = covariance if groups else _constant(covariance())
        return Estimate(
            anchors.levelled(theta, prior), groups, statistics, known, not is_loose.any()
        )

    def _fixed_effects(self, effects: Effects) -> tuple[Objective, Optimum]:
        faithful = self.chain.faithful_weights()
        quick = self._quick()
        objective = quick._objective(effects, faithful[None], _FIRST_TOLERANCES[0])
        objective.check_possible()
        starts, problem = self._starts(objective, faithful), self._problem(objective)
        is_rough = quick.chain is not self.chain
        if is_rough:
            starts = self._with_start_from_maxent(effects, starts)
        if len(starts) > 1 or is_rough:
            ends: list[Optimum] = []
            for start in starts:
                ends.append(minimise(problem, start, self._rough(objective), self.steps))
                if ends[-1].loss < _PERFECT * objective.nobs:
                    break
            starts = [min(ends, key=lambda end: end.loss).x]
        if is_rough:
            weights = objective.typical_weights(starts[0])
            objective = self._objective(effects, weights, _FIRST_TOLERANCES[0])
        return self._refined(objective, starts[0], _FIRST_TOLERANCES[1:])

    def _with_start_from_maxent(
        self, effects: Effects, starts: list[np.ndarray]
    ) -> list[np.ndarray]:
        """MaxEnt is quick to fit, and its weights are close to those of Noisy HG, but for scale."""
        maxent = replace(self, chain=under_theory(self.chain, "maxent"))
        objective, best = maxent._fixed_effects(effects)
        start = best.x
        start[: len(effects.fixed)] *= self.chain.rule.noise
        # Where MaxEnt has one optimum, so has Noisy HG (Prékopa 1973).
        return [start] if objective.is_convex and self.restarts is None else [start, *starts[1:]]

    def _starts(self, objective: Objective, faithful: np.ndarray) -> list[np.ndarray]:
        rng, k = np.random.default_rng(self.seed), len(faithful)
        restarts = RESTARTS * (not objective.is_convex) if self.restarts is None else self.restarts
        starts = np.tile(self._prior(objective).mean, (1 + restarts, 1))
        scatter = rng.uniform(0, 4, (restarts, k)) / self.chain.units()
        if objective.likelihood.is_listed:
            starts[0, :k] += (not objective.is_convex) / self.chain.units()
            starts[1:, :k] += scatter - 2 * self.negative
        else:
            # Near zero every form is likely, and a working set would miss most.
            starts[:, :k] = np.where(starts[:, :k] == 0, faithful, starts[:, :k])
            starts[1:, :k] += scatter - 2
        if objective.effects.fits_lapse:
            starts[:, -1] = _FIRST_LAPSE_LOGIT
        return list(starts)

    def _random_effects(
        self, effects: Effects, plain: Objective, best: Optimum
    ) -> tuple[Objective, Optimum]:
        theta = np.insert(best.x, [len(effects.fixed)] * (effects.size - len(best.x)), 0)
        theta[effects.deviations] = 1
        objective = self._objective(effects, plain.typical_weights(best.x), _FIRST_TOLERANCES[-1])
        return self._refined(objective, objective.pack(theta, objective.unseen()), ())

    def _refined(
        self, objective: Objective, x: np.ndarray, looser: tuple[float, ...]
    ) -> tuple[Objective, Optimum]:
        """Descend, and regrow any working sets: first to `looser` tolerances, then to the final."""
        effects = objective.effects
        if objective.likelihood.is_exact:
            tolerance = _CLOSE if effects.random else _EXACT * min(objective.nobs, 1)
            return objective, minimise(self._problem(objective), x, tolerance, self.steps)
        best = minimise(self._problem(objective), x, self._rough(objective), self.steps)
        for tolerance in (*looser, *[_TOLERANCE] * _MOST_ROUNDS):
            weights, is_final = objective.typical_weights(best.x), tolerance == _TOLERANCE
            del objective  # The old lattices would double the memory.
            objective = self._objective(effects, weights, tolerance)
            problem = self._problem(objective)
            before = problem.loss(best.x)[0]
            enough = _CLOSE if is_final else self._rough(objective)
            best = minimise(problem, best.x, enough, self.steps)
            if is_final and (
                before - best.loss < _TOLERANCE * objective.nobs or not best.converged
            ):
                return objective, best
        return objective, best._replace(converged=False)

    def _rough(self, objective: Objective) -> float:
        return _ROUGH * min(objective.nobs, 1)

    def _objective(self, effects: Effects, weights: np.ndarray, tolerance: float) -> Objective:
        responses = len(self.table[["input", "form"]].astype(str).drop_duplicates())
        effort = float(np.clip(_FULL_EFFORT / responses, _LEAST_EFFORT, 1))
        return Objective(self.chain, effects, self.table, Focus(weights, tolerance, effort))

    def _prior(self, objective: Objective) -> Prior:
        return Prior.of(objective.effects, self.mu, self.sigma)

    def _bounds(self, objective: Objective) -> Bounds:
        effects = objective.effects
        low, high = np.full(objective.size, -np.inf), np.full(objective.size, np.inf)
        low[: len(effects.names)] = -np.inf if self.negative else 0
        low[effects.deviations] = _LEAST_DEVIATION
        if effects.fits_lapse:
            # From a tenth of one response, up to half of them.
            low[effects.size - 1], high[effects.size - 1] = -np.log(10 * objective.nobs + 10), 0
        return Bounds(low, high)

    def _problem(self, objective: Objective) -> Problem:
        return objective.problem(self._bounds(objective), self._prior(objective))

    def _shrinkage(self, objective: Objective, x: np.ndarray, uncertainty: Uncertainty) -> float:
        """What one Newton step would gain without the prior."""
        low, high = self._bounds(objective)
        room = Bounds(low - x, high - x)
        return best_step(Curvature(uncertainty.positive), objective(x)[1], room)[1]


def _constant(matrix: np.ndarray) -> Callable[[], np.ndarray]:
    return lambda: matrix
