"""An n-gram model of the letters of a language's words, smoothed as by Witten and Bell."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wugsmith.hashing import KEY, VALUE, copy_rows, find, mix, new_table, seed_for
from wugsmith.kernels import leaf
from wugsmith.stochastic.inflection.edit.alphabet import letter_at
from wugsmith.stochastic.inflection.ragged import Ragged, code_points, row

ORDER = 5  # A letter and the four before it. The edges of the word count as letters.
_BACKING_OFF = 2.0  # What a shorter context counts for, per letter that has followed the longer.
_ANY_LETTER = 0.02  # The probability of a letter before anything is counted.
_TYPES_BITS = 24  # A context has one count: its tokens, and then its types in so many bits.
_TYPES_MASK = (1 << _TYPES_BITS) - 1
_CONTEXT = -1  # Follows a context in its key, in the place of a letter.
_WORDS_PER_CALL = 500  # Between two calls, the table can grow.


class Judgements(NamedTuple):
    """Of some words, each beside its lemma. An n-gram is *added* if the lemma lacks it."""

    log_probabilities: np.ndarray
    n_added: np.ndarray  # (word, n): how many added n-grams it has
    n_unattested: np.ndarray  # (word, n): how many of those no training word has


class LetterModel:
    def __init__(self, words: Sequence[str]) -> None:
        # A letter brings at most one n-gram and one context of each size. Most bring far fewer.
        n_keys, self._table = 0, new_table(0)
        for first in range(0, len(words), _WORDS_PER_CALL):
            batch = code_points(words[first : first + _WORDS_PER_CALL])
            most_keys = n_keys + 2 * ORDER * (len(batch.values) + len(batch.starts))
            if 4 * most_keys > 3 * len(self._table):
                smaller, self._table = self._table, new_table(2 * most_keys)
                copy_rows(smaller, self._table)
            n_keys += _count(batch, self._table)

    def judge(self, words: Sequence[str], lemmas: Sequence[str]) -> Judgements:
        judgements = Judgements(
            log_probabilities=np.zeros(len(words)),
            n_added=np.zeros((len(words), ORDER + 1)),
            n_unattested=np.zeros((len(words), ORDER + 1)),
        )
        _judge(code_points(words), code_points(lemmas), self._table, judgements)
        return judgements


@leaf
def _count(words: Ragged, table: np.ndarray) -> int:
    """Count the n-grams and their contexts. Return how many of them the table did not have."""
    n_new = 0
    for number in range(len(words.starts) - 1):
        word = row(words, number)
        for position in range(len(word) + 1):
            before = seed_for(0)
            for size in range(1, ORDER + 1):
                key = mix(before, letter_at(word, position))
                gram = find(table, key)
                is_new = table[gram, VALUE] == 0
                table[gram, KEY] = key
                table[gram, VALUE] += 1
                key = mix(before, _CONTEXT)
                context = find(table, key)
                n_new += is_new + (table[context, VALUE] == 0)
                table[context, KEY] = key
                table[context, VALUE] += (1 << _TYPES_BITS) + is_new
                before = mix(before, letter_at(word, position - size))
    return n_new


@leaf
def _judge(words: Ragged, lemmas: Ragged, table: np.ndarray, judgements: Judgements) -> None:
    for number in range(len(words.starts) - 1):
        word, lemma = row(words, number), row(lemmas, number)
        for position in range(len(word) + 1):
            n_shared = 0  # The longest n-gram that ends here and that the lemma has too.
            for other in range(len(lemma) + 1):
                n = 0
                while n < ORDER and letter_at(word, position - n) == letter_at(lemma, other - n):
                    n += 1
                n_shared = max(n_shared, n)

            probability = _ANY_LETTER
            before = seed_for(0)
            for size in range(1, ORDER + 1):
                count = table[find(table, mix(before, letter_at(word, position))), VALUE]
                context = table[find(table, mix(before, _CONTEXT)), VALUE]
                if context:
                    backing_off = _BACKING_OFF * (context & _TYPES_MASK)
                    total = (context >> _TYPES_BITS) + backing_off
                    probability = (count + backing_off * probability) / total
                if size > n_shared:
                    judgements.n_added[number, size] += 1
                    judgements.n_unattested[number, size] += count == 0
                before = mix(before, letter_at(word, position - size))
            judgements.log_probabilities[number] += np.log(probability)
