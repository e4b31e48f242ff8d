"""The notation for contexts, and machines that find the places where one holds.

A pattern is a row of items: a segment, a class, `{p, t}`, an optional `(C)`, `C0` for any
number, and `#` for a word's edge. Patterns are matched against *pairs*, each an underlying
symbol with its surface correspondent, and either may be null. A bare item describes the surface
side, `/k/` the underlying side, and `k>ŋ` both.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np
import pynini

from wugsmith import limits
from wugsmith.errors import InputError, quote
from wugsmith.fst.arrays import Arcs, composes_past
from wugsmith.fst.phonology.inventory import Inventory

NULL = ""
NULLS = ("∅", "Ø", "0")
COUNTERS_STATES = 100_000

Pair = tuple[str, str]

# Brackets, braces and `#` need no space beside them: `[+nas][-son]#` is three items.
_SIDE = r"(?:\[[^\]]*\]|\{[^}]*\}|[^\s\[\]{}()/>#]+)"
_ITEM = rf"(?:/{_SIDE}/|{_SIDE}(?:>{_SIDE})?)"
_TOKEN = re.compile(rf"\({_ITEM}\)|{_ITEM}[0₀]?|\S")


@dataclass(frozen=True)
class Item:
    labels: np.ndarray  # bool, per pair
    optional: bool = False
    repeats: bool = False


class Pairs:
    """An alphabet of (underlying, surface) pairs. The label of a pair is its position plus 1."""

    def __init__(self, inventory: Inventory, pairs: Iterable[Pair]) -> None:
        self.inventory, self.pairs = inventory, list(pairs)
        self.upper, self.lower = np.array(self.pairs, dtype=object).reshape(-1, 2).T
        self.structure = self.either(inventory.hidden)

    def either(self, symbols: Sequence[str]) -> np.ndarray:
        return np.array([a in symbols or b in symbols for a, b in self.pairs])

    def matching(self, item: str) -> np.ndarray:
        """Which pairs fit `X`, `/X/` or `X>Y`."""
        upper, arrow, lower = item.rpartition(">")
        if not arrow and _is_underlying(item):
            return self._side(self.upper, item[1:-1])
        on_surface = self._side(self.lower, lower)
        return on_surface & self._side(self.upper, upper) if arrow else on_surface

    def _side(self, side: np.ndarray, description: str) -> np.ndarray:
        is_null = description in NULLS and description not in self.inventory.symbols
        members = {NULL} if is_null else set(self.inventory[description])
        if not members:
            raise InputError(f"no segment of the inventory is {description}")
        return np.array([symbol in members for symbol in side])

    def item(self, token: str) -> Item:
        if token not in self.inventory.symbols and token not in self.inventory.classes:
            if len(token) > 2 and token[0] + token[-1] == "()":
                return Item(self.matching(token[1:-1]), optional=True)
            if len(token) > 1 and token[-1] in "0₀" and token[-2] != ">":
                return Item(self.matching(token[:-1]), optional=True, repeats=True)
        return Item(self.matching(token))

    def sites(self, focus: np.ndarray, left: Sequence[str], right: Sequence[str]) -> Arcs:
        """An acceptor with one path for any string, whose arcs weigh 1 at `focus` in context.

        A state joins one automaton that has read the left context with one that has read the
        right context backwards, so overlapping sites are all counted, each once.
        """
        is_two_level = any(">" in t or _is_underlying(t.strip("()0₀")) for t in (*left, *right))
        # Surface patterns look past what was deleted, and others past what was inserted.
        invisible = self.structure | ((self.upper if is_two_level else self.lower) == NULL)
        ahead, has_left = self._recogniser(left, invisible)
        behind, has_right = self._recogniser(right[::-1], invisible)
        if len(ahead) * len(behind) > COUNTERS_STATES:
            raise InputError(f"the pattern is past the limit of {COUNTERS_STATES:,} states")
        before, after, label = np.indices((len(ahead), len(behind), len(focus))).reshape(3, -1)
        arcs = Arcs(
            source=1 + before * len(behind) + behind[after, label],
            upper=label + 1,
            lower=label + 1,
            weight=has_left[before] & has_right[after] & focus[label],
            target=1 + ahead[before, label] * len(behind) + after,
            final=np.where(np.r_[0, np.tile(range(len(behind)), len(ahead))], np.inf, 0),
        )
        # State 0 stands for every state in which nothing has been read yet.
        first = np.flatnonzero(before == 0)
        arcs = arcs.take(np.r_[first, np.arange(len(label))])
        arcs.source[: len(first)] = 0
        return arcs

    def _recogniser(
        self, tokens: Sequence[str], invisible: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Transitions (state, pair), and the states in which the pattern has just been read."""
        is_anchored = list(tokens[:1]) == ["#"]
        if "#" in tokens[is_anchored:]:
            raise InputError("# can stand only at the edge of a pattern")
        items = [self.item(token) for token in tokens[is_anchored:]]
        states = [frozenset(_passing(items, [0]))]
        numbers, rows = {states[0]: 0}, []
        # Pairs that every item treats alike share their transitions.
        kinds, kind_of = np.unique(
            np.array([invisible, *(item.labels for item in items)]).T, axis=0, return_inverse=True
        )
        for state in states:
            row = []
            for is_invisible, *fits in kinds.tolist():
                reached = [*state] * is_invisible + [0] * (not is_anchored)
                reached += [i + (not items[i].repeats) for i in state if fits[i : i + 1] == [True]]
                if (following := frozenset(_passing(items, reached))) not in numbers:
                    numbers[following] = len(states)
                    states.append(following)
                row.append(numbers[following])
            if len(states) > COUNTERS_STATES // 100:
                raise InputError("the pattern is too complex; use fewer optional items")
            rows.append(row)
        return np.array(rows)[:, kind_of], np.array([len(items) in state for state in states])


