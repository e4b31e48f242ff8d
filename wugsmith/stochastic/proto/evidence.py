"""What speaks for a candidate protoform: log probabilities under many views of the data.

Each view conditions a correspondence on one environment. None is right on its own: a tone may
depend on the word's first segment, and a stop on the vowel after it. Training weighs them.
"""

import numpy as np

from wugsmith.hashing import mix
from wugsmith.kernels import inline, kernel, leaf
from wugsmith.stochastic.proto.channel import align, chunk_key, emission, sound_key
from wugsmith.stochastic.proto.coding import EDGE, CodedSet
from wugsmith.stochastic.proto.counts import count, observe, smoothed

# P(chunk | ancestor, one of these), as a gain over P(chunk | ancestor).
ENVIRONMENTS = (
    *("left", "right", "first", "last", "left and right", "two right", "two left", "protoform"),
    *("chunk before", "all but last", "daughter before", "middle", "rest of protoform"),
)
# P(ancestor | chunk, one of these).
SURROUNDINGS = ("nothing", "left", "right", "last", "first", "daughter before", "word")
# P(segment of the protoform | one of these).
HISTORIES = ("nothing", "one", "two", "three", "all", "one and first", "one before last")

OF_REFLEX = (
    "reflex",  # Under the mean of all environments: how well the protoform explains the word.
    "reflex given nothing",
    *(f"reflex given {name}" for name in ENVIRONMENTS),
    *(f"ancestor given {name}" for name in SURROUNDINGS),
    *("lost", "split", "kept", "unattested"),
)
OF_PROTOFORM = (
    *(f"segment given {name}" for name in HISTORIES),
    *("length", "homophones", "attested", "attested twice", "votes", "best vote", "lost in all"),
)
_VIEWS, _BACKWARD, _TALLIES = len(ENVIRONMENTS), 2 + len(ENVIRONMENTS), len(OF_REFLEX) - 4
_LEXICON, _WITNESSES = len(HISTORIES), len(OF_PROTOFORM) - 3
_PRIOR = 3.0  # What a backoff counts for, in observations.


@inline
def _at(word: np.ndarray, i: int) -> int:
    return word[i] if 0 <= i < len(word) else EDGE


@inline
def _environments(protoform: np.ndarray, i: int, before: int, beside: int) -> tuple[int, ...]:
    """`before` is the chunk to the left, and `beside` this segment's in the previous daughter."""
    left, right, length = _at(protoform, i - 1), _at(protoform, i + 1), len(protoform)
    return (
        mix(11, left),
        mix(12, right),
        mix(13, protoform[0]),
        mix(14, protoform[-1]),
        mix(mix(15, left), right),
        mix(mix(16, right), _at(protoform, i + 2)),
        mix(mix(17, left), _at(protoform, i - 2)),
        mix(mix(18, i), chunk_key(protoform, 0, length)),
        mix(19, before),
        mix(mix(20, i), chunk_key(protoform, 0, length - 1)),
        mix(21, beside),
        mix(mix(22, i), chunk_key(protoform, 1, length - 1)),
        mix(23, chunk_key(protoform, i, length)),
    )


@inline
def _surroundings(coded: CodedSet, word: int, start: int, end: int, beside: int) -> tuple[int, ...]:
    first, last = coded.starts[word], coded.starts[word + 1]
    chunk = mix(mix(3, chunk_key(coded.symbols, start, end)), coded.languages[word])
    return (
        mix(chunk, -1),
        mix(mix(chunk, -2), coded.symbols[start - 1] if start > first else EDGE),
        mix(mix(chunk, -3), coded.symbols[end] if end < last else EDGE),
        mix(mix(chunk, -4), coded.symbols[last - 1]),
        mix(mix(chunk, -5), coded.symbols[first]),
        mix(mix(chunk, -6), beside),
        mix(mix(chunk, -7), chunk_key(coded.symbols, first, last)),
    )


@inline
def _histories(protoform: np.ndarray, i: int) -> tuple[int, ...]:
    one, two, three = _at(protoform, i - 1), _at(protoform, i - 2), _at(protoform, i - 3)
    return (
        mix(30, 0),
        mix(31, one),
        mix(mix(32, one), two),
        mix(mix(mix(33, one), two), three),
        mix(34, chunk_key(protoform, 0, i)),
        mix(mix(35, one), protoform[0] if i else EDGE),
        mix(36, two),
    )


