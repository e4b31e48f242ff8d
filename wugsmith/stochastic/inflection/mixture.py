"""Inflecting when it is uncertain which cell is meant.

The lemma of an inflected source may be in doubt, or the gender of a new lemma. A form's
probability is then the sum, over the possible cells, of P(cell) P(form | cell).
"""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from wugsmith.stochastic.inflection.cells import Cell, Ranking, ranked

Mixture = dict[Cell, float]  # The possible cells, likeliest first, with their log probabilities.
Rank = Callable[[Sequence[Cell], int], list[Ranking]]
Score = Callable[[Sequence[Cell], Sequence[str]], np.ndarray]

_NEGLIGIBLE = 0.02  # To save time, a cell this many times as likely as the best is left out.


def mixture_of(weights: Mapping[Cell, float]) -> Mixture:
    least = _NEGLIGIBLE * max(weights.values())
    kept = {cell: weight for cell, weight in weights.items() if weight >= least}
    total = sum(kept.values())
    likeliest_first = sorted(kept, key=kept.__getitem__, reverse=True)
    return {cell: math.log(kept[cell] / total) for cell in likeliest_first}


def rank_mixtures(mixtures: Sequence[Mixture], k: int, rank: Rank, score: Score) -> list[Ranking]:
    """The k likeliest forms of each mixture, among the k likeliest of each of its cells."""
    cells = list(dict.fromkeys(cell for mixture in mixtures for cell in mixture))
    lists = dict(zip(cells, rank(cells, k), strict=True))
    rankings = [lists[next(iter(mixture))] for mixture in mixtures]

    # Where cells compete, a form may come from several, whether or not each of them lists it.
    candidates = {
        row: list(dict.fromkeys(form for cell in mixture for form, _ in lists[cell]))
        for row, mixture in enumerate(mixtures)
        if len(mixture) > 1
    }
    repeated = [mixtures[row] for row, forms in candidates.items() for _ in forms]
    all_forms = [form for forms in candidates.values() for form in forms]
    logs = iter(score_mixtures(repeated, all_forms, score).tolist())
    for row, forms in candidates.items():
        rankings[row] = ranked({form: next(logs) for form in forms}, k)
    return rankings


def score_mixtures(mixtures: Sequence[Mixture], forms: Sequence[str], score: Score) -> np.ndarray:
    """The log probability of one form for each mixture."""
    if not mixtures:
        return np.zeros(0)
    cells = [cell for mixture in mixtures for cell in mixture]
    priors = [prior for mixture in mixtures for prior in mixture.values()]
    repeated = [form for mixture, form in zip(mixtures, forms, strict=True) for _ in mixture]
    sizes = np.array([len(mixture) for mixture in mixtures])
    starts = np.cumsum(sizes) - sizes
    return np.logaddexp.reduceat(score(cells, repeated) + priors, starts)
