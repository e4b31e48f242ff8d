"""The rules of one edge as a Pynini transducer."""

import math
from collections import defaultdict
from collections.abc import Iterable

import pynini

from wugsmith import limits
from wugsmith.fst.alphabet import Alphabet
from wugsmith.fst.display import Machine
from wugsmith.stochastic.inflection.natural_classes import fits
from wugsmith.stochastic.inflection.wug.changes import END, StructuralChange
from wugsmith.stochastic.inflection.wug.edge import Edge
from wugsmith.stochastic.inflection.wug.inventory import BOUNDARY, Inventory
from wugsmith.stochastic.inflection.wug.rules import Rule, Side


def compile_edge(edge: Edge, inventory: Inventory) -> Machine:
    """A path for each rule. It costs minus the log of the confidence, so the best rule wins."""
    compiler = _Compiler(inventory)
    machine = pynini.Fst()
    for change, rules in edge.rules.items():
        by_outer_side: dict[Side, list[Rule]] = defaultdict(list)
        for rule in rules:
            by_outer_side[rule.outer].append(rule)
        for outer, own in by_outer_side.items():
            machine.union(compiler.change(change, outer) + compiler.inner_sides(own))
            limits.check_states(machine.num_states())
    machine = pynini.reverse(machine) if edge.name == END else machine
    names = compiler.alphabet.symbol_table()
    machine.rmepsilon().arcsort("ilabel")
    return Machine.of(machine.set_input_symbols(names).set_output_symbols(names))


class _Compiler:
    """Builds machines that read a word from the edge inwards."""

    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self.alphabet = Alphabet(inventory.segments)
        vowels = set(map(inventory.segment, inventory.vowels))
        self._vowel = self._one_of(s for s in inventory.segments if s in vowels)
        self._consonants = self._one_of(s for s in inventory.segments if s not in vowels).star
        self._any = self._one_of(inventory.segments)

    def change(self, change: StructuralChange, outer: Side) -> pynini.Fst:
        """Up to the end of the last edit."""
        machine = self._exactly("")
        for number, edit in enumerate(change):
            if number:
                side = outer if number == len(change) - 1 else Side()
                machine += self._stretch(edit.vowels_before, side)
            machine += pynini.cross(self._exactly(edit.old), self._exactly(edit.new))
        return machine

    def inner_sides(self, rules: Iterable[Rule]) -> pynini.Fst:
        machine = pynini.Fst()
        for rule in rules:
            cost = pynini.accep("", weight=-math.log(rule.confidence))
            machine.union(cost + self._side(rule.inner))
        return machine

    def _stretch(self, n_vowels: int, side: Side) -> pynini.Fst:
        syllables = self._consonants.copy()
        for _ in range(n_vowels):
            syllables += self._vowel + self._consonants
        filled = pynini.intersect(syllables.optimize(), self._any.plus.optimize())
        return pynini.intersect(filled, pynini.reverse(self._side(side)).optimize()).optimize()

    def _side(self, side: Side) -> pynini.Fst:
        machine = self._exactly(side.segments.removesuffix(BOUNDARY))
        if side.natural_class:
            machine += self._one_of(
                s for s in self._inventory.segments if fits(s, side.natural_class)
            )
        return machine if side.segments.endswith(BOUNDARY) else machine + self._any.star

    def _exactly(self, coded: str) -> pynini.Fst:
        return self.alphabet.acceptor(map(self._inventory.segment, coded), "standard")

    def _one_of(self, segments: Iterable[str]) -> pynini.Fst:
        machine = pynini.Fst()
        start, end = machine.add_state(), machine.add_state()
        for label in map(self.alphabet.label, segments):
            machine.add_arc(start, pynini.Arc(label, label, 0, end))
        return machine.set_start(start).set_final(end)
