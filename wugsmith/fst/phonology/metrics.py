"""Constraints on weight, feet and stress. GEN needs `Feet()`, or for some of them `Stress()`."""

from dataclasses import dataclass
from typing import NamedTuple

from wugsmith import limits
from wugsmith.errors import InputError, choose
from wugsmith.fst.arrays import Arcs
from wugsmith.fst.phonology.constraints import Constraint
from wugsmith.fst.phonology.correspondence import check_edge
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.marks import CLOSE_FOOT, OPEN_FOOT, WORD_EDGE
from wugsmith.fst.phonology.pairs import Pairs
from wugsmith.fst.phonology.patterns import Scope, count_matches
from wugsmith.fst.phonology.scanners import WORD_END, scanner
from wugsmith.fst.phonology.suprasegmentals import MAIN, SECONDARY, UNSTRESSED
from wugsmith.fst.phonology.syllables import SyllablePattern, check_syllables

_ANY, _STRESSED, _HEAD = {UNSTRESSED, MAIN, SECONDARY}, {MAIN, SECONDARY}, {MAIN}


def _check_stress(pairs: Pairs) -> None:
    if not pairs.inventory.vowels.has_stress:
        raise InputError("it needs stressed vowels: give the inventory `stress=True`")


def _check_feet(pairs: Pairs) -> None:
    if (pairs.upper[pairs.lower == OPEN_FOOT] == OPEN_FOOT).all():
        raise InputError("it needs Feet() in GEN")


def _events(pairs: Pairs) -> list[int | str | None]:
    """Each vowel's level of stress, and the edges of feet and words."""
    events: dict[str, int | str] = {
        OPEN_FOOT: OPEN_FOOT,
        CLOSE_FOOT: CLOSE_FOOT,
        WORD_EDGE: WORD_END,
    }
    events |= {vowel: shape.stress for vowel, shape in pairs.inventory.vowels.shapes.items()}
    return [events.get(symbol) for symbol in pairs.written]


def _vowels(inventory: Inventory, stress: str, is_long: bool) -> list[str]:
    """The long or short vowels with a stress, as items of a pattern. There may be none."""
    length = inventory.chart.find("long")
    if not length:
        return [] if is_long else [f"[+syl {stress}]"]
    bundles = [f"[+syl {stress} {sign}{length}]" for sign in ("+" if is_long else "-0")]
    return [bundle for bundle in bundles if inventory[bundle]]


@dataclass(frozen=True)
class _OnWeight(SyllablePattern):
    codas: bool = True

    def counter(self, pairs: Pairs) -> Arcs:
        _check_stress(pairs)
        return super().counter(pairs)

    def _heavy(self, inventory: Inventory, stress: str) -> list[str]:
        has_codas = self.codas and bool(inventory.classes["C"])
        closed = [f"{vowel} C C0 ." for vowel in _vowels(inventory, stress, False) if has_codas]
        return [*_vowels(inventory, stress, True), *closed]

    def _light(self, inventory: Inventory, stress: str) -> list[str]:
        coda = "" if self.codas or not inventory.classes["C"] else "C0"
        return [f"{vowel} {coda}" for vowel in _vowels(inventory, stress, False)]


def _either(options: list[str], lacking: str) -> str:
    if not options:
        raise InputError(f"the inventory has no {lacking} syllables")
    return options[0] if len(options) == 1 else f"{{{', '.join(options)}}}"


@dataclass(frozen=True)
class WeightToStress(_OnWeight):
    """WSP: one violation for each heavy syllable without stress.

    Args:
        codas: Whether a coda makes a syllable heavy, as a long vowel does.
        name: The name of its weight.
    """

    def pattern(self, inventory: Inventory) -> str:
        return _either(self._heavy(inventory, "-stress"), "heavy")

    def describe(self) -> str:
        return "WSP"


@dataclass(frozen=True)
class StressToWeight(_OnWeight):
    """SWP: one violation for each stressed syllable that is light.

    Args:
        codas: Whether a coda makes a syllable heavy, as a long vowel does.
        name: The name of its weight.
    """

    def pattern(self, inventory: Inventory) -> str:
        return _either(self._light(inventory, "+stress"), "light") + " ."

    def describe(self) -> str:
        return "SWP"


def _any_consonants(inventory: Inventory) -> str:
    return "C0" if inventory.classes["C"] else ""


@dataclass(frozen=True)
class FootBinarity(_OnWeight):
    """FtBin: one violation for each foot of a single light syllable.

    Args:
        codas: Whether a coda makes a syllable heavy, as a long vowel does.
        syllables: Whether a foot needs two syllables, so that a heavy one will not do either.
        name: The name of its weight.
    """

    syllables: bool = False

    def counter(self, pairs: Pairs) -> Arcs:
        _check_feet(pairs)
        return super().counter(pairs)

    def pattern(self, inventory: Inventory) -> str:
        margin = _any_consonants(inventory)
        rime = f"V {margin}" if self.syllables else _either(self._light(inventory, ""), "light")
        return rf"\( {margin} {rime} \)"

    def describe(self) -> str:
        return "FtBin-σ" if self.syllables else "FtBin"


@dataclass(frozen=True)
class _FootForm(SyllablePattern):
    monosyllables: bool = True

    def counter(self, pairs: Pairs) -> Arcs:
        _check_feet(pairs)
        return super().counter(pairs)


@dataclass(frozen=True)
class Trochee(_FootForm):
    """One violation for each foot whose head is not its first syllable.

    Args:
        monosyllables: Whether a foot of one syllable satisfies it. If not, it is FootNonFinal.
        name: The name of its weight.
    """

    def pattern(self, inventory: Inventory) -> str:
        margin = _any_consonants(inventory)
        return rf"\( {margin} [+syl -stress]" if self.monosyllables else rf"[+stress] {margin} \)"


