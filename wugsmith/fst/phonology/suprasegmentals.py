"""Stress and tone, as variants of each vowel."""

from collections.abc import Iterable, Mapping
from itertools import product
from typing import NamedTuple
from unicodedata import normalize

from wugsmith.errors import InputError, choose, quote
from wugsmith.fst.phonology.features import Values

UNSTRESSED, MAIN, SECONDARY = range(3)
STRESS_MARKS = "ˈˌ"

# How a vowel is written at each level of stress.
_STRESS_STYLES = {
    "ipa": ("{}", "ˈ{}", "ˌ{}"),
    "accents": ("{}", "{}\u0301", "{}\u0300"),
    "numbers": ("{}", "{}1", "{}2"),
}
_TONE_MARKS = {"H": "\u0301", "M": "\u0304", "L": "\u0300"}
_TONE_MARKS |= {"F": "\u0302", "HL": "\u0302", "R": "\u030c", "LH": "\u030c"}


class Shape(NamedTuple):
    """A vowel taken apart."""

    quality: str
    stress: int = UNSTRESSED
    tone: str = ""


class Suprasegmentals:
    """Every vowel with every stress and tone that a language has."""

    def __init__(
        self, vowels: Iterable[str], stress: bool | str, tones: str | Mapping[str, str]
    ) -> None:
        style = "ipa" if stress is True else stress
        levels = choose(_STRESS_STYLES, style, "way to write stress") if style else ("{}",)
        if isinstance(tones, str):
            tones = {name: choose(_TONE_MARKS, name, "tone") for name in tones.split()}
        self.has_stress, self.marks_precede, self.tones = bool(style), style == "ipa", list(tones)
        self.spelled: dict[Shape, str] = {}
        for vowel, level, tone in product(vowels, range(len(levels)), ["", *tones]):
            toned = _marked(vowel, tones.get(tone, ""))
            before, after = levels[level].split("{}")
            self.spelled[Shape(vowel, level, tone)] = before + _marked(toned, after)
        self.shapes = {segment: shape for shape, segment in self.spelled.items()}
        if len(self.shapes) < len(self.spelled):
            twice = next(s for shape, s in self.spelled.items() if self.shapes[s] != shape)
            raise InputError(
                f"{quote(twice)} would stand for two vowels; list each vowel without stress or "
                "tone, and write stress and tone in different ways"
            )

    def values(self, segment: str) -> Values:
        """The features of a segment's stress and tone. Consonants are minus for all."""
        shape = self.shapes.get(segment, Shape(segment))
        holds = {tone: shape.tone == tone for tone in self.tones}
        if self.has_stress:
            holds["stress"] = shape.stress != UNSTRESSED
            holds |= {"main": shape.stress == MAIN, "secondary": shape.stress == SECONDARY}
        return {name: 1 if is_so else -1 for name, is_so in holds.items()}

    def variants(self, segment: str) -> list[str]:
        """The segments that a symbol describes: what it leaves unmarked may be anything."""
        if segment not in self.shapes:
            return [segment]
        own = self.shapes[segment]
        return [
            other
            for other, shape in self.shapes.items()
            if all(
                mine in (theirs, UNSTRESSED, "") for mine, theirs in zip(own, shape, strict=True)
            )
        ]

    def inheriting(self, segment: str, source: str) -> str:
        """A vowel with the stress and tone of the one that it replaces, unless it has its own."""
        if segment not in self.shapes or source not in self.shapes:
            return segment
        new, old = self.shapes[segment], self.shapes[source]
        return self.spelled[Shape(new.quality, new.stress or old.stress, new.tone or old.tone)]

    def stressed(self, vowel: str, level: int) -> str:
        """The same vowel at another level of stress."""
        return self.spelled[self.shapes[vowel]._replace(stress=level)]

    def toned(self, vowel: str, tone: str) -> str:
        """The same vowel with another tone."""
        return self.spelled[self.shapes[vowel]._replace(tone=tone)]


def _marked(vowel: str, mark: str) -> str:
    """An accent goes on a long vowel's or a diphthong's first letter; anything else follows it."""
    is_accent = "\u0300" <= mark[:1] <= "\u036f"
    return normalize("NFC", vowel[0] + mark + vowel[1:] if is_accent else vowel + mark)
