"""Analogies as users meet them."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from wugsmith import limits
from wugsmith.data.analogies.permutations import valid_forms
from wugsmith.data.inflection.forms import Rows, as_table, check_cell
from wugsmith.data.inflection.spelling import Spelling, compose
from wugsmith.errors import InputError, in_row
from wugsmith.fst.display import Machine
from wugsmith.progress import progress
from wugsmith.stochastic.analogy import detection
from wugsmith.stochastic.analogy.formal import FormalSolver, check_question
from wugsmith.stochastic.analogy.informed import InformedSolver
from wugsmith.stochastic.analogy.retrieval import with_neighbours
from wugsmith.stochastic.analogy.vocabulary import Vocabulary
from wugsmith.stochastic.inflection.base import Inflector
from wugsmith.stochastic.inflection.cells import letters_of, ranked

_BATCH = 4_000


class AnalogySolver:
    """With a fitted model of inflection, or with none. A `vocabulary` limits the answers.

    >>> AnalogySolver().candidates("Mutter", "Mütter", "Bruder", k=1).d[0]
    'Brüder'
    """

    def __init__(self, model: Any = None, vocabulary: Iterable[str] | None = None) -> None:
        self.model = getattr(model, "inflector", model)  # A reinflector holds one.
        if self.model is not None:
            if not isinstance(self.model, Inflector):
                raise InputError("analogies need a fitted model of inflection, or none")
            self.model._check_fitted()
        self._solver = FormalSolver() if self.model is None else InformedSolver(self.model)
        self._vocabulary = None if vocabulary is None else _vocabulary(vocabulary)

    def retrieving(self, vocabulary: Iterable[str]) -> "AnalogySolver":
        """This solver with a vocabulary. The two share what they have learned."""
        other = copy(self)
        other._vocabulary = _vocabulary(vocabulary)
        return other

    def predict(self, questions: Rows, k: int = 1, rescale: bool = False) -> pd.DataFrame:
        """`a b c rank d probability`, under each question's index label.

        A question with no solution has no rows. With `rescale`, each list sums to 1.
        """
        limits.check_candidates(k)
        table, asked = _words(questions, "abc")
        for label, question in zip(table.index, asked, strict=True):
            try:
                check_question(question)
            except InputError as cause:
                raise in_row(label, cause) from None
        lists = {}
        for batch in _batches(asked):
            found = self._solver.solve(batch, k, self._vocabulary)
            if self._vocabulary:
                found = with_neighbours(batch, found, self._vocabulary, self._solver.relations)
            for question, solutions in zip(batch, found, strict=True):
                lists[question] = [entry for entry in ranked(solutions, k) if entry[1] > 0]
        rankings = [lists[question] for question in asked]
        spelling = self.model.spelling if self.model else Spelling()
        spelling = spelling.following(table.to_numpy().ravel().tolist())
        totals = [sum(p for _, p in own) if rescale else 1 for own in rankings]
        return table.iloc[np.repeat(np.arange(len(table)), list(map(len, rankings)) or 0)].assign(
            rank=[rank for own in rankings for rank in range(1, len(own) + 1)],
            d=[spelling.write(compose(word)) for own in rankings for word, _ in own],
            probability=[p / z for own, z in zip(rankings, totals, strict=True) for _, p in own],
        )

    def candidates(
        self, a: str, b: str, c: str, k: int = 10, rescale: bool = False
    ) -> pd.DataFrame:
        """The k likeliest solutions of A:B::C:?"""
        return self.predict([(a, b, c)], k, rescale)[["d", "probability"]].reset_index(drop=True)

    def check(self, quadruples: Rows) -> pd.DataFrame:
        """`a b c d`, and the `probability` that each is an analogy."""
        table, asked = _words(quadruples, "abcd")
        asked = [min(valid_forms(quadruple)) for quadruple in asked]  # All eight have one answer.
        found: dict[tuple[str, ...], Any] = {}
        for batch in _batches(asked):
            found.update(
                zip(batch, expit(detection.logits(batch, self._solver.relations)), strict=True)
            )
        return table.assign(probability=np.array([found[quadruple] for quadruple in asked], float))

    @staticmethod
    def machine(a: str, b: str, c: str) -> Machine:
        """The untrained solutions as a log acceptor, whose labels are code points in NFD."""
        _, (question,) = _words([(a, b, c)], "abc")
        check_question(question)
        return Machine.of(FormalSolver().machine(question))


def _vocabulary(words: Iterable[str]) -> Vocabulary:
    if isinstance(words, str) or not (listed := list(words)):
        raise InputError("a vocabulary is a list of words")
    for word in listed:
        check_cell(word, "word")
    return Vocabulary(letters_of(listed))


def _words(rows: Rows, names: str) -> tuple[pd.DataFrame, list[Any]]:
    table = as_table(rows, list(names))[list(names)]
    return table, list(zip(*(letters_of(table[name].tolist()) for name in names), strict=True))


def _batches(asked: Sequence[Any]) -> Iterator[list[Any]]:
    distinct = list(dict.fromkeys(asked))
    with progress(total=len(distinct), unit="analogy") as bar:
        for start in range(0, len(distinct), _BATCH):
            yield (batch := distinct[start : start + _BATCH])
            bar.update(len(batch))
