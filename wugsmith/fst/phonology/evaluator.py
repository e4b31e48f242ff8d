"""GEN and the constraints in one transducer, whose arcs carry vectors of violations.

Its states pair a state of GEN with one of each constraint's counter. There can be astronomically
many, so they are built only as inputs reach them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pynini

from wugsmith import limits
from wugsmith.errors import InputError, quote
from wugsmith.fst.arrays import Arcs, firsts, spans
from wugsmith.fst.phonology.constraints import Constraint
from wugsmith.fst.phonology.imported import tropical
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.pairs import NULL, Pairs
from wugsmith.fst.phonology.transducers import Transducer

# Symbols are numbered from 2, in the inventory's order. Every form ends in END.
NOTHING, END = 0, 1
# A machine is built whole while it is smaller than this, which saves coming back for more.
_EAGER_ARCS = 100_000


def symbol_numbers(inventory: Inventory) -> dict[str, int]:
    """The number of each symbol on an evaluator's arcs."""
    return {NULL: NOTHING} | {symbol: n for n, symbol in enumerate(inventory.symbols, END + 1)}


class Vectors:
    """A growing table of distinct vectors, which others refer to by row."""

    def __init__(self, width: int) -> None:
        self._table = np.zeros((16, width))
        self._rows: dict[bytes, int] = {}
        self._projection = np.random.default_rng(0).uniform(1, 2, width)

    @property
    def table(self) -> np.ndarray:
        """Shape (rows, width)."""
        return self._table[: len(self._rows)]

    def rows(self, vectors: np.ndarray) -> np.ndarray:
        """The row of each vector, which is new if the vector is."""
        # A random projection groups equal vectors quickly; the check makes it exact.
        kind = pd.factorize(vectors @ self._projection)[0]
        example = np.zeros(kind.max(initial=-1) + 1, dtype=int)
        example[kind] = np.arange(len(kind))
        if not np.array_equal(vectors[example[kind]], vectors):
            kind = example = np.arange(len(vectors))
        distinct = vectors[example] + 0.0
        rows = [self._rows.setdefault(vector.tobytes(), len(self._rows)) for vector in distinct]
        if len(self._rows) > len(self._table):
            self._table = np.resize(self._table, (2 * len(self._rows), self._table.shape[1]))
        self._table[rows] = distinct
        return np.array(rows, dtype=np.int32)[kind]


@dataclass(frozen=True)
class Base:
    """GEN's part. An arc that reads END closes a candidate, and leads to state 0, the start."""

    source: np.ndarray
    read: np.ndarray
    write: np.ndarray
    pair: np.ndarray  # The label that the counters read; 0 with END.
    target: np.ndarray
    violations: np.ndarray  # (arcs, weights): what GEN itself counts, as a variable rule does

    @classmethod
    def of(cls, transducer: Transducer, counts_weights: bool = False) -> "Base":
        """With `counts_weights`, the weights of the transducer's arcs are one constraint."""
        arcs, number = transducer.arcs, symbol_numbers(transducer.inventory)
        pair = transducer.pair_of_link[arcs.upper]
        read = np.array([number[link.read] for link in transducer.links])[arcs.upper]
        write = np.array([number[symbol] for symbol in transducer.pairs.written])[pair - 1]
        weights = np.concatenate([arcs.weight, arcs.final[np.isfinite(arcs.final)]])
        violations = weights[:, None] if counts_weights else np.zeros((len(weights), 0))
        return cls.closed(arcs.having(upper=read, lower=write), pair, violations)

    def without(self, symbols: Sequence[int]) -> "Base":
        """The same, except that where it would insert these symbols, it writes nothing."""
        is_dropped = (self.read == NOTHING) & np.isin(self.write, symbols)
        return replace(self, write=np.where(is_dropped, NOTHING, self.write))

    @classmethod
    def closed(cls, arcs: Arcs, pair: np.ndarray, violations: np.ndarray) -> "Base":
        """Add an END arc to each final state. `violations` has rows for those after the rest."""
        finals = np.flatnonzero(np.isfinite(arcs.final))
        ends = np.ones(len(finals), dtype=int)
        renumbered = np.arange(len(arcs.final))
        renumbered[[0, arcs.start]] = arcs.start, 0
        return cls(
            source=renumbered[np.concatenate([arcs.source, finals])],
            read=np.concatenate([arcs.upper, END * ends]),
            write=np.concatenate([arcs.lower, END * ends]),
            pair=np.concatenate([pair, 0 * ends]),
            target=np.concatenate([renumbered[arcs.target], 0 * ends]),
            violations=violations.astype(float),
        )


class _Counter:
    """A constraint's machine, indexed by state and label. Label 0 ends the candidate."""

    def __init__(self, arcs: Arcs, labels: int) -> None:
        finals = np.flatnonzero(np.isfinite(arcs.final))
        keys = np.concatenate([arcs.source * labels + arcs.upper, finals * labels])
        order = np.argsort(keys, kind="stable")
        self.first = firsts(keys, len(arcs.final) * labels)
        self.count = np.concatenate([arcs.weight, arcs.final[finals]])[order]
        self.target = np.concatenate([arcs.target, np.full(len(finals), arcs.start)])[order]
        self.is_deterministic = bool((np.diff(self.first) == 1).all())


