"""Cognate sets in memory: a table with `id`, the protoform under `form`, and the daughters.

A cell holds segments between spaces, and variants between slashes. It is empty where the
reflex is missing.

>>> segment_ipa("t͡ɕʰi̯au̯˧˥")
['t͡ɕʰ', 'i̯au̯', '˧˥']
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any
from unicodedata import normalize

import pandas as pd
import regex

from wugsmith import limits
from wugsmith.data.inflection.forms import check_characters
from wugsmith.data.segments import segment
from wugsmith.errors import InputError, in_row, quote

Word = tuple[str, ...]
Reflexes = tuple[tuple[str, Word], ...]  # A language and its form, for each form of one set.

_MISSING = {"", "-", "–", "—", "?", "Ø"}
_TONE = regex.compile("[˥˦˧˨˩]+|[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+|[0-9]+")
_VOWEL = regex.compile("[aeiouyɑɐɒæɛɜɝɞəɚɘɤɨɪɯɔøœɶɵʉʊʌʏᴀᴇɿʅʮʯ]")
_GLIDE = regex.compile("[\u032f\u0311]")


def segment_ipa(word: str) -> list[str]:
    """Split raw IPA as Chang et al. (2022) do: a marked diphthong is one segment, as is a tone."""
    segments: list[str] = []
    for piece in word.split():
        for tone, text in zip(["", *_TONE.findall(piece)], _TONE.split(piece), strict=True):
            segments += [tone] if tone else []
            segments += _join_diphthongs(segment(text))
    return segments


def _join_diphthongs(segments: list[str]) -> list[str]:
    joined: list[str] = []
    nucleus = in_vowel = False
    for sound in segments:
        letters = normalize("NFD", sound)
        vowel = bool(_VOWEL.match(letters))
        syllabic = vowel and not _GLIDE.search(letters)
        if vowel and in_vowel and not (syllabic and nucleus):
            joined[-1] += sound
            nucleus |= syllabic
        else:
            joined.append(sound)
            in_vowel, nucleus = vowel, syllabic
    return joined


def daughters_of(table: pd.DataFrame) -> list[str]:
    return [column for column in table if column not in ("id", "form")]


def variants(cell: str) -> list[Word]:
    """The forms in a cell of a table that has been through `segmented`."""
    return [tuple(form.split()) for form in normalize("NFC", cell).split("/") if form.strip()]


def segmented(
    table: pd.DataFrame, error: Callable[[Any, object], InputError] = in_row
) -> pd.DataFrame:
    """The table, checked, with every form in segments. Those that come segmented stay so."""
    if not isinstance(table, pd.DataFrame):
        raise InputError("expected a DataFrame; read a file with data.read_cognates")
    table = table.rename(columns={"protoform": "form"})
    if not table.columns.is_unique:
        raise InputError("two columns of the table have the same name")
    columns = {name: table[name].fillna("").tolist() for name in table if name != "id"}

    def each(name: str, convert: Callable[[str], object]) -> list:
        done = {}
        for cell in dict.fromkeys(cells := columns[name]):
            try:
                done[cell] = convert(cell)
            except InputError as cause:
                raise error(table.index[cells.index(cell)], cause) from None
        return [done[cell] for cell in cells]

    # One segment such as `ts` has no space in it, so the rest of the column decides.
    votes = {name: sum(each(name, _spacing)) for name in columns}
    tie = 1.5 if sum(votes.values()) > 0 else -1.5
    result = table.copy()
    for name in columns:
        result[name] = each(name, _tidy if votes[name] + tie > 0 else _split)
    return result


@lru_cache(maxsize=100_000)
def _forms(cell: str) -> list[str]:
    if not isinstance(cell, str):
        raise InputError(f"expected text, found {cell!r}")
    check_characters(cell)
    forms = [form.lstrip("* ").strip() for form in cell.replace("|", "/").split("/")]
    return [form for form in dict.fromkeys(forms) if form not in _MISSING]


def _spacing(cell: str) -> int:
    return sum(1 if len(form.split()) > 1 else -(len(form) > 1) for form in _forms(cell))


def _tidy(cell: str, split: Callable[[str], list[str]] = str.split) -> str:
    words = [split(form) for form in _forms(cell)]
    if (longest := max(map(len, words), default=0)) > limits.COGNATE_SEGMENTS:
        raise InputError(
            f"{quote(cell)} has {longest:,} segments, past the limit of {limits.COGNATE_SEGMENTS}"
        )
    return " / ".join(map(" ".join, words))


def _split(cell: str) -> str:
    return _tidy(cell, segment_ipa)
