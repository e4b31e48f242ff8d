"""A MaxEnt grammar over all strings (Hayes & Wilson 2008), with exact sums.

>>> model = Phonotactics(["[-syl] #", "[+syl] [+syl]"]).fit(["ta", "tata", "ata", "tat", "a"] * 5)
>>> model.violations(["taat"]).iloc[0].to_dict()
{'*[-syl] #': 1, '*[+syl] [+syl]': 1}
"""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from functools import cached_property, reduce
from typing import Self

import numpy as np
import pandas as pd

from wugsmith import limits
from wugsmith.data.files.archive import Archive
from wugsmith.errors import InputError, quote
from wugsmith.eval.tasks.base import Items
from wugsmith.fst.phonology.constraints import Constraint, Markedness
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.stochastic.grammar.fitting.effects import check_names
from wugsmith.stochastic.grammar.learning import inventories
from wugsmith.stochastic.grammar.learning.automaton import Automaton, Counter, Counters
from wugsmith.stochastic.grammar.learning.classes import Classes
from wugsmith.stochastic.grammar.learning.induction import induce
from wugsmith.stochastic.grammar.learning.learner import Settings
from wugsmith.stochastic.grammar.learning.sites import Sites
from wugsmith.stochastic.grammar.learning.weights import Evidence
from wugsmith.stochastic.phonotactics.base import Lexicon, PhonotacticModel
from wugsmith.stochastic.phonotactics.distribution import Distribution

# As many as Gouskova & Gallagher (2020) allow.
_MOST_BY_DEFAULT = 100


