"""Which forms of some cells are worth weighing, and how likely each direction finds them.

A cell's *shortlist* is the forms that a narrow beam finds in either direction, and those of its
likelier patterns. Neither it nor a form's probability depends on what else was asked for.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from wugsmith.stochastic.inflection.edit.alphabet import Alphabet
from wugsmith.stochastic.inflection.edit.derivations import BACKWARD
from wugsmith.stochastic.inflection.edit.search import Beam, Searcher, find_forms, sum_derivations
from wugsmith.stochastic.inflection.ragged import Ragged, backwards, take

_SHORTLIST_BEAM = Beam(width=4, margin=4.5)
_SHORTLISTED_SHARE = 0.1  # The least share of a pattern whose form is shortlisted.
# For a longer list, the margin grows until enough forms are found. At last the width does, too.
_LIST_MARGINS, _LAST_MARGIN, _LAST_WIDENING = (7.0, 9.0, 11.0, 13.0, 15.0, 18.0), 30.0, 3
_SPARE_FORMS = 2  # So many more than the list holds are weighed, as that changes their order.

MOST_OBJECTION = 6.0  # Nats that one direction can hold against a form that the other likes.
# So a forced search can stop that far above the better direction's cost. Its ceiling rises until
# that is known. In the end it needs no margin, as the hypotheses that lead may all be dead ends.
_FORCED_BEAMS = [
    *(Beam(width=6, margin=5.0, ceiling=c) for c in (8.0, 12.0, 16.0, 20.0, 25.0, 35.0, 60.0)),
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
        self._as_word = as_word

    def shortlists(self, analogues: dict[int, dict[str, float]]) -> dict[int, list[str]]:
        """For each cell that has an entry in `analogues`, the forms that its patterns give."""
        found: dict[int, Costs] = {cell: {} for cell in analogues}
        self._add_forms(found, list(found), _SHORTLIST_BEAM)
        for cell, shares in analogues.items():
            least = min(_SHORTLISTED_SHARE, max(shares.values(), default=0))
            found[cell] |= {form: 0.0 for form, share in shares.items() if share >= least}
        self._widen(found, 1, _SHORTLIST_BEAM.width)
        return {cell: list(forms) for cell, forms in found.items()}

    def long_lists(self, cells: Sequence[int], k: int) -> dict[int, list[str]]:
        """For each cell, a few more than its k cheapest forms."""
        size = k + _SPARE_FORMS
        found: dict[int, Costs] = {cell: {} for cell in cells}
        self._widen(found, size, size)
        return {cell: sorted(own, key=own.__getitem__)[:size] for cell, own in found.items()}

    def log_probabilities(self, cell_of: np.ndarray, forms: Ragged) -> np.ndarray:
        """Of shape (form, direction). Each sums over the form's derivations."""
        logs = np.full((len(cell_of), len(self._searchers)), -np.inf)
        waiting = np.arange(len(cell_of))
        for beam in _FORCED_BEAMS:
            if not len(waiting):
                break
            targets = take(forms, waiting)
            for direction, searcher in enumerate(self._searchers):
                totals = sum_derivations(
                    searcher, cell_of[waiting], _as_read(targets, direction), beam
                )
                with np.errstate(divide="ignore"):
                    logs[waiting, direction] = np.log(totals)
            waiting = waiting[MOST_OBJECTION - logs[waiting].max(axis=1) > beam.ceiling]
        return logs

    def _widen(self, found: dict[int, Costs], size: int, width: int) -> None:
        beams = [Beam(width, margin) for margin in _LIST_MARGINS]
        for beam in (*beams, Beam(_LAST_WIDENING * width, _LAST_MARGIN)):
            if waiting := [cell for cell, forms in found.items() if len(forms) < size]:
                self._add_forms(found, waiting, beam)

    def _add_forms(self, found: dict[int, Costs], cells: list[int], beam: Beam) -> None:
        for direction, searcher in enumerate(self._searchers):
            new = find_forms(searcher, np.array(cells), beam)
            outputs = self._alphabet.decode(_as_read(new.forms, direction))
            for cell, output, cost in zip(
                new.cells.tolist(), outputs, new.costs.tolist(), strict=True
            ):
                own = found[cell]
                if form := output if output in own else self._as_word(cell, output):
                    own[form] = min(cost, own.get(form, math.inf))


def _as_read(words: Ragged, direction: int) -> Ragged:
    return backwards(words) if direction == BACKWARD else words
