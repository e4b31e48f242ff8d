"""What a task is: its columns, its groups and its metrics.

To add a task, make a `Task` in a file beside this one, and name it as its models' `task`:

    STRESS = Task("stress", inputs=("word",), output="stressed", grouping=("word",))

That is enough for `evaluate`, `compare`, `cross_validate` and `ensemble`. Each row is then a
response, or `count` of them, and is scored by its likelihood and by its rank. A task that reads
its tables in its own way overrides `table`. One with metrics of its own overrides `evaluate`,
which builds a `Scores` from a table of items and the classes in `eval/metrics.py`.

A table with a column `rating` is scored by `ratings.py`, for a model of any task.
"""

import warnings
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeAlias
from unicodedata import normalize

import numpy as np
import pandas as pd

from wugsmith.errors import InputError, in_row, quote
from wugsmith.eval.metrics import Mean, Metric
from wugsmith.eval.scores import Scores
from wugsmith.eval.signature import signature

if TYPE_CHECKING:
    from wugsmith.model import Model

# A table, or its rows as tuples, or as bare values where it has one column.
Items: TypeAlias = pd.DataFrame | Iterable[Any] | None


@dataclass(frozen=True)
class Task:
    """What models of one kind are given, what they predict, and how they are scored.

    Attributes:
        name: What messages call it.
        inputs: The columns that a model is given.
        output: The column that it predicts.
        grouping: The columns whose values are resampled, and held out, whole. The first one
            that a table has counts. With none, each row is a group.
        rival: What `compare` calls a model, in the heading of its first column.
        compared_k: The length of the lists that `compare` scores. With 0, it takes likelihoods
            alone, and no model has to search.
    """

    name: str
    inputs: tuple[str, ...]
    output: str = "form"
    grouping: tuple[str, ...] = ()
    rival: str = "model"
    compared_k: int = 1

    def table(self, items: Items, more: Sequence[str] = ()) -> pd.DataFrame:
        """A checked table with the inputs and the columns in `more`. It keeps any others."""
        columns = [*self.inputs, *more]
        if items is None and not columns:
            return pd.DataFrame(index=range(1))
        if not isinstance(items, pd.DataFrame):
            if items is None or isinstance(items, str) or not isinstance(items, Iterable):
                raise InputError(f"expected a DataFrame, or rows of {', '.join(columns)}")
            rows = [(row,) if isinstance(row, str) else row for row in items]
            if any(len(row) != len(columns) for row in rows):
                raise InputError(f"each row must hold {', '.join(columns)}")
            items = pd.DataFrame(rows, columns=columns)
        table: pd.DataFrame = items
        for column in columns:
            if column not in table:
                raise InputError(f"the table has no column named {quote(column)}")
            if (is_missing := table[column].isna()).any():
                raise in_row(is_missing.idxmax(), f"the {column} is missing")
        return table

    def gold(self, items: Items) -> pd.DataFrame:
        """A checked table of inputs with their right, or observed, outputs."""
        return self.table(items, [self.output])

    def group_column(self, table: pd.DataFrame, by: str | None = None) -> str | None:
        """The column that groups a table's rows: `by`, or else the task's own."""
        if by is not None and by not in table:
            raise InputError(f"the table needs a column named {quote(by)}")
        named = (name for name in self.grouping if name in table and (table[name] != "").any())
        return by or next(named, None)

    def groups(self, table: pd.DataFrame, by: str | None = None) -> np.ndarray:
        """The group of each row."""
        column = self.group_column(table, by)
        if column is None:
            return np.arange(len(table))
        return np.array([normalize("NFC", str(cell).strip()) for cell in table[column].tolist()])

    def comparable(self, output: str) -> str:
        """An output without the differences that carry no meaning."""
        return normalize("NFC", output.strip())

    def with_outputs(self, inputs: pd.DataFrame, outputs: Sequence[str]) -> pd.DataFrame:
        """A table in which a model can score outputs that it, or another model, predicted."""
        return inputs.assign(**{self.output: outputs})

    def refit(self, model: Any, train: pd.DataFrame, **options: Any) -> "Model":
        """A model like this one, fitted to one fold's training rows. `model` stays as it is."""
        return copy(model).fit(train, **options)

    def evaluate(self, model: "Model", gold: pd.DataFrame, k: int, by: str | None) -> Scores:
        """Score a model on what `gold` gave, with lists of k outputs, or with none if k is 0.

        Losses are in nats per response. A model that knows how speakers differ has a method
        `joint_log_likelihood(table, column)`, which gives `nll_joint` as well.
        """
        counts = counts_of(gold)
        rows, counts = gold[counts > 0], counts[counts > 0]
        if not len(rows):
            raise InputError("there are no held-out responses")
        columns = [name for name in (*self.inputs, self.output) if name in rows]
        items = rows.assign(count=counts, nll_marginal=-model.log_probabilities(rows))
        self._warn_of_impossible(items, columns)
        metrics: dict[str, Metric] = {"nll_marginal": Mean("nll_marginal", "count")}
        column = self.group_column(rows, by)
        if column and hasattr(model, "joint_log_likelihood"):
            # Each response takes an equal share of its group's loss.
            names = rows[column].astype(str).to_numpy()
            losses = -model.joint_log_likelihood(rows, column).loc[names].to_numpy()
            sizes = pd.Series(counts).groupby(names).transform("sum").to_numpy()
            items["nll_joint"] = losses / sizes
            metrics["nll_joint"] = Mean("nll_joint", "count", needs_whole_groups=True)
        headlines = [list(metrics)[-1]]
        if k and self.inputs:
            items = items.assign(**self._ranked(model, rows, k))
            listed = ["accuracy", "top_k_accuracy", "reciprocal_rank"] if k > 1 else ["accuracy"]
            metrics |= {name: Mean(name, "count") for name in listed}
            headlines.append("accuracy")
        total = float(counts.sum())
        return Scores(
            items=items,
            columns=columns,
            groups=self.groups(rows, by),
            metrics=metrics,
            headlines=headlines,
            signature=signature(items[[*columns, "count"]]),
            facts={"n": int(total) if total.is_integer() else total},
        )

    def with_training(self, scores: Scores, train: Items) -> Scores:
        """The scores with a column such as `seen_input` for each input: whether training had it."""
        known = self.gold(train)
        names = [name for name in self.inputs or [self.output] if name in scores.items]
        seen = {f"seen_{name}": scores.items[name].isin(known[name]).to_numpy() for name in names}
        return replace(scores, items=scores.items.assign(**seen))

    def _ranked(self, model: "Model", rows: pd.DataFrame, k: int) -> dict[str, Any]:
        """The columns that say where each row's output stands in the model's list."""
        inputs = model._inputs(rows)
        asked = row_kinds(inputs)
        distinct = inputs.iloc[np.unique(asked, return_index=True)[1]].reset_index(drop=True)
        listed = model.predict(distinct, k)
        places: list[dict[str, int]] = [{} for _ in range(len(distinct))]
        for number, rank, output in zip(
            listed.index, listed["rank"], listed[self.output], strict=True
        ):
            places[number].setdefault(self.comparable(output), rank)

        def rank_of(number: int, output: str | tuple[str, ...]) -> float:
            options = output if isinstance(output, tuple) else (output,)  # Any one of several.
            found = (places[number].get(self.comparable(str(one)), np.inf) for one in options)
            return min(found, default=np.inf)

        ranks = np.array(list(map(rank_of, asked, rows[self.output])), float)
        firsts = listed[listed["rank"] == 1].reindex(asked)
        return {
            "predicted": firsts[self.output].fillna("").to_numpy(),
            "probability": firsts["probability"].fillna(0.0).to_numpy(),
            "accuracy": ranks == 1,
            "top_k_accuracy": np.isfinite(ranks),
            "reciprocal_rank": 1 / ranks,
        }

    def _warn_of_impossible(self, items: pd.DataFrame, columns: list[str]) -> None:
        lost = items[np.isinf(items["nll_marginal"].to_numpy())]
        if len(lost) and self.output in lost:
            *asked, output = map(quote, lost[columns].iloc[0])
            what = " of ".join([output, *asked[:1]])
            warnings.warn(f"a {self.rival}'s loss is infinite: it cannot make {what}", stacklevel=4)


def row_kinds(table: pd.DataFrame) -> np.ndarray:
    """A number for each row, from 0 up in order of appearance. Equal rows share one."""
    return pd.factorize(pd.Series(list(map(repr, table.to_numpy(object).tolist()))))[0]


def counts_of(table: pd.DataFrame) -> np.ndarray:
    """How many responses each row stands for."""
    if "count" not in table:
        return np.ones(len(table))
    counts = pd.to_numeric(table["count"], errors="coerce").to_numpy(float)
    for row in np.flatnonzero(~(np.isfinite(counts) & (counts >= 0))):
        cell = quote(table["count"].iloc[row])
        raise in_row(table.index[row], f"count is {cell}; expected 0 or more")
    return counts
