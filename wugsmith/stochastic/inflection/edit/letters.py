"""The letters of a language, numbered."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from wugsmith.stochastic.inflection import sounds
from wugsmith.stochastic.inflection.ragged import Ragged, code_points, strings

# The actions. NEXT moves on to the next slot, and a letter's number is the action that inserts it.
COPY, DELETE, NEXT, FIRST_LETTER = range(4)
EDGE = 0  # Stands beyond both ends of a word. Copying it ends the form.


@dataclass(frozen=True)
class Letters:
    known: str  # Those that are ever inserted come first.
    insertable: int
    vowels: str

    @classmethod
    def learn(
        cls, lemmas: Sequence[str], forms: Sequence[str], copied: Ragged, vowels: str
    ) -> Self:
        inserted = np.unique(code_points(forms).values[copied.values == 0])
        others = np.setdiff1d(code_points(lemmas).values, inserted)
        return cls("".join(map(chr, [*inserted, *others])), len(inserted), vowels)

    @property
    def actions(self) -> int:
        return FIRST_LETTER + self.insertable

    @property
    def unseen(self) -> int:
        """A letter that training did not have is numbered by this plus its code point."""
        return FIRST_LETTER + len(self.known)

    def classes(self) -> np.ndarray:
        known = [sounds.sound_class(letter, self.vowels) for letter in self.known]
        return np.array([sounds.EDGE] * FIRST_LETTER + known)

    def encode(self, words: Sequence[str]) -> Ragged:
        codes, known = code_points(words), code_points([self.known]).values
        numbers = self.unseen + np.arange(max(known.max(), codes.values.max(initial=0)) + 1)
        numbers[known] = np.arange(FIRST_LETTER, self.unseen)
        return Ragged(numbers[codes.values], codes.starts)

    def decode(self, words: Ragged) -> list[str]:
        known = code_points([self.known]).values.take(words.values - FIRST_LETTER, mode="clip")
        codes = np.where(words.values < self.unseen, known, words.values - self.unseen)
        return strings(Ragged(codes, words.starts))