@leaf
def count_views(
    counts: np.ndarray, coded: CodedSet, protoform: np.ndarray, cuts: np.ndarray, times: int
) -> None:
    for i, ancestor in enumerate(protoform):
        beside = 0
        for word, language in enumerate(coded.languages):
            start, end = cuts[word, i], cuts[word, i + 1]
            sound, chunk = sound_key(language, ancestor), chunk_key(coded.symbols, start, end)
            before = chunk_key(coded.symbols, cuts[word, i - 1], start) if i else 0
            for environment in _environments(protoform, i, before, beside):
                observe(counts, mix(environment, sound), chunk, times)
            for view in _surroundings(coded, word, start, end, beside):
                observe(counts, view, ancestor, times)
            beside = mix(chunk, language)
    for i in range(len(protoform) + 1):
        for history in _histories(protoform, i):
            observe(counts, history, _at(protoform, i), times)


@kernel
def describe(
    counts: np.ndarray, table: np.ndarray, coded: CodedSet, ancestors: np.ndarray, found: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each row of `found`: shapes (rows, OF_PROTOFORM) and (rows, words, OF_REFLEX)."""
    whole = np.zeros((len(found), _WITNESSES + 3))
    each = np.zeros((len(found), len(coded.languages), _TALLIES + 4))
    for row in range(len(found)):
        length = 0
        while length < found.shape[1] and found[row, length] != EDGE:
            length += 1
        columns, protoform = found[row, :length], np.zeros(length, np.int64)
        for i in range(length):
            protoform[i] = ancestors[columns[i]]
        cuts = align(table, coded, columns)
        _describe_protoform(counts, protoform, whole[row])
        _describe_reflexes(counts, table, coded, columns, protoform, cuts, each[row], whole[row])
    return whole, each


@leaf
def _describe_protoform(counts: np.ndarray, protoform: np.ndarray, measures: np.ndarray) -> None:
    for i in range(len(protoform) + 1):
        segment, chance, bigram = _at(protoform, i), 0.01, 0.0
        for view, history in enumerate(_histories(protoform, i)):
            # The first five grow, and each backs off to the one before.
            chance = smoothed(counts, history, segment, chance if view < 5 else bigram, _PRIOR)
            bigram = chance if view == 1 else bigram
            measures[view] += np.log(chance)
    homophones = count(counts, mix(_histories(protoform, len(protoform))[4], EDGE))
    measures[_LEXICON], measures[_LEXICON + 1] = len(protoform), np.log(1 + homophones)
    measures[_LEXICON + 2], measures[_LEXICON + 3] = homophones > 0, homophones > 1


@leaf
def _describe_reflexes(
    counts: np.ndarray,
    table: np.ndarray,
    coded: CodedSet,
    columns: np.ndarray,
    protoform: np.ndarray,
    cuts: np.ndarray,
    each: np.ndarray,
    whole: np.ndarray,
) -> None:
    for i, ancestor in enumerate(protoform):
        frequency = smoothed(counts, _histories(protoform, i)[0], ancestor, 0.01, _PRIOR)
        beside, votes, best, lost = 0, 0.0, 0.0, True
        for word, language in enumerate(coded.languages):
            measures, start, end = each[word], cuts[word, i], cuts[word, i + 1]
            sound, chunk = sound_key(language, ancestor), chunk_key(coded.symbols, start, end)
            before = chunk_key(coded.symbols, cuts[word, i - 1], start) if i else 0
            plain, mean = emission(table, word, start, end, columns[i]), 0.0
            for view, environment in enumerate(_environments(protoform, i, before, beside)):
                chance = smoothed(counts, mix(environment, sound), chunk, plain, _PRIOR)
                if chance != plain:
                    measures[2 + view] += np.log(chance / plain)
                mean += chance / _VIEWS
            measures[0] += np.log(mean)
            measures[1] += np.log(plain)

            kept = end - start == 1 and coded.symbols[start] == ancestor
            vote = 0.5 * frequency + 0.5 * kept
            for view, seen in enumerate(_surroundings(coded, word, start, end, beside)):
                chance = smoothed(counts, seen, ancestor, vote, _PRIOR)
                measures[_BACKWARD + view] += np.log(chance / (vote if view else frequency))
                vote = vote if view else chance
            votes, best, lost = votes + vote, max(best, vote), lost and start == end

            measures[_TALLIES] += start == end
            measures[_TALLIES + 1] += end - start > 1
            measures[_TALLIES + 2] += kept
            measures[_TALLIES + 3] += not kept and count(counts, mix(sound, chunk)) == 0
            beside = mix(chunk, language)
        whole[_WITNESSES] += np.log(votes / len(coded.languages))
        whole[_WITNESSES + 1] += np.log(best)
        whole[_WITNESSES + 2] += lost
