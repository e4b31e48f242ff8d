"""Reconstruction by learned sound correspondences.

A beam search proposes protoforms from which the daughters' words would follow, and a log-linear
model chooses among them. Its weights are fitted on the training sets, each left out in turn.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein
from scipy.special import log_softmax, softmax

from wugsmith import limits
from wugsmith.data.cognates.sets import Reflexes, Word, segmented
from wugsmith.data.files.archive import Archive
from wugsmith.fst.display import Machine
from wugsmith.progress import progress
from wugsmith.stochastic.choice import fit_choice
from wugsmith.stochastic.proto.base import Ranking, Reconstructor
from wugsmith.stochastic.proto.corpus import Candidates, Corpus
from wugsmith.stochastic.proto.evidence import OF_PROTOFORM, OF_REFLEX, REFLEX
from wugsmith.stochastic.proto.laws import Laws, find_laws, law_table
from wugsmith.stochastic.proto.reflexes.model import ReflexPredictor
from wugsmith.stochastic.proto.shapes import OF_SHAPE
from wugsmith.stochastic.proto.transducer import Descent

_TRIALS = 2_500  # The most training sets that the weights are fitted on.
_PENALTY = 2.5  # On the squared distance of the weights from `_PRIOR`.
# Where the right protoform was not found, the closest ones stand in for it. Each edit lowers
# the log of a stand-in's share by so much.
_SHARPNESS = 5.0
# With little data, the weights stay near those of a noisy channel.
_PRIOR = {"reflex": 0.4, "reflex given nothing": 0.4, "segment given two": 0.5}


class SoundCorrespondences(Reconstructor):
    """Reconstructs protoforms by the sound correspondences of sets whose protoforms are known.

    Args:
        seed: The same seed gives the same model.
        width: The number of protoforms that are considered for each set.

    Attributes:
        weights: After `fit`, the weight of each kind of evidence.
    """

    kind = "proto/correspondences"

    def __init__(self, seed: int = 0, width: int = 64) -> None:
        limits.check_candidates(width)
        self.seed, self.width = seed, width

    def fit(self, train: pd.DataFrame, dev: pd.DataFrame | None = None) -> Self:
        """Learn the correspondences, and how far to trust each kind of evidence.

        Args:
            train: Cognate sets, with the protoform under `form`, as from `read_cognates`.
            dev: More such sets. The weights are fitted on them too, but they are not counted.

        Returns:
            This model.

        Raises:
            InputError: If no set has both a protoform and a reflex, or a limit is passed.
        """
        self._remember(train)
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
        """Rank the protoforms of inputs that are already checked. `predict` takes tables.

        Args:
            sets: What `inputs` gave.
            k: The most protoforms for each.

        Returns:
            For each input, its protoforms with their log probabilities, likeliest first.
        """
        return [
            list(self._distribution(reflexes).items())[:k] for reflexes in progress(sets, "set")
        ]

    def score(self, sets: Sequence[Reflexes], protoforms: Sequence[Word]) -> np.ndarray:
        """Score protoforms of inputs that are already checked. `log_probabilities` takes tables.

        Args:
            sets: What `inputs` gave.
            protoforms: One protoform for each.

        Returns:
            The natural log of the probability of each.
        """
        lists = {reflexes: self._distribution(reflexes) for reflexes in dict.fromkeys(sets)}
        missed = np.log(1 - self.coverage)
        return np.array(
            [
                lists[reflexes].get(word) or missed + self.corpus.prior(reflexes, word)
                for reflexes, word in zip(sets, protoforms, strict=True)
            ]
        )

    def correspondences(self, language: str | None = None) -> pd.DataFrame:
        """List the sound laws: what each of the ancestor's segments becomes, and where.

        Args:
            language: One daughter. By default, all of them.

        Returns:
            The columns `language`, `ancestor`, `environment`, `reflex`, `count` and `probability`.

        Raises:
            InputError: If the language is none of the daughters.
        """
        self._check_fitted()
        names = self.daughters if language is None else [language]
        return law_table({name: self._laws_of(name) for name in names})

    def transducer(self, language: str) -> Machine:
        """One daughter's sound laws, as a Pynini machine from protoforms to its words.

        Args:
            language: The daughter.

        Returns:
            P(word | protoform), in the log semiring, with symbol tables.

        Raises:
            InputError: If the language is none of the daughters, or the machine is too large.
        """
        self._check_fitted()
        segments = sorted(set().union(*self.protoforms))
        return Machine.of(Descent(self._laws_of(language), segments).machine)

    def predict_reflexes(self, items: pd.DataFrame, k: int = 1) -> pd.DataFrame:
        """List the likeliest forms of each missing reflex.

        They come from a `ReflexPredictor` that is fitted on the training sets. Its evidence is the
        row's other reflexes, and its protoform if it has one.

        Args:
            items: Cognate sets. A daughter without a column is missing from all of them.
            k: The most forms to list for one reflex.

        Returns:
            Under each set's index label: `id` if the input has it, then `protoform`, `language`,
            `rank`, `form` and `probability`. A row without a protoform shows the model's best.

        Raises:
            InputError: If the model does not know one of the languages, or `k` is out of range.
        """
        self._check_fitted()
        table = segmented(items).reset_index(drop=True)
        found = self._reflex_predictor.predict_reflexes(table, k)
        found = found[found.language.isin(self.daughters)]
        given = table.form.tolist() if "form" in table else [""] * len(table)
        protoforms = {row: given[row].partition(" / ")[0] for row in found.index}
        lacking = [row for row, protoform in protoforms.items() if not protoform]
        protoforms |= self.predict(table.iloc[lacking]).form.to_dict()
        found.insert(int("id" in found), "protoform", [protoforms[row] for row in found.index])
        return found.set_axis(items.index[found.index])

    def to_archive(self) -> Archive:
        state = self._memory() | {"seed": self.seed, "width": self.width}
        state |= {"coverage": float(self.coverage), "weights": self.weights.to_dict()}
        return Archive(self.kind, state, {"cuts": self.corpus.flat_cuts()})

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        """Unpack a model, as `wugsmith.load` does.

        Args:
            archive: What its file holds.

        Returns:
            The model.
        """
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
        is_in_language = found.languages[:, None] == np.arange(len(self.daughters))
        own = found.each[..., REFLEX] @ is_in_language
        return np.hstack([total / root, total / root**2, own / root, found.whole, found.shape])

    def _distribution(self, reflexes: Reflexes) -> dict[Word, float]:
        found = self.corpus.search(reflexes, self.width)
        logs = log_softmax(self._features(found) @ self.weights.to_numpy()) + np.log(self.coverage)
        return {found.protoforms[i]: float(logs[i]) for i in np.argsort(-logs, kind="stable")}

    @cached_property
    def _laws(self) -> dict[str, Laws]:
        return find_laws(self.corpus.alignments())

    @cached_property
    def _reflex_predictor(self) -> ReflexPredictor:
        columns = {name: [""] * len(self.sets) for name in self.daughters}
        for row, reflexes in enumerate(self.sets):
            for name, word in reflexes:
                columns[name][row] += f" / {' '.join(word)}"
        train = pd.DataFrame({"form": list(map(" ".join, self.protoforms))} | columns)
        predictor = ReflexPredictor(self.seed).fit(train)
        predictor.spelling = self.spelling
        return predictor

    def _laws_of(self, language: str) -> Laws:
        self._check_language(language)
        return self._laws.get(language, {})
