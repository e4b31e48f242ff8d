"""Finding and resolving gapping in raw sentences."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import equinox as eqx
import numpy as np
import pandas as pd

from wugsmith import limits
from wugsmith.data.files.archive import Archive
from wugsmith.data.files.table import StrPath
from wugsmith.data.gapping.spans import ELEMENTS, as_sentences, cells_of, spans_of
from wugsmith.errors import InputError, quote
from wugsmith.fst.gapping import LABELS, trellis
from wugsmith.neural.batches import standard_batches
from wugsmith.neural.bert import Bert
from wugsmith.neural.checkpoint import from_arrays, to_arrays
from wugsmith.neural.gapping.invented import invented
from wugsmith.neural.gapping.network import GAPPING, NO_GAPPING, Example, GappingNetwork
from wugsmith.neural.gapping.pretrained import Pretrained
from wugsmith.neural.gapping.scratch import Scratch
from wugsmith.neural.gapping.words import Words
from wugsmith.neural.layers import split_frozen
from wugsmith.neural.training import Check, Schedule, check_settings, train
from wugsmith.progress import progress

Sentences: TypeAlias = pd.DataFrame | Iterable[str] | str

DEFAULT_ENCODER = "FacebookAI/xlm-roberta-base"
ENCODERS: dict[str, Any] = {"scratch": Scratch, "pretrained": Pretrained}


@dataclass(frozen=True)
class Settings:
    width: int
    layers: int  # Of the GRU above the encoder.
    steps: int  # About how many updates there are, if `epochs` is not given.
    batch_size: int
    learning_rate: float
    dropout: float
    weight_decay: float
    epochs: int | None = None
    kept: float = 0.75  # The share of a pretrained encoder's layers that is used.
    frozen: float = 0.25  # The share of them that is not tuned.
    invent: bool = True

    def __post_init__(self) -> None:
        check_settings(self)
        if not 0 <= self.frozen <= self.kept <= 1:
            raise InputError("frozen and kept are shares of the layers: 0 <= frozen <= kept <= 1")


SCRATCH = Settings(128, 2, 2_500, 32, 0.004, 0.3, 0.1)
PRETRAINED = Settings(256, 1, 2_200, 16, 0.001, 0.1, 0.01)


class GappingResolver:
    """Finds gapping in sentences, and marks its elements.

    Args:
        encoder: `scratch`, a folder, or a name on Hugging Face.
        seed: The same seed gives the same model on the same kind of processor.
        checkpoint: The start of a file's name. With one, a run that is killed can resume.
        **settings: Fields of `Settings`, such as `epochs`, `width` or `learning_rate`.

    Raises:
        InputError: A setting is out of range.
    """

    kind = "gapping/resolver"

    def __init__(
        self,
        encoder: StrPath = DEFAULT_ENCODER,
        seed: int = 0,
        checkpoint: StrPath | None = None,
        **settings: Any,
    ) -> None:
        self.encoder_name, self.seed = str(encoder), limits.check_seed(seed)
        self.settings = replace(SCRATCH if encoder == "scratch" else PRETRAINED, **settings)
        self.checkpoint = checkpoint
        self.checks: list[Check] = []

    def fit(self, sentences: pd.DataFrame, dev: pd.DataFrame | None = None) -> "GappingResolver":
        """Train the network.

        Args:
            sentences: As from `read_gapping`. Some may have a class and no spans.
            dev: Held-out sentences. The epoch that is best on them is kept.

        Returns:
            This model.

        Raises:
            InputError: The sentences lack a class or any spans, or the encoder cannot be used.
        """
        table, settings = as_sentences(sentences, labelled=True), self.settings
        held_out = table[:0] if dev is None else as_sentences(dev, labelled=True)
        if not ((table["class"] == 1) & (table.cV != "")).any() or table["class"].all():
            raise InputError("training needs sentences without gapping, and some with their spans")
        self.encoder = self._open_encoder(table)
        examples = self._examples(table, warn=True)
        if settings.invent:
            examples += self._examples(invented(table))
        rows = min(settings.batch_size, max(4, len(examples) // 16))
        epochs = settings.epochs or min(30, max(2, round(settings.steps * rows / len(examples))))
        rates = settings.learning_rate, settings.weight_decay, settings.dropout
        self.network, self.checks = train(
            self._new_network(),
            self._prepared(examples),
            self._prepared(self._examples(held_out)),
            Schedule(
                epochs, rows, *rates, self.seed, self.encoder.positions, self.encoder.compiling
            ),
            self.encoder.perturb,
            self.checkpoint,
        )
        return self

    def predict(self, sentences: Sentences) -> pd.DataFrame:
        """Find and resolve the gapping in sentences.

        Args:
            sentences: One sentence, several, or a DataFrame with `text`.

        Returns:
            The AGRR-2019 columns, and the `probability` of gapping.

        Raises:
            InputError: The model is not fitted, or a sentence is empty or too long.
        """
        if not hasattr(self, "network"):
            raise InputError("the model is not fitted yet: call fit first")
        table = as_sentences(sentences)
        words = list(map(Words.of, table.text))
        probabilities, cells = np.zeros(len(words)), [cells_of([])] * len(words)
        for members, batch in self._batches(list(map(self._example, words))):
            chances, labels = map(np.asarray, self.network.resolve(batch))
            for member, chance, own in zip(members.tolist(), chances, labels, strict=False):
                probabilities[member] = chance
                if chance > 0.5:
                    cells[member] = cells_of(words[member].spans(own))
        table["class"] = (probabilities > 0.5).astype(int)
        found = {element: [own[element] for own in cells] for element in ELEMENTS}
        return table.assign(**found, probability=probabilities)

    def history(self) -> pd.DataFrame:
        """List the scores on the development data while fitting.

        Returns:
            `epoch`, `seconds`, `loss` and `accuracy`, the mean probability of the right class.
        """
        return pd.DataFrame(self.checks, columns=list(Check._fields))

    def _open_encoder(self, table: pd.DataFrame) -> Scratch | Pretrained:
        if self.encoder_name == "scratch":
            return Scratch.of(list(map(Words.of, table.text)))
        kept, frozen = self.settings.kept, self.settings.frozen
        bert = Bert.open(self.encoder_name, kept)
        return Pretrained(bert, round(bert.depth * frozen / kept) if frozen else 0)

    def _new_network(self) -> GappingNetwork:
        rng, width = np.random.default_rng(self.seed), self.settings.width
        return GappingNetwork(self.encoder.network(width, rng), width, self.settings.layers, rng)

    def _example(self, words: Words, labels: np.ndarray | None = None, known: int = 0) -> Example:
        inputs, extents = self.encoder.read(words)
        allowed = np.ones((len(inputs), len(LABELS)), bool)
        allowed[len(words.places) :, 1:] = False  # The final stop is not the user's.
        if labels is not None:
            allowed[: len(labels)] = labels[:, None] == np.arange(len(LABELS))
        extents = np.pad(extents, [(0, len(inputs) - len(extents)), (0, 0)])
        return Example(inputs, extents, allowed, np.full(len(inputs), known, np.int32))

    def _examples(self, table: pd.DataFrame, warn: bool = False) -> list[Example]:
        examples, odd = [], []
        for row in table.to_dict("records"):
            words, labels = Words.of(row["text"]), None
            if row["class"] and (spans := spans_of(row)):
                labels = words.labels(spans)
                if not trellis().accepts(labels):
                    odd.append(row["text"])
                    labels = None
            if row["class"] and len(words.places) < 3:
                raise InputError(f"{quote(row['text'])} has too few words to have gapping")
            examples.append(self._example(words, labels, GAPPING if row["class"] else NO_GAPPING))
        if odd and warn:
            warnings.warn(
                f"only the class is learned from {len(odd):,} sentences whose elements are "
                f"missing or in an order that the grammar lacks, such as {quote(odd[0])}",
                stacklevel=3,
            )
        return examples

    def _batches(self, examples: Sequence[Example]) -> Iterator[tuple[np.ndarray, Example]]:
        with progress(total=len(examples), unit="sentence") as bar:
            for members, batch in standard_batches(examples, self.encoder.positions):
                yield members, self.encoder.prepare(batch)
                bar.update(len(members))

    def _prepared(self, examples: list[Example]) -> list[Example]:
        """With the part of the encoder that does not learn already run."""
        prepared = list(examples)
        for members, batch in self._batches(examples):
            for member, inputs in zip(members.tolist(), batch.inputs, strict=False):
                length = len(examples[member].inputs)
                prepared[member] = examples[member]._replace(inputs=inputs[:length])
        return prepared

    def save(self, path: StrPath) -> None:
        """Write one file. It holds the encoder too, and so opens without a download.

        Args:
            path: The file. Only a model is replaced.

        Raises:
            InputError: Another kind of file is there.
        """
        folder = Path(self.encoder_name)  # The folders of this machine are left out.
        name = folder.name if folder.is_dir() else self.encoder_name
        state = {"name": name, "seed": self.seed, "settings": asdict(self.settings)}
        archive = Archive(self.kind, state, to_arrays(split_frozen(self.network)[0]))
        archive.add("encoder", self.encoder.to_archive())
        archive.write(path)

    @classmethod
    def from_archive(cls, archive: Archive) -> "GappingResolver":
        """Unpack a model, as `wugsmith.load` does.

        Args:
            archive: What its file holds.

        Returns:
            The model.
        """
        model = cls(archive.state["name"], archive.state["seed"], **archive.state["settings"])
        encoder = archive.part("encoder")
        model.encoder = ENCODERS[encoder.kind].from_archive(encoder)
        learned, frozen = split_frozen(model._new_network())
        model.network = eqx.combine(from_arrays(learned, archive.arrays), frozen)
        return model
