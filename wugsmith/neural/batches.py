"""Examples of many lengths, as batches of few shapes: each shape is compiled on its own.

An example is a named tuple of arrays, each of which is padded with zeros along its first axis.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

Example = Any


class Bucket(NamedTuple):
    members: np.ndarray  # Positions in the list of examples.
    padded: Example

    def take(self, rows: np.ndarray) -> Example:
        return type(self.padded)(*(field[rows] for field in self.padded))

    def batches(self, rows: int) -> Iterator[tuple[np.ndarray, Example]]:
        """The members in order. The last batch is filled with repeats, which are not listed."""
        for start in range(0, len(self.members), rows):
            picked = np.arange(start, start + rows) % len(self.members)
            yield self.members[start : start + rows], self.take(picked)


def make_buckets(examples: Sequence[Example], price: float, step: int = 2) -> list[Bucket]:
    """Group examples by length. A shape is kept if it saves `price` positions of padding.

    Lengths are rounded up to a multiple of `step`, so that compiled shapes recur.
    """
    lengths = -(-np.array([list(map(len, example)) for example in examples]) // step) * step
    longest = lengths.max(1)
    groups = [np.flatnonzero(longest == length) for length in np.unique(longest)]

    def positions(*parts: np.ndarray) -> int:
        members = np.concatenate(parts)
        return len(members) * lengths[members].max(0).sum()

    while len(groups) > 1:
        waste = [positions(a, b) - positions(a) - positions(b) for a, b in pairwise(groups)]
        if waste[at := int(np.argmin(waste))] > price:
            break
        groups[at : at + 2] = [np.concatenate(groups[at : at + 2])]
    return [Bucket(g, pad([examples[i] for i in g.tolist()], lengths[g].max(0))) for g in groups]


def standard_batches(
    examples: Sequence[Example], positions: int
) -> Iterator[tuple[np.ndarray, Example]]:
    """Batches in shapes that recur from call to call, for examples with fields of one length."""
    lengths = np.array([max(16, len(example[0])) for example in examples])
    steps = 2 ** (np.log2(lengths).astype(int) - 1)  # Giving 16, 24, 32, 48, 64, 96 and so on.
    lengths = -(-lengths // steps) * steps
    order = np.argsort(-lengths, kind="stable")
    # The longest go first, so that shorter ones fill up the last batch of each length.
    while len(order):
        length = lengths[order[0]]
        rows = max(1, positions // length) if len(examples) > 2 else 1
        members, order = order[:rows], order[rows:]
        chosen = [examples[i] for i in np.resize(members, rows).tolist()]
        yield members, pad(chosen, [length] * len(chosen[0]))


def pad(examples: Sequence[Example], lengths: Iterable[Any]) -> Example:
    fields = []
    for arrays, length in zip(zip(*examples, strict=True), lengths, strict=True):
        field = np.zeros((len(arrays), length, *arrays[0].shape[1:]), arrays[0].dtype)
        for row, array in zip(field, arrays, strict=True):
            row[: len(array)] = array
        fields.append(field)
    return type(examples[0])(*fields)
