"""Missing reflexes: from the other words of a cognate set to the word of one language."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from wugsmith.data.cognates.sets import daughters_of, segmented, variants
from wugsmith.errors import InputError
from wugsmith.eval.scores import Scores
from wugsmith.eval.tasks.base import Items, Task

if TYPE_CHECKING:
    from wugsmith.model import Model

ANCESTOR = "ancestor"  # The protolanguage's name here, where `form` is the word to be predicted.


class CognateTask(Task):
    """A table has a column for each language. One input is a whole row, given as a dictionary."""

    def table(self, items: Items, more: Sequence[str] = ()) -> pd.DataFrame:
        if isinstance(items, pd.DataFrame):  # What `predict` adds is no language.
            items = items.drop(columns=["rank", "probability", "rating"], errors="ignore")
        return segmented(items)

    def gold(self, items: Items) -> pd.DataFrame:
        table = self.table(items)
        is_rated = isinstance(items, pd.DataFrame) and "rating" in items
        return table.assign(rating=items["rating"]) if is_rated else table  # type: ignore[index]


class ReflexTask(CognateTask):
    """Each word of the gold sets is hidden in turn, unless a column `language` says which."""

    def evaluate(self, model: "Model", gold: pd.DataFrame, k: int, by: str | None) -> Scores:
        gold = gold.reset_index(drop=True)
        asked = gold if "language" in gold else _each_word(gold)
        scores = super().evaluate(model, asked, k, None)
        return replace(
            scores,
            columns=[name for name in ("id", "language", "form") if name in asked],
            groups=self.groups(gold, by)[asked.index],
            headlines=["accuracy"],
        )


REFLEXES = ReflexTask("reflexes", inputs=("reflexes",))


def _each_word(sets: pd.DataFrame) -> pd.DataFrame:
    """A row for each word that has a cognate, under its set's label. Of variants, the first."""
    sets = sets.rename(columns={"form": ANCESTOR})
    languages = daughters_of(sets)
    has_word = sets[languages].to_numpy() != ""
    rows, columns = np.nonzero(has_word & (has_word.sum(axis=1, keepdims=True) > 1))
    if not len(rows):
        raise InputError("no cognate set has words in two languages")
    words = [" ".join(variants(cell)[0]) for cell in sets[languages].to_numpy()[rows, columns]]
    return sets.iloc[rows].assign(language=np.array(languages)[columns], form=words)
