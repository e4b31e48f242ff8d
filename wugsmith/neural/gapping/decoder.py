"""A conditional random field over the label orders that the grammar permits.

A sentence that has only a class is learned from by summing over the labellings of that class.
"""

from collections.abc import Callable
from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.random import Generator

from wugsmith.fst.gapping import LABELS, trellis
from wugsmith.neural.layers import NEVER, Linear, constant


class Potentials(NamedTuple):
    words: Array  # (rows, words, labels)
    present: Array  # (rows, words)
    steps: Array  # (states, states)
    gapping: Array  # (rows,)

    def totals(self, add: Callable[[Array], Array] | None = None) -> Array:
        """The log weight of all labellings, as (rows, 2): without gapping, and with it."""
        add = add or _log_sum
        labels, allowed, gapped = trellis()
        steps = jnp.where(allowed, self.steps, NEVER).T

        def step(reached: Array, word: tuple[Array, Array]) -> tuple[Array, None]:
            weights, here = word
            return jnp.where(here[:, None], add(reached[:, None] + steps) + weights, reached), None

        start = jnp.full((len(self.words), len(labels)), NEVER).at[:, 0].set(0)
        words = (self.words @ np.eye(len(LABELS))[:, labels]).swapaxes(0, 1)
        reached, _ = jax.lax.scan(step, start, (words, self.present.T))
        return jnp.stack([reached[:, 0], add(jnp.where(gapped, reached, NEVER)) + self.gapping], -1)

    def restricted(self, allowed: Array) -> "Potentials":
        return self._replace(words=jnp.where(allowed, self.words, NEVER))

    def best_gapping(self) -> Array:
        """The labels of the likeliest labelling with gapping.

        The gradient of the best path's weight is 1 on that path, which saves back-pointers.
        """

        def weight(words: Array) -> Array:
            return self._replace(words=words).totals(_first_max)[:, 1].sum()

        return jax.grad(weight)(self.words).argmax(-1)


def _log_sum(values: Array) -> Array:
    return jax.nn.logsumexp(values, -1)


def _first_max(values: Array) -> Array:
    """Unlike `max`, it does not share the gradient between ties."""
    return jnp.where(np.arange(values.shape[-1]) == values.argmax(-1)[..., None], values, 0).sum(-1)


class Decoder(eqx.Module):
    labels: Linear
    sentence: Linear
    steps: Array

    def __init__(self, width: int, rng: Generator) -> None:
        self.labels = Linear(width, len(LABELS), rng, 0.1)
        self.sentence = Linear(width, 1, rng, 0.1)
        self.steps = constant(0, *trellis().steps.shape)

    def __call__(self, states: Array, present: Array) -> Potentials:
        pooled = jnp.where(present[..., None], states, NEVER).max(1)
        # At first every word leans to no element, or the many labellings with gapping would win.
        words = self.labels(states) + 2.0 * (np.arange(len(LABELS)) == 0)
        return Potentials(words, present, self.steps, self.sentence(pooled)[:, 0])
