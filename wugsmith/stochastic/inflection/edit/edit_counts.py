"""How usual a form's edits are, taken as whole runs.

Both experts, in both directions, favour what is inserted often. Multiplied together they favour it
too much, so the blend gives the frequency of an insertion a negative weight.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from wugsmith.stochastic.inflection.alignment import Gaps, gaps_between_copies
from wugsmith.stochastic.inflection.cells import Cell

_NO_ROWS = 0.3  # Added to a count of rows, so that its log is finite.
_TELLING_ROWS = 3  # With so many rows of a bundle, a run that none has counts as half new.
_AT_START, _INSIDE, _AT_END = range(3)


class Run(NamedTuple):
    place: int
    deleted: str
    inserted: str


class Usualness(NamedTuple):
    """Of one form."""

    usual_insertions: float  # The log of each insertion's share of the rows, summed.
    new_insertions: float  # How many no form of the part of speech has.
    new_runs: float  # How many no form of the bundle has.


class EditCounts:
    def __init__(self, cells: Sequence[Cell], forms: Sequence[str], vowels: str) -> None:
        self._vowels = vowels
        self._rows_of_part = Counter(cell.bundle.part_of_speech for cell in cells)
        self._rows_of_bundle = Counter(cell.bundle.key for cell in cells)
        self._insertions: Counter[tuple[str, int, str]] = Counter()
        self._runs: set[tuple[str, Run]] = set()
        for (key, part, runs), count in Counter(self._describe(cells, forms)).items():
            for run in runs:
                self._insertions[part, run.place, run.inserted] += count
                self._runs.add((key, run))

    def judge(self, cells: Sequence[Cell], forms: Sequence[str]) -> dict[str, np.ndarray]:
        """Each field of `Usualness`, for one form of each cell."""
        values = np.array([self._usualness(*own) for own in self._describe(cells, forms)])
        return dict(zip(Usualness._fields, values.T, strict=True))

    def _describe(
        self, cells: Sequence[Cell], forms: Sequence[str]
    ) -> list[tuple[str, str, tuple[Run, ...]]]:
        all_gaps = gaps_between_copies([cell.word for cell in cells], forms, None, self._vowels)
        return [
            (cell.bundle.key, cell.bundle.part_of_speech, _runs_of(gaps))
            for cell, gaps in zip(cells, all_gaps, strict=True)
        ]

    def _usualness(self, key: str, part: str, runs: tuple[Run, ...]) -> Usualness:
        counts = [self._insertions.get((part, place, inserted), 0) for place, _, inserted in runs]
        n_of_part, n_of_bundle = self._rows_of_part[part], self._rows_of_bundle[key]
        n_new_runs = len([run for run in runs if (key, run) not in self._runs])
        return Usualness(
            usual_insertions=sum([math.log((n + _NO_ROWS) / (n_of_part + 1)) for n in counts]),
            new_insertions=counts.count(0),
            new_runs=n_new_runs * n_of_bundle / (n_of_bundle + _TELLING_ROWS),
        )


@lru_cache(maxsize=100_000)
def _runs_of(gaps: Gaps) -> tuple[Run, ...]:
    """At the two edges, even doing nothing counts as a run."""
    inside = [Run(_INSIDE, *gap) for gap in gaps[1:-1] if any(gap)]
    return (Run(_AT_START, *gaps[0]), *inside, Run(_AT_END, *gaps[-1]))
