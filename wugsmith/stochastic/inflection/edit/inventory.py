"""Which outputs are words: the transducer writes accents apart, and must not make up a letter."""

from collections.abc import Sequence

import regex

from wugsmith.data.inflection.spelling import is_word
from wugsmith.stochastic.inflection.segments import KnownSegments

_MARK_WITHOUT_LETTER = regex.compile(r"(?<!\S)\p{M}")  # Such as a vowel sign that starts a word.


class Inventory:
    """The letters and segments of some words."""

    def __init__(self, words: Sequence[str]) -> None:
        text = "\n".join(dict.fromkeys(words))
        self.n_characters = len(set(text))
        self._first_marks = _first_marks(text)
        self._segments = KnownSegments(words)

    def allows(self, lemma: str, form: str) -> bool:
        """Whether the form is a word, all of whose letters are in those words or in the lemma."""
        new_marks = _first_marks(form) - self._first_marks
        if new_marks and not new_marks <= _first_marks(lemma):
            return False
        return is_word(form) and self._segments.allow(lemma, form)


def _first_marks(text: str) -> set[str]:
    return set(() if text.isascii() else _MARK_WITHOUT_LETTER.findall(text))
