"""Faithfulness to order, edges and allomorphs (McCarthy & Prince 1995)."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from wugsmith.errors import InputError, quote
from wugsmith.fst.arrays import Arcs
from wugsmith.fst.phonology import marks
from wugsmith.fst.phonology.constraints import Constraint
from wugsmith.fst.phonology.pairs import NULL, Pairs, Role
from wugsmith.fst.phonology.patterns import Scope, count_sites
from wugsmith.fst.phonology.scanners import WORD_END, scanner

EDGES = ("left", "right")


def check_edge(edge: str) -> None:
    """Refuse anything but `left` and `right`."""
    if edge not in EDGES:
        raise InputError(f"the edge must be 'left' or 'right', not {quote(edge)}")


@dataclass(frozen=True)
class _Indexed(Constraint):
    within: str = field(default="", kw_only=True)

    def describe(self) -> str:
        return type(self).__name__ + (f" in {self.within}" if self.within else "")


@dataclass(frozen=True)
class Linearity(_Indexed):
    """Do not reverse two segments: one violation for each metathesis.

    Args:
        within: A label of morphemes, such as `root`: count only where both segments are in one.
        name: The name of its weight.
    """

    def counter(self, pairs: Pairs) -> Arcs:
        return _second_halves(pairs, Role.DELAYED, self.within)


@dataclass(frozen=True)
class Uniformity(_Indexed):
    """Do not merge two segments: one violation for each coalescence.

    Args:
        within: A label of morphemes, such as `root`: count only where both segments are in one.
        name: The name of its weight.
    """

    def counter(self, pairs: Pairs) -> Arcs:
        return _second_halves(pairs, Role.MERGED, self.within)


def _second_halves(pairs: Pairs, role: Role, within: str) -> Arcs:
    context = "/[]/ _" if within else ""
    return count_sites(pairs, "/[]/", context, pairs.roles == role, Scope(within=within))


@dataclass(frozen=True)
class Contiguity(_Indexed):
    """Do not skip or intrude: one violation for each deletion or insertion inside a morpheme.

    A segment is inside if its morpheme has surviving segments on both sides of it.

    Args:
        against: `deletion` (I-Contiguity), `insertion` (O-Contiguity), or by default both.
        within: A label of morphemes, such as `root`, to which it is indexed.
        name: The name of its weight.
    """

    against: str = ""

    def counter(self, pairs: Pairs) -> Arcs:
        sides = {"deletion": pairs.lower == NULL, "insertion": pairs.upper == NULL}
        sides[""] = sides["deletion"] | sides["insertion"]
        if self.against not in sides:
            raise InputError("it can be against 'deletion' or 'insertion'")
        inside = "[]>[] ([]>∅)0 _ ([]>∅)0 []>[]"
        among, scope = (
            sides[self.against] & ~pairs.structure,
            Scope(within=self.within or "morpheme"),
        )
        return count_sites(pairs, "", inside, among, scope)

    def describe(self) -> str:
        return {"deletion": "I-", "insertion": "O-"}.get(self.against, "") + super().describe()


@dataclass(frozen=True)
class Anchor(_Indexed):
    """One violation for each word whose input and output do not correspond at an edge.

    Args:
        edge: `left` or `right`.
        within: A label, such as `root`: look at that part of the word, with what is inserted in it.
        name: The name of its weight.
    """

    edge: str = "left"

    def counter(self, pairs: Pairs) -> Arcs:
        check_edge(self.edge)
        in_place = (pairs.roles == Role.PLAIN) | (pairs.roles == Role.MERGED)
        is_anchored = in_place & (pairs.upper != NULL) & (pairs.lower != NULL)
        is_seen = Scope(within=self.within).inside(pairs) & ~pairs.structure
        events = np.where(is_anchored, "anchored", "adrift").astype(object)
        events[~is_seen] = None
        events[pairs.upper == marks.WORD_EDGE] = WORD_END

        def step(at_edge: str, event: str) -> tuple[str, float]:
            return (at_edge or event) if self.edge == "left" else event, 0

        return scanner(events.tolist(), "", step, finish=lambda at_edge: at_edge == "adrift")

    def describe(self) -> str:
        return super().describe().replace("Anchor", f"Anchor-{self.edge[:1].upper()}")


@dataclass(frozen=True)
class Prefer(Constraint):
    """One violation wherever an input offers this allomorph and another is chosen.

    Its weight is the preference for the allomorph (Pater et al. 2012). GEN needs `Allomorphs()`.

    Args:
        allomorph: As it stands between the braces of an input; `∅` for an empty one.
        name: The name of its weight.
    """

    allomorph: str
    sees_inert: ClassVar[bool] = True

    def counter(self, pairs: Pairs) -> Arcs:
        if not (pairs.roles == Role.CHOSEN).any():
            raise InputError("it needs Allomorphs() in GEN")
        wanted, elsewhere = pairs.inventory.parse(self.allomorph), -1
        is_passed = pairs.is_inert & (pairs.lower == NULL) & (pairs.upper != NULL)
        each = zip(pairs.upper, pairs.roles, is_passed, strict=True)
        events = [(symbol, role) if is_seen else None for symbol, role, is_seen in each]

        def step(read: int, event: tuple[str, Role]) -> tuple[int, float]:
            """`read` is how much of the allomorph has been passed over."""
            symbol, role = event
            if symbol in marks.CHOICES:
                passes_over_next = role == Role.INERT and symbol != marks.CLOSE_CHOICE
                return 0 if passes_over_next else elsewhere, read == len(wanted)
            goes_on = read != elsewhere and wanted[read : read + 1] == (symbol,)
            return read + 1 if goes_on else elsewhere, 0

        return scanner(events, elsewhere, step)

    def describe(self) -> str:
        return f"Prefer({self.allomorph})"
