"""Forms that are built, not recalled: from the lemma, or from another form of the noun."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from wugsmith.data.children.nouns import LEMMA, Cell, Lexicon, Word
from wugsmith.progress import progress
from wugsmith.stochastic.child.inflectors import GUESSES, Inflectors
from wugsmith.stochastic.child.neighbours import Neighbours, influence

# These were set on held-out forms of the lexicons, without children's rates.
_PIVOTS = 2  # A pivot is a case through which another is reached; each case has so many.
_SOURCES = 12  # Rebuilding starts from a noun's most frequent forms only.
_CLOSE = influence(reach=0.1)
_INFLECTOR_SHARE = 2 / 3  # In guessing a pivot's form. The neighbours have the rest.
_DOUBTFUL_NOUNS = 10  # Added to those that show a change, so that a few prove little.

Shares = dict[str, float]


class Built(NamedTuple):
    inflected: Shares  # What the inflection models make of the lemma.
    support: dict[str, np.ndarray]  # What the lemma's neighbours suggest.
    rebuilt: Shares  # What the noun's other forms suggest, each weighted by its frequency.


class Analogy:
    def __init__(self, lexicon: Lexicon, inflectors: Inflectors) -> None:
        self._lexicon, self._inflectors = lexicon, inflectors
        self._neighbours = Neighbours(lexicon)
        self._pivots: dict[str, list[str]] = {}

    def build(self, cells: Sequence[Cell]) -> list[Built]:
        """Only `rebuilt` draws on anything that the lexicon holds about the cell's own noun."""
        steps = [Cell(c.noun, case) for c in cells for case in (c.case, *self._pivots_of(c.case))]
        steps = list(dict.fromkeys(steps))
        guesses = dict(zip(steps, self._inflectors.guess(steps), strict=True))

        @cache
        def stems(pivot: Cell) -> list[tuple[str, float]]:
            near = self._suggested(Word(pivot.noun, pivot.noun.ipa), pivot.case, LEMMA)
            both = _mixed([(_INFLECTOR_SHARE, guesses[pivot]), (1 - _INFLECTOR_SHARE, near)])
            return sorted(both.items(), key=lambda stem: -stem[1])[:GUESSES]

        def inflected(cell: Cell) -> Shares:
            """A rare case gains from a common one: guess the genitive, say, and go on from it."""
            pivots = self._pivots_of(cell.case)
            indirect = [
                (p / len(pivots), self._suggested(Word(cell.noun, stem), cell.case, pivot))
                for pivot in pivots
                for stem, p in stems(Cell(cell.noun, pivot))
            ]
            return _normalised(_mixed([(1, guesses[cell]), *indirect]))

        return [
            Built(
                inflected(cell),
                self._neighbours.support(Word(cell.noun, cell.noun.ipa), cell.case),
                self._rebuilt(cell),
            )
            for cell in progress(cells, "item")
        ]

    def _rebuilt(self, cell: Cell) -> Shares:
        heard = [
            (frequency, case, form)
            for case, forms in self._lexicon.paradigms.get(cell.noun, {}).items()
            for form, frequency in forms.items()
            if case != cell.case and case in self._lexicon.oblique
        ]
        return _mixed(
            (frequency, self._suggested(Word(cell.noun, form), cell.case, case))
            for frequency, case, form in sorted(heard, reverse=True)[:_SOURCES]
        )

    def _suggested(self, word: Word, case: str, source: str) -> Shares:
        support = self._neighbours.support(word, case, source)
        return _normalised({form: float(counts @ _CLOSE) for form, counts in support.items()})

    def _pivots_of(self, case: str) -> list[str]:
        """The cases that are common, and from which this one follows most surely."""
        oblique = self._lexicon.oblique

        def worth(source: str) -> float:
            sizes = np.array(list(map(len, self._lexicon.changes(case, source).values())))
            # The chance that two nouns make the same change.
            predictability = np.sum(sizes**2) / (sizes.sum() + _DOUBTFUL_NOUNS) ** 2
            return oblique[source] * predictability

        if case not in self._pivots:
            common = [source for source, _ in oblique.most_common(_SOURCES) if source != case]
            self._pivots[case] = sorted(filter(worth, common), key=worth, reverse=True)[:_PIVOTS]
        return self._pivots[case]


def _mixed(parts: Iterable[tuple[float, Shares]]) -> Shares:
    """The weighted sum."""
    total: Shares = {}
    for weight, shares in parts:
        for form, share in shares.items():
            total[form] = total.get(form, 0) + weight * share
    return total


def _normalised(weights: Shares) -> Shares:
    total = sum(weights.values())
    return {form: weight / total for form, weight in weights.items() if weight}
