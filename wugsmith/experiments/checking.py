"""Finding mistakes in a table of paradigms.

Each form is predicted by a model that did not learn it. Being unlikely does not make it a mistake,
since irregular forms are unlikely too. So two explanations are weighed against each other: that
the form is right, and that it is a slip for the form that the model expects.

The constants were chosen with `benchmarks/typos.py`, on languages that it does not report.
"""

import math
import warnings
from collections import Counter
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from rapidfuzz.distance import OSA, Levenshtein

from wugsmith import limits
from wugsmith.data.files.table import Source
from wugsmith.data.inflection.forms import comparable
from wugsmith.data.inflection.paradigms import Paradigms
from wugsmith.data.inflection.tags import parse_tags
from wugsmith.errors import InputError
from wugsmith.eval.resampling import deal_folds
from wugsmith.experiments.filling import with_lemmas
from wugsmith.progress import progress
from wugsmith.stochastic.inflection.edit import effort
from wugsmith.stochastic.inflection.edit.model import EditTransducer, QuickEditTransducer

_FOLDS = 4  # Each further fold finds a few more mistakes, and costs one more fit.
_FEWEST_CELLS = 10
_FEW_ROWS = 500  # With no more, a full fit is quick, and may need its invented stems.
_MISTAKES = 0.01  # The share of rows that are taken to be wrong, before looking at them.
_ONE_SLIP = 1 / 200  # The chance of one given slip: ten letters can be mistyped in some 200 ways.
_FURTHER_SLIP = 0.02  # How much less likely a mistake is for each further edit.
_MOST_EDITS = 3  # A form that is further than this from the expected one counts as this far.
_IRREGULAR = 1e-5  # The chance of one given irregular form, which the model may rule out.
_RECURRENCE = 4  # The odds are divided by this power of the lemma's forms with the same edit.
_NEW_TRIGRAM = math.e  # They are multiplied by this for each trigram that no other word has.


def check_paradigms(table: Source | Paradigms, model: Any = None, seed: int = 0) -> pd.DataFrame:
    """List the forms of a table, likeliest mistakes first.

    Args:
        table: A file, a DataFrame, or what `data.read_paradigms` gave.
        model: The class of inflector to fit; by default `EditTransducer`.
        seed: The same seed gives the same result.

    Returns:
        A row for each form: `lemma`, `tags`, `form`, the `probability` that it is right, and the
        `suggestion` of a model that did not learn it.

    Raises:
        InputError: The table cannot be read, has no lemmas, or has fewer than ten filled cells.
    """
    rows = with_lemmas(table).forms
    judged = _held_out(rows, model or _usual_model(len(rows)), limits.check_seed(seed))
    odds = _odds_of_mistake(rows, judged)
    listed = rows[["lemma", "tags", "form"]].assign(
        probability=1 / (1 + odds), suggestion=judged.expected
    )
    return listed.iloc[np.argsort(-odds, kind="stable")].reset_index(drop=True)


def _usual_model(n_rows: int) -> Any:
    """The edit transducer. It is fitted for each fold, so a mid-sized table gets fewer trees."""
    saves_work = effort.MIDDLING.trees < effort.effort_for(n_rows).trees
    if n_rows <= _FEW_ROWS or not saves_work:
        return EditTransducer
    return partial(QuickEditTransducer, effort=effort.MIDDLING)


def _folds(rows: pd.DataFrame, seed: int) -> np.ndarray:
    """Deal out each lemma's cells in turn, so that a held-out form has relatives to go by."""
    lemmas = comparable(rows.lemma)
    cells = [f"{lemma}\t{tags}" for lemma, tags in zip(lemmas, comparable(rows.tags), strict=True)]
    if (count := len(set(cells))) < _FEWEST_CELLS:
        raise InputError(f"checking needs {_FEWEST_CELLS} filled cells or more, not {count}")
    return deal_folds(cells, _FOLDS, seed, spread=lemmas)


def _held_out(rows: pd.DataFrame, make: Any, seed: int) -> pd.DataFrame:
    """For each row, what a model that lacks it expects: the form, its chance, and the row's chance.

    The chances are missing where the other rows lack a feature of the row's tags.
    """
    judged = pd.DataFrame({"expected": rows.form, "of_expected": np.nan, "of_form": np.nan})
    folds = _folds(rows, seed)
    for fold in progress(range(_FOLDS), "fold"):
        train, held_out = rows[folds != fold], rows[folds == fold]
        known = {feature for tags in set(train.tags) for feature in parse_tags(tags).features}
        held_out = held_out[[known.issuperset(parse_tags(tags).features) for tags in held_out.tags]]
        if not len(held_out):
            continue
        fitted = make(seed=seed).fit(train)
        with warnings.catch_warnings():
            # What is new to one fold need not be new to the table.
            warnings.filterwarnings("ignore", "training (had no lemma|never had)|lemmas hold")
            best = fitted.predict(held_out)
            unexpected = held_out[np.not_equal(comparable(best.form), comparable(held_out.form))]
            chances = np.exp(fitted.log_probabilities(unexpected))
        judged.loc[best.index, "expected"] = best.form
        judged.loc[best.index, "of_expected"] = best.probability
        judged.loc[best.index, "of_form"] = best.probability
        judged.loc[unexpected.index, "of_form"] = chances
    return judged


def _odds_of_mistake(rows: pd.DataFrame, judged: pd.DataFrame) -> np.ndarray:
    lemmas, forms, expected = map(comparable, (rows.lemma, rows.form, judged.expected))
    edits = np.minimum(list(map(OSA.distance, expected, forms)), _MOST_EDITS)
    near = np.where(edits > 0, judged.of_expected * _FURTHER_SLIP ** (edits - 1.0), 0)
    # The form that was meant may also be one that the model does not expect.
    far = (1 - judged.of_expected) * _FURTHER_SLIP ** (_MOST_EDITS - 1)
    odds = _MISTAKES * _ONE_SLIP * (near + far) / (judged.of_form + _IRREGULAR)
    odds /= _recurrences(lemmas, expected, forms) ** _RECURRENCE
    odds *= _NEW_TRIGRAM ** _new_trigrams(lemmas, expected, forms)
    return odds.fillna(_MISTAKES).to_numpy()


def _recurrences(lemmas: list[str], expected: list[str], forms: list[str]) -> np.ndarray:
    """How many forms of the lemma depart from the model in the same way: slips do not recur."""
    departures = list(zip(lemmas, map(_departure, expected, forms), strict=True))
    counts = Counter(departures)
    return np.array([counts[lemma, edits] if edits else 1 for lemma, edits in departures], float)


def _departure(expected: str, form: str) -> tuple[tuple[str, str], ...]:
    """What is replaced by what."""
    return tuple(
        (expected[edit.src_start : edit.src_end], form[edit.dest_start : edit.dest_end])
        for edit in Levenshtein.opcodes(expected, form)
        if edit.tag != "equal"
    )


def _new_trigrams(lemmas: list[str], expected: list[str], forms: list[str]) -> np.ndarray:
    """How many trigrams of each form are neither in the expected form nor in any other word."""
    words = Counter(gram for word in {*lemmas, *forms} for gram in _trigrams(word))
    counts = [
        sum(words[gram] == 1 for gram in _trigrams(form) - _trigrams(other))
        for form, other in zip(forms, expected, strict=True)
    ]
    # One slip makes at most four. A suppletive form has more, and is no likelier to be wrong.
    return np.minimum(counts, 4)


def _trigrams(word: str) -> set[str]:
    padded = f"\n\n{word}\n\n"
    return {padded[at : at + 3] for at in range(len(padded) - 2)}
