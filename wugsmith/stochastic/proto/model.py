"""Reconstruction by learned sound correspondences.

A beam search proposes protoforms from which the daughters' words would follow, and a log-linear
model chooses among them. Its weights are fitted on the training sets, each left out in turn.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein
from scipy.special import log_softmax, softmax

from wugsmith import limits
from wugsmith.data.cognates.sets import Reflexes, Word, segmented, variants
from wugsmith.data.files.archive import Archive
from wugsmith.errors import InputError, quote
from wugsmith.fst.display import Machine
from wugsmith.progress import progress
from wugsmith.stochastic.choice import fit_choice
from wugsmith.stochastic.proto.base import Ranking, Reconstructor
from wugsmith.stochastic.proto.corpus import Candidates, Corpus
from wugsmith.stochastic.proto.evidence import OF_PROTOFORM, OF_REFLEX
from wugsmith.stochastic.proto.laws import Laws, find_laws, law_table
from wugsmith.stochastic.proto.shapes import OF_SHAPE
from wugsmith.stochastic.proto.transducer import Descent

_TRIALS = 2_500  # The most training sets that the weights are fitted on.
_PENALTY = 2.5
# Where the right protoform was not found, the closest one stands in for it.
_SHARPNESS = 5.0
# With little data, the weights stay near those of a noisy channel.
_PRIOR = {"reflex": 0.4, "reflex given nothing": 0.4, "segment given two": 0.5}


class SoundCorrespondences(Reconstructor):
    """`width` is the number of protoforms considered for each set."""

    kind = "proto/correspondences"

    def __init__(self, seed: int = 0, width: int = 64) -> None:
        limits.check_candidates(width)
        self.seed, self.width = seed, width

    def fit(self, train: pd.DataFrame, dev: pd.DataFrame | None = None) -> Self:
        """`dev` adds to the sets that the weights are fitted on, but not to the counts."""
        self._remember(train)
        self.__dict__.pop("_laws", None)
        held_out = ([], []) if dev is None else self.examples(dev)
        self.corpus = Corpus(self.daughters, self.sets, self.protoforms)
        features, wanted, hits = [], [], []
        for found, right in progress(self._trials(*held_out), "set"):
            distances = np.array([Levenshtein.distance(word, right) for word in found.protoforms])
            features.append(self._features(found).astype(np.float32))
            wanted.append(softmax(-_SHARPNESS * distances))
            hits.append(distances.min() == 0)
        prior = np.array([_PRIOR.get(name, 0.0) for name in self._names()])
        self.weights = pd.Series(fit_choice(features, wanted, prior, _PENALTY), self._names())
        # The rest of the probability is left for protoforms that the search misses.
        self.coverage = (sum(hits) + 1) / (len(hits) + 2)
        return self

    def rank(self, sets: Sequence[Reflexes], k: int) -> list[Ranking]:
        return [
            list(self._distribution(reflexes).items())[:k] for reflexes in progress(sets, "set")
        ]

    def score(self, sets: Sequence[Reflexes], protoforms: Sequence[Word]) -> np.ndarray:
        lists = {reflexes: self._distribution(reflexes) for reflexes in dict.fromkeys(sets)}
        missed = np.log(1 - self.coverage)
        return np.array(
            [
                lists[reflexes].get(word) or missed + self.corpus.prior(reflexes, word)
                for reflexes, word in zip(sets, protoforms, strict=True)
            ]
        )

    def correspondences(self, language: str | None = None) -> pd.DataFrame:
        """Columns: `language ancestor environment reflex count probability`."""
        self._check_fitted()
        return law_table({name: self._laws_of(name) for name in _one_or(language, self.daughters)})

    def transducer(self, language: str) -> Machine:
        """P(the daughter's word | the protoform), in the log semiring, with symbol tables."""
        self._check_fitted()
        return Machine.of(Descent(self._laws_of(language), self._ancestral()).machine)

    def predict_reflexes(self, items: pd.DataFrame, k: int = 1) -> pd.DataFrame:
        """The k likeliest forms of each missing reflex, given the row's protoform.

        A row without one gets the model's best. Columns: `id` if the input has it, then
        `protoform language rank form probability`.
        """
        limits.check_candidates(k)
        table = segmented(items)
        sets = self.reflexes(table)
        given = table.form.tolist() if "form" in table else [""] * len(table)
        protoforms = [
            variants(cell)[0] if cell else self.rank([reflexes], 1)[0][0][0] if reflexes else ()
            for cell, reflexes in zip(given, sets, strict=True)
        ]
        segments, write = self._ancestral(protoforms), self.spelling.write
        descents: dict[str, Descent] = {}
        places, rows = [], []
        for place, (reflexes, protoform) in enumerate(zip(sets, protoforms, strict=True)):
            for name in [
                name for name in self.daughters if protoform and name not in dict(reflexes)
            ]:
                if name not in descents:
                    descents[name] = Descent(self._laws_of(name), segments)
                for rank, (word, chance) in enumerate(descents[name].reflexes(protoform, k), 1):
                    places.append(place)
                    rows.append(
                        (write(" ".join(protoform)), name, rank, write(" ".join(word)), chance)
                    )
        columns = ["protoform", "language", "rank", "form", "probability"]
        result = pd.DataFrame(rows, table.index[places], columns)
        if "id" in table:
            result.insert(0, "id", table.id.to_numpy()[places])
        return result

    def to_archive(self) -> Archive:
        state = self._memory() | {"seed": self.seed, "width": self.width}
        state |= {"coverage": float(self.coverage), "weights": self.weights.to_dict()}
        return Archive(self.kind, state, {"cuts": self.corpus.flat_cuts()})

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        state = archive.state
        model = cls(state["seed"], state["width"])._recall(state)
        model.corpus = Corpus(model.daughters, model.sets, model.protoforms, archive.arrays["cuts"])
        model.weights = pd.Series(state["weights"], dtype=float)[model._names()]
        model.coverage = float(state["coverage"])
        return model

    def _trials(self, sets: list[Reflexes], words: list[Word]) -> Iterator[tuple[Candidates, Word]]:
        for index in np.random.default_rng(self.seed).permutation(len(self.sets))[:_TRIALS]:
            with self.corpus.without(index):
                found = self.corpus.search(self.sets[index], self.width, left_out=True)
            yield found, self.protoforms[index]
        for reflexes, word in zip(sets[:_TRIALS], words, strict=False):
            yield self.corpus.search(reflexes, self.width), word

    def _names(self) -> list[str]:
        means = [f"mean {name}" for name in OF_REFLEX]
        own = [f"reflex in {language}" for language in self.daughters]
        return [*OF_REFLEX, *means, *own, *OF_PROTOFORM, *OF_SHAPE]

    def _features(self, found: Candidates) -> np.ndarray:
        """Sums over words grow with the root of their number, as sisters are not independent."""
        total, root = found.each.sum(1), len(found.languages) ** 0.5
        own = found.each[..., 0] @ (found.languages[:, None] == np.arange(len(self.daughters)))
        return np.hstack([total / root, total / root**2, own / root, found.whole, found.shape])

    def _distribution(self, reflexes: Reflexes) -> dict[Word, float]:
        found = self.corpus.search(reflexes, self.width)
        logs = log_softmax(self._features(found) @ self.weights.to_numpy()) + np.log(self.coverage)
        return {found.protoforms[i]: float(logs[i]) for i in np.argsort(-logs, kind="stable")}

    @cached_property
    def _laws(self) -> dict[str, Laws]:
        return find_laws(self.corpus.alignments())

    def _laws_of(self, language: str) -> Laws:
        if language not in self.daughters:
            raise InputError(f"{quote(language)} is none of {', '.join(self.daughters)}")
        return self._laws.get(language, {})

    def _ancestral(self, more: Iterable[Word] = ()) -> list[str]:
        return sorted(set().union(*self.protoforms, *more))


def _one_or(name: str | None, names: list[str]) -> list[str]:
    return names if name is None else [name]
