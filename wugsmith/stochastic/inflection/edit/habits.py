"""What the forms of a bundle usually look like.

These attributes let the experts treat bundles alike that share an affix, whatever their tags. And
from the left, they tell what kind of suffix is to come while the stem is still being written.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from wugsmith.hashing import key_of
from wugsmith.stochastic.inflection.edit.patterns import Aligned
from wugsmith.stochastic.inflection.sounds import is_accent

_FEWEST_ROWS = 3  # With fewer, the habits would give each training row its own answer.
_MOST_ROWS = 50  # Bounds the time.
_SKELETON_LENGTH = 3


class Habits(NamedTuple):
    """Each is the key of the commonest value, or 0. An affix is all that is outside the copies."""

    prefix: int = 0
    suffix: int = 0
    suffix_letter: int = 0  # Its first.
    suffix_sound: int = 0  # Whether that is a vowel.
    suffix_skeleton: int = 0  # The same for its first few letters.
    is_lemma: int = 0


def habits_of(rows: Sequence[Aligned], vowels: str) -> Habits:
    """`rows` are those of one bundle."""
    if len(rows) < _FEWEST_ROWS:
        return Habits()
    rows = rows[:: 1 + len(rows) // _MOST_ROWS]

    def commonest(value_of: Callable[[Aligned], object]) -> int:
        [(value, _)] = Counter(map(value_of, rows)).most_common(1)
        return key_of(str(value))

    def suffix(row: Aligned) -> str:
        return row.form[row.form_mask.rfind("1") + 1 :]

    def skeleton(row: Aligned, length: int) -> tuple[bool, ...]:
        letters = suffix(row)[: 2 * length]  # Leaves room for accents.
        return tuple([letter in vowels for letter in letters if not is_accent(letter)][:length])

    return Habits(
        prefix=commonest(lambda row: row.form[: max(0, row.form_mask.find("1"))]),
        suffix=commonest(suffix),
        suffix_letter=commonest(lambda row: suffix(row)[:1]),
        suffix_sound=commonest(lambda row: skeleton(row, 1)),
        suffix_skeleton=commonest(lambda row: skeleton(row, _SKELETON_LENGTH)),
        is_lemma=commonest(lambda row: row.form == row.lemma),
    )
