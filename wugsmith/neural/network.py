"""What the training loop and the beam search ask of an encoder-decoder."""

from abc import abstractmethod
from typing import Any

import equinox as eqx
import jax.numpy as jnp
from jax import Array

from wugsmith.neural.copying import Choices
from wugsmith.neural.layers import Dropout
from wugsmith.neural.vocabulary import PAD, START, Example

Arrays = Any  # A tree of arrays, each with a first axis of rows.


class EncoderDecoder(eqx.Module):
    symbols: eqx.AbstractVar[int]  # How many the vocabulary has.

    @abstractmethod
    def encode(self, batch: Example, steps: int, dropout: Dropout) -> tuple[Arrays, Arrays]:
        """What stays fixed while decoding, and a first state with room for so many steps."""

    @abstractmethod
    def decode(
        self, memory: Arrays, state: Arrays, written: Array, shown: Array, dropout: Dropout
    ) -> tuple[Arrays, Choices]:
        """Read symbols, shape (rows, written), and give the choices that follow each.

        Training passes whole targets, and search one symbol at a time.
        """

    def follow(self, batch: Example, dropout: Dropout) -> Choices:
        """The choices at each position of the targets."""
        written = jnp.pad(batch.target[:, :-1], [(0, 0), (1, 0)], constant_values=START)
        memory, state = self.encode(batch, written.shape[1], dropout)
        return self.decode(memory, state, written, jnp.asarray(batch.written), dropout)[1]

    def losses(self, batch: Example, dropout: Dropout) -> Array:
        """The negative log probability of each target."""
        return -self.follow(batch, dropout).log_probability(jnp.asarray(batch.target)).sum(-1)

    def assess(self, batch: Example) -> tuple[Array, Array]:
        """The losses, and whether greedy decoding would give each target."""
        choices, target = self.follow(batch, Dropout()), jnp.asarray(batch.target)
        best = choices.by_symbol(self.symbols + batch.source.shape[1]).argmax(-1)
        right = ((best == target) | (target == PAD)).all(-1)
        return -choices.log_probability(target).sum(-1), right
