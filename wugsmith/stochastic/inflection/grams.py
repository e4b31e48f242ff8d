"""Words as vectors of n-grams."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse

from wugsmith.stochastic.inflection.ragged import pack


def _grams_of(word: str, sizes: Sequence[int]) -> list[str]:
    edged = f"\n{word}\n"
    return [edged[at : at + size] for size in sizes for at in range(len(edged) - size + 1)]


def gram_numbers(words: Iterable[str], sizes: Sequence[int]) -> dict[str, int]:
    """A column for each n-gram of these sizes that the words have."""
    grams = dict.fromkeys(gram for word in words for gram in _grams_of(word, sizes))
    return {gram: number for number, gram in enumerate(grams)}


def gram_matrix(
    words: Iterable[str], numbers: dict[str, int], sizes: Sequence[int]
) -> sparse.csr_array:
    """How often each word has each n-gram. Its edges count as letters."""
    found = [[numbers[g] for g in _grams_of(word, sizes) if g in numbers] for word in words]
    columns, starts = pack(found)
    shape = len(found), len(numbers)
    matrix = sparse.csr_array((np.ones(len(columns)), columns, starts), shape)
    matrix.sum_duplicates()
    return matrix
