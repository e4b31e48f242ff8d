"""Inflecting with the help of *unplaced* forms: those whose lemma is known, but not their cell.

A source without tags is such a form. It fills some cell of its lemma, so in each cell it is
likelier than the inflector alone would say.
"""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from wugsmith.stochastic.inflection.base import Inflector
from wugsmith.stochastic.inflection.cells import Cell, Ranking, ranked
from wugsmith.stochastic.inflection.lemmas import Lemmatiser

_FAVOUR = 4.0  # Nats for an unplaced form. Chosen on the development sets of 2016's task 3.
_MOST_PER_LEMMA = 50  # Bounds the time.


class Unplaced:
    """The forms that the lemmatiser knows and the inflector does not."""

    def __init__(self, inflector: Inflector, lemmatiser: Lemmatiser | None) -> None:
        self._inflector = inflector
        self._forms: dict[str, list[str]] = defaultdict(list)
        placed = {(lemma, form) for lemma, _, form in inflector.rows}
        for form, _, lemma in lemmatiser.model.rows if lemmatiser else ():
            is_unplaced = form != lemma and (lemma, form) not in placed
            if is_unplaced and len(self._forms[lemma]) < _MOST_PER_LEMMA:
                self._forms[lemma].append(form)
                placed.add((lemma, form))

    def rank(self, cells: Sequence[Cell], k: int) -> list[Ranking]:
        """As the inflector's `rank`, with the favour."""
        unplaced = self._scored(cells)
        rankings = []
        for cell, ranking in zip(cells, self._inflector.rank(cells, k), strict=True):
            own = unplaced[cell]
            favoured = dict(ranking) | {form: log + _FAVOUR for form, log in own.items()}
            total = _log_total(own)
            rankings.append([(form, log - total) for form, log in ranked(favoured, k)])
        return rankings

    def score(self, cells: Sequence[Cell], forms: Sequence[str]) -> np.ndarray:
        """As the inflector's `score`, with the favour."""
        unplaced = self._scored(cells)
        return self._inflector.score(cells, forms) + [
            _FAVOUR * (form in unplaced[cell]) - _log_total(unplaced[cell])
            for cell, form in zip(cells, forms, strict=True)
        ]

    def _scored(self, cells: Sequence[Cell]) -> dict[Cell, dict[str, float]]:
        """The inflector's log probability of each unplaced form of each cell's lemma."""
        scored: dict[Cell, dict[str, float]] = {cell: {} for cell in cells}
        asked = [(cell, form) for cell in scored for form in self._forms.get(cell.word, ())]
        if asked:
            logs = self._inflector.score([cell for cell, _ in asked], [form for _, form in asked])
            for (cell, form), log in zip(asked, logs.tolist(), strict=True):
                scored[cell][form] = log
        return scored


def _log_total(unplaced: dict[str, float]) -> float:
    """What a cell's probabilities add up to once these forms are favoured."""
    return math.log1p(math.expm1(_FAVOUR) * sum(map(math.exp, unplaced.values())))
