"""Pynini machines as numpy arrays, and back.

Visiting arcs one by one from Python is the slowest part of compiling a grammar, so both
directions go through OpenFst's binary format.
"""

import struct
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pynini
from numpy.typing import ArrayLike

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


def composes_past(first: Arcs, second: Arcs, limit: int) -> bool:
    """Whether two acceptors without epsilons have so many arcs together. OpenFst cannot stop."""
    labels, states = 1 + max(first.upper.max(), second.upper.max()), len(second.final)
    if (
        np.bincount(first.upper, minlength=labels) @ np.bincount(second.upper, minlength=labels)
        <= limit
    ):
        return False
    keys = second.source * labels + second.upper
    first, second = first.take(np.argsort(first.source)), second.take(order := np.argsort(keys))
    ours = np.searchsorted(first.source, np.arange(len(first.final) + 1))
    theirs = np.searchsorted(keys[order], np.arange(states * labels + 1))
    seen = frontier = np.array([first.start * states + second.start])
    while len(frontier):
        for part in np.array_split(frontier, 1 + len(frontier) // 2_000):
            pairs, arcs = _runs(ours, part // states)
            paired, matches = _runs(theirs, part[pairs] % states * labels + first.upper[arcs])
            if (limit := limit - len(matches)) < 0:
                return True
            reached = first.target[arcs[paired]].astype(np.int64) * states + second.target[matches]
            frontier = np.union1d(frontier, reached)
        frontier = np.setdiff1d(frontier, seen)
        seen = np.r_[seen, frontier]
    return False


def _runs(starts: np.ndarray, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every position in the run of each key, and which of the keys it belongs to."""
    sizes = starts[keys + 1] - starts[keys]
    owners = np.repeat(np.arange(len(keys)), sizes)
    return owners, np.arange(len(owners)) + (starts[keys] - np.cumsum(sizes) + sizes)[owners]


def _layout(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A state takes three words (final weight, 64-bit count), then four for each of its arcs."""
    sizes = 3 + 4 * counts
    heads = np.cumsum(sizes) - sizes
    is_arc = np.ones(sizes.sum(), dtype=bool)
    is_arc[heads] = is_arc[heads + 1] = is_arc[heads + 2] = False
    return heads, is_arc
