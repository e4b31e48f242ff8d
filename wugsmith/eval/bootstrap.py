"""Intervals and paired tests that resample whole groups.

The forms of one lemma, like the responses of one speaker, are not independent, so resampling
rows would give intervals that are too narrow.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from wugsmith.errors import InputError


@dataclass(frozen=True)
class Interval:
    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class PairedTest:
    """The first system's mean minus the second's, and a two-sided p-value."""

    difference: Interval
    p_value: float


def interval(
    values: ArrayLike, groups: ArrayLike, *, level: float = 0.95, draws: int = 2000, seed: int = 0
) -> Interval:
    """The mean of per-item values, with a percentile bootstrap interval."""
    sums, sizes = _by_group(values, groups)
    rng = np.random.default_rng(seed)
    picks = (rng.integers(len(sums), size=shape) for shape in _batches(draws, len(sums)))
    means = np.concatenate([sums[pick].sum(axis=1) / sizes[pick].sum(axis=1) for pick in picks])
    low, high = np.quantile(means, [(1 - level) / 2, (1 + level) / 2], method="nearest")
    return Interval(float(sums.sum() / sizes.sum()), float(low), float(high))


def paired_test(
    first: ArrayLike, second: ArrayLike, groups: ArrayLike, *, draws: int = 2000, seed: int = 0
) -> PairedTest:
    """Compare two systems' values on the same items.

    The interval is a bootstrap over groups. The p-value comes from swapping the two systems
    within randomly chosen groups, which stays valid when there are few of them.
    """
    if np.shape(first) != np.shape(second):
        raise InputError("a paired test needs both systems' values for the same items")
    differences = np.asarray(first, dtype=float) - np.asarray(second, dtype=float)
    sums, _ = _by_group(differences, groups)
    rng = np.random.default_rng(seed)
    swapped = np.concatenate([rng.choice([-1, 1], s) @ sums for s in _batches(draws, len(sums))])
    extreme = np.sum(np.abs(swapped) >= abs(sums.sum()) * (1 - 1e-9))
    difference = interval(differences, groups, draws=draws, seed=seed)
    return PairedTest(difference, float((extreme + 1) / (draws + 1)))


def _by_group(values: ArrayLike, groups: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    codes, _ = pd.factorize(np.asarray(groups), sort=True, use_na_sentinel=False)
    if not len(codes) or np.shape(values) != codes.shape:
        raise InputError("resampling needs at least one value, and one group for each value")
    return np.bincount(codes, np.asarray(values, dtype=float)), np.bincount(codes)


def _batches(draws: int, groups: int) -> Iterator[tuple[int, int]]:
    """Shapes that cover all the draws in bounded memory."""
    step = max(1, 1_000_000 // groups)
    return ((min(step, draws - start), groups) for start in range(0, draws, step))
