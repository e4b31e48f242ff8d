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
        """Number the symbols.

        Args:
            symbols: Letters, segments or tags. Those of one character need not be listed, except
                for `symbol_table`.
        """
        self.symbols = list(dict.fromkeys(symbols))
        self._long = [symbol for symbol in self.symbols if len(symbol) != 1]
        self._labels = {symbol: label for label, symbol in enumerate(self._long, _PAST_UNICODE)}

    def label(self, symbol: str) -> int:
        """Look up the label of a symbol.

        Args:
            symbol: One character, or a longer symbol of the alphabet.

        Returns:
            Its number on arcs.

        Raises:
            KeyError: A longer symbol is not in the alphabet.
        """
        return ord(symbol) if len(symbol) == 1 else self._labels[symbol]

    def symbol(self, label: int) -> str:
        """Look up the symbol of a label.

        Args:
            label: A number that `label` gave.

        Returns:
            The symbol.
        """
        return chr(label) if label < _PAST_UNICODE else self._long[label - _PAST_UNICODE]

    def acceptor(self, symbols: Iterable[str], arc_type: str = "log") -> pynini.Fst:
        """Build the machine that accepts one sequence.

        Args:
            symbols: The sequence.
            arc_type: Pynini's name for the semiring: `log`, or `standard` for the tropical one.

        Returns:
            The acceptor.

        Raises:
            KeyError: A symbol of several characters is not in the alphabet.
        """
        machine = pynini.Fst(arc_type)
        one = pynini.Weight.one(machine.weight_type())
        state = machine.add_state()
        machine.set_start(state)
        for label in map(self.label, symbols):
            machine.add_arc(state, pynini.Arc(label, label, one, machine.add_state()))
            state += 1
        return machine.set_final(state)

    def rewriter(self, pairs: Mapping[str, str]) -> pynini.Fst:
        """Build the machine that rewrites any sequence of some strings.

        Args:
            pairs: Each string, and what it becomes.

        Returns:
            A log transducer.
        """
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
        """Name the labels for OpenFst's tools.

        Returns:
            The table. Those tools split at white space, so a space is written `<U+0020>`.
        """
        table = pynini.SymbolTable()
        table.add_symbol("<epsilon>", EPSILON)
        for symbol in self.symbols:
            name = "".join(f"<U+{ord(c):04X}>" if c.isspace() else c for c in symbol)
            table.add_symbol(name, self.label(symbol))
        return table
