"""Lists of integer sequences, in the flat layout that compiled kernels read."""

from collections.abc import Sequence
from functools import partial
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic

from wugsmith.kernels import kernel


class Ragged(NamedTuple):
    values: np.ndarray
    starts: np.ndarray  # One more than there are rows.


def pack(rows: Sequence[Sequence[int]]) -> Ragged:
    return Ragged(np.fromiter(chain.from_iterable(rows), np.int64), offsets(rows))


def code_points(words: Sequence[str]) -> Ragged:
    codes = np.frombuffer("".join(words).encode("utf-32-le"), np.uint32)
    return Ragged(codes.astype(np.int64), offsets(words))


def strings(codes: Ragged) -> list[str]:
    text = codes.values.astype(np.uint32).tobytes().decode("utf-32-le")
    starts = codes.starts.tolist()
    return [text[start:end] for start, end in pairwise(starts)]


def offsets(rows: Sequence[Sequence[object]]) -> np.ndarray:
    return np.cumsum([0, *map(len, rows)], dtype=np.int64)


def backwards(rows: Ragged) -> Ragged:
    """Each row reversed."""
    mirrors = np.repeat(rows.starts[:-1] + rows.starts[1:] - 1, np.diff(rows.starts))
    return Ragged(rows.values[mirrors - np.arange(len(mirrors))], rows.starts)


@intrinsic
def _borrow(_: Any, array: Any, start: Any, end: Any) -> Any:
    """`array[start:end]` with no owner, so that passing it about counts no references."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        view = context.make_array(array)(context, builder, arguments[0])
        view.data = builder.gep(view.data, [arguments[1]])
        view.nitems = builder.sub(arguments[2], arguments[1])
        view.shape = builder.insert_value(view.shape, view.nitems, 0)
        view.meminfo, view.parent = view.meminfo.type(None), view.parent.type(None)
        return view._getvalue()

    return array(array, types.int64, types.int64), generate


@partial(kernel, forceinline=True)
def row(rows: Ragged, index: int) -> np.ndarray:
    """For use inside kernels, while `rows` lives."""
    return _borrow(rows.values, rows.starts[index], rows.starts[index + 1])


def head(rows: Ragged, size: int) -> Ragged:
    return Ragged(rows.values[: rows.starts[size]], rows.starts[: size + 1])
