"""The contexts in which correspondences are counted, each as a key of the table of counts.

Each conditions a correspondence on one thing. None is right on its own: a tone may depend on the
word's first segment, and a stop on the vowel after it. Training weighs them. To add one, give it
a field and a key; the numbers that the keys start from only keep them apart.
"""

from typing import NamedTuple

import numpy as np

from wugsmith.hashing import mix
from wugsmith.kernels import inline, leaf
from wugsmith.stochastic.proto.channel import chunk_key, sound_key
from wugsmith.stochastic.proto.coding import EDGE, CodedSet
from wugsmith.stochastic.proto.counts import observe


class Environments(NamedTuple):
    """Of one of the protoform's segments, for P(chunk | ancestor, environment)."""

    left: int
    right: int
    first: int
    last: int
    left_and_right: int
    two_right: int
    two_left: int
    protoform: int
    chunk_before: int
    all_but_last: int
    daughter_before: int
    middle: int
    rest_of_protoform: int


class Surroundings(NamedTuple):
    """Of a chunk of a daughter's word, for P(ancestor | chunk, surrounding)."""

    nothing: int  # The others back off to this one, so it comes first.
    left: int
    right: int
    last: int
    first: int
    daughter_before: int
    word: int


class Histories(NamedTuple):
    """What came before in the protoform, for P(segment | history)."""

    # Up to `all`, each holds the one before it, and backs off to it. The rest back off to `one`.
    nothing: int
    one: int
    two: int
    three: int
    all: int
    one_and_first: int
    one_before_last: int


@inline
def segment_at(word: np.ndarray, i: int) -> int:
    return word[i] if 0 <= i < len(word) else EDGE


@inline
def environments(protoform: np.ndarray, i: int, before: int, beside: int) -> Environments:
    """`before` is the chunk to the left, and `beside` this segment's in the previous daughter."""
    left, right, length = segment_at(protoform, i - 1), segment_at(protoform, i + 1), len(protoform)
    return Environments(
        left=mix(11, left),
        right=mix(12, right),
        first=mix(13, protoform[0]),
        last=mix(14, protoform[-1]),
        left_and_right=mix(mix(15, left), right),
        two_right=mix(mix(16, right), segment_at(protoform, i + 2)),
        two_left=mix(mix(17, left), segment_at(protoform, i - 2)),
        protoform=mix(mix(18, i), chunk_key(protoform, 0, length)),
        chunk_before=mix(19, before),
        all_but_last=mix(mix(20, i), chunk_key(protoform, 0, length - 1)),
        daughter_before=mix(21, beside),
        middle=mix(mix(22, i), chunk_key(protoform, 1, length - 1)),
        rest_of_protoform=mix(23, chunk_key(protoform, i, length)),
    )


@inline
def surroundings(coded: CodedSet, word: int, start: int, end: int, beside: int) -> Surroundings:
    first, last = coded.starts[word], coded.starts[word + 1]
    chunk = mix(mix(3, chunk_key(coded.symbols, start, end)), coded.languages[word])
    return Surroundings(
        nothing=mix(chunk, -1),
        left=mix(mix(chunk, -2), coded.symbols[start - 1] if start > first else EDGE),
        right=mix(mix(chunk, -3), coded.symbols[end] if end < last else EDGE),
        last=mix(mix(chunk, -4), coded.symbols[last - 1]),
        first=mix(mix(chunk, -5), coded.symbols[first]),
        daughter_before=mix(mix(chunk, -6), beside),
        word=mix(mix(chunk, -7), chunk_key(coded.symbols, first, last)),
    )


@inline
def histories(protoform: np.ndarray, i: int) -> Histories:
    one, two = segment_at(protoform, i - 1), segment_at(protoform, i - 2)
    return Histories(
        nothing=mix(30, 0),
        one=mix(31, one),
        two=mix(mix(32, one), two),
        three=mix(mix(mix(33, one), two), segment_at(protoform, i - 3)),
        all=mix(34, chunk_key(protoform, 0, i)),
        one_and_first=mix(mix(35, one), protoform[0] if i else EDGE),
        one_before_last=mix(36, two),
    )


def context_observations(words: int, segments: int) -> int:
    """How many observations `count_contexts` makes, for a protoform of so many segments."""
    of_each_word = len(Environments._fields) + len(Surroundings._fields)
    return words * segments * of_each_word + (segments + 1) * len(Histories._fields)


@leaf
def count_contexts(
    counts: np.ndarray, coded: CodedSet, protoform: np.ndarray, cuts: np.ndarray, times: int
) -> None:
    for i, ancestor in enumerate(protoform):
        beside = 0
        for word, language in enumerate(coded.languages):
            start, end = cuts[word, i], cuts[word, i + 1]
            sound, chunk = sound_key(language, ancestor), chunk_key(coded.symbols, start, end)
            before = chunk_key(coded.symbols, cuts[word, i - 1], start) if i else 0
            for environment in environments(protoform, i, before, beside):
                observe(counts, mix(environment, sound), chunk, times)
            for surrounding in surroundings(coded, word, start, end, beside):
                observe(counts, surrounding, ancestor, times)
            beside = mix(chunk, language)
    for i in range(len(protoform) + 1):
        for history in histories(protoform, i):
            observe(counts, history, segment_at(protoform, i), times)
