"""Counts of tuples of integers, in a hash table that kernels can add to and take from.

Taking one cognate set's counts out and putting them back is how every step of training sees a
set as if it were new.
"""

import numpy as np

from wugsmith.hashing import KEY, VALUE, find, mix, new_table
from wugsmith.kernels import inline


def new_counts(entries: int) -> np.ndarray:
    """Rows of key and count, with room for so many keys."""
    return new_table(entries + entries // 4)


@inline
def count(counts: np.ndarray, key: int) -> int:
    return counts[find(counts, key), VALUE]


@inline
def observe(counts: np.ndarray, context: int, outcome: int, times: int) -> None:
    for key in (context, mix(context, outcome)):
        slot = find(counts, key)
        counts[slot, KEY] = key
        counts[slot, VALUE] += times


@inline
def smoothed(counts: np.ndarray, context: int, outcome: int, prior: float, weight: float) -> float:
    """P(outcome | context), with the prior counting for `weight` observations."""
    total = count(counts, context)
    if total == 0:
        return prior
    return (count(counts, mix(context, outcome)) + weight * prior) / (total + weight)
