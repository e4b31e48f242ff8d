"""The scores of one system on one table, whatever the task."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from wugsmith.errors import InputError, quote
from wugsmith.eval.metrics import Metric, bound_names
from wugsmith.eval.resampling import Interval, Measured, PairedTest

_BINS = 10  # Of equal width, for calibration.


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    """How well a system does. Each key of `summary()` is also an attribute, as in `.accuracy`.

    Attributes:
        items: A row for each item, with what the system made of it.
        columns: Those of `items` that say what was asked, and what was right.
        groups: The lemma, speaker or other group of each item. Whole groups are resampled.
        metrics: How each metric is worked out from the items.
        headlines: The metrics that `summary` gives an interval. The first is the default.
        signature: A hash of the gold data, with the settings and the version.
        facts: Counts, and any figures that hold only of the whole table.
    """

    items: pd.DataFrame
    columns: Sequence[str]
    groups: np.ndarray
    metrics: Mapping[str, Metric]
    headlines: Sequence[str]
    signature: str
    facts: Mapping[str, Any] = field(default_factory=dict)

    def summary(self, seed: int = 0) -> dict[str, Any]:
        """Sum up the scores.

        Args:
            seed: The same seed gives the same intervals.

        Returns:
            The number of items `n`, each metric, 95% intervals such as `accuracy_low` and
            `accuracy_high`, the other facts, and the signature.
        """
        found: dict[str, Any] = {"n": len(self.items)}
        for name, metric in self.metrics.items():
            found[name] = metric.value(self.items)
            if name in self.headlines:
                around = self.interval(name, seed)
                found |= dict(zip(bound_names(name), (around.low, around.high), strict=True))
        return {**found, **self.facts, "signature": self.signature}

    def interval(self, metric: str | None = None, seed: int = 0) -> Interval:
        """Give a metric's 95% bootstrap interval, resampling groups.

        Args:
            metric: Its name in `summary()`. By default the task's main one, such as accuracy.
            seed: The same seed gives the same interval.

        Returns:
            The `estimate`, with its `low` and `high` ends. With one group, the ends are NaN.

        Raises:
            InputError: These scores have no such metric.
        """
        measured = self.measured(metric)
        around = measured.interval(seed=seed)
        return around if measured.size > 1 else Interval(around.estimate, np.nan, np.nan)

    def against(self, other: "Scores", metric: str | None = None, seed: int = 0) -> PairedTest:
        """Test this system's lead over another, resampling groups.

        Args:
            other: The other system's scores on the same gold table.
            metric: As for `interval`.
            seed: The same seed gives the same result.

        Returns:
            The `difference` with its interval, and the `p_value`.

        Raises:
            InputError: The gold tables differ, or either has no such metric.
        """
        shared = [column for column in self.columns if column in other.columns]
        if not shared or self._asked(shared) != other._asked(shared):
            raise InputError("a paired test needs scores on the same gold table")
        metric = metric or self.headlines[0]
        return self.measured(metric).against(other.measured(metric), seed=seed)

    def by(self, *columns: str) -> pd.DataFrame:
        """Break the scores down.

        Args:
            *columns: One or more of `items`, such as `tags`, `lemma` or `seen_lemma`.

        Returns:
            A row for each of their values, with its number of items `n` and each metric.

        Raises:
            InputError: There is no such column. Those named `seen_...` need the training data.
        """
        if not columns:
            raise InputError("name a column to break the scores down by")
        parts = self.items.groupby(
            [self._column(name).to_numpy() for name in columns], dropna=False
        )
        table = parts.size().rename_axis(list(columns)).to_frame("n")
        numbers = parts.ngroup().to_numpy()
        splits_groups = pd.Series(numbers).groupby(self.groups).nunique().max() > 1
        for name, metric in self.metrics.items():
            if not (metric.needs_whole_groups and splits_groups):
                table[name] = metric.values(self.items, numbers)
        return table.reset_index()

    def calibration(self) -> pd.DataFrame:
        """Compare the first output's probability with its accuracy.

        Returns:
            `n`, `probability` and `accuracy`, for each tenth of probabilities that has items.

        Raises:
            InputError: The predictions had no probabilities.
        """
        items = pd.concat([self._column("probability"), self._column("accuracy")], axis=1)
        counts = (
            self.items["count"].to_numpy() if "count" in self.items else np.ones(len(items), int)
        )
        bins = np.minimum(items["probability"].to_numpy() * _BINS, _BINS - 1).astype(int)
        totals = items.mul(counts, axis=0).assign(n=counts).groupby(bins).sum()
        means = totals[["probability", "accuracy"]].div(totals["n"], axis=0)
        return totals[["n"]].join(means).reset_index(drop=True)

    def errors(self) -> pd.DataFrame:
        """List the items whose first output is wrong.

        Returns:
            What was asked, what was right, and what was `predicted`.

        Raises:
            InputError: The items are not right or wrong, as ratings are not.
        """
        wrong = self.items[~self._column("accuracy").to_numpy(bool)]
        return wrong[[*self.columns, "predicted"]]

    def measured(self, metric: str | None = None) -> Measured:
        """Prepare a metric for resampling.

        Args:
            metric: As for `interval`.

        Returns:
            What it takes from each item.

        Raises:
            InputError: These scores have no such metric.
        """
        name = metric or self.headlines[0]
        if name not in self.metrics:
            raise InputError(
                f"these scores have no metric {quote(name)}; they have {', '.join(self.metrics)}"
            )
        return Measured.of(self.metrics[name], self.items, self.groups)

    def __getattr__(self, name: str) -> Any:
        # Through `vars`, as unpickling asks for attributes before there are any.
        if name in vars(self).get("metrics", ()):
            return self.metrics[name].value(self.items)
        if name in vars(self).get("facts", ()):
            return self.facts[name]
        may_be_summed = name == "n" or name.endswith(("_low", "_high"))
        if may_be_summed and name in (summary := self.summary()):
            return summary[name]
        raise AttributeError(f"these scores have no {name!r}")

    def __repr__(self) -> str:
        return pd.Series(self.summary()).to_string(float_format="{:.4f}".format)

    def _asked(self, columns: list[str]) -> list[tuple[str, ...]]:
        return sorted(
            zip(map(str, self.groups), *(map(str, self.items[c]) for c in columns), strict=True)
        )

    def _column(self, name: str) -> pd.Series:
        if name not in self.items:
            advice = "; it needs the training data" * name.startswith("seen_")
            raise InputError(f"these scores have no column {quote(name)}{advice}")
        return self.items[name]


def joined(parts: Sequence[Scores]) -> Scores:
    """The scores of all folds as one, with the metrics that they share and without their facts."""
    first = parts[0]
    return replace(
        first,
        items=pd.concat([part.items for part in parts], ignore_index=True),
        groups=np.array([f"{group} {n}" for n, part in enumerate(parts) for group in part.groups]),
        metrics={n: m for n, m in first.metrics.items() if all(n in p.metrics for p in parts)},
        signature=f"folds:{len(parts)}|first {first.signature}",
        facts={},
    )
