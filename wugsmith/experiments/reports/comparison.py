"""The systems of one task and data set, side by side, as tables of text."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from wugsmith.eval import resampling
from wugsmith.eval.across import Families, language_means, overall_means
from wugsmith.eval.metrics import bound_names
from wugsmith.experiments.sweeps.results import Results
from wugsmith.experiments.sweeps.runs import Record

_EXAMPLES = 4  # For each language and system.


@dataclass(frozen=True, eq=False)
class Comparison:
    title: str
    rows: pd.DataFrame  # Of the results, with a column `system`.
    metric: str
    higher_is_better: bool
    families: Families  # By `tested_on`.
    results: Results

    @cached_property
    def own(self) -> pd.DataFrame:
        """The rows that train and test on the same domain, which stands as their language."""
        rows = self.rows[self.rows.trained_on == self.rows.tested_on]
        return rows.assign(language=rows.tested_on)

    @cached_property
    def scores(self) -> pd.DataFrame:
        return self._means(self.metric)

    @cached_property
    def overall(self) -> pd.DataFrame:
        """Over the languages that every system has, or means would not compare."""
        rows = self.own[self.own.language.isin(self.scores.dropna().index)]
        return overall_means(rows[rows.metric == self.metric], by="system", families=self.families)

    def table(self) -> pd.DataFrame:
        low, high = (self._means(end).reindex_like(self.scores) for end in bound_names(self.metric))
        cells = pd.DataFrame(np.vectorize(_with_interval, [str])(self.scores, low, high))
        cells = cells.set_axis(self.scores.index).set_axis(self.scores.columns, axis=1)
        if (count := len(self.scores.dropna())) > 1:
            overall = self.overall
            names = f"mean of {count}", f"balanced over {overall.families.iloc[0]} families"
            columns = ["mean", "low", "high"], ["balanced", "balanced_low", "balanced_high"]
            for name, own in zip(names, columns, strict=True):
                cells.loc[name] = overall[own].apply(lambda row: _with_interval(*row), axis=1)
        return cells.rename_axis(index=self.metric, columns=None)

    def other_metrics(self) -> pd.DataFrame:
        rows = self.own[~self.own.metric.str.endswith(("_low", "_high"))]
        means = rows.pivot_table("value", "metric", "system", sort=False)
        seconds = {key: record["seconds"] for key, record in self._records.items()}
        if seconds:
            means.loc["seconds a run"] = pd.Series(seconds).groupby(level=1).mean()
        return means.map(_number).rename_axis(index="mean over runs", columns=None)

    def paired_tests(self) -> pd.DataFrame:
        """The best system against each other one: over families, then within each language."""
        scores, rows = self.scores, []
        means = (scores.dropna() if len(scores.dropna()) else scores).mean()
        best = means.idxmax() if self.higher_is_better else means.idxmin()
        for other in scores.columns.drop(best):
            both = scores[[best, other]].dropna()
            families = [self.families[name] for name in both.index]
            if len(set(families)) > 1:
                test = resampling.paired_test(both[best], both[other], families)
                rows.append(("all, by family", other, test))
            for language in both.index:
                first, second = self._items(language, best), self._items(language, other)
                if len(first) and first.index.equals(second.index):
                    groups = first.index.get_level_values("group")
                    rows.append((language, other, resampling.paired_test(first, second, groups)))
        cells = [
            (where, other, _with_interval(*vars(test.difference).values()), f"{test.p_value:.2g}")
            for where, other, test in rows
        ]
        columns = ["language", "against", f"{best} minus it", "p"]
        return pd.DataFrame(cells, columns=columns).set_index("language")

    def matrices(self) -> dict[str, pd.DataFrame]:
        rows = self.rows[self.rows.metric == self.metric]
        return {
            str(system): own.pivot_table("value", "trained_on", "tested_on", sort=False)
            .map(_number)
            .rename_axis(index="trained on (rows), tested on (columns)", columns=None)
            for system, own in rows.groupby("system", sort=False)
            if (own.trained_on != own.tested_on).any()
        }

    def examples(self) -> pd.DataFrame:
        firsts = {key[:2]: record for key, record in reversed(self._records.items())}
        rows = [
            {"language": language, "system": system, **example}
            for (language, system), record in reversed(firsts.items())
            for example in record["examples"][:_EXAMPLES]
        ]
        return pd.DataFrame(rows).set_index("language") if rows else pd.DataFrame()

    def signatures(self) -> pd.DataFrame:
        return self.own[["language", "signature"]].drop_duplicates().set_index("language")

    def _means(self, metric: str) -> pd.DataFrame:
        return language_means(self.own[self.own.metric == metric], by="system")

    @cached_property
    def _records(self) -> dict[tuple[str, str, int], Record]:
        runs = self.own[["language", "system", "seed", "run"]].drop_duplicates().to_numpy()
        found = {(name, system, seed): self.results.record(run) for name, system, seed, run in runs}
        return {key: record for key, record in found.items() if record}

    def _items(self, language: str, system: str) -> pd.Series:
        """Each item's value, averaged over the seeds that were scored on the same items."""
        seeds = [
            pd.DataFrame(record["items"]).assign(signature=record["signature"]).reset_index()
            for key, record in self._records.items()
            if key[:2] == (language, system) and record["items"]
        ]
        if not seeds:
            return pd.Series()
        return pd.concat(seeds).groupby(["signature", "group", "index"]).value.mean()


def _number(value: float) -> str:
    if np.isnan(value):
        return ""
    return f"{value:,.0f}" if value % 1 == 0 and abs(value) > 1 else f"{value:.3f}"


def _with_interval(value: float, low: float, high: float) -> str:
    return _number(value) + ("" if np.isnan(low + high) else f" [{low:.3f}, {high:.3f}]")
