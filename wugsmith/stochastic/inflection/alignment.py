"""Which letters of a lemma reappear in its form.

A *copy* pairs a letter of the lemma with the same letter of the form, and an alignment is a *chain*
of copies from left to right. A *gap* is the letters of either word that lie between two copies, or
between a copy and an edge. The best chain has long runs of copies, and prefers consonants to
vowels.

A citation ending, such as Turkish `-mek`, is never copied: where it matches part of a suffix, that
is chance. The settings were chosen on the development sets of the tasks in `docs/results.md`.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wugsmith.kernels import Records, inline, kernel, leaf
from wugsmith.stochastic.inflection.ragged import Ragged, code_points, longest, row, strings
from wugsmith.stochastic.inflection.sounds import is_accent

_CONSONANT_GAIN, _VOWEL_GAIN = 2.0, 1.0  # Of a copy.
_INNER_GAP_COST, _EDGE_GAP_COST = 1.7, 0.3
# These two only break ties: for shorter gaps inside the word, and then for an earlier start.
_COST_PER_INNER_LETTER, _COST_PER_EARLY_LETTER = 0.01, 0.0001

_LONGEST_ENDING = 4
_SHARE_WITH_ENDING = 0.2  # So many of a part of speech's lemmas must have a citation ending,
_SHARE_DROPPING, _FEWEST_DROPPING = 0.25, 3  # and so many of their forms must drop it.

# What is known at a *pair* (i, j): letter i of the lemma and letter j of the form, counted from 1.
_PAIR = np.dtype(
    [
        ("score", np.float64),  # Of the best chain whose last copy is this pair.
        ("previous", np.int64),  # The copy before it in that chain.
        ("best_score", np.float64),  # Of the best chain that ends here or earlier.
        ("best_end", np.int64),  # The last copy of that chain.
    ]
)
_NO_COPY = 0  # Other copies are numbered i * width + j, where the table of pairs has that width.

Gaps = tuple[tuple[str, str], ...]  # What is deleted and what is inserted, in each gap of a word.


class Alignment(NamedTuple):
    """Masks over the letters of all lemmas and of all forms. The nth copies correspond."""

    lemmas: Ragged
    forms: Ragged


def align(
    lemmas: Sequence[str], forms: Sequence[str], parts_of_speech: Sequence[str] | None, vowels: str
) -> Alignment:
    """Align each lemma with its form. Each part of speech may have its own citation endings.

    Without parts of speech none has, and no pair's alignment depends on the other pairs.
    """
    lemma_codes, form_codes = code_points(lemmas), code_points(forms)
    weak = [ord(c) for c in set("".join(lemmas)) if c in vowels or is_accent(c)]
    is_weak = np.isin(lemma_codes.values, weak)
    gains = Ragged(np.where(is_weak, _VOWEL_GAIN, _CONSONANT_GAIN), lemma_codes.starts)
    copied = Alignment(
        lemmas=Ragged(np.zeros_like(lemma_codes.values), lemma_codes.starts),
        forms=Ragged(np.zeros_like(form_codes.values), form_codes.starts),
    )
    pairs = np.zeros((longest(lemma_codes) + 1, longest(form_codes) + 1), _PAIR)
    pairs["score"] = pairs["best_score"] = -np.inf  # Row 0 and column 0 stay so.

    lengths = np.diff(lemma_codes.starts)
    _align_all(lemma_codes, form_codes, gains, lengths, pairs, copied)
    if parts_of_speech is None:
        return copied
    endings = _citation_endings(lemmas, parts_of_speech, _dropped(copied.lemmas))
    if endings.any():
        _align_all(lemma_codes, form_codes, gains, lengths - endings, pairs, copied)
    return copied


def gaps_between_copies(
    lemmas: Sequence[str], forms: Sequence[str], parts_of_speech: Sequence[str] | None, vowels: str
) -> list[Gaps]:
    """What each word deletes and inserts before each of its copies, and after the last one.

    >>> gaps_between_copies(["sing"], ["gesung"], ["V"], "eiu")
    [(('', 'ge'), ('i', 'u'), ('', ''), ('', ''))]
    """
    words = code_points(lemmas), code_points(forms)
    copied = align(lemmas, forms, parts_of_speech, vowels)
    # Copied letters become tabs, which no word holds. Many words then look the same.
    deleted, inserted = (
        strings(Ragged(np.where(mask.values, ord("\t"), letters.values), mask.starts))
        for letters, mask in zip(words, copied, strict=True)
    )
    pairs = list(zip(deleted, inserted, strict=True))
    gaps = {
        (old, new): tuple(zip(old.split("\t"), new.split("\t"), strict=True))
        for old, new in set(pairs)
    }
    return [gaps[pair] for pair in pairs]


def _citation_endings(
    lemmas: Sequence[str], parts_of_speech: Sequence[str], dropped: np.ndarray
) -> np.ndarray:
    """The length of each lemma's ending: one that many lemmas have, and many forms drop."""
    n_rows = Counter(parts_of_speech)
    n_dropping = Counter(
        (part, lemma[-size:])
        for lemma, part, size in zip(lemmas, parts_of_speech, dropped.tolist(), strict=True)
        if 0 < size <= _LONGEST_ENDING
    )
    lengths = np.zeros(len(lemmas), np.int64)
    for size in range(1, _LONGEST_ENDING + 1):
        endings = list(zip(parts_of_speech, [lemma[-size:] for lemma in lemmas], strict=True))
        found = {
            (part, ending)
            for (part, ending), count in Counter(endings).items()
            if count >= _SHARE_WITH_ENDING * n_rows[part]
            and n_dropping[part, ending] >= max(_FEWEST_DROPPING, _SHARE_DROPPING * count)
        }
        lengths[[ending in found for ending in endings]] = size
    leaves_a_stem = lengths < np.fromiter(map(len, lemmas), int)
    return np.where(leaves_a_stem, lengths, 0)


