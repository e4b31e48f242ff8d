"""How a protoform becomes a daughter's word: each segment turns into a chunk of 0 to 3.

A chunk's probability backs off from the daughter's own counts to those of all daughters, and
then to phonetic likeness. An alignment is given by its cuts: segment i of the protoform became
`symbols[cuts[w, i]:cuts[w, i + 1]]` in word w.
"""

import numpy as np

from wugsmith.hashing import mix
from wugsmith.kernels import inline, kernel, leaf
from wugsmith.stochastic.proto.coding import CodedSet, Sounds
from wugsmith.stochastic.proto.counts import observe, smoothed

_SIZES = (0.1, 0.8, 0.09, 0.01)  # The prior of a chunk's length, from 0 up.
CHUNK = len(_SIZES) - 1  # The most segments that one of the ancestor's becomes.
_POOL_PRIOR, _OWN_PRIOR = 25.0, 5.0  # What each level of backoff counts for, in observations.
_POOLED = -1  # The language that stands for all daughters.
_SCALE = 1e250  # Alignments start from this, not from 1, so that long words do not underflow.
_BEYOND_CHUNK = 1e-3  # The probability of each segment that a chunk has beyond CHUNK.
_LEAST = 1e-100  # Keeps logs finite.


@inline
def chunk_key(symbols: np.ndarray, start: int, end: int) -> int:
    key = 1
    for at in range(start, end):
        key = mix(key, symbols[at])
    return key


@inline
def sound_key(language: int, ancestor: int) -> int:
    return mix(mix(2, language), ancestor)


def chunk_observations(words: int, segments: int) -> int:
    """How many observations `count_chunks` makes: one for the language, and one for the pool."""
    return 2 * words * segments


@leaf
def count_chunks(
    counts: np.ndarray, coded: CodedSet, protoform: np.ndarray, cuts: np.ndarray, times: int
) -> None:
    for word, language in enumerate(coded.languages):
        for i, ancestor in enumerate(protoform):
            chunk = chunk_key(coded.symbols, cuts[word, i], cuts[word, i + 1])
            observe(counts, sound_key(language, ancestor), chunk, times)
            observe(counts, sound_key(_POOLED, ancestor), chunk, times)


@kernel
def emissions(
    counts: np.ndarray, coded: CodedSet, sounds: Sounds, columns: np.ndarray
) -> np.ndarray:
    """P(chunk | ancestor), by where the chunk starts, its length, and the ancestor's column.

    Only `columns` are filled. Word w's rows are shifted by w, so that each has a row for its end.
    """
    rows = len(coded.symbols) + len(coded.languages)
    table = np.zeros((rows, CHUNK + 1, len(sounds.ancestors)))
    for word, language in enumerate(coded.languages):
        end = coded.starts[word + 1]
        for column in columns:
            ancestor = sounds.ancestors[column]
            own, pooled = sound_key(language, ancestor), sound_key(_POOLED, ancestor)
            for start in range(coded.starts[word], end + 1):
                # One segment of the chunk is like the ancestor, and the others are inserted.
                inserted, ratios = 1.0, 0.0
                for size in range(min(CHUNK, end - start) + 1):
                    if size:
                        at = start + size - 1
                        inserted *= sounds.frequency[at]
                        ratios += sounds.likeness[at, column] / sounds.frequency[at]
                    prior = _SIZES[size] * (inserted * ratios / size if size else 1.0)
                    chunk = chunk_key(coded.symbols, start, start + size)
                    prior = smoothed(counts, pooled, chunk, prior, _POOL_PRIOR)
                    table[start + word, size, column] = smoothed(
                        counts, own, chunk, prior, _OWN_PRIOR
                    )
    return table


@kernel
def align(table: np.ndarray, coded: CodedSet, columns: np.ndarray) -> np.ndarray:
    """The likeliest cuts of each word, for the protoform whose segments have these columns."""
    cuts = np.zeros((len(coded.languages), len(columns) + 1), np.int64)
    best = np.zeros((len(columns) + 1, len(table)))
    sizes = np.zeros((len(columns) + 1, len(table)), np.int64)
    for word in range(len(coded.languages)):
        first, last = coded.starts[word] + word, coded.starts[word + 1] + word
        best[0, first] = _SCALE
        for i, column in enumerate(columns):
            for end in range(first, last + 1):
                for size in range(min(CHUNK, end - first) + 1):
                    score = best[i, end - size] * table[end - size, size, column]
                    if score > best[i + 1, end]:
                        best[i + 1, end], sizes[i + 1, end] = score, size
        # What a protoform is too short to explain goes to its last segment.
        end = min(last, first + CHUNK * len(columns))
        for i in range(len(columns), 0, -1):
            end -= sizes[i, end]
            cuts[word, i - 1] = end - word
        cuts[word, 0], cuts[word, -1] = first - word, last - word
    return cuts


@inline
def emission(table: np.ndarray, word: int, start: int, end: int, column: int) -> float:
    size = min(end - start, CHUNK)
    return max(table[start + word, size, column] * _BEYOND_CHUNK ** (end - start - size), _LEAST)
