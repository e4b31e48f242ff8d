"""Splitting a table so that no lemma, or no pair of words, is on two sides."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from wugsmith import limits
from wugsmith.data.inflection.forms import as_table, comparable, lemma_column
from wugsmith.errors import InputError

Splits = tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]


def split_by_lemma(
    table: pd.DataFrame, dev: float = 0.1, test: float = 0.1, seed: int = 0
) -> Splits:
    """Split a table so that no lemma is in two parts.

    Args:
        table: Rows with a `lemma` or a `source`.
        dev: The share of the lemmas for development.
        test: The share for testing.
        seed: The same seed gives the same split.

    Returns:
        The training, development and test rows, under their own index labels.

    Raises:
        InputError: The shares are out of range, or leave nothing for training.
    """
    column = lemma_column(table)
    return _split(table, comparable(as_table(table, [column])[column]), "lemmas", dev, test, seed)


def split_by_pair(
    table: pd.DataFrame, dev: float = 0.1, test: float = 0.1, seed: int = 0
) -> Splits:
    """Split a table so that no pair of words is in two parts, whatever its tags or order.

    Args:
        table: Rows with a `lemma` and a `form`.
        dev: The share of the pairs for development.
        test: The share for testing.
        seed: The same seed gives the same split.

    Returns:
        The training, development and test rows, under their own index labels.

    Raises:
        InputError: The shares are out of range, or leave nothing for training.
    """
    table = as_table(table, ["lemma", "form"])
    pairs = zip(comparable(table.lemma), comparable(table.form), strict=True)
    return _split(table, ["\t".join(sorted(pair)) for pair in pairs], "pairs", dev, test, seed)


def _split(
    table: pd.DataFrame, keys: Sequence[str], units: str, dev: float, test: float, seed: int
) -> Splits:
    if not (dev >= 0 and test >= 0 and dev + test < 1):
        raise InputError("the shares for dev and test must be 0 or more, and sum to less than 1")
    codes, distinct = pd.factorize(pd.Series(keys), sort=True)
    sizes = [max(1, round(share * len(distinct))) if share else 0 for share in (dev, test)]
    if sum(sizes) >= len(distinct):
        raise InputError(f"{len(distinct)} {units} are too few to split: none is left for training")
    places = np.random.default_rng(limits.check_seed(seed)).permutation(len(distinct))[codes]
    end_of_dev, end_of_test = np.cumsum(sizes)
    is_dev, is_train = places < end_of_dev, places >= end_of_test
    return table[is_train], table[is_dev], table[~is_dev & ~is_train]
