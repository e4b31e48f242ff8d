"""Metrics: how a table of scored items is summed up in one number.

A metric works in two steps, so that it can be resampled. `measure` takes a few numbers from each
item. `statistic` turns those into the metric, with each group of items counted any number of
times: once for the estimate itself, and as often as it was drawn for a bootstrap.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

# From how often each group counts, of shape (draws, groups), to a value for each draw.
Statistic = Callable[[np.ndarray], np.ndarray]

# A variance below this, among standardised values, is rounding error.
_NO_VARIANCE = 1e-12
# A metric with one of these in its name is better when it is lower.
_LOSSES = re.compile(
    "nll|error|distance|levenshtein|rmse|aic|bic|loss|perplexity|missing|impossible"
)


def is_loss(name: str) -> bool:
    """Whether less of a metric is better."""
    return bool(_LOSSES.search(name))


def bound_names(name: str) -> tuple[str, str]:
    """What a summary calls the ends of a metric's interval: `pearson_r` has `pearson_low`."""
    stem = name.removesuffix("_f1").removesuffix("_r")
    return f"{stem}_low", f"{stem}_high"


class Metric(ABC):
    """One way to sum up a table of items."""

    # Whether its value is known only for whole groups, as a speaker's joint likelihood is.
    needs_whole_groups = False

    @abstractmethod
    def measure(self, items: pd.DataFrame) -> np.ndarray:
        """Shape (items, numbers)."""

    @abstractmethod
    def statistic(self, numbers: np.ndarray, groups: np.ndarray) -> Statistic:
        """For what `measure` gave, and the number of each item's group, from 0 up."""

    def value(self, items: pd.DataFrame) -> float:
        """The metric of these items, each counted once."""
        statistic = self.statistic(self.measure(items), np.zeros(len(items), int))
        return float(statistic(np.ones((1, 1)))[0])

    def values(self, items: pd.DataFrame, parts: np.ndarray) -> np.ndarray:
        """The metric of each part of the items, given the number of each item's part."""
        return np.array([self.value(rows) for _, rows in items.groupby(parts)])


class _OfSums(Metric):
    """A function of the totals of the items' numbers."""

    @abstractmethod
    def combine(self, totals: np.ndarray) -> np.ndarray:
        """From shape (numbers, draws)."""

    def statistic(self, numbers: np.ndarray, groups: np.ndarray) -> Statistic:
        sums = np.array([np.bincount(groups, column, minlength=1) for column in numbers.T])

        def of(times: np.ndarray) -> np.ndarray:
            with np.errstate(divide="ignore", invalid="ignore"):
                return self.combine(sums @ times.T)

        return of

    def values(self, items: pd.DataFrame, parts: np.ndarray) -> np.ndarray:
        totals = np.array([np.bincount(parts, column) for column in self.measure(items).T])
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.combine(totals)


@dataclass(frozen=True)
class Mean(_OfSums):
    """The mean of a column. Items count by the column `weight`, if one is named.

    Where no item has any weight, the mean is `if_none`.
    """

    column: str
    weight: str | None = None
    needs_whole_groups: bool = False
    if_none: float = np.nan

    def measure(self, items: pd.DataFrame) -> np.ndarray:
        weights = items[self.weight].to_numpy(float) if self.weight else np.ones(len(items))
        values = np.where(weights > 0, items[self.column].to_numpy(float), 0)
        return np.column_stack([values * weights, weights])

    def combine(self, totals: np.ndarray) -> np.ndarray:
        values, weights = totals
        return np.where(weights > 0, values / weights, self.if_none)


@dataclass(frozen=True)
class Ratio(_OfSums):
    """The total of one column over that of another, as an error rate is."""

    numerator: str
    denominator: str

    def measure(self, items: pd.DataFrame) -> np.ndarray:
        return items[[self.numerator, self.denominator]].to_numpy(float)

    def combine(self, totals: np.ndarray) -> np.ndarray:
        numerator, denominator = totals
        return numerator / denominator


@dataclass(frozen=True)
class RootMeanSquare(_OfSums):
    """The root of the mean squared difference between two columns."""

    first: str
    second: str

    def measure(self, items: pd.DataFrame) -> np.ndarray:
        differences = (items[self.first] - items[self.second]).to_numpy(float)
        return np.column_stack([differences**2, np.ones(len(items))])

    def combine(self, totals: np.ndarray) -> np.ndarray:
        squares, count = totals
        return np.sqrt(squares / count)


@dataclass(frozen=True)
class Pearson(_OfSums):
    """The correlation of two columns. It is NaN where one does not vary, or is infinite."""

    first: str
    second: str

    def measure(self, items: pd.DataFrame) -> np.ndarray:
        # Standardised, so that a paired test can swap the items of systems on different scales.
        pairs = items[[self.first, self.second]].to_numpy(float)
        with np.errstate(divide="ignore", invalid="ignore"):
            spreads = np.where(np.ptp(pairs, axis=0) > 0, pairs.std(axis=0), np.nan)
            x, y = ((pairs - pairs.mean(axis=0)) / spreads).T
        return np.column_stack([np.ones(len(x)), x, y, x * x, y * y, x * y])

    def values(self, items: pd.DataFrame, parts: np.ndarray) -> np.ndarray:
        return Metric.values(self, items, parts)  # An infinite item spoils only its own part.

    def combine(self, totals: np.ndarray) -> np.ndarray:
        x, y, xx, yy, xy = totals[1:] / totals[0]
        variances = np.array([xx - x * x, yy - y * y])
        correlations = ((xy - x * y) / np.sqrt(variances.prod(axis=0))).clip(-1, 1)
        return np.where(variances.min(axis=0) > _NO_VARIANCE, correlations, np.nan)


@dataclass(frozen=True)
class Spearman(Metric):
    """The correlation of the ranks of two columns. Each draw ranks its own items."""

    first: str
    second: str

    def measure(self, items: pd.DataFrame) -> np.ndarray:
        return items[[self.first, self.second]].rank().to_numpy(float)

    def statistic(self, numbers: np.ndarray, groups: np.ndarray) -> Statistic:
        levels = [np.unique(column, return_inverse=True)[1] for column in numbers.T]

        def of_one_draw(times: np.ndarray) -> float:
            weights = times[groups]
            x, y = (_centred_ranks(level, weights) for level in levels)
            spread = np.sqrt((weights @ x**2) * (weights @ y**2))
            return weights @ (x * y) / spread if spread else np.nan

        return lambda times: np.array(list(map(of_one_draw, times)))


def _centred_ranks(levels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each item's rank less the mean rank, where it is there `weights` times. Ties share."""
    sizes = np.bincount(levels, weights)
    middles = np.cumsum(sizes) - sizes / 2
    return middles[levels] - sizes.sum() / 2
