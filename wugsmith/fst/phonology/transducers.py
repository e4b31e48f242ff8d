"""Candidates as paths: the machine that GEN, or a rule, compiles to.

Each arc is a `Link`: it reads a symbol of the input, and adds a pair to the candidate.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pynini

from wugsmith.fst.arrays import Arcs
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.pairs import NULL, Pairs, Role


class Link(NamedTuple):
    """What is read differs from the underlying symbol only where two segments swap or merge."""

    read: str
    underlying: str
    surface: str
    role: Role = Role.PLAIN
    morpheme: frozenset[str] = frozenset()

    @classmethod
    def of(cls, underlying: str, surface: str, morpheme: frozenset[str] = frozenset()) -> "Link":
        """A symbol and its correspondent, in place."""
        return cls(underlying, underlying, surface, Role.PLAIN, morpheme)

    @property
    def is_faithful(self) -> bool:
        """Whether nothing happens here."""
        is_inert = self.role in (Role.INERT, Role.CHOSEN)
        return is_inert or (self.underlying == self.surface and self.role == Role.PLAIN)


class Links:
    """Labels for links, from 1 up. Label 0 is a link that does nothing."""

    def __init__(self) -> None:
        self.labels = {Link.of(NULL, NULL): 0}

    def label(self, link: Link) -> int:
        """A link's label, which is new if the link is."""
        return self.labels.setdefault(link, len(self.labels))

    def listed(self) -> list[Link]:
        """The links, by label."""
        return list(self.labels)


@dataclass(frozen=True)
class Transducer:
    """An acceptor of links, with one path for each candidate. No arc has label 0."""

    inventory: Inventory
    arcs: Arcs
    links: Sequence[Link]
    syllable_edges: tuple[str, ...] = ()

    def syllabified(self, edges: tuple[str, ...]) -> "Transducer":
        """The same, noting that it builds syllables and what ends one."""
        return replace(self, syllable_edges=edges)

    @cached_property
    def pairs(self) -> Pairs:
        """The alphabet that constraints read."""
        distinct = list(self._pair_numbers)
        sides = [(link.underlying, link.surface) for link in distinct]
        roles, morphemes = [link.role for link in distinct], [link.morpheme for link in distinct]
        return Pairs(self.inventory, sides, roles, morphemes, self.syllable_edges)

    @cached_property
    def pair_of_link(self) -> np.ndarray:
        """For each link's label, its pair's."""
        numbers = [self._pair_numbers[_pair(link)] + 1 for link in self.links[1:]]
        return np.array([0, *numbers])

    @cached_property
    def _pair_numbers(self) -> dict[Link, int]:
        distinct = dict.fromkeys(map(_pair, self.links[1:]))
        return {pair: number for number, pair in enumerate(distinct)}


def _pair(link: Link) -> Link:
    return link._replace(read=NULL)


def one_path_each(
    inventory: Inventory, arcs: Arcs, links: Sequence[Link], reorder: bool = True
) -> Transducer:
    """The smallest machine with these candidates, and with one path for each correspondence.

    `reorder` may be turned off if deletions are known to come before insertions already.
    """
    machine = _smallest(arcs.machine())
    if reorder and (reordering := _later_insertion(inventory, links)):
        has_later_twin = pynini.compose(pynini.compose(machine, reordering), machine)
        machine = _smallest(pynini.difference(machine, _smallest(has_later_twin.project("input"))))
    return Transducer(inventory, Arcs.of(machine), links)


def _smallest(acceptor: pynini.Fst) -> pynini.Fst:
    return pynini.determinize(acceptor.rmepsilon()).minimize().arcsort()


def _later_insertion(inventory: Inventory, links: Sequence[Link]) -> pynini.Fst | None:
    """The transducer that moves one insertion past deletions, which changes no correspondence.

    Of two candidates that it relates, only the one that deletes first is kept.
    """
    labels = range(1, len(links))
    plain = [n for n in labels if links[n].role == Role.PLAIN]
    insertions = [n for n in plain if links[n].underlying == NULL]
    deletions = [n for n in plain if links[n].surface == NULL]
    boundaries = [n for n in plain if links[n].is_faithful and links[n].read in inventory.hidden]
    if not (insertions and deletions):
        return None
    machine = pynini.Fst()
    before, after = machine.add_state(), machine.add_state()

    def copy(source: int, chosen: Sequence[int], target: int) -> None:
        for label in chosen:
            machine.add_arc(source, pynini.Arc(label, label, 0, target))

    copy(before, labels, before)
    copy(after, labels, after)
    for label in insertions:
        lifted, moved = machine.add_state(), machine.add_state()
        machine.add_arc(before, pynini.Arc(label, 0, 0, lifted))
        copy(lifted, boundaries, lifted)
        copy(lifted, deletions, moved)
        copy(moved, deletions + boundaries, moved)
        # It may land in another morpheme.
        for twin in (n for n in insertions if links[n].surface == links[label].surface):
            machine.add_arc(moved, pynini.Arc(0, twin, 0, after))
    return machine.set_start(before).set_final(after).arcsort()
