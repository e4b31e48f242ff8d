"""GEN: the candidates of every input, as one machine over pairs of corresponding segments."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pynini

from wugsmith.errors import InputError, quote
from wugsmith.fst.arrays import Arcs
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.operations import Operation, find_sites, rewriting
from wugsmith.fst.phonology.patterns import NULL, Pairs


class Gen:
    """Candidates from operations, or from one Pynini transducer.

    Operations read their contexts from the input. They apply freely, also to each other's
    results, with at most one insertion in each gap. The faithful candidate is always there.
    A transducer is taken as it is, less its weights; its arcs say what corresponds to what.
    """

    def __init__(self, inventory: Inventory, *operations: Operation | pynini.Fst) -> None:
        self.inventory, self.operations = inventory, operations
        self.is_transducer = any(isinstance(item, pynini.Fst) for item in operations)
        if self.is_transducer and len(operations) > 1:
            raise InputError("GEN takes either operations or one transducer")
        if stray := [item for item in operations if not isinstance(item, Operation | pynini.Fst)]:
            raise InputError(f"{quote(stray[0])} is not a Rule, Change, Delete or Insert")

    def alignments(self, serial: bool = False) -> tuple[Arcs, Pairs]:
        """An acceptor with one path for each candidate. `serial` allows one operation only."""
        arcs = self._transducer() if self.is_transducer else self._operations(serial)
        used, labels = np.unique([arcs.upper, arcs.lower], axis=1, return_inverse=True)
        has_empty = not used[:, 0].any()
        name = {0: NULL} | {self.inventory.alphabet.label(s): s for s in self.inventory.symbols}
        if stray := set(used.ravel().tolist()) - name.keys():
            raise InputError(
                f"GEN's transducer has label {min(stray)}, which is no symbol of the inventory; "
                'build it with Inventory.acceptor, or with token_type="utf8"'
            )
        pairs = Pairs(self.inventory, ((name[a], name[b]) for a, b in used.T[has_empty:].tolist()))
        labels += not has_empty
        machine = Arcs.acceptor(arcs.source, labels, arcs.target, np.isfinite(arcs.final))
        acceptor = machine.having(start=arcs.start).machine().rmepsilon()
        if serial and not self.is_transducer:
            acceptor @= _one_change(pairs)
        return Arcs.of(pynini.determinize(acceptor).minimize()), pairs

    def _operations(self, serial: bool) -> Arcs:
        machine, sites = find_sites(self.inventory, self.operations)
        outputs = cache(lambda operation, symbol: operation.outputs(self.inventory, symbol))

        def results(symbol: str, operations: Sequence[Operation]) -> list[str]:
            found = [symbol]
            for step, current in enumerate(found):
                if step == 0 or (current != NULL and not serial):
                    new = (out for operation in operations for out in outputs(operation, current))
                    found += [out for out in dict.fromkeys(new) if out not in found]
            return found

        choices = [[(a, b, 0) for b in results(a, operations)] for a, operations in sites]
        return rewriting(self.inventory, machine, choices)

    def _transducer(self) -> Arcs:
        machine = pynini.arcmap(self.operations[0], map_type="rmweight")
        if machine.arc_type() != "standard":
            machine = pynini.arcmap(machine, map_type="to_std")
        arcs = Arcs.of(machine.connect())
        if not len(arcs.source):
            raise InputError("GEN's transducer accepts nothing")
        return arcs


def _one_change(pairs: Pairs) -> pynini.Fst:
    labels = np.arange(len(pairs.pairs)) + 1
    is_change = pairs.upper != pairs.lower
    faithful = labels[~is_change]
    source = np.r_[np.zeros_like(labels), np.ones_like(faithful)]
    target = np.r_[is_change, np.ones_like(faithful)]
    return Arcs.acceptor(source, np.r_[labels, faithful], target, [True, True]).machine()
