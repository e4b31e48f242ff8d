"""One architecture under ranked OT or under Harmonic Grammar."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wugsmith.errors import InputError, choose, quote
from wugsmith.stochastic.grammar.categorical.contests import Choices
from wugsmith.stochastic.grammar.categorical.following import Derivation, Follower
from wugsmith.stochastic.grammar.categorical.rankings import Rankings
from wugsmith.stochastic.grammar.categorical.regions import Region
from wugsmith.stochastic.grammar.categorical.weightings import Weightings
from wugsmith.stochastic.grammar.engine.chain import Chain
from wugsmith.stochastic.grammar.engine.spelling import Labels
from wugsmith.stochastic.grammar.engine.winners import Categorical, Ranked, Weighted

RULES: dict[str, Categorical] = {rule.name: rule for rule in (Ranked(), Weighted())}


class Outcome(NamedTuple):
    """A whole derivation, and the grammars that give it."""

    region: Region
    derivation: Derivation


class Theory:
    """A chain, a categorical rule, and all the grammars that they allow.

    Attributes:
        every: The region of all rankings, or of all weights.
    """

    def __init__(self, chain: Chain, name: str, low: Collection[int] = ()) -> None:
        if not chain.names:
            raise InputError("the grammar has no constraint")
        self.chain, self.rule = chain, choose(RULES, name, "categorical theory")
        size = len(chain.names)
        self.every: Region = Rankings.every(size, low) if name == "ot" else Weightings.every(size)
        self.choices = Choices.of(chain, self.every.is_ranked)

    def derive(self, values: np.ndarray) -> Callable[[Sequence[str]], list[Derivation]]:
        """The function that derives inputs under a ranking or under weights."""
        return Follower(self.chain, self.rule, values).derive

    def outcomes(
        self, region: Region, form: str, goes_on: Callable[[Derivation], bool] | None = None
    ) -> Iterator[Outcome]:
        """Divide a region by the derivation of an input. `goes_on` may drop unfinished ones."""
        stack = [Outcome(region, Derivation.of(self.chain, form))]
        while stack:
            region, derivation = outcome = stack.pop()
            if goes_on and not goes_on(derivation):
                continue
            if not derivation.waiting:
                yield outcome
                continue
            node = derivation.waiting.pop()
            choice = self.choices.at(node)
            parts = region.split(choice.contest)
            for winner, part in reversed(parts.items()):
                own = derivation.copy() if len(parts) > 1 else derivation
                own.take(self.chain, node, choice.outputs[winner])
                stack.append(Outcome(part, own))

    def divergence(self, word: str, values: np.ndarray) -> InputError:
        """The error for a derivation that does not converge."""
        return InputError(
            f"the derivation of {quote(word)} does not converge under {self.describe(values)}: it "
            "keeps growing, changing or branching into ties; add a constraint against each change "
            "that GEN makes"
        )

    def strata(self, heights: np.ndarray) -> list[list[str]]:
        """The names of the constraints, from the top down; those of each stage in turn."""
        names = np.array(self.chain.names, dtype=object)
        return [
            names[columns][heights[columns] == height].tolist()
            for columns in self.chain.columns
            for height in sorted(set(heights[columns].tolist()), reverse=True)
        ]

    def describe(self, values: np.ndarray) -> str:
        """As in `Dep, NoCoda ≫ Max`, or in `Dep 2, NoCoda 2, Max 1`."""
        stages = []
        for stage, columns in zip(self.chain.stages, self.chain.columns, strict=True):
            groups: dict[float, list[str]] = {}
            for name, value in zip(stage.names, values[columns].tolist(), strict=True):
                name = name.removeprefix(f"{stage.title}: ")
                label = name if self.every.is_ranked else f"{name} {value:g}"
                groups.setdefault(value, []).append(label)
            strata = [", ".join(groups[value]) for value in sorted(groups, reverse=True)]
            text = (" ≫ " if self.every.is_ranked else ", ").join(strata)
            stages.append(f"{stage.title}: {text}" if stage.title else text)
        return "; ".join(stages)


def full_name(chain: Chain, form: str) -> str:
    """A form with its hidden structure. A listed candidate's follows it in brackets."""
    spelled = chain.spelling.spell(form)
    is_named = isinstance(chain.spelling, Labels) and spelled != form
    return f"{chain.spelling.surface(form)} [{spelled}]" if is_named else spelled


def stage_number(chain: Chain, title: str) -> int:
    """The place of a stratum or rule among the stages; without a title, the first."""
    titles = [stage.title for stage in chain.stages]
    if title and title not in titles:
        raise InputError(f"{quote(title)} is not a stratum or rule of this grammar")
    return titles.index(title) if title else 0
