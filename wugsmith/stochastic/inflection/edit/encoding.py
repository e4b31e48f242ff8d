"""From lemmas and bundles to the arrays that the kernels read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wugsmith.data.inflection.tags import Bundle
from wugsmith.hashing import key_of
from wugsmith.kernels import Records
from wugsmith.stochastic.inflection import sounds
from wugsmith.stochastic.inflection.cells import Cell
from wugsmith.stochastic.inflection.edit.alphabet import Alphabet
from wugsmith.stochastic.inflection.edit.attributes import WHOLE_BUNDLE
from wugsmith.stochastic.inflection.edit.bundles import Bundles, encode_bundles
from wugsmith.stochastic.inflection.edit.derivations import BACKWARD, FORWARD
from wugsmith.stochastic.inflection.edit.memory import Memory
from wugsmith.stochastic.inflection.edit.siblings import NO_PARADIGM, KnownForms
from wugsmith.stochastic.inflection.edit.slots import STEM, Slots
from wugsmith.stochastic.inflection.edit.state import STEM_SLOT
from wugsmith.stochastic.inflection.ragged import Ragged, backwards, pack

_HARMONY = np.dtype([(name, np.int64) for name in sounds.Harmony._fields])


class Cells(NamedTuple):
    """Cells to inflect, as one direction reads them. In a kernel, a cell is a number."""

    lemmas: Ragged
    heard: Ragged  # The lemmas as the experts see them; see `Alphabet.as_heard`.
    harmony: Records  # A record of `sounds.Harmony` for each cell.
    bundle_of: np.ndarray  # The number of each cell's bundle.
    bundles: Bundles
    whole_bundles: Records  # The attributes of each.
    slots: Ragged  # Of each bundle, in the order in which they are filled.
    known: KnownForms
    sound_classes: np.ndarray  # Of each letter.
    n_actions: int


@dataclass(frozen=True)
class Encoding:
    alphabet: Alphabet
    common_tags: list[str]
    slots: list[Slots]  # For each direction.

    def encode(
        self, cells: Sequence[Cell], memory: Memory, n_own: int | None = None
    ) -> list[Cells]:
        """The cells for each direction. If `n_own` is given, only so many have siblings."""
        numbers: dict[Bundle, int] = {}
        bundle_of = np.array([numbers.setdefault(cell.bundle, len(numbers)) for cell in cells])
        slots = {
            direction: pack([_slot_keys(self.slots[direction], bundle) for bundle in numbers])
            for direction in (FORWARD, BACKWARD)
        }
        known = _known_forms(cells, memory, n_own, numbers)
        forward = Cells(
            lemmas=self.alphabet.encode([cell.word for cell in cells]),
            heard=self.alphabet.encode([self.alphabet.as_heard(cell.word) for cell in cells]),
            harmony=np.array([sounds.harmony(cell.word) for cell in cells], _HARMONY),
            bundle_of=bundle_of,
            bundles=encode_bundles(list(numbers), self.common_tags),
            whole_bundles=np.array([_as_a_whole(memory, b) for b in numbers], WHOLE_BUNDLE),
            slots=slots[FORWARD],
            known=known,
            sound_classes=self.alphabet.sound_classes(),
            n_actions=self.alphabet.n_actions,
        )
        backward = forward._replace(
            lemmas=backwards(forward.lemmas),
            heard=backwards(forward.heard),
            slots=backwards(slots[BACKWARD]),
            known=known._replace(derivations=memory.derivations[BACKWARD]),
        )
        return [forward, backward]


def _as_a_whole(memory: Memory, bundle: Bundle) -> tuple[int, ...]:
    """Its attributes, in the order of `WHOLE_BUNDLE`."""
    return key_of(bundle.key), *memory.habits(bundle.key)


def _slot_keys(slots: Slots, bundle: Bundle) -> list[int]:
    return [STEM_SLOT if name == STEM else key_of(name) for name in slots.of(bundle)]


def _known_forms(
    cells: Sequence[Cell], memory: Memory, n_own: int | None, numbers: dict[Bundle, int]
) -> KnownForms:
    """The training rows of the cells' lemmas, read forwards. Their bundles join `numbers`."""
    lemmas = [cell.word for cell in cells[:n_own]]
    known_lemmas = dict.fromkeys(lemma for lemma in lemmas if lemma in memory.rows_of)
    paradigms = pack([memory.rows_of[lemma] for lemma in known_lemmas])
    paradigm_of_lemma = {lemma: number for number, lemma in enumerate(known_lemmas)}
    paradigm_of = np.full(len(cells), NO_PARADIGM)
    paradigm_of[:n_own] = [paradigm_of_lemma.get(lemma, NO_PARADIGM) for lemma in lemmas]
    bundle_of = np.zeros(len(memory.cells), np.int64)
    bundle_of[paradigms.values] = [
        numbers.setdefault(memory.cells[number].bundle, len(numbers))
        for number in paradigms.values.tolist()
    ]
    return KnownForms(
        paradigm_of=paradigm_of,
        paradigms=paradigms,
        bundle_of=bundle_of,
        derivations=memory.derivations[FORWARD],
    )