class Phonotactics(PhonotacticModel):
    """Weighted constraints on words: your own, learnt ones, or both.

    A word's probability is that of its length, times exp(-penalty) over the sum of that for all
    strings of its length. The penalty is the weighted sum of its violations.

    Args:
        constraints: Your own: `Markedness` objects, or text such as `"[-son +voi] #"` and
            `"[αback] [-αback] on V"`.
        features: An `Inventory`, or the file of a chart. Without one, words must be in IPA.
        learn: The most constraints to add. By default 100 if you give none, and else 0.
        tiers: Whether to look for tiers.
        sigma: The standard deviation of the prior on weights; `math.inf` for no prior. By default
            it is chosen by held-out likelihood.
        seed: The same seed gives the same grammar.

    Attributes:
        constraints: After `fit`, all of the grammar's constraints. Learnt ones are `Markedness`.
        params: Their weights, by name.
        sigma: That of the prior, as given or chosen.

    Raises:
        InputError: If an argument is out of range, or two constraints have one name.
    """

    kind = "phonotactics/maxent"

    def __init__(
        self,
        constraints: Iterable[Constraint | str] = (),
        *,
        features: inventories.Features = None,
        learn: int | None = None,
        tiers: bool = True,
        sigma: float | None = None,
        seed: int = 0,
    ) -> None:
        listed = [constraints] if isinstance(constraints, str | Constraint) else constraints
        self._given = self.constraints = [_constraint(own) for own in listed]
        names = list(map(str, self._given))
        for name in (name for name in names if names.count(name) > 1):
            raise InputError(f"two constraints are both named {quote(name)}")
        most = (0 if names else _MOST_BY_DEFAULT) if learn is None else learn
        self._settings = Settings(most, tiers, sigma, seed)
        self._features = features

    def fit(self, words: Items) -> Self:
        """Find the constraints, and their weights. Ctrl-C ends the search with those so far.

        Args:
            words: Words, a mapping from words to counts, or a DataFrame with `word` and perhaps
                `count`. Segments may have spaces between them.

        Returns:
            The model.

        Raises:
            InputError: If a word has a segment that the chart lacks, the chart cannot tell two
                segments apart, or the words or constraints are past a limit.
        """
        chart = inventories.given(self._features)
        lexicon = Lexicon.of(words, chart.segments if chart else ())
        inventory = chart or Inventory(**inventories.arguments_for(lexicon.segments), hidden="")
        lengths = lexicon.words.lengths
        evidence = Evidence(
            counters=Counters(inventory),
            sites=Sites.of_all_strings(len(lexicon.segments), lengths.max()),
            faithfulness={},
            paths=lexicon.words,
            contest=lengths,
            counts=lexicon.counts,
        )
        classes = Classes(inventory) if self._settings.most else None
        grammar = induce(evidence, classes, self._given, self._settings).grammar
        self._forget_derived()
        self._lexicon, self.sigma = lexicon, grammar.sigma
        self.constraints = grammar.likelihood.constraints
        self._counters = grammar.likelihood.automaton.counters
        self.params = pd.Series(grammar.weights, list(map(str, self.constraints)), name="weight")
        return self

    @cached_property
    def _automaton(self) -> Automaton:
        return reduce(Automaton.plus, self._counters, Automaton.empty(len(self._lexicon.segments)))

    def _distribute(self) -> Distribution:
        penalties = self._automaton.violations @ self.params.to_numpy(float)
        by_state = penalties.reshape(len(self._automaton), -1)
        return Distribution(self._automaton.following, by_state, _lengths(self._lexicon))

    def _tempered(self, temperature: float) -> Self:
        if not temperature > 0:
            raise InputError(f"the temperature must be above 0, not {temperature}")
        return self.with_weights(self.params / temperature)

    def with_weights(self, weights: Mapping[str, float] | Sequence[float]) -> Self:
        """Copy the fitted grammar with weights of your own, to score or to simulate.

        Args:
            weights: By name, where any not named stay as they are; or in the order of `params`.

        Returns:
            The copy. Its words have the same lengths.

        Raises:
            InputError: If the model is not fitted, a name is unknown, or a weight is not finite.
        """
        names = list(self._ready().params.index)
        if isinstance(weights, Mapping | pd.Series):
            check_names(weights.keys(), names)
            weights = [weights.get(name, self.params[name]) for name in names]
        values = np.array(weights, dtype=float)
        if values.shape != (len(names),) or not np.isfinite(values).all():
            raise InputError(f"give a finite weight for each of {', '.join(names)}")
        other = copy(self)
        other.params = pd.Series(values, names, name="weight")
        return other

    @property
    def log_likelihood(self) -> float:
        """Of the words that it was fitted to, without the prior."""
        logs = self._distribution.log_probabilities(self._lexicon.words)
        return float(self._lexicon.counts @ logs)

    def violations(self, words: Items) -> pd.DataFrame:
        """Count each word's violations.

        Args:
            words: Words, or a DataFrame with the column `word`.

        Returns:
            A row for each word, and a column for each constraint.

        Raises:
            InputError: If the model is not fitted, or a word has a segment that the chart lacks.
        """
        listed = self._ready()._inputs(words, ["word"])["word"]
        counts = self._automaton.count(self._numbered(listed)[0])
        is_whole = bool((counts % 1 == 0).all())
        return pd.DataFrame(counts, pd.Index(listed), self.params.index, int if is_whole else float)

    def summary(self) -> pd.DataFrame:
        """List the constraints, heaviest first.

        Returns:
            Each one's `weight`, and its violations in the data: `observed`.

        Raises:
            InputError: If the model is not fitted.
        """
        observed = self._ready()._lexicon.counts @ self._automaton.count(self._lexicon.words)
        table = self.params.to_frame().assign(observed=observed).rename_axis("constraint")
        return table.sort_values("weight", ascending=False, kind="stable")

    def to_archive(self) -> Archive:
        # The counters stand for the constraints, so the file needs neither chart nor notation.
        state = {
            "lexicon": self._lexicon.state(),
            "sigma": self.sigma if np.isfinite(self.sigma) else None,
            "constraints": [
                {
                    "pattern": getattr(own, "pattern", ""),
                    "tier": getattr(own, "tier", ""),
                    "name": name,
                }
                for own, name in zip(self.constraints, self.params.index, strict=True)
            ],
        }
        arrays = self._lexicon.arrays() | {"weights": self.params.to_numpy(float)}
        for number, counter in enumerate(self._counters):
            arrays |= {f"following{number}": counter.following, f"counts{number}": counter.counts}
        return Archive(self.kind, state, arrays)

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        state, arrays = archive.state, archive.arrays
        model = cls([Markedness(**own) for own in state["constraints"]], learn=0)
        model._lexicon = Lexicon.restored(state["lexicon"], arrays)
        model.sigma = state["sigma"] or np.inf
        model.params = pd.Series(
            arrays["weights"], list(map(str, model.constraints)), name="weight"
        )
        model._counters = tuple(
            Counter(arrays[f"following{number}"].astype(np.int32), arrays[f"counts{number}"])
            for number in range(len(model.constraints))
        )
        for following, counts in model._counters:
            states, segments = len(following), len(model._lexicon.segments)
            is_shaped = (following.shape, counts.shape) == (
                (states, segments),
                (states, segments + 1),
            )
            if not (is_shaped and 0 <= following.min() <= following.max() < states):
                raise ValueError("a counter does not fit the segments")
        return model

    def __repr__(self) -> str:
        if not self._is_fitted():
            return f"Phonotactics({list(map(str, self._given))})"
        headline = f"Log-likelihood {self.log_likelihood:.3f}, n = {self._lexicon.counts.sum():g}"
        return f"{headline}, sigma {self.sigma:g}\n{self.summary().round(3).to_string()}"


def _constraint(given: Constraint | str) -> Constraint:
    """Text is read as a constraint prints itself: `*pattern on tier`."""
    if isinstance(given, Constraint):
        return given
    if not isinstance(given, str):
        raise InputError(f"{quote(given)} is not a constraint; try Markedness(...)")
    pattern, _, tier = given.strip().removeprefix("*").partition(" on ")
    return Markedness(pattern.strip(), tier=tier.strip())


def _lengths(lexicon: Lexicon) -> np.ndarray:
    """Each length's share of the words, with one more word spread geometrically over all."""
    lengths, size = lexicon.words.lengths, limits.WORD_LENGTH + 1
    mean = np.average(lengths, weights=lexicon.counts)
    spread = np.append(0, (mean / (mean + 1)) ** np.arange(size - 1))
    counts = np.bincount(lengths, lexicon.counts, size) + spread / spread.sum()
    return counts / counts.sum()
