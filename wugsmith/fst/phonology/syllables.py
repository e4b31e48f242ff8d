"""Constraints on syllables. GEN needs `Syllabify()`, `Feet()` or `Stress()`."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

from wugsmith.errors import InputError, quote
from wugsmith.fst.arrays import Arcs
from wugsmith.fst.phonology.constraints import Constraint
from wugsmith.fst.phonology.inventory import Inventory
from wugsmith.fst.phonology.pairs import Pairs
from wugsmith.fst.phonology.patterns import count_matches
from wugsmith.fst.phonology.scanners import scanner

# Clements (1990): obstruents, nasals, liquids and glides. A segment is in the first that it fits.
_SCALE = "[-son] < [+nas] < [+cons] < []"
_VOWEL, _EDGE = "vowel", "edge"


def check_syllables(pairs: Pairs) -> None:
    """Refuse a GEN that builds no syllables."""
    if not pairs.syllable_edges:
        raise InputError("it needs Syllabify() in GEN")


@dataclass(frozen=True)
class SyllablePattern(Constraint):
    """A ready-made constraint that is a pattern of `Markedness`."""

    @abstractmethod
    def pattern(self, inventory: Inventory) -> str:
        """What it bans.

        Args:
            inventory: The language's segments.

        Returns:
            A pattern, in which `.` is the edge of a syllable.
        """

    def counter(self, pairs: Pairs) -> Arcs:
        check_syllables(pairs)
        return count_matches(pairs, self.pattern(pairs.inventory))


@dataclass(frozen=True)
class Onset(SyllablePattern):
    """One violation for each syllable that begins with a vowel.

    Args:
        name: The name of its weight.
    """

    def pattern(self, inventory: Inventory) -> str:
        return ". V"


@dataclass(frozen=True)
class NoCoda(SyllablePattern):
    """One violation for each syllable that ends in a consonant.

    Args:
        segments: The consonants that it bans there; by default all.
        name: The name of its weight.
    """

    segments: str = "C"

    def pattern(self, inventory: Inventory) -> str:
        return f"{{{self.segments}}} ."

    def describe(self) -> str:
        return "NoCoda" if self.segments == "C" else f"NoCoda({self.segments})"


@dataclass(frozen=True)
class NoComplex(SyllablePattern):
    """*Complex: one violation for each onset or coda of two or more consonants.

    Args:
        margin: `onset` or `coda`; by default both.
        name: The name of its weight.
    """

    margin: str = ""

    def pattern(self, inventory: Inventory) -> str:
        patterns = {"onset": ". C C", "coda": "C C .", "": "{. C C, C C .}"}
        if self.margin not in patterns:
            raise InputError(f"the margin must be 'onset' or 'coda', not {quote(self.margin)}")
        return patterns[self.margin]

    def describe(self) -> str:
        return f"*Complex{self.margin.title()}"


class _Last(NamedTuple):
    """The last consonant's sonority if nothing but an edge follows it, and where we are."""

    sonority: int | None = None
    is_in_coda: bool = False
    is_past_edge: bool = False


@dataclass(frozen=True)
class _OnSonority(Constraint):
    @abstractmethod
    def _violations(self, last: _Last, rise: int) -> bool: ...

    def _counter(self, pairs: Pairs, scale: str) -> Arcs:
        check_syllables(pairs)
        inventory = pairs.inventory
        events: dict[str, int | str] = dict.fromkeys(pairs.syllable_edges, _EDGE)
        events |= dict.fromkeys(inventory.classes["V"], _VOWEL)
        if not scale and not all(map(inventory.chart.find, ("son", "nas", "cons"))):
            raise InputError("give it a `scale`: the default needs sonorant, nasal and consonantal")
        for level, members in enumerate((scale or _SCALE).split("<")):
            events = dict.fromkeys(inventory[members], level) | events
        for consonant in set(inventory.classes["C"]) - events.keys():
            raise InputError(f"its scale lacks {consonant}")

        def step(last: _Last, event: int | str) -> tuple[_Last, float]:
            if isinstance(event, str):
                return _Last(is_in_coda=True) if event == _VOWEL else _Last(
                    last.sonority, False, True
                ), 0
            is_bad = last.sonority is not None and self._violations(last, event - last.sonority)
            return _Last(event, last.is_in_coda), is_bad

        return scanner([events.get(symbol) for symbol in pairs.written], _Last(), step)


@dataclass(frozen=True)
class Sonority(_OnSonority):
    """One violation for each two consonants of a syllable that do not rise toward its vowel.

    Args:
        distance: The least rise, in steps of the scale. 0 allows a plateau.
        scale: Classes from the least sonorous up, as in `"p t k < s < m n < l r"`. By default
            obstruents, nasals, liquids and glides.
        name: The name of its weight.
    """

    distance: int = 1
    scale: str = ""

    def _violations(self, last: _Last, rise: int) -> bool:
        return not last.is_past_edge and (-rise if last.is_in_coda else rise) < self.distance

    def counter(self, pairs: Pairs) -> Arcs:
        return self._counter(pairs, self.scale)

    def describe(self) -> str:
        return "Sonority" if self.distance == 1 else f"Sonority({self.distance})"


@dataclass(frozen=True)
class SyllableContact(_OnSonority):
    """One violation wherever sonority rises from a coda to the next onset.

    Args:
        scale: As for `Sonority`.
        name: The name of its weight.
    """

    scale: str = ""

    def _violations(self, last: _Last, rise: int) -> bool:
        return last.is_past_edge and rise > 0

    def counter(self, pairs: Pairs) -> Arcs:
        return self._counter(pairs, self.scale)
