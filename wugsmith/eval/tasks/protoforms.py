"""Scoring reconstructed protoforms against gold ones.

Predictions are matched by id, and a missing one counts as empty. Where the gold table gives
variants, the closest counts. Error rates are summed distances over summed gold lengths.
"""

from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import zip_longest
from typing import TYPE_CHECKING
from unicodedata import normalize

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein

from wugsmith.data.cognates.sets import Word, daughters_of, segmented, variants
from wugsmith.data.features import FEATURES, feature_matrix
from wugsmith.errors import InputError
from wugsmith.eval.metrics import Mean, Ratio
from wugsmith.eval.scores import Scores
from wugsmith.eval.signature import signature
from wugsmith.eval.tasks.reflexes import CognateTask

if TYPE_CHECKING:
    from wugsmith.model import Model

_METRICS = {
    "accuracy": Mean("accuracy"),
    "edit_distance": Mean("edit_distance"),
    "character_edit_distance": Mean("character_distance"),
    "character_error_rate": Ratio("character_distance", "characters"),
    "phoneme_error_rate": Ratio("edit_distance", "segments"),
    "feature_error_rate": Ratio("feature_distance", "segments"),
}


class ProtoformTask(CognateTask):
    """From a set of reflexes to its protoform. Each set is a group of its own."""

    def evaluate(self, model: "Model", gold: pd.DataFrame, k: int, by: str | None) -> Scores:
        """As `score`, with the `log_likelihood` of each set's first protoform."""
        if "form" not in gold:
            raise InputError("the table has no column of protoforms")
        gold = gold[gold.form != ""].reset_index(drop=True)
        if not len(gold):
            raise InputError("there are no gold protoforms")
        listed = model.predict(gold, k)
        scores = score(gold, listed)
        has_reflex = (gold[daughters_of(gold)] != "").any(axis=1).to_numpy()
        logs = np.full(len(gold), -np.inf)
        logs[has_reflex] = model.log_probabilities(gold[has_reflex])
        rights = list(map(variants, gold.form))
        pairs = zip(listed.index, map(variants, listed.form), strict=True)
        found = {row for row, words in pairs if not set(words).isdisjoint(rights[row])}
        items = scores.items.assign(
            probability=listed.probability[listed["rank"] == 1].to_numpy(),
            top_k_accuracy=gold.index.isin(found),
            log_likelihood=logs,
        )
        added = ["top_k_accuracy", "log_likelihood"] if k > 1 else ["log_likelihood"]
        metrics = {**scores.metrics, **{name: Mean(name) for name in added}}
        return replace(scores, items=items, metrics=metrics, groups=self.groups(gold, by))


PROTOFORMS = ProtoformTask("protoforms", inputs=("reflexes",))


def score(gold: pd.DataFrame, predicted: pd.DataFrame) -> Scores:
    """Score the first-ranked `form` of each set. Gold sets without a protoform are left out.

    Args:
        gold: Cognate sets, with the right protoform under `form`.
        predicted: What a model's `predict` gives. Rows are matched by `id`, or else by index label.

    Returns:
        The scores. Their `summary()` has the metrics, and `items` each set's distances.

    Raises:
        InputError: If there are no gold protoforms, or no prediction matches a gold set.
    """
    if "rank" in predicted:
        predicted = predicted[predicted["rank"] == 1]
    by_id = "id" in gold and "id" in predicted
    wanted, guesses = _keyed(gold, by_id), _keyed(predicted, by_id)
    if not wanted.keys() & guesses.keys():
        raise InputError("no prediction has the id of a gold set")
    rows, pairs = [], []
    for key, rights in wanted.items():
        if not rights:
            continue
        guess = next(iter(guesses.get(key, ())), ())
        right = min(rights, key=lambda word: Levenshtein.distance(word, guess))
        pairs.append((right, guess))
        rows.append(
            {
                "id": key[0],
                "form": " ".join(right),
                "predicted": " ".join(guess),
                "accuracy": right == guess,
                "edit_distance": Levenshtein.distance(right, guess),
                "character_distance": Levenshtein.distance("".join(right), "".join(guess)),
                "feature_distance": feature_distance(right, guess),
                "segments": len(right),
                "characters": len("".join(right)),
            }
        )
    if not rows:
        raise InputError("there are no gold protoforms")
    sets = pd.DataFrame(rows)
    return Scores(
        items=sets,
        columns=["id", "form"],
        groups=np.arange(len(sets)),
        metrics=_METRICS,
        headlines=["accuracy"],
        signature=signature(sets[["id", "form"]], norm="NFC"),
        facts={"missing": int((sets.predicted == "").sum()), "bcubed_f": bcubed_f(pairs)},
    )


def feature_distance(first: Word, second: Word) -> float:
    """Edit distance in which a substitution costs the share of features that differ.

    Args:
        first: A word, as a tuple of segments.
        second: Another.

    Returns:
        The cost of the cheapest edits. An insertion or a deletion costs 1.
    """
    row = list(map(float, range(len(second) + 1)))
    for a in first:
        above, row = row, [row[0] + 1]
        for j, b in enumerate(second):
            row.append(min(above[j] + _difference(a, b), above[j + 1] + 1, row[j] + 1))
    return row[-1]


@cache
def _difference(a: str, b: str) -> float:
    """Two segments differ in at least one feature, also where the table knows neither."""
    first, second = feature_matrix([a, b])
    return max(int((first != second).sum()), a != b) / len(FEATURES)


def bcubed_f(pairs: list[tuple[Word, Word]]) -> float:
    """How well two sets of forms agree in structure, whatever their symbols (List 2019).

    Each aligned position is an item, grouped once by its gold segment and once by its guess.

    Args:
        pairs: Each gold word with its guess, as tuples of segments.

    Returns:
        The B-cubed F-score, from 0 to 1.
    """
    joint: Counter[tuple[str, str]] = Counter()
    for right, guess in pairs:
        for run in Levenshtein.opcodes(right, guess):
            spans = right[run.src_start : run.src_end], guess[run.dest_start : run.dest_end]
            joint.update(zip_longest(*spans, fillvalue=""))
    counts = pd.Series(joint)
    recall, precision = (
        (counts**2 / counts.groupby(level=side).transform("sum")).sum() / counts.sum()
        for side in (0, 1)
    )
    return float(2 * precision * recall / (precision + recall))


def _keyed(table: pd.DataFrame, by_id: bool) -> dict[tuple[str, int], list[Word]]:
    """Each row's forms, under its id and the number of rows above with the same id."""
    table = segmented(table[[name for name in ("id", "form", "protoform") if name in table]])
    if "form" not in table:
        raise InputError("the table has no column of protoforms")
    ids = pd.Series([normalize("NFC", str(id_)) for id_ in (table.id if by_id else table.index)])
    keys = zip(ids, ids.groupby(ids).cumcount(), strict=True)
    return dict(zip(keys, map(variants, table.form), strict=True))
