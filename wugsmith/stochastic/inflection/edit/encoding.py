"""From words and tags to the arrays that the kernels read."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wugsmith.data.inflection.tags import Bundle
from wugsmith.stochastic.inflection import sounds
from wugsmith.stochastic.inflection.base import Cell
from wugsmith.stochastic.inflection.edit import state
from wugsmith.stochastic.inflection.edit.bundles import encode_bundles
from wugsmith.stochastic.inflection.edit.context import Words
from wugsmith.stochastic.inflection.edit.hashing import name_hash
from wugsmith.stochastic.inflection.edit.letters import Letters
from wugsmith.stochastic.inflection.edit.memory import Memory
from wugsmith.stochastic.inflection.edit.siblings import Known
from wugsmith.stochastic.inflection.edit.slots import STEM, Slots
from wugsmith.stochastic.inflection.ragged import backwards, pack


@dataclass(frozen=True)
class Encoding:
    letters: Letters
    facets: list[str]
    slots: list[Slots]  # For each direction.

    def words(self, cells: Sequence[Cell], memory: Memory, own: int | None = None) -> list[Words]:
        """The cells, from the left and from the right. Only the first `own` have siblings."""
        numbers: dict[Bundle, int] = {}
        tags = np.array([numbers.setdefault(cell.bundle, len(numbers)) for cell in cells])
        queues = [
            pack([_numbered(slots.of(bundle))[::step] for bundle in numbers])
            for slots, step in zip(self.slots, (1, -1), strict=True)
        ]
        known = dict.fromkeys(cell.word for cell in cells[:own] if cell.word in memory.paradigms)
        places = {lemma: place for place, lemma in enumerate(known)}
        paradigms = pack([memory.paradigms[lemma] for lemma in known])
        owners = np.full(len(cells), -1)
        owners[:own] = [places.get(cell.word, -1) for cell in cells[:own]]
        their_tags = np.zeros(len(memory.cells), np.int64)
        their_tags[paradigms.values] = [
            numbers.setdefault(memory.cells[n].bundle, len(numbers))
            for n in paradigms.values.tolist()
        ]
        lemmas = self.letters.encode([cell.word for cell in cells])
        traits = np.array([sounds.harmony(cell.word) for cell in cells])
        bundles = encode_bundles(list(numbers), self.facets)
        shared = self.letters.classes(), self.letters.actions
        return [
            Words(
                words,
                traits,
                tags,
                bundles,
                queue,
                owners,
                Known(paradigms, their_tags, steps),
                *shared,
            )
            for words, queue, steps in zip(
                (lemmas, backwards(lemmas)), queues, memory.derivations, strict=True
            )
        ]


def _numbered(slots: list[str]) -> list[int]:
    return [state.STEM if slot == STEM else name_hash(slot) for slot in slots]
