"""What every grammar can do, whatever its architecture."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from wugsmith.data.grammar.observations import Observations, check_counts_named
from wugsmith.errors import InputError
from wugsmith.eval.tasks.grammar import GRAMMAR
from wugsmith.stochastic.grammar.engine.chain import Chain
from wugsmith.stochastic.grammar.engine.theories import under_theory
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

if TYPE_CHECKING:
    from wugsmith.stochastic.grammar.categorical.analysis import Analysis
    from wugsmith.stochastic.grammar.categorical.typology import Typology


class Grammar:
    """What the architectures share. `signed` weights are log odds, and so may be negative."""

    task = GRAMMAR

    def __init__(self, chain: Chain, signed: bool = False) -> None:
        """Wrap the stages that an architecture has built.

        Args:
            chain: The stages, each of which chooses among candidates.
            signed: Whether weights may be negative.
        """
        self.chain, self.names, self._signed = chain, chain.names, signed

    def fit(
        self,
        observations: Observations,
        *,
        theory: str = "maxent",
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
            theory: How a candidate is chosen: `maxent`, `noisy-hg`, `noisy-hg-contenders` or
                `stochastic-ot`. The last three add noise with a deviation of 2, as Praat does.
            mu: The mean of a Gaussian prior, for all weights or by name.
            sigma: Its standard deviation. Without one there is no prior.
            negative: Whether weights may be below 0.
            covariates: For a column, the weights that gain a slope on it: `{"frequency": ["Max"]}`.
                A column of words is a category, with a slope for each level after the first.
            random: For a column such as `speaker`, the weights that vary at random by it.
                A tuple of weights shares one effect, and a dictionary names the effects.
            correlated: Whether one column's random effects may be correlated.
            lapse: A rate of guessing among GEN's forms, or True to fit one.
            restarts: Further random starts. By default 3 where optima may be local, else none.
            steps: The most steps of one descent.
            seed: For the random starts.

        Returns:
            The fit. It warns if it did not converge, if weights are not identifiable, or if the
            theory never lets some observed forms win.

        Raises:
            InputError: If the observations or options are faulty, or GEN cannot produce a form.
        """
        if not self.names:
            raise InputError("the grammar has no weight to fit")
        chain = self._under(theory)
        if not chain.rule.has_likelihood:
            raise InputError(f"{chain.rule.title} gives no probabilities, and so cannot be fitted")
        if restarts is not None and restarts < 0:
            raise InputError(f"restarts must be 0 or more, not {restarts}")
        effects = Effects(self.names, covariates or {}, random or {}, lapse, correlated)
        table = as_table(observations, "form", *effects.covariates, *effects.random)
        check_counts_named(table, effects.covariates)
        if not (is_observed := counts(table) > 0).any():
            raise InputError("there is nothing to fit: every count is 0 or missing")
        table = table if is_observed.all() else table[is_observed]
        effects = effects.for_table(table)
        negative = negative or self._is_signed(chain)
        estimator = Estimator(chain, table, mu, sigma, negative, restarts, steps, seed)
        estimate = estimator.estimate(effects)
        fit = Fit(chain, effects, estimate)
        # A prior settles what the data leave open, so there the summary's note is enough.
        if not (fit.converged and estimate.is_settled) or estimate.statistics.impossible:
            warnings.warn(" ".join(fit.notes), FitWarning, stacklevel=2)
        return fit

    def with_weights(
        self,
        weights: Mapping[str, float] | Sequence[float],
        theory: str = "maxent",
        lapse: float = 0.0,
    ) -> Fit:
        """The grammar under weights of your own, to predict or simulate.

        Args:
            weights: By name or constraint, where any not named are 0; or in the order of `names`.
            theory: As for `fit`; or `hg`; or `ot`, for which a higher value is a higher rank.
            lapse: A rate of guessing among GEN's forms.

        Returns:
            A fit without statistics.

        Raises:
            InputError: If a name is unknown, or a weight is not finite.
        """
        if isinstance(weights, Mapping | pd.Series):
            weights = {str(name): weight for name, weight in weights.items()}
            check_names(weights.keys(), self.names)
            weights = [weights.get(name, 0.0) for name in self.names]
        theta = np.array(weights, dtype=float)
        if theta.shape != (len(self.names),) or not np.isfinite(theta).all():
            raise InputError(f"give a finite weight for each of {', '.join(self.names)}")
        chain = self._under(theory)
        unknown = np.full((len(theta), len(theta)), np.nan)
        estimate = Estimate(theta, {}, Statistics(negative=self._is_signed(chain)), lambda: unknown)
        return Fit(chain, Effects(self.names, {}, {}, float(lapse) or False), estimate)

    def _is_signed(self, chain: Chain) -> bool:
        return self._signed or chain.rule.is_relative

    def rank(self, observations: Observations, **options: Any) -> "Analysis":
        """Find a ranking, or the weights of Harmonic Grammar, under which every form wins.

        Args:
            observations: Rows of input and form.
            **options: Those of `wugsmith.grammar.rank`, such as `theory="hg"` and `bias=True`.

        Returns:
            The analysis. If it is not `consistent`, it has a smallest `conflict`.

        Raises:
            InputError: If the observations are faulty, or the search is past its limit.
        """
        from wugsmith.stochastic.grammar.categorical.analysis import rank

        return rank(self, observations, **options)

    def typology(self, inputs: Iterable[str] | None = None, **options: Any) -> "Typology":
        """Find every language that some ranking, or some weights, give for a list of inputs.

        Args:
            inputs: The inputs. For listed tableaux, by default all.
            **options: Those of `wugsmith.grammar.typology`, such as `theory="hg"`.

        Returns:
            The languages, each with a ranking or weights.

        Raises:
            InputError: If a derivation does not converge, or there are too many languages.
        """
        from wugsmith.stochastic.grammar.categorical.typology import typology

        return typology(self, inputs, **options)

    def _under(self, theory: str) -> Chain:
        chain = under_theory(self.chain, theory)
        if self._signed and not chain.rule.sums_lattices:
            raise InputError(f"rules have rates, not constraints: {theory} does not apply to them")
        return chain

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(self.names)})"
