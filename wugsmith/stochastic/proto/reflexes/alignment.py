"""Multiple alignment: the words of a cognate set, one above the other, in columns.

An alignment's score is summed over all pairs of its words. The score of two segments is learned:
it is the log of how much more often they share a column than chance would have it.
"""

from typing import NamedTuple

import numpy as np

from wugsmith.kernels import kernel
from wugsmith.stochastic.proto.reflexes.symbols import ABSENT, GAP

# These were chosen on sets held out from the training files of SIGTYP 2022.
_ROUNDS = 2  # Of aligning and counting.
_PRIOR_COUNT = 10.0  # What phonetic likeness counts for, in observations of a segment.
_PRIOR_GAPS = 0.08  # The share of a segment's partners that is expected to be a gap.
_PRIOR_SAME = 0.3  # Of the rest, the share that is the segment itself, beyond its likeness,
_PRIOR_ANY = 0.05  # and the share that is any segment at all.
_GAP_BONUS = 0.7  # Added to a gap's final score, which keeps unrelated affixes apart.

_TIE = 1e-9  # So that rounding does not decide between alignments that are equally good.
_MATCH, _SKIP_COLUMN, _NEW_COLUMN = range(3)


class Alignments(NamedTuple):
    """Set s has the columns from `starts[s]` up to `starts[s + 1]`."""

    columns: np.ndarray  # (columns of all sets, languages): a segment, GAP or ABSENT
    starts: np.ndarray


def learn_scores(sets: np.ndarray, likeness: np.ndarray) -> np.ndarray:
    """The score of each pair of symbols, for sets as `Symbols.code_sets` gives them."""
    frequency = np.bincount(sets.ravel(), minlength=len(likeness)) + 1.0
    frequency[GAP] = 0
    frequency /= frequency.sum()
    expected = likeness * np.sqrt(frequency)
    expected[GAP] = frequency
    expected /= expected.sum(1, keepdims=True)
    expected = (1 - _PRIOR_SAME) * expected + _PRIOR_SAME * np.eye(len(likeness))
    expected = (1 - _PRIOR_GAPS) * ((1 - _PRIOR_ANY) * expected + _PRIOR_ANY * frequency)
    expected[:, GAP] = _PRIOR_GAPS
    frequency[GAP] = 1  # So that a gap's score is the log of its probability.

    def scores(counts: np.ndarray) -> np.ndarray:
        counts = counts + _PRIOR_COUNT * expected
        logs = np.log(counts / counts.sum(1, keepdims=True) / frequency)
        logs[GAP] = logs[:, GAP]
        logs[GAP, GAP] = 0
        return (logs + logs.T) / 2

    counts = np.zeros(likeness.shape)
    for _ in range(_ROUNDS):
        counts = _count_pairs(align(sets, scores(counts)).columns, len(likeness))
    is_gap = np.arange(len(likeness)) == GAP
    return scores(counts) + _GAP_BONUS * (is_gap[:, None] != is_gap)


def align(sets: np.ndarray, scores: np.ndarray) -> Alignments:
    """Align each of the sets that `Symbols.code_sets` gives."""
    aligned = [_align_set(words, scores) for words in sets]
    return Alignments(columns=np.concatenate(aligned), starts=np.cumsum([0, *map(len, aligned)]))


@kernel
def _count_pairs(columns: np.ndarray, symbols: int) -> np.ndarray:
    """Each segment is one observation, shared among its partners in the column."""
    counts = np.zeros((symbols, symbols))
    for column in columns:
        present = column[column != ABSENT]
        for i in range(len(present)):
            for j in range(len(present)):
                if i != j:
                    counts[present[i], present[j]] += 1 / (len(present) - 1)
    return counts


@kernel
def _align_set(words: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Add the words one at a time, and then take each out and add it again."""
    columns = np.full((0, len(words)), ABSENT, np.int32)
    placed = np.zeros(len(words), np.bool_)
    for _ in range(2):
        for language in range(len(words)):
            length = np.count_nonzero(words[language])
            if length:
                placed[language] = False
                columns = _add_word(columns, placed, language, words[language, :length], scores)
                placed[language] = True
    return columns


@kernel
def _add_word(
    columns: np.ndarray, placed: np.ndarray, language: int, word: np.ndarray, scores: np.ndarray
) -> np.ndarray:
    """The alignment of the `placed` languages with one more word, by Needleman and Wunsch."""
    others = np.flatnonzero(placed)
    best = np.full((len(columns) + 1, len(word) + 1), -np.inf)
    moves = np.zeros(best.shape, np.int8)
    best[0, 0] = 0
    for i in range(len(columns) + 1):
        skipping = _column_score(columns[i - 1], others, scores[GAP]) if i else 0.0
        for j in range(len(word) + 1):
            if i:
                best[i, j], moves[i, j] = best[i - 1, j] + skipping, _SKIP_COLUMN
            if j:
                score = best[i, j - 1] + len(others) * scores[word[j - 1], GAP]
                if score > best[i, j]:
                    best[i, j], moves[i, j] = score, _NEW_COLUMN
            if i and j:
                matching = _column_score(columns[i - 1], others, scores[word[j - 1]])
                if best[i - 1, j - 1] + matching > best[i, j] + _TIE:
                    best[i, j], moves[i, j] = best[i - 1, j - 1] + matching, _MATCH

    result = np.full((len(columns) + len(word), len(placed)), ABSENT, np.int32)
    i, j, first = len(columns), len(word), len(result)
    while i or j:
        move, column = moves[i, j], result[first - 1]
        column[language] = GAP if move == _SKIP_COLUMN else word[j - 1]
        is_filled = move != _SKIP_COLUMN
        for other in others:
            column[other] = GAP if move == _NEW_COLUMN else columns[i - 1, other]
            is_filled |= column[other] != GAP
        first -= is_filled  # A column of gaps is overwritten by the next.
        i -= move != _NEW_COLUMN
        j -= move != _SKIP_COLUMN
    return result[first:]


@kernel
def _column_score(column: np.ndarray, languages: np.ndarray, scores: np.ndarray) -> float:
    total = 0.0
    for language in languages:
        total += scores[column[language]]
    return total