class Evaluator:
    """The arcs that leave a state and read a symbol are `first[state, symbol]` and on to the next.

    Attributes:
        first: Shape (states, symbols + 1). Rows of states that are not `is_built` mean nothing.
        write: Each arc's output symbol.
        target: Each arc's next state. State 0 is the start.
        row: Each arc's row in `violations.table`.
    """

    def __init__(self, base: Base, counters: Sequence[Arcs], symbols: int) -> None:
        self.base, self.counters, self.symbols = base, list(counters), symbols
        self.violations = Vectors(base.violations.shape[1] + len(counters))
        self._order = np.lexsort((base.read, base.source))
        self._first = firsts(base.source, 1 + max(base.source.max(), base.target.max()))
        self._labels = 1 + max([base.pair.max(), *(arcs.upper.max() for arcs in counters)])
        self._counters = [_Counter(arcs, self._labels) for arcs in counters]
        self._states = Vectors(1 + len(counters))
        self._states.rows(np.array([[0.0, *(arcs.start for arcs in counters)]]))
        self.first = np.zeros((1, symbols + 1), dtype=np.int64)
        self.is_built = np.zeros(1, dtype=bool)
        self.write, self.target, self.row = (np.zeros(0, dtype=np.int32) for _ in range(3))

    def build(self, states: np.ndarray) -> None:
        """Make sure that these states have their arcs."""
        wanted = np.unique(states[~self.is_built[states]])
        while len(wanted):
            self._add_arcs(wanted)
            wanted = np.flatnonzero(~self.is_built)
            if len(self.row) * len(self.is_built) > _EAGER_ARCS * self.is_built.sum():
                break

    def _add_arcs(self, states: np.ndarray) -> None:
        base, parts = self.base, self._states.table[states].astype(int)
        if len(self.row) + np.diff(self._first)[parts[:, 0]].sum() > limits.GRAMMAR_ARCS:
            raise InputError(
                f"for these inputs, the grammar is past the limit of {limits.GRAMMAR_ARCS:,} arcs; "
                "narrow GEN, or use fewer long-distance constraints"
            )
        owner, places = spans(self._first, parts[:, 0])
        gen_arc = self._order[places]
        targets = np.zeros((len(owner), len(self._counters)))
        counts = np.zeros_like(targets)
        for column, counter in enumerate(self._counters):
            keys = parts[owner, 1 + column] * self._labels + base.pair[gen_arc]
            if counter.is_deterministic:
                arc = keys
            else:
                kept, arc = spans(counter.first, keys)
                owner, gen_arc = owner[kept], gen_arc[kept]
                targets, counts = targets[kept], counts[kept]
            targets[:, column], counts[:, column] = counter.target[arc], counter.count[arc]

        target = self._states.rows(np.column_stack([base.target[gen_arc], targets]))
        row = self.violations.rows(np.hstack([base.violations[gen_arc], counts]))
        added = len(self._states.table) - len(self.is_built)
        self.first = np.pad(self.first, [(0, added), (0, 0)])
        self.is_built = np.pad(self.is_built, (0, added))
        width = self.symbols + 1
        starts = firsts(owner * width + base.read[gen_arc], len(states) * width)[:-1]
        self.first[states] = len(self.row) + starts.reshape(-1, width)
        self.is_built[states] = True
        self.write = np.concatenate([self.write, base.write[gen_arc]], dtype=np.int32)
        self.target = np.concatenate([self.target, target])
        self.row = np.concatenate([self.row, row])


def counter_of(constraint: Constraint, pairs: Pairs) -> Arcs:
    """A constraint's machine, with exactly one path for each candidate."""
    try:
        machine = constraint.counter(pairs)
        is_ours = type(constraint).counter.__module__.startswith("wugsmith.")
        if not (is_ours and isinstance(machine, Arcs)):
            machine = _unambiguous(machine, pairs)
        return machine if constraint.sees_inert else _past_inert(machine, pairs)
    except InputError as error:
        raise InputError(f"the constraint {quote(constraint)}: {error}") from None


def _past_inert(counter: Arcs, pairs: Pairs) -> Arcs:
    """The same counter, standing still at what is no part of the candidate."""
    if not pairs.is_inert.any():
        return counter
    kept = counter.take(~pairs.is_inert[counter.upper - 1])
    states, labels = np.meshgrid(np.arange(len(counter.final)), np.flatnonzero(pairs.is_inert) + 1)
    label = np.append(kept.upper, labels)
    return counter.having(
        source=np.append(kept.source, states),
        upper=label,
        lower=label,
        weight=np.append(kept.weight, np.zeros(states.size)),
        target=np.append(kept.target, states),
    )


def _unambiguous(given: Arcs | pynini.Fst, pairs: Pairs) -> Arcs:
    if not isinstance(given, Arcs | pynini.Fst):
        raise InputError("its counter must be a Pynini machine")
    machine = given.machine() if isinstance(given, Arcs) else tropical(given)
    machine = machine.project("input").rmepsilon()
    accepted = pynini.determinize(pynini.arcmap(machine, map_type="rmweight"))
    missed = pynini.difference(pairs.counting(np.zeros(len(pairs))).machine(), accepted)
    if missed.connect().num_states():
        path = pynini.shortestpath(missed).paths().ilabels()
        shown = " ".join(">".join(s or "∅" for s in pairs.pairs[n - 1]) for n in path if n)
        raise InputError(f"its machine must count every candidate, and has no path for /{shown}/")
    return Arcs.of(pynini.disambiguate(machine, delta=1e-7))
