"""Words as sequences of segments.

>>> segment("t͡ʃᵐbak*at;")
['t͡ʃ', 'ᵐb', 'a', 'k*', 'a', 't;']

Whether words come segmented is decided once, for a whole table, by `Segmentation.of`. One word
cannot show it: `ts` may be one segment or two, and a space may part segments or words.

>>> spaced = Segmentation.of(["p a ts a", "k u", "ts"])
>>> spaced.is_segmented, spaced.split("ts")
(True, ['ts'])
>>> Segmentation.of(["patsa", "will go"]).split("ts a")
['t', 's', ' ', 'a']

A model saves `to_state()`, and gets its segmentation back with `Segmentation.from_state`.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

import regex

# These follow a segment that they modify: diacritics, modifier letters, length, Korean
# tenseness and Estonian overlength. Stress marks stand alone.
_MODIFIER = r"[[\p{M}\p{Lm}˞*;:]--[ˈˌ]]"
_PRENASAL = "[ᵐᶬⁿᶯᶮᵑᶰ]"
_TIE = "[\u035c\u0361]"
_LETTER = r"[\p{L}--\p{Lm}]"
# A raised nasal goes with the next consonant, and is a release where there is none.
_ONSET = rf"{_PRENASAL}(?=[{_LETTER}--[aeiouyɑɐɒæɛɜəɘɤɨɪɯɔøœɵʉʊʌʏ]])"
# A tone is a run of tone letters or of raised or lowered digits. It may hold the mark of sandhi,
# and be broken or closed by a glottal mark.
_PITCH = "[˥-˩꜒-꜖⁰¹²³⁴-⁹₀-₉]"
_MARKED_TONE = rf"{_PITCH}(?:[⁻₋ˀʔ]?{_PITCH})*(?:ˀ(?!{_LETTER}))?"
# The same, or plain digits, for those who know that digits are no letters, as they are in SAMPA.
TONE = regex.compile(rf"{_MARKED_TONE}|[0-9](?:[ˀʔ]?[0-9])*(?:ˀ(?!{_LETTER}))?", regex.VERSION1)
_SEGMENT = regex.compile(
    rf"{_MARKED_TONE}|(?:{_ONSET}|{_TIE})?.(?:{_TIE}\p{{M}}*{_LETTER}|(?!{_ONSET}){_MODIFIER})*",
    regex.VERSION1 | regex.DOTALL,
)


def segment(word: str) -> list[str]:
    """Split a transcription into segments, dropping nothing.

    Text with spaces in it has been segmented already, and is split at the spaces only.

    Args:
        word: A transcription. Diacritics go with their letter, and a tone is one segment.

    Returns:
        The segments, in order.
    """
    pieces = word.split()
    return pieces if len(pieces) != 1 else _SEGMENT.findall(pieces[0])


# The share of the pieces between separators that must be single segments. In ARPAbet about half
# are; dots need more, since they also part syllables.
_SINGLE_SHARE = {" ": 1 / 3, ".": 3 / 4}
# Between spaces, pieces that are longer than this on average are words. ARPAbet has 1.9.
_MEAN_PIECE = 2.5
# An affricate or a diphthong alone has no separator in it even where words are segmented.
_LONGEST_UNTOLD = 2
_SAMPLE = 5_000


@dataclass(frozen=True)
class Segmentation:
    """How the words of one table show their segments.

    Attributes:
        separator: A space or a dot, or nothing if the words are not segmented.
    """

    separator: str = ""

    @classmethod
    def of(cls, words: Iterable[str]) -> "Segmentation":
        """Decide from all the words of a table. Their order and repeats make no difference."""
        distinct = sorted({" ".join(word.split()) for word in words})
        sample = distinct[:: 1 + len(distinct) // _SAMPLE]
        return next((cls(mark) for mark in _SINGLE_SHARE if _separates(mark, sample)), cls())

    @property
    def is_segmented(self) -> bool:
        return bool(self.separator)

    def split(self, word: str, raw: Callable[[str], list[str]] = segment) -> list[str]:
        """A word's segments. Segmented text is only cut at its separators.

        Other text is cut by `raw`, and a space between its words is a segment.
        """
        if self.is_segmented:
            return word.replace(self.separator, " ").split()
        return [sound for piece in word.split() for sound in (" ", *raw(piece))][1:]

    def join(self, segments: Iterable[str]) -> str:
        return self.separator.join(segments)

    def to_state(self) -> dict[str, str]:
        """Plain JSON, for a model's file."""
        return {"separator": self.separator}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "Segmentation":
        if state["separator"] not in ("", *_SINGLE_SHARE):
            raise ValueError("unknown separator")
        return cls(state["separator"])


def _separates(mark: str, words: list[str]) -> bool:
    """Whether most words hold the mark, and what stands between the marks is mostly segments."""
    marked = [word for word in words if mark in word.strip(mark)]
    if not marked:
        return False
    unmarked = (word for word in words if mark not in word and _length(word) > _LONGEST_UNTOLD)
    n_unmarked = len(list(islice(unmarked, len(marked))))  # A higher count would change nothing.
    if n_unmarked >= len(marked):
        return False
    pieces = Counter(piece for word in marked for piece in word.replace(mark, " ").split())
    lengths = {piece: _length(piece) for piece in pieces}
    single = sum(n for piece, n in pieces.items() if lengths[piece] == 1)
    segments = sum(n * lengths[piece] for piece, n in pieces.items())
    return (
        single >= _SINGLE_SHARE[mark] * pieces.total() and segments <= _MEAN_PIECE * pieces.total()
    )


def _length(text: str) -> int:
    if text.isascii() and text.isalpha():
        return len(text)
    return len(_SEGMENT.findall(TONE.sub("˥", text)))
