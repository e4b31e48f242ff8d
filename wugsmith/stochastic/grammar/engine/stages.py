"""A stage gives each form its candidates and their violations. It knows nothing of choosing."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from wugsmith import limits
from wugsmith.errors import InputError, quote
from wugsmith.fst.arrays import Arcs, firsts
from wugsmith.fst.phonology.evaluator import Base, Evaluator, Vectors
from wugsmith.stochastic.grammar.engine.lattices import (
    EndlessError,
    Lattice,
    TooLargeError,
    in_batches,
)
from wugsmith.stochastic.grammar.engine.normaliser import Normaliser
from wugsmith.stochastic.grammar.engine.spelling import Segments

Result = TypeVar("Result")

# So many tableaux are remembered, for grammars that are fitted again and again.
_REMEMBERED = 20_000
_CANDIDATES_AT_ONCE = 200_000


class Tableau(NamedTuple):
    """A form's candidates. Several may have the same output, by different correspondences.

    Only differences in violations matter to a choice, and few distinct ones occur. So a
    candidate's violations are `baseline + stage.differences.table[row]`.
    """

    outputs: list[str]
    rows: np.ndarray
    baseline: np.ndarray


class Stage(ABC):
    """One step of a derivation.

    Attributes:
        names: The names of its weights.
        title: The name of its stratum or rule.
        has_lattice: Whether its candidates can be summed over without listing them.
    """

    has_lattice = False

    def __init__(self, names: Sequence[str], title: str = "") -> None:
        self.names, self.title = list(names), title
        self.differences = Vectors(len(self.names))

    @abstractmethod
    def tableaux(self, forms: Sequence[str]) -> list[Tableau]:
        """All candidates of each form."""

    @abstractmethod
    def sizes(self, forms: Sequence[str]) -> np.ndarray:
        """How many candidates each form has, without listing them."""

    @abstractmethod
    def changes(self) -> set[tuple[object, object]]:
        """What it can turn into what. Stages with the same GEN agree on this."""

    def applies_to(self, form: str) -> bool:
        """Whether a form that has come this far passes through this stage, or is final."""
        return True

    def units(self) -> np.ndarray:
        """For each weight, the size of a typical difference in its violations."""
        largest = np.abs(self.differences.table).max(axis=0, initial=0)
        return np.where(largest > 0, largest, 1)

    def faithful_weights(self) -> np.ndarray:
        """Weights under which few forms are likely, for a fit to start from."""
        return np.ones(len(self.names))

    def _grouped(
        self, forms: Sequence[str], owner: np.ndarray, outputs: list[str], violations: np.ndarray
    ) -> list[Tableau]:
        """Tableaux from candidates in the order of their owners."""
        first = firsts(owner, len(forms)).tolist()
        groups = [outputs[first[n] : first[n + 1]] for n in range(len(forms))]
        # Most candidates differ from the faithful one in one place.
        places = [
            own.index(form) if form in own else 0 for form, own in zip(forms, groups, strict=True)
        ]
        baselines = violations[np.add(first[:-1], places, dtype=int)]
        rows = self.differences.rows(violations - baselines[owner])
        return [
            Tableau(own, rows[first[n] : first[n + 1]], baselines[n])
            for n, own in enumerate(groups)
        ]


class Listed(Stage):
    """Candidates that someone has listed: an input, an output and a row of violations for each."""

    def __init__(
        self,
        names: Sequence[str],
        inputs: Sequence[str],
        outputs: Sequence[str],
        violations: np.ndarray,
        title: str = "",
    ) -> None:
        super().__init__(names, title)
        self.inputs, self.outputs, self.violations = list(inputs), list(outputs), violations
        numbers: dict[str, int] = {}
        owner = np.array([numbers.setdefault(form, len(numbers)) for form in self.inputs])
        order = np.argsort(owner, kind="stable")
        in_order = [self.outputs[place] for place in order.tolist()]
        tableaux = self._grouped(list(numbers), owner[order], in_order, violations[order])
        self._tableaux = dict(zip(numbers, tableaux, strict=True))

    def tableaux(self, forms: Sequence[str]) -> list[Tableau]:
        for form in forms:
            if form not in self._tableaux:
                raise InputError(f"there is no tableau for the input {quote(form)}")
        return [self._tableaux[form] for form in forms]

    def sizes(self, forms: Sequence[str]) -> np.ndarray:
        return np.array([len(tableau.outputs) for tableau in self.tableaux(forms)])

    def changes(self) -> set[tuple[object, object]]:
        return set(zip(self.inputs, self.outputs, strict=True))

    def applies_to(self, form: str) -> bool:
        return form in self._tableaux


class Generated(Stage):
    """Candidates from GEN's machine, with violations from the counters.

    Attributes:
        fleeting: Marks of structure that constraints see, but that its outputs do not keep.
        guesses: The GEN whose forms a lapse guesses among, if its own makes only one change.
    """

    has_lattice = True

    def __init__(
        self,
        names: Sequence[str],
        spelling: Segments,
        base: Base,
        counters: Sequence[Arcs],
        title: str = "",
        fleeting: Sequence[str] = (),
        guesses: Base | None = None,
        start: Sequence[float] | None = None,
    ) -> None:
        super().__init__(names, title)
        self.spelling, self.base, self.guesses = spelling, base, guesses
        self.fleeting, self._start = tuple(fleeting), start
        self._dropped = dict.fromkeys(map(ord, spelling.encode(self.fleeting)))
        self.machine = Evaluator(base.without([*self._dropped]), counters, len(spelling.is_hidden))
        self.normaliser = Normaliser(self.machine, spelling.is_hidden)
        self._tableaux: dict[str, Tableau] = {}
        self._sizes: dict[str, float] = {}

    @cached_property
    def shown(self) -> "Generated":
        """The same stage, with outputs that show all of their structure."""
        if not self.fleeting:
            return self
        return Generated(self.names, self.spelling, self.base, self.machine.counters, self.title)

    def passed_on(self, shown: str) -> str:
        """This stage's output for one of `shown`'s."""
        return shown.translate(self._dropped)

    def lattice(
        self, forms: Sequence[str], goals: Sequence[str] = (), heard: bool = True
    ) -> Lattice:
        """The candidates of each form, or those that are its goal: as `heard`, or in full."""
        try:
            is_unheard = self.spelling.is_hidden if heard else None
            lattice = Lattice.of(forms).through(self.machine, goals, is_unheard)
        except EndlessError as error:
            word = quote(self.spelling.spell(forms[error.args[0]]))
            cause = f"GEN diverges: {word} has endless candidates; bound insertion"
            raise InputError(cause) from None
        if not len(goals) and (lattice.roots < 0).any():
            word = quote(self.spelling.spell(forms[int(lattice.roots.argmin())]))
            advice = "; allomorphs need Allomorphs() in GEN" if "{" in word else ""
            advice = advice or "; if GEN builds syllables, each word needs a vowel"
            raise InputError(f"GEN has no candidate for the input {word}{advice}")
        return lattice

    def in_batches(
        self, forms: Sequence[str], work: Callable[[slice], Result], **options: int
    ) -> Iterator[Result]:
        """As `lattices.in_batches`, with a message that names a form that is too large."""
        try:
            yield from in_batches(len(forms), work, **options)
        except TooLargeError as error:
            raise InputError(
                f"the candidates of {quote(self.spelling.spell(forms[error.args[0]]))} are past "
                f"the limit of {limits.WORD_LATTICE_ARCS:,} arcs; narrow GEN, or use fewer "
                "long-distance constraints"
            ) from None

    def harmonies(self, weights: np.ndarray) -> np.ndarray:
        """The score of each row of the machine's arcs, as a batch of one."""
        return -self.machine.violations.table @ weights[:, None]

    def sizes(self, forms: Sequence[str]) -> np.ndarray:
        new = [form for form in dict.fromkeys(forms) if form not in self._sizes]
        logs = [*self.in_batches(new, lambda part: self.lattice(new[part]).log_sizes())]
        counts = np.exp(np.concatenate([[], *logs]).clip(max=700)).round()
        self._sizes.update(zip(new, counts.tolist(), strict=True))
        found = np.array([self._sizes[form] for form in forms])
        if len(self._sizes) > _REMEMBERED:
            self._sizes.clear()
        return found

    def tableaux(self, forms: Sequence[str]) -> list[Tableau]:
        new = [form for form in dict.fromkeys(forms) if form not in self._tableaux]
        batches = self.in_batches(new, lambda part: self._list(new[part]))
        self._tableaux.update(zip(new, (t for batch in batches for t in batch), strict=True))
        found = [self._tableaux[form] for form in forms]
        if len(self._tableaux) > _REMEMBERED:
            self._tableaux.clear()
        return found

    def _list(self, forms: Sequence[str]) -> list[Tableau]:
        lattice = self.lattice(forms)
        sizes = np.exp(lattice.log_sizes().clip(max=700))
        if round(sizes.max()) > limits.LISTED_CANDIDATES:
            raise InputError(
                f"{quote(self.spelling.spell(forms[sizes.argmax()]))} has {sizes.max():.3g} "
                f"candidates, past the limit of {limits.LISTED_CANDIDATES:,} that can be listed; "
                "narrow GEN"
            )
        if sizes.sum() > _CANDIDATES_AT_ONCE:
            raise TooLargeError
        paths = lattice.paths(None, limits.LISTED_CANDIDATES)
        violations = paths.add(lattice.row, self.machine.violations.table)
        return self._grouped(forms, paths.owner, paths.spell(lattice.symbol), violations)

    def changes(self) -> set[tuple[object, object]]:
        base = self.machine.base
        return set(zip(base.read.tolist(), base.write.tolist(), strict=True))

    def units(self) -> np.ndarray:
        largest = np.abs(self.machine.violations.table).max(axis=0, initial=0)
        return np.where(largest > 0, largest, 1)

    def faithful_weights(self) -> np.ndarray:
        return super().faithful_weights() if self._start is None else np.array(self._start)


def generated_in(stage: Stage) -> Generated | None:
    """The stage that generates a stage's candidates: itself, one that it wraps, or none."""
    return stage if isinstance(stage, Generated) else getattr(stage, "whole", None)
