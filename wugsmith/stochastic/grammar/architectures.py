"""Four architectures on one engine.

>>> from wugsmith.stochastic.grammar import Change, Gen, Ident, Inventory, Markedness
>>> gen = Gen(Inventory("t d a"), Change("voi"))
>>> devoicing = Parallel(gen, [Markedness("[-son +voi] #"), Ident("voi")])
>>> fit = devoicing.fit([("ad", "at", 9), ("ad", "ad", 1), ("da", "da", 9), ("da", "ta", 1)])
>>> fit.candidates("dad", k=2).round(2)
  form  probability
0  dat         0.81
1  dad         0.09
"""

import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache

import numpy as np
import pandas as pd

from wugsmith.data.grammar.observations import Observations, check_counts_named
from wugsmith.errors import InputError, quote
from wugsmith.fst.phonology.constraints import Constraint, evaluator
from wugsmith.fst.phonology.gen import Gen
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.operations import Rule, variable_rule
from wugsmith.stochastic.grammar import estimation
from wugsmith.stochastic.grammar.chain import Chain
from wugsmith.stochastic.grammar.effects import Effects, Terms, check_names
from wugsmith.stochastic.grammar.estimation import FitWarning, PerWeight, Prior
from wugsmith.stochastic.grammar.fit import Fit, Statistics
from wugsmith.stochastic.grammar.objective import Objective
from wugsmith.stochastic.grammar.observations import (
    as_table,
    counts,
)
from wugsmith.stochastic.grammar.stages import Generated


class Grammar:
    """What the architectures share. `signed` weights are log odds, and so may be negative."""

    def __init__(self, chain: Chain, signed: bool = False) -> None:
        self.chain, self.names, self._signed = chain, chain.names, signed

    def fit(
        self,
        observations: Observations,
        *,
        mu: PerWeight = 0.0,
        sigma: PerWeight | None = None,
        negative: bool = False,
        covariates: Terms | None = None,
        random: Terms | None = None,
        correlated: bool = True,
        lapse: bool | float = False,
        restarts: int | None = None,
        steps: int = 2000,
        seed: int = 0,
    ) -> Fit:
        """Maximise the likelihood of a table with columns `input`, `form` and optionally `count`.

        `mu` and `sigma` give a Gaussian prior, for all weights or by name. `covariates` and
        `random` map a column to the weights that vary with it, as in `{"speaker": ["Max"]}`.
        One column's random effects may be `correlated`. `lapse` is a rate of guessing, or True
        to fit one. `restarts` defaults to 3 where optima may be local.
        """
        if not self.names:
            raise InputError("the grammar has no weight to fit")
        if restarts is not None and restarts < 0:
            raise InputError(f"restarts must be 0 or more, not {restarts}")
        effects = Effects(self.names, covariates or {}, random or {}, lapse, correlated)
        table = as_table(observations, "form", *effects.covariates, *effects.random)
        check_counts_named(table, effects.covariates)
        if not (is_observed := counts(table) > 0).any():
            raise InputError("there is nothing to fit: every count is 0 or missing")
        table = table if is_observed.all() else table[is_observed]
        is_signed = np.full(len(self.names), negative or self._signed)

        # Random effects start from the fit without them, which is also the one to restart.
        plain = Effects(self.names, effects.covariates, {}, lapse)
        objective, prior = Objective(self.chain, plain, table), Prior.of(plain, mu, sigma)
        objective.check_possible()
        bounds = estimation.bounds_of(objective, is_signed)
        result = estimation.fixed_effects(objective, prior, bounds, restarts, steps, seed)
        hessian, k = estimation.curvature(objective, result.x), len(plain.fixed)
        is_flat = estimation.flat_parameters(hessian[:k, :k], objective.nobs)
        if effects.random:
            objective, prior = Objective(self.chain, effects, table), Prior.of(effects, mu, sigma)
            bounds = estimation.bounds_of(objective, is_signed)
            start = objective.pack(
                estimation.with_unit_scales(effects, result.x), objective.unseen()
            )
            function = prior.added_to(objective)
            result = estimation.descend(function, start, bounds, objective.nobs, steps, rough=True)

        theta, groups = result.x[: effects.size], objective.groups(result.x)
        is_at_bound = ((result.x <= bounds.lb) | (result.x >= bounds.ub))[: effects.size]

        @cache
        def covariance() -> np.ndarray:
            total = estimation.curvature(objective, result.x) if groups else hessian
            total = total + prior.curvature(result.x)
            return estimation.covariance(total, is_at_bound, objective.nobs)[:k, :k]

        statistics = Statistics(
            llf=float(
                objective.integrate(theta, groups).sum()
                if len(groups) == 1
                else -objective(result.x)[0]
            ),
            nobs=objective.nobs,
            converged=result.success,
            unidentified=[name for name, flat in zip(plain.fixed, is_flat, strict=True) if flat],
            negative=bool(is_signed.any()),
            has_prior=bool(prior.precision[:k].any()),
        )
        fit = Fit(self.chain, effects, theta, groups, statistics, covariance)
        # A prior settles what the data leave open, so there the summary's note is enough.
        if not fit.converged or (is_flat & (prior.precision[:k] == 0)).any():
            warnings.warn(" ".join(fit.notes), FitWarning, stacklevel=2)
        return fit

    def with_weights(self, weights: Mapping[str, float] | Sequence[float]) -> Fit:
        """The grammar under weights of your own, to predict or simulate. Any not named are 0."""
        if isinstance(weights, Mapping | pd.Series):
            check_names(weights.keys(), self.names)
            weights = [weights.get(name, 0.0) for name in self.names]
        theta = np.array(weights, dtype=float)
        if theta.shape != (len(self.names),) or not np.isfinite(theta).all():
            raise InputError(f"give a finite weight for each of {', '.join(self.names)}")
        unknown = np.full((len(theta), len(theta)), np.nan)
        return Fit(
            self.chain, Effects(self.names, {}, {}, False), theta, {}, Statistics(), lambda: unknown
        )

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(self.names)})"


