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
from functools import lru_cache

import numpy as np
import pandas as pd

from wugsmith.data.grammar.observations import Observations, check_counts_named
from wugsmith.errors import InputError, quote
from wugsmith.fst.phonology.constraints import Constraint
from wugsmith.fst.phonology.evaluator import Base, Evaluator, counter_of
from wugsmith.fst.phonology.gen import Gen
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.operations import Rule
from wugsmith.fst.phonology.rules import variable_rule
from wugsmith.stochastic.grammar.engine.chain import Chain
from wugsmith.stochastic.grammar.engine.spelling import Segments
from wugsmith.stochastic.grammar.engine.stages import Generated
from wugsmith.stochastic.grammar.fit import Fit
from wugsmith.stochastic.grammar.fitting.effects import Effects, Terms, check_names
from wugsmith.stochastic.grammar.fitting.estimation import (
    Estimate,
    Estimator,
    FitWarning,
    Statistics,
)
from wugsmith.stochastic.grammar.fitting.priors import PerWeight
from wugsmith.stochastic.grammar.fitting.tables import as_table, counts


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
        """Find the weights under which the observations are likeliest.

        Args:
            observations: Rows of input, form and count; or a DataFrame with `input`, `form`,
                perhaps `count`, and any other columns. A tuple in `form` is any one of its forms.
            mu: The mean of a Gaussian prior, for all weights or by name.
            sigma: Its standard deviation. Without one there is no prior.
            negative: Whether weights may be below 0.
            covariates: For a column, the weights that gain a slope on it: `{"frequency": ["Max"]}`.
            random: For a column such as `speaker`, the weights that vary at random by it.
                A tuple of weights shares one effect, and a dictionary names the effects.
            correlated: Whether one column's random effects may be correlated.
            lapse: A rate of guessing among GEN's forms, or True to fit one.
            restarts: Further random starts. By default 3 where optima may be local, else none.
            steps: The most steps of one descent.
            seed: For the random starts.

        Returns:
            The fit. It warns if it did not converge, or if weights are not identifiable.

        Raises:
            InputError: If the observations or options are faulty, or GEN cannot produce a form.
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
        negative = negative or self._signed
        estimator = Estimator(self.chain, table, mu, sigma, negative, restarts, steps, seed)
        estimate = estimator.estimate(effects)
        fit = Fit(self.chain, effects, estimate)
        # A prior settles what the data leave open, so there the summary's note is enough.
        if not (fit.converged and estimate.is_settled):
            warnings.warn(" ".join(fit.notes), FitWarning, stacklevel=2)
        return fit

    def with_weights(self, weights: Mapping[str, float] | Sequence[float]) -> Fit:
        """The grammar under weights of your own, to predict or simulate.

        Args:
            weights: By name, where any not named are 0; or in the order of `names`.

        Returns:
            A fit without statistics.

        Raises:
            InputError: If a name is unknown, or a weight is not finite.
        """
        if isinstance(weights, Mapping | pd.Series):
            check_names(weights.keys(), self.names)
            weights = [weights.get(name, 0.0) for name in self.names]
        theta = np.array(weights, dtype=float)
        if theta.shape != (len(self.names),) or not np.isfinite(theta).all():
            raise InputError(f"give a finite weight for each of {', '.join(self.names)}")
        unknown = np.full((len(theta), len(theta)), np.nan)
        estimate = Estimate(theta, {}, Statistics(), lambda: unknown)
        return Fit(self.chain, Effects(self.names, {}, {}, False), estimate)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(self.names)})"


class Parallel(Grammar):
    """One MaxEnt choice among all of GEN's candidates (Goldwater & Johnson 2003)."""

    def __init__(self, gen: Gen, constraints: Iterable[Constraint]) -> None:
        super().__init__(Chain(Segments(gen.inventory), [_stage(gen, constraints)], {"": [0]}))


class HarmonicSerialism(Grammar):
    """One change at a time, until the faithful candidate is chosen (Staubs & Pater 2016)."""

    def __init__(self, gen: Gen, constraints: Iterable[Constraint]) -> None:
        stage = _stage(gen, constraints, serial=True)
        super().__init__(Chain(Segments(gen.inventory), [stage], {"": [0]}, serial=True))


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
        super().__init__(Chain(Segments(inventory), stages, {"": range(len(stages))}))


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
        super().__init__(Chain(Segments(inventory), stages, numbered), signed=True)


def _stage(
    gen: Gen, constraints: Iterable[Constraint], serial: bool = False, stratum: str = ""
) -> Generated:
    constraints = list(constraints)
    if stray := [item for item in constraints if not isinstance(item, Constraint)]:
        raise InputError(f"{quote(stray[0])} is not a constraint; try Markedness(...)")
    names = [f"{stratum}: {item}" if stratum else str(item) for item in constraints]
    _check_distinct(names, "constraints")
    spelling, transducer = Segments(gen.inventory), gen.transducer(serial)
    counters = [counter_of(constraint, transducer.pairs) for constraint in constraints]
    machine = Evaluator(Base.of(transducer), counters, len(spelling.is_hidden))
    guesses = Base.of(gen.transducer()) if serial else None
    return Generated(names, spelling, machine, stratum, guesses)


@lru_cache(maxsize=256)
def _rule_stage(inventory: Inventory, rule: Rule) -> Generated:
    """Kept, because the orders that a user compares are made of the same rules."""
    title = rule.name or rule.notation
    names = [] if rule.obligatory else [title]
    spelling, base = Segments(inventory), Base.of(variable_rule(inventory, rule), bool(names))
    return Generated(names, spelling, Evaluator(base, [], len(spelling.is_hidden)), title)


def _check_distinct(names: Iterable[str], what: str) -> None:
    for name, times in Counter(names).items():
        if times > 1:
            raise InputError(f"two {what} are both named {quote(name)}")
