"""What a grammar's parameters predict for a table of items, with their covariates and speakers."""

import math
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import logsumexp, ndtr

from wugsmith.data.grammar.observations import check_counts_named
from wugsmith.errors import InputError
from wugsmith.stochastic.grammar.engine import walks
from wugsmith.stochastic.grammar.engine.beams import likely_words
from wugsmith.stochastic.grammar.engine.chain import Chain
from wugsmith.stochastic.grammar.engine.guesses import Guesses
from wugsmith.stochastic.grammar.engine.reach import Focus
from wugsmith.stochastic.grammar.engine.spelling import Labels
from wugsmith.stochastic.grammar.engine.theories import under_weights
from wugsmith.stochastic.grammar.fitting.effects import (
    Contexts,
    Effects,
    Groups,
    normal_points,
    spanning,
)
from wugsmith.stochastic.grammar.fitting.likelihood import Likelihood
from wugsmith.stochastic.grammar.fitting.objective import (
    Doubt,
    Objective,
    drawn,
    split_points,
    student_stretch,
)
from wugsmith.stochastic.grammar.fitting.optimiser import Bounds, minimise
from wugsmith.stochastic.grammar.fitting.priors import Prior
from wugsmith.stochastic.grammar.fitting.tables import counts

# Draws of the random effects: to integrate over them, and to see how far they reach.
_MARGINAL_DRAWS, _SPANNING_DRAWS = 2048, 16
# Inputs are scored so many at a time, which bounds the memory of their lattices.
_INPUTS_AT_ONCE = 100
# Beyond the k forms that a search puts first, so many more are scored in full: k / 2, and a few.
_RUNNERS_UP = 5
# Finding the posterior of new speakers' effects: the gain in nats at which to stop, and the steps.
_POSTERIOR_GAIN, _POSTERIOR_STEPS = 1e-4, 200


