"""Neural inflection: a lemma's letters and an unordered set of tags in, a form out."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from wugsmith.data.inflection.forms import Rows
from wugsmith.data.inflection.spelling import is_word
from wugsmith.neural.seq2seq import NeuralModel, Seq2Seq, Settings
from wugsmith.neural.vocabulary import Source
from wugsmith.stochastic.inflection.analysis import LemmatisingInflector
from wugsmith.stochastic.inflection.cells import (
    Cell,
    Example,
    Ranking,
    examples_of,
    read_examples,
)
from wugsmith.stochastic.inflection.edit.model import QuickEditTransducer

_OTHER_LANGUAGE = "(transfer)"  # No tag can be spelt like this.


class NeuralInflector(NeuralModel, LemmatisingInflector):
    def fit(self, train: Rows, dev: Rows | None = None, transfer: Rows | None = None) -> Self:
        """Train the network.

        Args:
            train: A DataFrame with `lemma`, `tags` and `form`, or tuples of the three.
            dev: Held-out rows, which decide when to stop.
            transfer: Rows of a related language.

        Returns:
            This model.

        Raises:
            InputError: There are no rows, or a row is invalid.
        """
        self._remember(train)
        own, borrowed = examples_of(self.rows), read_examples(transfer)
        # The language itself is repeated, to make up at least a quarter of each epoch.
        sources, forms = _pairs(own * max(1, len(borrowed) // (3 * len(own))))
        more_sources, more_forms = _pairs(borrowed, _OTHER_LANGUAGE)
        pairs = sources + more_sources, forms + more_forms
        self.seq2seq = Seq2Seq.fit(
            self.settings, pairs, _pairs(read_examples(dev)), self.checkpoint
        )
        return self

    def rank(self, cells: Sequence[Cell], k: int) -> list[Ranking]:
        """Rank the forms of inputs that are already checked. `predict` takes tables.

        Args:
            cells: Lemmas in decomposed letters, each with its bundle of tags.
            k: The most forms for each.

        Returns:
            For each input, its forms with their log probabilities, likeliest first.
        """
        rankings = []
        # Some sequences of letters spell no word, so a few more are asked for.
        for cell, found in zip(cells, self.seq2seq.rank(_sources(cells), k + 2), strict=True):
            forms = [("".join(letters), score) for letters, score in found]
            ranking = [entry for entry in forms if is_word(entry[0])][:k]
            rankings.append(ranking or [(cell.word, float(self.score([cell], [cell.word])[0]))])
        return rankings

    def score(self, cells: Sequence[Cell], forms: Sequence[str]) -> np.ndarray:
        """Score forms of inputs that are already checked. `log_probabilities` takes tables.

        Args:
            cells: Lemmas in decomposed letters, each with its bundle of tags.
            forms: One form for each.

        Returns:
            The natural log of the probability of each.
        """
        return self.seq2seq.score(_sources(cells), forms)

    def _new_shortlister(self) -> QuickEditTransducer:
        return QuickEditTransducer()


class GruInflector(NeuralInflector):
    """A GRU encoder-decoder that inflects lemmas, and can copy their letters."""

    kind = "inflect/gru"
    defaults = Settings("gru", 96, 1, steps=3200, weight_decay=0.2, dropout=0.13)


class TransformerInflector(NeuralInflector):
    """A Transformer that inflects lemmas, and can copy their letters."""

    kind = "inflect/transformer"
    defaults = Settings("transformer", 64, 2, steps=3200, weight_decay=0.3, dropout=0.07)


def _sources(cells: Sequence[Cell], *more: str) -> list[Source]:
    return [Source([("", cell.word)], (*cell.bundle.features, *more)) for cell in cells]


def _pairs(examples: list[Example], *more: str) -> tuple[list[Source], list[str]]:
    return _sources([cell for cell, _ in examples], *more), [form for _, form in examples]
