"""A beam search for protoforms that would explain all the reflexes at once.

A protoform grows from the left, under a trigram model. For each daughter's word, a hypothesis
keeps the probability of having produced each prefix, summed over alignments.
"""

from typing import NamedTuple

import numpy as np

from wugsmith.kernels import inner, kernel, leaf
from wugsmith.stochastic.proto.channel import CHUNK
from wugsmith.stochastic.proto.coding import EDGE, CodedSet

# Related daughters repeat one another's evidence, so that of n words counts as that of n ** 0.6.
_DISTRUST = 0.4
_ENDING = 0.5  # In looking ahead, the chance that a protoform ends once its reflex has.
_TINY = 1e-150  # Far enough from underflow that two such numbers can be multiplied.
_UNIGRAMS = 0  # The row of counts without a context.


class Trigrams(NamedTuple):
    """`counts` has the row of unigrams, then one after each segment, then one after each pair."""

    counts: np.ndarray  # (contexts, next segment)
    pairs: np.ndarray  # (segments, segments): the row of a pair, or 0 if it is not attested


def trigram_rows(protoforms: list[np.ndarray], size: int) -> Trigrams:
    """Empty counts for these protoforms, whose segments are below `size`."""
    pairs = np.zeros((size, size), np.int64)
    for word in protoforms:
        padded = np.array([EDGE, EDGE, *word])
        pairs[padded[:-1], padded[1:]] = 1
    pairs[pairs > 0] = 1 + size + np.arange(pairs.sum())
    return Trigrams(counts=np.zeros((pairs.max() + 1, size), np.float32), pairs=pairs)


@leaf
def count_trigrams(trigrams: Trigrams, word: np.ndarray, times: int) -> None:
    counts, pairs = trigrams
    before = last = EDGE
    for i in range(len(word) + 1):
        segment = word[i] if i < len(word) else EDGE
        for row in (_UNIGRAMS, 1 + last, pairs[before, last]):
            counts[row, segment] += times
        before, last = last, segment


@leaf
def next_segments(trigrams: Trigrams, before: int, last: int, out: np.ndarray) -> None:
    """The probability of each column after two others, with Witten-Bell smoothing."""
    counts, pairs = trigrams
    size = len(pairs)
    out[:] = 1 / len(out)
    pair = pairs[before, last] if max(before, last) < size else 0
    for row in (_UNIGRAMS, 1 + last if last < size else -1, pair if pair else -1):
        if row >= 0:
            total, types = 0.0, 1.0
            for segment in range(size):
                total += counts[row, segment]
                types += 2 * (counts[row, segment] > 0)
            for segment in range(len(out)):
                seen = counts[row, segment] if segment < size else 0.0
                out[segment] = (seen + types * out[segment]) / (total + types)


@kernel
def propose(
    table: np.ndarray, coded: CodedSet, trigrams: Trigrams, width: int
) -> tuple[np.ndarray, np.ndarray]:
    """Protoforms as rows of columns, padded with EDGE, and their scores. The best `width` count."""
    words, columns = len(coded.languages), table.shape[2]
    edges = coded.starts + np.arange(words + 1)
    ahead = _look_ahead(table, edges, trigrams.counts[_UNIGRAMS])
    trust = words**-_DISTRUST
    # Generous: twice the longest reflex, and a few segments more for very short ones.
    longest = 2 * np.max(edges[1:] - edges[:-1]) + 4

    # Hypothesis h of a given length has the number `length * width + h`.
    parents, lasts = np.zeros((2, (longest + 2) * width), np.int64)
    priors, live = np.zeros(len(parents)), 1
    forward, older = np.zeros((2, width, len(table)))
    for word in range(words):
        forward[0, edges[word]] = 1
    finals, ended = np.full(width, -np.inf), np.zeros(width, np.int64)
    following, evidence, scratch = (
        np.zeros((width, columns)),
        np.zeros(columns),
        np.zeros((2, columns)),
    )
    for length in range(longest + 1):
        scores, chosen = np.full(width, -np.inf), np.zeros(width, np.int64)
        for h in range(live):
            at = length * width + h
            next_segments(trigrams, lasts[parents[at]], lasts[at], following[h])
            _weigh(forward[h], ahead, edges, scratch, evidence)
            for column in range(columns):
                score = priors[at] + trust * evidence[column]
                if score > max(finals[-1], scores[-1] if column else -np.inf):
                    score += np.log(following[h, column])
                    if column != EDGE and score > finals[-1]:
                        _insert(scores, chosen, score, h * columns + column)
                    elif column == EDGE and length:
                        _insert(finals, ended, score, at)
        forward, older, live = older, forward, 0
        while live < width and scores[live] > finals[-1]:
            h, column = divmod(int(chosen[live]), columns)
            at = (length + 1) * width + live
            parents[at], lasts[at] = length * width + h, column
            priors[at] = priors[parents[at]] + np.log(following[h, column])
            _advance(older[h], table, column, forward[live])
            live += 1

    found = np.zeros((width, longest + 1), np.int64)
    for row in range(width):
        at = ended[row]
        while at:
            found[row, at // width - 1], at = lasts[at], parents[at]
    return found, finals


@kernel
def _look_ahead(table: np.ndarray, edges: np.ndarray, unigrams: np.ndarray) -> np.ndarray:
    """P(the rest of a word | the next ancestor), if those after it are drawn at random."""
    ahead, rest = np.zeros((len(table), table.shape[2])), np.zeros(len(table) + CHUNK)
    total = 0.0
    for count in unigrams:
        total += count + 1
    for word in range(len(edges) - 1):
        last = edges[word + 1] - 1
        ahead[last, EDGE] = 1
        for row in range(last, edges[word] - 1, -1):
            rest[row], silent = _ENDING * (row == last), 0.0
            for column in range(1, len(unigrams)):
                share = (unigrams[column] + 1) / total
                silent += share * table[row, 0, column]
                for size in range(1, CHUNK + 1):
                    rest[row] += share * table[row, size, column] * rest[row + size]
            rest[row] /= 1 - silent
            for size in range(CHUNK + 1):
                for column in range(1, table.shape[2]):
                    ahead[row, column] += table[row, size, column] * rest[row + size]
    return ahead


@inner
def _weigh(
    forward: np.ndarray, ahead: np.ndarray, edges: np.ndarray, scratch: np.ndarray, out: np.ndarray
) -> None:
    """The log probability of all words, for each next ancestor."""
    total, product = scratch[0], scratch[1]
    out[:], product[:] = 0, 1
    for word in range(len(edges) - 1):
        total[:] = _TINY
        for row in range(edges[word], edges[word + 1]):
            for column in range(len(out)):
                total[column] += forward[row] * ahead[row, column]
        # Logarithms are slow, so they are taken only when a product nears underflow.
        for column in range(len(out)):
            product[column] *= total[column]
            if product[column] < _TINY or word == len(edges) - 2:
                out[column] += np.log(product[column])
                product[column] = 1


@inner
def _advance(forward: np.ndarray, table: np.ndarray, column: int, out: np.ndarray) -> None:
    out[:] = 0
    for row in range(len(table)):
        for size in range(min(CHUNK + 1, len(table) - row)):
            out[row + size] += forward[row] * table[row, size, column]


@inner
def _insert(scores: np.ndarray, items: np.ndarray, score: float, item: int) -> None:
    """Add to a list of fixed length that is kept best first."""
    at = len(scores) - 1
    if score > scores[at]:
        while at and scores[at - 1] < score:
            scores[at], items[at] = scores[at - 1], items[at - 1]
            at -= 1
        scores[at], items[at] = score, item
