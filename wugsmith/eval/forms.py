"""Scoring predicted forms against gold forms.

The unit is the cell: a word with its tags. A cell that the gold table lists twice has two right
forms. Predictions are matched by cell, never by row, and a missing one is wrong.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein

from wugsmith.data.inflection.forms import (
    Rows,
    as_table,
    comparable,
    input_columns,
    lemma_column,
    word_column,
)
from wugsmith.data.inflection.lemma_features import feature_columns, tags_with_features
from wugsmith.errors import InputError, quote
from wugsmith.eval import bootstrap
from wugsmith.eval.signature import signature
from wugsmith.eval.summary import Summarised
from wugsmith.protocol import Model

_METRICS = ("accuracy", "levenshtein", "top_k_accuracy", "reciprocal_rank", "log_likelihood")
_BINS = 10  # Of equal width, for calibration.

Key = tuple[str, ...]  # What identifies a cell: its input columns, each in one spelling.


@dataclass(frozen=True, eq=False, repr=False)
class Scores(Summarised):
    """How well predicted forms match gold forms.

    Attributes:
        cells: A row for each gold cell, with its prediction and its value on each metric.
        k: The length of the longest list of predictions.
        extra: The number of predicted cells that the gold table lacks.
        signature: A hash of the gold data, with the normalisation and the version.
    """

    cells: pd.DataFrame
    k: int
    extra: int
    signature: str

    @property
    def accuracy(self) -> float:
        """The share of gold cells whose first predicted form is right."""
        return float(self.cells.accuracy.mean())

    @property
    def missing(self) -> int:
        """The number of gold cells that have no prediction."""
        return int(self.cells.missing.sum())

    def summary(self) -> dict[str, float | str]:
        """Sum up the scores.

        Returns:
            The counts, the mean of each metric that the predictions allow, an interval for
            accuracy, and the signature.
        """
        means = self.cells[self._metrics()].mean().to_dict()
        around = self.interval()
        means |= {"accuracy_low": around.low, "accuracy_high": around.high}
        if "probability" in self.cells:
            bins = self.calibration()
            gaps = (bins.probability - bins.accuracy).abs()
            means["calibration_error"] = float(np.average(gaps, weights=bins.n))
        if "log_likelihood" in self.cells:  # One form with no probability makes its mean -inf.
            possible = self.cells.log_likelihood[self.cells.log_likelihood > -math.inf]
            means["impossible"] = len(self.cells) - len(possible)
            means["log_likelihood_of_possible"] = float(possible.mean())
        counts = {"n": len(self.cells), "missing": self.missing, "extra": self.extra, "k": self.k}
        return {**counts, **means, "signature": self.signature}

    def interval(self, metric: str = "accuracy", seed: int = 0) -> bootstrap.Interval:
        """Give a metric's 95% bootstrap interval, resampling lemmas.

        Args:
            metric: A column of `cells`, such as `"levenshtein"`.
            seed: The same seed gives the same interval.

        Returns:
            The `estimate`, with its `low` and `high` ends.

        Raises:
            InputError: These scores have no such metric.
        """
        return bootstrap.interval(self._column(metric), self._lemmas(), seed=seed)

    def against(self, other: "Scores", metric: str = "accuracy") -> bootstrap.PairedTest:
        """Test this system's lead over another, resampling lemmas.

        Args:
            other: The other system's scores on the same gold table.
            metric: A column of `cells`.

        Returns:
            The `difference` with its interval, and the `p_value`.

        Raises:
            InputError: The gold tables differ, or either has no such metric.
        """
        if _keys(self.cells) != _keys(other.cells):
            raise InputError("a paired test needs scores on the same gold table")
        return bootstrap.paired_test(self._column(metric), other._column(metric), self._lemmas())

    def by(self, *columns: str) -> pd.DataFrame:
        """Break the scores down.

        Args:
            *columns: One or more of `tags`, `lemma`, `seen_lemma` and `seen_tags`.

        Returns:
            A row for each group, with its size `n` and its mean on each metric.

        Raises:
            InputError: There is no such column. The last two need the training data.
        """
        keys = [self._column(column) for column in columns]
        keys = [
            k.groupby(comparable(k)).transform("first") if k.name == "tags" else k for k in keys
        ]
        groups = self.cells[self._metrics()].groupby(keys)
        return groups.size().to_frame("n").join(groups.mean()).reset_index()

    def calibration(self) -> pd.DataFrame:
        """Compare the first form's probability with its accuracy.

        Returns:
            `n`, `probability` and `accuracy`, for each tenth of probabilities that has cells.

        Raises:
            InputError: The predictions had no probabilities.
        """
        bins = np.minimum(self._column("probability") * _BINS, _BINS - 1).astype(int)
        groups = self.cells[["probability", "accuracy"]].groupby(bins.to_numpy())
        return groups.size().to_frame("n").join(groups.mean()).reset_index(drop=True)

    def errors(self) -> pd.DataFrame:
        """List the cells whose first form is wrong.

        Returns:
            The columns of the cell, a gold `form`, and the `predicted` one.
        """
        wrong = self.cells[~self.cells.accuracy]
        return wrong[[*input_columns(wrong), "form", "predicted"]]

    def _metrics(self) -> list[str]:
        return [metric for metric in _METRICS if metric in self.cells]

    def _lemmas(self) -> list[str]:
        return comparable(self.cells[lemma_column(self.cells)])

    def _column(self, name: str) -> pd.Series:
        if name not in self.cells:
            advice = "; it needs the training data" * name.startswith("seen_")
            raise InputError(f"these scores have no column {quote(name)}{advice}")
        return self.cells[name]


def score(gold: Rows, predicted: Rows, train: Rows | None = None) -> Scores:
    """Score predictions against gold forms.

    Args:
        gold: A DataFrame with `lemma`, `tags` and `form`, or tuples of the three.
        predicted: The same, or ranked lists with `rank` and `probability`, as from `predict`.
        train: The training rows. They add `seen_lemma` and `seen_tags` to the scores.

    Returns:
        The scores of each gold cell, with their summaries.

    Raises:
        InputError: There are no gold forms, a row is invalid, or a column is missing.
    """
    predicted = predicted if isinstance(predicted, pd.DataFrame) else _table(predicted)
    gold = _keyed_like(predicted, _table(gold))
    if not len(gold):
        raise InputError("there are no gold forms")
    if word_column(gold) not in predicted:  # A file of three columns does not say which it has.
        predicted = predicted.rename(columns={word_column(predicted): word_column(gold)})
    if lacking := {*input_columns(gold), "form"}.difference(predicted):
        raise InputError(f"the predictions have no column of {min(lacking)}")
    if "rank" in predicted:
        predicted = predicted.sort_values("rank", kind="stable")
    right = _rows_of_forms(_keys(gold), gold)
    lists = _rows_of_forms(
        _keys(predicted[[*input_columns(gold), *feature_columns(gold)]]), predicted
    )
    if "rank" not in predicted:
        lists = {key: dict([next(iter(forms.items()))]) for key, forms in lists.items()}

    cells = gold.iloc[[min(forms.values()) for forms in right.values()]]
    cells = cells[[*input_columns(gold), "form"]].reset_index(drop=True)
    guesses = [lists.get(key, {}) for key in right]
    firsts = [next(iter(forms), "") for forms in guesses]
    ranks = np.array(list(map(_rank, guesses, right.values())))
    cells = cells.assign(predicted=firsts, missing=[not forms for forms in guesses])
    cells["accuracy"] = ranks == 1
    cells["levenshtein"] = [
        min(Levenshtein.distance(first, form) for form in forms)
        for first, forms in zip(firsts, right.values(), strict=True)
    ]
    k = max(map(len, guesses))
    if k > 1:
        cells = cells.assign(top_k_accuracy=np.isfinite(ranks), reciprocal_rank=1 / ranks)
    if "probability" in predicted:
        probabilities = predicted.probability.tolist()
        rows = [next(iter(forms.values()), None) for forms in guesses]
        cells["probability"] = [0.0 if row is None else probabilities[row] for row in rows]
    if train is not None:
        known = _table(train, ["tags"])
        cells["seen_lemma"] = _among(cells[lemma_column(cells)], known[lemma_column(known)])
        cells["seen_tags"] = _among(cells.tags, known.tags)
    normal = pd.DataFrame([(*key, form) for key, forms in right.items() for form in forms])
    return Scores(cells, k, len(lists.keys() - right.keys()), signature(normal, norm="NFC"))


def evaluate(model: Model, gold: Rows, k: int = 10, train: Rows | None = None) -> Scores:
    """Have a model predict the gold cells, and score it.

    Args:
        model: A fitted inflector or reinflector.
        gold: A DataFrame with `lemma`, `tags` and `form`, or tuples of the three.
        k: The length of the lists to score.
        train: The training rows. They add `seen_lemma` and `seen_tags` to the scores.

    Returns:
        As `score`, with the `log_likelihood` of each cell's right forms.

    Raises:
        InputError: There are no gold forms, a row is invalid, or the model is not fitted.
    """
    gold = _table(gold)
    predicted = model.predict(gold, k)
    scores = score(gold, predicted, train)
    logs = model.log_probabilities(gold)
    rows = _rows_of_forms(_keys(_keyed_like(predicted, gold)), gold).values()
    scores.cells["log_likelihood"] = [np.logaddexp.reduce(logs[list(r.values())]) for r in rows]
    return scores


def _table(rows: Rows, needed: Sequence[str] = ("tags", "form")) -> pd.DataFrame:
    if isinstance(rows, pd.DataFrame):
        return as_table(rows, [lemma_column(rows), *needed]).reset_index(drop=True)
    return as_table(rows, ["lemma", "tags", "form"])


def _keyed_like(predicted: pd.DataFrame, gold: pd.DataFrame) -> pd.DataFrame:
    """The gold table without the columns by which the predictions do not tell cells apart."""
    gold = gold.drop(columns=[c for c in feature_columns(gold) if c not in predicted])
    # Gold rows may have both a lemma and a `source`, which can be a mere note of provenance.
    if "lemma" not in gold or "source" not in gold:
        return gold
    unused = ["lemma"] if "source" in predicted else ["source", "source_tags"]
    return gold.drop(columns=[c for c in unused if c not in predicted], errors="ignore")


def _among(cells: pd.Series, others: pd.Series) -> list[bool]:
    seen = set(comparable(others))
    return [cell in seen for cell in comparable(cells)]


def _keys(table: pd.DataFrame) -> list[Key]:
    table = table.assign(tags=tags_with_features(table))  # Homonyms may differ in gender.
    return list(zip(*(comparable(table[column]) for column in input_columns(table)), strict=True))


def _rows_of_forms(keys: list[Key], table: pd.DataFrame) -> dict[Key, dict[str, int]]:
    """Each cell's distinct forms, in order, with the first row that has each."""
    cells: dict[Key, dict[str, int]] = defaultdict(dict)
    for row, (key, form) in enumerate(zip(keys, comparable(table.form.fillna("")), strict=True)):
        cells[key].setdefault(form, row)
    return dict(cells)


def _rank(guesses: dict[str, int], right: dict[str, int]) -> float:
    return next((rank for rank, form in enumerate(guesses, 1) if form in right), math.inf)