@dataclass(frozen=True)
class Iamb(_FootForm):
    """One violation for each foot whose head is not its last syllable.

    Args:
        monosyllables: Whether a foot of one syllable satisfies it.
        name: The name of its weight.
    """

    def pattern(self, inventory: Inventory) -> str:
        margin = _any_consonants(inventory)
        return rf"[+syl -stress] {margin} \)" if self.monosyllables else rf"\( {margin} [+stress]"


@dataclass(frozen=True)
class Parse(Constraint):
    """One violation for each syllable outside a foot.

    Args:
        name: The name of its weight.
    """

    def counter(self, pairs: Pairs) -> Arcs:
        _check_feet(pairs)

        def step(is_in_foot: bool, event: int | str) -> tuple[bool, float]:
            return (is_in_foot, not is_in_foot) if event in _ANY else (event == OPEN_FOOT, 0)

        return scanner(_events(pairs), False, step)


@dataclass(frozen=True)
class NonFinality(Constraint):
    """One violation for each word whose last syllable is in a foot, or is stressed.

    Args:
        what: `foot` or `stress`.
        name: The name of its weight.
    """

    what: str = "foot"

    def counter(self, pairs: Pairs) -> Arcs:
        check = choose({"foot": _check_feet, "stress": _check_stress}, self.what, "thing to count")
        check(pairs)
        if self.what == "foot":
            return count_matches(pairs, r"\) #")
        return count_matches(pairs, "[+stress] #", Scope(tier="V"))

    def describe(self) -> str:
        return "NonFinality" if self.what == "foot" else "NonFinality(stress)"


@dataclass(frozen=True)
class Clash(Constraint):
    """*Clash: one violation for each two stressed syllables in a row.

    Args:
        name: The name of its weight.
    """

    def counter(self, pairs: Pairs) -> Arcs:
        _check_stress(pairs)
        return count_matches(pairs, "[+stress] [+stress]", Scope(tier="V"))

    def describe(self) -> str:
        return "*Clash"


@dataclass(frozen=True)
class Lapse(Constraint):
    """*Lapse: one violation for each two unstressed syllables in a row.

    Args:
        length: How many in a row are a lapse; 3 gives *ExtendedLapse.
        name: The name of its weight.
    """

    length: int = 2

    def counter(self, pairs: Pairs) -> Arcs:
        _check_stress(pairs)
        return count_matches(pairs, "[-stress] " * self.length, Scope(tier="V"))

    def describe(self) -> str:
        return "*Lapse" if self.length == 2 else f"*Lapse({self.length})"


class _Tally(NamedTuple):
    """So many units (for the left edge) or things (for the right) have been passed."""

    passed: int = 0
    # In a foot: its syllables so far, and whether it is one of the things to align.
    in_foot: int | None = None
    is_aligned_foot: bool = False


@dataclass(frozen=True)
class Align(Constraint):
    """Gradient alignment (McCarthy & Prince 1993): how far things are from an edge of their word.

    `Align("foot", "left")` is AllFeetLeft: for each foot, a violation for each syllable before it.

    Args:
        what: `foot`, `main foot`, `stress` or `main stress`. Or `word`, which has one violation
            if no foot stands at the edge.
        edge: `left` or `right`.
        counting: What measures the distance: `syllable`, or for stresses `stress`.
        name: The name of its weight.
    """

    what: str = "foot"
    edge: str = "left"
    counting: str = "syllable"

    def counter(self, pairs: Pairs) -> Arcs:
        check_edge(self.edge)
        self.describe()  # It refuses what cannot be aligned.
        heads = _HEAD if self.what.startswith("main") else _STRESSED
        units = choose({"syllable": _ANY, "stress": _STRESSED}, self.counting, "unit of distance")
        is_of_stress = self.what.endswith("stress")
        (_check_stress if is_of_stress else _check_feet)(pairs)
        check_syllables(pairs)
        if not is_of_stress and units != _ANY:
            raise InputError("the distance of a foot is counted in syllables")
        if self.what == "word":
            return self._word(pairs)

        def passing(tally: int, is_thing: bool, size: int) -> tuple[int, int]:
            """The new tally and the violations, once a syllable or a foot of `size` is passed."""
            if self.edge == "right":
                return min(tally + is_thing, limits.WORD_LENGTH), tally * size
            return min(tally + size, limits.WORD_LENGTH), tally * is_thing

        def step(state: _Tally, event: int | str) -> tuple[_Tally, float]:
            if event in _ANY and state.in_foot is not None:
                is_aligned = state.is_aligned_foot or event in heads
                return _Tally(state.passed, min(state.in_foot + 1, 2), is_aligned), 0
            if event in _ANY:
                tally, count = passing(
                    state.passed, is_of_stress and event in heads, event in units
                )
            elif is_of_stress:
                return state, 0
            elif event == OPEN_FOOT:
                return _Tally(state.passed, in_foot=0), 0
            else:
                tally, count = passing(state.passed, state.is_aligned_foot, state.in_foot or 0)
            return _Tally(tally), count

        return scanner(_events(pairs), _Tally(), step)

    def _word(self, pairs: Pairs) -> Arcs:
        def step(at_edge: int | str | None, event: int | str) -> tuple[int | str | None, float]:
            kind = UNSTRESSED if event in _ANY else event
            return kind if at_edge is None or self.edge == "right" else at_edge, 0

        return scanner(_events(pairs), None, step, finish=lambda at_edge: at_edge == UNSTRESSED)

    def describe(self) -> str:
        names = {"foot": "AllFeet", "main foot": "Main", "word": "WordFoot"}
        names |= {"stress": "Align", "main stress": "MainStress"}
        return choose(names, self.what, "thing to align") + self.edge.title()
