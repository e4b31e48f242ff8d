"""Constraints that the notation cannot state: a function of the candidate, or a Pynini machine."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pynini

from wugsmith.errors import InputError
from wugsmith.fst.arrays import Arcs
from wugsmith.fst.phonology.constraints import Constraint
from wugsmith.fst.phonology.imported import symbols, tropical
from wugsmith.fst.phonology.marks import Form
from wugsmith.fst.phonology.pairs import NULL, Pairs


@dataclass(frozen=True)
class Candidate:
    """What the function of a `Custom` constraint is given. Each field is a tuple of symbols.

    Attributes:
        input: The segments of the input to this step.
        output: The segments of the candidate.
        underlying: The input, with its boundaries and labels.
        structure: The candidate, with its boundaries, syllable edges `.` and foot brackets.
    """

    input: Form
    output: Form
    underlying: Form
    structure: Form


@dataclass(frozen=True)
class Custom(Constraint):
    """A constraint of your own.

    A function needs the candidates listed, which limits how many there may be. A model file holds
    no code, so give it again on loading: `ws.load(path, functions={"Mine": function})`.

    Args:
        violations: A function from a `Candidate` to a number. Or a Pynini machine, whose weight for
            a candidate is that number: an acceptor of outputs, or a transducer whose arcs pair the
            input with the output. It looks past hidden symbols that it does not mention. A machine
            without weights is violated once by any candidate that it rejects.
        name: The name of its weight; by default the function's.
    """

    violations: Callable[[Candidate], float] | pynini.Fst

    def __post_init__(self) -> None:
        if not (callable(self.violations) or self.is_machine):
            raise InputError("Custom takes a function of the candidate, or a Pynini machine")

    @property
    def is_machine(self) -> bool:
        """Whether it is a machine, and so needs no listed candidates."""
        return isinstance(self.violations, pynini.Fst)

    def counter(self, pairs: Pairs) -> pynini.Fst:
        given = tropical(self.violations).rmepsilon()
        arcs = Arcs.of(given)
        if not len(arcs.final):
            raise InputError("its machine accepts nothing")
        upper, lower = (symbols(pairs.inventory, side) for side in (arcs.upper, arcs.lower))
        is_acceptor = upper == lower
        keys = [(symbol, symbol) for symbol in pairs.written] if is_acceptor else pairs.pairs
        labels: dict[tuple[str, str], list[int]] = {}
        for label, key in enumerate(keys, 1):
            labels.setdefault(key, []).append(label)

        machine = pynini.Fst()
        machine.add_states(len(arcs.final))
        for source, key, weight, target in zip(
            arcs.source.tolist(),
            zip(upper, lower, strict=True),
            arcs.weight.tolist(),
            arcs.target.tolist(),
            strict=True,
        ):
            for label in labels.get(key, ()):
                machine.add_arc(source, pynini.Arc(label, label, weight, target))
        unmentioned = {NULL, *pairs.inventory.hidden}.difference({*upper, *lower} - {NULL})
        passed = [label for label, key in enumerate(keys, 1) if unmentioned.issuperset(key)]
        passed += (np.flatnonzero(pairs.is_inert) + 1).tolist()
        for state, final in enumerate(arcs.final.tolist()):
            machine.set_final(state, final)
            for label in set(passed):
                machine.add_arc(state, pynini.Arc(label, label, 0, state))
        machine.set_start(arcs.start)
        if arcs.weight.any() or arcs.final[np.isfinite(arcs.final)].any():
            return machine
        anything = pairs.counting(np.zeros(len(pairs)))
        rejected = pynini.difference(anything.machine(), pynini.determinize(machine))
        return machine.union(rejected.concat(pynini.accep("", weight=1)))

    def describe(self) -> str:
        return getattr(self.violations, "__name__", "Custom").replace("<lambda>", "Custom")
