"""Which letters of a lemma reappear in its form.

An alignment favours long runs of copied letters, and consonants over vowels. A citation ending,
such as Turkish `-mek`, is never copied: where it matches part of a suffix, that is chance.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wugsmith.kernels import kernel
from wugsmith.stochastic.inflection.ragged import Ragged, code_points, row
from wugsmith.stochastic.inflection.sounds import is_accent

_CONSONANT, _VOWEL = 2.0, 1.0  # What a copy gains.
_INNER_GAP, _EDGE_GAP = 1.7, 0.3  # What a run of edits costs.
_SKEW = 0.01  # Of equal alignments, take the one with fewer edits inside, and then the earliest.
_LONGEST_ENDING = 4
_COMMON, _OFTEN_DROPPED = 0.2, 0.25


class Alignment(NamedTuple):
    """Masks over the letters of all lemmas and of all forms. The nth copies correspond."""

    lemmas: Ragged
    forms: Ragged


def align(
    lemmas: Sequence[str], forms: Sequence[str], classes: Sequence[str], vowels: str
) -> Alignment:
    """`classes` are parts of speech, each of which may have its own citation endings."""
    words = code_points(lemmas), code_points(forms)
    weak = [ord(c) for c in set("".join(lemmas)) if c in vowels or is_accent(c)]
    gains = np.where(np.isin(words[0].values, weak), _VOWEL, _CONSONANT)
    copied = Alignment(*(Ragged(np.zeros_like(w.values), w.starts) for w in words))
    lengths = np.diff(words[0].starts)
    _align(*words, gains, lengths, copied)
    endings = _citation_endings(lemmas, classes, _dropped(copied))
    if endings.any():
        _align(*words, gains, lengths - endings, copied)
    return copied


def _citation_endings(
    lemmas: Sequence[str], classes: Sequence[str], dropped: np.ndarray
) -> np.ndarray:
    """The length of each lemma's ending: one that many lemmas have, and many forms drop."""
    sizes = Counter(classes)
    drops = Counter(
        (part, lemma[-size:])
        for lemma, part, size in zip(lemmas, classes, dropped.tolist(), strict=True)
        if 0 < size <= _LONGEST_ENDING
    )
    lengths = np.zeros(len(lemmas), np.int64)
    for size in range(1, _LONGEST_ENDING + 1):
        ends = list(zip(classes, [lemma[-size:] for lemma in lemmas], strict=True))
        found = {
            end
            for end, count in Counter(ends).items()
            if count >= _COMMON * sizes[end[0]] and drops[end] >= max(3, _OFTEN_DROPPED * count)
        }
        lengths[[end in found for end in ends]] = size
    return np.where(lengths < np.fromiter(map(len, lemmas), int), lengths, 0)


@kernel
def _dropped(copied: Alignment) -> np.ndarray:
    """How many letters of each lemma follow the last run of copies that is longer than one."""
    dropped = np.zeros(len(copied.lemmas.starts) - 1, np.int64)
    for word in range(len(dropped)):
        mask = row(copied.lemmas, word)
        end = len(mask)
        while end > 1 and not (mask[end - 1] and mask[end - 2]):
            end -= 1
        dropped[word] = len(mask) - end
    return dropped


@kernel
def _align(
    lemmas: Ragged, forms: Ragged, gains: np.ndarray, stems: np.ndarray, copied: Alignment
) -> None:
    """Only the first `stems[word]` letters of a lemma may be copied."""
    size = max(np.diff(lemmas.starts).max(), np.diff(forms.starts).max()) + 1
    # The best chain of copies that ends at a pair of letters, and the best that ends by then.
    ending, best = np.zeros((2, size, size))
    before, where = np.zeros((2, size, size), np.int64)
    for word in range(len(stems)):
        lemma, form = row(lemmas, word), row(forms, word)
        ending[0, :] = ending[:, 0] = best[0, :] = best[:, 0] = -np.inf
        top, last = -2 * _EDGE_GAP, 0
        for i in range(1, stems[word] + 1):
            for j in range(1, len(form) + 1):
                score, skew = -np.inf, _SKEW * (i + j)
                if lemma[i - 1] == form[j - 1]:
                    score, before[i, j] = -_EDGE_GAP * (i + j > 2) - skew / 100, 0
                    if best[i - 1, j - 1] - skew - _INNER_GAP > score:
                        score = best[i - 1, j - 1] - skew - _INNER_GAP
                        before[i, j] = where[i - 1, j - 1]
                    if ending[i - 1, j - 1] >= score:
                        score, before[i, j] = ending[i - 1, j - 1], (i - 1) * size + j - 1
                    score += gains[lemmas.starts[word] + i - 1]
                    whole = score - _EDGE_GAP * (i + j < len(lemma) + len(form))
                    if whole > top:
                        top, last = whole, i * size + j
                ending[i, j], best[i, j], where[i, j] = score, score + skew, i * size + j
                for up, left in ((i - 1, j), (i, j - 1)):
                    if best[up, left] > best[i, j]:
                        best[i, j], where[i, j] = best[up, left], where[up, left]
        in_lemma, in_form = row(copied.lemmas, word), row(copied.forms, word)
        in_lemma[:], in_form[:] = 0, 0
        while last:
            i, j = divmod(last, size)
            in_lemma[i - 1], in_form[j - 1], last = 1, 1, before[i, j]


@kernel
def stem_spans(copied: Ragged) -> np.ndarray:
    """From each word's first copied letter to its last. A word with none is all stem."""
    spans = np.zeros((len(copied.starts) - 1, 2), np.int64)
    for word in range(len(spans)):
        mask = row(copied, word)
        start, end = 0, len(mask)
        while start < end and not mask[start]:
            start += 1
        while start < end and not mask[end - 1]:
            end -= 1
        spans[word, 0], spans[word, 1] = start if start < end else 0, end
    return spans
