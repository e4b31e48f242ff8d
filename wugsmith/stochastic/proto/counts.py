"""Counts of tuples of integers, in a hash table that kernels can add to and take from.

Taking one cognate set's counts out and putting them back is how every step of training sees a
set as if it were new.
"""

import numpy as np

from wugsmith.hashing import KEY, VALUE, copy_rows, find, mix, new_table
from wugsmith.kernels import inline

_KEYS_PER_OBSERVATION = 2  # The context, and the context with its outcome.
_FULLEST = 0.8  # The share of the rows that may be in use. Beyond it, searches get long.
_ROOMY = 0.7  # A table that is found fuller than this is doubled, so that checks stay rare.
_FIRST_ROWS = 50_000


class Counts:
    """A `table` that grows with its keys. Most observations repeat a key, so few are needed."""

    def __init__(self) -> None:
        self.table = new_table(_FIRST_ROWS)
        self._most_keys = 0

    def with_room(self, observations: int) -> np.ndarray:
        """The table, with room for so many more calls of `observe`."""
        more = _KEYS_PER_OBSERVATION * observations
        self._most_keys += more
        if self._most_keys > _FULLEST * len(self.table):
            self._most_keys = int(np.count_nonzero(self.table[:, KEY])) + more
            if self._most_keys > _ROOMY * len(self.table):
                larger = new_table(int(self._most_keys / _ROOMY))
                copy_rows(self.table, larger)
                self.table = larger
        return self.table


@inline
def count(counts: np.ndarray, key: int) -> int:
    return counts[find(counts, key), VALUE]


@inline
def observe(counts: np.ndarray, context: int, outcome: int, times: int) -> None:
    for key in (context, mix(context, outcome)):
        row = find(counts, key)
        counts[row, KEY] = key
        counts[row, VALUE] += times


@inline
def smoothed(counts: np.ndarray, context: int, outcome: int, prior: float, weight: float) -> float:
    """P(outcome | context), with the prior counting for `weight` observations."""
    total = count(counts, context)
    if total == 0:
        return prior
    return (count(counts, mix(context, outcome)) + weight * prior) / (total + weight)
