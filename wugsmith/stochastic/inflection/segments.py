"""Which strings of letters are forms, given the letters and segments of the training words."""

import re
from collections.abc import Sequence

from wugsmith.data.segments import Segmentation

# Marks that make another letter of the one before them: accents, the modifier letters of the IPA
# but for stress and tone, the voicing marks of kana, and the vowels of Ge'ez syllables.
_MARK = "[\u0300-\u036f\u1dc0-\u1dff\u02b0-\u02c7\u02cd-\u02e4\u3099\u309a\ufdd0-\ufdd7]"
_WHOLE_LETTER = re.compile(f".(?:[\u035c\u0361].|{_MARK})*")  # A tie bar joins two letters.


class KnownSegments:
    """A model writes accents and letters one by one, and must not make up a segment in doing so."""

    def __init__(self, words: Sequence[str]) -> None:
        distinct = set(words)
        text = "\n".join(distinct)
        self._letters = _whole_letters(text)
        is_spaced = " " in text and Segmentation.of(distinct).separator == " "
        self._spaced = set(text.split()) if is_spaced else set()

    def allow(self, lemma: str, form: str) -> bool:
        """Whether each letter and segment of the form is in the training words or in the lemma."""
        new = _whole_letters(form) - self._letters
        if new and not new <= _whole_letters(lemma):
            return False
        return not self._spaced or set(form.split()) - self._spaced <= set(lemma.split())


def _whole_letters(text: str) -> set[str]:
    return set(text if text.isascii() else _WHOLE_LETTER.findall(text))
