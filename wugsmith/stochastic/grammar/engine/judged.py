"""A stage with constraints that no machine can count, and so with listed candidates."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from wugsmith import limits
from wugsmith.errors import InputError, quote
from wugsmith.fst.phonology.bases import Comparison
from wugsmith.fst.phonology.custom import Candidate
from wugsmith.stochastic.grammar.engine.stages import Generated, Stage, Tableau

Judge = Callable[[Candidate], float] | Comparison

_REMEMBERED = 20_000


class Judged(Stage):
    """A generated stage, and for some of the names a judge of each whole candidate.

    Attributes:
        whole: The stage with the other constraints.
        passes_base: Whether outputs keep their input's base, for a later step to see.
    """

    def __init__(
        self, names: Sequence[str], whole: Generated, judges: Mapping[str, Judge], passes_base: bool
    ) -> None:
        super().__init__(names, whole.title)
        self.whole, self.judges, self.passes_base = whole, dict(judges), passes_base
        self._order = [[*whole.names, *judges].index(name) for name in names]
        self._tableaux: dict[str, Tableau] = {}

    def tableaux(self, forms: Sequence[str]) -> list[Tableau]:
        if len(self._tableaux) > _REMEMBERED:
            self._tableaux.clear()
        new = [form for form in dict.fromkeys(forms) if form not in self._tableaux]
        self._check_listable(new)
        cores = [self.whole.spelling.split_base(form)[0] for form in new]
        for form, tableau in zip(new, self.whole.shown.tableaux(cores), strict=True):
            self._tableaux[form] = self._judged(form, tableau)
        return [self._tableaux[form] for form in forms]

    def _check_listable(self, forms: Sequence[str]) -> None:
        for form, size in zip(forms, self.sizes(forms), strict=True):
            if size > limits.LISTED_CANDIDATES:
                cause = next(iter(self.judges), "a base")
                raise InputError(
                    f"{quote(cause)} needs its candidates listed, but "
                    f"{quote(self.whole.spelling.spell(form))} has {size:.3g}, past the limit of "
                    f"{limits.LISTED_CANDIDATES:,}; narrow GEN, or make it a pattern or machine"
                )

    def _judged(self, form: str, tableau: Tableau) -> Tableau:
        spelling = self.whole.spelling
        core, base = spelling.split_base(form)
        underlying, surface = spelling.symbols(core), spelling.inventory.surface
        segments, base_symbols = surface(underlying), spelling.symbols(base) if base else None
        counts: dict[str, list[float]] = {}
        for output in dict.fromkeys(tableau.outputs):
            structure = spelling.symbols(output)
            candidate = Candidate(segments, surface(structure), underlying, structure)
            counts[output] = [
                judge.violations(structure, base_symbols)
                if isinstance(judge, Comparison)
                else _number(name, judge(candidate), spelling.spell, output)
                for name, judge in self.judges.items()
            ]
        counted = tableau.baseline + self.whole.shown.differences.table[tableau.rows]
        violations = np.hstack([counted, [counts[output] for output in tableau.outputs]])
        kept = base if self.passes_base else ""
        outputs = [self.whole.passed_on(output) + kept for output in tableau.outputs]
        owner = np.zeros(len(outputs), dtype=int)
        return self._grouped([form], owner, outputs, violations[:, self._order])[0]

    def sizes(self, forms: Sequence[str]) -> np.ndarray:
        return self.whole.sizes([self.whole.spelling.split_base(form)[0] for form in forms])

    def changes(self) -> set[tuple[object, object]]:
        return self.whole.changes()

    def faithful_weights(self) -> np.ndarray:
        return np.append(self.whole.faithful_weights(), np.zeros(len(self.judges)))[self._order]


def _number(name: str, given: object, spell: Callable[[str], str], output: str) -> float:
    if not (isinstance(given, int | float | np.number | np.bool_) and np.isfinite(given)):
        raise InputError(
            f"the constraint {quote(name)} gives {given!r} for {quote(spell(output))}; "
            "expected a number of violations"
        )
    return float(given)
