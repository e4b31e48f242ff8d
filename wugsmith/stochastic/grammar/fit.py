"""A grammar with its weights: what was estimated, and what it predicts."""

import html
import math
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import Bounds
from scipy.special import logsumexp, ndtri

from wugsmith import limits
from wugsmith.data.files.archive import Archive
from wugsmith.data.files.table import StrPath
from wugsmith.data.grammar.observations import Observations, check_counts_named
from wugsmith.errors import InputError, quote
from wugsmith.stochastic.grammar import derivations
from wugsmith.stochastic.grammar.chain import Chain
from wugsmith.stochastic.grammar.effects import Contexts, Effects, Groups
from wugsmith.stochastic.grammar.estimation import descend
from wugsmith.stochastic.grammar.objective import Objective, drawn, split_points
from wugsmith.stochastic.grammar.observations import (
    Likelihood,
    as_table,
    counts,
)

_MARGINAL_DRAWS = 2048


@dataclass(frozen=True)
class Statistics:
    llf: float = math.nan
    nobs: float = math.nan
    converged: bool = True
    unidentified: list[str] = field(default_factory=list)
    negative: bool = False
    has_prior: bool = False


class Fit:
    """The results of `fit`, named as in statsmodels. `llf` leaves out the prior."""

    def __init__(
        self,
        chain: Chain,
        effects: Effects,
        theta: np.ndarray,
        groups: Mapping[str, Groups],
        statistics: Statistics,
        covariance: Callable[[], np.ndarray],
    ) -> None:
        self.chain, self.effects, self.statistics = chain, effects, statistics
        self._theta, self._groups, self._covariance = theta, dict(groups), covariance
        self.params = pd.Series(theta[: len(effects.fixed)], effects.fixed, name="weight")
        self.lapse, self.df_model = effects.lapse(theta), effects.size
        self.llf, self.nobs, self.converged = statistics.llf, statistics.nobs, statistics.converged
        k, n = self.df_model, self.nobs
        self.aic, self.bic = 2 * k - 2 * self.llf, k * math.log(n) - 2 * self.llf
        self.aicc = self.aic + 2 * k * (k + 1) / (n - k - 1) if n > k + 1 else math.nan

    def cov_params(self) -> pd.DataFrame:
        return pd.DataFrame(self._covariance(), self.params.index, self.params.index)

    @property
    def bse(self) -> pd.Series:
        """Standard errors: infinite for weights that are not identifiable."""
        return pd.Series(np.sqrt(np.diag(self._covariance())), self.params.index, name="se")

    def conf_int(self, alpha: float = 0.05) -> pd.DataFrame:
        """Wald intervals, cut off at 0 where weights cannot be negative."""
        if not 0 < alpha < 1:
            raise InputError(f"alpha must be between 0 and 1, not {alpha}")
        margin = ndtri(1 - alpha / 2) * self.bse
        is_positive = self.params.index.isin([] if self.statistics.negative else self.chain.names)
        low = np.maximum(self.params - margin, np.where(is_positive, 0, -np.inf))
        return pd.DataFrame({"low": low, "high": self.params + margin})

    def random_effects(self, column: str) -> pd.DataFrame:
        """How far each speaker's or item's weights lie from the common ones."""
        if column not in self._groups:
            raise InputError(f"the fit has no random effects by {quote(column)}")
        shifts = self._groups[column].mean @ self.effects.scale(self._theta, column).T
        terms = list(self.effects.random[column])
        return pd.DataFrame(shifts, pd.Index(self._groups[column].levels, name=column), terms)

    def is_nested_in(self, other: "Fit") -> bool:
        """Whether this is `other` with some of its parameters set to 0."""

        def outline(fit: Fit) -> tuple[Any, ...]:
            chain = fit.chain
            return chain.serial, chain.orders, [(s.title, s.changes()) for s in chain.stages]

        def parameters(fit: Fit) -> set[Any]:
            random = ((by, *t) for by, terms in fit.effects.random.items() for t in terms.values())
            lapse = [("lapse", fit.effects.given_lapse)] if fit.lapse else []
            return {*fit.params.index, *random, *lapse}

        is_smaller = parameters(self) <= parameters(other) and self.df_model < other.df_model
        return is_smaller and outline(self) == outline(other)

    @property
    def notes(self) -> list[str]:
        advice = ", and keep covariates near 1 in size" * bool(self.effects.covariates)
        notes = [] if self.converged else [f"The fit did not converge; allow more steps{advice}."]
        if names := self.statistics.unidentified:
            notes.append(
                f"The weights of {', '.join(names)} are not identifiable: other values fit as "
                "well, because violations are redundant, absent, or never on an observed form. "
                + ("Only a prior settles them." if self.statistics.has_prior else "Try a prior.")
            )
        return notes

    def summary(self) -> pd.DataFrame:
        """Weights, standard errors and 95% intervals; then random effects and the lapse rate."""
        others = {
            f"sd by {column}: {term}": np.linalg.norm(row)
            for column, terms in self.effects.random.items()
            for term, row in zip(terms, self.effects.scale(self._theta, column), strict=True)
        }
        others |= {"lapse": np.float64(self.lapse)} if self.lapse else {}
        table = pd.concat([self.params, self.bse, self.conf_int()], axis=1)
        return pd.concat([table, pd.DataFrame({"weight": others})]) if others else table

    def _headline(self) -> str:
        if math.isnan(self.llf):
            return "Weights as given"
        return (
            f"Log-likelihood {self.llf:.3f}, n = {self.nobs:g}, {self.df_model} parameters, "
            f"AIC {self.aic:.1f}, AICc {self.aicc:.1f}, BIC {self.bic:.1f}"
        )

    def __repr__(self) -> str:
        table = (self.summary().round(3) + 0).to_string(na_rep="")
        return "\n".join([self._headline(), table, *self.notes])

    def _repr_html_(self) -> str:
        first, *notes = (f"<p>{html.escape(text)}</p>" for text in [self._headline(), *self.notes])
        return "".join([first, (self.summary().round(3) + 0).to_html(na_rep=""), *notes])

    def log_probabilities(self, items: Observations, temperature: float = 1.0) -> np.ndarray:
        """The log-probability of each row's `form`, taken alone.

        The effects of speakers or items that the fit has not seen are integrated out.
        """
        _check_temperature(temperature)
        table = as_table(items, "form", *self.effects.covariates)
        contexts, groups = self._contexts(table, pool_unseen=True)
        noise = split_points(self.effects, _MARGINAL_DRAWS)
        z = {column: of.draws(noise[column]) for column, of in groups.items()}
        likelihood = Likelihood(self.chain, table, contexts.of_row, bool(self.lapse))
        values = drawn(likelihood, self.effects, self._theta, contexts, z, temperature)
        return logsumexp(values, axis=1, b=1 / values.shape[1])[likelihood.cell]

    def joint_log_likelihood(self, items: Observations, by: str = "speaker") -> pd.Series:
        """The log-probability of all of each speaker's rows together, as a new speaker's."""
        table = as_table(items, "form", by, *self.effects.covariates)
        check_counts_named(table, self.effects.covariates)
        table = table[counts(table) > 0]
        if by not in self._groups:
            values = pd.Series(self.log_probabilities(table) * counts(table))
            return values.groupby(table[by].astype(str).to_numpy(), sort=False).sum()
        table = table.assign(**{column: "" for column in self._groups if column not in table})
        objective = Objective(self.chain, self.effects, table)
        objective.check_possible()
        groups = {c: self._known(c, levels) for c, levels in objective.levels.items()}
        start = objective.pack(self._theta, groups | {by: objective.unseen()[by]})
        low, high, own = start.copy(), start.copy(), objective.slices[by]
        low[own], high[own] = objective.lower_bounds()[own], np.inf
        result = descend(objective, start, Bounds(low, high), objective.nobs, 200, rough=True)
        groups = objective.groups(result.x)
        return objective.integrate(self._theta, {by: groups[by]} | groups)

    def predict(self, items: Observations, k: int = 1, temperature: float = 1.0) -> pd.DataFrame:
        """Each item's k likeliest forms, under the item's index label."""
        limits.check_candidates(k)
        _check_temperature(temperature)
        table = as_table(items, *self.effects.covariates)
        table = table.drop(columns=["form", "count", "chance"], errors="ignore")
        keys = list(zip(table["input"], map(tuple, self._typical_weights(table)), strict=True))
        found = {
            (word, weights): derivations.forms(
                self.chain, self.chain.notation.parse(word), np.array(weights) / temperature, k
            )
            for word, weights in set(keys)
        }
        item = np.arange(len(table)).repeat([len(found[key]) for key in keys])
        rows = table.iloc[item].assign(
            rank=0, form=[self.chain.notation.spell(form) for key in keys for form in found[key]]
        )
        scores = self.log_probabilities(rows, temperature)
        order = np.lexsort((-scores.round(12), item))
        rank = 1 + np.arange(len(item)) - np.searchsorted(item, item)
        return rows.iloc[order].assign(rank=rank, probability=np.exp(scores[order]))[rank <= k]

    def candidates(
        self, word: str, k: int = 10, temperature: float = 1.0, **columns: object
    ) -> pd.DataFrame:
        """An input's k likeliest surface forms. `columns` gives covariates or a speaker."""
        found = self.predict(self._item(word, columns), k, temperature)
        return found[["form", "probability"]].reset_index(drop=True)

    def forms(self, word: str) -> list[str]:
        """Every surface form that the grammar can give an input."""
        notation, reach = self.chain.notation, self.chain.explore(self.chain.notation.parse(word))
        surfaces = (notation.surface(reach.nodes[end][1]) for end in reach.ends)
        return list(dict.fromkeys(map(notation.spell, surfaces)))

    def tableau(self, word: str, stage: str = "", k: int = 10, **columns: object) -> pd.DataFrame:
        """The k most harmonic candidates at the first step, or in the stratum or rule named."""
        limits.check_candidates(k)
        titles = [of.title for of in self.chain.stages]
        if stage and stage not in titles:
            raise InputError(f"{quote(stage)} is not a stratum or rule of this grammar")
        form, weights = self.chain.notation.parse(word), self._weights_for(word, columns)
        return derivations.tableau(
            self.chain, titles.index(stage) if stage else 0, form, weights, k
        )

    def derivations(self, word: str, form: str, k: int = 5, **columns: object) -> pd.DataFrame:
        """The k likeliest ways from an input to a surface form."""
        limits.check_candidates(k)
        notation, weights = self.chain.notation, self._weights_for(word, columns)
        surface = notation.surface(notation.parse(form))
        found = derivations.derivations(self.chain, notation.parse(word), surface, weights, k)
        return pd.DataFrame(islice(found, k), columns=["derivation", "probability"])

    def sample(self, word: str, n: int = 1, seed: int = 0, **columns: object) -> list[str]:
        return self.simulate(self._item(word, columns, n), seed)["form"].tolist()

    def simulate(self, items: Observations, seed: int = 0) -> pd.DataFrame:
        """The items, each with a `form` drawn from the grammar. New speakers get new effects."""
        table, rng = as_table(items, *self.effects.covariates), np.random.default_rng(seed)
        contexts, groups = self._contexts(table, pool_unseen=False)
        z = {c: of.draws(rng.normal(size=(*of.mean.shape, 1))) for c, of in groups.items()}
        weights = self.effects.weights(self._theta, contexts, z)[:, :, 0]
        forms, notation = np.empty(len(table), dtype=object), self.chain.notation
        cells = table.groupby([table["input"].to_numpy(), contexts.of_row], sort=False).indices
        for (word, context), rows in cells.items():
            form = notation.parse(word)
            sampled = derivations.sample(self.chain, form, weights[:, context], len(rows), rng)
            forms[rows] = list(map(notation.spell, sampled))
            if self.lapse and len(guesses := rows[rng.random(len(rows)) < self.lapse]):
                forms[guesses] = rng.choice(self.forms(word), len(guesses)).tolist()
        return table.assign(form=forms.tolist())

    def _contexts(
        self, table: pd.DataFrame, pool_unseen: bool
    ) -> tuple[Contexts, dict[str, Groups]]:
        codes, groups = {}, {}
        for column, known in self._groups.items():
            # Without the column, each row is another speaker's.
            levels = table[column].astype(str) if column in table else pd.RangeIndex(len(table))
            levels = levels.where(levels.isin(known.levels), -1) if pool_unseen else levels
            codes[column], distinct = pd.factorize(levels, use_na_sentinel=False)
            groups[column] = self._known(column, list(distinct))
        return self.effects.contexts(table, codes), groups

    def _known(self, column: str, levels: list[str]) -> Groups:
        """What the fit knows of these groups: of new ones, only the population."""
        known = self._groups[column]
        found = Groups.unseen(levels, known.mean.shape[1])
        places = pd.Index(known.levels).get_indexer(levels)
        is_seen = places >= 0
        found.mean[is_seen] = known.mean[places[is_seen]]
        found.spread[is_seen] = known.spread[places[is_seen]]
        return found

    def _typical_weights(self, table: pd.DataFrame) -> np.ndarray:
        """Shape (rows, constraints), with each random effect at its mean."""
        contexts, groups = self._contexts(table, pool_unseen=True)
        z = {column: of.mean[:, :, None] for column, of in groups.items()}
        return self.effects.weights(self._theta, contexts, z)[:, contexts.of_row, 0].T

    def _weights_for(self, word: str, columns: Mapping[str, object]) -> np.ndarray:
        return self._typical_weights(self._item(word, columns))[0]

    def _item(self, word: str, columns: Mapping[str, object], rows: int = 1) -> pd.DataFrame:
        for name in columns.keys() - {*self.effects.covariates, *self.effects.random}:
            raise InputError(f"{quote(name)} is not an argument, a covariate or a grouping here")
        return as_table(pd.DataFrame({"input": [word] * rows, **columns}), *self.effects.covariates)

    def to_archive(self) -> Archive:
        effects = self.effects
        state = {
            "effects": {
                "covariates": effects.covariates,
                "random": effects.random,
                "lapse": effects.given_lapse,
                "correlated": effects.correlated,
            },
            "statistics": asdict(self.statistics),
            "levels": {column: of.levels for column, of in self._groups.items()},
        }
        arrays = {"theta": self._theta, "covariance": self._covariance()}
        for i, of in enumerate(self._groups.values()):
            arrays |= {f"mean{i}": of.mean, f"spread{i}": of.spread}
        self.chain.save_to(archive := Archive("grammar/fit", state, arrays))
        return archive

    def save(self, path: StrPath) -> None:
        """Write the grammar and its weights to one file, which `wugsmith.load` opens."""
        self.to_archive().write(path)

    @classmethod
    def from_archive(cls, archive: Archive) -> "Fit":
        state, arrays, chain = archive.state, archive.arrays, Chain.from_archive(archive)
        groups = {
            column: Groups(levels, arrays[f"mean{i}"], arrays[f"spread{i}"])
            for i, (column, levels) in enumerate(state["levels"].items())
        }
        effects, covariance = Effects(chain.names, **state["effects"]), arrays["covariance"]
        statistics = Statistics(**state["statistics"])
        return cls(chain, effects, arrays["theta"], groups, statistics, lambda: covariance)


def _check_temperature(temperature: float) -> None:
    if not 0 < temperature < math.inf:
        raise InputError(f"the temperature must be above 0, not {temperature}")
