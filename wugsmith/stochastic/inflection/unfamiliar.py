"""Telling users when their words are not written as the training words were.

Such a form has no probability. In silence, that would pass for the model's judgement of it.
"""

import re
from collections.abc import Sequence

from wugsmith.data.files.notes import counted, listed, note
from wugsmith.data.inflection.spelling import compose, graphemes
from wugsmith.data.segments import Segmentation, segment
from wugsmith.errors import InputError, quote
from wugsmith.stochastic.inflection.cells import Row

_IPA_LETTER = re.compile("[\u0250-\u02afː]")
_CLEARLY_SPACED = 3  # A word of so many single segments between spaces is no phrase.
_LOOKALIKES = str.maketrans({"ɡ": "g", "ː": ":", "\u0361": "", "\u035c": "", "ʼ": "'", "’": "'"})


class Transcription:
    """How the training words are written. All words here are decomposed."""

    def __init__(self, rows: Sequence[Row]) -> None:
        words = list(dict.fromkeys(word for lemma, _, form in rows for word in (lemma, form)))
        text = "\n".join(words)
        self._example = compose(max(words[:100], key=len))
        self._has_spaces = " " in text
        self._is_spaced = self._has_spaces and Segmentation.of(words).separator == " "
        self.is_ipa = self._is_spaced or bool(_IPA_LETTER.search(text))
        self._known = self._segments(text)

    def check(self, lemmas: Sequence[str], forms: Sequence[str] = ()) -> None:
        """Name unknown segments. Refuse the words if most are spaced in another way."""
        for words in (set(lemmas), set(forms)):
            respaced = sorted(filter(self._is_respaced, words))
            if respaced:
                how = "with" if self._is_spaced else "without"
                cause = (
                    f"{quote(compose(respaced[0]))} is not spaced like the training words, which "
                    f"are written {how} spaces between segments, as in {quote(self._example)}"
                )
                if 2 * len(respaced) > len(words):
                    raise InputError(cause)
                note(cause)
        # In spelling, a new letter in a lemma is simply copied, and is common in some scripts.
        if self.is_ipa and (new := self._segments("\n".join(lemmas)) - self._known):
            note(f"lemmas hold segments that training never had: {self._named(new)}")
        if self._segments("\n".join(forms)) - self._known:
            pairs = zip(lemmas, forms, strict=True)
            added = [self._segments(f) - self._known - self._segments(lemma) for lemma, f in pairs]
            if n_forms := sum(map(bool, added)):
                cause = f"training never had {self._named(set().union(*added))}"
                note(f"{cause}, so there is next to no probability for {counted(n_forms, 'form')}")

    def _segments(self, text: str) -> set[str]:
        if self._is_spaced:
            return set(text.split())
        return set(text if text.isascii() else graphemes([text])) - {"\n", " "}

    def _is_respaced(self, word: str) -> bool:
        pieces = word.split()
        if self._is_spaced:
            is_one_piece = len(pieces) == 1 and word not in self._known
            return is_one_piece and len(segment(word)) >= _CLEARLY_SPACED
        is_long = len(pieces) >= _CLEARLY_SPACED
        return not self._has_spaces and is_long and Segmentation.of([word]).is_segmented

    def _named(self, segments: set[str]) -> str:
        """With the known segment that one may be meant for, as `ɡ` looks just like `g`."""
        plain = {known.translate(_LOOKALIKES): known for known in sorted(self._known)}
        meant = [plain[key] for s in sorted(segments) if (key := s.translate(_LOOKALIKES)) in plain]
        advice = f" (it had the similar {listed(map(compose, meant))})" if meant else ""
        return listed(map(compose, sorted(segments))) + advice
