"""Which forms of some cells are worth weighing, and how likely each direction finds them.

A cell's *shortlist* is the forms that a narrow beam finds in either direction, and those of its
likelier patterns. Neither it nor a form's probability depends on what else was asked for.
"""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from wugsmith.stochastic.inflection.edit.alphabet import Alphabet
from wugsmith.stochastic.inflection.edit.derivations import BACKWARD
from wugsmith.stochastic.inflection.edit.search import Beam, Searcher, find_forms, sum_derivations
from wugsmith.stochastic.inflection.ragged import Ragged, backwards, take

_SHORTLIST_BEAM = Beam(width=4, margin=4.5)
_SHORTLISTED_SHARE = 0.1  # The least share of a pattern whose form is shortlisted.
# For a longer list, the margin grows until enough forms are found. At last the width does, too.
_LIST_MARGINS = (6.0, 7.5, 8.5, 9.5, 10.5, 11.5, 13.0, 15.0, 18.0, 22.0)
_LAST_MARGIN, _LAST_WIDENING = 30.0, 3
_SPARE_FORMS = 1  # So many more than the list holds are weighed, as that changes their order.

MOST_OBJECTION = 6.0  # Nats that one direction can hold against a form that the other likes.
# So a forced search can stop that far above the better direction's cost. Its ceiling rises until
# that is known. In the end it needs no margin, as the hypotheses that lead may all be dead ends.
_FORCED_BEAMS = [
    *(Beam(width=4, margin=4.0, ceiling=c) for c in (10.0, 14.0, 18.0, 24.0, 35.0, 60.0)),
    Beam(width=6, margin=math.inf),
]

Costs = dict[str, float]  # Forms, each with the cost of the cheapest derivation that was found.


class Finder:
    """It searches in both directions. A cell is a number, and forms are in `notation.py`'s.

    `as_word` gives an output of a cell as it is to be weighed, or nothing if it is no word.
    """

    def __init__(
        self, searchers: list[Searcher], alphabet: Alphabet, as_word: Callable[[int, str], str]
    ) -> None:
        self._searchers = searchers
        self._alphabet = alphabet
        self._as_word = cache(as_word)  # Each wider search finds most outputs again.

    def shortlists(self, analogues: dict[int, dict[str, float]]) -> dict[int, list[str]]:
        """For each cell that has an entry in `analogues`, the forms that its patterns give."""
        found: dict[int, Costs] = {cell: {} for cell in analogues}
        self._add_forms(found, list(found), _SHORTLIST_BEAM)
        for cell, shares in analogues.items():
            least = min(_SHORTLISTED_SHARE, max(shares.values(), default=0))
            for form, share in shares.items():
                if share >= least:
                    self._note(found[cell], cell, form, -math.log(share))
        self._widen(found, 1, _SHORTLIST_BEAM.width)
        return {cell: list(forms) for cell, forms in found.items()}

    def long_lists(self, proposed: dict[int, Costs], k: int) -> dict[int, list[str]]:
        """For each cell, just over k of its cheapest forms, be they found or `proposed`."""
        size = k + _SPARE_FORMS
        found: dict[int, Costs] = {cell: {} for cell in proposed}
        for cell, costs in proposed.items():
            for form in sorted(costs, key=costs.__getitem__)[:size]:
                self._note(found[cell], cell, form, costs[form])
        self._widen(found, k, size)
        return {cell: sorted(own, key=own.__getitem__)[:size] for cell, own in found.items()}

    def _widen(self, found: dict[int, Costs], n_wanted: int, width: int) -> None:
        """Search further, for the cells that have too few forms within the margin so far."""
        beams = [Beam(width, margin) for margin in _LIST_MARGINS]
        waiting, searched = list(found), 0.0
        for beam in (*beams, Beam(_LAST_WIDENING * width, _LAST_MARGIN)):
            waiting = [cell for cell in waiting if _n_within(found[cell], searched) < n_wanted]
            if not waiting:
                return
            self._add_forms(found, waiting, beam)
            searched = beam.margin

    def _add_forms(self, found: dict[int, Costs], cells: list[int], beam: Beam) -> None:
        for direction, searcher in enumerate(self._searchers):
            new = find_forms(searcher, np.array(cells), beam)
            outputs = self._alphabet.decode(_as_read(new.forms, direction))
            for cell, output, cost in zip(
                new.cells.tolist(), outputs, new.costs.tolist(), strict=True
            ):
                self._note(found[cell], cell, output, cost)

    def _note(self, costs: Costs, cell: int, output: str, cost: float) -> None:
        if form := self._as_word(cell, output):
            costs[form] = min(cost, costs.get(form, math.inf))


def log_probabilities(
    searchers: list[Searcher], cell_of: np.ndarray, forms: Ragged, negligible: np.ndarray
) -> np.ndarray:
    """Of shape (form, direction). Each sums over the form's derivations.

    For each form, `negligible` is a log probability below which the search may give up.
    """
    logs = np.full((len(cell_of), len(searchers)), -np.inf)
    waiting = np.arange(len(cell_of))
    for beam in _FORCED_BEAMS:
        if not len(waiting):
            break
        targets = take(forms, waiting)
        for direction, searcher in enumerate(searchers):
            totals = sum_derivations(searcher, cell_of[waiting], _as_read(targets, direction), beam)
            with np.errstate(divide="ignore"):
                logs[waiting, direction] = np.log(totals)
        needed = np.maximum(logs[waiting].max(axis=1) - MOST_OBJECTION, negligible[waiting])
        waiting = waiting[needed < -beam.ceiling]
    return logs


def _n_within(costs: Costs, margin: float) -> int:
    dearest = min(costs.values(), default=0) + margin
    return sum(cost <= dearest for cost in costs.values())


def _as_read(words: Ragged, direction: int) -> Ragged:
    return backwards(words) if direction == BACKWARD else words
