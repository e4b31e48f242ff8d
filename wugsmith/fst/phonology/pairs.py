"""Correspondence (McCarthy & Prince 1995): a candidate is a string of pairs.

Each pair is an underlying symbol with its surface correspondent, and either may be null.
"""

from collections.abc import Collection, Iterable
from enum import StrEnum
from itertools import pairwise

import numpy as np

from wugsmith.errors import InputError, quote
from wugsmith.fst.arrays import Arcs
from wugsmith.fst.phonology import marks
from wugsmith.fst.phonology.bundles import NO_BINDINGS, Bindings
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.notation import NULLS, Item, Pattern, Row, read_pattern, within_rows

NULL = ""


class Role(StrEnum):
    """How a pair came to stand where it does. Pairs stand in the order of the output."""

    PLAIN = ""
    ADVANCED = "advanced"  # It followed the next segment in the input.
    DELAYED = "delayed"  # It preceded the last segment in the input.
    MERGED = "merged"  # It shares its surface segment with the last one.
    INERT = "inert"  # It is no part of the candidate: another allomorph's, or a later affix's.
    CHOSEN = "chosen"  # It is the mark before the allomorph that was chosen, and is inert too.


class Pairs:
    """The alphabet of pairs that a GEN uses. The label of a pair is its position plus 1.

    Attributes:
        pairs: Each pair's underlying and surface symbol.
        upper: The underlying symbols, as an array.
        lower: The surface symbols, as an array.
        roles: Each pair's `Role`.
        structure: Which pairs hold hidden symbols.
        written: What each pair adds to the output.
        morphemes: The labels of each pair's morpheme, as far as a constraint asks for them.
        syllable_edges: The symbols that end a syllable, if GEN builds syllables.
    """

    def __init__(
        self,
        inventory: Inventory,
        pairs: Iterable[tuple[str, str]],
        roles: Iterable[Role] = (),
        morphemes: Iterable[frozenset[str]] = (),
        syllable_edges: tuple[str, ...] = (),
    ) -> None:
        self.inventory, self.pairs = inventory, list(pairs)
        self.upper, self.lower = np.array(self.pairs, dtype=object).reshape(-1, 2).T
        self.roles = np.array(list(roles) or [Role.PLAIN] * len(self.pairs), dtype=object)
        self.structure = self.either(inventory.hidden)
        self.written = np.where(self.roles == Role.MERGED, NULL, self.lower)
        self.morphemes = list(morphemes) or [frozenset()] * len(self.pairs)
        self.syllable_edges = syllable_edges
        self.is_inert = (self.roles == Role.INERT) | (self.roles == Role.CHOSEN)

    def __len__(self) -> int:
        return len(self.pairs)

    def either(self, symbols: Collection[str]) -> np.ndarray:
        """Which pairs have one of these symbols on either side."""
        return np.array([a in symbols or b in symbols for a, b in self.pairs], dtype=bool)

    def labelled(self, label: str) -> np.ndarray:
        """Which pairs are in a morpheme with this label."""
        self.inventory.morphology.check_label(label)
        return np.array([label in labels for labels in self.morphemes], dtype=bool)

    def read(self, pattern: str) -> Row:
        """A pattern as a tree."""
        row = read_pattern(pattern, {*self.inventory.symbols, *self.inventory.classes})
        return self._as_built(row) if self.syllable_edges else row

    def _as_built(self, row: Row) -> Row:
        """Edges that fall together, in GEN's order: `. +` is `+ .`, and `. #` is often just `#`."""
        word_edge, syllable_edge = Item(surface=marks.WORD_EDGE), Item(surface=marks.SYLLABLE_EDGE)
        foot_edges = [Item(surface="\\("), Item(surface="\\)")]
        boundaries = [Item(surface=symbol) for symbol in self.inventory.morphology.boundaries]
        parts: list[Pattern] = []
        for part in row.parts:
            passed = [syllable_edge] if part == word_edge else [syllable_edge, *foot_edges]
            place = len(parts)
            while part in boundaries and place and parts[place - 1] in passed:
                place -= 1
            parts.insert(place, within_rows(part, self._as_built))
        if marks.WORD_EDGE in self.syllable_edges:
            neighbours = pairwise([None, *parts])
            parts = [b for a, b in neighbours if b and (a, b) != (word_edge, syllable_edge)]
        return Row(tuple(parts))

    def matching(self, item: str | Item, bindings: Bindings = NO_BINDINGS) -> np.ndarray:
        """Which pairs fit `X`, `/X/` or `X>Y`."""
        if isinstance(item, str):
            underlying, arrow, surface = item.rpartition(">")
            is_input = not arrow and len(item) > 2 and item[0] == item[-1] == "/"
            item = Item(underlying=item[1:-1]) if is_input else Item(underlying, surface)
        found = np.ones(len(self), dtype=bool)
        if item.underlying:
            found &= self._side(self.upper, item.underlying, bindings)
        if item.surface:
            found &= self._side(self.lower, item.surface, bindings)
        return found if item.underlying else found & (self.roles != Role.MERGED)

    def members(self, description: str, bindings: Bindings = NO_BINDINGS) -> set[str]:
        """The symbols that one side of an item allows."""
        if description in NULLS and description not in self.inventory.symbols:
            return {NULL}
        if description[:1] == "{" and "," in description:
            for option in description.strip("{}").split(","):
                if len(self.read(option).parts) > 1:
                    raise InputError(f"{quote(option.strip())} must be one segment or class here")
        found = set(self.inventory.members(description, bindings))
        if marks.SYLLABLE_EDGE in found:
            found.update(self.syllable_edges)
        # With variables, some values may fit nothing.
        if not found and not bindings:
            raise InputError(f"no segment of the inventory is {description}")
        return found

    def _side(self, side: np.ndarray, description: str, bindings: Bindings) -> np.ndarray:
        members = self.members(description, bindings)
        return np.array([symbol in members for symbol in side], dtype=bool)

    def counting(self, counts: np.ndarray) -> Arcs:
        """The counter that gives each pair its count, wherever it stands."""
        machine = Arcs.acceptor(0, np.arange(len(self)) + 1, 0, is_final=[True])
        return machine.having(weight=np.asarray(counts, dtype=float))
