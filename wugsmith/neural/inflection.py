"""Neural inflection: a lemma's letters and an unordered set of tags in, a form out."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from wugsmith.data.forms import Rows, as_table
from wugsmith.data.spelling import is_word
from wugsmith.data.tags import parse_tags
from wugsmith.neural.seq2seq import NeuralModel, Seq2Seq, Settings
from wugsmith.neural.vocabulary import Source
from wugsmith.stochastic.inflection.base import (
    COLUMNS,
    Cell,
    Inflector,
    Ranking,
    decomposed_rows,
)

_OTHER_LANGUAGE = "(transfer)"  # No tag can be spelt like this.


class NeuralInflector(NeuralModel, Inflector):
    def fit(self, train: Rows, dev: Rows | None = None, transfer: Rows | None = None) -> Self:
        """`dev` decides when to stop. `transfer` holds rows of a related language."""
        self._remember(train)
        borrowed = _read(transfer)
        # The language itself is repeated, to make up at least a quarter of each epoch.
        sources, forms = _pairs(self.rows * max(1, len(borrowed) // (3 * len(self.rows))))
        more_sources, more_forms = _pairs(borrowed, _OTHER_LANGUAGE)
        pairs = sources + more_sources, forms + more_forms
        self.seq2seq = Seq2Seq.fit(self.settings, pairs, _pairs(_read(dev)), self.checkpoint)
        return self

    def rank(self, cells: Sequence[Cell], k: int) -> list[Ranking]:
        rankings = []
        # Some sequences of letters spell no word, so a few more are asked for.
        for cell, found in zip(cells, self.seq2seq.rank(_sources(cells), k + 2), strict=True):
            forms = [("".join(letters), score) for letters, score in found]
            ranking = [entry for entry in forms if is_word(entry[0])][:k]
            rankings.append(ranking or [(cell.word, float(self.score([cell], [cell.word])[0]))])
        return rankings

    def score(self, cells: Sequence[Cell], forms: Sequence[str]) -> np.ndarray:
        return self.seq2seq.score(_sources(cells), forms)


class GruInflector(NeuralInflector):
    kind = "inflect/gru"
    defaults = Settings("gru", 96, 1, steps=3200, weight_decay=0.2, dropout=0.13)


class TransformerInflector(NeuralInflector):
    kind = "inflect/transformer"
    defaults = Settings("transformer", 64, 2, steps=3200, weight_decay=0.3, dropout=0.07)


def _read(rows: Rows | None) -> list[tuple[str, str, str]]:
    return [] if rows is None else decomposed_rows(as_table(rows, COLUMNS))


def _sources(cells: Sequence[Cell], *more: str) -> list[Source]:
    return [Source([("", cell.word)], (*cell.bundle.features, *more)) for cell in cells]


def _pairs(rows: list[tuple[str, str, str]], *more: str) -> tuple[list[Source], list[str]]:
    cells = [Cell(lemma, parse_tags(tags)) for lemma, tags, _ in rows]
    return _sources(cells, *more), [form for _, _, form in rows]
