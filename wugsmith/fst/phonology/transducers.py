"""Candidates as paths: the machine that GEN, or a rule, compiles to.

Each arc is a `Link`: it reads a symbol of the input, and adds a pair to the candidate.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pynini

from wugsmith.fst.arrays import Arcs
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.pairs import NULL, Pairs, Role


class Link(NamedTuple):
    """What is read differs from the underlying symbol only where segments change places."""

    read: str
    underlying: str
    surface: str
    role: Role = Role.PLAIN

    @classmethod
    def of(cls, underlying: str, surface: str) -> "Link":
        """A symbol and its correspondent, in place."""
        return cls(underlying, underlying, surface)

    @property
    def is_faithful(self) -> bool:
        """Whether nothing happens here."""
        return self.underlying == self.surface and self.role == Role.PLAIN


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

    @cached_property
    def pairs(self) -> Pairs:
        """The alphabet that constraints read."""
        distinct = list(self._pair_numbers)
        sides = [(underlying, surface) for underlying, surface, _ in distinct]
        return Pairs(self.inventory, sides, [role for _, _, role in distinct])

    @cached_property
    def pair_of_link(self) -> np.ndarray:
        """For each link's label, its pair's."""
        numbers = [self._pair_numbers[_pair(link)] + 1 for link in self.links[1:]]
        return np.array([0, *numbers])

    @cached_property
    def _pair_numbers(self) -> dict[tuple[str, str, Role], int]:
        distinct = dict.fromkeys(map(_pair, self.links[1:]))
        return {pair: number for number, pair in enumerate(distinct)}


def _pair(link: Link) -> tuple[str, str, Role]:
    return link.underlying, link.surface, link.role


def one_path_each(inventory: Inventory, arcs: Arcs, links: Sequence[Link]) -> Transducer:
    """The smallest machine with these candidates, and with one path for each correspondence."""
    machine = _smallest(arcs.machine())
    if reordering := _later_insertion(inventory, links):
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
    insertions = [n for n in labels if links[n].underlying == NULL]
    deletions = [n for n in labels if links[n].surface == NULL]
    boundaries = [n for n in labels if links[n].is_faithful and links[n].read in inventory.hidden]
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
        machine.add_arc(moved, pynini.Arc(0, label, 0, after))
    return machine.set_start(before).set_final(after).arcsort()
