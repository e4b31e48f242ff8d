"""Intervals, paired tests and folds, all of which keep groups whole.

The forms of one lemma, like the responses of one speaker, are not independent. Resampling rows
would give intervals that are too narrow, and dealing rows into folds would leak.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from wugsmith.errors import InputError
from wugsmith.eval.metrics import Mean, Metric, Statistic

DRAWS = 2000
_NUMBERS_AT_ONCE = 1_000_000  # Draws times groups, which bounds the memory.
_ROUNDING = 1e-12  # Leads that are this close are tied.


@dataclass(frozen=True)
class Interval:
    """An `estimate`, with the `low` and `high` ends of its interval."""

    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class PairedTest:
    """The first system's value minus the second's, and a two-sided p-value."""

    difference: Interval
    p_value: float


@dataclass(frozen=True, eq=False)
class Measured:
    """What a metric took from each item, and the number of the item's group."""

    metric: Metric
    numbers: np.ndarray
    groups: np.ndarray

    @classmethod
    def of(cls, metric: Metric, items: pd.DataFrame, groups: ArrayLike) -> "Measured":
        """Measure a table of items."""
        return cls(metric, metric.measure(items), _numbered(groups))

    @property
    def size(self) -> int:
        """The number of groups."""
        return int(self.groups.max()) + 1

    def statistic(self) -> Statistic:
        """The metric, as a function of how often each group counts."""
        return self.metric.statistic(self.numbers, self.groups)

    def interval(self, *, level: float = 0.95, draws: int = DRAWS, seed: int = 0) -> Interval:
        """The metric, with its interval."""
        return bootstrap(self.statistic(), self.size, level=level, draws=draws, seed=seed)

    def minus(self, other: "Measured", *, draws: int = DRAWS, seed: int = 0) -> Interval:
        """The lead over another system on the same groups, with its interval."""
        own, others = self.statistic(), other.statistic()
        return bootstrap(lambda t: own(t) - others(t), self.size, draws=draws, seed=seed)

    def against(self, other: "Measured", *, draws: int = DRAWS, seed: int = 0) -> PairedTest:
        """Test that lead by swapping the systems within random groups, which is valid for few."""
        difference = self.minus(other, draws=draws, seed=seed)
        both = self.metric.statistic(
            np.vstack([self.numbers, other.numbers]),
            np.concatenate([self.groups, other.groups + self.size]),
        )
        rng, leads = np.random.default_rng(seed), []
        for shape in _batches(draws, self.size):
            kept = rng.integers(2, size=shape).astype(float)
            mixed = np.hstack([kept, 1 - kept])
            leads.append(both(mixed) - both(1 - mixed))
        if not np.isfinite(difference.estimate):
            return PairedTest(difference, np.nan)
        as_large = abs(difference.estimate) - _ROUNDING
        extreme = np.sum(~(np.abs(np.concatenate(leads)) < as_large))
        return PairedTest(difference, float((extreme + 1) / (draws + 1)))


def bootstrap(
    statistic: Statistic, groups: int, *, level: float = 0.95, draws: int = DRAWS, seed: int = 0
) -> Interval:
    """A statistic of so many groups, with its percentile interval.

    Draws in which it is undefined are left out. An estimate that is not finite has no interval.
    """
    rng, values = np.random.default_rng(seed), []
    with np.errstate(invalid="ignore"):
        estimate = float(statistic(np.ones((1, groups)))[0])
    if not np.isfinite(estimate):
        return Interval(estimate, np.nan, np.nan)
    for shape in _batches(draws, groups):
        picks = rng.integers(groups, size=shape)
        picks += groups * np.arange(len(picks))[:, None]  # Each draw is counted in its own row.
        times = np.bincount(picks.ravel(), minlength=picks.size).reshape(shape)
        values.append(statistic(times.astype(float)))
    drawn = np.concatenate(values)
    ends = [(1 - level) / 2, (1 + level) / 2]
    low, high = np.quantile(drawn[~np.isnan(drawn)], ends, method="nearest")
    return Interval(estimate, float(low), float(high))


def interval(
    values: ArrayLike, groups: ArrayLike, *, level: float = 0.95, draws: int = DRAWS, seed: int = 0
) -> Interval:
    """Give the mean of per-item values a percentile bootstrap interval.

    Args:
        values: A number for each item.
        groups: The lemma, speaker or other group of each item. Whole groups are resampled.
        level: The interval's coverage.
        draws: The number of resamples.
        seed: The same seed gives the same interval.

    Returns:
        The `estimate`, with its `low` and `high` ends.

    Raises:
        InputError: There are no values, or not one group for each.
    """
    return _means(values, groups).interval(level=level, draws=draws, seed=seed)


def paired_test(
    first: ArrayLike, second: ArrayLike, groups: ArrayLike, *, draws: int = DRAWS, seed: int = 0
) -> PairedTest:
    """Compare the means of two systems on the same items.

    The interval is a bootstrap over groups. The p-value comes from swapping the two systems
    within randomly chosen groups, which stays valid when there are few of them.

    Args:
        first: One system's value on each item.
        second: The other's.
        groups: The group of each item.
        draws: The number of resamples, and of swaps.
        seed: The same seed gives the same result.

    Returns:
        The `difference` with its 95% interval, and the two-sided `p_value`.

    Raises:
        InputError: There are no values, or the three differ in length.
    """
    if np.shape(first) != np.shape(second):
        raise InputError("a paired test needs both systems' values for the same items")
    return _means(first, groups).against(_means(second, groups), draws=draws, seed=seed)


def deal_folds(
    groups: ArrayLike, folds: int, seed: int, *, spread: ArrayLike | None = None
) -> np.ndarray:
    """The fold of each item, from 0 up. The groups are shuffled, and dealt out in turn.

    Groups that share a value of `spread`, such as the cells of one lemma, are dealt one after
    the other, and so go to different folds.
    """
    numbers = _numbered(groups)
    turns = np.random.default_rng(seed).permutation(numbers.max(initial=-1) + 1)
    if spread is not None:
        kinds = np.empty(len(turns), int)
        kinds[numbers] = _numbered(spread)
        turns = np.argsort(np.lexsort((turns, kinds)))
    return (turns % folds)[numbers]


def _means(values: ArrayLike, groups: ArrayLike) -> Measured:
    if not np.size(groups) or np.shape(values) != np.shape(groups):
        raise InputError("resampling needs at least one value, and one group for each value")
    return Measured.of(Mean("value"), pd.DataFrame({"value": np.asarray(values, float)}), groups)


def _numbered(groups: ArrayLike) -> np.ndarray:
    """By sorted name, so that the order of the items makes no difference."""
    return pd.factorize(np.asarray(groups), sort=True, use_na_sentinel=False)[0]


def _batches(draws: int, groups: int) -> Iterator[tuple[int, int]]:
    step = max(1, _NUMBERS_AT_ONCE // groups)
    return ((min(step, draws - start), groups) for start in range(0, draws, step))
