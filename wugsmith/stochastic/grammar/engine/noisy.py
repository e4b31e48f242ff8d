"""Noisy Harmonic Grammar and Stochastic OT: the best candidate wins, once weights are jittered.

A candidate's **leads** are its rivals' violations minus its own, a row for each rival. They alone
decide how often it wins. `cones` works that out for noisy weights, and `orders` for noisy ranks.
Candidates with the same violations share their wins equally, as in Praat.
"""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from wugsmith import limits
from wugsmith.errors import InputError
from wugsmith.stochastic.grammar.engine import cones
from wugsmith.stochastic.grammar.engine.choice import NEVER, ChoiceRule, Contests, Scorer
from wugsmith.stochastic.grammar.engine.graph import Scored, scatter
from wugsmith.stochastic.grammar.engine.orders import Orders
from wugsmith.stochastic.grammar.engine.stages import Stage, Tableau

# The standard deviation of the noise. It only sets the scale of the weights; this is Praat's.
NOISE = 2.0

# Past so many candidates, `chances` counts winners over draws, where it would integrate each.
_INTEGRATED = 64
# It then takes as many draws as fit in a number of comparisons, within a range.
_COMPARISONS, _FEWEST_DRAWS, _MOST_DRAWS = 20_000_000, 2**11, 2**16
# A contender that won no draw keeps this chance, so that a search can pass through it.
_UNSEEN = 1e-9


class Noisy(ChoiceRule):
    """A rule that adds normal noise to each weight, anew at each choice."""

    noise = NOISE

    @abstractmethod
    def _wins(self, leads: Sequence[np.ndarray]) -> Scorer:
        """From weights in units of the noise to the log-probability of each set of leads."""

    @abstractmethod
    def _winners(self, violations: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Which of some distinct rows of violations wins under each column of values."""

    def _competing(self, violations: np.ndarray) -> np.ndarray:
        """Which of a tableau's distinct rows of violations take part."""
        return np.ones(len(violations), dtype=bool)

    def _tableaux(self, contests: Contests) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
        """Each tableau's candidates, its distinct violations, and each candidate's row of them."""
        for start, stop in pairwise(contests.first.tolist()):
            rows, which = np.unique(contests.row[start:stop], return_inverse=True)
            yield slice(start, stop), contests.violations[rows], which

    def scorer(self, contests: Contests, chosen: np.ndarray) -> Scorer:
        if len(chosen) > limits.NOISY_CANDIDATES:
            raise InputError(
                f"{self.title} would need the chances of {len(chosen):,} candidates, past the "
                f"limit of {limits.NOISY_CANDIDATES:,}; narrow GEN, or use fewer or shorter words"
            )
        is_chosen = np.bincount(chosen, minlength=len(contests.row)) > 0
        # Candidates with the same leads are one event. Event 0 is that of never winning.
        event, ties = np.zeros(len(is_chosen), dtype=int), np.ones(len(is_chosen))
        numbers: dict[bytes, int] = {}
        all_leads = []
        for own, violations, which in self._tableaux(contests):
            ties[own], competes = np.bincount(which)[which], self._competing(violations)
            for place in np.flatnonzero(is_chosen[own] & competes[which]).tolist():
                leads = violations[competes] - violations[which[place]]
                leads = leads[leads.any(axis=1)]
                if (key := leads.tobytes()) not in numbers:
                    all_leads.append(leads)
                    numbers[key] = len(all_leads)
                event[own.start + place] = numbers[key]
        wins, event, log_ties = self._wins(all_leads), event[chosen], np.log(ties[chosen, None])
        to_events = scatter(event, 1 + len(all_leads))[1:]

        def score(weights: np.ndarray) -> Scored:
            scored = wins(weights / NOISE)
            values = np.vstack([np.full(weights.shape[1], NEVER), scored.values])
            return Scored(
                values[event] - log_ties,
                lambda demand: scored.gradient(to_events @ demand) / NOISE,
                lambda counts: scored.information(to_events @ counts) / NOISE**2,
            )

        return score

    def chances(self, stage: Stage, tableaux: Sequence[Tableau], weights: np.ndarray) -> np.ndarray:
        sizes = [len(tableau.rows) for tableau in tableaux]
        if sum(sizes) <= _INTEGRATED or max(sizes) <= 2:
            return super().chances(stage, tableaux, weights)
        draws = np.clip(1 << (_COMPARISONS // sum(sizes)).bit_length(), _FEWEST_DRAWS, _MOST_DRAWS)
        values = weights[:, None] + NOISE * cones.normal_draws(len(weights))[:, :draws]
        chances = np.empty(sum(sizes))
        for own, violations, which in self._tableaux(Contests.of(stage, tableaux)):
            [competing] = np.nonzero(self._competing(violations))
            parts = np.array_split(values, 1 + len(competing) * draws // _COMPARISONS, axis=1)
            winners = np.concatenate([self._winners(violations[competing], part) for part in parts])
            shares = np.zeros(len(violations))
            shares[competing] = np.bincount(winners, minlength=len(competing)) / draws + _UNSEEN
            chances[own] = (shares / np.bincount(which))[which]
        return chances


class NoisyHG(Noisy):
    """The most harmonic candidate wins (Boersma & Pater 2016), as in Praat's HarmonicGrammar.

    Noise may take a weight below 0, so a harmonically bounded candidate can win.
    """

    name, title = "noisy-hg", "Noisy Harmonic Grammar"

    def __init__(self, is_rough: bool = False) -> None:
        self._is_rough = is_rough

    def rough(self) -> ChoiceRule:
        return type(self)(is_rough=True)

    def _wins(self, leads: Sequence[np.ndarray]) -> Scorer:
        return cones.Cones(leads, self._is_rough)

    def _winners(self, violations: np.ndarray, values: np.ndarray) -> np.ndarray:
        return (values.T @ violations.T).argmin(axis=1)


class NoisyHGAmongContenders(NoisyHG):
    """The same, where a candidate that another harmonically bounds does not take part."""

    name, title = "noisy-hg-contenders", "Noisy Harmonic Grammar among contenders"
    needs = "undominated"

    def _competing(self, violations: np.ndarray) -> np.ndarray:
        competes = np.ones(len(violations), dtype=bool)
        for row in np.argsort(violations.sum(axis=1)).tolist():
            if competes[row]:
                competes &= (violations < violations[row]).any(axis=1)
                competes[row] = True
        return competes


class StochasticOT(Noisy):
    """Constraints are ranked by their noisy values (Boersma 1997; Boersma & Hayes 2001)."""

    name, title = "stochastic-ot", "Stochastic OT"
    needs = "ranked"
    is_relative = True

    def _wins(self, leads: Sequence[np.ndarray]) -> Scorer:
        return Orders(leads)

    def _winners(self, violations: np.ndarray, values: np.ndarray) -> np.ndarray:
        is_alive = np.ones((values.shape[1], len(violations)), dtype=bool)
        by_constraint = violations.T.astype(np.float32)
        for constraints in np.argsort(-values, axis=0):
            marks = np.where(is_alive, by_constraint[constraints], np.inf)
            is_alive = marks == marks.min(axis=1, keepdims=True)
        return is_alive.argmax(axis=1)
