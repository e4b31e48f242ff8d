"""The constraints that the learner can propose: up to three natural classes in a row, on a tier."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from wugsmith.fst.phonology.constraints import Markedness
from wugsmith.fst.phonology.marks import WORD_EDGE
from wugsmith.stochastic.grammar.learning.classes import NO_TIER, Classes, NaturalClass

LONGEST = 3
# What a constraint must gain, in nats, to be worth stating: about the log of the number of others
# that are as simple, and so about the most that one of those gains by chance.
_COST, _COST_PER_FEATURE = 2.0, 1.5
# Each feature also takes a share of the gain, or in a long list the most ornate would always win.
_SHARE_PER_FEATURE = 0.15
_VARIABLE = 0.5  # The size of a variable, in features.
_OPPOSITE = {"+": "-", "-": "+"}


class Ngram(NamedTuple):
    """A banned sequence.

    Attributes:
        classes: From left to right.
        tier: The segments that it sees.
        variable: A feature whose signs may also be all reversed, as in `[αback] [-αback]`.
    """

    classes: tuple[NaturalClass, ...]
    tier: NaturalClass = NO_TIER
    variable: str = ""

    @property
    def size(self) -> float:
        """The length of its description, in features."""
        return (
            sum(of.size for of in self.classes) + self.tier.size + _VARIABLE * bool(self.variable)
        )

    @property
    def is_pattern(self) -> bool:
        """Whether it holds a segment, has edges only at its ends, and needs any tier."""
        is_edge = [of.text == WORD_EDGE for of in self.classes]
        is_tier_idle = self.tier != NO_TIER and len(self.classes) == 1
        return not (all(is_edge) or any(is_edge[1:-1]) or is_tier_idle)

    def constraint(self) -> Markedness:
        pattern = " ".join(map(self._text, self.classes))
        return Markedness(pattern, tier=self.tier.text)

    def _text(self, of: NaturalClass) -> str:
        name = self.variable
        signs = [term[0] for own in self.classes for term in own.terms if term[1:] == name]
        bound = {sign + name: ("α" if sign == signs[0] else "-α") + name for sign in signs}
        return f"[{' '.join(bound.get(term, term) for term in of.terms)}]" if of.terms else of.text

    def instances(self, classes: Classes) -> list[tuple[NaturalClass, ...]]:
        """The sequences that it bans, one for each value of its variable."""
        if not self.variable:
            return [self.classes]

        def reversed_in(of: NaturalClass) -> NaturalClass:
            terms = (_OPPOSITE[t[0]] + t[1:] if t[1:] == self.variable else t for t in of.terms)
            return classes.bundle(tuple(terms)) if of.terms else of

        return [self.classes, tuple(map(reversed_in, self.classes))]

    def with_variables(self, classes: Classes) -> Iterator["Ngram"]:
        """Its symmetrical versions: one for each binary feature that it names twice."""
        named = [term[1:] for of in self.classes for term in of.terms]
        for name in () if self.variable else dict.fromkeys(named):
            if named.count(name) > 1 and classes.values[f"+{name}"] and classes.values[f"-{name}"]:
                yield self._replace(variable=name)

    def generalisations(self, classes: Classes) -> Iterator["Ngram"]:
        """Those that ban all that it bans and more, and take no more features."""
        yield from self.with_variables(classes)
        if self.variable:
            return
        for shorter in (self.classes[1:], self.classes[:-1]):
            if (ngram := self._replace(classes=shorter)).is_pattern:
                yield ngram
        for place, own in enumerate(self.classes):
            before, after = self.classes[:place], self.classes[place + 1 :]
            for wider in classes.on(self.tier).classes:
                if wider.size > own.size:
                    break
                if wider.members != own.members and not own.members & ~wider.members:
                    yield self._replace(classes=(*before, wider, *after))

    def specialisations(self, classes: Classes) -> Iterator["Ngram"]:
        """Those with one more feature in one of its classes."""
        for place, own in enumerate(self.classes):
            for narrower in classes.narrower(own):
                parts = (*self.classes[:place], narrower, *self.classes[place + 1 :])
                if narrower.terms[0][1:] != self.variable:
                    yield self._replace(classes=parts)

    def shortened(self, classes: Classes) -> "Ngram":
        """With each class in the fewest features."""
        shortest = {of.members: of for of in classes.on(self.tier).classes}
        seen = self.tier.members | classes.edge.members
        parts = tuple(shortest.get(of.members & seen, of) for of in self.classes)
        return self if self.variable else self._replace(classes=parts)


def cost(size: float) -> float:
    """The nats that a constraint of so many features must gain."""
    return _COST + _COST_PER_FEATURE * size


def worth(gain: Any, size: Any, price: float = 1.0) -> Any:
    """A gain, less what the constraint's size costs. Both may be arrays. Above 0, it pays."""
    return (gain - price * cost(size)) / (1 + _SHARE_PER_FEATURE * size)
