"""Phonological features for any segment, from panphon's table (Mortensen et al. 2016).

Values are 1, -1, and 0 where a feature does not apply.

>>> features("g") == features("ɡ")
True
>>> features("k*")["cg"], features("t;")["overlong"]
(1, 1)

A segment may be written with several letters, as in PHOIBLE. An affricate has its fricative's
place, and a prenasalised stop is the stop with `nas`. A diphthong has the values that its vowels
share, and 0 where they differ, so that `ai` is neither high nor low.

>>> features("t̠ʃ") == features("t͡ʃ")
True
>>> features("ai")["syl"], features("ai")["hi"], features("ai")["round"]
(1, 0, -1)

panphon itself drops the symbols that it does not know. Here a symbol with no features sets
`other`, so that the segment stays distinct from its base, and `unknown` names the symbol.
"""

import unicodedata
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np
import regex

from wugsmith.data.compounds import Part, Values, joined, shared

_PANPHON = (
    *("syl", "son", "cons", "cont", "delrel", "lat", "nas", "strid", "voi", "sg", "cg", "ant"),
    *("cor", "distr", "lab", "hi", "lo", "back", "round", "velaric", "tense", "long"),
    *("hitone", "hireg"),
)
FEATURES = (*_PANPHON, "stress", "overlong", "other")

_SPELLINGS = str.maketrans(
    {"g": "ɡ", ":": "ː", "\u035c": "\u0361", "ɚ": "ə˞", "ɝ": "ɜ˞", "ʱ": "\u0324", "’": "ʼ"}
    | {"ʧ": "t͡ʃ", "ʤ": "d͡ʒ", "ʦ": "t͡s", "ʣ": "d͡z", "ʨ": "t͡ɕ", "ʥ": "d͡ʑ", "\u030a": "\u0325"}
    | dict(zip("12345¹²³⁴⁵", "˩˨˧˦˥" * 2, strict=True))
)
_MARKS = {
    "*": {"cg": 1, "tense": 1},
    "\u0348": {"cg": 1, "tense": 1},
    ";": {"long": 1, "overlong": 1},
    "ˑ": {"long": 1},
    "ˈ": {"stress": 1},
    "ˌ": {"stress": 0},
    "\u0301": {"hitone": 1, "hireg": 1},
    "\u0304": {"hitone": 1, "hireg": -1},
    "\u0300": {"hitone": -1, "hireg": -1},
    **{nasal: {"nas": 1} for nasal in "ᵐᶬⁿᶯᶮᵑᶰ"},
}
# Letters that panphon lacks, as their nearest in IPA: the Sinologists' and a few rare sounds.
_RARE_LETTERS = str.maketrans(
    {"ȶ": "c", "ȡ": "ɟ", "ȵ": "ɲ", "ȴ": "ʎ", "ɿ": "z̩", "ʅ": "ʐ̩", "ʮ": "z̩ʷ", "ʯ": "ʐ̩ʷ"}
    | {"ᴀ": "a", "ᴇ": "e", "ɩ": "ɪ", "ɷ": "ʊ", "ᵻ": "ɨ", "ᵿ": "ʉ", "ʚ": "ɞ", "ʆ": "ɕ", "ʓ": "ʑ"}
    | {"ʜ": "ħ", "ʢ": "ʕ", "ʡ": "ʔˤ", "ⱱ": "ʋ", "ᶑ": "ɗ", "ᴅ": "ɾ", "‼": "ǃ"}
)
# Diacritics for distinctions that these features do not draw, such as ones of tongue height.
_FINE_DETAIL = frozenset(
    "\u031d\u031e\u031f\u0320\u0308\u033d\u0339\u031c\u0306\u031a"
) | frozenset("\u033a\u033b\u0347\u0349\u0353\u032c\u0318\u0319\u033cˡᶣᵊˢᶻˣʶᵝᶿᶠᵛʳᴱ↓↑ꜜꜛ")
_LETTER = r"[[\p{L}--\p{Lm}]˥-˩]"
# A letter with its marks. Those before the first letter, as in ʰp, are its too.
_PART = regex.compile(rf"[^{_LETTER}]*{_LETTER}[^{_LETTER}]*", regex.VERSION1)
_TIE, _RETRACTED = "\u0361", "\u0320"
_MOST_PARTS = 4  # As in ŋmɡb.


