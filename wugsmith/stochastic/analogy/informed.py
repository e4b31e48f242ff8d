"""Solving with a model of inflection.

Two of the three words are a lemma and its form, in some cell and either order. Each such reading
has a posterior, and gives a distribution over answers: the third word's form, or its lemma. One
more reading, for relations that the model does not know, is left to the untrained solver.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from wugsmith.stochastic.analogy.formal import FormalSolver, Question, Solutions
from wugsmith.stochastic.analogy.relations import Relation, Relations
from wugsmith.stochastic.analogy.vocabulary import Vocabulary
from wugsmith.stochastic.inflection.base import Inflector
from wugsmith.stochastic.inflection.cells import Cell, ranked
from wugsmith.stochastic.inflection.edit.model import QuickEditTransducer
from wugsmith.stochastic.inflection.lemmas import Lemmatiser
from wugsmith.stochastic.inflection.tag_guesser import Pair

_GUESSES, _MARGIN = 5, 25.0  # The most readings that the model weighs, and the worst, in nats.
_LEMMAS = 10  # They share all the probability of a backward reading, whatever k is.
_UNLIKELY = 0.01  # Readings with a lower posterior are not followed.
_SPARE_FOR_VOCABULARY = 7  # How much longer a list is made, if it had too few known words.
_SETTLED = 0.98  # A lemma that is this likely is not checked against the model,
_CONTENDER = 1e-3  # and nor is one that is less likely than this.
_LOWEST_LOG = -200  # Stands in for the log of 0.


class Start(NamedTuple):
    """The third word, and what is to be done with it."""

    word: str
    relation: Relation


class InformedSolver:
    def __init__(self, model: Inflector) -> None:
        self.model, self.relations, self.formal = model, Relations(model), FormalSolver()

    @cached_property
    def _lemmatiser(self) -> Lemmatiser:
        return Lemmatiser.fit(QuickEditTransducer(), self.model.rows, tagged=True)

    def solve(
        self, questions: Sequence[Question], k: int, vocabulary: Vocabulary | None = None
    ) -> list[Solutions]:
        readings = self._readings(questions)
        starts = list(dict.fromkeys(start for own in readings for start in own))
        answers = self._answers(starts, k)
        if vocabulary:  # Longer lists take far longer, so only the starts that need them get them.
            hits = {start: len(vocabulary.members.intersection(answers[start])) for start in starts}
            short = [start for start in starts if hits[start] < k and not start.relation.backwards]
            answers |= self._answers(short, k + _SPARE_FOR_VOCABULARY)
        rests = _rests(readings)
        formal = self.formal.solve([questions[n] for n in rests], k, vocabulary)
        untrained = dict(zip(rests, formal, strict=True))
        words = []
        for n, own in enumerate(readings):
            # Only the best by what the readings have listed are worth scoring in full.
            listed: dict[str, float] = defaultdict(float)
            for weight, solutions in _experts(own, answers, untrained.get(n, {})):
                for word, p in solutions.items():
                    if not vocabulary or word in vocabulary.members:
                        listed[word] += weight * p
            words.append([word for word, _ in ranked(listed, k)])
        return self._mixed(questions, readings, words, answers, untrained)

    def score(self, questions: Sequence[Question], words: Sequence[str]) -> np.ndarray:
        """The probability of one solution for each question."""
        readings = self._readings(questions)
        starts = list(dict.fromkeys(start for own in readings for start in own))
        answers: dict[Start, Solutions] = {start: {} for start in starts}
        answers |= self._answers([start for start in starts if start.relation.backwards], 1)
        untrained: dict[int, Solutions] = {n: {} for n in _rests(readings)}
        found = self._mixed(questions, readings, [[word] for word in words], answers, untrained)
        return np.array([own[word] for own, word in zip(found, words, strict=True)])

    def _mixed(
        self,
        questions: Sequence[Question],
        readings: list[dict[Start, float]],
        words: list[list[str]],
        answers: dict[Start, Solutions],
        untrained: dict[int, Solutions],
    ) -> list[Solutions]:
        """Each question's words, summed over its readings, which score what they did not list."""
        unlisted = {
            (start, word): Cell(start.word, start.relation.bundle)
            for own, wanted in zip(readings, words, strict=True)
            for start in own
            for word in wanted
            if word not in answers[start] and not start.relation.backwards
        }
        if unlisted:
            logs = self.model.score(list(unlisted.values()), [word for _, word in unlisted])
            for (start, word), log in zip(unlisted, logs.tolist(), strict=True):
                answers[start][word] = math.exp(log)
        lacking = [
            (n, word) for n, own in untrained.items() for word in words[n] if word not in own
        ]
        chances = self.formal.score([questions[n] for n, _ in lacking], [w for _, w in lacking])
        for (n, word), chance in zip(lacking, chances.tolist(), strict=True):
            untrained[n][word] = chance
        found = []
        for n, (own, wanted) in enumerate(zip(readings, words, strict=True)):
            experts = _experts(own, answers, untrained.get(n, {}))
            found.append({w: sum(weight * of.get(w, 0) for weight, of in experts) for w in wanted})
        return found

    def _readings(self, questions: Sequence[Question]) -> list[dict[Start, float]]:
        """Posteriors. What they leave of 1 is the untrained solver's."""
        relations = self.relations
        pairs = [pair for a, b, c in questions for pair in ((a, b), (a, c))]
        guesses = relations.guess(pairs).reshape(len(questions), -1)  # For A:B, then for A:C.
        shortlists = []
        for (a, b, c), scores in zip(questions, guesses, strict=True):
            best = np.argsort(-scores)[: 0 if a in (b, c) else _GUESSES]  # A:A::C:C needs no model.
            shortlist = []
            for guess in best[scores[best] > scores.max() - _MARGIN].tolist():
                pairs_with_c, relation = divmod(guess, len(relations.all))
                second, third = (c, b) if pairs_with_c else (b, c)
                shortlist.append(((a, second), Start(third, relations.all[relation])))
            shortlists.append(shortlist)
        likelihoods = iter(self._likelihoods(shortlists).tolist())
        readings: list[dict[Start, float]] = []
        for (a, b, c), own in zip(questions, shortlists, strict=True):
            starts = [start for _, start in own]
            logs = [
                next(likelihoods)
                + relations.priors[start.relation.bundle]
                + relations.start(*start)
                for start in starts
            ]
            stray = max(
                relations.stray((a, second)) + relations.anywhere(third)
                for second, third in ((b, c), (c, b))
            )
            readings.append({})
            for start, weight in zip(starts, softmax([*logs, stray]).tolist(), strict=False):
                if weight > _UNLIKELY:
                    readings[-1][start] = readings[-1].get(start, 0) + weight
        return readings

    def _likelihoods(self, shortlists: list[list[tuple[Pair, Start]]]) -> np.ndarray:
        """Of all the readings. Rough ones will do, unless they leave a question without any."""
        asked = [(pair, start.relation) for own in shortlists for pair, start in own]
        question_of = np.repeat(np.arange(len(shortlists)), list(map(len, shortlists)))
        logs = self.relations.likelihoods(asked, roughly=True)
        unread = np.flatnonzero(~np.isin(question_of, question_of[np.isfinite(logs)]))
        logs[unread] = self.relations.likelihoods([asked[n] for n in unread])
        return logs

    def _answers(self, starts: Sequence[Start], k: int) -> dict[Start, Solutions]:
        answers = {}
        if forwards := [start for start in starts if not start.relation.backwards]:
            cells = [Cell(word, relation.bundle) for word, relation in forwards]
            for start, ranking in zip(forwards, self.model.rank(cells, k), strict=True):
                answers[start] = {form: math.exp(log) for form, log in ranking}
        if backwards := [start for start in starts if start.relation.backwards]:
            forms, bundles = zip(*((w, relation.bundle) for w, relation in backwards), strict=True)
            guesses = self._lemmatiser.guess(forms, bundles, _LEMMAS)
            answers |= self._checked(dict(zip(backwards, guesses, strict=True)))
        return answers

    def _checked(self, guesses: dict[Start, Solutions]) -> dict[Start, Solutions]:
        """Where lemmas compete, each is also weighed by how well it explains the form."""
        unsettled = {
            start: {lemma: p for lemma, p in own.items() if p > _CONTENDER}
            for start, own in guesses.items()
            if max(own.values()) < _SETTLED
        }
        asked = [
            ((start.word, lemma), start.relation)
            for start, own in unsettled.items()
            for lemma in own
        ]
        logs = iter(self.relations.likelihoods(asked).tolist())
        for start, own in unsettled.items():
            blend = [(math.log(p) + max(next(logs), _LOWEST_LOG)) / 2 for p in own.values()]
            guesses[start] = dict(zip(own, softmax(blend).tolist(), strict=True))
        return guesses


def _rests(readings: list[dict[Start, float]]) -> list[int]:
    """The questions whose readings leave a share to the untrained solver."""
    return [n for n, own in enumerate(readings) if 1 - sum(own.values()) > _UNLIKELY]


def _experts(
    readings: dict[Start, float], answers: dict[Start, Solutions], untrained: Solutions
) -> list[tuple[float, Solutions]]:
    """Each reading's posterior with its answers, and what is left with the untrained solver's."""
    own = [(weight, answers[start]) for start, weight in readings.items()]
    return [*own, (1 - sum(readings.values()), untrained)]
