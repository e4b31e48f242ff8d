"""Analogies as users meet them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit

from wugsmith.data.analogies.permutations import valid_forms
from wugsmith.data.files.archive import Archive
from wugsmith.data.inflection.forms import Rows, as_table, check_cell
from wugsmith.data.inflection.spelling import Spelling, compose
from wugsmith.errors import InputError, in_row
from wugsmith.eval.tasks.analogy import ANALOGY
from wugsmith.fst.display import Machine
from wugsmith.model import Model, Ranking
from wugsmith.progress import progress
from wugsmith.stochastic.analogy import detection
from wugsmith.stochastic.analogy.formal import FormalSolver, Question, Solutions, check_question
from wugsmith.stochastic.analogy.informed import InformedSolver
from wugsmith.stochastic.analogy.retrieval import with_neighbours
from wugsmith.stochastic.analogy.vocabulary import Vocabulary
from wugsmith.stochastic.inflection.base import Inflector
from wugsmith.stochastic.inflection.cells import letters_of, ranked

_BATCH = 4_000  # Questions that are held in memory at once.
_NEIGHBOURS_AFTER = 10  # Scores agree with lists of this length, which is that of `candidates`.


class AnalogySolver(Model):
    """Solves A:B::C:?, whose words are the columns `a`, `b`, `c` and `d`.

    A question with no solution has no rows in `predict`.

    >>> AnalogySolver().candidates("Mutter", "Mütter", "Bruder", k=1).d[0]
    'Brüder'

    Args:
        model: A fitted model of inflection, which knows the language. It can do without.
        vocabulary: The only words that it may answer with.

    Raises:
        InputError: The model is of another task or not fitted, or the vocabulary is empty.
    """

    kind = "analogy/solver"
    task = ANALOGY

    def __init__(self, model: Any = None, vocabulary: Iterable[str] | None = None) -> None:
        self.model = getattr(model, "inflector", model)  # A reinflector holds one.
        if self.model is not None:
            if not isinstance(self.model, Inflector):
                raise InputError("analogies need a fitted model of inflection, or none")
            self.model._check_fitted()
        self._solver = FormalSolver() if self.model is None else InformedSolver(self.model)
        self._vocabulary = None if vocabulary is None else _vocabulary(vocabulary)

    def retrieving(self, vocabulary: Iterable[str]) -> "AnalogySolver":
        """Give a copy of this solver a vocabulary. The two share what they have learned.

        Args:
            vocabulary: The only words that the copy may answer with.

        Returns:
            The copy.

        Raises:
            InputError: The vocabulary is empty, or holds something other than words.
        """
        other = copy(self)
        other._vocabulary = _vocabulary(vocabulary)
        return other

    def check(self, quadruples: Rows) -> pd.DataFrame:
        """Judge whether sets of four words are analogies.

        Args:
            quadruples: A DataFrame with `a`, `b`, `c` and `d`, or tuples of the four.

        Returns:
            The four columns, and the `probability` that each row is an analogy.

        Raises:
            InputError: A word is empty or too long.
        """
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
        """Build all the untrained solutions of A:B::C:? into a Pynini machine.

        Args:
            a: The first word.
            b: The second.
            c: The third.

        Returns:
            A log acceptor, whose labels are code points in NFD.

        Raises:
            InputError: A word is empty, or the three are too long.
        """
        _, (question,) = _words([(a, b, c)], "abc")
        check_question(question)
        return Machine.of(FormalSolver().machine(question))

    def to_archive(self) -> Archive:
        archive = Archive(self.kind, {"words": self._vocabulary and self._vocabulary.words})
        if self.model is not None:
            archive.add("model", self.model.to_archive())
        return archive

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        """Unpack a model, as `wugsmith.load` does.

        Args:
            archive: What its file holds.

        Returns:
            The model.
        """
        words = archive.state["words"]
        model = archive.build("model") if "model" in archive.state else None
        return cls(model, words and list(map(compose, words)))

    def _rank_rows(self, inputs: pd.DataFrame, k: int) -> list[Ranking]:
        return [
            [(word, math.log(p)) for word, p in ranked(solutions, k) if p > 0]
            for solutions in self._solved(_questions(inputs), k)
        ]

    def _score_rows(self, rows: pd.DataFrame) -> np.ndarray:
        asked, words = _questions(rows), letters_of(rows.d.tolist())
        chances = self._solver.score(asked, words)
        if self._vocabulary:  # Its lists may add neighbours to what the solver finds.
            for row, listed in enumerate(self._solved(asked, _NEIGHBOURS_AFTER)):
                is_known = words[row] in self._vocabulary.members
                chances[row] = listed.get(words[row], chances[row] * is_known)
        with np.errstate(divide="ignore"):
            return np.log(chances)

    def _as_text(self, outputs: list[str], inputs: pd.DataFrame) -> list[str]:
        spelling = self.model.spelling if self.model else Spelling()
        spelling = spelling.following(inputs.to_numpy().ravel().tolist())
        return [spelling.write(compose(word)) for word in outputs]

    def _solved(self, asked: list[Question], k: int) -> list[Solutions]:
        lists: dict[Question, Solutions] = {}
        for batch in _batches(asked):
            found = self._solver.solve(batch, k, self._vocabulary)
            if self._vocabulary:
                found = with_neighbours(batch, found, self._vocabulary, self._solver.relations)
            lists.update(zip(batch, found, strict=True))
        return [lists[question] for question in asked]


def _questions(table: pd.DataFrame) -> list[Question]:
    asked = list(zip(*(letters_of(table[name].tolist()) for name in "abc"), strict=True))
    for label, question in zip(table.index, asked, strict=True):
        try:
            check_question(question)
        except InputError as cause:
            raise in_row(label, cause) from None
    return asked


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
