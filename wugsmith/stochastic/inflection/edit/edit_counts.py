"""How usual a form's edits are, taken as whole runs.

Both experts, in both directions, favour what is inserted often. Multiplied together they favour it
too much, so the blend gives the frequency of an insertion a negative weight.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from wugsmith.stochastic.inflection.alignment import Gaps, gaps_between_copies
from wugsmith.stochastic.inflection.cells import Cell

NO_ROWS = 0.3  # Added to a count of rows, so that its log is finite.
_UNSEEN_ROWS = 0.5  # Stand for all that a bundle has not yet shown.
_TELLING_ROWS = 3  # With so many rows of a bundle, a run that none has counts as half new.
_AT_START, _INSIDE, _AT_END = range(3)


class Run(NamedTuple):
    place: int
    deleted: str
    inserted: str


_UNCHANGED = (Run(_AT_START, "", ""), Run(_AT_END, "", ""))


class Usualness(NamedTuple):
    """Of one form. The last three are log probabilities that the bundle has anything so new."""

    usual_insertions: float  # The log of each insertion's share of the rows, summed.
    new_insertions: float  # How many no form of the part of speech has.
    new_runs: float  # How many no form of the bundle has.
    new_pattern: float  # For all its runs together.
    new_last_letter: float
    new_change: float  # For any edit at all, where the bundle's forms are mostly their lemmas.


class _Form(NamedTuple):
    bundle: str
    part_of_speech: str
    runs: tuple[Run, ...]
    last_letter: str


class _Seen(Counter[object]):
    """How often the forms of one bundle have each value of something."""

    @cached_property
    def log_chance_of_new(self) -> float:
        """By Good and Turing's estimate: the share of the values that were seen just once."""
        n_once = list(self.values()).count(1)
        return math.log((n_once + _UNSEEN_ROWS) / (self.total() + _UNSEEN_ROWS))

    def surprise(self, value: object) -> float:
        return 0.0 if value in self else self.log_chance_of_new


class EditCounts:
    def __init__(self, cells: Sequence[Cell], forms: Sequence[str], vowels: str) -> None:
        self._vowels = vowels
        self._rows_of_part = Counter(cell.bundle.part_of_speech for cell in cells)
        self._rows_of_bundle = Counter(cell.bundle.key for cell in cells)
        self._insertions: Counter[tuple[str, int, str]] = Counter()
        self._runs: set[tuple[str, Run]] = set()
        self._patterns: dict[str, _Seen] = defaultdict(_Seen)
        self._last_letters: dict[str, _Seen] = defaultdict(_Seen)
        for form, count in Counter(self._describe(cells, forms)).items():
            self._patterns[form.bundle][form.runs] += count
            self._last_letters[form.bundle][form.last_letter] += count
            for run in form.runs:
                self._insertions[form.part_of_speech, run.place, run.inserted] += count
                self._runs.add((form.bundle, run))

    def judge(self, cells: Sequence[Cell], forms: Sequence[str]) -> dict[str, np.ndarray]:
        """Each field of `Usualness`, for one form of each cell."""
        described = self._describe(cells, forms)
        judged = {form: self._usualness(form) for form in set(described)}
        values = np.array([judged[form] for form in described])
        return dict(zip(Usualness._fields, values.T, strict=True))

    def _describe(self, cells: Sequence[Cell], forms: Sequence[str]) -> list[_Form]:
        all_gaps = gaps_between_copies([cell.word for cell in cells], forms, None, self._vowels)
        return [
            _Form(bundle.key, bundle.part_of_speech, _runs_of(gaps), form[-1:])
            for (_, bundle), form, gaps in zip(cells, forms, all_gaps, strict=True)
        ]

    def _usualness(self, form: _Form) -> Usualness:
        bundle, part, runs, last_letter = form
        counts = [self._insertions.get((part, place, inserted), 0) for place, _, inserted in runs]
        n_of_part, n_of_bundle = self._rows_of_part[part], self._rows_of_bundle[bundle]
        n_new_runs = len([run for run in runs if (bundle, run) not in self._runs])
        n_unchanged = self._patterns[bundle][_UNCHANGED]
        odds_of_change = (n_of_bundle - n_unchanged + _UNSEEN_ROWS) / (n_unchanged + _UNSEEN_ROWS)
        return Usualness(
            usual_insertions=sum([math.log((n + NO_ROWS) / (n_of_part + 1)) for n in counts]),
            new_insertions=counts.count(0),
            new_runs=n_new_runs * n_of_bundle / (n_of_bundle + _TELLING_ROWS),
            new_pattern=self._patterns[bundle].surprise(runs),
            new_last_letter=self._last_letters[bundle].surprise(last_letter),
            new_change=0.0 if runs == _UNCHANGED else min(0.0, math.log(odds_of_change)),
        )


@lru_cache(maxsize=100_000)
def _runs_of(gaps: Gaps) -> tuple[Run, ...]:
    """At the two edges, even doing nothing counts as a run."""
    inside = [Run(_INSIDE, *gap) for gap in gaps[1:-1] if any(gap)]
    return (Run(_AT_START, *gaps[0]), *inside, Run(_AT_END, *gaps[-1]))
