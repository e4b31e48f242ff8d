"""How well a model's judgements follow people's ratings, for a model of any task."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from wugsmith.errors import InputError, in_row, quote
from wugsmith.eval.metrics import Pearson, Spearman
from wugsmith.eval.scores import Scores
from wugsmith.eval.signature import signature
from wugsmith.eval.tasks.base import Task

if TYPE_CHECKING:
    from wugsmith.model import Model

RATING = "rating"


def evaluate(model: "Model", rated: pd.DataFrame, by: str | None = None) -> Scores:
    """Correlate the model's `goodness` of each row with the row's rating."""
    return score(model.task, rated.assign(score=model.goodness(rated)), by)


def score(task: Task, rated: pd.DataFrame, by: str | None = None) -> Scores:
    """Correlate the columns `score` and `rating`, over rows. Other columns stay, for `by`.

    A score of minus infinity ranks last, and leaves Pearson's correlation undefined.
    """
    if not len(rated):
        raise InputError("there are no ratings")
    ratings = pd.to_numeric(rated[RATING], errors="coerce").to_numpy(float)
    for row in np.flatnonzero(~np.isfinite(ratings)):
        cell = quote(rated[RATING].iloc[row])
        raise in_row(rated.index[row], f"the rating is {cell}, which is not a number")
    items = rated.assign(**{RATING: ratings})
    columns = [name for name in (*task.inputs, task.output, RATING) if name in items]
    return Scores(
        items=items,
        columns=columns,
        groups=task.groups(items, by),
        metrics={"spearman_r": Spearman("score", RATING), "pearson_r": Pearson("score", RATING)},
        headlines=["spearman_r", "pearson_r"],
        signature=signature(items[columns]),
    )
