"""Which strings of letters are forms, where the training words show their segments."""

import re
from collections.abc import Sequence

from wugsmith.data.segments import Segmentation

_TIED = re.compile(".?[\u035c\u0361].?")  # A tie bar, with the letters that it joins.


class KnownSegments:
    """A model writes letter by letter, and must not make up a segment in doing so."""

    def __init__(self, words: Sequence[str]) -> None:
        self._tied = set(_TIED.findall("\n".join(words)))
        is_spaced = Segmentation.of(words).separator == " "
        self._spaced = {piece for word in words for piece in word.split()} if is_spaced else set()

    def allow(self, lemma: str, form: str) -> bool:
        """Whether each segment of the form is in the training words or in the lemma."""
        new_ties = set(_TIED.findall(form)) - self._tied
        if new_ties and new_ties - set(_TIED.findall(lemma)):
            return False
        return not self._spaced or set(form.split()) - self._spaced <= set(lemma.split())
