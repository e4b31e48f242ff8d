"""The learner's loop: add the constraints of greatest gain, refit, and stop by held-out likelihood.

It runs first on most of the data, while the rest shows how far to go and which prior is best.
Then it goes on from there with all of the data.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wugsmith.fst.phonology.constraints import Constraint
from wugsmith.stochastic.grammar.learning.classes import Classes
from wugsmith.stochastic.grammar.learning.learner import ROUGH, Learner, Settings
from wugsmith.stochastic.grammar.learning.weights import Evidence, Likelihood, Weighted

_HELD_OUT = 0.2
# The standard deviations of the prior to choose among, and the one that the search starts with.
_SIGMAS, _FIRST_SIGMA = (1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0), 4.0
# Alternations without exceptions would always take the weakest, and get huge weights.
_WEAKEST_WITH_INPUTS = 16.0
# Few n-grams tell an input's candidates apart, so fewer gain by chance, and each costs less.
_PRICE_WITH_INPUTS = 0.7
# How near to their optimum the final weights are, in nats.
_EXACT = 1e-7


class Learnt(NamedTuple):
    """A grammar, and what its learnt constraints cost to state, in nats."""

    grammar: Weighted
    cost: float
    was_stopped: bool


def induce(
    evidence: Evidence, classes: Classes | None, given: Sequence[Constraint], settings: Settings
) -> Learnt:
    """Weigh the `given` markedness constraints, and add others if there are `classes`.

    Ctrl-C ends the search, and the grammar so far is fitted and returned.
    """
    rng = np.random.default_rng(settings.seed)
    price = _PRICE_WITH_INPUTS if evidence.sites.has_inputs else 1.0
    learner = Learner(classes, settings, price, rng) if classes and settings.most else None
    rest, held = evidence.split(_HELD_OUT, rng)
    can_hold_out = bool(rest.counts.any() and held.counts.any())
    sigma = settings.sigma or _FIRST_SIGMA
    grammar = Likelihood(rest if can_hold_out else evidence, given).maximise({}, sigma, ROUGH)
    least = 0.0
    if learner and can_hold_out:
        grammar, least = learner.best_held_out(grammar, held.counts)
    if can_hold_out and not settings.sigma:
        sigma = _best_sigma(grammar, held.counts)
    whole = Likelihood(evidence, grammar.likelihood.markedness, grammar.likelihood.automaton)
    grammar = whole.maximise(grammar.by_constraint, sigma, ROUGH)
    if learner:
        for done in learner.rounds(grammar, least / (1 - _HELD_OUT)):
            grammar = done.grammar
        grammar = learner.tidied(grammar)
    grammar = grammar.likelihood.maximise(grammar.by_constraint, sigma, _EXACT)
    if not learner:
        return Learnt(grammar, 0.0, False)
    return Learnt(grammar, learner.cost(grammar), learner.was_stopped)


def _best_sigma(grammar: Weighted, held: np.ndarray) -> float:
    scores = {}
    has_inputs = grammar.likelihood.evidence.sites.has_inputs
    for sigma in _SIGMAS:
        if has_inputs and sigma > _WEAKEST_WITH_INPUTS:
            break
        grammar = grammar.likelihood.maximise(grammar.by_constraint, sigma, ROUGH)
        scores[sigma] = held @ grammar.log_probabilities
    return max(scores, key=scores.__getitem__)
