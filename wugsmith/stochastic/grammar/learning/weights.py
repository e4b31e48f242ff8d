"""The likelihood of observed strings under some constraints, and the weights that maximise it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from wugsmith import limits
from wugsmith.errors import InputError, quote
from wugsmith.fst.phonology.constraints import Constraint
from wugsmith.stochastic.grammar.fitting.optimiser import Bounds, Curvature, Problem, minimise
from wugsmith.stochastic.grammar.learning.automaton import Automaton, Counters
from wugsmith.stochastic.grammar.learning.sites import Factors, Sites, draw, sums
from wugsmith.stochastic.grammar.learning.strings import Strings

_HEAVIEST = 100.0  # As for tableaux.
# Strings drawn to estimate the Hessian. It only guides the steps, so the optimum stays exact.
_GUIDE_DRAWS = 12_000
_LEAST_DRAWS = 8
_MOST_STEPS = 500


@dataclass(frozen=True)
class Evidence:
    """Observed strings, each of them a path in a contest.

    Attributes:
        counters: The machines of markedness constraints.
        sites: The contests.
        faithfulness: For each constraint that looks at options alone, their violations.
        paths: The observed paths.
        contest: The contest of each.
        counts: How often each was observed.
    """

    counters: Counters
    sites: Sites
    faithfulness: Mapping[Constraint, np.ndarray]
    paths: Strings
    contest: np.ndarray
    counts: np.ndarray

    @cached_property
    def responses(self) -> np.ndarray:
        """How often each contest was held."""
        return np.bincount(self.contest, self.counts, len(self.sites.length))

    def split(self, share: float, rng: np.random.Generator) -> tuple["Evidence", "Evidence"]:
        """The rest, and about this share of the responses."""
        whole, fraction = np.divmod(self.counts, 1)
        held = rng.binomial(whole.astype(np.int64), share)
        held = held + fraction * (rng.random(len(whole)) < share)
        return replace(self, counts=self.counts - held), replace(self, counts=held)

    def draws(self, total: int) -> np.ndarray:
        """A number of draws, shared among the contests by their responses."""
        share = np.round(total * self.responses / self.responses.sum()).astype(np.int64)
        return np.where(self.responses > 0, np.maximum(share, _LEAST_DRAWS), 0)


def automaton_of(counters: Counters, constraints: Iterable[Constraint]) -> Automaton:
    """The constraints' product, unless it is too large to sum over."""
    automaton = Automaton.empty(len(counters.pairs))
    for constraint in constraints:
        automaton = automaton.plus(counters[constraint])
        if automaton.following.size > limits.PHONOTACTIC_ARCS:
            raise InputError(
                f"with {quote(constraint)}, the constraints' machine is past the limit of "
                f"{limits.PHONOTACTIC_ARCS:,} arcs; use fewer tiers or shorter patterns"
            )
    return automaton


