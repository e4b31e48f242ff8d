"""Cells with several forms whose frequencies are known: `dreamed` 99 times, `dreamt` once.

Frequencies weigh the forms of one cell against each other. They do not weigh one lemma against
another, because patterns spread to new words by how many lemmas have them, not how many tokens.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from wugsmith.data.inflection.tags import Bundle, parse_tags
from wugsmith.stochastic.inflection.cells import Cell, Ranking, Row, ranked
from wugsmith.stochastic.inflection.mixture import Rank, Score


class Variant(NamedTuple):
    lemma: str
    tags: str
    form: str
    frequency: float


class Variants:
    """The forms of a cell keep the total that a model gives them, and share it by frequency."""

    def __init__(self, variants: Sequence[Variant] = ()) -> None:
        self.listed = list(variants)
        self.rows = [(variant.lemma, variant.tags, variant.form) for variant in variants]
        counts: dict[Cell, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        for lemma, tags, form, frequency in variants:
            counts[Cell(lemma, parse_tags(tags))][form] += frequency
        # A total that is 0, or not a number because a frequency is missing, says nothing.
        self.shares = {
            cell: {form: count / total for form, count in forms.items()}
            for cell, forms in counts.items()
            if len(forms) > 1 and (total := sum(forms.values())) > 0
        }

    @classmethod
    def among(cls, rows: Sequence[Row], frequencies: Sequence[float]) -> Self:
        every = [Variant(*row, frequency) for row, frequency in zip(rows, frequencies, strict=True)]
        shared = cls(every).shares
        return cls([row for row in every if Cell(row.lemma, parse_tags(row.tags)) in shared])

    def thin_out(self, rows: Sequence[Row]) -> list[Row]:
        """The rows to learn from: of forms a tenth as frequent as their rivals, every tenth.

        So any model learns how rare a pattern is, without having to weigh its rows.
        """
        credit: dict[Bundle, float] = defaultdict(lambda: 0.5)  # Starting halfway rounds fairly.
        kept = []
        for lemma, tags, form in rows:
            bundle = parse_tags(tags)
            shares = self.shares.get(Cell(lemma, bundle), {form: 1.0})
            credit[bundle] += shares[form] / max(shares.values())
            if credit[bundle] >= 1:
                credit[bundle] -= 1
                kept.append((lemma, tags, form))
        return kept

    def rank(self, cells: Sequence[Cell], k: int, rank: Rank, score: Score) -> list[Ranking]:
        """What `rank` gives, corrected by the frequencies."""
        rankings = rank(cells, k)
        corrected = self._log_probabilities(cells, score)
        return [
            ranked(dict(ranking) | corrected[cell], k) if cell in corrected else ranking
            for cell, ranking in zip(cells, rankings, strict=True)
        ]

    def score(self, cells: Sequence[Cell], forms: Sequence[str], score: Score) -> np.ndarray:
        """What `score` gives, corrected by the frequencies."""
        logs = np.array(score(cells, forms), float)
        corrected = self._log_probabilities(cells, score)
        for row, (cell, form) in enumerate(zip(cells, forms, strict=True)):
            if form in corrected.get(cell, ()):
                logs[row] = corrected[cell][form]
        return logs

    def _log_probabilities(
        self, cells: Sequence[Cell], score: Score
    ) -> dict[Cell, dict[str, float]]:
        shared = {cell: self.shares[cell] for cell in cells if cell in self.shares}
        if not shared:
            return {}
        repeated = [cell for cell, shares in shared.items() for _ in shares]
        forms = [form for shares in shared.values() for form in shares]
        logs = iter(score(repeated, forms).tolist())
        corrected = {}
        for cell, shares in shared.items():
            total = min(0.0, float(np.logaddexp.reduce([next(logs) for _ in shares])))
            corrected[cell] = {
                form: total + math.log(share) if share else -math.inf
                for form, share in shares.items()
            }
        return corrected