class _Analysis(NamedTuple):
    values: Values
    unknown: str


def features(segment: str) -> dict[str, int]:
    """The value of each of `FEATURES`."""
    return dict(_analyse(segment).values)


def unknown(segment: str) -> str:
    """The symbols of a segment that have no features."""
    return _analyse(segment).unknown


def feature_matrix(segments: Iterable[str]) -> np.ndarray:
    """Shape (segments, FEATURES), for distances.

    Here a segment of several letters is its longest stretch that panphon lists. Saved models and
    published scores depend on these distances.
    """
    rows = [list(_nearest(segment).values.values()) for segment in segments]
    return np.array(rows, dtype=np.int8).reshape(-1, len(FEATURES))


@cache
def _analyse(segment: str) -> _Analysis:
    if not (nearest := _nearest(segment)).unknown:
        return nearest
    if "|" in segment.strip("|"):  # PHOIBLE's t̪|t, where a source does not say which.
        options = [_analyse(option) for option in segment.split("|")]
        common = shared([option.values for option in options])
        return _Analysis(common, "".join(option.unknown for option in options))
    text = unicodedata.normalize("NFD", segment).translate(_SPELLINGS)
    # The t of t̠ʃ is retracted only to match the ʃ.
    if (plain := regex.sub(f"{_RETRACTED}(?={_TIE}?d?{_RETRACTED}?[ʃʒ])", "", text)) != text:
        return _analyse(plain)
    written = _PART.findall(text.translate(_RARE_LETTERS).replace(_TIE, ""))
    analyses = list(map(_with_detail, written))
    if not analyses or len(analyses) > _MOST_PARTS or any(own.unknown for own in analyses):
        return nearest
    letters = regex.findall(_LETTER, "".join(written), regex.VERSION1)
    parts = [
        Part(letter, own.values, _nearest(letter).values)
        for letter, own in zip(letters, analyses, strict=True)
    ]
    if (values := joined(parts)) is None:
        return nearest
    return _Analysis(values | {"other": 1} if text != text.translate(_RARE_LETTERS) else values, "")


def _with_detail(part: str) -> _Analysis:
    """A letter whose finer diacritics set `other` and are not unknown."""
    values, rest = _nearest(part)
    return _Analysis(values, "".join(mark for mark in rest if mark not in _FINE_DETAIL))


@cache
def _nearest(segment: str) -> _Analysis:
    """The longest stretch that panphon lists, changed by the marks around it."""
    text = unicodedata.normalize("NFD", segment).translate(_SPELLINGS)
    if len(text) > 1 and (tied := f"{text[0]}\u0361{text[1]}") in _table():
        text = tied + text[2:]
    spans = (text[i : i + size] for size in range(min(len(text), 8), 0, -1) for i in range(3))
    base = next((span for span in spans if span in _table()), "")
    values = dict.fromkeys(_PANPHON, 0) | _row(base) | {"stress": -1, "overlong": -1}
    rest = ""
    for mark in text.replace(base, "", 1):
        values |= (effect := _MARKS.get(mark) or _effect(mark))
        rest += "" if effect else mark
    return _Analysis(values | {"other": 1 if rest else -1}, rest)


@cache
def _effect(mark: str) -> dict[str, int]:
    """What a diacritic does to the bases that panphon lists it with."""
    changes: dict[str, int] = {}
    for base in "tdnlsaiu":
        if base + mark in _table():
            changes = dict(_row(base + mark).items() - _row(base).items()) | changes
    return changes


def _row(segment: str) -> dict[str, int]:
    signs = _table().get(segment, "")[::2]
    return {name: "-0+".index(sign) - 1 for name, sign in zip(_PANPHON, signs, strict=False)}


@cache
def _table() -> dict[str, str]:
    # Importing panphon takes 0.6 s and fails under a locale that is not UTF-8.
    package = find_spec("panphon")
    assert package and package.origin
    text = (Path(package.origin).parent / "data" / "ipa_all.csv").read_text(encoding="utf-8")
    header, *rows = (line.partition(",") for line in text.splitlines())
    assert tuple(header[2].split(",")) == _PANPHON
    return {unicodedata.normalize("NFD", segment): values for segment, _, values in rows}
