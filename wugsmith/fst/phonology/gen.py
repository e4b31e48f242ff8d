"""GEN: the candidates of every input, as one machine over pairs of corresponding segments."""

from dataclasses import dataclass

import pynini

from wugsmith.errors import InputError, quote
from wugsmith.fst.phonology.candidates import Settings, candidates
from wugsmith.fst.phonology.imported import import_gen
from wugsmith.fst.phonology.inventory import Inventory, check_inventory
from wugsmith.fst.phonology.marks import SYLLABLE_EDGE
from wugsmith.fst.phonology.operations import Fill, Operation
from wugsmith.fst.phonology.prosody import Feet, Prosody, check_prosody, with_prosody
from wugsmith.fst.phonology.rewrite import Rule
from wugsmith.fst.phonology.sites import Sites
from wugsmith.fst.phonology.transducers import Transducer


@dataclass(frozen=True)
class Allomorphs:
    """Choose one allomorph wherever an input offers several, as in `{a, ən}#æpəl`.

    Faithfulness compares a candidate with the allomorphs that it chose. `Prefer` gives one a
    weight. In Harmonic Serialism the choice is made at the first step, along with its one change.
    """


class Gen:
    """The candidates of every input, from operations or from one Pynini transducer.

    Operations read their contexts from the input. They apply freely, also to each other's
    results. The faithful candidate is always there, unless a segment is underspecified.

    Args:
        inventory: The language's segments.
        *operations: Any of `Change`, `Delete`, `Insert`, `Metathesis`, `Coalesce`, `Rule` and
            `Allomorphs`. Or one Pynini transducer, which is taken as it is, less its weights; its
            arcs say what corresponds to what. With either, `Syllabify`, and `Feet` or `Stress`.
        fill: Whether underspecified segments must get their values. Turn it off for a stratum
            that leaves them to a later one.

    Raises:
        InputError: If an operation is mistyped, or can never apply.
    """

    def __init__(
        self,
        inventory: Inventory,
        *operations: Operation | Prosody | Allomorphs | pynini.Fst,
        fill: bool = True,
    ) -> None:
        check_inventory(inventory)
        self.inventory, self.operations, self._fills = inventory, operations, fill
        for item in operations:
            if not isinstance(item, Operation | Prosody | Allomorphs | pynini.Fst):
                raise InputError(_why_no_operation(item))
            if isinstance(item, Rule) and item.iterative:
                raise InputError(f"{item} is iterative, which only a rule of OrderedRules can be")
        self._prosody = [item for item in operations if isinstance(item, Prosody)]
        self._imported = [item for item in operations if isinstance(item, pynini.Fst)]
        self._own = [item for item in operations if isinstance(item, Operation)]
        if self._imported and len(operations) > 1 + len(self._prosody):
            raise InputError("GEN takes either operations or one transducer")
        if fill and inventory.underspecified:
            self._own.append(Fill())
        check_prosody(inventory, self._prosody)
        Sites(inventory, self._own)  # So that a mistake is named where it is made.
        if self._prosody:
            _check_no_syllable_edges(self._own)
        self._compiled: dict[tuple[Settings, frozenset[str]], Transducer] = {}

    @property
    def has_feet(self) -> bool:
        """Whether it builds feet."""
        return any(isinstance(item, Feet) for item in self._prosody)

    def transducer(
        self,
        serial: bool = False,
        labels: frozenset[str] = frozenset(),
        has_late_affixes: bool = False,
    ) -> Transducer:
        """The machine of candidates.

        Args:
            serial: Whether to allow one operation only, as a step of Harmonic Serialism does.
            labels: The labels of morphemes that constraints will ask about.
            has_late_affixes: Whether to pass on affixes that enter at a later stratum.

        Returns:
            An acceptor with one path for each candidate.

        Raises:
            InputError: If the machine is too large, or a user's transducer cannot serve.
        """
        has_allomorphs = Allomorphs() in self.operations if not self._imported else False
        settings = Settings(serial, self._fills, has_allomorphs, has_late_affixes)
        if (settings, labels) not in self._compiled:
            try:
                self._compiled[settings, labels] = self._compile(settings, labels)
            except InputError as error:
                raise InputError(f"GEN: {error}") from None
        return self._compiled[settings, labels]

    def _compile(self, settings: Settings, labels: frozenset[str]) -> Transducer:
        if not self._imported:
            machine = candidates(Sites(self.inventory, self._own, labels), settings)
        elif labels or settings.has_late_affixes:
            raise InputError("a transducer knows no morphemes; use operations")
        else:
            machine = import_gen(self.inventory, self._imported[0], settings.serial)
        return with_prosody(machine, self._prosody, settings.serial) if self._prosody else machine


def _why_no_operation(given: object) -> str:
    if isinstance(given, type):
        return f"{given.__name__} is not an operation; try {given.__name__}(...)"
    if isinstance(given, list | tuple):
        return "a list is not an operation; write Gen(inventory, *operations)"
    advice = "; try Rule(...)" if isinstance(given, str) else ", such as Change or Delete()"
    return f"{quote(given)} is not an operation{advice}"


def _check_no_syllable_edges(operations: list[Operation]) -> None:
    for operation in operations:
        if SYLLABLE_EDGE in operation.context:
            raise InputError(
                f"{operation} reads its context from the input, which has no syllables yet; "
                "leave the . to a constraint, as in Markedness('[+voice] .')"
            )
