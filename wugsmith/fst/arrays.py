"""Pynini machines as numpy arrays, and back.

Visiting arcs one by one from Python takes most of the time of an analogy's retrieval, so both
directions go through OpenFst's binary format. A test compares that with Pynini's own account.
"""

import struct
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
import pynini
from numpy.typing import ArrayLike

from wugsmith import limits
from wugsmith.errors import InputError

# Magic number, types, version, flags and properties; then start, states and arcs.
_PREFIX = struct.pack("<ii6si8siiq", 2125659606, 6, b"vector", 8, b"standard", 2, 0, 3)
_SIZES = struct.Struct("<qqq")


@dataclass(frozen=True)
class Arcs:
    """A machine in the tropical semiring. Each array but `final` has one entry per arc."""

    source: np.ndarray
    upper: np.ndarray
    lower: np.ndarray
    weight: np.ndarray
    target: np.ndarray
    final: np.ndarray  # per state; infinite where it is not final
    start: int = 0

    @classmethod
    def of(cls, machine: pynini.Fst) -> "Arcs":
        counts = np.array(list(map(machine.num_arcs, range(machine.num_states()))), dtype=np.intp)
        raw = machine.write_to_string()
        heads, is_arc = _layout(counts)
        words = np.frombuffer(raw[len(raw) - 4 * len(is_arc) :], "<i4")
        upper, lower, weight, target = words[is_arc].reshape(-1, 4).T
        source = np.repeat(np.arange(len(counts)), counts)
        final = words[heads].view("<f4")
        return cls(source, upper, lower, weight.view("<f4"), target, final, machine.start())

    @classmethod
    def acceptor(
        cls, source: ArrayLike, label: ArrayLike, target: ArrayLike, is_final: ArrayLike
    ) -> "Arcs":
        source, label, target = np.broadcast_arrays(*np.atleast_1d(source, label, target))
        final = np.where(is_final, 0, np.inf)
        return cls(source, label, label, np.zeros(len(label)), target, final)

    def having(self, **fields: Any) -> "Arcs":
        return replace(self, **fields)

    def take(self, which: np.ndarray) -> "Arcs":
        """The same states with some of the arcs, which may repeat."""
        columns = (self.source, self.upper, self.lower, self.weight, self.target)
        source, upper, lower, weight, target = (column[which] for column in columns)
        return Arcs(source, upper, lower, weight, target, self.final, self.start)

    def machine(self) -> pynini.Fst:
        """With arcs sorted by input label, ready to compose."""
        arcs = self.take(np.lexsort((self.upper, self.source)))
        counts = np.bincount(arcs.source, minlength=len(self.final))
        heads, is_arc = _layout(counts)
        words = np.zeros(len(is_arc), "<i4")
        words[heads], words[heads + 1] = self.final.astype("<f4").view("<i4"), counts
        weight = arcs.weight.astype("<f4").view("<i4")
        words[is_arc] = np.column_stack([arcs.upper, arcs.lower, weight, arcs.target]).ravel()
        sizes = _SIZES.pack(self.start, len(self.final), 0)
        return pynini.Fst.read_from_string(_PREFIX + sizes + words.tobytes()).arcsort()


State = TypeVar("State", bound=Hashable)


def explore(
    start: State,
    moves: Callable[[State], Iterable[tuple[int, float, State]]],
    final: Callable[[State], float | None],
) -> Arcs:
    """Build an acceptor from a description of its states, which may be any hashable values.

    Args:
        start: The first state.
        moves: Gives the label, weight and target of each arc that leaves a state.
        final: Gives a state's final weight, or None if it is not final.

    Raises:
        InputError: If there are more arcs than the limit.
    """
    states, numbers = [start], {start: 0}
    arcs = []
    for source, state in enumerate(states):
        for label, weight, following in moves(state):
            if following not in numbers:
                numbers[following] = len(states)
                states.append(following)
            arcs.append((source, label, weight, numbers[following]))
        if len(arcs) > limits.PART_ARCS:
            raise InputError(f"its machine is past the limit of {limits.PART_ARCS:,} arcs")
    sources, labels, weights, targets = np.array(arcs, dtype=float).reshape(-1, 4).T
    finals = [np.inf if (last := final(state)) is None else last for state in states]
    labels = labels.astype(int)
    return Arcs(sources.astype(int), labels, labels, weights, targets.astype(int), np.array(finals))


def spans(first: np.ndarray, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Lay several stretches of an array end to end. Stretch k is `first[k]:first[k + 1]`.

    Returns:
        For each position in the stretches of `keys`: which of the keys it belongs to, and the
        position itself.

    >>> spans(np.array([0, 2, 2, 5]), np.array([2, 0]))
    (array([0, 0, 0, 1, 1]), array([2, 3, 4, 0, 1]))
    """
    sizes = first[keys + 1] - first[keys]
    owners = np.repeat(np.arange(len(keys)), sizes)
    offsets = first[keys] - (np.cumsum(sizes) - sizes)
    return owners, np.arange(len(owners)) + offsets[owners]


def firsts(owners: np.ndarray, size: int) -> np.ndarray:
    """Where each of `size` stretches begins, and the last ends, once sorted by owner."""
    return np.concatenate([[0], np.cumsum(np.bincount(owners, minlength=size))])


def _layout(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A state takes three words (final weight, 64-bit count), then four for each of its arcs."""
    sizes = 3 + 4 * counts
    heads = np.cumsum(sizes) - sizes
    is_arc = np.ones(sizes.sum(), dtype=bool)
    is_arc[heads] = is_arc[heads + 1] = is_arc[heads + 2] = False
    return heads, is_arc
