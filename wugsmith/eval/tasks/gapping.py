"""The three scores of AGRR-2019 (Ponomareva et al. 2019).

Binary is the F-score of the class. Resolution averages an F-score of characters over cV and V,
and full over all six elements. Both leave out the sentences that both sides call negative, and
give 0 where the class is wrong.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from wugsmith.data.gapping.markup import bracketed
from wugsmith.data.gapping.spans import ELEMENTS, as_sentences, spans_of
from wugsmith.errors import InputError, quote
from wugsmith.eval.metrics import Mean
from wugsmith.eval.scores import Scores
from wugsmith.eval.signature import signature

_METRICS = {
    "precision": Mean("is_hit", weight="predicted_class", if_none=0),
    "recall": Mean("is_hit", weight="class", if_none=0),
    # F is twice the hits, over the positives of both sides.
    "binary_f1": Mean("is_hit", weight="positives", if_none=0),
    "resolution_f1": Mean("resolution", weight="is_counted", if_none=0),
    "full_f1": Mean("full", weight="is_counted", if_none=0),
}


def score(gold: pd.DataFrame, predicted: pd.DataFrame) -> Scores:
    """Score the classes and the spans of sentences.

    Args:
        gold: Sentences with their classes and spans, as from `read_gapping`.
        predicted: The same sentences in the same order, as from a resolver's `predict`.

    Returns:
        The scores. Their `items` have an F-score for each element of each sentence.

    Raises:
        InputError: There are no sentences, or the two tables differ in them.
    """
    gold, predicted = as_sentences(gold, labelled=True), as_sentences(predicted, labelled=True)
    _check_same_sentences(gold, predicted)
    rows = [
        {
            "text": right["text"],
            "class": right["class"],
            "predicted_class": guess["class"],
            "expected": bracketed(right["text"], spans_of(right)),
            "predicted": bracketed(guess["text"], spans_of(guess)),
            **{element: _f_score(right, guess, element) for element in ELEMENTS},
        }
        for right, guess in zip(gold.to_dict("records"), predicted.to_dict("records"), strict=True)
    ]
    items = pd.DataFrame(rows, gold.index)
    items["positives"] = items["class"] + items["predicted_class"]
    items["is_hit"], items["is_counted"] = items.positives == 2, items.positives > 0
    items["resolution"] = items[["cV", "V"]].mean(axis=1)
    items["full"] = items[list(ELEMENTS)].mean(axis=1)
    items["accuracy"] = ~items.is_counted | (items.full == 1)
    return Scores(
        items=items,
        columns=["text", "expected"],
        groups=np.arange(len(items)),
        metrics=_METRICS,
        headlines=["full_f1", "resolution_f1", "binary_f1"],
        signature=signature(gold),
    )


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
