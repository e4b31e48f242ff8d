"""The features of lemmas, such as gender, for a question that does not give them all."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from wugsmith.data.inflection.lemma_features import Features, split_features
from wugsmith.data.inflection.tags import parse_tags
from wugsmith.stochastic.inflection.cells import Cell, Row, word_class
from wugsmith.stochastic.inflection.mixture import Mixture, mixture_of

_EDGE = 4  # The most letters, at either end of a lemma, that hint at its features.


class Lexicon:
    """A known lemma has the features that it had in training.

    A new one may have those of any lemma of its word class, and most likely those of the lemmas
    that end and begin as it does.
    """

    def __init__(self, rows: Sequence[Row], names: Sequence[str]) -> None:
        self.names = names
        parts = {tags: split_features(tags, names) for _, tags, _ in rows}
        self._known: dict[tuple[str, str], Counter[Features]] = defaultdict(Counter)
        for lemma, tags, _ in rows:
            plain, features = parts[tags]
            self._known[word_class(parse_tags(plain)), lemma][features] += 1

        # These count lemmas by word class and edge. The empty edge counts them all.
        self._endings: dict[tuple[str, str], Counter[Features]] = defaultdict(Counter)
        self._beginnings: dict[tuple[str, str], Counter[Features]] = defaultdict(Counter)
        for (part, lemma), attested in self._known.items():
            for size in range(min(_EDGE, len(lemma)) + 1):
                self._endings[part, lemma[::-1][:size]].update(attested.keys())
                self._beginnings[part, lemma[:size]].update(attested.keys())

    def cells(self, lemma: str, tags: str) -> Mixture:
        """The cells that a lemma and tags may mean. The tags hold whatever features are given."""
        plain, given = split_features(tags, self.names)
        part = word_class(parse_tags(plain))
        weights = _having(given, dict(self._known.get((part, lemma), {})))
        weights = weights or _having(given, self._guess(part, lemma)) or {given: 1.0}
        return mixture_of(
            {
                Cell(lemma, parse_tags(";".join([plain, *features]))): weight
                for features, weight in weights.items()
            }
        )

    def _guess(self, part: str, lemma: str) -> dict[Features, float]:
        """Naive Bayes over the two edges. The weights are relative."""
        overall = self._endings.get((part, ""))
        if not overall:
            return {}
        by_ending = _smoothed(self._endings, part, lemma[::-1])
        by_beginning = _smoothed(self._beginnings, part, lemma)
        return {own: by_ending[own] * by_beginning[own] / count for own, count in overall.items()}


def _having(given: Features, weights: dict[Features, float]) -> dict[Features, float]:
    return {features: weight for features, weight in weights.items() if set(given) <= set(features)}


def _smoothed(
    counts: dict[tuple[str, str], Counter[Features]], part: str, letters: str
) -> dict[Features, float]:
    """The Witten-Bell estimate of P(features | the first of these letters)."""
    overall = counts[part, ""]
    estimate = {features: count / overall.total() for features, count in overall.items()}
    for size in range(1, min(_EDGE, len(letters)) + 1):
        if seen := counts.get((part, letters[:size])):
            total = seen.total() + len(seen)
            estimate = {own: (seen[own] + len(seen) * p) / total for own, p in estimate.items()}
    return estimate
