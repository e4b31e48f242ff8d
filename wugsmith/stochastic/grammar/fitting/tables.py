"""Checks on observations as users bring them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from wugsmith.data.grammar.observations import Observations, named
from wugsmith.errors import InputError, quote


def as_table(observations: Observations, *required: str) -> pd.DataFrame:
    """Observations as a table that has `input` and the columns required, with no gaps."""
    observations = named(observations)
    if not len(observations):
        raise InputError("there are no observations")
    for column in ("input", *required):
        if column not in observations:
            raise InputError(f"the observations need a column named {quote(column)}")
        if (missing := observations[column].isna()).any():
            raise InputError(f"row {missing.idxmax()} of the observations has no {column}")
    return observations


def numbers(table: pd.DataFrame, column: str) -> np.ndarray:
    """A column that must hold finite numbers."""
    values = pd.to_numeric(table[column], errors="coerce").to_numpy(float)
    if len(bad := np.flatnonzero(~np.isfinite(values))):
        cell = quote(table[column].iloc[bad[0]])
        raise InputError(f"row {table.index[bad[0]]}: {column} is {cell}, which is not a number")
    return values


def counts(table: pd.DataFrame) -> np.ndarray:
    """How many responses each row stands for."""
    values = numbers(table, "count") if "count" in table else np.ones(len(table))
    if (values < 0).any():
        raise InputError(f"row {table.index[values.argmin()]}: a count cannot be negative")
    return values


def distinct_columns(rows: Sequence[Any]) -> tuple[np.ndarray, np.ndarray]:
    """As `np.unique(rows, axis=1, return_inverse=True)`, but unsorted and much faster."""
    array = np.array(rows, dtype=float)
    codes = np.zeros(array.shape[1], dtype=int)
    for row in array:
        codes = pd.factorize(codes * len(row) + pd.factorize(row)[0])[0]
    return array[:, np.unique(codes, return_index=True)[1]], codes
