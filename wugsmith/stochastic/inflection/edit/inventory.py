"""Which outputs are words: the transducer writes accents apart, and must not make up a letter."""

from collections.abc import Sequence

import regex

from wugsmith.data.inflection.spelling import is_word
from wugsmith.stochastic.inflection.segments import KnownSegments

# Marks that make another letter of the one that they follow: accents, the modifier letters of the
# IPA but for stress and tone, the voicing marks of kana, and the vowels of Ge'ez syllables.
_MARK = "[\u0300-\u036f\u1dc0-\u1dff\u02b0-\u02c7\u02cd-\u02e4\u3099\u309a\ufdd0-\ufdd7]"
_TIED = "[\u035c\u0361]."
# Any other mark, such as a vowel sign, goes with any letter. But it cannot start a word.
_WHOLE_LETTER = regex.compile(rf"(?<!\S)\p{{M}}.?|.(?:{_TIED}|{_MARK})*")


class Inventory:
    """The letters and segments of some words."""

    def __init__(self, words: Sequence[str]) -> None:
        text = "\n".join(dict.fromkeys(words))
        self.n_characters = len(set(text))
        self._letters = set(_WHOLE_LETTER.findall(text))
        self._segments = KnownSegments(words)

    def allows(self, lemma: str, form: str) -> bool:
        """Whether the form is a word, all of whose letters are in those words or in the lemma."""
        new = set(form if form.isascii() else _WHOLE_LETTER.findall(form)) - self._letters
        if new and not new.issubset(_WHOLE_LETTER.findall(lemma)):
            return False
        return is_word(form) and self._segments.allow(lemma, form)
