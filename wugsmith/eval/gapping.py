"""The three scores of AGRR-2019 (Ponomareva et al. 2019).

Binary is the F-score of the class. Resolution averages an F-score of characters over cV and V,
and full over all six elements. Both leave out the sentences that both sides call negative, and
give 0 where the class is wrong.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from wugsmith.data.gapping.spans import ELEMENTS, as_sentences, spans_of
from wugsmith.errors import InputError, quote
from wugsmith.eval import resampling
from wugsmith.eval.signature import signature
from wugsmith.eval.summary import Summarised


@dataclass(frozen=True, eq=False, repr=False)
class Scores(Summarised):
    """`sentences` has the two classes and an F-score for each element, for every gold row."""

    sentences: pd.DataFrame
    signature: str

    def counted(self) -> pd.DataFrame:
        """The sentences that either side calls positive, with their `resolution` and `full`."""
        rows = self.sentences[self.sentences.gold + self.sentences.predicted > 0]
        resolution, full = rows[["cV", "V"]].mean(axis=1), rows[list(ELEMENTS)].mean(axis=1)
        return rows.assign(resolution=resolution, full=full)

    def summary(self) -> dict[str, float | str]:
        rows = self.counted()
        hits = int((rows.gold == rows.predicted).sum())
        found: dict[str, float] = {"n": len(self.sentences)}
        found["precision"] = hits / max(1, int(rows.predicted.sum()))
        found["recall"] = hits / max(1, int(rows.gold.sum()))
        for name in ("binary", "resolution", "full"):
            values = rows.gold == rows.predicted if name == "binary" else rows[name]
            bounds = np.zeros(3)
            if len(rows):
                bounds[:] = list(vars(resampling.interval(values, np.arange(len(rows)))).values())
            if name == "binary":  # From the share of hits among the counted sentences to F.
                bounds = 2 * bounds / (1 + bounds)
            found |= {f"{name}_{n}": b for n, b in zip(_BOUNDS, bounds.tolist(), strict=True)}
        return {**found, "signature": self.signature}


_BOUNDS = ("f1", "low", "high")


def score(gold: pd.DataFrame, predicted: pd.DataFrame) -> Scores:
    """The two tables must hold the same sentences, in the same order."""
    gold, predicted = as_sentences(gold, labelled=True), as_sentences(predicted, labelled=True)
    _check_same_sentences(gold, predicted)
    rows = [
        {"text": right["text"], "gold": right["class"], "predicted": guess["class"]}
        | {element: _f_score(right, guess, element) for element in ELEMENTS}
        for right, guess in zip(gold.to_dict("records"), predicted.to_dict("records"), strict=True)
    ]
    return Scores(pd.DataFrame(rows, gold.index), signature(gold))


def _f_score(gold: Mapping[Any, Any], predicted: Mapping[Any, Any], element: str) -> float:
    if gold["class"] != predicted["class"]:
        return 0.0
    # An empty span, as a gap is, counts as one character.
    right, guess = (
        {
            at
            for start, end, _ in spans_of(row, [element])
            for at in range(start, max(end, start + 1))
        }
        for row in (gold, predicted)
    )
    return 2 * len(right & guess) / (len(right) + len(guess)) if right or guess else 1.0


def _check_same_sentences(gold: pd.DataFrame, predicted: pd.DataFrame) -> None:
    if gold.empty:
        raise InputError("there are no gold sentences")
    unit = gold.index.name or "row"
    for (at, right), (place, guess) in zip(gold.text.items(), predicted.text.items(), strict=False):
        if right.rstrip() != guess.rstrip():
            raise InputError(
                f"{unit} {at} of the gold sentences is {quote(right)}, but {unit} {place} of the "
                f"predicted ones is {quote(guess)}; they must be the same, character for character"
            )
    if len(gold) != len(predicted):
        side, longer = ("gold", gold) if len(gold) > len(predicted) else ("predicted", predicted)
        raise InputError(
            f"there are {len(gold):,} gold sentences and {len(predicted):,} predicted ones: "
            f"{unit} {longer.index[min(len(gold), len(predicted))]} of the {side} has no partner"
        )
