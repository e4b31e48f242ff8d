"""Rows of numbers that are kept by key, so that they are worked out only once."""

from typing import NamedTuple

import numpy as np

from wugsmith.hashing import EMPTY, KEY, VALUE, find, new_table
from wugsmith.kernels import inline

_MOST_NUMBERS, _MOST_ROWS = 1 << 22, (1 << 15) - 1


class Cache(NamedTuple):
    table: np.ndarray  # A hash table, from a key to its row.
    rows: np.ndarray
    n_used: np.ndarray  # Only one number.


def new_cache(row_size: int) -> Cache:
    n_rows = min(_MOST_ROWS, _MOST_NUMBERS // row_size)
    rows = np.empty((n_rows, row_size), np.float32)
    return Cache(new_table(2 * n_rows), rows, np.zeros(1, np.int64))


@inline
def look_up(cache: Cache, key: int) -> tuple[int, bool]:
    """The key's row, and whether it is new, and must be filled. A full cache starts afresh."""
    table, n_used = cache.table, cache.n_used
    if n_used[0] == len(cache.rows):
        for place in range(len(table)):
            table[place, KEY] = EMPTY
        n_used[0] = 0
    place = find(table, key)
    is_new = table[place, KEY] == EMPTY
    if is_new:
        table[place, KEY] = key
        table[place, VALUE] = n_used[0]
        n_used[0] += 1
    return table[place, VALUE], is_new
