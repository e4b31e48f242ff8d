"""The forms that a model knows, indexed by lemma."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from wugsmith.stochastic.inflection.alignment import Alignment
from wugsmith.stochastic.inflection.base import Cell
from wugsmith.stochastic.inflection.edit.derivations import derive_both
from wugsmith.stochastic.inflection.edit.letters import Letters
from wugsmith.stochastic.inflection.ragged import Ragged


class Memory:
    def __init__(
        self, cells: Sequence[Cell], forms: Sequence[str], copied: Alignment, letters: Letters
    ) -> None:
        self.cells, self.forms, self.copied = cells, forms, copied
        self.paradigms: dict[str, list[int]] = defaultdict(list)
        for number, cell in enumerate(cells):
            self.paradigms[cell.word].append(number)
        uncut = Ragged(np.zeros(0, np.int64), np.zeros(len(cells) + 1, np.int64))
        self.derivations = derive_both(letters.encode(forms), copied, [uncut, uncut])
        growth = np.diff(copied.forms.starts) - np.diff(copied.lemmas.starts)
        self.growth = 10 + 2 * int(growth.max(initial=0))  # The most that a form may gain.
        self._attested: dict[str, dict[str, Counter[str]]] = {}

    def attested(self, cell: Cell) -> Counter[str] | None:
        """The forms that this very cell is known to have."""
        if cell.word not in self.paradigms:
            return None
        if cell.word not in self._attested:
            paradigm = self._attested.setdefault(cell.word, defaultdict(Counter))
            for number in self.paradigms[cell.word]:
                paradigm[self.cells[number].bundle.key][self.forms[number]] += 1
        return self._attested[cell.word].get(cell.bundle.key)
