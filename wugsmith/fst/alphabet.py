"""One mapping from symbols to arc labels.

Pynini's string compiler gives brackets and backslashes a meaning, so machines are built from
labels. A one-character symbol's label is its code point, which makes them fit the machines that
users compile with `token_type="utf8"`. Longer symbols (tags, `t͡ʃ`) are numbered past Unicode.
"""

from collections.abc import Iterable, Mapping
from itertools import pairwise, zip_longest

import pynini

EPSILON = 0
_PAST_UNICODE = 0x110000


class Alphabet:
    def __init__(self, symbols: Iterable[str] = ()) -> None:
        self.symbols = list(dict.fromkeys(symbols))
        self._long = [symbol for symbol in self.symbols if len(symbol) != 1]
        self._labels = {symbol: label for label, symbol in enumerate(self._long, _PAST_UNICODE)}

    def label(self, symbol: str) -> int:
        return ord(symbol) if len(symbol) == 1 else self._labels[symbol]

    def symbol(self, label: int) -> str:
        return chr(label) if label < _PAST_UNICODE else self._long[label - _PAST_UNICODE]

    def acceptor(self, symbols: Iterable[str], arc_type: str = "log") -> pynini.Fst:
        """The machine that accepts this one sequence."""
        machine = pynini.Fst(arc_type)
        one = pynini.Weight.one(machine.weight_type())
        state = machine.add_state()
        machine.set_start(state)
        for label in map(self.label, symbols):
            machine.add_arc(state, pynini.Arc(label, label, one, machine.add_state()))
            state += 1
        return machine.set_final(state)

    def rewriter(self, pairs: Mapping[str, str]) -> pynini.Fst:
        """The log transducer that rewrites any sequence of the keys as that of their values."""
        # Each pair is a loop on one state. A state for each would multiply in any composition.
        machine, one = pynini.Fst("log"), pynini.Weight.one("log")
        hub = machine.add_state()
        machine.set_start(hub).set_final(hub)
        for old, new in pairs.items():
            steps = list(zip_longest(map(self.label, old), map(self.label, new), fillvalue=EPSILON))
            path = [hub, *(machine.add_state() for _ in steps[1:]), hub]
            for (read, written), (source, target) in zip(steps, pairwise(path), strict=True):
                machine.add_arc(source, pynini.Arc(read, written, one, target))
        return machine.arcsort("ilabel")

    def symbol_table(self) -> pynini.SymbolTable:
        """Names for OpenFst's tools, which split at white space and so cannot show it."""
        table = pynini.SymbolTable()
        table.add_symbol("<epsilon>", EPSILON)
        for symbol in self.symbols:
            name = "".join(f"<U+{ord(c):04X}>" if c.isspace() else c for c in symbol)
            table.add_symbol(name, self.label(symbol))
        return table
