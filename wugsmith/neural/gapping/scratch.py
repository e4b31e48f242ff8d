"""The small encoder, trained from scratch: a word is the sum of its endings and other cues."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import equinox as eqx
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.random import Generator

from wugsmith.data.files.archive import Archive
from wugsmith.neural.gapping.network import Example
from wugsmith.neural.gapping.words import Words
from wugsmith.neural.layers import Dropout, Embedding

_RAREST = 4  # A cue that is seen less often is unknown.


def cues(words: Words) -> list[list[str]]:
    """Gapped clauses are parallel to full ones, so a word's cues say what it has in common."""
    texts = [word.strip().lower().replace("ё", "е") for word in words.texts]
    parts = [(text, f"{text[:4]}-", f"-{text[-2:]}") for text in texts]
    total, before = Counter(part for own in parts for part in set(own)), Counter[str]()
    found = []
    for word, text, own in zip(words.texts, texts, parts, strict=True):
        kind = "0" if text.isdigit() else "a" if text.isalpha() else "."
        shape = f"{kind}{word.strip().istitle():d}{word[0] == ' ':d}{text.isascii():d}"
        earlier = "".join(f"{before[part] > 0:d}" for part in own)
        before.update(set(own))
        later = "".join(f"{total[part] > before[part]:d}" for part in own)
        size = min(len(text), 4)
        found.append(
            [
                *(f"{n}-{text[-n:]}" for n in range(1, 6)),
                *(f"{text[:n]}-{n}" for n in (2, 4)),
                *(f"word {text}", f"shape {shape}"),
                *(f"earlier {kind}{size}{earlier}", f"later {kind}{size}{later}"),
            ]
        )
    return found


class WordEmbedding(eqx.Module):
    embedding: Embedding

    def __call__(self, inputs: Array, extents: Array, dropout: Dropout) -> Array:
        return self.embedding(jnp.asarray(inputs))


@dataclass(frozen=True)
class Scratch:
    known: list[str]

    positions, compiling = 4_096, 1_000_000  # As in `Schedule`.

    @classmethod
    def of(cls, sentences: Sequence[Words]) -> "Scratch":
        counts = Counter(cue for words in sentences for own in cues(words) for cue in own)
        return cls(sorted(cue for cue, count in counts.items() if count >= _RAREST))

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {cue: number for number, cue in enumerate(self.known, 1)}

    def read(self, words: Words) -> tuple[np.ndarray, np.ndarray]:
        ids = [[self._ids.get(cue, 0) for cue in own] for own in cues(words)]
        return np.array(ids, np.int32), np.add.outer(range(len(ids)), [0, 1]).astype(np.int32)

    def prepare(self, batch: Example) -> Example:
        return batch

    def perturb(self, batch: Example, rng: Generator) -> Example:
        return batch._replace(inputs=batch.inputs * (rng.random(batch.inputs.shape) > 0.25))

    def network(self, width: int, rng: Generator) -> Any:
        return WordEmbedding(Embedding(len(self.known) + 1, width, rng))

    def to_archive(self) -> Archive:
        return Archive("scratch", {"known": self.known})

    @classmethod
    def from_archive(cls, archive: Archive) -> "Scratch":
        return cls(archive.state["known"])
