"""The pretrained encoder. Its lower layers are frozen, so training runs them only once."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.random import Generator

from wugsmith.data.files.archive import Archive
from wugsmith.neural.bert import Adapter, Bert, Shape, adapters, run_layer
from wugsmith.neural.gapping.network import Example
from wugsmith.neural.gapping.words import Words
from wugsmith.neural.layers import Dropout, Frozen, Linear

_RANK = 16


class UpperLayers(eqx.Module):
    layers: Frozen
    adapters: list[dict[str, Adapter]]
    exit: Linear
    shape: Shape = eqx.field(static=True)

    def __call__(self, inputs: Array, extents: Array, dropout: Dropout) -> Array:
        states, present = _states(inputs)
        for layer, adapted in zip(self.layers.weights, self.adapters, strict=True):
            states = run_layer(self.shape, layer, adapted, states, present)
        return _words(self.exit, dropout(states), extents)


@jax.jit
def _states(inputs: Array) -> tuple[Array, Array]:
    return inputs.astype(np.float32), (inputs != 0).any(-1)


@jax.jit
def _words(exit: Linear, states: Array, extents: Array) -> Array:
    """A word is its first piece and its last, which holds its ending."""
    first, last = jnp.split(exit(states), 2, -1)
    rows = np.arange(len(states))[:, None]
    return first[rows, extents[..., 0]] + last[rows, extents[..., 1] - 1]


@dataclass(frozen=True)
class Pretrained:
    bert: Bert
    frozen: int  # How many layers have no adapters.

    positions, compiling = 1_024, 20_000  # As in `Schedule`.

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_pieces"}

    @cached_property
    def _pieces(self) -> Any:
        return lru_cache(2**17)(self.bert.pieces)

    def read(self, words: Words) -> tuple[np.ndarray, np.ndarray]:
        """The ids of the pieces, each plus 1 so that 0 is padding, and each word's extent."""
        opening, closing = self.bert.tokenizer.encode("").ids
        ids, extents, previous = [opening], [], ""
        for text in words.texts:
            # Tokenizers mark the first piece of a text as spaced, so a word that is not is cut
            # together with the one before it.
            before = [] if text[0] == " " else self._pieces(previous)
            joined = self._pieces(previous + text) if before else []
            fits = joined[: len(before)] == before
            own = (fits and joined[len(before) :]) or self._pieces(text) or self._pieces("?")
            extents.append((len(ids), len(ids) + len(own)))
            ids += own
            previous = text
        return np.array([*ids, closing], np.int32) + 1, np.array(extents, np.int32)

    def prepare(self, batch: Example) -> Example:
        present = batch.inputs > 0
        states = self.bert.encode(batch.inputs - present, present, self.frozen)
        return batch._replace(inputs=np.asarray(_halved(states, present)))

    def perturb(self, batch: Example, rng: Generator) -> Example:
        return batch

    def network(self, width: int, rng: Generator) -> Any:
        upper = self.bert.layers[self.frozen :]
        exit = Linear(self.bert.weights["places"].shape[1], 2 * width, rng)
        tuned = [adapters(layer, _RANK, rng) for layer in upper]
        return UpperLayers(Frozen(upper), tuned, exit, self.bert.shape)

    def to_archive(self) -> Archive:
        archive = Archive("pretrained", {"frozen": self.frozen})
        archive.add("bert", self.bert.to_archive())
        return archive

    @classmethod
    def from_archive(cls, archive: Archive) -> "Pretrained":
        return cls(Bert.from_archive(archive.part("bert")), archive.state["frozen"])


@jax.jit
def _halved(states: Array, present: Array) -> Array:
    return (states * present[..., None]).astype(np.float16)