class Parallel(Grammar):
    """One MaxEnt choice among all of GEN's candidates (Goldwater & Johnson 2003)."""

    def __init__(self, gen: Gen, constraints: Iterable[Constraint]) -> None:
        super().__init__(Chain(gen.inventory, [_stage(gen, constraints)], {"": [0]}))


class HarmonicSerialism(Grammar):
    """One change at a time, until the faithful candidate is chosen (Staubs & Pater 2016)."""

    def __init__(self, gen: Gen, constraints: Iterable[Constraint]) -> None:
        stage = _stage(gen, constraints, serial=True)
        super().__init__(Chain(gen.inventory, [stage], {"": [0]}, serial=True))


class Stratal(Grammar):
    """A chain of parallel grammars, each with its own weights (Nazarov & Pater 2017).

    Weights are named as in `word: Max`. Where strata differ in GEN or in their constraints,
    give `gen` or `constraints` as a dictionary by stratum.
    """

    def __init__(
        self,
        gen: Gen | Mapping[str, Gen],
        constraints: Iterable[Constraint] | Mapping[str, Iterable[Constraint]],
        strata: Sequence[str] = ("word", "phrase"),
    ) -> None:
        named = [list(given) for given in (gen, constraints) if isinstance(given, Mapping)]
        if not isinstance(strata, Iterable):
            raise InputError("name the strata, as in ['word', 'phrase']")
        listed = strata.split() if isinstance(strata, str) else list(strata)
        strata = named[0] if named else listed
        _check_distinct(strata, "strata")
        if not strata or any(names != strata for names in named):
            raise InputError("name the same strata, in the same order, for GEN and the constraints")
        gens = gen if isinstance(gen, Mapping) else dict.fromkeys(strata, gen)
        if not isinstance(constraints, Mapping):
            constraints = dict.fromkeys(strata, tuple(constraints))
        inventory = gens[strata[0]].inventory
        if any(of.inventory is not inventory for of in gens.values()):
            raise InputError("all strata must share one inventory")
        stages = [_stage(gens[name], constraints[name], stratum=name) for name in strata]
        super().__init__(Chain(inventory, stages, {"": range(len(stages))}))


class OrderedRules(Grammar):
    """A cascade of variable rules (Labov 1969). A rule's weight is the log odds that it applies.

    Give several orders by name to fit a mixture of them, with the rules' rates shared.
    """

    def __init__(
        self, inventory: Inventory, rules: Iterable[Rule | str] | Mapping[str, Iterable[Rule | str]]
    ) -> None:
        orders = {
            name: [rule if isinstance(rule, Rule) else Rule(rule) for rule in order]
            for name, order in (rules.items() if isinstance(rules, Mapping) else [("", rules)])
        }
        distinct = list(dict.fromkeys(rule for order in orders.values() for rule in order))
        stages = [_rule_stage(inventory, rule) for rule in distinct]
        _check_distinct([stage.title for stage in stages], "rules")
        numbered = {name: tuple(map(distinct.index, order)) for name, order in orders.items()}
        if not distinct or len(set(numbered.values())) < len(numbered):
            raise InputError("give at least one rule, and no order twice")
        super().__init__(Chain(inventory, stages, numbered), signed=True)


def _stage(
    gen: Gen, constraints: Iterable[Constraint], serial: bool = False, stratum: str = ""
) -> Generated:
    constraints = list(constraints)
    names = [f"{stratum}: {item}" if stratum else str(item) for item in constraints]
    _check_distinct(names, "constraints")
    machine, violations = evaluator(gen, constraints, serial)
    return Generated(names, gen.inventory, machine.machine(), violations, stratum)


@lru_cache(maxsize=256)
def _rule_stage(inventory: Inventory, rule: Rule) -> Generated:
    """Kept, because the orders that a user compares are made of the same rules."""
    title = rule.name or rule.notation
    names = [] if rule.obligatory else [title]
    violations = np.array([[0.0], [1.0]])[: 1 + len(names), : len(names)]
    return Generated(names, inventory, variable_rule(inventory, rule).machine(), violations, title)


def _check_distinct(names: Iterable[str], what: str) -> None:
    for name, times in Counter(names).items():
        if times > 1:
            raise InputError(f"two {what} are both named {quote(name)}")
