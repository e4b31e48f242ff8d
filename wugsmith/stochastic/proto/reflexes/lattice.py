"""From slots to words. A derivation takes one option in each slot; several may spell one word."""

from typing import NamedTuple

import numpy as np

from wugsmith.kernels import kernel
from wugsmith.stochastic.proto.reflexes.symbols import GAP


class Lattice(NamedTuple):
    """One set's slots. Slot s has the options from `starts[s]` up to `starts[s + 1]`."""

    starts: np.ndarray
    segments: np.ndarray  # (options, longest outcome), padded with GAP
    chances: np.ndarray  # (options,)


@kernel
def best_words(lattice: Lattice, width: int) -> np.ndarray:
    """The distinct words of the `width` likeliest derivations, as rows that are padded with GAP."""
    slots, longest = len(lattice.starts) - 1, lattice.segments.shape[1]
    words = np.zeros((1, slots * longest), np.int32)
    lengths, chances = np.zeros(1, np.int64), np.ones(1)
    for slot in range(slots):
        first, end = lattice.starts[slot], lattice.starts[slot + 1]
        joint = (chances.reshape(-1, 1) * lattice.chances[first:end]).ravel()
        kept = np.argsort(-joint, kind="mergesort")[:width]
        parents = kept // (end - first)
        words, lengths, chances = words[parents], lengths[parents], joint[kept]
        for row, option in enumerate(first + kept % (end - first)):
            for segment in lattice.segments[option]:
                if segment != GAP:
                    words[row, lengths[row]] = segment
                    lengths[row] += 1
    is_new = lengths > 0
    for row in range(len(words)):
        for above in range(row):
            if is_new[row] and lengths[above] == lengths[row]:
                is_new[row] = not _starts_with(words[row], words[above])
    return words[is_new, : lengths.max()]


@kernel
def word_chances(lattice: Lattice, words: np.ndarray) -> np.ndarray:
    """The probability of each row of `words`, summed over its derivations."""
    chances = np.zeros(len(words))
    for row, word in enumerate(words):
        length = np.count_nonzero(word)
        spelled = np.zeros(length + 1)  # P(the slots so far spell so many of its segments).
        spelled[0] = 1
        for slot in range(len(lattice.starts) - 1):
            for done in range(length, -1, -1):
                before, spelled[done] = spelled[done], 0
                if before == 0:
                    continue
                for option in range(lattice.starts[slot], lattice.starts[slot + 1]):
                    segments = lattice.segments[option]
                    if _starts_with(word[done:length], segments):
                        spelled[done + _length(segments)] += before * lattice.chances[option]
        chances[row] = spelled[length]
    return chances


@kernel
def _length(padded: np.ndarray) -> int:
    length = 0
    while length < len(padded) and padded[length] != GAP:
        length += 1
    return length


@kernel
def _starts_with(word: np.ndarray, padded: np.ndarray) -> bool:
    length = _length(padded)
    if length > len(word):
        return False
    for at in range(length):  # noqa: SIM110, as numba compiles no generators
        if word[at] != padded[at]:
            return False
    return True
