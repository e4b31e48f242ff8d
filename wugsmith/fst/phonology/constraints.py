"""Constraints, compiled to machines that count violations (Ellison 1994).

A `context` such as `"_ V"` or `"# _"` makes a faithfulness constraint positional.
"""

from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass, field

import numpy as np
import pynini

from wugsmith.fst.arrays import Arcs
from wugsmith.fst.phonology.pairs import Pairs
from wugsmith.fst.phonology.patterns import count_matches, count_sites


@dataclass(frozen=True)
class Constraint(ABC):
    """The base of all constraints. One of your own needs a `counter`, and a name or `describe`.

    Args:
        name: The name of its weight.
    """

    name: str = field(default="", kw_only=True)

    @abstractmethod
    def counter(self, pairs: Pairs) -> Arcs | pynini.Fst:
        """The machine that counts its violations.

        Args:
            pairs: The pairs of underlying and surface symbols that candidates are made of.

        Returns:
            An acceptor of every string of pairs, whose labels are their positions in
            `pairs.pairs` plus 1. A candidate's violations are the weight of its lightest path.
        """

    def describe(self) -> str:
        """The name that it goes by when it is given none."""
        return type(self).__name__

    def __str__(self) -> str:
        return self.name or self.describe()


@dataclass(frozen=True)
class Markedness(Constraint):
    """One violation wherever a match of the pattern ends.

    Args:
        pattern: What is banned, as in `"[-son +voi] #"` or `"[+nas αplace] [-son -αplace]"`.
        tier: A class, such as `"V"`. The pattern looks past all other segments.
        name: The name of its weight; by default the pattern, starred.
    """

    pattern: str
    _: KW_ONLY
    tier: str = ""

    def counter(self, pairs: Pairs) -> Arcs:
        return count_matches(pairs, self.pattern, self.tier)

    def describe(self) -> str:
        return f"*{self.pattern}" + (f" on {self.tier}" if self.tier else "")


@dataclass(frozen=True)
class TwoLevel(Markedness):
    """A pattern that also sees the input (Koskenniemi 1983), and so can state opaque facts.

    `TwoLevel("/[-son]/ [-son -cg]")` bans a lax obstruent after an underlying obstruent, whether
    or not that one is pronounced.

    Args:
        pattern: As for `Markedness`, with `/k/` for an underlying segment and `k>ŋ` for a pair.
        tier: A class of underlying segments. The pattern looks past all others.
        name: The name of its weight.
    """


@dataclass(frozen=True)
class Max(Constraint):
    """Do not delete.

    Args:
        segments: The underlying segments that it protects; by default all.
        context: Where, as in `"_ V"`; by default anywhere.
        name: The name of its weight.
    """

    segments: str = "[]"
    context: str = ""

    def counter(self, pairs: Pairs) -> Arcs:
        return count_sites(pairs, f"{self.segments}>∅", self.context)

    def describe(self) -> str:
        return _title("Max", self.segments, self.context)


@dataclass(frozen=True)
class Dep(Constraint):
    """Do not insert.

    Args:
        segments: The surface segments that it bans; by default all.
        context: Where, as in `"# _"`; by default anywhere.
        name: The name of its weight.
    """

    segments: str = "[]"
    context: str = ""

    def counter(self, pairs: Pairs) -> Arcs:
        return count_sites(pairs, f"∅>{self.segments}", self.context)

    def describe(self) -> str:
        return _title("Dep", self.segments, self.context)


@dataclass(frozen=True)
class Ident(Constraint):
    """Do not change a feature.

    Args:
        feature: A feature, or a node such as `place`.
        segments: The underlying segments that it protects; by default all.
        context: Where, as in `"_ V"`; by default anywhere.
        name: The name of its weight.
    """

    feature: str
    segments: str = "[]"
    context: str = ""

    def counter(self, pairs: Pairs) -> Arcs:
        chart = pairs.inventory.chart
        features = chart.under([self.feature])
        value = {segment: [row[name] for name in features] for segment, row in chart.rows.items()}
        differs = np.array([value.get(a) != value.get(b) for a, b in pairs.pairs])
        return count_sites(pairs, f"{self.segments}>[]", self.context, among=differs)

    def describe(self) -> str:
        return _title(f"Ident({self.feature})", self.segments, self.context)


def _title(family: str, segments: str, context: str) -> str:
    where = f"/{context}" if context else ""
    return family + where if segments == "[]" else f"{family}({segments}){where}"
