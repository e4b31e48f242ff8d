"""A grammar with its weights: what was estimated, and what it predicts."""

import html
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from itertools import islice
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

from wugsmith import limits
from wugsmith.data.files.archive import Archive
from wugsmith.data.grammar.observations import Observations
from wugsmith.errors import InputError, quote
from wugsmith.eval.tasks.base import Items
from wugsmith.eval.tasks.grammar import GRAMMAR
from wugsmith.model import Model, Ranking
from wugsmith.stochastic.grammar.engine import derivations
from wugsmith.stochastic.grammar.engine.chain import Chain, Node
from wugsmith.stochastic.grammar.engine.storage import load_chain, save_chain
from wugsmith.stochastic.grammar.engine.theories import under_weights
from wugsmith.stochastic.grammar.fitting.effects import Effects, Groups
from wugsmith.stochastic.grammar.fitting.estimation import Estimate, Statistics
from wugsmith.stochastic.grammar.fitting.tables import as_table
from wugsmith.stochastic.grammar.prediction import Predictor

# A fit says what its sums leave out once that is over so many nats per response.
_NOTABLE = 1e-3


class Fit(Model):
    """A grammar with weights, as `fit` and `with_weights` return it. Names follow statsmodels.

    Attributes:
        params: The weights, and the slopes of any covariates.
        llf: The log-likelihood, without the prior.
        nobs: The number of responses.
        df_model: The number of parameters.
        aic: Akaike's information criterion; `aicc` is its form for small samples.
        bic: The Bayesian information criterion.
        lapse: The rate of guessing.
        converged: Whether the fit ended at an optimum.
        neglected: About how much its sums leave out, in nats per response. 0 means exact.
    """

    kind = "grammar/fit"
    task = GRAMMAR
    _temperature = 1.0

    def __init__(self, chain: Chain, effects: Effects, estimate: Estimate) -> None:
        """Hold the result of a grammar's `fit` or `with_weights`.

        Args:
            chain: The grammar's stages.
            effects: How its weights depend on covariates, speakers and items.
            estimate: The parameters, with the statistics of their fit.
        """
        self.chain, self.effects, self.statistics = chain, effects, estimate.statistics
        self._theta, self._groups = estimate.theta, estimate.groups
        self._covariance = estimate.covariance
        self._predictor = Predictor(chain, effects, self._theta, self._groups)
        self.params = pd.Series(self._theta[: len(effects.fixed)], effects.fixed, name="weight")
        self.lapse, self.df_model = (
            effects.lapse(self._theta),
            effects.size - len(self.statistics.anchors),
        )
        self.llf, self.nobs = self.statistics.llf, self.statistics.nobs
        self.converged, self.neglected = self.statistics.converged, self.statistics.neglected
        k, n = self.df_model, self.nobs
        self.aic, self.bic = 2 * k - 2 * self.llf, k * math.log(n) - 2 * self.llf
        self.aicc = self.aic + 2 * k * (k + 1) / (n - k - 1) if n > k + 1 else math.nan

    def cov_params(self) -> pd.DataFrame:
        """Estimate the covariance of the weights, with any prior.

        Returns:
            A row and a column for each of `params`.
        """
        return pd.DataFrame(self._covariance(), self.params.index, self.params.index)

    @property
    def bse(self) -> pd.Series:
        """Standard errors: infinite for weights that are not identifiable."""
        return pd.Series(np.sqrt(np.diag(self._covariance())), self.params.index, name="se")

    def conf_int(self, alpha: float = 0.05) -> pd.DataFrame:
        """Wald intervals, cut off at 0 where weights cannot be negative.

        Args:
            alpha: One minus their coverage.

        Returns:
            `low` and `high` for each of `params`.

        Raises:
            InputError: If alpha is not between 0 and 1.
        """
        if not 0 < alpha < 1:
            raise InputError(f"alpha must be between 0 and 1, not {alpha}")
        margin = ndtri(1 - alpha / 2) * self.bse
        is_positive = self.params.index.isin([] if self.statistics.negative else self.chain.names)
        low = np.maximum(self.params - margin, np.where(is_positive, 0, -np.inf))
        return pd.DataFrame({"low": low, "high": self.params + margin})

    def random_effects(self, column: str) -> pd.DataFrame:
        """How far each speaker's or item's weights lie from the common ones.

        Args:
            column: One that was named in `random`.

        Returns:
            A row for each speaker or item, and a column for each effect.

        Raises:
            InputError: If the fit has no effects by that column.
        """
        if column not in self._groups:
            raise InputError(f"the fit has no random effects by {quote(column)}")
        shifts = self._groups[column].mean @ self.effects.scale(self._theta, column).T
        terms = list(self.effects.random[column])
        return pd.DataFrame(shifts, pd.Index(self._groups[column].levels, name=column), terms)

    @property
    def shrinkage(self) -> float | None:
        """About how much log-likelihood the prior cost, in nats; None if that is unknown."""
        return self.statistics.shrinkage if self.statistics.has_prior else 0.0

    def is_nested_in(self, other: "Fit") -> bool:
        """Whether this is `other` with some of its parameters set to 0.

        Args:
            other: A fit. Constraints are known by their names.

        Returns:
            True only for one theory, architecture and GEN.
        """

        def outline(fit: Fit) -> tuple[Any, ...]:
            chain = fit.chain
            stages = [(stage.title, stage.changes()) for stage in chain.stages]
            return chain.rule.name, chain.serial, chain.orders, stages

        def parameters(fit: Fit) -> set[Any]:
            random = ((by, *t) for by, terms in fit.effects.random.items() for t in terms.values())
            lapse = [("lapse", fit.effects.given_lapse)] if fit.lapse else []
            return {*fit.params.index, *random, *lapse}

        is_smaller = parameters(self) <= parameters(other) and self.df_model < other.df_model
        return is_smaller and outline(self) == outline(other)

    @property
    def notes(self) -> list[str]:
        """What a reader of the weights should know, in sentences."""
        notes = [] if self.converged else ["The fit did not converge; allow more steps."]
        if self.neglected > _NOTABLE:
            notes.append(
                "Some words have too many likely derivations to sum over, so the log-likelihood "
                f"may be off by {self.neglected:.2g} nats a response."
            )
        if names := self.statistics.unidentified:
            notes.append(
                f"The weights of {', '.join(names)} are not identifiable: other values fit as "
                "well, because violations are redundant, absent, or never on an observed form. "
                + ("Only a prior settles them." if self.statistics.has_prior else "Try a prior.")
            )
        return notes + self.statistics.theory_notes(self.chain.rule.title)

    def summary(self) -> pd.DataFrame:
        """Tabulate the estimates.

        Returns:
            Weights, standard errors and 95% intervals; then random effects and the lapse rate.
        """
        others = {
            f"sd by {column}: {term}": np.linalg.norm(row)
            for column, terms in self.effects.random.items()
            for term, row in zip(terms, self.effects.scale(self._theta, column), strict=True)
        }
        others |= {"lapse": np.float64(self.lapse)} if self.lapse else {}
        table = pd.concat([self.params, self.bse, self.conf_int()], axis=1)
        return pd.concat([table, pd.DataFrame({"weight": others})]) if others else table

    def _headline(self) -> str:
        theory = "" if self.chain.rule.sums_lattices else f"{self.chain.rule.title}. "
        if math.isnan(self.llf):
            return f"{theory}Weights as given"
        left_out = f" (about {self.neglected:.0e} a response left out)" if self.neglected else ""
        return (
            f"{theory}Log-likelihood {self.llf:.3f}{left_out}, n = {self.nobs:g}, "
            f"{self.df_model} parameters, AIC {self.aic:.1f}, AICc {self.aicc:.1f}, "
            f"BIC {self.bic:.1f}"
        )

    def __repr__(self) -> str:
        table = (self.summary().round(3) + 0).to_string(na_rep="")
        return "\n".join([self._headline(), table, *self.notes])

    def _repr_html_(self) -> str:
        first, *notes = (f"<p>{html.escape(text)}</p>" for text in [self._headline(), *self.notes])
        return "".join([first, (self.summary().round(3) + 0).to_html(na_rep=""), *notes])

    def joint_log_likelihood(self, items: Observations, by: str = "speaker") -> pd.Series:
        """The log-probability of all of each speaker's rows together, as a new speaker's.

        Args:
            items: As for `fit`.
            by: The column that names the speakers, or other groups.

        Returns:
            A natural log for each group, under its name as text.

        Raises:
            InputError: If a column is missing, or GEN cannot produce a form.
        """
        return self._predictor.joint(as_table(items, "form", by, *self.effects.covariates), by)

    def forms(self, word: str) -> list[str]:
        """Every surface form that the grammar can give an input.

        Args:
            word: The input.

        Returns:
            The forms, in no order of merit.

        Raises:
            InputError: If there are too many to list.
        """
        spelling = self.chain.spelling
        return list(map(spelling.spell, self._predictor.guesses.every_form(spelling.parse(word))))

    def tableau(self, word: str, stage: str = "", k: int = 10, **columns: object) -> pd.DataFrame:
        """The best candidates of one step, with their violations.

        Args:
            word: The input to that step.
            stage: A stratum or rule; by default the first.
            k: How many candidates to show.
            **columns: Values of covariates, or a speaker.

        Returns:
            A row for each candidate: its violations, `harmony` and `probability`.

        Raises:
            InputError: If the grammar has no such stage, or the word cannot be read.
        """
        limits.check_candidates(k)
        titles = [of.title for of in self.chain.stages]
        if stage and stage not in titles:
            raise InputError(f"{quote(stage)} is not a stratum or rule of this grammar")
        form, weights = self.chain.spelling.parse(word), self._weights_for(word, columns)
        number = titles.index(stage) if stage else 0
        return derivations.tableau(self.chain, number, form, weights, k)

    def derivations(self, word: str, form: str, k: int = 5, **columns: object) -> pd.DataFrame:
        """The likeliest ways from an input to a surface form.

        Args:
            word: The input.
            form: The surface form.
            k: How many derivations to show.
            **columns: Values of covariates, or a speaker.

        Returns:
            `derivation` and `probability`, best first; no rows if there is no way.

        Raises:
            InputError: If a word cannot be read.
        """
        limits.check_candidates(k)
        found = self._paths(word, form, k, columns)
        rows = [(derivations.describe(self.chain, path), chance) for path, chance in found]
        return pd.DataFrame(rows, columns=["derivation", "probability"])

    def simulate(self, items: Items, seed: int | np.random.Generator = 0) -> pd.DataFrame:
        """A random response to each item. New speakers get new effects.

        Args:
            items: Inputs, or rows with `input` and any covariates or speakers.
            seed: The same seed gives the same responses.

        Returns:
            The items, with all of their columns and a new `form`.

        Raises:
            InputError: As `predict` does.
        """
        table = as_table(self.task.table(items), *self.effects.covariates)
        return table.assign(form=self._draw_rows(table, np.random.default_rng(seed)))

    def _inputs(self, items: Any, more: Sequence[str] = ()) -> pd.DataFrame:
        """Every column stays, as it may name a speaker. Those of a response go with its form."""
        table = as_table(items, *more, *self.effects.covariates)
        return table if more else table.drop(columns=["form", "count", "chance"], errors="ignore")

    def _row(self, words: Sequence[Any], columns: Mapping[str, Any]) -> pd.DataFrame:
        for name in columns.keys() - {
            "input",
            "form",
            *self.effects.covariates,
            *self.effects.random,
        }:
            raise InputError(f"{quote(name)} is not an argument, a covariate or a grouping here")
        return super()._row(words, columns)

    def _rank_rows(self, inputs: pd.DataFrame, k: int) -> list[Ranking]:
        listed = self._predictor.likeliest(inputs.reset_index(drop=True), k, self._temperature)
        with np.errstate(divide="ignore"):
            logs = np.log(listed["probability"]).tolist()
        rankings: list[Ranking] = [[] for _ in range(len(inputs))]
        for row, form, log in zip(listed.index, listed["form"].tolist(), logs, strict=True):
            rankings[row].append((form, log))
        return rankings

    def _score_rows(self, rows: pd.DataFrame) -> np.ndarray:
        return self._predictor.log_probabilities(rows, self._temperature)

    def _draw_rows(self, inputs: pd.DataFrame, rng: np.random.Generator) -> list[str]:
        return self._predictor.draw(inputs, rng)

    def _tempered(self, temperature: float) -> Self:
        tempered = object.__new__(type(self))  # `copy` would work out the covariance.
        vars(tempered).update(vars(self), _temperature=temperature)
        return tempered

    def __getstate__(self) -> dict[str, Any]:
        """The covariance is worked out now, as the function that waits to do so cannot travel."""
        return super().__getstate__() | {"_covariance": partial(np.array, self._covariance())}

    def _paths(
        self, word: str, form: str, k: int, columns: Mapping[str, object]
    ) -> Iterator[tuple[list[Node], float]]:
        weights = self._weights_for(word, columns)
        chain = under_weights(self.chain, weights)
        start, surfaces = chain.spelling.parse(word), chain.spelling.readings(form)
        return islice(derivations.derivations(chain, start, surfaces, weights, k), k)

    def _weights_for(self, word: str, columns: Mapping[str, object]) -> np.ndarray:
        return self._predictor.typical_weights(self._row([word], columns))[0]

    def to_archive(self) -> Archive:
        effects = self.effects
        state = {
            "effects": {
                "covariates": effects.covariates,
                "random": effects.random,
                "lapse": effects.given_lapse,
                "correlated": effects.correlated,
                "categories": effects.categories,
            },
            "statistics": asdict(self.statistics),
            "levels": {column: of.levels for column, of in self._groups.items()},
        }
        arrays = {"theta": self._theta, "covariance": self._covariance()}
        for i, of in enumerate(self._groups.values()):
            arrays |= {f"mean{i}": of.mean, f"spread{i}": of.spread}
        archive = Archive(self.kind, state, arrays)
        save_chain(self.chain, archive)
        return archive

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        """Unpack a model, as `wugsmith.load` does.

        Args:
            archive: What its file holds.

        Returns:
            The model.
        """
        state, arrays, chain = archive.state, archive.arrays, load_chain(archive)
        groups = {
            column: Groups(levels, arrays[f"mean{i}"], arrays[f"spread{i}"])
            for i, (column, levels) in enumerate(state["levels"].items())
        }
        effects, covariance = Effects(chain.names, **state["effects"]), arrays["covariance"]
        statistics = Statistics(**state["statistics"])
        return cls(
            chain, effects, Estimate(arrays["theta"], groups, statistics, lambda: covariance)
        )
