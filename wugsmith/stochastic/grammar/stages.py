"""A stage is one MaxEnt choice: it gives each input its candidates and their violations."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any
from unicodedata import normalize

import numpy as np
import pynini

from wugsmith.errors import InputError, quote
from wugsmith.fst.arrays import Arcs
from wugsmith.fst.lattice import log_total
from wugsmith.fst.phonology.inventory import Form, Inventory
from wugsmith.limits import LISTED_CANDIDATES

# Each output, with the stage's row of violations for each way of reaching it.
Tableau = dict[Form, tuple[int, ...]]


class Labels:
    """In place of an inventory, for listed tableaux. A form is a name and any hidden structure."""

    def parse(self, word: str) -> Form:
        return (normalize("NFC", word),)

    def spell(self, form: Sequence[str]) -> str:
        return form[-1]

    def surface(self, form: Form) -> Form:
        return form[:1]


class Listed:
    """Candidates that someone has listed."""

    def __init__(
        self,
        names: Sequence[str],
        candidates: Iterable[tuple[str, Form]],
        violations: np.ndarray,
        title: str = "",
    ) -> None:
        self.names, self.title = list(names), title
        self.candidates, self._given = list(candidates), violations
        numbers: dict[tuple[float, ...], int] = {}
        self.tableaux: dict[Form, Tableau] = {}
        for (word, output), row in zip(self.candidates, violations.tolist(), strict=True):
            tableau = self.tableaux.setdefault((word,), {})
            number = numbers.setdefault(tuple(row), len(numbers))
            tableau[output] = (*tableau.get(output, ()), number)
        self.violations = np.array(list(numbers), dtype=float).reshape(len(numbers), len(names))

    def tableau(self, form: Form) -> Tableau:
        if form not in self.tableaux:
            raise InputError(f"there is no tableau for the input {quote(form[0])}")
        return self.tableaux[form]

    def changes(self) -> set[tuple[Any, Any]]:
        """What GEN can turn into what."""
        return set(self.candidates)

    def saved(self) -> tuple[dict[str, Any], np.ndarray]:
        return {"candidates": self.candidates}, self._given


class Generated:
    """Candidates from a transducer whose arc weights number rows of violations."""

    def __init__(
        self,
        names: Sequence[str],
        inventory: Inventory,
        machine: pynini.Fst,
        violations: np.ndarray,
        title: str = "",
    ) -> None:
        self.names, self.title = list(names), title
        self.inventory, self.machine, self._given = inventory, machine, violations
        # A row is packed into one integer, 16 bits a constraint, so that rows add quickly.
        self._rows = [int.from_bytes(row.tobytes(), "little") for row in violations.astype("<u2")]
        self._numbers = {row: number for number, row in enumerate(self._rows)}
        self._tableaux: dict[Form, Tableau] = {}
        self._latest: tuple[Form, pynini.Fst] | None = None

    @property
    def violations(self) -> np.ndarray:
        raw = b"".join(row.to_bytes(2 * len(self.names), "little") for row in self._rows)
        return np.frombuffer(raw, "<u2").reshape(len(self._rows), len(self.names)).astype(float)

    def lattice(self, form: Form, surface: Form | None = None) -> pynini.Fst:
        """The candidates of an input, or those among them that sound like `surface`."""
        if self._latest is None or self._latest[0] != form:
            lattice = pynini.compose(
                self.inventory.alphabet.acceptor(form, "standard"), self.machine
            )
            word = quote(self.inventory.spell(form))
            if lattice.start() == pynini.NO_STATE_ID:
                raise InputError(f"GEN has no candidate for the input {word}")
            if lattice.properties(pynini.CYCLIC, True) == pynini.CYCLIC:
                raise InputError(f"GEN diverges: {word} has endless candidates; bound insertion")
            self._latest = form, lattice
        if surface is None:
            return self._latest[1]
        heard = self.inventory.alphabet.acceptor(surface, "standard")
        for state in heard.states():
            for label in map(self.inventory.alphabet.label, self.inventory.hidden):
                heard.add_arc(state, pynini.Arc(label, label, 0, state))
        return pynini.compose(self._latest[1], heard.arcsort())

    def size(self, form: Form) -> float:
        """The number of candidates."""
        if form in self._tableaux:
            return sum(map(len, self._tableaux[form].values()))
        unweighted = pynini.arcmap(self.lattice(form), map_type="rmweight")
        return round(math.exp(min(log_total(pynini.arcmap(unweighted, map_type="to_log")), 700)))

    def exceeds(self, form: Form, candidates: float) -> bool:
        """Each arc beyond a spanning tree adds a path, which is quicker to see than `size`."""
        if form not in self._tableaux:
            lattice = self.lattice(form)
            if sum(map(lattice.num_arcs, lattice.states())) - lattice.num_states() > candidates:
                return True
        return self.size(form) > candidates

    def tableau(self, form: Form) -> Tableau:
        if form not in self._tableaux:
            if (size := self.size(form)) > LISTED_CANDIDATES:
                raise InputError(
                    f"{quote(self.inventory.spell(form))} has {size:.3g} candidates, past the "
                    f"limit of {LISTED_CANDIDATES:,} that can be listed; narrow GEN"
                )
            self._tableaux[form] = self.listing(self.lattice(form))
        return self._tableaux[form]

    def listing(self, lattice: pynini.Fst) -> Tableau:
        """Every path of a lattice."""
        arcs = Arcs.of(lattice.copy().topsort())
        endings: list[list[tuple[Form, int]]] = [
            [((), 0)] if is_final else [] for is_final in np.isfinite(arcs.final)
        ]
        columns = (arcs.source, arcs.lower, arcs.weight.astype(int), arcs.target)
        for source, label, number, target in np.column_stack(columns)[::-1].tolist():
            head, row = self._symbols[label], self._rows[number]
            endings[source] += [(head + tail, row + rest) for tail, rest in endings[target]]
        tableau: Tableau = {}
        for output, row in endings[arcs.start] if endings else ():
            if row not in self._numbers:
                self._numbers[row] = len(self._rows)
                self._rows.append(row)
            tableau[output] = (*tableau.get(output, ()), self._numbers[row])
        return tableau

    def likeliest(self, lattice: pynini.Fst, weights: np.ndarray, n: int) -> Tableau:
        """The n most harmonic paths."""
        best = Arcs.of(pynini.shortestpath(self._weighted(lattice, weights), nshortest=n))
        return self.listing(best.having(weight=best.upper).machine())

    def sample(self, form: Form, weights: np.ndarray, n: int, seed: int) -> list[Form]:
        lattice = pynini.arcmap(self._weighted(self.lattice(form), weights), map_type="to_log")
        stochastic = pynini.push(lattice, delta=1e-7, push_weights=True, remove_total_weight=True)
        drawn = pynini.randgen(stochastic, npath=n, seed=seed, select="log_prob")
        paths, forms = pynini.arcmap(drawn, map_type="to_std").paths(), []
        while not paths.done():
            forms.append(sum((self._symbols[label] for label in paths.olabels()), ()))
            paths.next()
        return forms

    def _weighted(self, lattice: pynini.Fst, weights: np.ndarray) -> pynini.Fst:
        """Penalties as arc weights. The row numbers move to the input labels."""
        arcs = Arcs.of(lattice)
        numbers = arcs.weight.astype(int)
        return arcs.having(upper=numbers, weight=(self._given @ weights)[numbers]).machine()

    @cached_property
    def _symbols(self) -> dict[int, Form]:
        return {0: ()} | {self.inventory.alphabet.label(s): (s,) for s in self.inventory.symbols}

    def changes(self) -> set[tuple[Any, Any]]:
        arcs = Arcs.of(self.machine)
        return set(zip(arcs.upper.tolist(), arcs.lower.tolist(), strict=True))

    def saved(self) -> tuple[dict[str, Any], np.ndarray]:
        return {}, self._given


Stage = Listed | Generated
