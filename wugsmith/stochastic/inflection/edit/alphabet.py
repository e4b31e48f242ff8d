"""The letters of a language and the transducer's actions, numbered."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from wugsmith.kernels import inline
from wugsmith.stochastic.inflection import sounds
from wugsmith.stochastic.inflection.ragged import Ragged, code_points, strings

# The actions. From FIRST_LETTER on, a letter's number is also the action that inserts it.
COPY, DELETE, NEXT_SLOT, FIRST_LETTER = range(4)
EDGE = 0  # The letter that stands beyond both ends of a word. Copying it ends the form.
ANY_VOWEL = 1  # Stands for a letter where all vowels count alike. No real letter has this number.


@dataclass(frozen=True)
class Alphabet:
    letters: str  # Those that training ever inserts come first.
    insertable: int  # How many those are.
    vowels: str

    @classmethod
    def learn(
        cls, lemmas: Sequence[str], forms: Sequence[str], copied: Ragged, vowels: str
    ) -> Self:
        """`copied` marks the letters of the forms that come from their lemmas."""
        inserted = np.unique(code_points(forms).values[copied.values == 0])
        others = np.setdiff1d(code_points(lemmas).values, inserted)
        letters = "".join(map(chr, [*inserted, *others]))
        return cls(letters, len(inserted), vowels)

    @property
    def n_actions(self) -> int:
        return FIRST_LETTER + self.insertable

    @property
    def first_unseen(self) -> int:
        """A letter that training did not have is numbered by this plus its code point."""
        return FIRST_LETTER + len(self.letters)

    def sound_classes(self) -> np.ndarray:
        """The class of each letter, by its number."""
        classes = [sounds.sound_class(letter, self.vowels) for letter in self.letters]
        return np.array([sounds.EDGE] * FIRST_LETTER + classes)

    def as_heard(self, word: str) -> str:
        """The word with each letter that training did not have replaced by the most similar one.

        So /x/ conditions an affix as /k/ does, though it is still copied as /x/.
        """
        unseen = set(word).difference(self.letters)
        return word.translate({ord(c): sounds.most_similar(c, self.letters) for c in unseen})

    def encode(self, words: Sequence[str]) -> Ragged:
        codes = code_points(words)
        known = code_points([self.letters]).values
        highest = max(known.max(), codes.values.max(initial=0))
        number_of_code = self.first_unseen + np.arange(highest + 1)
        number_of_code[known] = np.arange(FIRST_LETTER, self.first_unseen)
        return Ragged(number_of_code[codes.values], codes.starts)

    def decode(self, words: Ragged) -> list[str]:
        numbers = words.values
        if_known = code_points([self.letters]).values.take(numbers - FIRST_LETTER, mode="clip")
        codes = np.where(numbers < self.first_unseen, if_known, numbers - self.first_unseen)
        return strings(Ragged(codes, words.starts))


@inline
def sound_of(sound_classes: np.ndarray, letter: int) -> int:
    """The class of any letter, also of one that training did not have."""
    return sound_classes[letter] if letter < len(sound_classes) else sounds.OTHER


@inline
def broad_class(sound: int) -> int:
    """Edge, vowel, accent or consonant."""
    return min(sound, sounds.CONSONANT)


@inline
def letter_at(word: np.ndarray, position: int) -> int:
    return word[position] if 0 <= position < len(word) else EDGE
