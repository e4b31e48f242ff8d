"""Constraints, compiled to machines that count violations (Ellison 1994).

A `context` such as `"_ V"` or `"# _"` makes a faithfulness constraint positional.
"""

from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass, field
from typing import ClassVar

import numpy as np
import pynini

from wugsmith.fst.arrays import Arcs
from wugsmith.fst.phonology.features import feature_names
from wugsmith.fst.phonology.notation import check_text
from wugsmith.fst.phonology.pairs import Pairs
from wugsmith.fst.phonology.patterns import DOMAINS, Scope, count_matches, count_sites

# The arguments of ready-made constraints that hold notation.
_NOTATION = ("pattern", "segments", "feature", "context", "tier")


@dataclass(frozen=True)
class Constraint(ABC):
    """The base of all constraints. One of your own needs a `counter`, and a name or `describe`.

    Args:
        name: The name of its weight.
    """

    name: str = field(default="", kw_only=True)
    # Whether its counter reads the allomorphs that were not chosen.
    sees_inert: ClassVar[bool] = False

    def __post_init__(self) -> None:
        check_text(*(getattr(self, name, "") for name in _NOTATION))

    @abstractmethod
    def counter(self, pairs: Pairs) -> Arcs | pynini.Fst:
        """The machine that counts its violations.

        Args:
            pairs: The pairs of underlying and surface symbols that candidates are made of.

        Returns:
            An acceptor of every string of pairs, whose labels are their positions in
            `pairs.pairs` plus 1. A candidate's violations are the weight of its lightest path.
        """

    def labels(self) -> set[str]:
        """Find the labels of morphemes that its counter asks `pairs.labelled` about.

        Returns:
            The labels, such as `root`.
        """
        return {getattr(self, name, "") for name in ("within", "touching")}.difference(DOMAINS)

    def describe(self) -> str:
        """Name the constraint from its definition.

        Returns:
            The name that it goes by when it is given none.
        """
        return type(self).__name__

    def __str__(self) -> str:
        return self.name or self.describe()


@dataclass(frozen=True)
class Markedness(Constraint):
    """One violation wherever a match of the pattern ends.

    Args:
        pattern: What is banned, as in `"[-son +voi] #"` or `"[+nas αplace] [-son -αplace]"`.
        tier: A class, such as `"V"`. The pattern looks past all other segments.
        within: A label of morphemes, such as `root`: the whole match must lie in one of them.
            `morpheme` and `word` stand for any one.
        touching: A label of morphemes: some of the match must lie in one of them (Pater 2007).
        name: The name of its weight; by default the pattern, starred.
    """

    pattern: str
    _: KW_ONLY
    tier: str = ""
    within: str = ""
    touching: str = ""

    def counter(self, pairs: Pairs) -> Arcs:
        return count_matches(pairs, self.pattern, Scope(self.tier, self.within, self.touching))

    def describe(self) -> str:
        scope = {"on": self.tier, "in": self.within, "at": self.touching}
        return " ".join([f"*{self.pattern}", *(f"{word} {of}" for word, of in scope.items() if of)])


@dataclass(frozen=True)
class TwoLevel(Markedness):
    """A pattern that also sees the input (Koskenniemi 1983), and so can state opaque facts.

    `TwoLevel("/[-son]/ [-son -cg]")` bans a lax obstruent after an underlying obstruent, whether
    or not that one is pronounced.

    Args:
        pattern: As for `Markedness`, with `/k/` for an underlying segment and `k>ŋ` for a pair.
        tier: A class of underlying segments. The pattern looks past all others.
        within: As for `Markedness`.
        touching: As for `Markedness`.
        name: The name of its weight.
    """


@dataclass(frozen=True)
class Max(Constraint):
    """Do not delete.

    Args:
        segments: The underlying segments that it protects; by default all.
        context: Where, as in `"_ V"`; by default anywhere.
        within: A label of morphemes, such as `root`, to which it is indexed.
        name: The name of its weight.
    """

    segments: str = "[]"
    context: str = ""
    within: str = field(default="", kw_only=True)

    def counter(self, pairs: Pairs) -> Arcs:
        return count_sites(
            pairs, f"{self.segments}>∅", self.context, Scope(within=self.within).inside(pairs)
        )

    def describe(self) -> str:
        return _title("Max", self.segments, self.context, self.within)


@dataclass(frozen=True)
class Dep(Constraint):
    """Do not insert.

    Args:
        segments: The surface segments that it bans; by default all.
        context: Where, as in `"# _"`; by default anywhere.
        within: A label of morphemes, such as `root`, to which it is indexed.
        name: The name of its weight.
    """

    segments: str = "[]"
    context: str = ""
    within: str = field(default="", kw_only=True)

    def counter(self, pairs: Pairs) -> Arcs:
        if not self.within:
            return count_sites(pairs, f"∅>{self.segments}", self.context)
        # What is inserted at a morpheme's edge is not in it.
        inside = self.context or "/[]/ _ /[]/"
        return count_sites(pairs, f"∅>{self.segments}", inside, scope=Scope(within=self.within))

    def describe(self) -> str:
        return _title("Dep", self.segments, self.context, self.within)


@dataclass(frozen=True)
class Ident(Constraint):
    """Do not change a feature.

    Args:
        feature: A feature; or several, or a node such as `place`, which count as one.
        segments: The underlying segments that it protects; by default all.
        context: Where, as in `"_ V"`; by default anywhere.
        within: A label of morphemes, such as `root`, to which it is indexed.
        name: The name of its weight.
    """

    feature: str
    segments: str = "[]"
    context: str = ""
    within: str = field(default="", kw_only=True)

    def counter(self, pairs: Pairs) -> Arcs:
        chart = pairs.inventory.chart
        features = chart.under(feature_names(self.feature))

        def differ(underlying: str, surface: str) -> bool:
            if underlying not in chart.rows or surface not in chart.rows:
                return False
            # To fill in a value that was left open changes nothing.
            sources = pairs.inventory.underspecified.get(underlying, [underlying])
            values = ([chart.rows[s][name] for name in features] for s in [surface, *sources])
            return underlying != surface and next(values) not in values

        differs = np.array([differ(*pair) for pair in pairs.pairs])
        return count_sites(
            pairs,
            f"{self.segments}>[]",
            self.context,
            differs & Scope(within=self.within).inside(pairs),
        )

    def describe(self) -> str:
        return _title(f"Ident({self.feature})", self.segments, self.context, self.within)


def _title(family: str, segments: str, context: str, within: str) -> str:
    where = (f"/{context}" if context else "") + (f" in {within}" if within else "")
    return family + where if segments == "[]" else f"{family}({segments}){where}"