class Likelihood:
    """The likelihood of some evidence. Weights are those of its faithfulness, then `markedness`."""

    def __init__(
        self,
        evidence: Evidence,
        markedness: Sequence[Constraint],
        automaton: Automaton | None = None,
    ) -> None:
        self.evidence, self.markedness = evidence, list(markedness)
        self.constraints = [*evidence.faithfulness, *markedness]
        self.automaton = automaton or automaton_of(evidence.counters, markedness)
        by_option = np.array(list(evidence.faithfulness.values()), dtype=float)
        self._by_option = by_option.reshape(-1, len(evidence.sites.writes)).T

    @cached_property
    def observed(self) -> np.ndarray:
        """The violations of the observed paths. Shape (paths, constraints)."""
        return self.violations(self.evidence.paths)

    def violations(self, paths: Strings) -> np.ndarray:
        """Shape (paths, constraints)."""
        shape = (len(paths.first) - 1, len(self._by_option))
        taken = sparse.csr_array((np.ones(len(paths.items)), paths.items, paths.first), shape=shape)
        marked = self.automaton.count(self.evidence.sites.written(paths))
        return np.hstack([taken @ self._by_option, marked])

    def factors(self, weights: np.ndarray) -> Factors:
        faithfulness, markedness = np.split(weights, [self._by_option.shape[1]])
        arcs = np.exp(-(self.automaton.violations @ markedness)).reshape(len(self.automaton), -1)
        return Factors(self.automaton.following, arcs, np.exp(-(self._by_option @ faithfulness)))

    def log_probabilities(self, weights: np.ndarray) -> np.ndarray:
        """Of each observed path, within its contest."""
        evidence = self.evidence
        normalisers, _, _ = sums(evidence.sites, self.factors(weights), 0 * evidence.responses)
        return -(self.observed @ weights) - normalisers[evidence.contest]

    def loss(self, weights: np.ndarray, sigma: float) -> float:
        """Minus the log-likelihood, plus the penalty of a Gaussian prior."""
        penalty = weights @ weights / (2 * sigma**2)
        return float(penalty - self.evidence.counts @ self.log_probabilities(weights))

    def loss_and_gradient(self, weights: np.ndarray, sigma: float) -> tuple[float, np.ndarray]:
        evidence = self.evidence
        normalisers, arcs, options = sums(evidence.sites, self.factors(weights), evidence.responses)
        marked = arcs.ravel() @ self.automaton.violations
        expected = np.concatenate([options @ self._by_option, marked])
        observed = evidence.counts @ self.observed
        penalty = weights @ weights / (2 * sigma**2)
        loss = observed @ weights + evidence.responses @ normalisers + penalty
        return float(loss), observed - expected + weights / sigma**2

    def curvature(self, weights: np.ndarray, sigma: float) -> np.ndarray:
        """About the Hessian: the covariance of violations within contests, from a sample."""
        evidence, draws = self.evidence, self.evidence.draws(_GUIDE_DRAWS)
        paths = draw(evidence.sites, self.factors(weights), draws, np.random.default_rng(0))
        violations, responses = self.violations(paths), evidence.responses[draws > 0]
        draws = draws[draws > 0]
        means = np.add.reduceat(violations, np.cumsum(draws) - draws) / draws[:, None]
        centred = violations - np.repeat(means, draws, axis=0)
        centred *= np.repeat(np.sqrt(responses / (draws - 1)), draws)[:, None]
        # What is rarer than this may be missing from the sample.
        unseen = responses.sum() / draws.sum() / 2
        return centred.T @ centred + (unseen + sigma**-2) * np.eye(len(weights))

    def maximise(
        self, start: Mapping[Constraint, float], sigma: float, tolerance: float
    ) -> "Weighted":
        """The best weights, to within `tolerance` nats. Those not in `start` begin at 0."""
        weights = np.array([start.get(constraint, 0.0) for constraint in self.constraints])
        size, total = len(weights), self.evidence.counts.sum()
        if not size:
            return Weighted(self, weights, sigma, self.loss(weights, sigma))
        problem = Problem(
            loss=lambda weights: self.loss_and_gradient(weights, sigma),
            curvature=lambda weights: Curvature(self.curvature(weights, sigma)),
            bounds=Bounds(np.zeros(size), np.full(size, _HEAVIEST)),
            scale=np.full(size, total),
            size=total,
            is_convex=False,  # It is, but its curvature is only a guide.
        )
        optimum = minimise(problem, weights, tolerance, _MOST_STEPS)
        return Weighted(self, optimum.x, sigma, optimum.loss)


@dataclass(frozen=True)
class Weighted:
    """Constraints with their best weights under a prior, and the loss there."""

    likelihood: Likelihood
    weights: np.ndarray
    sigma: float
    loss: float

    @property
    def by_constraint(self) -> dict[Constraint, float]:
        return dict(zip(self.likelihood.constraints, self.weights.tolist(), strict=True))

    @cached_property
    def log_probabilities(self) -> np.ndarray:
        """Of each path of the evidence, whatever its count."""
        return self.likelihood.log_probabilities(self.weights)
