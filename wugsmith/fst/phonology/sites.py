"""Where in an input each operation can apply.

One automaton has read the input so far, and knows which left contexts hold. Another has read the
rest of it from the end, and knows which right contexts hold. A machine that reads from the left
guesses the second one's state, and only the right guesses reach the end of the word.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wugsmith.errors import InputError
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.operations import Effects, Operation
from wugsmith.fst.phonology.pairs import Pairs
from wugsmith.fst.phonology.patterns import contexts, side_by_side


@dataclass(frozen=True)
class Option:
    """An operation, under one choice of values for its variables."""

    operation: Operation
    effects: Effects


class Place(NamedTuple):
    """A gap between symbols: the states of the two automata, which start at 0."""

    left: int
    right: int


class Sites:
    """The options of some operations, and their contexts. Options are known by their numbers."""

    def __init__(self, inventory: Inventory, operations: Sequence[Operation]) -> None:
        self.inventory = inventory
        self.options: list[Option] = []
        pairs = Pairs(inventory, ((symbol, symbol) for symbol in inventory.symbols))
        lefts, rights = [], []
        for operation in operations:
            try:
                own = contexts(pairs, operation.context, operation.focus, operation.tier)
                effects = [operation.effects(inventory, context.bindings) for context in own]
            except InputError as error:
                raise InputError(f"{operation}: {error}") from None
            if not any(effects):
                raise InputError(f"{operation} can never apply: {operation.why_idle(inventory)}")
            live = [
                (context, effect)
                for context, effect in zip(own, effects, strict=True)
                if effect and context.left.has_matched.any() and context.right.has_matched.any()
            ]
            if not live:
                raise InputError(f"{operation} can never apply: no input has its context")
            self.options += [Option(operation, effect) for _, effect in live]
            lefts += [context.left for context, _ in live]
            rights += [context.right for context, _ in live]

        ahead, has_left = side_by_side(lefts, len(pairs))
        behind, has_right = side_by_side(rights, len(pairs))
        self._has_left = [frozenset(np.flatnonzero(row).tolist()) for row in has_left]
        self._has_right = [frozenset(np.flatnonzero(row).tolist()) for row in has_right]
        self._ahead = [dict(zip(inventory.symbols, row, strict=True)) for row in ahead.tolist()]
        # For each state of the right automaton: what may come next, and its state beyond that.
        self._onward: list[list[tuple[str, int]]] = [[] for _ in behind]
        for beyond, row in enumerate(behind.tolist()):
            for symbol, right in zip(inventory.symbols, row, strict=True):
                self._onward[right].append((symbol, beyond))

    def beginnings(self) -> list[Place]:
        """The guesses at the start of an input."""
        return [Place(0, right) for right in range(len(self._onward))]

    def is_end(self, place: Place) -> bool:
        """Whether the input may end here."""
        return place.right == 0

    def onward(self, place: Place) -> Iterator[tuple[str, Place]]:
        """Each symbol that may come next, with the place after it."""
        for symbol, beyond in self._onward[place.right]:
            yield symbol, Place(self._ahead[place.left][symbol], beyond)

    def between(self, before: Place, after: Place) -> frozenset[int]:
        """The options whose contexts hold around the stretch between two places."""
        return self._has_left[before.left] & self._has_right[after.right]
