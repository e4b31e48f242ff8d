"""Sparse weights: a hash table from a feature to the few actions that it has weights for."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from wugsmith.kernels import inline, kernel

KEY, PLACE = range(2)  # Columns of a slot. PLACE packs the first entry and the number of them.
ACTION, WEIGHT, SQUARES, LAG = range(4)  # Columns of an entry; the last two serve training.
FEATURES, ENTRIES = range(2)
_COUNT_BITS = 20
_COUNT = (1 << _COUNT_BITS) - 1


class Weights(NamedTuple):
    slots: np.ndarray  # (a power of two, 2); key 0 is an empty slot
    entries: np.ndarray  # (capacity, 4); a feature's entries are adjacent
    used: np.ndarray  # FEATURES, ENTRIES


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading a row. Scoring is bound by cache misses, and this lets them overlap."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        view = context.make_array(array)(context, builder, arguments[0])
        offset = builder.mul(arguments[1], builder.extract_value(view.strides, 0))
        address = builder.gep(builder.bitcast(view.data, ir.IntType(8).as_pointer()), [offset])
        int32 = ir.IntType(32)
        signature = ir.FunctionType(ir.VoidType(), [address.type, int32, int32, int32])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], signature)
        builder.call(function, [address, int32(0), int32(3), int32(1)])

    return types.void(array, types.int64), generate


@inline
def home(slots: np.ndarray, key: int) -> int:
    return (key >> 1) & (len(slots) - 1)


@inline
def find(slots: np.ndarray, key: int) -> int:
    """The key's slot, or the empty one where it would go."""
    slot = home(slots, key)
    while (slots[slot, KEY] != key) & (slots[slot, KEY] != 0):
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@inline
def span(place: int) -> tuple[int, int]:
    first = place >> _COUNT_BITS
    return first, first + (place & _COUNT)


@inline
def has_room(weights: Weights, features: int, entries: int) -> bool:
    slots, pool, used = weights
    return 2 * (used[FEATURES] + features) <= len(slots) and used[ENTRIES] + entries <= len(pool)


@inline
def add_entry(weights: Weights, key: int, action: int) -> int:
    """Give a feature a weight of zero for one more action, and return the entry."""
    slots, entries, used = weights
    slot = find(slots, key)
    if slots[slot, KEY] == 0:
        slots[slot, KEY] = key
        used[FEATURES] += 1
    first, end = span(slots[slot, PLACE])
    count = end - first
    if count != 1 and count & (count - 1) == 0:  # Blocks hold 2, 4, 8, ... entries.
        moved = used[ENTRIES]
        used[ENTRIES] += max(2, 2 * count)
        for entry in range(count):
            for column in range(4):
                entries[moved + entry, column] = entries[first + entry, column]
        first = moved
    entries[first + count, ACTION] = action
    slots[slot, PLACE] = (first << _COUNT_BITS) + count + 1
    return first + count


def empty(features: int = 1 << 12, entries: int = 1 << 14) -> Weights:
    slots = np.zeros((1 << (2 * features).bit_length(), 2), np.int64)
    return Weights(slots, np.zeros((entries, 4), np.float32), np.zeros(2, np.int64))


def grown(weights: Weights, features: int, entries: int) -> Weights:
    """The same weights, with room for this many more."""
    slots, pool, used = weights
    if 2 * (used[FEATURES] + features) > len(slots):
        slots = empty(int(used[FEATURES] + features) * 3 // 2, 0).slots
        _insert(slots, weights.slots)
    if used[ENTRIES] + entries > len(pool):
        # Pages that are never touched cost nothing, and each copy does.
        pool = np.zeros((4 * (used[ENTRIES] + entries), 4), np.float32)
        pool[: used[ENTRIES]] = weights.entries[: used[ENTRIES]]
    return Weights(slots, pool, used)


@kernel
def _insert(slots: np.ndarray, taken: np.ndarray) -> None:
    for index in range(len(taken)):
        key = taken[index, KEY]
        if key != 0:
            slot = find(slots, key)
            slots[slot, KEY], slots[slot, PLACE] = key, taken[index, PLACE]


def to_arrays(weights: Weights, smallest: float = 0.0) -> dict[str, np.ndarray]:
    """The weights that are not smaller than `smallest`, as they are saved."""
    values = weights.entries[: weights.used[ENTRIES], WEIGHT].astype(np.float16)
    keys, counts, entries = _list_entries(weights, np.abs(values) >= smallest)
    return {
        "keys": keys,
        "counts": _narrow(counts),
        "actions": _narrow(weights.entries[entries, ACTION]),
        "weights": values[entries],
    }


@kernel
def _list_entries(weights: Weights, kept: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The features with any entry that is kept, how many each has, and those entries."""
    slots, size = weights.slots, weights.used[FEATURES]
    keys, counts = np.empty(size, np.int64), np.empty(size, np.int32)
    entries, features, total = np.empty(kept.sum(), np.uint32), 0, 0
    for slot in range(len(slots)):
        first, end = span(slots[slot, PLACE])
        before = total
        for entry in range(first, end):
            if kept[entry]:
                entries[total], total = entry, total + 1
        if total > before:
            keys[features], counts[features] = slots[slot, KEY], total - before
            features += 1
    return keys[:features], counts[:features], entries[:total]


def from_arrays(arrays: dict[str, np.ndarray], actions: int) -> Weights:
    keys, counts = arrays["keys"].astype(np.int64), arrays["counts"].astype(np.int64)
    entries = np.stack([arrays["actions"], arrays["weights"]], axis=1, dtype=np.float32)
    # Kernels do not check bounds, so a file must be checked here.
    known = (entries[:, ACTION] >= 0) & (entries[:, ACTION] < actions)
    if counts.sum() != len(entries) or (counts < 0).any() or not known.all():
        raise ValueError("the weights do not fit together")
    slots = empty(len(keys), 0).slots
    _insert(slots, np.column_stack([keys, ((np.cumsum(counts) - counts) << _COUNT_BITS) + counts]))
    return Weights(slots, entries, np.array([len(keys), len(entries)]))


def _narrow(numbers: np.ndarray) -> np.ndarray:
    return numbers.astype(np.min_scalar_type(int(numbers.max(initial=0))))
