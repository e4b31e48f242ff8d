"""How well a model's probability of the right form follows the children's rate, item by item."""

from typing import Any

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein
from scipy.stats import rankdata

from wugsmith.data.children.files import CHILDREN, checked
from wugsmith.data.children.nouns import plain
from wugsmith.errors import InputError
from wugsmith.eval.children.protocol import ChildModel
from wugsmith.eval.signature import signature
from wugsmith.progress import progress

FOLDS = 30
HELD_OUT, IN_SAMPLE = "held-out", "in-sample"
DEFAULTS = "defaults (in-sample on the SIGMORPHON 2023 items)"
_DRAWS = 1000


def evaluate(model: ChildModel, items: pd.DataFrame) -> pd.DataFrame:
    """The items, with what the model makes of each.

    Adds `probability` (of the right form), `predicted` (the likeliest form), `right_rank`
    (0 past the top 10), `levenshtein` (in segments) and `sample` (whether tuning saw the lemma).
    """
    lexicon = model.lexicon
    cells, right = lexicon.cells(items), lexicon.right_forms(items)
    if not cells:
        raise InputError("there are no items to score")
    lists = model.predict(items.reset_index(drop=True), 10).form.groupby(level=0).agg(list)
    ranked = [list(map(plain, forms)) for forms in lists]
    pairs = list(zip(right, ranked, strict=True))
    seen = set(model.tuned_on)
    return items.assign(
        probability=np.exp(model.log_probabilities(items)),
        predicted=[forms[0] for forms in lists],
        right_rank=[forms.index(form) + 1 if form in forms else 0 for form, forms in pairs],
        levenshtein=[
            Levenshtein.distance(lexicon.segments(form), lexicon.segments(forms[0]))
            for form, forms in pairs
        ],
        sample=[IN_SAMPLE if c.noun.ipa in seen else HELD_OUT if seen else DEFAULTS for c in cells],
    )


def held_out(
    model: ChildModel,
    items: pd.DataFrame,
    folds: int = FOLDS,
    children: int = CHILDREN,
    seed: int = 0,
) -> list[tuple[ChildModel, np.ndarray]]:
    """For each fold of the lemmas, the model tuned on the others, and the places of its items.

    With no more lemmas than folds, each lemma is a fold and the seed has no effect.
    """
    sounds = [cell.noun.ipa for cell in model.lexicon.cells(items)]
    lemmas, numbers = np.unique(sounds, return_inverse=True)
    if min(len(lemmas), folds) < 2:
        raise InputError("cross-validation needs at least two lemmas and two folds")
    fold_of = (np.random.default_rng(seed).permutation(len(lemmas)) % folds)[numbers]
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
    """`evaluate`, with each item scored by parameters tuned without its lemma's rates."""
    tuned, places = zip(*held_out(model, items, folds, children, seed), strict=True)
    parts = [evaluate(each, items.iloc[own]) for each, own in zip(tuned, places, strict=True)]
    return pd.concat(parts).iloc[np.argsort(np.concatenate(places))]


def agreement(scored: pd.DataFrame, seed: int = 0) -> dict[str, Any]:
    """Sum up a table from `evaluate` or `cross_validate`. Intervals are 95%, over lemmas.

    `rmse_constant` is that of the best constant, the mean of these very rates.
    """
    table = checked(scored, ["lemma", "case", "rate"])
    pairs = np.array([scored.probability, table.rate])
    places = list(table.reset_index().groupby("lemma").indices.values())
    picks = np.random.default_rng(seed).integers(len(places), size=(_DRAWS, len(places)))
    draws = [_correlations(pairs[:, np.concatenate([places[n] for n in pick])]) for pick in picks]
    record: dict[str, Any] = {"n": len(table), "lemmas": len(places)}
    statistics = zip(_correlations(pairs), np.transpose(draws), strict=True)
    for name, (estimate, drawn) in zip(("pearson", "spearman"), statistics, strict=True):
        defined = drawn[np.isfinite(drawn) & (len(places) > 1)]
        low, high = np.quantile(defined, [0.025, 0.975]).tolist() if len(defined) else [np.nan] * 2
        record |= {f"{name}_r": estimate, f"{name}_low": low, f"{name}_high": high}
    samples = set(scored["sample"])
    return record | {
        "rmse": float(np.sqrt(np.mean((pairs[0] - pairs[1]) ** 2))),
        "rmse_constant": float(pairs[1].std()),
        "mean_rate": float(pairs[1].mean()),
        "mean_probability": float(pairs[0].mean()),
        "accuracy": float(np.mean(scored.right_rank == 1)),
        "top_10": float(np.mean(scored.right_rank > 0)),
        "levenshtein": float(scored.levenshtein.mean()),
        "sample": IN_SAMPLE if IN_SAMPLE in samples else min(samples),
        "signature": signature(table.assign(lemma=table.lemma.map(plain)), unit="segments"),
    }


def _correlations(pairs: np.ndarray) -> list[float]:
    """Pearson's and Spearman's, or NaN where one side does not vary."""
    if not np.ptp(pairs, axis=1).all():
        return [np.nan, np.nan]
    return [float(np.corrcoef(values)[0, 1]) for values in (pairs, rankdata(pairs, axis=1))]
