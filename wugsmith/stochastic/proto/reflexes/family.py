"""The aligned training sets of a family, and the precedents that they hold for each language."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from wugsmith.data.cognates.sets import Word
from wugsmith.stochastic.proto.reflexes.alignment import align, learn_scores
from wugsmith.stochastic.proto.reflexes.precedents import Precedents
from wugsmith.stochastic.proto.reflexes.slots import Cues, Slots, find_cues, find_slots
from wugsmith.stochastic.proto.reflexes.symbols import ABSENT, GAP, Symbols, segments_in

Words = tuple[Word, ...]  # One set: a word for each language, empty where it is missing.

_LEAST_ERROR = 0.03  # Added to a source's error rate, so that none outweighs all the others.
_PRIOR_COLUMNS = 10  # Before any are seen, a source is taken to be right in half of so many.


class Family:
    """Each of the `sets` has at least two words. Without `scores`, they are learned."""

    def __init__(self, sets: Sequence[Words], scores: np.ndarray | None = None) -> None:
        self.sets = sets
        segments = Symbols(segments_in(sets))
        self.coded = segments.code_sets(sets)
        likeness = segments.phonetics.likeness
        self.scores = learn_scores(self.coded, likeness) if scores is None else scores
        if self.scores.shape != likeness.shape or not np.isfinite(self.scores).all():
            raise ValueError("the scores are not those of these segments")
        self._alignments = align(self.coded, self.scores)
        languages = range(self.coded.shape[1])
        insertions = Counter(
            (target, string)
            for target in languages
            for string in self._long_outcomes(target, self._slots(target)).values()
        )
        recurring = [string for (_, string), times in insertions.items() if times > 1]
        self.symbols = Symbols([*segments.strings, *recurring])

    def sets_with(self, language: int) -> np.ndarray:
        """The numbers of the sets in which a language has a word."""
        return np.flatnonzero(self.coded[:, language, 0])

    def precedents(self, target: int) -> Precedents:
        slots = self._slots(target)
        sets = np.repeat(np.arange(len(slots.starts) - 1), np.diff(slots.starts))
        start, end = slots.spans.T
        firsts = self.coded[self.sets_with(target)[sets], target, start]
        outcomes = np.where(start < end, firsts, GAP)
        for slot, string in self._long_outcomes(target, slots).items():
            # Of an insertion that does not recur, only the first segment is learned.
            outcomes[slot] = self.symbols.numbers.get(string, outcomes[slot])
        cues = find_cues(slots, self.symbols.phonetics.classes)
        order = np.argsort(cues.cues, axis=1, kind="stable")
        is_column = (np.arange(len(sets)) - slots.starts[sets]) % 2 == 1
        closeness = [_closeness(own, outcomes[is_column]) for own in slots.segments[is_column].T]
        return Precedents(
            slots=cues,
            outcomes=outcomes,
            sets=sets,
            order=order,
            sorted_cues=np.take_along_axis(cues.cues, order, axis=1),
            closeness=np.array(closeness),
        )

    def describe(self, sets: Sequence[Words], target: int) -> tuple[Cues, Symbols]:
        """The slots of new sets, and the family's symbols extended by their unseen segments."""
        symbols = self.symbols
        if unseen := [string for string in segments_in(sets) if string not in symbols.numbers]:
            symbols = Symbols([*symbols.strings, *unseen])
        # An unseen segment is aligned as the known one that is most like it.
        nearest = symbols.phonetics.likeness[:, : len(self.scores)].argmax(1)
        nearest[: len(self.scores)] = np.arange(len(self.scores))
        alignments = align(symbols.code_sets(sets), self.scores[np.ix_(nearest, nearest)])
        slots = find_slots(alignments, np.arange(len(sets)), target)
        return find_cues(slots, symbols.phonetics.classes), symbols

    def _slots(self, target: int) -> Slots:
        return find_slots(self._alignments, self.sets_with(target), target)

    def _long_outcomes(self, target: int, slots: Slots) -> dict[int, Word]:
        """The slots in which the target has several segments, and those segments."""
        long = np.flatnonzero(slots.spans[:, 1] - slots.spans[:, 0] > 1)
        numbers = self.sets_with(target)[np.searchsorted(slots.starts, long, side="right") - 1]
        return {
            slot: self.sets[number][target][slice(*slots.spans[slot])]
            for slot, number in zip(long.tolist(), numbers.tolist(), strict=True)
        }


def _closeness(segments: np.ndarray, outcomes: np.ndarray) -> float:
    """A source's weight: it grows as the commonest match of each segment makes fewer errors."""
    segments, outcomes = segments[segments != ABSENT], outcomes[segments != ABSENT]
    size = outcomes.max(initial=0) + 1
    pairs, counts = np.unique(segments * size + outcomes, return_counts=True)
    sources, targets = np.divmod(pairs, size)
    right = np.zeros(segments.max(initial=0) + 1)
    # Unless a segment is kept, its first match could not have been foreseen.
    np.maximum.at(right, sources, counts - (sources != targets))
    error = 1 - (right.sum() + _PRIOR_COLUMNS / 2) / (len(segments) + _PRIOR_COLUMNS)
    return (error + _LEAST_ERROR) ** -2.0
