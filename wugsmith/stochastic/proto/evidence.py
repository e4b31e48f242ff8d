"""What speaks for a candidate protoform: its log probabilities in many contexts, and some tallies.

The names in OF_REFLEX and OF_PROTOFORM are those of a saved model's weights.
"""

import numpy as np

from wugsmith.hashing import mix
from wugsmith.kernels import inner, kernel
from wugsmith.stochastic.proto.channel import align, chunk_key, emission, sound_key
from wugsmith.stochastic.proto.coding import EDGE, CodedSet
from wugsmith.stochastic.proto.contexts import (
    Environments,
    Histories,
    Surroundings,
    environments,
    histories,
    segment_at,
    surroundings,
)
from wugsmith.stochastic.proto.counts import count, smoothed


def _given(what: str, contexts: tuple[str, ...]) -> list[str]:
    return [f"{what} given {name.replace('_', ' ')}" for name in contexts]


OF_REFLEX = (
    "reflex",  # Under the mean of all environments: how well the protoform explains the word.
    "reflex given nothing",
    *_given("reflex", Environments._fields),  # As gains over that.
    *_given("ancestor", Surroundings._fields),
    *("lost", "split", "kept", "unattested"),
)
OF_PROTOFORM = (
    *_given("segment", Histories._fields),
    *("length", "homophones", "attested", "attested twice", "votes", "best vote", "lost in all"),
)

# Kernels cannot look names up, so their positions are found here.
REFLEX = OF_REFLEX.index("reflex")
_PLAIN = OF_REFLEX.index("reflex given nothing")
_ENVIRONMENTS = OF_REFLEX.index(_given("reflex", Environments._fields)[0])
_SURROUNDINGS = OF_REFLEX.index(_given("ancestor", Surroundings._fields)[0])
_LOST, _SPLIT = OF_REFLEX.index("lost"), OF_REFLEX.index("split")
_KEPT, _UNATTESTED = OF_REFLEX.index("kept"), OF_REFLEX.index("unattested")
_HISTORIES = OF_PROTOFORM.index(_given("segment", Histories._fields)[0])
_LENGTH, _HOMOPHONES = OF_PROTOFORM.index("length"), OF_PROTOFORM.index("homophones")
_ATTESTED, _TWICE = OF_PROTOFORM.index("attested"), OF_PROTOFORM.index("attested twice")
_VOTES, _BEST_VOTE = OF_PROTOFORM.index("votes"), OF_PROTOFORM.index("best vote")
_LOST_IN_ALL = OF_PROTOFORM.index("lost in all")
_BIGRAM, _LONGEST_HISTORY = Histories._fields.index("one"), Histories._fields.index("all")
_REFLEX_MEASURES, _PROTOFORM_MEASURES = len(OF_REFLEX), len(OF_PROTOFORM)

_PRIOR = 3.0  # What a backoff counts for, in observations.
_ANY_SEGMENT = 0.01  # The last backoff: an inventory has about a hundred segments.
_UNCHANGED = 0.5  # Before any count, the chance that a reflex shows its ancestor as it was.


@kernel
def describe(
    counts: np.ndarray, table: np.ndarray, coded: CodedSet, ancestors: np.ndarray, found: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each row of `found`: shapes (rows, OF_PROTOFORM) and (rows, words, OF_REFLEX)."""
    whole = np.zeros((len(found), _PROTOFORM_MEASURES))
    each = np.zeros((len(found), len(coded.languages), _REFLEX_MEASURES))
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


@inner
def _describe_protoform(counts: np.ndarray, protoform: np.ndarray, measures: np.ndarray) -> None:
    for i in range(len(protoform) + 1):
        segment, chance, bigram = segment_at(protoform, i), _ANY_SEGMENT, 0.0
        for number, history in enumerate(histories(protoform, i)):
            backoff = chance if number <= _LONGEST_HISTORY else bigram
            chance = smoothed(counts, history, segment, backoff, _PRIOR)
            if number == _BIGRAM:
                bigram = chance
            measures[_HISTORIES + number] += np.log(chance)
    homophones = count(counts, mix(histories(protoform, len(protoform)).all, EDGE))
    measures[_LENGTH] = len(protoform)
    measures[_HOMOPHONES] = np.log(1 + homophones)
    measures[_ATTESTED] = homophones > 0
    measures[_TWICE] = homophones > 1


@inner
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
        frequency = smoothed(
            counts, histories(protoform, i).nothing, ancestor, _ANY_SEGMENT, _PRIOR
        )
        beside, votes, best_vote, is_lost_in_all = 0, 0.0, 0.0, True
        for word, language in enumerate(coded.languages):
            measures, start, end = each[word], cuts[word, i], cuts[word, i + 1]
            sound, chunk = sound_key(language, ancestor), chunk_key(coded.symbols, start, end)
            before = chunk_key(coded.symbols, cuts[word, i - 1], start) if i else 0

            # From the ancestor to the reflex.
            plain, mean = emission(table, word, start, end, columns[i]), 0.0
            contexts = environments(protoform, i, before, beside)
            for number, environment in enumerate(contexts):
                chance = smoothed(counts, mix(environment, sound), chunk, plain, _PRIOR)
                if chance != plain:
                    measures[_ENVIRONMENTS + number] += np.log(chance / plain)
                mean += chance / len(contexts)
            measures[REFLEX] += np.log(mean)
            measures[_PLAIN] += np.log(plain)

            # From the reflex to the ancestor. A word's vote is P(ancestor | chunk).
            is_kept = end - start == 1 and coded.symbols[start] == ancestor
            around = surroundings(coded, word, start, end, beside)
            prior = (1 - _UNCHANGED) * frequency + _UNCHANGED * is_kept
            vote = smoothed(counts, around.nothing, ancestor, prior, _PRIOR)
            measures[_SURROUNDINGS] += np.log(vote / frequency)
            for number in range(1, len(around)):
                chance = smoothed(counts, around[number], ancestor, vote, _PRIOR)
                measures[_SURROUNDINGS + number] += np.log(chance / vote)
            votes += vote
            best_vote = max(best_vote, vote)
            is_lost_in_all = is_lost_in_all and start == end

            measures[_LOST] += start == end
            measures[_SPLIT] += end - start > 1
            measures[_KEPT] += is_kept
            measures[_UNATTESTED] += not is_kept and count(counts, mix(sound, chunk)) == 0
            beside = mix(chunk, language)
        whole[_VOTES] += np.log(votes / len(coded.languages))
        whole[_BEST_VOTE] += np.log(best_vote)
        whole[_LOST_IN_ALL] += is_lost_in_all
