"""The baseline that a grammar has to beat: each segment given the few before it."""

from typing import Self

import numpy as np

from wugsmith import limits
from wugsmith.data.files.archive import Archive
from wugsmith.errors import InputError
from wugsmith.eval.tasks.base import Items
from wugsmith.stochastic.phonotactics.base import Lexicon, PhonotacticModel
from wugsmith.stochastic.phonotactics.distribution import Distribution

_HIGHEST_ORDER = 5


class NgramPhonotactics(PhonotacticModel):
    """An n-gram model of segments, smoothed by interpolation (Witten & Bell 1991).

    Args:
        order: 1 for unigrams, 2 for bigrams, and so on up to 5.

    Raises:
        InputError: If the order is out of range.
    """

    kind = "phonotactics/ngram"

    def __init__(self, order: int = 2) -> None:
        if not (isinstance(order, int) and 1 <= order <= _HIGHEST_ORDER):
            raise InputError(f"the order must be from 1 to {_HIGHEST_ORDER}, not {order!r}")
        self.order = order

    def fit(self, words: Items) -> Self:
        """Count the n-grams of some words.

        Args:
            words: Words, a mapping from words to counts, or a DataFrame with `word` and perhaps
                `count`.

        Returns:
            The model.

        Raises:
            InputError: If there is no word, or a word or count is faulty.
        """
        self._lexicon = Lexicon.of(words)
        self._forget_derived()
        return self

    def _distribute(self) -> Distribution:
        """A state is the longest end of the word so far that was seen as a context."""
        edge = len(self._lexicon.segments)
        counts = self._counts()
        contexts = sorted(counts, key=lambda context: (context != (edge,), len(context)))
        numbers = {context: number for number, context in enumerate(contexts)}
        following = np.zeros((len(contexts), edge), dtype=np.int32)
        chances = np.zeros((len(contexts), edge + 1))
        for context in sorted(contexts, key=len):
            own, seen = numbers[context], counts[context]
            shorter = chances[numbers[context[1:]]] if context else 1 / (edge + 1)
            kinds = np.count_nonzero(seen) or 1
            chances[own] = (seen + kinds * shorter) / (seen.sum() + kinds)
            following[own] = following[numbers[context[1:]]] if context else own
            for segment in np.flatnonzero(seen[:edge]).tolist():
                following[own, segment] = numbers.get((*context, segment), following[own, segment])
        # No word is empty.
        chances[0, edge] = 0
        with np.errstate(divide="ignore"):
            return Distribution(following, -np.log(chances / chances.sum(axis=1, keepdims=True)))

    def _counts(self) -> dict[tuple[int, ...], np.ndarray]:
        """What followed each context. The last number stands for the word's edge."""
        lexicon, edge = self._lexicon, len(self._lexicon.segments)
        counts: dict[tuple[int, ...], np.ndarray] = {(edge,): np.zeros(edge + 1)}
        for word, count in zip(lexicon.words.listed(), lexicon.counts.tolist(), strict=True):
            padded = (edge, *word, edge)
            for place in range(1, len(padded)):
                for start in range(max(place - self.order + 1, 0), place + 1):
                    if (context := padded[start:place]) not in counts:
                        counts[context] = np.zeros(edge + 1)
                    counts[context][padded[place]] += count
            if len(counts) * edge > limits.PHONOTACTIC_ARCS:
                raise InputError(
                    f"the model is past the limit of {limits.PHONOTACTIC_ARCS:,} arcs; "
                    "use a lower order"
                )
        return counts

    def to_archive(self) -> Archive:
        state = {"order": self.order, "lexicon": self._lexicon.state()}
        return Archive(self.kind, state, self._lexicon.arrays())

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        model = cls(archive.state["order"])
        model._lexicon = Lexicon.restored(archive.state["lexicon"], archive.arrays)
        return model

    def __repr__(self) -> str:
        return f"NgramPhonotactics(order={self.order})"
