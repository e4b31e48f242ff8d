"""The affix transducer's rules as Pynini machines: to export, and to run backwards."""

import math
from collections.abc import Sequence
from functools import cached_property

import pynini

from wugsmith import limits
from wugsmith.data.inflection.spelling import is_word
from wugsmith.data.inflection.tags import Bundle
from wugsmith.fst.affix import (
    OTHER,
    compile_rules,
    join_edges,
    prefix_machine,
    suffix_machine,
    too_large,
)
from wugsmith.fst.alphabet import Alphabet
from wugsmith.fst.display import Machine
from wugsmith.fst.lattice import best_strings
from wugsmith.stochastic.inflection.affix_rules import Rules, symbol
from wugsmith.stochastic.inflection.cells import Cell


class Machines:
    def __init__(self, rules: Rules, letters: str) -> None:
        self._rules, self._letters = rules, letters
        self._bundles = list(rules.edges["suffix"])
        self.alphabet = Alphabet([*letters, OTHER, *map(symbol, self._bundles)])
        self._suffixes, self._prefixes = (
            compile_rules(rules.listed(side), letters, self.alphabet) for side in rules.edges
        )

    def forwards(self, bundle: Bundle | None, part: str | None, written: dict[str, str]) -> Machine:
        """What `AffixTransducer.machine` describes. `written` spells each decomposed letter."""
        edges = [self.edges(own) for own in (self._bundles if bundle is None else [bundle])]
        if part is None:
            branches = join_edges(edges)
        else:
            branches = [
                suffixes if part == "suffixes" else prefixes for suffixes, prefixes in edges
            ]
        machine = self._by_bundle(branches, part == "suffixes") if bundle is None else branches[0]

        spell = self.alphabet.rewriter(written)
        if part != "prefixes":
            read = pynini.invert(spell).arcsort("olabel")
            if bundle is None:
                read = self._choice(dict.fromkeys(self._bundles, 1.0)) + read
            machine = read @ machine.arcsort("ilabel")
        if part != "suffixes":
            machine = machine @ spell
        if machine.rmepsilon().num_states() > limits.MACHINE_STATES:
            raise too_large()
        machine.arcsort("ilabel")
        names = Alphabet([*self.alphabet.symbols, *"".join(written.values())]).symbol_table()
        return Machine.of(machine.set_input_symbols(names).set_output_symbols(names))

    def cells(self, form: str, k: int) -> list[Cell]:
        """The k heaviest. The prefix rules are undone first, as their composition may be huge."""
        undo_prefixes, undo_suffixes = self._backwards
        word = self.alphabet.acceptor(c if c in self._letters else OTHER for c in form)
        paths = best_strings(word @ undo_prefixes @ undo_suffixes, k)
        cells = [Cell(self._spell(lemma, form), self._named[tags]) for (tags, *lemma), _ in paths]
        return [cell for cell in cells if is_word(cell.word)]

    def edges(self, bundle: Bundle) -> tuple[pynini.Fst, pynini.Fst]:
        """A bundle's suffix rules and its prefix rules, each as a machine of its own."""
        is_known = bundle in self._rules.edges["suffix"]
        tags = self._choice({bundle: 1.0} if is_known else self._rules.neighbours(bundle))
        return suffix_machine(tags, self._suffixes), prefix_machine(tags, self._prefixes)

    def _by_bundle(self, branches: Sequence[pynini.Fst], pass_on: bool) -> pynini.Fst:
        """Read a bundle's symbol, write it if `pass_on`, and then take that bundle's branch."""
        machines = []
        for bundle, branch in zip(self._bundles, branches, strict=True):
            entrance = self.alphabet.acceptor([symbol(bundle)])
            if not pass_on:
                entrance = pynini.arcmap(entrance, map_type="output_epsilon")
            machines.append(entrance + branch)
        return pynini.union(*machines).arcsort("ilabel")

    @cached_property
    def _named(self) -> dict[int, Bundle]:
        return {self.alphabet.label(symbol(bundle)): bundle for bundle in self._bundles}

    @cached_property
    def _backwards(self) -> tuple[pynini.Fst, pynini.Fst]:
        """From a form to a bundle's symbol and a word; and from those to the symbol and a lemma."""
        branches = [suffix_machine(self._choice({b: 1.0}), self._suffixes) for b in self._bundles]
        suffixes = self._by_bundle(branches, pass_on=True)
        return pynini.invert(self._prefixes).arcsort("ilabel"), suffixes.invert().arcsort("ilabel")

    def _choice(self, weights: dict[Bundle, float]) -> pynini.Fst:
        choice = pynini.Fst("log")
        choice.add_states(2)
        for bundle, weight in weights.items():
            label = self.alphabet.label(symbol(bundle))
            cost = pynini.Weight("log", -math.log(weight))
            choice.add_arc(0, pynini.Arc(label, label, cost, 1))
        return choice.set_start(0).set_final(1)

    def _spell(self, labels: Sequence[int], source: str) -> str:
        """Unknown letters are only ever copied, so they come back in the same order."""
        unknown = (letter for letter in source if letter not in self._letters)
        return "".join(
            next(unknown) if c == OTHER else c for c in map(self.alphabet.symbol, labels)
        )