def _passing(items: list[Item], positions: Iterable[int]) -> Iterable[int]:
    """The positions, and those that lie beyond optional items."""
    for position in positions:
        yield position
        while position < len(items) and items[position].optional:
            yield (position := position + 1)


def _is_underlying(item: str) -> bool:
    return len(item) > 2 and item[0] == item[-1] == "/"


def tokens(pattern: str) -> list[str]:
    return _TOKEN.findall(normalize("NFC", pattern))


def split_context(context: str) -> tuple[list[str], list[str]]:
    """The two sides of `C _ D`."""
    sides = re.split(r"_+(?![^\[]*\])", context or "_")
    if len(sides) != 2:
        raise InputError(f"the context {quote(context)} needs one _, as in 'V _ #'")
    return tokens(sides[0]), tokens(sides[1])


def annotate(machine: Arcs, counters: Sequence[Arcs]) -> tuple[Arcs, np.ndarray]:
    """Intersect an acceptor with counting machines, and keep their counts apart.

    Returns a machine whose arc weights are row numbers, and the rows: (rows, counters).
    Row 0 is all zeros.
    """
    rows = np.zeros((1, 0))
    machine = machine.having(weight=np.zeros(len(machine.weight)))
    for counter in counters:
        has_context, limit = len(counter.final) != 2, limits.GRAMMAR_ARCS
        if composes_past(machine, counter, limit) if has_context else len(machine.source) > limit:
            raise InputError(
                f"the grammar is past the limit of {limit:,} arcs; "
                "narrow GEN, or use fewer long-distance constraints"
            )
        if not has_context:  # The label alone gives the count.
            by_label = np.r_[0, np.split(counter.weight, 2)[0]]
            codes = 2 * machine.weight + by_label[machine.upper]
        else:
            doubled = machine.having(weight=2 * machine.weight)
            machine = Arcs.of(pynini.compose(doubled.machine(), counter.machine()))
            codes = machine.weight
        distinct, numbers = np.unique(np.r_[0, codes].astype(int), return_inverse=True)
        rows = np.column_stack([rows[distinct // 2], distinct % 2])
        machine = machine.having(weight=numbers[1:])
    return machine, rows
