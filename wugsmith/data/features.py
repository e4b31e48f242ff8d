"""Phonological features for any segment, from panphon's table (Mortensen et al. 2016).

Values are 1, -1, and 0 where a feature does not apply.

>>> features("g") == features("ɡ")
True
>>> features("k*")["cg"], features("t;")["overlong"]
(1, 1)

panphon itself drops the symbols that it does not know. Here a symbol with no features sets
`other`, so that the segment stays distinct from its base, and `unknown` names the symbol.
"""

import unicodedata
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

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


def features(segment: str) -> dict[str, int]:
    return dict(_analyse(segment)[0])


def feature_matrix(segments: Iterable[str]) -> np.ndarray:
    """Shape (segments, FEATURES)."""
    rows = [list(_analyse(segment)[0].values()) for segment in segments]
    return np.array(rows, dtype=np.int8).reshape(-1, len(FEATURES))


def unknown(segment: str) -> str:
    """The symbols of a segment that have no features."""
    return _analyse(segment)[1]


@cache
def _analyse(segment: str) -> tuple[dict[str, int], str]:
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
    return values | {"other": 1 if rest else -1}, rest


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
