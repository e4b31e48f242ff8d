"""Lists of integer sequences, in the flat layout that compiled kernels read."""

from collections.abc import Sequence
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from wugsmith.kernels import kernel


class Ragged(NamedTuple):
    """Rows of different lengths. Row n is `values[starts[n] : starts[n + 1]]`.

    >>> pack([[7, 8], [], [9]])
    Ragged(values=array([7, 8, 9]), starts=array([0, 2, 2, 3]))
    """

    values: np.ndarray
    starts: np.ndarray  # One more than there are rows.


def pack(rows: Sequence[Sequence[int]]) -> Ragged:
    return Ragged(np.fromiter(chain.from_iterable(rows), np.int64), offsets(rows))


def code_points(words: Sequence[str]) -> Ragged:
    """A row for each word, with the Unicode number of each letter."""
    codes = np.frombuffer("".join(words).encode("utf-32-le"), np.uint32)
    return Ragged(codes.astype(np.int64), offsets(words))


def strings(codes: Ragged) -> list[str]:
    """The reverse of `code_points`."""
    text = codes.values.astype(np.uint32).tobytes().decode("utf-32-le")
    starts = codes.starts.tolist()
    return [text[start:end] for start, end in pairwise(starts)]


def offsets(rows: Sequence[Sequence[object]]) -> np.ndarray:
    """Where each row starts when they are laid end to end, and where the last one ends."""
    return np.cumsum([0, *map(len, rows)], dtype=np.int64)


def backwards(rows: Ragged) -> Ragged:
    """Each row reversed."""
    firsts, lasts = rows.starts[:-1], rows.starts[1:] - 1
    # An index and its mirror image add up to the first plus the last index of their row.
    sums = np.repeat(firsts + lasts, np.diff(rows.starts))
    return Ragged(rows.values[sums - np.arange(len(sums))], rows.starts)


@partial(kernel, inline="always")  # Pasted into its caller, as a leaf cannot be handed an array.
def row(rows: Ragged, index: int) -> np.ndarray:
    """One row, as a view."""
    return rows.values[rows.starts[index] : rows.starts[index + 1]]


def longest(rows: Ragged) -> int:
    """The length of the longest row."""
    return int(np.diff(rows.starts).max(initial=0))


def take(rows: Ragged, indices: np.ndarray) -> Ragged:
    """The rows with these indices."""
    lengths = np.diff(rows.starts)[indices]
    starts = np.append(0, np.cumsum(lengths))
    shifts = np.repeat(rows.starts[indices] - starts[:-1], lengths)
    return Ragged(rows.values[np.arange(starts[-1]) + shifts], starts)


def head(rows: Ragged, size: int) -> Ragged:
    """The first `size` rows."""
    return Ragged(rows.values[: rows.starts[size]], rows.starts[: size + 1])
