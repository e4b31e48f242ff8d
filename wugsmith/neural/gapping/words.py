"""Between the characters of a sentence and the labelled words that a network sees."""

from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import regex

from wugsmith.data.gapping.spans import Span
from wugsmith.fst.gapping import BEGINS, LABELS, OUTSIDE

_WORD = regex.compile(r"\w+|[^\w\s\p{C}]\p{M}*")
_STOPS = set(".!?…;:,")
_CLOSING = _STOPS | set(")»")


class Words(NamedTuple):
    texts: list[str]  # In NFC, after one space if a space sets the word off.
    places: list[tuple[int, int]]

    @classmethod
    def of(cls, sentence: str) -> "Words":
        """Every sentence is made to end in a full stop, which has no place of its own.

        In AGRR-2019, most sentences without gapping have lost theirs. A network that saw this
        would find gapping in whatever is punctuated.
        """
        found = list(_WORD.finditer(sentence))
        while found and found[-1][0] in _STOPS:
            found.pop()
        texts: list[str] = []
        for word in found:
            spaced = not texts or sentence[word.start() - 1].isspace()
            texts.append(" " * (spaced and word[0] not in _CLOSING) + normalize("NFC", word[0]))
        return cls([*texts, "."], [word.span() for word in found])

    def labels(self, spans: list[Span]) -> np.ndarray:
        """Each word's position in LABELS. A gap is put before its clause's last remnant."""
        labels = [OUTSIDE] * len(self.texts)
        last = "R2" if any(span.element == "R2" for span in spans) else "R1"
        for start, end, element in spans:
            inside = [i for i, (a, b) in enumerate(self.places) if a < end and start < b]
            if element != "V" and inside:
                labels[inside[0] : inside[-1] + 1] = [f"{element}…"] * len(inside)
                labels[inside[0]] = f"V {element}" if element == last else element
        return np.array([LABELS.index(label) for label in labels])

    def spans(self, labels: np.ndarray) -> list[Span]:
        spans: list[Span] = []
        for (start, end), label in zip(self.places, labels.tolist(), strict=False):
            if LABELS[label] in BEGINS:
                *gap, element = LABELS[label].split()
                spans += [Span(start, start, "V")] * len(gap) + [Span(start, end, element)]
            elif LABELS[label] != OUTSIDE:
                spans[-1] = spans[-1]._replace(end=end)
        return spans
