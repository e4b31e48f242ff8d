"""Neural reconstruction: the daughters' forms in a row, each symbol marked with its language."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd

from wugsmith.data.cognates.sets import Reflexes, Word
from wugsmith.neural.seq2seq import NeuralModel, Seq2Seq, Settings
from wugsmith.neural.vocabulary import Source
from wugsmith.stochastic.proto.base import Ranking, Reconstructor

_WORDS = 10  # With many daughters, training shows about this many at a time.


class NeuralReconstructor(NeuralModel, Reconstructor):
    def fit(self, train: pd.DataFrame, dev: pd.DataFrame | None = None) -> Self:
        """Train the network.

        Args:
            train: Cognate sets, with the protoform under `form`, as from `read_cognates`.
            dev: Held-out sets, which decide when to stop.

        Returns:
            This model.

        Raises:
            InputError: No set has both a protoform and a reflex, or a limit is passed.
        """
        self._remember(train)
        held_sets, held_forms = ([], []) if dev is None else self.examples(dev)
        pairs = _sources(self.sets), self.protoforms
        held_out = _sources(held_sets), held_forms
        settings = self.settings
        if settings.word_dropout is None:
            words = float(np.mean(list(map(len, self.sets))))
            settings = replace(settings, word_dropout=max(0.15, 1 - _WORDS / words))
        self.seq2seq = Seq2Seq.fit(settings, pairs, held_out, self.checkpoint)
        return self

    def rank(self, sets: Sequence[Reflexes], k: int) -> list[Ranking]:
        """Rank the protoforms of inputs that are already checked. `predict` takes tables.

        Args:
            sets: What `inputs` gave.
            k: The most protoforms for each.

        Returns:
            For each input, its protoforms with their log probabilities, likeliest first.
        """
        return self.seq2seq.rank(_sources(sets), k)

    def score(self, sets: Sequence[Reflexes], protoforms: Sequence[Word]) -> np.ndarray:
        """Score protoforms of inputs that are already checked. `log_probabilities` takes tables.

        Args:
            sets: What `inputs` gave.
            protoforms: One protoform for each.

        Returns:
            The natural log of the probability of each.
        """
        return self.seq2seq.score(_sources(sets), protoforms)


class GruReconstructor(NeuralReconstructor):
    """A GRU encoder-decoder that reconstructs protoforms from their reflexes."""

    kind = "proto/gru"
    defaults = Settings("gru", 96, 1, steps=2000, dropout=0.2)


class TransformerReconstructor(NeuralReconstructor):
    """A Transformer that reconstructs protoforms from their reflexes."""

    kind = "proto/transformer"
    defaults = Settings("transformer", 64, 2, steps=2000, dropout=0.12)


def _sources(sets: Sequence[Reflexes]) -> list[Source]:
    return list(map(Source, sets))
