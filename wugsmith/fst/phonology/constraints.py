"""Constraints, compiled to machines that count violations (Ellison 1994).

A `context` such as `"_ V"` or `"# _"` makes a faithfulness constraint positional.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from wugsmith.errors import InputError, quote
from wugsmith.fst.arrays import Arcs
from wugsmith.fst.phonology.gen import Gen
from wugsmith.fst.phonology.patterns import NULL, Pairs, annotate, split_context, tokens


@dataclass(frozen=True)
class Constraint(ABC):
    name: str = field(default="", kw_only=True)

    @abstractmethod
    def counter(self, pairs: Pairs) -> Arcs:
        """An acceptor of aligned candidates whose weight is the number of violations."""

    @abstractmethod
    def describe(self) -> str:
        """The name that it goes by when it is given none."""

    def __str__(self) -> str:
        return self.name or self.describe()


@dataclass(frozen=True)
class Markedness(Constraint):
    """One violation wherever a match of the pattern ends, as in `Markedness("[-son +voi] #")`."""

    pattern: str

    def counter(self, pairs: Pairs) -> Arcs:
        items = tokens(self.pattern)
        right = [items.pop()] if items[-1:] == ["#"] else []
        if items in ([], ["#"]) or pairs.item(items[-1]).optional:
            raise InputError("a pattern must end in a segment or class that is not optional")
        return pairs.sites(pairs.item(items[-1]).labels, items[:-1], right)

    def describe(self) -> str:
        return f"*{self.pattern}"


@dataclass(frozen=True)
class TwoLevel(Markedness):
    """A pattern that also sees the input (Koskenniemi 1983), and so can state opaque facts.

    `TwoLevel("/[-son]/ [-son -cg]")` bans a lax obstruent after an underlying obstruent, whether
    or not that one is pronounced.
    """


@dataclass(frozen=True)
class Max(Constraint):
    """Do not delete these segments."""

    segments: str = "[]"
    context: str = ""

    def counter(self, pairs: Pairs) -> Arcs:
        return pairs.sites(pairs.matching(f"{self.segments}>∅"), *split_context(self.context))

    def describe(self) -> str:
        return _title("Max", self.segments, self.context)


@dataclass(frozen=True)
class Dep(Constraint):
    """Do not insert these segments."""

    segments: str = "[]"
    context: str = ""

    def counter(self, pairs: Pairs) -> Arcs:
        return pairs.sites(pairs.matching(f"∅>{self.segments}"), *split_context(self.context))

    def describe(self) -> str:
        return _title("Dep", self.segments, self.context)


@dataclass(frozen=True)
class Ident(Constraint):
    """Do not change this feature in these underlying segments."""

    feature: str
    segments: str = "[]"
    context: str = ""

    def counter(self, pairs: Pairs) -> Arcs:
        pairs.inventory.check_features([self.feature])
        value = {segment: row[self.feature] for segment, row in pairs.inventory.features.items()}
        differs = np.array([value.get(a) != value.get(b) for a, b in pairs.pairs])
        focus = differs & pairs.matching(f"{self.segments}>[]")
        return pairs.sites(focus, *split_context(self.context))

    def describe(self) -> str:
        return _title(f"Ident({self.feature})", self.segments, self.context)


def _title(family: str, segments: str, context: str) -> str:
    return family + f"({segments})" * (segments != "[]") + f"/{context}" * bool(context)


def evaluator(
    gen: Gen, constraints: Sequence[Constraint], serial: bool = False
) -> tuple[Arcs, np.ndarray]:
    """GEN and the constraints in one transducer, whose arc weights number rows of violations."""
    alignments, pairs = gen.alignments(serial)
    counters = []
    for constraint in constraints:
        if not isinstance(constraint, Constraint):
            raise InputError(f"{quote(constraint)} is not a constraint; try Markedness(...)")
        try:
            counters.append(constraint.counter(pairs))
        except InputError as error:
            raise InputError(f"the constraint {quote(constraint)}: {error}") from None
    machine, violations = annotate(alignments, counters)
    label = gen.inventory.alphabet.label
    sides = np.array([[0 if s == NULL else label(s) for s in pair] for pair in pairs.pairs])
    upper, lower = sides[machine.upper - 1].T
    return machine.having(upper=upper, lower=lower), violations
