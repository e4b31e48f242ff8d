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
from wugsmith.fst.phonology import marks
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.operations import Effects, Operation
from wugsmith.fst.phonology.pairs import NULL, Pairs
from wugsmith.fst.phonology.patterns import DOMAINS, Context, Scope, contexts, side_by_side


@dataclass(frozen=True)
class Option:
    """An operation, under one choice of values for its variables."""

    operation: Operation
    effects: Effects


class Place(NamedTuple):
    """A gap between symbols: the states of the two automata, and the labels of its morpheme."""

    left: int
    right: int
    morpheme: frozenset[str]


class Sites:
    """The options of some operations, and their contexts. Options are known by their numbers.

    Morphemes keep only the `labels` that matter, which keeps the machines small.
    """

    def __init__(
        self,
        inventory: Inventory,
        operations: Sequence[Operation],
        labels: frozenset[str] = frozenset(),
    ) -> None:
        self.inventory = inventory
        self.symbols = [s for s in inventory.symbols if s not in inventory.directions]
        self.options: list[Option] = []
        self._labels = labels | {operation.within for operation in operations}
        pairs = Pairs(inventory, ((symbol, symbol) for symbol in self.symbols))
        live: list[Context] = []
        for operation in operations:
            for context, effects in _options(pairs, operation):
                self.options.append(Option(operation, effects))
                live.append(context)

        ahead, has_left = side_by_side([context.left for context in live], len(pairs))
        behind, has_right = side_by_side([context.right for context in live], len(pairs))
        self._has_left = [frozenset(np.flatnonzero(row).tolist()) for row in has_left]
        self._has_right = [frozenset(np.flatnonzero(row).tolist()) for row in has_right]
        self._ahead, self._behind = (
            [
                {NULL: state, **dict(zip(self.symbols, row, strict=True))}
                for state, row in enumerate(table.tolist())
            ]
            for table in (ahead, behind)
        )
        # For each state of the right automaton: what may come next, and its state beyond that.
        self._onward: list[list[tuple[str, int]]] = [[] for _ in behind]
        for beyond, row in enumerate(self._behind):
            for symbol in self.symbols:
                self._onward[row[symbol]].append((symbol, beyond))

    def beginnings(self) -> list[Place]:
        """The guesses at the start of an input."""
        morpheme = marks.FIRST_MORPHEME & self._labels
        return [Place(0, right, morpheme) for right in range(len(self._behind))]

    def is_end(self, place: Place) -> bool:
        """Whether the input may end here."""
        return place.right == 0

    def onward(self, place: Place) -> Iterator[tuple[str, Place]]:
        """Each symbol that may come next, with the place after it."""
        for symbol, beyond in self._onward[place.right]:
            yield symbol, self.after(place, symbol, beyond)

    def after(self, place: Place, symbol: str, right: int) -> Place:
        """The place after a symbol, given the guess there."""
        morpheme = self.inventory.morphology.after(place.morpheme, symbol) & self._labels
        return Place(self._ahead[place.left][symbol], right, morpheme)

    def guess_before(self, symbol: str, right: int) -> int:
        """The right automaton's state before a symbol, given its state after it."""
        return self._behind[right][symbol]

    def between(self, before: Place, after: Place) -> frozenset[int]:
        """The options whose contexts hold around the stretch between two places."""
        holding = self._has_left[before.left] & self._has_right[after.right]
        domains = {*DOMAINS, *before.morpheme}
        return frozenset(n for n in holding if self.options[n].operation.within in domains)

    def parts(self, operation: Operation, symbol: str) -> bool:
        """Whether a hidden symbol keeps an operation from swapping or merging its neighbours."""
        if operation.within == "word":
            return symbol == marks.WORD_EDGE
        return bool(operation.within) and symbol in self.inventory.morphology.boundaries


def _options(pairs: Pairs, operation: Operation) -> list[tuple[Context, Effects]]:
    inventory = pairs.inventory
    try:
        is_domain = operation.within in DOMAINS
        if not is_domain:
            inventory.morphology.check_label(operation.within)
        scope = Scope(operation.tier, operation.within if is_domain else "")
        own = contexts(pairs, operation.context, operation.focus, scope)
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
    return live
