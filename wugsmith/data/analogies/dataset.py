"""Every two rows with the same tags, as a sequence that is never written out."""

import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from wugsmith import limits
from wugsmith.data.analogies.encoding import CharacterEncoder, pad_analogies
from wugsmith.data.inflection.forms import Rows, as_table, comparable
from wugsmith.errors import InputError, quote

Encoder = Callable[[str], Any] | str | None

_COLUMNS = ["lemma", "tags", "form"]


class Analogies(Sequence[Any]):
    """Item n is (A, B, C, D): the lemma and form of one row, and those of another.

    Args:
        rows: A table of lemma, tags and form. Each row pairs with the later ones that have its
            tags.
        other: A second table, perhaps of another language, whose rows are the partners instead.
        encoder: A function of a word, or `"characters"` for a `CharacterEncoder` of these words.
        trivial: Whether a row also pairs with itself.

    Raises:
        InputError: If a table lacks a column, or a cell is empty.

    >>> data = Analogies([("cat", "PL", "cats"), ("go", "PST", "went"), ("ox", "PL", "oxen")])
    >>> len(data), data[1]
    (4, ('cat', 'cats', 'ox', 'oxen'))
    """

    def __init__(
        self, rows: Rows, other: Rows | None = None, encoder: Encoder = None, trivial: bool = True
    ) -> None:
        tables = [as_table(own, _COLUMNS)[_COLUMNS] for own in (rows, other) if own is not None]
        self.rows = pd.concat(tables, ignore_index=True)
        self._words = self.rows[["lemma", "form"]].to_numpy(object)
        self._groups, _ = pd.factorize(pd.Series(comparable(self.rows.tags), dtype=object))
        # A row's partners are a run of `_seconds`, in which each group's rows stand together.
        firsts, offset = self._groups[: len(tables[0])], len(self.rows) - len(tables[-1])
        self._seconds = offset + np.argsort(self._groups[offset:], kind="stable")
        grouped = self._groups[self._seconds]
        if other is None:
            self._runs = np.argsort(self._seconds) + (not trivial)
        else:
            self._runs = np.searchsorted(grouped, firsts)
        self._starts = np.r_[0, np.cumsum(np.searchsorted(grouped, firsts, "right") - self._runs)]
        if isinstance(encoder, str) and encoder != "characters":
            raise InputError(f"the encoder is 'characters' or a function, not {quote(encoder)}")
        self.encoder = CharacterEncoder(self.vocabulary) if isinstance(encoder, str) else encoder

    def __len__(self) -> int:
        return int(self._starts[-1])

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return self._items(range(len(self))[index])
        return self._items([operator.index(index)])[0]

    def __iter__(self) -> Iterator[Any]:
        for positions in self.chunks(4096):
            yield from self._items(positions)

    def __repr__(self) -> str:
        return f"<{len(self):,} analogies from {len(self.rows):,} rows>"

    @property
    def features(self) -> list[str]:
        """The tag bundles, each as it was first written."""
        return self.rows.tags.groupby(self._groups).first().tolist()

    @property
    def vocabulary(self) -> list[str]:
        return sorted(set(self._words.ravel()))

    @property
    def features_in_analogies(self) -> list[str]:
        features = self.features
        return [features[group] for group in self._paired_groups()]

    @property
    def vocabulary_in_analogies(self) -> list[str]:
        return sorted(set(self._words[np.isin(self._groups, self._paired_groups())].ravel()))

    def table(self, positions: ArrayLike) -> pd.DataFrame:
        """Some analogies, as text.

        Args:
            positions: Their places in this sequence.

        Returns:
            Columns `a`, `b`, `c`, `d` and `tags`.

        Raises:
            IndexError: If a position is past the end.
        """
        pairs = self._pairs(positions)
        table = pd.DataFrame(self._words[pairs].reshape(-1, 4), columns=list("abcd"))
        return table.assign(tags=self.rows.tags.to_numpy()[pairs[:, 0]])

    def sample(self, n: int, seed: int = 0) -> pd.DataFrame:
        """Draw different analogies at random.

        Args:
            n: How many, at most.
            seed: The same seed gives the same sample.

        Returns:
            The columns of `table`.

        Raises:
            InputError: If n is below 1.
        """
        if n < 1:
            raise InputError(f"the size of a sample must be 1 or more, not {n}")
        rng = np.random.default_rng(limits.check_seed(seed))
        return self.table(rng.choice(len(self), min(n, len(self)), replace=False))

    def batches(self, size: int, seed: int | None = None) -> Iterator[np.ndarray]:
        """The encoded analogies, so many at a time.

        Args:
            size: How many in each batch.
            seed: If it is given, the analogies are shuffled.

        Returns:
            Arrays of (analogies, 4, length), padded with 0.

        Raises:
            InputError: If there is no encoder, or the size is below 1.
        """
        if self.encoder is None:
            raise InputError("batches need an encoder, such as encoder='characters'")
        return (pad_analogies(self._items(positions)) for positions in self.chunks(size, seed))

    def chunks(self, size: int, seed: int | None = None) -> Iterator[np.ndarray]:
        """All positions, so many at a time.

        Args:
            size: How many in each chunk.
            seed: If it is given, the positions are shuffled.

        Returns:
            Arrays of positions, for `table`.

        Raises:
            InputError: If the size is below 1.
        """
        if size < 1:
            raise InputError(f"the size of a batch must be 1 or more, not {size}")
        order = (
            range(len(self)) if seed is None else np.random.default_rng(seed).permutation(len(self))
        )
        return (np.asarray(order[start : start + size]) for start in range(0, len(self), size))

    def _pairs(self, positions: ArrayLike) -> np.ndarray:
        at = np.asarray(positions, np.int64)
        if ((at < -len(self)) | (at >= len(self))).any():
            raise IndexError(f"there are {len(self):,} analogies")
        at = at + len(self) * (at < 0)
        firsts = np.searchsorted(self._starts, at, "right") - 1
        seconds = self._seconds[self._runs[firsts] + at - self._starts[firsts]]
        return np.column_stack([firsts, seconds])

    def _items(self, positions: ArrayLike) -> list[tuple[Any, ...]]:
        words = self._words[self._pairs(positions)].reshape(-1, 4).tolist()
        return [tuple(map(self.encoder or str, analogy)) for analogy in words]

    def _paired_groups(self) -> np.ndarray:
        return np.unique(self._groups[np.flatnonzero(np.diff(self._starts))])
