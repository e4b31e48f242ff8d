"""Scoring predicted forms against gold forms.

The unit is the cell: a word with its tags. A cell that the gold table lists twice has two right
forms. Predictions are matched by cell, never by row, and a missing one is wrong.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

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
from wugsmith.errors import InputError
from wugsmith.eval.metrics import Mean
from wugsmith.eval.scores import Scores
from wugsmith.eval.signature import signature
from wugsmith.eval.tasks.base import Items, Task

if TYPE_CHECKING:
    from wugsmith.model import Model

_METRICS = ("accuracy", "levenshtein", "top_k_accuracy", "reciprocal_rank")

Key = tuple[str, ...]  # What identifies a cell: its input columns, each in one spelling.


class InflectionTask(Task):
    """From a lemma or another form, and tags, to a form. Lemmas are the groups."""

    def gold(self, items: Items) -> pd.DataFrame:
        return _table(items)

    def evaluate(self, model: "Model", gold: pd.DataFrame, k: int, by: str | None) -> Scores:
        """As `score`, with the `log_likelihood` of each cell's right forms."""
        predicted = model.predict(gold, k)
        scores = score(gold, predicted)
        logs = model.log_probabilities(gold)
        forms = _rows_of_forms(_keys(_keyed_like(predicted, gold)), gold).values()
        rows = [list(of_cell.values()) for of_cell in forms]
        likelihoods = np.array([np.logaddexp.reduce(logs[own]) for own in rows])
        possible = likelihoods[likelihoods > -math.inf]  # One impossible form makes the mean -inf.
        facts = {
            "impossible": len(likelihoods) - len(possible),
            "log_likelihood_of_possible": float(possible.mean()) if len(possible) else math.nan,
        }
        return replace(
            scores,
            items=scores.items.assign(log_likelihood=likelihoods),
            groups=self.groups(gold, by)[[own[0] for own in rows]] if by else scores.groups,
            metrics={**scores.metrics, "log_likelihood": Mean("log_likelihood")},
            facts={**scores.facts, **facts},
        )

    def with_training(self, scores: Scores, train: Items) -> Scores:
        cells, known = scores.items, _table(train, ["tags"])
        seen_lemma = _among(cells[lemma_column(cells)], known[lemma_column(known)])
        seen_tags = _among(cells.tags, known.tags)
        return replace(scores, items=cells.assign(seen_lemma=seen_lemma, seen_tags=seen_tags))


INFLECTION = InflectionTask("inflection", ("lemma", "tags"), grouping=("lemma", "source"))
REINFLECTION = InflectionTask("reinflection", ("source", "tags"), grouping=("lemma", "source"))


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
    # One bundle is written in one way, so that `by("tags")` keeps it together.
    cells["tags"] = cells.tags.groupby(np.array(comparable(cells.tags))).transform("first")
    normal = pd.DataFrame([(*key, form) for key, forms in right.items() for form in forms])
    facts = {"missing": int(cells.missing.sum()), "extra": len(lists.keys() - right.keys()), "k": k}
    scores = Scores(
        items=cells,
        columns=[*input_columns(cells), "form"],
        groups=INFLECTION.groups(cells),
        metrics={name: Mean(name) for name in _METRICS if name in cells},
        headlines=["accuracy"],
        signature=signature(normal, norm="NFC"),
        facts=facts,
    )
    if "probability" in cells:
        bins = scores.calibration()
        error = np.average((bins.probability - bins.accuracy).abs(), weights=bins.n)
        scores = replace(scores, facts={**facts, "calibration_error": float(error)})
    return scores if train is None else INFLECTION.with_training(scores, train)


def _table(rows: Items, needed: Sequence[str] = ("tags", "form")) -> pd.DataFrame:
    if isinstance(rows, pd.DataFrame):
        return as_table(rows, [lemma_column(rows), *needed]).reset_index(drop=True)
    return as_table([] if rows is None else rows, ["lemma", "tags", "form"])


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
