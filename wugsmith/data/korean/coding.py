"""From surface forms to the task's five features.

>>> features("nvlp", "ta", "nvlda")
{'Tensification': 1, 'Nasalization': None, 'L_deletion': 0, 'C_deletion': 1, 'Lateralization': None}
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import product, takewhile

import numpy as np
import pandas as pd

from wugsmith.data.korean.files import FEATURES, class_of
from wugsmith.data.korean.notation import GLIDES, VOWELS, Notation, Segments, to_segments
from wugsmith.errors import InputError, in_row, quote

# In the order of FEATURES, with None where a feature does not apply.
Outcome = tuple[int | None, ...]

NASALS = ("m", "n", "ŋ")
_SONORANTS = (*NASALS, "l")


@dataclass(frozen=True)
class Juncture:
    """A stem's last consonants, and its suffix's first one, if any. All else plays no part."""

    coda: Segments
    onset: Segments

    @property
    def is_cluster(self) -> bool:
        return len(self.coda) == 2 and self.coda[0] == "l"

    @property
    def applies(self) -> tuple[bool, ...]:
        """Which features the task codes here."""
        before_sonorant = any(segment in _SONORANTS for segment in self.onset)
        can_lateralise = before_sonorant and self.coda[:1] == ("l",)
        return (
            not before_sonorant,
            before_sonorant,
            self.is_cluster,
            self.is_cluster,
            can_lateralise,
        )

    def outcomes(self) -> list[Outcome]:
        """Every combination of the features that apply."""
        return list(product(*([0, 1] if applies else [None] for applies in self.applies)))

    def outcome(self, consonants: Segments) -> Outcome:
        """The features of a pronunciation, given the consonants between its two vowels."""
        coda = consonants[: len(consonants) - len(self.onset)]
        last, before = consonants[-1:], (self.coda + self.onset)[-1:]
        had_nasal = any(segment in NASALS for segment in self.coda)
        values = (
            "*" in "".join(last) and "*" not in "".join(before),
            any(segment in NASALS for segment in coda) and not had_nasal,
            "l" not in coda,
            all(segment == "l" for segment in coda),
            # After a cluster, a suffix's own /l/ is [n] unless it lateralises.
            last == ("l",) and (before != ("l",) or self.is_cluster),
        )
        return tuple(int(v) if ok else None for v, ok in zip(values, self.applies, strict=True))


@dataclass(frozen=True)
class Word:
    """A stem and a suffix, as phonemes."""

    stem: Segments
    suffix: Segments
    juncture: Juncture

    def outcome(self, spoken: Segments) -> Outcome:
        """The features of a pronunciation of the whole word."""
        if not (self.juncture.coda or self.juncture.onset):
            return self.juncture.outcome(())  # Two vowels meet, and may have become one.
        vowels = [i for i, segment in enumerate(spoken) if segment in VOWELS]
        syllables = sum(segment in VOWELS for segment in self.stem)
        if not 0 < syllables <= len(vowels):
            said, stem = (quote("".join(segments)) for segments in (spoken, self.stem))
            raise InputError(f"{said} has fewer syllables than the stem {stem}")
        return self.juncture.outcome(consonants(spoken[vowels[syllables - 1] + 1 :]))


@lru_cache(maxsize=100_000)
def analyse(stem: str, suffix: str, notation: Notation = "romanisation") -> Word:
    """Read a stem and a suffix, and find the consonants that meet between them."""
    first, second = to_segments(stem, notation), to_segments(suffix, notation)
    coda, onset = consonants(first[::-1])[::-1], consonants(second)[:1]
    if len(coda) > 2 or not set(first) & set(VOWELS) or not second:
        raise InputError(
            f"{quote(f'{stem}-{suffix}')} needs a suffix, and a stem that ends in a vowel "
            "and at most two consonants"
        )
    return Word(first, second, Juncture(coda, onset))


def features(
    stem: str, suffix: str, surface: str, notation: Notation = "romanisation"
) -> dict[str, int | None]:
    """Code a pronunciation as the task does.

    Args:
        stem: The underlying stem.
        suffix: The underlying suffix.
        surface: What was said.
        notation: Of whatever is not in Hangul: `romanisation` or `ipa`.

    Returns:
        Each of the five features: 1, 0, or None where it does not apply.

    Raises:
        InputError: If a form cannot be read, or `surface` is shorter than the stem.
    """
    outcome = analyse(stem, suffix, notation).outcome(to_segments(surface, notation))
    return dict(zip(FEATURES, outcome, strict=True))


def classes(table: pd.DataFrame) -> list[str]:
    """The class of each row's stem."""
    if "class" not in table:
        return ["verb"] * len(table)
    cells, known = table["class"].astype(object).fillna(""), {}
    for label, cell in cells.drop_duplicates().items():
        try:
            known[cell] = class_of(cell)
        except InputError as error:
            raise in_row(label, str(error)) from None
    return [known[cell] for cell in cells]


def check_features(table: pd.DataFrame) -> None:
    """For tables that were made in memory, and so have not been through the readers."""
    for feature in FEATURES:
        if feature not in table:
            raise InputError(f"the table needs a column named {feature!r}")
        for label, cell in table[feature].dropna().drop_duplicates().items():
            if cell not in (0, 1):
                raise in_row(label, f"{feature} is {quote(cell)}; expected 0, 1 or NA")


def answered(responses: pd.DataFrame) -> pd.DataFrame:
    """The responses that have a feature. The rest are added to `attrs["set_aside"]`."""
    check_features(responses)
    kept = responses.dropna(subset=list(FEATURES), how="all")
    if not len(kept):
        raise InputError("no response has any feature")
    kept.attrs["set_aside"] = responses.attrs.get("set_aside", 0) + len(responses) - len(kept)
    return kept


def uncoded(responses: pd.DataFrame) -> list[int]:
    """The rows with a 1 for a feature that does not apply, as deletion of a single consonant."""
    words = map(analyse, responses["stem"].tolist(), responses["suffix"].tolist())
    applies = np.array([word.juncture.applies for word in words])
    return responses.index[((responses[list(FEATURES)] == 1) & ~applies).any(axis=1)].tolist()


def consonants(segments: Iterable[str]) -> Segments:
    """The segments before the first vowel or glide."""
    return tuple(takewhile(lambda segment: segment not in VOWELS + GLIDES, segments))
