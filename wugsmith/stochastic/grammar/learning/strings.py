"""Many strings of numbers in two flat arrays, as kernels take them."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np


class Strings(NamedTuple):
    """String `i` is `items[first[i] : first[i + 1]]`."""

    items: np.ndarray
    first: np.ndarray

    @classmethod
    def of(cls, strings: Sequence[Sequence[int]]) -> "Strings":
        items = np.fromiter(chain.from_iterable(strings), dtype=np.int32)
        return cls(items, starts([len(string) for string in strings]))

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.first)

    def listed(self) -> list[list[int]]:
        return [part.tolist() for part in np.split(self.items, self.first[1:])[:-1]]

    def followed_by(self, other: "Strings") -> "Strings":
        first = np.concatenate([self.first[:-1], self.first[-1] + other.first])
        return Strings(np.concatenate([self.items, other.items]), first)

    def keeping(self, is_kept: np.ndarray) -> "Strings":
        """The same strings, with only the items that are marked."""
        return Strings(self.items[is_kept], starts(is_kept)[self.first])


def starts(lengths: Sequence[int] | np.ndarray) -> np.ndarray:
    """Where each part begins if they are laid end to end, and then where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