class Predictor:
    """A chain, the layout of its parameters, their values, and what is known of each group.

    With a `doubt`, probabilities are averaged over what the fit leaves uncertain.
    """

    def __init__(
        self,
        chain: Chain,
        effects: Effects,
        theta: np.ndarray,
        groups: Mapping[str, Groups],
        doubt: Doubt | None = None,
    ) -> None:
        self._given = chain
        # Random effects take so many draws that a noisy rule must do with few of its own.
        chain = chain.under(chain.rule.rough()) if groups else under_weights(chain, theta)
        self.chain, self.effects, self.theta, self.groups = chain, effects, theta, groups
        self.lapse, self.doubt = effects.lapse(theta), doubt

    @cached_property
    def guesses(self) -> Guesses:
        """All the surface forms of each input."""
        return Guesses(self._given)

    def log_probabilities(self, table: pd.DataFrame, temperature: float = 1.0) -> np.ndarray:
        """Of each row's form, taken alone."""
        _check_temperature(temperature)
        if isinstance(self.chain.spelling, Labels):
            return self._score(table, temperature)
        values, batch = np.empty(len(table)), pd.factorize(table["input"])[0] // _INPUTS_AT_ONCE
        for rows in table.groupby(batch).indices.values():
            values[rows] = self._score(table.iloc[rows], temperature)
        return values

    def _score(self, table: pd.DataFrame, temperature: float) -> np.ndarray:
        contexts, groups = self._contexts(table, pool_unseen=True)
        focus = self._focus(contexts, groups, temperature)
        likelihood = Likelihood(self.chain, table, contexts.of_row, bool(self.lapse), focus)
        z, errors = self._draws(groups, _MARGINAL_DRAWS)
        values = drawn(likelihood, self.effects, self.theta, contexts, z, temperature, errors)
        return logsumexp(values, axis=1, b=1 / values.shape[1])[likelihood.cell].clip(max=0)

    def joint(self, table: pd.DataFrame, by: str) -> pd.Series:
        """The log-probability of all of each group's rows together, as a new group's."""
        check_counts_named(table, self.effects.covariates)
        table = table[counts(table) > 0]
        if by not in self.groups:
            values = pd.Series(self.log_probabilities(table) * counts(table))
            return values.groupby(table[by].astype(str).to_numpy(), sort=False).sum()
        table = table.assign(**{column: "" for column in self.groups if column not in table})
        focus = self._focus(*self._contexts(table.drop(columns=by), pool_unseen=True))
        objective = Objective(self.chain, self.effects, table, focus)
        objective.check_possible()
        groups = {c: self._known(c, levels) for c, levels in objective.levels.items()}
        start = objective.pack(self.theta, groups | {by: objective.unseen()[by]})
        # Only the new groups' own variables move.
        low, high, own = start.copy(), start.copy(), objective.slices[by]
        low[own], high[own] = -np.inf, np.inf
        problem = objective.problem(Bounds(low, high), Prior.of(self.effects, 0.0, 1.0))
        groups = objective.groups(minimise(problem, start, _POSTERIOR_GAIN, _POSTERIOR_STEPS).x)
        return objective.integrate(self.theta, {by: groups[by]} | groups, self.doubt)

    def likeliest(self, table: pd.DataFrame, k: int, temperature: float) -> pd.DataFrame:
        """Each row's k likeliest forms. A search proposes them, and each is scored in full."""
        _check_temperature(temperature)
        keys = list(zip(table["input"], map(tuple, self.typical_weights(table)), strict=True))
        # Averaging over random effects can reorder more.
        wanted = k + (2 * k if self.groups else k // 2) + _RUNNERS_UP
        words_under = defaultdict(list)
        for word, weights in dict.fromkeys(keys):
            words_under[weights].append(word)
        found = {}
        for weights, words in words_under.items():
            forms = [self.chain.spelling.parse(str(word)) for word in words]
            lists = likely_words(self.chain, forms, np.array(weights) / temperature, k)
            for word, likely in zip(words, lists, strict=True):
                found[word, weights] = [form for form, _ in likely.most_common(wanted)]
        item = np.arange(len(table)).repeat([len(found[key]) for key in keys])
        rows = table.iloc[item].assign(rank=0, form=[form for key in keys for form in found[key]])
        scores = self.log_probabilities(rows, temperature)
        order = np.lexsort((rows["form"].to_numpy(str), -scores.round(9), item))
        rank = 1 + np.arange(len(item)) - np.searchsorted(item, item)
        return rows.iloc[order].assign(rank=rank, probability=np.exp(scores[order]))[rank <= k]

    def draw(self, table: pd.DataFrame, rng: np.random.Generator) -> list[str]:
        """A random surface form for each row."""
        contexts, groups = self._contexts(table, pool_unseen=False)
        z = {c: of.draws(rng.normal(size=(*of.mean.shape, 1))) for c, of in groups.items()}
        weights = self.effects.weights(self.theta, contexts, z)[:, :, 0]
        spelling, forms = self.chain.spelling, np.empty(len(table), dtype=object)
        code, words = pd.factorize(table["input"])
        inputs = np.array([spelling.parse(str(word)) for word in words], dtype=object)
        for context, rows in table.groupby(contexts.of_row, sort=False).indices.items():
            forms[rows] = walks.draw(
                self.chain, inputs[code[rows]].tolist(), weights[:, context], rng
            )
        if self.lapse:
            is_guess = rng.random(len(table)) < self.lapse
            for number in np.unique(code[is_guess]):
                [rows] = np.nonzero(is_guess & (code == number))
                forms[rows] = self.guesses.draw(inputs[number], len(rows), rng)
        spoken = {form: spelling.pronounce(form) for form in set(forms)}
        return [spoken[form] for form in forms]

    def typical_weights(self, table: pd.DataFrame) -> np.ndarray:
        """Shape (rows, constraints), with each random effect at its mean."""
        contexts, groups = self._contexts(table, pool_unseen=True)
        z = {column: of.mean[:, :, None] for column, of in groups.items()}
        return self.effects.weights(self.theta, contexts, z)[:, contexts.of_row, 0].T

    def _draws(
        self, groups: Mapping[str, Groups], n: int
    ) -> tuple[dict[str, np.ndarray], np.ndarray | None]:
        """Evenly spread draws of each group's z, and of any errors of the weights."""
        if not self.doubt:
            noise = split_points(self.effects, n)
            return {column: of.draws(noise[column]) for column, of in groups.items()}, None
        # Each grouping takes a dimension for each term, and one for its variance.
        ends = np.cumsum([of.mean.shape[1] + 1 for of in groups.values()], dtype=int)
        points = normal_points(ends.max(initial=0) + len(self.doubt.spread), n)
        *of_groups, of_weights = np.split(points, ends)
        z = {}
        for (column, of), own in zip(groups.items(), of_groups, strict=True):
            stretch = student_stretch(ndtr(own[-1]), self.doubt.degrees[column])
            is_new = ~pd.Index(of.levels).isin(self.groups[column].levels)
            z[column] = of.draws(own[:-1] * np.where(is_new[:, None, None], stretch, 1))
        return z, self.doubt.spread @ of_weights

    def _focus(
        self, contexts: Contexts, groups: Mapping[str, Groups], temperature: float = 1.0
    ) -> Focus:
        terms = sum(map(len, self.effects.random.values()))
        noise = split_points(self.effects, _SPANNING_DRAWS << terms.bit_length())
        z = {column: of.draws(noise[column]) for column, of in groups.items()}
        return Focus(spanning(self.effects.weights(self.theta, contexts, z) / temperature))

    def _contexts(
        self, table: pd.DataFrame, pool_unseen: bool
    ) -> tuple[Contexts, dict[str, Groups]]:
        codes, groups = {}, {}
        for column, known in self.groups.items():
            # Without the column, each row is another speaker's.
            levels = table[column].astype(str) if column in table else pd.RangeIndex(len(table))
            levels = levels.where(levels.isin(known.levels), -1) if pool_unseen else levels
            codes[column], distinct = pd.factorize(levels, use_na_sentinel=False)
            groups[column] = self._known(column, list(distinct))
        return self.effects.contexts(table, codes), groups

    def _known(self, column: str, levels: list[str]) -> Groups:
        """What the fit knows of these groups: of new ones, only the population."""
        known = self.groups[column]
        found = Groups.unseen(levels, known.mean.shape[1])
        places = pd.Index(known.levels).get_indexer(levels)
        is_seen = places >= 0
        found.mean[is_seen] = known.mean[places[is_seen]]
        found.spread[is_seen] = known.spread[places[is_seen]]
        return found


def _check_temperature(temperature: float) -> None:
    if not 0 < temperature < math.inf:
        raise InputError(f"the temperature must be above 0, not {temperature}")
