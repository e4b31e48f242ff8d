"""The forms that a model knows, indexed by lemma."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from wugsmith.stochastic.inflection.alignment import Alignment
from wugsmith.stochastic.inflection.cells import Cell
from wugsmith.stochastic.inflection.edit.alphabet import Alphabet
from wugsmith.stochastic.inflection.edit.derivations import derive
from wugsmith.stochastic.inflection.ragged import Ragged

_SPARE_GROWTH = 10  # Letters. A generous bound, which is only there so that every search ends.


class Memory:
    """The training rows, with how each form aligns with its lemma."""

    def __init__(
        self, cells: Sequence[Cell], forms: Sequence[str], copied: Alignment, alphabet: Alphabet
    ) -> None:
        self.cells = cells
        self.forms = forms
        self.copied = copied
        self.rows_of: dict[str, list[int]] = defaultdict(list)  # Of each lemma.
        for number, cell in enumerate(cells):
            self.rows_of[cell.word].append(number)
        no_boundaries = Ragged(np.zeros(0, np.int64), np.zeros(len(cells) + 1, np.int64))
        self.derivations = derive(alphabet.encode(forms), copied, [no_boundaries, no_boundaries])
        growth = np.diff(copied.forms.starts) - np.diff(copied.lemmas.starts)
        # The most letters by which the search lets a form be longer than its lemma.
        self.most_growth = 2 * int(growth.max(initial=0)) + _SPARE_GROWTH
        self._paradigms: dict[str, dict[str, Counter[str]]] = {}

    def attested(self, cell: Cell) -> Counter[str] | None:
        """The forms that this very cell is known to have, and how often each was seen."""
        if cell.word not in self.rows_of:
            return None
        if cell.word not in self._paradigms:
            paradigm: dict[str, Counter[str]] = defaultdict(Counter)
            for number in self.rows_of[cell.word]:
                paradigm[self.cells[number].bundle.key][self.forms[number]] += 1
            self._paradigms[cell.word] = paradigm  # Only now, as other threads may be reading.
        return self._paradigms[cell.word].get(cell.bundle.key)
