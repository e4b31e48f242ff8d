"""A trained network with its vocabulary: sources in, sequences of symbols out."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from wugsmith import limits
from wugsmith.data.files.archive import Archive
from wugsmith.data.files.table import StrPath
from wugsmith.neural.checkpoint import from_arrays, to_arrays
from wugsmith.neural.gru import GruNetwork
from wugsmith.neural.network import EncoderDecoder
from wugsmith.neural.search import beam_search, log_probabilities
from wugsmith.neural.training import Check, Schedule, check_settings, train
from wugsmith.neural.transformer import TransformerNetwork
from wugsmith.neural.vocabulary import (
    END,
    IN_LANGUAGE,
    PAD,
    START,
    UNKNOWN,
    Example,
    Source,
    Vocabulary,
)

NETWORKS = {"gru": GruNetwork, "transformer": TransformerNetwork}

Symbols = Sequence[str]
Pairs = tuple[Sequence[Source], Sequence[Symbols]]


@dataclass(frozen=True)
class Settings:
    architecture: str
    width: int
    layers: int
    steps: int  # About how many updates there are, if `epochs` is not given.
    epochs: int | None = None
    batch_size: int = 64
    learning_rate: float = 0.01
    weight_decay: float = 0.1
    dropout: float = 0.15
    symbol_dropout: float = 0.1  # The share of symbols that are shown as unknown.
    word_dropout: float | None = None  # The share of a source's words that are left out.
    seed: int = 0

    def __post_init__(self) -> None:
        check_settings(self)

    def schedule(self, examples: int) -> Schedule:
        """A small table gets smaller batches, and at most 150 epochs."""
        rows = min(self.batch_size, max(8, examples // 16))
        epochs = self.epochs or min(150, max(3, math.ceil(self.steps * rows / examples)))
        rates = self.learning_rate, self.weight_decay, self.dropout
        return Schedule(epochs, rows, *rates, self.seed)


@dataclass(frozen=True)
class Seq2Seq:
    settings: Settings
    vocabulary: Vocabulary
    network: EncoderDecoder
    growth: int  # By how much an output may be longer than the longest word of its source.
    checks: list[Check]

    @classmethod
    def fit(
        cls, settings: Settings, pairs: Pairs, dev: Pairs, checkpoint: StrPath | None
    ) -> "Seq2Seq":
        vocabulary = Vocabulary.of(*pairs)
        network, checks = train(
            _network(settings, vocabulary),
            list(map(vocabulary.encode, *pairs)),
            list(map(vocabulary.encode, *dev)),
            settings.schedule(len(pairs[0])),
            partial(_perturb, settings),
            checkpoint,
        )
        growth = max(0, *(len(t) - _longest(s) for s, t in zip(*pairs, strict=True)))
        return cls(settings, vocabulary, network, growth + 4, checks)

    def rank(self, sources: Sequence[Source], k: int) -> list[list[tuple[tuple[str, ...], float]]]:
        examples = list(map(self.vocabulary.encode, sources))
        longest = np.array(list(map(_longest, sources)), int) + self.growth
        found = beam_search(self.network, examples, longest, k)
        return [
            [(self.vocabulary.decode(source, ids), score) for ids, score in outputs]
            for source, outputs in zip(sources, found, strict=True)
        ]

    def score(self, sources: Sequence[Source], targets: Sequence[Symbols]) -> np.ndarray:
        return log_probabilities(self.network, list(map(self.vocabulary.encode, sources, targets)))

    def history(self) -> pd.DataFrame:
        return pd.DataFrame(self.checks, columns=list(Check._fields))

    def to_archive(self, kind: str, state: dict[str, Any]) -> Archive:
        own = {"settings": asdict(self.settings), "vocabulary": self.vocabulary.lists}
        return Archive(kind, {**state, **own, "growth": self.growth}, to_arrays(self.network))

    @classmethod
    def from_archive(cls, archive: Archive) -> "Seq2Seq":
        settings = Settings(**archive.state["settings"])
        vocabulary = Vocabulary(**archive.state["vocabulary"])
        network = from_arrays(_network(settings, vocabulary), archive.arrays)
        return cls(settings, vocabulary, network, int(archive.state["growth"]), [])


class NeuralModel:
    """What the neural models of every task share."""

    defaults: Settings
    seq2seq: Seq2Seq

    def __init__(self, seed: int = 0, checkpoint: StrPath | None = None, **settings: Any) -> None:
        """Make a network that has yet to be fitted.

        Args:
            seed: The same seed gives the same model on the same kind of processor.
            checkpoint: The start of a file's name. With one, a run that is killed can resume.
            **settings: `width`, `layers`, `steps` or `epochs`, `batch_size`, `learning_rate`,
                `weight_decay`, `dropout`, `symbol_dropout` and `word_dropout`. The class's
                `defaults` has their usual values.

        Raises:
            InputError: A setting is out of range.
        """
        self.seed = limits.check_seed(seed)
        self.settings = replace(self.defaults, seed=self.seed, **settings)
        self.checkpoint = checkpoint

    def history(self) -> pd.DataFrame:
        """List the scores on the development data while fitting.

        Returns:
            The columns `epoch`, `seconds`, `loss` and `accuracy`. A loaded model has no rows.
        """
        return self.seq2seq.history()

    # `kind`, `_memory` and `_recall` come from the task's base class.

    def to_archive(self: Any) -> Archive:
        """Pack the model, as `save` does.

        Returns:
            What its file holds.
        """
        state = self._memory()
        return self.seq2seq.to_archive(self.kind, state)

    @classmethod
    def from_archive(cls: Any, archive: Archive) -> Any:
        """Unpack a model, as `wugsmith.load` does.

        Args:
            archive: What its file holds.

        Returns:
            The model.
        """
        model = cls()._recall(archive.state)
        model.seq2seq = Seq2Seq.from_archive(archive)
        model.settings = model.seq2seq.settings
        return model


def _network(settings: Settings, vocabulary: Vocabulary) -> EncoderDecoder:
    rng = np.random.default_rng(settings.seed)
    return NETWORKS[settings.architecture](vocabulary, settings.width, settings.layers, rng)


def _longest(source: Source) -> int:
    return max(len(word) for _, word in source.words)


def _perturb(settings: Settings, batch: Example, rng: Generator) -> Example:
    """Hide symbols, which teaches copying, and whole words, as when reflexes are missing."""

    def hidden(symbols: np.ndarray) -> np.ndarray:
        return (symbols > END) & (rng.random(symbols.shape) < settings.symbol_dropout)

    source, marks = batch.source, batch.marks.copy()
    if settings.word_dropout:
        source, marks = _drop_words(source, marks, settings.word_dropout, rng)
    unknown = hidden(source)
    marks[unknown, 0], marks[unknown, IN_LANGUAGE:] = UNKNOWN, PAD
    written = np.where(hidden(batch.written), UNKNOWN, batch.written)
    return batch._replace(source=source, marks=marks, written=written)


def _drop_words(
    source: np.ndarray, marks: np.ndarray, share: float, rng: Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Leave out random words, and as many more as it takes to fit a batch that is shorter."""
    rows, words = np.arange(len(source))[:, None], np.cumsum(source == START, 1) - 1
    draws = np.where(source == PAD, -1, rng.random(source.shape)[rows, words])
    room = min(source.shape[1], math.ceil(1.2 * (1 - share) * source.shape[1]) + 8)
    crowded = -np.sort(-np.pad(draws, [(0, 0), (0, 1)], constant_values=-1))[:, room, None]
    # The word with the highest draw always stays.
    kept = (draws > np.maximum(share, crowded)) | (draws == draws.max(1, keepdims=True))
    order = np.argsort(~kept, kind="stable")[:, :room]
    return (source * kept)[rows, order], marks[rows, order]
