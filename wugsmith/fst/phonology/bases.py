"""Faithfulness to a base: of a reduplicant to its root, or of a word to a related word.

Two surface strings correspond in the way that needs the fewest and smallest changes. An ordinary
faithfulness constraint then counts on those pairs, as if the base were the input.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from wugsmith.errors import InputError
from wugsmith.fst.arrays import Arcs
from wugsmith.fst.phonology.constraints import Constraint
from wugsmith.fst.phonology.correspondence import Linearity, Uniformity
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.marks import Form
from wugsmith.fst.phonology.pairs import NULL, Pairs

# A deletion or an insertion costs 1. Two consonants or two vowels always correspond for less than
# the two together, and a consonant and a vowel never do.
_LEAST_CHANGE, _ACROSS_CLASSES = 0.5, 3.0


@dataclass(frozen=True)
class ToBase(Constraint):
    """A faithfulness constraint between two surface strings. It needs listed candidates."""

    constraint: Constraint

    def counter(self, pairs: Pairs) -> Arcs | object:
        if not isinstance(self.constraint, Constraint) or self.constraint.labels():
            raise InputError("it takes a faithfulness constraint without `within`, such as Max()")
        if isinstance(self.constraint, Linearity | Uniformity):
            raise InputError("it aligns two strings in order, and so sees no swap or merger")
        return self.constraint.counter(pairs)


@dataclass(frozen=True)
class BaseReduplicant(ToBase):
    """Faithfulness of a reduplicant to its root, as both surface (McCarthy & Prince 1995).

    `RED` in an input, as in `RED+pata`, stands for a copy of the root, with the label `red`.

    Args:
        constraint: `Max()`, `Dep()`, `Ident(...)`, `Anchor(...)` or `Contiguity()`.
        name: The name of its weight; by default the constraint's, with `-BR`.
    """

    def describe(self) -> str:
        return f"{self.constraint}-BR"


@dataclass(frozen=True)
class OutputOutput(ToBase):
    """Faithfulness of a word to the surface form of its base (Benua 1997).

    An input gives its base after `≈`, as in `sɪŋg+ə ≈ sɪŋ`. The base is compared with the run of
    morphemes that is most like it. An input without a base has no violations.

    Args:
        constraint: `Max()`, `Dep()`, `Ident(...)`, `Anchor(...)` or `Contiguity()`.
        name: The name of its weight; by default the constraint's, with `-OO`.
    """

    def describe(self) -> str:
        return f"{self.constraint}-OO"


def every_pair(inventory: Inventory) -> Pairs:
    """The alphabet in which a base and its copy are aligned."""
    sides = (NULL, *inventory.segments)
    return Pairs(inventory, list(product(sides, sides))[1:])


def change_costs(inventory: Inventory) -> np.ndarray:
    """The cost of each of `every_pair`, as a square in which the first row and column are null."""
    values = np.array(
        [list(inventory.features[segment].values()) for segment in inventory.segments]
    )
    is_vowel = np.isin(inventory.segments, inventory.classes["V"])
    costs = _LEAST_CHANGE + (values[:, None] != values).mean(axis=2)
    costs[is_vowel[:, None] != is_vowel] = _ACROSS_CLASSES
    np.fill_diagonal(costs, 0)
    return np.pad(costs, [(1, 0), (1, 0)], constant_values=1)


class Comparison:
    """A `ToBase` constraint, compiled: the costs of alignment, and a counter of aligned pairs."""

    def __init__(
        self, inventory: Inventory, counter: Arcs, costs: np.ndarray, of_reduplicant: bool
    ) -> None:
        self.inventory, self.counter, self.costs = inventory, counter, costs
        self.of_reduplicant = of_reduplicant
        self._numbers = {segment: number for number, segment in enumerate(inventory.segments, 1)}
        self._arcs: dict[tuple[int, int], list[tuple[float, int]]] = {}
        columns = (counter.source, counter.upper, counter.weight, counter.target)
        for source, label, weight, target in zip(
            *(column.tolist() for column in columns), strict=True
        ):
            self._arcs.setdefault((source, label), []).append((weight, target))
        self._known: dict[tuple[Form, Form, bool], tuple[float, float]] = {}

    def violations(self, structure: Form, base: Form | None) -> float:
        """Of a candidate, given any base that its input names."""
        surface = self.inventory.surface
        morphemes = list(self.inventory.morphology.morphemes(structure))
        if self.of_reduplicant:
            roots = [own for own, labels in morphemes if "root" in labels]
            total = 0.0
            for own in (own for own, labels in morphemes if "red" in labels and roots):
                root = min(
                    roots, key=lambda root: max(root.start - own.stop, own.start - root.stop)
                )
                is_suffix = own.start > root.start
                total += self._compare(
                    surface(structure[root]), surface(structure[own]), is_suffix
                )[1]
            return total
        if base is None:
            return 0
        stretches = [own for own, _ in morphemes]
        runs = combinations(range(len(stretches) + 1), 2)
        copies = (
            structure[stretches[start].start : stretches[stop - 1].stop] for start, stop in runs
        )
        return min(self._compare(surface(base), surface(copy)) for copy in copies)[1]

    def _compare(self, base: Form, copy: Form, is_suffix: bool = False) -> tuple[float, float]:
        if (base, copy, is_suffix) not in self._known:
            self._known[base, copy, is_suffix] = self._compared(base, copy, is_suffix)
        return self._known[base, copy, is_suffix]

    def _compared(self, base: Form, copy: Form, is_suffix: bool) -> tuple[float, float]:
        """The cost of the best alignment, and its violations. Suffixes align from the right."""
        direction = -1 if is_suffix else 1
        numbered = ([self._numbers[s] for s in form[::direction]] for form in (base, copy))
        cost, labels = self._aligned(*numbered)
        totals = {int(self.counter.start): 0.0}
        for label in labels[::direction]:
            totals = {
                target: total + weight
                for state, total in totals.items()
                for weight, target in self._arcs.get((state, label), ())
            }
        return cost, min(total + self.counter.final[state] for state, total in totals.items())

    def _aligned(self, base: Sequence[int], copy: Sequence[int]) -> tuple[float, list[int]]:
        """Of equally good alignments, that which pairs segments earliest."""
        best: dict[tuple[int, int], tuple[float, list[int]]] = {(len(base), len(copy)): (0.0, [])}
        for i, j in product(range(len(base), -1, -1), range(len(copy), -1, -1)):
            options = []
            for takes_base, takes_copy in ((1, 1), (1, 0), (0, 1)):
                if (onward := (i + takes_base, j + takes_copy)) in best:
                    a, b = base[i] if takes_base else 0, copy[j] if takes_copy else 0
                    cost, labels = best[onward]
                    options.append(
                        (round(cost + self.costs[a, b], 9), [a * len(self.costs) + b, *labels])
                    )
            if options:
                best[i, j] = min(options, key=lambda option: option[0])
        return best[0, 0]
