"""Sparse weights: a hash table from a feature to the few actions that it has weights for.

An *entry* is one feature's weight for one action. A feature's entries lie side by side in a
*block*, and the table's value for the feature says where that block starts and how long it is.
"""

from typing import NamedTuple

import numpy as np

from wugsmith.hashing import EMPTY, KEY, VALUE, copy_rows, find, new_table
from wugsmith.kernels import Records, inline, kernel

# The columns of an entry. Only training has the last two; `training.py` explains them.
ACTION, WEIGHT, SQUARED_GRADIENTS, LATE_CHANGES = range(4)
_N_COLUMNS = LATE_CHANGES + 1
_LENGTH_BITS = 20  # A block is one number: its start, and then its length in so many bits.
_LENGTH_MASK = (1 << _LENGTH_BITS) - 1
_ROWS_PER_FEATURE = 2  # A table that is at most half full is quick to search.
# These keep files small. A key has 32 bits, above those that the hash table does not go by.
_KEY_SHIFT = 8
_KEY_MASK = 0xFFFF_FFFF << _KEY_SHIFT
_STEPS_PER_NAT = 50  # Weights are saved as whole numbers of steps.
_USED = np.dtype([("features", np.int64), ("entries", np.int64)])


class Weights(NamedTuple):
    table: np.ndarray
    entries: np.ndarray  # (entry, column), with room to spare during training
    used: Records  # One record: how many features and entries there are.


class Room(NamedTuple):
    """A number of new features and entries."""

    features: int
    entries: int


@inline
def shortened(key: int) -> int:
    """A feature's key as the table holds it. It is never the empty key, 0."""
    return key & _KEY_MASK | 1


@inline
def span(block: int) -> tuple[int, int]:
    """A block's first entry, and the one after its last."""
    first = block >> _LENGTH_BITS
    return first, first + (block & _LENGTH_MASK)


@inline
def has_room(weights: Weights, room: Room) -> bool:
    used = weights.used[0]
    table_fits = _ROWS_PER_FEATURE * (used.features + room.features) <= len(weights.table)
    return table_fits and used.entries + room.entries <= len(weights.entries)


@inline
def add_entry(weights: Weights, key: int, action: int) -> int:
    """Give a feature a weight of zero for one more action, and return the entry."""
    table, entries, used = weights.table, weights.entries, weights.used[0]
    place = find(table, key)
    first, end = span(table[place, VALUE])
    length = end - first
    # Blocks have room for 2, 4, 8, ... entries. A full one moves to the end, and doubles.
    is_full = length != 1 and length & (length - 1) == 0
    needed = max(2, 2 * length) if is_full else 0
    is_new = table[place, KEY] == EMPTY
    if not has_room(weights, Room(int(is_new), needed)):
        raise IndexError("no room was made for a new weight")
    if is_full:
        for n in range(length):
            for column in range(_N_COLUMNS):
                entries[used.entries + n, column] = entries[first + n, column]
        first = used.entries
    used.entries += needed
    used.features += is_new
    entries[first + length, ACTION] = action
    table[place, KEY] = key
    table[place, VALUE] = (first << _LENGTH_BITS) + length + 1
    return first + length


def no_weights() -> Weights:
    return Weights(new_table(0), np.zeros((0, _N_COLUMNS), np.float32), np.zeros(1, _USED))


def with_room(weights: Weights, room: Room) -> Weights:
    """The same weights, in arrays that have this much room to spare."""
    table, entries = weights.table, weights.entries
    n_features, n_entries = weights.used[0].item()
    rows_needed = _ROWS_PER_FEATURE * (n_features + room.features)
    if rows_needed > len(table):
        table = new_table(rows_needed * 3 // 2)
        copy_rows(weights.table, table)
    if n_entries + room.entries > len(entries):
        # Grow by a lot: memory that is never touched costs nothing, and each copy does.
        entries = np.zeros((4 * (n_entries + room.entries), _N_COLUMNS), np.float32)
        entries[:n_entries] = weights.entries[:n_entries]
    return Weights(table, entries, weights.used)


def used_entries(weights: Weights) -> np.ndarray:
    return weights.entries[: weights.used[0]["entries"]]


def to_arrays(weights: Weights, smallest: int = 1) -> dict[str, np.ndarray]:
    """The weights that are not smaller than `smallest` steps, as they are saved.

    `keys` and `counts` have a value for each feature; `actions` and `weights` for each entry.
    """
    values = np.rint(_STEPS_PER_NAT * used_entries(weights)[:, WEIGHT]).astype(np.int16)
    keys, counts, entries = _list_entries(weights, np.abs(values) >= smallest)
    return {
        "keys": (keys >> _KEY_SHIFT).astype(np.uint32),
        "counts": _in_fewest_bytes(counts),
        "actions": _in_fewest_bytes(weights.entries[entries, ACTION]),
        "weights": values[entries],
    }


@kernel
def _list_entries(
    weights: Weights, is_kept: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The features with any entry that is kept, how many each has, and those entries."""
    table = weights.table
    keys = np.empty(weights.used[0].features, np.int64)
    counts = np.empty(len(keys), np.int64)
    entries = np.empty(len(is_kept), np.int64)
    n_features = n_entries = 0
    for place in range(len(table)):
        first, end = span(table[place, VALUE])
        before = n_entries
        for entry in range(first, end):
            if is_kept[entry]:
                entries[n_entries] = entry
                n_entries += 1
        if n_entries > before:
            keys[n_features] = table[place, KEY]
            counts[n_features] = n_entries - before
            n_features += 1
    return keys[:n_features], counts[:n_features], entries[:n_entries]


def from_arrays(arrays: dict[str, np.ndarray], n_actions: int) -> Weights:
    """The reverse of `to_arrays`. These weights can be used, but not trained further."""
    keys = arrays["keys"].astype(np.int64) << _KEY_SHIFT | 1
    counts = arrays["counts"].astype(np.int64)
    entries = np.stack([arrays["actions"], arrays["weights"]], axis=1, dtype=np.float32)
    entries[:, WEIGHT] /= _STEPS_PER_NAT
    # Kernels do not check their indices, so a file must be checked here.
    is_action = (entries[:, ACTION] >= 0) & (entries[:, ACTION] < n_actions)
    if counts.sum() != len(entries) or (counts < 0).any() or not is_action.all():
        raise ValueError("the weights do not fit together")
    firsts = np.cumsum(counts) - counts
    blocks = (firsts << _LENGTH_BITS) + counts
    table = new_table(_ROWS_PER_FEATURE * len(keys))
    copy_rows(np.column_stack([keys, blocks]), table)
    return Weights(table, entries, np.array([(len(keys), len(entries))], _USED))


def _in_fewest_bytes(numbers: np.ndarray) -> np.ndarray:
    return numbers.astype(np.min_scalar_type(int(numbers.max(initial=0))))
