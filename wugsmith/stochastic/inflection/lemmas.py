"""Which lemma a form belongs to, and how likely a lemma is before any form is seen."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Self

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel
from scipy.special import softmax

from wugsmith.data.inflection.spelling import compose
from wugsmith.data.inflection.tags import Bundle, parse_tags
from wugsmith.stochastic.inflection.base import Cell, Row, ranked
from wugsmith.stochastic.inflection.edit.model import EditTransducer
from wugsmith.threads import thread_count

_UNTAGGED = parse_tags("?")
_ORDER = 4
_BATCH = 500
_FAVOUR = 3.0  # Nats for a known lemma. With more, new lemmas are taken for their neighbours.


class LemmaPrior:
    """A lemma's share of the training rows, mixed with a letter model for new lemmas."""

    def __init__(self, lemmas: Sequence[str]) -> None:
        self.counts, self.total = Counter(lemmas), len(lemmas)
        # Good-Turing would do, but word lists are sampled by lemma, and text is not.
        self.novelty = min(0.9, max(0.1, list(self.counts.values()).count(1) / len(lemmas)))
        self.following: dict[str, Counter[str]] = defaultdict(Counter)
        grams = Counter(gram for lemma in self.counts for gram in _grams(lemma))
        for gram, count in grams.items():
            for size in range(_ORDER):
                self.following[gram[-1 - size : -1]][gram[-1]] += count
        self.totals = {context: letters.total() for context, letters in self.following.items()}
        self.logs: dict[str, float] = {}
        self._letter = cache(self._smoothed)

    def __call__(self, lemma: str) -> float:
        """The log probability."""
        if lemma not in self.logs:
            new = math.log(self.novelty) + sum(map(self._letter, _grams(lemma)))
            known = (1 - self.novelty) * self.counts[lemma] / self.total
            self.logs[lemma] = math.log(known + math.exp(new)) if known else new
        return self.logs[lemma]

    def _smoothed(self, gram: str) -> float:
        """Of the last letter after the others, by Witten-Bell smoothing."""
        estimate = 1 / (len(self.following[""]) + 1)
        for size in range(_ORDER):
            context = gram[-1 - size : -1]
            if letters := self.following.get(context):
                estimate = letters[gram[-1]] + len(letters) * estimate
                estimate /= self.totals[context] + len(letters)
        return math.log(estimate)


def _grams(lemma: str) -> list[str]:
    padded = "\n" * (_ORDER - 1) + lemma + "\n"
    return [padded[at : at + _ORDER] for at in range(len(lemma) + 1)]


class Lemmatiser:
    """An edit transducer from forms to lemmas, which prefers the lemmas that it knows."""

    def __init__(self, model: EditTransducer) -> None:
        self.model = model
        self.lemmas = {form: lemma for form, _, lemma in model.rows}
        self.known = set(self.lemmas.values())
        self.tagged = any(tags != _UNTAGGED.key for _, tags, _ in model.rows)

    @classmethod
    def fit(cls, rows: Sequence[Row], tagged: bool, seed: int = 0) -> Self:
        """It always learns to do without tags. If `tagged`, it also learns to use them."""
        train = [
            (form, tags if tagged and n % 4 else _UNTAGGED.key, lemma)
            for n, (lemma, tags, form) in enumerate(rows)
        ]
        train += [(lemma, _UNTAGGED.key, lemma) for lemma, _, _ in rows[::20]]
        spelt = [
            (compose(form), tags, compose(lemma)) for form, tags, lemma in dict.fromkeys(train)
        ]
        return cls(EditTransducer(seed).fit(spelt))

    def guess(
        self, forms: Sequence[str], bundles: Sequence[Bundle | None], k: int = 4
    ) -> list[dict[str, float]]:
        """Each form's likeliest lemmas, best first, with probabilities that sum to 1."""
        cells = [
            Cell(form, bundle if bundle and self.tagged else _UNTAGGED)
            for form, bundle in zip(forms, bundles, strict=True)
        ]
        distinct = list(dict.fromkeys(cells))
        lists = dict(zip(distinct, self.model.shortlists(distinct), strict=True))
        similar = zip(distinct, self._similar([cell.word for cell in distinct]), strict=True)
        more = [(cell, lemma) for cell, lemmas in similar for lemma in lemmas - lists[cell].keys()]
        if more:
            for (cell, lemma), log in zip(
                more, self.model.score(*zip(*more, strict=True)), strict=True
            ):
                lists[cell][lemma] = log
        guesses = {cell: self._posterior(logs or {cell.word: 0}, k) for cell, logs in lists.items()}
        return [guesses[cell] for cell in cells]

    def _posterior(self, logs: dict[str, float], k: int) -> dict[str, float]:
        favoured = {w: max(log, -99) + _FAVOUR * (w in self.known) for w, log in logs.items()}
        lemmas, best = zip(*ranked(favoured, k), strict=True)
        return dict(zip(lemmas, softmax(best).tolist(), strict=True))

    def _similar(self, forms: Sequence[str]) -> Iterator[set[str]]:
        """The lemmas of the known forms that are nearest to each form."""
        known, lemmas = list(self.lemmas), list(self.lemmas.values())
        for start in range(0, len(forms), _BATCH):
            batch = forms[start : start + _BATCH]
            for distances in process.cdist(
                batch, known, scorer=Indel.distance, dtype=np.uint16, workers=thread_count()
            ):
                nearest = np.flatnonzero(distances == distances.min())[:4]
                yield {lemmas[n] for n in nearest.tolist()}
