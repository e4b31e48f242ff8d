"""Markedness constraints together, as one deterministic automaton over segments."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from wugsmith.errors import InputError, quote
from wugsmith.fst.phonology.constraints import Constraint
from wugsmith.fst.phonology.evaluator import counter_of
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.pairs import Pairs
from wugsmith.kernels import kernel
from wugsmith.stochastic.grammar.learning.strings import Strings


class Counter(NamedTuple):
    """One constraint's machine. State 0 is the start."""

    following: np.ndarray  # (states, segments)
    counts: np.ndarray  # (states, segments + 1): the last column is for the end of the word


class Counters(dict[Constraint, Counter]):
    """Each constraint's counter, compiled when it is first asked for."""

    def __init__(self, inventory: Inventory) -> None:
        self.pairs = Pairs(inventory, [(segment, segment) for segment in inventory.segments])

    def __missing__(self, constraint: Constraint) -> Counter:
        arcs, size = counter_of(constraint, self.pairs), len(self.pairs)
        places = arcs.source * size + arcs.upper - 1
        if not np.array_equal(np.sort(places), np.arange(len(arcs.final) * size)) or arcs.start:
            raise InputError(
                f"the constraint {quote(constraint)} cannot be counted from left to right; "
                "state it as a Markedness pattern"
            )
        order = np.argsort(places)
        following = arcs.target[order].reshape(-1, size).astype(np.int32)
        counts = np.column_stack([arcs.weight[order].reshape(-1, size), arcs.final])
        self[constraint] = Counter(following, counts)
        return self[constraint]


@dataclass(frozen=True)
class Automaton:
    """The product of some counters. Arc `state * (segments + 1) + segment` reads that segment.

    A state's last arc ends the word.
    """

    following: np.ndarray  # (states, segments)
    parts: np.ndarray  # (counters, states): the state of each counter
    counters: tuple[Counter, ...] = ()

    @classmethod
    def empty(cls, segments: int) -> "Automaton":
        return cls(np.zeros((1, segments), dtype=np.int32), np.zeros((0, 1), dtype=np.int32))

    def __len__(self) -> int:
        return len(self.following)

    def plus(self, counter: Counter) -> "Automaton":
        """With one more constraint."""
        following, own, other = _product(self.following, counter.following)
        return Automaton(
            following, np.vstack([self.parts[:, own], other]), (*self.counters, counter)
        )

    @cached_property
    def violations(self) -> sparse.csr_array:
        """Shape (arcs, constraints)."""
        states, segments = self.following.shape
        arcs = states * (segments + 1)
        rows = [
            sparse.csr_array(counter.counts)[part].reshape((1, arcs)).tocsr()
            for counter, part in zip(self.counters, self.parts, strict=True)
        ]
        return sparse.vstack(rows).T.tocsr() if rows else sparse.csr_array((arcs, 0))

    def count(self, words: Strings) -> np.ndarray:
        """Each word's violations. Shape (words, constraints)."""
        arcs = walk(self.following, words.items, words.first)
        first = words.first + np.arange(len(words.first))
        shape = (len(first) - 1, self.violations.shape[0])
        taken = sparse.csr_array((np.ones(len(arcs)), arcs, first), shape=shape)
        return (taken @ self.violations).toarray()


@kernel
def _product(one: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pairs of states that can be reached: their arcs, and the two halves of each."""
    numbers = np.full((len(one), len(other)), -1, dtype=np.int32)
    halves = np.zeros((2, numbers.size), dtype=np.int32)
    numbers[0, 0], found, state = 0, 1, 0
    while state < found:
        for segment in range(one.shape[1]):
            left, right = one[halves[0, state], segment], other[halves[1, state], segment]
            if numbers[left, right] < 0:
                numbers[left, right], halves[0, found], halves[1, found] = found, left, right
                found += 1
        state += 1
    following = np.empty((found, one.shape[1]), dtype=np.int32)
    for state in range(found):
        for segment in range(one.shape[1]):
            left, right = one[halves[0, state], segment], other[halves[1, state], segment]
            following[state, segment] = numbers[left, right]
    return following, halves[0, :found].copy(), halves[1, :found].copy()


@kernel
def walk(following: np.ndarray, segments: np.ndarray, first: np.ndarray) -> np.ndarray:
    """The arcs that the words take, one word after another."""
    end = following.shape[1]
    arcs = np.empty(len(segments) + len(first) - 1, dtype=np.int64)
    for word in range(len(first) - 1):
        state = 0
        for place in range(first[word], first[word + 1]):
            arcs[place + word] = state * (end + 1) + segments[place]
            state = following[state, segments[place]]
        arcs[first[word + 1] + word] = state * (end + 1) + end
    return arcs
