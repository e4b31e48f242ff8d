"""Counts of tuples of integers, in a hash table that kernels can add to and take from.

Taking one cognate set's counts out and putting them back is how every step of training sees a
set as if it were new.
"""

import numpy as np

from wugsmith.kernels import inline


def new_counts(entries: int) -> np.ndarray:
    """Rows of key and count, with room for so many keys."""
    return np.zeros((1 << (entries + entries // 4).bit_length(), 2), np.int64)


@inline
def mix(key: int, value: int) -> int:
    """The key of a tuple with one more value. Saved weights depend on this function."""
    key = (key ^ (value + 0x3C6EF372)) * 0x2545F4914F6CDD1D
    return key ^ ((key >> 29) & 0x7FFFFFFFF)


@inline
def _slot(counts: np.ndarray, key: int) -> int:
    mask = len(counts) - 1
    slot = (key >> 8) & mask
    while counts[slot, 0] != key and counts[slot, 0] != 0:
        slot = (slot + 1) & mask
    return slot


@inline
def count(counts: np.ndarray, key: int) -> int:
    return counts[_slot(counts, key), 1]


@inline
def observe(counts: np.ndarray, context: int, outcome: int, times: int) -> None:
    for key in (context, mix(context, outcome)):
        slot = _slot(counts, key)
        counts[slot, 0] = key
        counts[slot, 1] += times


@inline
def smoothed(counts: np.ndarray, context: int, outcome: int, prior: float, weight: float) -> float:
    """P(outcome | context), with the prior counting for `weight` observations."""
    total = count(counts, context)
    if total == 0:
        return prior
    return (count(counts, mix(context, outcome)) + weight * prior) / (total + weight)
