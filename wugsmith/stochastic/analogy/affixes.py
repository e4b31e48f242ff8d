"""What the stems and affixes of four words say about whether they are an analogy.

The four are read as two pairs, each a word and a form of it: A:B and C:D, or else A:C and B:D.
"""

import math
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel, LCSseq, Postfix, Prefix

from wugsmith.data.children.nouns import Affixation
from wugsmith.stochastic.inflection.sounds import PLAIN_VOWELS

Quadruple = tuple[str, str, str, str]

_NO_CONSONANTS = PLAIN_VOWELS | set("yьъ")
_DEVOICED = str.maketrans("bdgɡvzʒбдгвзж", "ptkkfsʃпткфсш")
_DOUBLED = re.compile(r"(.)\1")  # The second p of stopped is no part of its affix.
_LONG = 2  # Letters. A growth or a shared edge counts for little more once it is this long.


class _Pair(NamedTuple):
    affixes: Affixation
    lost: str  # The letters of the first word that the second lacks, wherever they stand.
    gained: str
    kept: float  # The share of the shorter word's letters that the longer one has.
    likeness: float


@lru_cache(maxsize=50_000)
def _pair(word: str, form: str) -> _Pair:
    edits = Indel.editops(word, form)
    return _Pair(
        affixes=Affixation.between(word, form),
        lost="".join(word[edit.src_pos] for edit in edits if edit.tag == "delete"),
        gained="".join(form[edit.dest_pos] for edit in edits if edit.tag == "insert"),
        kept=LCSseq.similarity(word, form) / max(1, min(len(word), len(form))),
        likeness=Indel.normalized_similarity(word, form),
    )


def _paired(words: Quadruple) -> Quadruple:
    """The words in an order in which A:B and C:D are the pairs that share a stem."""
    a, b, c, d = words
    as_given = _stem_share(a, b) + _stem_share(c, d)
    swapped = _stem_share(a, c) + _stem_share(b, d)
    return words if as_given >= swapped else (a, c, b, d)


def _stem_share(word: str, other: str) -> float:
    pair = _pair(word, other)
    return pair.kept + pair.likeness


def is_near_miss(words: Quadruple) -> bool:
    """Two words with the same affix, or with none, get affixes that cannot be allomorphs.

    >>> is_near_miss(("walk", "walked", "jump", "jumps"))
    True
    >>> is_near_miss(("ev", "evde", "kitap", "kitapta"))
    False
    """
    a, b, c, d = (_DOUBLED.sub(r"\1", word) for word in _paired(words))
    return _diverge(a, b, c, d) or _diverge(b, a, d, c)


def _diverge(a: str, b: str, c: str, d: str) -> bool:
    first, second = _pair(a, b).affixes, _pair(c, d).affixes
    dropped = _consonants(first.old_start, first.old_end)
    if dropped != _consonants(second.old_start, second.old_end):
        return False  # Words of two classes may well inflect in two ways.
    added = _consonants(first.new_start, first.new_end)
    others = _consonants(second.new_start, second.new_end)
    if added and others:
        return added.isdisjoint(others)
    # One form is a bare stem and the other is not, as in walks:walk::jumps:jumped.
    is_bare = not (first.new_start + first.new_end and second.new_start + second.new_end)
    is_same = (first.old_start, first.old_end) == (second.old_start, second.old_end)
    return bool(dropped) and is_same and is_bare and added != others


def _consonants(prefix: str, suffix: str) -> set[tuple[str, str]]:
    """What allomorphs share: harmony changes their vowels, and assimilation their voicing."""
    return {
        (edge, letter)
        for edge, affix in (("prefix", prefix), ("suffix", suffix))
        for letter in affix.lower().translate(_DEVOICED)
        if letter not in _NO_CONSONANTS and not unicodedata.combining(letter)
    }


def affix_cues(quadruples: Sequence[Quadruple]) -> np.ndarray:
    """Shape (cue, analogy). Each cue lies between -1 and 1."""
    return np.array([_cues(*_paired(words)) for words in quadruples]).T


def _cues(a: str, b: str, c: str, d: str) -> list[float]:
    first, second = _pair(a, b), _pair(c, d)
    one, other = first.affixes, second.affixes
    alike = [_overlap(first.gained, second.gained), _overlap(first.lost, second.lost)]
    opposite = [_overlap(first.gained, second.lost), _overlap(first.lost, second.gained)]
    cues = [
        *sorted([first.kept, second.kept]),
        *sorted([first.likeness, second.likeness]),
        *sorted(alike),
        *sorted(opposite),
        float((a == b) != (c == d)),
        float(one.old_end == other.old_end) + float(one.new_end == other.new_end) - 1,
        float(one.old_start == other.old_start) + float(one.new_start == other.new_start) - 1,
        math.tanh(Indel.distance(sorted(a + d), sorted(b + c)) / (2 * _LONG)),
        # Whether the pairs grow or shrink together: as wholes, at the start, and at the end.
        _agreement(len(b) - len(a), len(d) - len(c)),
        _agreement(
            len(one.new_start) - len(one.old_start), len(other.new_start) - len(other.old_start)
        ),
        _agreement(len(one.new_end) - len(one.old_end), len(other.new_end) - len(other.old_end)),
    ]
    for edge in (Prefix, Postfix):  # A shares its affix with C, and B with D; never crosswise.
        shared = [math.tanh(edge.similarity(*two) / _LONG) for two in ((a, c), (b, d))]
        crosswise = [math.tanh(edge.similarity(*two) / _LONG) for two in ((a, d), (b, c))]
        cues.append((sum(shared) - sum(crosswise)) / 2)
    return cues


def _overlap(letters: str, others: str) -> float:
    return Indel.normalized_similarity(letters, others)


def _agreement(growth: int, other: int) -> float:
    return math.tanh(growth / _LONG) * math.tanh(other / _LONG)
