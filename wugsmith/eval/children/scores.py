"""Scoring a model against children's rates that its tuning has not seen."""

from typing import Any

import numpy as np
import pandas as pd

from wugsmith.data.children.files import CHILDREN, checked
from wugsmith.errors import InputError
from wugsmith.eval.children.protocol import ChildModel
from wugsmith.eval.resampling import deal_folds
from wugsmith.eval.tasks.children import evaluate, score
from wugsmith.progress import progress

FOLDS = 30


def held_out(
    model: ChildModel,
    items: pd.DataFrame,
    folds: int = FOLDS,
    children: int = CHILDREN,
    seed: int = 0,
) -> list[tuple[ChildModel, np.ndarray]]:
    """Tune a model once for each fold of the lemmas, on the other folds.

    Args:
        model: A fitted `NoisyRetrieval`. It stays as it is.
        items: As from `read_rates`.
        folds: The most folds. With no more lemmas than that, each lemma is one.
        children: How many children each rate comes from.
        seed: The same seed gives the same folds.

    Returns:
        For each fold, its model and the positions of its items.

    Raises:
        InputError: There are under two lemmas or folds, or an item is invalid.
    """
    sounds = [cell.noun.ipa for cell in model.lexicon.cells(items)]
    if min(len(set(sounds)), folds) < 2:
        raise InputError("cross-validation needs at least two lemmas and two folds")
    fold_of = deal_folds(sounds, folds, seed)
    return [
        (model.tuned(items[fold_of != fold], children), np.flatnonzero(fold_of == fold))
        for fold in progress(np.unique(fold_of), "fold")
    ]


def cross_validate(
    model: ChildModel,
    items: pd.DataFrame,
    folds: int = FOLDS,
    children: int = CHILDREN,
    seed: int = 0,
) -> pd.DataFrame:
    """Score each item by parameters that were tuned without its lemma's rates.

    Args:
        model: A fitted `NoisyRetrieval`.
        items: As from `read_rates`.
        folds: As for `held_out`.
        children: How many children each rate comes from.
        seed: The same seed gives the same folds.

    Returns:
        As `evaluate`.

    Raises:
        InputError: As for `held_out`.
    """
    tuned, places = zip(*held_out(model, items, folds, children, seed), strict=True)
    parts = [evaluate(each, items.iloc[own]) for each, own in zip(tuned, places, strict=True)]
    return pd.concat(parts).iloc[np.argsort(np.concatenate(places))]


def agreement(scored: pd.DataFrame, seed: int = 0) -> dict[str, Any]:
    """Sum up how well the model's probabilities follow the children's rates.

    Args:
        scored: A table from `evaluate` or `cross_validate`.
        seed: The same seed gives the same intervals.

    Returns:
        Correlations with 95% intervals over lemmas, `rmse`, accuracy and more. `rmse_constant`
        is that of the best constant, the mean of these very rates.

    Raises:
        InputError: The table has no rates, or one is not from 0 to 1.
    """
    checked(scored, ["rate"])
    return score(scored).summary(seed)
