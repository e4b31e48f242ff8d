"""Cutting the words of a list into segments, with or without a chart that names them."""

import re
from collections.abc import Collection, Iterable
from unicodedata import normalize

import pandas as pd

from wugsmith import limits
from wugsmith.data.segments import Segmentation, segment
from wugsmith.errors import in_row, quote

Form = tuple[str, ...]


class Splitter:
    """Cuts words at their separators, or else into the longest segments that are `known`.

    Without a chart, a letter keeps its diacritics, even where only the bare letter is known.
    """

    def __init__(self, segmentation: Segmentation, known: Collection[str], has_chart: bool) -> None:
        self.segmentation, self.known, self.has_chart = segmentation, set(known), has_chart
        longest_first = sorted(known, key=len, reverse=True)
        self._token = re.compile("|".join([*map(re.escape, longest_first), "."]))

    @classmethod
    def of(cls, words: Iterable[str], chart: Collection[str] = ()) -> "Splitter":
        return cls(Segmentation.of(words), chart, has_chart=bool(chart))

    def split(self, word: str) -> Form:
        word = normalize("NFC", word)
        pieces = word.replace(self.segmentation.separator or " ", " ").split()
        # Once the segments are known, a word may be typed without its separators.
        if self.segmentation.is_segmented and (len(pieces) > 1 or not self.known):
            return tuple(pieces)
        return tuple(found for piece in pieces for found in self._cut(piece))

    def _cut(self, piece: str) -> list[str]:
        longest = self._token.findall(piece)
        return longest if self.has_chart or self.known.issuperset(longest) else segment(piece)

    def split_all(self, words: pd.Series) -> list[Form]:
        """Each word's segments. An error names the row."""
        forms: dict[str, Form] = {}
        for row, word in words.drop_duplicates().items():
            if not isinstance(word, str):
                raise in_row(row, f"{quote(word)} is not a word")
            forms[word] = form = self.split(word)
            if len(form) > limits.WORD_LENGTH:
                cause = f"is past the limit of {limits.WORD_LENGTH} segments"
                raise in_row(row, f"{quote(word)} {cause}")
            for stray in (own for own in form if self.has_chart and own not in self.known):
                cause = f"has {quote(stray)} (U+{ord(stray[0]):04X}), which the chart lacks"
                raise in_row(row, f"{quote(word)} {cause}")
        return [forms[word] for word in words.tolist()]
