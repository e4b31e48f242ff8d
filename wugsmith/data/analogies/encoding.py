"""Words as arrays of character ids, for networks."""

from collections.abc import Iterable, Sequence
from typing import Any
from unicodedata import normalize

import numpy as np

PAD, UNKNOWN, START, END = range(4)


class CharacterEncoder:
    """Ids for the characters of some words. Call it with a word to get that word's ids.

    Args:
        words: The words whose characters get ids. Any other character is UNKNOWN.
        edges: Whether START and END enclose each word.

    >>> encoder = CharacterEncoder(["ab"])
    >>> encoder("bax"), encoder.decode([5, 4, 0])
    (array([5, 4, 1]), 'ba')
    """

    def __init__(self, words: Iterable[str], edges: bool = False) -> None:
        letters = sorted(set(normalize("NFC", "\n".join(words))) - {"\n"})
        self.symbols, self.edges = ["", "\ufffd", "", "", *letters], edges
        self._ids = {letter: number for number, letter in enumerate(letters, END + 1)}

    def __len__(self) -> int:
        return len(self.symbols)

    def __call__(self, word: str) -> np.ndarray:
        ids = [self._ids.get(letter, UNKNOWN) for letter in normalize("NFC", word)]
        return np.array([START, *ids, END] if self.edges else ids, np.int64)

    def decode(self, ids: Iterable[int]) -> str:
        """Turn ids back into a word.

        Args:
            ids: The characters' ids. Padding and edges are passed over.

        Returns:
            The word.
        """
        return "".join(self.symbols[number] for number in ids)


def pad_analogies(analogies: Sequence[Sequence[Any]]) -> np.ndarray:
    """Put encoded analogies into one array. It serves as a `collate_fn`.

    Args:
        analogies: Each is four arrays.

    Returns:
        Shape (analogies, 4, length), padded with 0.
    """
    words = [np.atleast_1d(word) for analogy in analogies for word in analogy]
    shape = (len(words), max(map(len, words)), *words[0].shape[1:])
    padded = np.full(shape, PAD, np.result_type(*{word.dtype for word in words}))
    for row, word in zip(padded, words, strict=True):
        row[: len(word)] = word
    return padded.reshape(len(analogies), 4, *shape[1:])
