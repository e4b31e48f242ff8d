"""A finite-state stand-in for a stage's normaliser, to guide the search for intermediate forms.

A stage divides by Z(form), the sum over the form's candidates, which no finite machine computes.
But Z(form) is a product of ratios Z(prefix + symbol) / Z(prefix), and a ratio hardly depends on
more of the prefix than the constraints remember. So prefixes that leave the stage's machine in
the same states, and end in the same symbol, share the ratios of the first of them to be met.
"""

from typing import NamedTuple

import numpy as np

from wugsmith.fst.phonology.evaluator import END, NOTHING, Evaluator
from wugsmith.stochastic.grammar.engine.lattices import Lattice, in_batches


class _Memory(NamedTuple):
    states: frozenset[int]
    last_symbol: int


class Normaliser:
    """A machine with one arc for each state and symbol. An arc is its own row."""

    def __init__(self, machine: Evaluator, is_hidden: np.ndarray) -> None:
        self._machine, self._is_hidden, self._symbols = machine, is_hidden, machine.symbols
        start = _Memory(frozenset([0]), NOTHING)
        self._memories, self._prefixes, self._numbers = [start], [""], {start: 0}
        self._moves: dict[frozenset[int], list[frozenset[int]]] = {}
        self._sources: list[int] = []
        self.first = np.zeros((1, self._symbols + 1), dtype=np.int64)
        self.is_built = np.zeros(1, dtype=bool)
        self.write, self.target, self.row = (np.zeros(0, dtype=np.int32) for _ in range(3))

    def build(self, states: np.ndarray) -> None:
        """Make sure that these states have their arcs."""
        wanted = np.unique(states[~self.is_built[states]]).tolist()
        symbols, targets = range(END, self._symbols), []
        for state in wanted:
            moves = self._faithful_moves(self._memories[state].states)
            for symbol in symbols:
                memory = _Memory(moves[symbol], symbol)
                if memory not in self._numbers:
                    self._numbers[memory] = len(self._memories)
                    self._memories.append(memory)
                    self._prefixes.append(self._prefixes[state] + chr(symbol))
                targets.append(self._numbers[memory])
                self._sources.append(state)
        added = len(self._memories) - len(self.is_built)
        self.first = np.pad(self.first, [(0, added), (0, 0)])
        self.is_built = np.pad(self.is_built, (0, added))
        starts = len(self.row) + len(symbols) * np.arange(len(wanted))
        self.first[wanted] = starts[:, None] + np.arange(-END, len(symbols) + 1).clip(0)
        self.is_built[wanted] = True
        self.write = np.append(self.write, np.tile(symbols, len(wanted))).astype(np.int32)
        self.target = np.append(self.target, targets).astype(np.int32)
        self.row = np.arange(len(self.target), dtype=np.int32)

    def log_ratios(
        self, rows: np.ndarray, weights: np.ndarray, known: dict[str, float]
    ) -> np.ndarray:
        """What each of these arcs adds to log Z. `known` keeps log Z of forms under `weights`."""
        before = [self._prefixes[self._sources[row]] for row in rows.tolist()]
        after = [
            prefix + chr(n) for prefix, n in zip(before, self.write[rows].tolist(), strict=True)
        ]
        # The last arc adds what the ratios started from: Z of the empty form.
        ends = [place for place, form in enumerate(after) if form[-1] == chr(END)]
        for place in ends:
            before[place], after[place] = chr(END), ""
        known[chr(END)] = 0
        new = [form for form in dict.fromkeys(before + after) if form not in known]

        def log_totals(part: slice) -> np.ndarray:
            lattice = Lattice.of(new[part]).through(self._machine)
            return lattice.shares(-self._machine.violations.table @ weights[:, None])[0][:, 0]

        totals = np.concatenate([[], *in_batches(len(new), log_totals, size=4096)])
        # A user's GEN may have no candidates for a mere prefix.
        known.update(zip(new, np.nan_to_num(totals, neginf=0).tolist(), strict=True))
        return np.array([known[b] - known[a] for a, b in zip(before, after, strict=True)])

    def _faithful_moves(self, states: frozenset[int]) -> list[frozenset[int]]:
        """By symbol, where the machine goes if it changes as little as it can."""
        if states not in self._moves:
            machine, is_hidden = self._machine, self._is_hidden
            kept: list[set[int]] = [set() for _ in range(self._symbols)]
            changed: list[set[int]] = [set() for _ in range(self._symbols)]
            reached = list(states)
            for state in reached:
                machine.build(np.array([state]))
                first = machine.first[state]
                arcs = slice(first[0], first[-1])
                reads = np.repeat(np.arange(self._symbols), np.diff(first)).tolist()
                each = zip(
                    reads, machine.write[arcs].tolist(), machine.target[arcs].tolist(), strict=True
                )
                for read, written, target in each:
                    if read != NOTHING:
                        (kept if written == read else changed)[read].add(target)
                    elif (written == NOTHING or is_hidden[written]) and target not in reached:
                        reached.append(target)  # Building structure is no change.
            self._moves[states] = [frozenset(a or b) for a, b in zip(kept, changed, strict=True)]
        return self._moves[states]
