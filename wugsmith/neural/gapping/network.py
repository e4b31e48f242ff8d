"""A sentence's words in, the weights of their labellings out."""

from typing import Any, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.random import Generator

from wugsmith.neural.gapping.decoder import Decoder, Potentials
from wugsmith.neural.layers import BidirectionalGru, Dropout, normalise

NO_GAPPING, GAPPING = 1, 2


class Example(NamedTuple):
    """Every field has a row for each of the encoder's positions, of which words use the first."""

    inputs: np.ndarray  # What the encoder reads.
    extents: np.ndarray  # Each word's first position, and the one past its last.
    allowed: np.ndarray  # The labels that each word may have.
    classes: np.ndarray  # The sentence's class throughout, or 0 if it is not known.


class GappingNetwork(eqx.Module):
    encoder: Any  # From inputs and extents to (rows, words, width).
    context: list[BidirectionalGru]
    decoder: Decoder

    def __init__(self, encoder: Any, width: int, layers: int, rng: Generator) -> None:
        self.encoder = encoder
        self.context = [BidirectionalGru(width, width, rng) for _ in range(layers)]
        self.decoder = Decoder(width, rng)

    def potentials(self, states: Array, present: Array, dropout: Dropout) -> Potentials:
        for layer in self.context:
            states += layer(dropout(normalise(states)), present)
        return self.decoder(dropout(normalise(states)), present)

    def losses(self, batch: Example, dropout: Dropout) -> Array:
        return self._weigh(batch, dropout)[0]

    def assess(self, batch: Example) -> tuple[Array, Array]:
        """The losses, and the probability of each right class."""
        return self._weigh(batch, Dropout())

    def _weigh(self, batch: Example, dropout: Dropout) -> tuple[Array, Array]:
        states = self.encoder(batch.inputs, batch.extents, dropout)
        potentials = self.potentials(states, jnp.asarray(batch.extents[..., 1] > 0), dropout)
        right = jnp.arange(len(states)), batch.classes[:, 0] - NO_GAPPING
        free, bound = (
            potentials.totals(),
            potentials.restricted(jnp.asarray(batch.allowed)).totals(),
        )
        return jax.nn.logsumexp(free, -1) - bound[right], jax.nn.softmax(free)[right]

    def resolve(self, batch: Example) -> tuple[Array, Array]:
        """The probability of gapping, and the labels if there is any."""
        # Not compiled as a whole, so that an encoder's layers share their machine code.
        states = self.encoder(batch.inputs, batch.extents, Dropout())
        return _decode(eqx.tree_at(lambda own: own.encoder, self, None), states, batch)


@jax.jit
def _decode(network: GappingNetwork, states: Array, batch: Example) -> tuple[Array, Array]:
    potentials = network.potentials(states, jnp.asarray(batch.extents[..., 1] > 0), Dropout())
    potentials = potentials.restricted(jnp.asarray(batch.allowed))
    return jax.nn.softmax(potentials.totals())[:, 1], potentials.best_gapping()
