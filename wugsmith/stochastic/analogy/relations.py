"""Which cell of a paradigm, and which direction, relates two words that come without tags."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from wugsmith.data.inflection.tags import Bundle, parse_tags
from wugsmith.stochastic.inflection.base import Inflector
from wugsmith.stochastic.inflection.cells import Cell, word_class
from wugsmith.stochastic.inflection.lemmas import LemmaPrior
from wugsmith.stochastic.inflection.tag_guesser import Pair, TagGuesser

_STRAY = math.log(1e-3)  # The prior of a relation that is no cell of the model.
_REMEMBERED = 300_000  # Scores that are kept, to bound the memory.
_EDIT = 3.5  # Nats for each letter that such a relation adds or removes.


class Relation(NamedTuple):
    bundle: Bundle
    backwards: bool  # From the form to its lemma.


class Relations:
    """A quick guess from the letters that change, and the model's own word on the best guesses."""

    def __init__(self, model: Inflector) -> None:
        self.model = model
        self._logs: dict[bool, dict[tuple[Cell, str], float]] = {True: {}, False: {}}
        self._tag_guesser = guesser = TagGuesser(model.rows)
        self.all = [Relation(bundle, way) for way in (False, True) for bundle in guesser.bundles]
        shares = np.log(guesser.sizes / len(model.rows) / 2).tolist()
        self.priors = dict(zip(guesser.bundles, shares, strict=True))
        words = defaultdict(list)
        for lemma, own, form in model.rows:
            part = word_class(parse_tags(own))
            words[part, False].append(lemma)
            words[part, True].append(form)
        self._words = {role: LemmaPrior(of_role) for role, of_role in words.items()}

    def guess(self, pairs: Sequence[Pair]) -> np.ndarray:
        """A rough log probability of each pair's change, for each relation in `all`."""
        both = self._tag_guesser.guess([way for pair in pairs for way in (pair, pair[::-1])])
        return both.reshape(len(pairs), -1)

    def likelihoods(
        self, asked: Sequence[tuple[Pair, Relation]], roughly: bool = False
    ) -> np.ndarray:
        """The log probability of both words of each pair, given the relation."""
        rows = []
        for pair, relation in asked:
            lemma, form = pair[::-1] if relation.backwards else pair
            rows.append((Cell(lemma, relation.bundle), form))
        # Data sets of analogies use each pair many times over.
        if len(self._logs[roughly]) >= _REMEMBERED:
            self._logs[roughly] = {}
        logs = self._logs[roughly]
        score = self.model._rough_scores if roughly else self.model.score
        if new := [row for row in dict.fromkeys(rows) if row not in logs]:
            cells, forms = zip(*new, strict=True)
            logs.update(zip(new, score(cells, forms).tolist(), strict=True))
        of_lemmas = [self.start(cell.word, Relation(cell.bundle, False)) for cell, _ in rows]
        return np.array([logs[row] for row in rows]) + of_lemmas

    def start(self, word: str, relation: Relation) -> float:
        """The log probability of a word as the first of a pair."""
        return self._words[word_class(relation.bundle), relation.backwards](word)

    def anywhere(self, word: str) -> float:
        """The log probability of a word, as the kind of word that suits it best."""
        return max(prior(word) for prior in self._words.values())

    def stray(self, pair: Pair) -> float:
        """The log probability of a pair, and of its relation being none that the model knows."""
        return _STRAY + max(map(self.anywhere, pair)) - _EDIT * Indel.distance(*pair)
