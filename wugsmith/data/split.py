"""Splitting a table so that no lemma is on two sides."""

import numpy as np
import pandas as pd

from wugsmith.data.forms import as_table, comparable, lemma_column
from wugsmith.errors import InputError


def split_by_lemma(
    table: pd.DataFrame, dev: float = 0.1, test: float = 0.1, seed: int = 0
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Training, development and test rows. `dev` and `test` are shares of the lemmas."""
    if not (dev >= 0 and test >= 0 and dev + test < 1):
        raise InputError("the shares for dev and test must be 0 or more, and sum to less than 1")
    column = lemma_column(table)
    words = comparable(as_table(table, [column])[column])
    lemmas, distinct = pd.factorize(pd.Series(words), sort=True)
    sizes = [max(1, round(share * len(distinct))) if share else 0 for share in (dev, test)]
    if sum(sizes) >= len(distinct):
        raise InputError(f"{len(distinct)} lemmas are too few to split: none is left for training")
    places = np.random.default_rng(seed).permutation(len(distinct))[lemmas]
    part = np.digitize(places, np.cumsum(sizes))
    return table[part == 2], table[part == 0], table[part == 1]