@kernel
def _dropped(copied: Ragged) -> np.ndarray:
    """How many letters of each lemma follow the last run of copies that is longer than one."""
    dropped = np.zeros(len(copied.starts) - 1, np.int64)
    for word in range(len(dropped)):
        mask = row(copied, word)
        end = len(mask)
        while end > 1 and not (mask[end - 1] and mask[end - 2]):
            end -= 1
        dropped[word] = len(mask) - end
    return dropped


@leaf
def _align_all(
    lemmas: Ragged,
    forms: Ragged,
    gains: Ragged,
    stem_lengths: np.ndarray,
    pairs: Records,
    copied: Alignment,
) -> None:
    """Fill `copied`. Only the first `stem_lengths[word]` letters of a lemma may be copied."""
    for word in range(len(stem_lengths)):
        lemma, form = row(lemmas, word), row(forms, word)
        copy = _best_chain(lemma, form, row(gains, word), stem_lengths[word], pairs)
        in_lemma, in_form = row(copied.lemmas, word), row(copied.forms, word)
        in_lemma[:] = 0
        in_form[:] = 0
        while copy != _NO_COPY:
            i, j = divmod(copy, pairs.shape[1])
            in_lemma[i - 1] = in_form[j - 1] = 1
            copy = pairs[i, j].previous


@inline
def _best_chain(
    lemma: np.ndarray, form: np.ndarray, gains: np.ndarray, stem_length: int, pairs: Records
) -> int:
    """Fill `pairs`, and return the last copy of the best chain."""
    width = pairs.shape[1]
    highest, last_copy = -2 * _EDGE_GAP_COST, _NO_COPY  # The chain without copies.
    for i in range(1, stem_length + 1):
        for j in range(1, len(form) + 1):
            here, diagonal = pairs[i, j], pairs[i - 1, j - 1]
            # A gap's letters are paid for as the difference between this at its two ends.
            distance_cost = _COST_PER_INNER_LETTER * (i + j)
            score = -np.inf
            if lemma[i - 1] == form[j - 1]:
                # This copy starts a chain, or follows a gap, or follows another copy directly.
                gap_before = i > 1 or j > 1
                score = -_EDGE_GAP_COST * gap_before - _COST_PER_EARLY_LETTER * (i + j)
                here.previous = _NO_COPY
                after_gap = diagonal.best_score - distance_cost - _INNER_GAP_COST
                if after_gap > score:
                    score, here.previous = after_gap, diagonal.best_end
                if diagonal.score >= score:
                    score, here.previous = diagonal.score, (i - 1) * width + j - 1
                score += gains[i - 1]

                gap_after = i < len(lemma) or j < len(form)
                if score - _EDGE_GAP_COST * gap_after > highest:
                    highest, last_copy = score - _EDGE_GAP_COST * gap_after, i * width + j
            here.score = score
            here.best_score, here.best_end = score + distance_cost, i * width + j
            for earlier in (pairs[i - 1, j], pairs[i, j - 1]):
                if earlier.best_score > here.best_score:
                    here.best_score, here.best_end = earlier.best_score, earlier.best_end
    return last_copy


@kernel
def stem_spans(copied: Ragged) -> np.ndarray:
    """The start and end of each word's stem, from its first copied letter to its last.

    A word with no copied letter is all stem.
    """
    spans = np.zeros((len(copied.starts) - 1, 2), np.int64)
    for word in range(len(spans)):
        mask = row(copied, word)
        start, end = 0, len(mask)
        while start < end and not mask[start]:
            start += 1
        while start < end and not mask[end - 1]:
            end -= 1
        spans[word, 0] = start if start < end else 0
        spans[word, 1] = end
    return spans
