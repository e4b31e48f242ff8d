"""Cognate sets in memory: a table with `id`, any protoform under `form`, and the daughters.

A cell holds segments between spaces, and variants between slashes. It is empty where the
reflex is missing.

>>> segment_ipa("t͡ɕʰi̯au̯˧˥")
['t͡ɕʰ', 'i̯au̯', '˧˥']
"""

from collections.abc import Callable, Collection
from functools import lru_cache, partial
from sys import intern
from typing import Any
from unicodedata import normalize

import pandas as pd
import regex
from rapidfuzz.distance import Levenshtein

from wugsmith import limits
from wugsmith.data.files.roles import NOT_AVAILABLE
from wugsmith.data.inflection.forms import check_characters
from wugsmith.data.segments import TONE, Segmentation, segment
from wugsmith.errors import InputError, in_row, quote

Word = tuple[str, ...]
Reflexes = tuple[tuple[str, Word], ...]  # A language and its form, for each form of one set.
RowError = Callable[[Any, object], InputError]  # From a row's label and a cause.

HOLE = "?"  # A word that is not known, and is to be predicted.
# `na`, `nan` and `null` are not among these, since they may well be words.
MISSING_WORDS = (*NOT_AVAILABLE, "N.A.", "n.a.", "NULL")
_MISSING_MARKS = regex.compile(r"[-–—−?？….\s]*|[Ø∅]")
# A semicolon also marks overlength, so it parts variants only alone or between whole words.
_BETWEEN_VARIANTS = regex.compile(r"[/|,，]|\s[~∼～;]\s|(?<=^\S+);\s(?=\S{2,}$)")
_TILDE = regex.compile("[~∼～]")
_LEAST_LIKENESS = 0.5  # Of two variants around a bare tilde, which is also a diacritic in ASCII.
_LABELS = ("id", "language")  # The columns that hold no words.
_SPACED = Segmentation(" ")
_VOWEL = regex.compile("[aeiouyɑɐɒæɛɜɝɞəɚɘɤɨɪɯɔøœɶɵʉʊʌʏᴀᴇɿʅʮʯ]")
_GLIDE = regex.compile("[\u032f\u0311]")


def segment_ipa(word: str) -> list[str]:
    """Split raw IPA as Chang et al. (2022) do: a marked diphthong is one segment, as is a tone.

    Args:
        word: A transcription. Its tones may be tone letters, or plain, raised or lowered digits.

    Returns:
        The segments, in order. Only spaces are dropped.
    """
    segments: list[str] = []
    for piece in word.split():
        for tone, text in zip(["", *TONE.findall(piece)], TONE.split(piece), strict=True):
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
    return [column for column in table if column not in (*_LABELS, "form")]


def is_hole(cell: object) -> bool:
    return isinstance(cell, str) and cell.strip() == HOLE


def variants(cell: str) -> list[Word]:
    """The forms in a cell of a table that has been through `segmented`."""
    forms = map(str.split, normalize("NFC", cell).split("/"))
    # Interned, a segment is held in memory once, and not once for each word that has it.
    return [tuple(map(intern, segments)) for segments in forms if segments]


def segmented(table: pd.DataFrame, error: RowError = in_row) -> pd.DataFrame:
    """The table, checked, with every form in segments. Those that come segmented stay so."""
    if not isinstance(table, pd.DataFrame):
        raise InputError("expected a DataFrame; read a file with data.read_cognates")
    table = table.rename(columns={"protoform": "form"})
    result = table.copy()
    for name, segmentation in segmentations(table, error).items():
        result[name] = _each_cell(table[name], partial(_in_segments, segmentation), error)
    return result


def segmentations(table: pd.DataFrame, error: RowError = in_row) -> dict[str, Segmentation]:
    """How each column of words shows its segments. Languages may come from different sources."""
    if not table.columns.is_unique:
        raise InputError("two columns of the table have the same name")
    columns = {
        name: {form for forms in _each_cell(table[name], forms_in, error) for form in forms}
        for name in table
        if name not in _LABELS
    }
    usual = segmentation_of(set().union(*columns.values()))
    # A column of single segments, such as `ts`, shows nothing. One word tips it to the usual way.
    example = {usual.join("pata")} if usual.is_segmented else set()
    return {name: segmentation_of(forms | example) for name, forms in columns.items()}


def segmentation_of(forms: Collection[str]) -> Segmentation:
    """Cognates are single words, so spaces in most of them part segments, even long ones."""
    telling = [form for form in forms if len(form) > 1]
    if 2 * sum(" " in form for form in telling) > len(telling):
        return _SPACED
    return Segmentation.of(forms)


@lru_cache(maxsize=100_000)
def forms_in(cell: str) -> tuple[str, ...]:
    """The variants in a cell as it was typed, without asterisks. A missing word has none."""
    if not isinstance(cell, str):
        raise InputError(f"expected text, found {cell!r}")
    check_characters(cell)
    parts = [] if cell.strip() in MISSING_WORDS else _BETWEEN_VARIANTS.split(cell.strip())
    forms = (form.lstrip("* ").strip() for part in parts for form in _around_tildes(part))
    return tuple(form for form in dict.fromkeys(forms) if not _MISSING_MARKS.fullmatch(form))


def _around_tildes(text: str) -> list[str]:
    first, *others = parts = _TILDE.split(text)
    likenesses = (Levenshtein.normalized_similarity(first, other) for other in others)
    is_list = " " not in text.strip() and min(likenesses, default=0) >= _LEAST_LIKENESS
    return parts if is_list else [text]


def _each_cell(column: pd.Series, convert: Callable[[str], Any], error: RowError) -> list:
    cells, done = column.astype(object).fillna("").tolist(), {}
    for cell in dict.fromkeys(cells):
        try:
            done[cell] = convert(cell)
        except InputError as cause:
            raise error(column.index[cells.index(cell)], cause) from None
    return [done[cell] for cell in cells]


def _in_segments(segmentation: Segmentation, cell: str) -> str:
    split = segmentation.split if segmentation.is_segmented else segment_ipa
    words = [split(form) for form in forms_in(cell)]
    if (longest := max(map(len, words), default=0)) > limits.COGNATE_SEGMENTS:
        raise InputError(
            f"{quote(cell)} has {longest:,} segments, past the limit of {limits.COGNATE_SEGMENTS}"
        )
    return " / ".join(map(" ".join, words))
