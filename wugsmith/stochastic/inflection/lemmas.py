"""Which lemma a form belongs to, and how likely a lemma is before any form is seen."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Protocol, Self

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel

from wugsmith.data.files.archive import Archive
from wugsmith.data.inflection.forms import Rows
from wugsmith.data.inflection.spelling import compose
from wugsmith.data.inflection.tags import Bundle, parse_tags
from wugsmith.stochastic.inflection.cells import Cell, Row, ranked
from wugsmith.threads import thread_count

UNTAGGED = parse_tags("?")
_ORDER = 4  # The letter model sees a letter and the three before it.
_BATCH = 500  # Forms that are compared with the lexicon at once, which bounds the memory.
_NEIGHBOURS = 4  # The most known forms whose lemmas join a shortlist.
_UNTAGGED_EVERY = 4  # Where tags are used, one row in this many is learnt without them.
_UNCHANGED_EVERY = 20  # One row in this many also teaches that a lemma is its own lemma.
_LEAST_LOG = -99  # For a lemma that the model cannot make, so that a list of such still sums to 1.
_NOVELTY = (0.1, 0.9)  # The least and the most probability that all new lemmas have together.
_FAVOUR = 3.0  # Nats for a known lemma. With more, new lemmas are taken for their neighbours.


class LemmaPrior:
    """A lemma's share of the training rows, mixed with a letter model for new lemmas."""

    def __init__(self, lemmas: Sequence[str]) -> None:
        self.counts, self.total = Counter(lemmas), len(lemmas)
        # Good-Turing would do, but word lists are sampled by lemma, and text is not.
        seen_once = list(self.counts.values()).count(1)
        self.novelty = float(np.clip(seen_once / len(lemmas), *_NOVELTY))
        self.following: dict[str, Counter[str]] = defaultdict(Counter)
        grams = Counter(gram for lemma in self.counts for gram in _grams(lemma))
        for gram, count in grams.items():
            for size in range(_ORDER):
                self.following[gram[-1 - size : -1]][gram[-1]] += count
        self.totals = {context: letters.total() for context, letters in self.following.items()}
        self.logs: dict[str, float] = {}
        self._letters: dict[str, float] = {}

    def __call__(self, lemma: str) -> float:
        """The log probability."""
        if lemma not in self.logs:
            new = math.log(self.novelty) + sum(map(self._letter, _grams(lemma)))
            known = (1 - self.novelty) * self.counts[lemma] / self.total
            self.logs[lemma] = math.log(known + math.exp(new)) if known else new
        return self.logs[lemma]

    def _letter(self, gram: str) -> float:
        if gram not in self._letters:
            self._letters[gram] = self._smoothed(gram)
        return self._letters[gram]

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


class Shortlister(Protocol):
    """What a lemmatiser needs of the model inside it. The edit transducer is one."""

    rows: list[Row]

    def fit(self, train: Rows) -> Self: ...

    def shortlists(
        self, cells: Sequence[Cell], more: Mapping[Cell, Iterable[str]]
    ) -> list[dict[str, float]]: ...

    def to_archive(self) -> Archive: ...


class Lemmatiser:
    """A model from forms to lemmas, which prefers the lemmas that it knows."""

    def __init__(self, model: Shortlister) -> None:
        self.model = model
        self.lemmas = {form: lemma for form, _, lemma in model.rows}
        self.known = set(self.lemmas.values())
        self.tagged = any(tags != UNTAGGED.key for _, tags, _ in model.rows)

    @classmethod
    def fit(cls, model: Shortlister, rows: Sequence[Row], tagged: bool) -> Self:
        """Fit `model` backwards. It learns to do without tags and, if `tagged`, to use them."""
        train = [
            (form, tags if tagged and n % _UNTAGGED_EVERY else UNTAGGED.key, lemma)
            for n, (lemma, tags, form) in enumerate(rows)
        ]
        train += [(lemma, UNTAGGED.key, lemma) for lemma, _, _ in rows[::_UNCHANGED_EVERY]]
        spelt = [
            (compose(form), tags, compose(lemma)) for form, tags, lemma in dict.fromkeys(train)
        ]
        return cls(model.fit(spelt))

    def guess(
        self, forms: Sequence[str], bundles: Sequence[Bundle | None], k: int = 4
    ) -> list[dict[str, float]]:
        """Each form's likeliest lemmas, best first, with probabilities that sum to 1."""
        cells = [
            Cell(form, bundle if bundle and self.tagged else UNTAGGED)
            for form, bundle in zip(forms, bundles, strict=True)
        ]
        distinct = list(dict.fromkeys(cells))
        similar = dict(zip(distinct, self._similar([cell.word for cell in distinct]), strict=True))
        lists = dict(zip(distinct, self.model.shortlists(distinct, similar), strict=True))
        guesses = {cell: self._posterior(logs or {cell.word: 0}, k) for cell, logs in lists.items()}
        return [guesses[cell] for cell in cells]

    def _posterior(self, logs: dict[str, float], k: int) -> dict[str, float]:
        favoured = {
            w: max(log, _LEAST_LOG) + _FAVOUR * (w in self.known) for w, log in logs.items()
        }
        lemmas, best = zip(*ranked(favoured, k), strict=True)
        shares = np.exp(best - np.logaddexp.reduce(best))
        return dict(zip(lemmas, shares.tolist(), strict=True))

    def _similar(self, forms: Sequence[str]) -> Iterator[list[str]]:
        """The lemmas of the known forms that are nearest to each form."""
        known, lemmas = list(self.lemmas), list(self.lemmas.values())
        for start in range(0, len(forms), _BATCH):
            batch = forms[start : start + _BATCH]
            for distances in process.cdist(
                batch, known, scorer=Indel.distance, dtype=np.uint16, workers=thread_count()
            ):
                nearest = np.flatnonzero(distances == distances.min())[:_NEIGHBOURS]
                yield [lemmas[n] for n in nearest.tolist()]
