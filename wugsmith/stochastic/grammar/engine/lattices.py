"""Lattices: the candidates of many forms at once, as the paths of one graph.

Each form has a root. A path from there spells a candidate, followed by END.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from scipy import sparse

from wugsmith import limits
from wugsmith.fst.arrays import firsts
from wugsmith.fst.phonology.evaluator import END, NOTHING
from wugsmith.stochastic.grammar.engine.graph import Acyclic, loops

Result = TypeVar("Result")

# Lattices are built for so many forms at a time, which keeps their tables in the processor's cache.
_BATCH = 256
# A composition must be given its room in advance: so many arcs for each that it reads. After the
# first, that is a little more than the machine last needed for the same kind of work.
_FIRST_GROWTH, _SPARE, _LEAST_ROOM = 16, 1.4, 2_000
_growths: WeakKeyDictionary[object, dict[object, float]] = WeakKeyDictionary()


class Machine(Protocol):
    """A transducer that builds its states on demand, as an `Evaluator` does."""

    first: np.ndarray
    is_built: np.ndarray
    write: np.ndarray
    target: np.ndarray
    row: np.ndarray

    def build(self, states: np.ndarray) -> None:
        """Make sure that these states have their arcs."""


class TooLargeError(Exception):
    """A lattice is past the limit. `in_batches` catches this, and tries fewer forms."""


class EndlessError(Exception):
    """A root has endless paths. The argument is its place among the roots."""


class Paths(NamedTuple):
    """The arcs of path p are `arcs[first[p]:first[p + 1]]`. It starts at root `owner[p]`."""

    owner: np.ndarray
    cost: np.ndarray
    first: np.ndarray
    arcs: np.ndarray

    def spell(self, symbol: np.ndarray) -> list[str]:
        """The forms, given each arc's symbol."""
        symbols = symbol[self.arcs]
        text = symbols[symbols != NOTHING].astype("<u4").tobytes().decode("utf-32-le")
        return text.split(chr(END))[:-1]

    def add(self, row: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        """The sum of the rows' vectors along each path."""
        taken = (np.ones(len(self.arcs)), row[self.arcs], self.first)
        return sparse.csr_array(taken, shape=(len(self.owner), len(vectors))) @ vectors


@dataclass(frozen=True)
class Lattice(Acyclic):
    """A root is negative where a form has no path."""

    symbol: np.ndarray  # What each arc writes.
    origin: np.ndarray  # The arc that it read, of the lattice that it was made from; or -1.

    @classmethod
    def of(cls, forms: Sequence[str]) -> "Lattice":
        """Forms as they are. Those that end alike share their ends, and so share later work."""
        longest = max(map(len, forms), default=0)
        backwards = np.array([form[::-1] for form in forms], dtype=f"<U{longest + 1}")
        letters = backwards.view("<u4").reshape(len(forms), longest + 1).astype(np.int64)
        roots, base = np.ones(len(forms), dtype=np.int64), letters.max(initial=END) + 1
        keys, nodes = [np.array([END])], 2
        for column in letters.T[:longest]:
            longer = np.flatnonzero(column)
            kind, distinct = pd.factorize(roots[longer] * base + column[longer])
            roots[longer] = nodes + kind
            nodes += len(distinct)
            keys.append(distinct)
        target, symbol = (part.astype(np.int32) for part in np.divmod(np.concatenate(keys), base))
        nothing = np.full(len(target), -1, dtype=np.int32)
        return cls(roots, np.arange(-1, nodes).clip(0), target, nothing, symbol, nothing)

    def through(
        self, machine: Machine, goals: Sequence[str] = (), is_unheard: np.ndarray | None = None
    ) -> "Lattice":
        """What a machine makes of the paths. An arc on which it does nothing has row -1.

        Args:
            machine: The transducer.
            goals: If given, each root keeps only the paths that spell its goal.
            is_unheard: By symbol, whether to look past it in matching a goal.
        """
        wanted = Lattice.of(goals)
        # A form's lattice has one arc for each node but the last.
        goal_symbol, goal_next = (np.insert(of, 0, 0) for of in (wanted.symbol, wanted.target))
        unheard = (
            np.zeros(machine.first.shape[1], bool) if is_unheard is None else is_unheard.copy()
        )
        unheard[NOTHING] = True
        machine.build(np.zeros(1, dtype=int))
        is_of_forms = len(self.target) == len(self.first) - 2
        growths, kind = _growths.setdefault(machine, {}), (bool(len(goals)), is_of_forms)
        room = (
            int(growths.get(kind, _FIRST_GROWTH) * (len(self.target) + len(self.roots)))
            + _LEAST_ROOM
        )
        while True:
            room = min(room, limits.WORD_LATTICE_ARCS)
            nodes = np.empty((room // 2 + len(self.roots) + 1, len(loops.NODE_FIELDS)), np.int32)
            arcs = np.empty((len(loops.ARC_FIELDS), room), dtype=np.int32)
            is_wanted = np.zeros_like(machine.is_built)
            roots, first = loops.compose(
                self.roots.clip(0),
                self.first,
                self.target,
                self.symbol,
                machine.first,
                machine.is_built,
                machine.target,
                machine.write,
                wanted.roots if len(goals) else np.full(len(self.roots), loops.ANYTHING),
                goal_symbol,
                goal_next,
                unheard,
                loops.new_table(len(nodes) + len(nodes) // 2),
                nodes,
                arcs,
                is_wanted,
            )
            if not len(first) and room == limits.WORD_LATTICE_ARCS:
                raise TooLargeError
            if len(first) and not is_wanted.any():
                break
            machine.build(np.flatnonzero(is_wanted))
            room *= 1 if len(first) else 4
        needed = max(first[-1], 2 * len(first))
        growths[kind] = _SPARE * needed / (len(self.target) + len(self.roots))
        target, machine_arc, origin = arcs[:, : first[-1]]
        is_idle = machine_arc == loops.NO_ARC
        row = np.where(is_idle, -1, machine.row[machine_arc])
        symbol = np.where(is_idle, NOTHING, machine.write[machine_arc])
        roots = np.where(self.roots < 0, self.roots, roots)
        return Lattice(roots, first, target, row, symbol, origin)._trimmed()

    def keeping(self, is_kept: np.ndarray) -> "Lattice":
        """Only the paths whose arcs are all kept. Each arc's origin is its old self."""
        arcs = np.flatnonzero(is_kept)
        first = firsts(self.source()[arcs], len(self.first) - 1)
        target = self.target[arcs]
        return Lattice(
            self.roots, first, target, self.row[arcs], self.symbol[arcs], arcs
        )._trimmed()

    def _trimmed(self) -> "Lattice":
        number, first, kept, endless = loops.trim(self.roots.clip(0), self.first, self.target)
        if endless >= 0:
            raise EndlessError(endless)
        by_arc = (number[self.target[kept]], self.row[kept], self.symbol[kept], self.origin[kept])
        roots = np.where(self.roots < 0, self.roots, number[self.roots])
        return Lattice(roots, first, *(values.astype(np.int32) for values in by_arc))

    def with_rows(self, row: np.ndarray) -> "Lattice":
        """The same paths, whose arcs take their scores from other rows."""
        return replace(self, row=row.astype(np.int32))

    def log_sizes(self) -> np.ndarray:
        """The log of each root's number of paths."""
        return self.with_rows(np.zeros_like(self.row)).shares(np.zeros((1, 1)))[0][:, 0]

    def paths(
        self, share: np.ndarray | None, most: int | np.ndarray, coverage: float = np.inf
    ) -> Paths:
        """Each root's likeliest paths, given each arc's share. A cost is minus a log-probability.

        They stop at the `most` allowed, or once their probabilities sum to the `coverage`.
        """
        with np.errstate(divide="ignore"):
            cost = np.zeros(len(self.target)) if share is None else -np.log(share.clip(1e-300))
        most = np.broadcast_to(most, self.roots.shape).astype(np.int64)
        arrays = (self.roots, self.first, self.target, cost, most)
        return Paths(*loops.cheapest_paths(*arrays, float(coverage)))

    def walks(self, share: np.ndarray, owner: np.ndarray, rng: np.random.Generator) -> Paths:
        """One random path from each of the roots `owner`, given each arc's share."""
        upto = np.concatenate([[0], np.cumsum(share)])
        walker, node = np.arange(len(owner)), self.roots[owner]
        walkers, arcs = [], []
        while len(walker):
            start, stop = self.first[node], self.first[node + 1]
            drawn = upto[start] + rng.random(len(node)) * (upto[stop] - upto[start])
            arc = (np.searchsorted(upto, drawn, side="right") - 1).clip(start, stop - 1)
            walkers.append(walker)
            arcs.append(arc)
            goes_on = self.target[arc] != 0
            walker, node = walker[goes_on], self.target[arc][goes_on]
        by_walker = np.concatenate(walkers)
        order = np.argsort(by_walker, kind="stable")
        first = firsts(by_walker, len(owner))
        return Paths(owner, np.zeros(len(owner)), first, np.concatenate(arcs)[order])


def in_batches(count: int, work: Callable[[slice], Result], size: int = _BATCH) -> Iterator[Result]:
    """Do some work on `count` forms, a slice at a time, with smaller slices if they are too large.

    Raises:
        TooLargeError: With the place of a form that is too large by itself.
    """
    start = 0
    while start < count:
        part = slice(start, min(start + size, count))
        try:
            result = work(part)
        except TooLargeError:
            if part.stop - start == 1:
                raise TooLargeError(start) from None
            size = max((part.stop - start) // 4, 1)
            continue
        yield result
        start = part.stop
