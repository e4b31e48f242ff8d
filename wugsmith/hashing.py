"""Hashes that, unlike Python's, are the same in every process; and a hash table for kernels.

A *key* is a 64-bit number that stands for a sequence of numbers. It is built one number at a time:
`mix(mix(seed, a), b)` is the key of (a, b). Saved models hold keys, so these functions must never
change.
"""

from functools import lru_cache
from hashlib import blake2b

import numpy as np

from wugsmith.kernels import inline, leaf

_OFFSET = 0x3C6EF372  # Arbitrary. It keeps a run of zeros from having the key 0.
_MULTIPLIER = 0x2545F4914F6CDD1D  # That of the xorshift64* generator.
_FOLD = 29  # A product's high bits are mixed best, so they are folded into the low ones.
_UNSIGNED = (1 << (64 - _FOLD)) - 1  # Clears the sign bits that the shift brings in.

KEY, VALUE = range(2)  # The columns of a table.
EMPTY = 0  # The key of a row that is not in use. Its value is 0.


@inline
def mix(key: int, number: int) -> int:
    """The key of a sequence with one more number."""
    product = (key ^ (number + _OFFSET)) * _MULTIPLIER
    return product ^ ((product >> _FOLD) & _UNSIGNED)


@inline
def seed_for(kind: int) -> int:
    """A key to start from, which keeps the sequences of one kind apart from those of another."""
    return mix(kind << 32, 0)  # No letter's number is this large.


@inline
def uniform(seed: int, number: int) -> float:
    """A number from 0 up to 1 that looks random, but is fixed by the two arguments."""
    middle_bits = (mix(seed, number) >> 12) & 0xFFFF
    return middle_bits / 0x10000


@lru_cache(maxsize=100_000)
def key_of(name: str) -> int:
    """The key of a string."""
    digest = blake2b(name.encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


def new_table(rows: int) -> np.ndarray:
    """An empty table with more rows than this. Its user must always leave one of them empty."""
    return np.zeros((1 << rows.bit_length(), 2), np.int64)


@inline
def home(table: np.ndarray, key: int) -> int:
    """The row at which the search for a key starts."""
    return (key >> 8) & (len(table) - 1)  # The lowest bits are mixed least.


@inline
def find(table: np.ndarray, key: int) -> int:
    """The row that holds the key, or else the empty one where it would go."""
    row = home(table, key)
    while (table[row, KEY] != key) & (table[row, KEY] != EMPTY):
        row = (row + 1) & (len(table) - 1)
    return row


@leaf
def copy_rows(rows: np.ndarray, table: np.ndarray) -> None:
    """Put rows of key and value, such as those of a smaller table, into a table."""
    for n in range(len(rows)):
        key = rows[n, KEY]
        if key != EMPTY:
            place = find(table, key)
            table[place, KEY] = key
            table[place, VALUE] = rows[n, VALUE]
