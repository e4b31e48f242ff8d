"""Aligned sets as seen from one language, the target. The other languages are its sources.

A slot is a place that the target's word may fill: a column of the sources' alignment, or the
space before, between or after the columns. What the target has there is the slot's outcome.

    source  _ k _ a _ t _
    source  _ h _ a _ - _
    target  - k - o - t i
"""

from typing import NamedTuple

import numpy as np

from wugsmith.kernels import kernel
from wugsmith.stochastic.proto.reflexes.alignment import Alignments
from wugsmith.stochastic.proto.reflexes.symbols import ABSENT, GAP
from wugsmith.stochastic.proto.shapes import CLASSES, VOWEL

_HASH_BASE = 1_000_003  # A prime above any number of symbols.
_WORD_END = 1  # The cue of the last space. The cues of columns are even, and those of spaces odd.


class _Environments(NamedTuple):
    """What a source's word has around a slot. A sound change may depend on any one of them."""

    anywhere: int
    left: int
    right: int
    left_and_right: int
    class_left: int
    class_right: int
    classes: int
    two_left: int
    two_right: int
    vowel_left: int
    vowel_right: int
    first: int
    last: int
    word: int
    all_left: int
    all_right: int


ENVIRONMENTS = _Environments._fields
ANYWHERE = ENVIRONMENTS.index("anywhere")


class Slots(NamedTuple):
    """Set s has the slots from `starts[s]` up to `starts[s + 1]`. Every second is a column."""

    segments: np.ndarray  # (slots, languages): a segment, GAP, or ABSENT, as the target always is
    spans: np.ndarray  # (slots, 2): where the outcome starts and ends in the target's word
    starts: np.ndarray


class Cues(NamedTuple):
    """Slots, with what each source has in them and around them.

    A column's cue is its segment or gap. A space's is the segment before it, or the word's end.
    """

    segments: np.ndarray  # (slots, languages), as in `Slots`
    cues: np.ndarray  # (languages, slots)
    environments: np.ndarray  # (languages, slots, ENVIRONMENTS), hashed to 16 bits
    starts: np.ndarray  # As in `Slots`.


@kernel
def find_slots(alignments: Alignments, sets: np.ndarray, target: int) -> Slots:
    """The slots of the sets with these numbers."""
    columns = alignments.columns
    most = 2 * (alignments.starts[sets + 1] - alignments.starts[sets]).sum() + len(sets)
    segments = np.empty((most, columns.shape[1]), np.int32)
    spans = np.zeros((most, 2), np.int64)
    starts = np.zeros(len(sets) + 1, np.int64)
    slot = 0
    for row, number in enumerate(sets):
        space = np.minimum(columns[alignments.starts[number]], GAP)
        segments[slot] = space
        position = 0
        for column in columns[alignments.starts[number] : alignments.starts[number + 1]]:
            end = position + (column[target] > GAP)
            if (column > GAP).sum() > end - position:  # A source has a segment here.
                segments[slot + 1], segments[slot + 2] = column, space
                spans[slot + 1, 0], spans[slot + 1, 1] = position, end
                slot += 2
                spans[slot, 0] = end
            spans[slot, 1] = position = end
        slot += 1
        starts[row + 1] = slot
    segments[:, target] = ABSENT
    return Slots(segments=segments[:slot], spans=spans[:slot], starts=starts)


@kernel
def find_cues(slots: Slots, classes: np.ndarray) -> Cues:
    count, languages = slots.segments.shape
    cues = np.full((languages, count), ABSENT, np.int32)
    environments = np.zeros((languages, count, len(ENVIRONMENTS)), np.int16)
    for row in range(len(slots.starts) - 1):
        first, end = slots.starts[row], slots.starts[row + 1]
        for language in range(languages):
            aligned = slots.segments[first:end, language]
            if aligned[0] == ABSENT:
                continue
            word = aligned[aligned != GAP]
            passed = 0
            for place, segment in enumerate(aligned):
                before, after = word[:passed], word[passed + (segment != GAP) :]
                if place % 2:
                    cue = 2 * segment
                elif place == len(aligned) - 1:
                    cue = _WORD_END
                else:
                    cue = _WORD_END + 2 * (1 + _nth(before, -1))
                cues[language, first + place] = cue
                found = _environments(word, before, after, classes)
                for number, value in enumerate(found):
                    environments[language, first + place, number] = value ^ (value >> 16)
                passed += segment != GAP
    return Cues(segments=slots.segments, cues=cues, environments=environments, starts=slots.starts)


@kernel
def _environments(
    word: np.ndarray, before: np.ndarray, after: np.ndarray, classes: np.ndarray
) -> _Environments:
    left, right = _nth(before, -1), _nth(after, 0)
    all_left, all_right = _hash(before), _hash(after)
    return _Environments(
        anywhere=0,
        left=left,
        right=right,
        left_and_right=left * _HASH_BASE + right,
        class_left=classes[left],
        class_right=classes[right],
        classes=(classes[left] * CLASSES + classes[right]) * CLASSES + classes[_nth(after, 1)],
        two_left=left * _HASH_BASE + _nth(before, -2),
        two_right=right * _HASH_BASE + _nth(after, 1),
        vowel_left=_first_vowel(before[::-1], classes),
        vowel_right=_first_vowel(after, classes),
        first=_nth(word, 0),
        last=_nth(word, -1),
        word=all_left * _HASH_BASE + all_right,
        all_left=all_left,
        all_right=all_right,
    )


@kernel
def _nth(segments: np.ndarray, n: int) -> int:
    return segments[n] if -len(segments) <= n < len(segments) else GAP


@kernel
def _first_vowel(segments: np.ndarray, classes: np.ndarray) -> int:
    for segment in segments:
        if classes[segment] == VOWEL:
            return segment
    return GAP


@kernel
def _hash(segments: np.ndarray) -> int:
    key = 0
    for segment in segments:
        key = (key * _HASH_BASE + segment) & 0xFFFFFFFF
    return key
