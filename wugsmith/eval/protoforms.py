"""Scoring reconstructed protoforms against gold ones.

Predictions are matched by id, and a missing one counts as empty. Where the gold table gives
variants, the closest counts. Error rates are summed distances over summed gold lengths.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import zip_longest
from unicodedata import normalize

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein

from wugsmith.data.cognates.sets import Word, segmented, variants
from wugsmith.data.features import FEATURES, feature_matrix
from wugsmith.errors import InputError
from wugsmith.eval import resampling
from wugsmith.eval.signature import signature
from wugsmith.eval.summary import Summarised


@dataclass(frozen=True, eq=False, repr=False)
class Scores(Summarised):
    """`sets` has a row for each gold set, with its prediction and its distances."""

    sets: pd.DataFrame
    bcubed_f: float
    signature: str

    def summary(self) -> dict[str, float | str]:
        """The metrics over all sets.

        Returns:
            `n`, `missing`, `accuracy` with its 95% interval, the mean edit distances, the error
            rates, `bcubed_f`, and the `signature` of the gold data.
        """
        sets = self.sets
        around = resampling.interval(sets.accuracy, np.arange(len(sets)))
        return {
            "n": len(sets),
            "missing": int((sets.predicted == "").sum()),
            "accuracy": around.estimate,
            "accuracy_low": around.low,
            "accuracy_high": around.high,
            "edit_distance": float(sets.edit_distance.mean()),
            "character_edit_distance": float(sets.character_distance.mean()),
            "character_error_rate": float(sets.character_distance.sum() / sets.characters.sum()),
            "phoneme_error_rate": float(sets.edit_distance.sum() / sets.segments.sum()),
            "feature_error_rate": float(sets.feature_distance.sum() / sets.segments.sum()),
            "bcubed_f": self.bcubed_f,
            "signature": self.signature,
        }


def score(gold: pd.DataFrame, predicted: pd.DataFrame) -> Scores:
    """Score the first-ranked `form` of each set. Gold sets without a protoform are left out.

    Args:
        gold: Cognate sets, with the right protoform under `form`.
        predicted: What a model's `predict` gives. Rows are matched by `id`, or else by index label.

    Returns:
        The scores. Their `summary()` has the metrics, and `sets` each set's distances.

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
    return Scores(sets, bcubed_f(pairs), signature(sets[["id", "form"]], norm="NFC"))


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
