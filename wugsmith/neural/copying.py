"""Keeping one's place in the source, and copying from it.

A network that has seen a few hundred lemmas learns them by heart sooner than it learns to
copy. So attention is told where the output so far lines up with the source, by a local
alignment (Smith & Waterman 1981) that has nothing to learn and is blind to which symbols match.
"""

from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array
from numpy.random import Generator

from wugsmith.neural.layers import NEVER, Linear, constant
from wugsmith.neural.vocabulary import END, PAD, START, UNKNOWN

CUES = 6


class Place(NamedTuple):
    """For each source position, shape (rows, source): how the output so far ends there."""

    fit: Array  # The score of the best alignment.
    run: Array  # The number of symbols that match without a break.


def first_place(source: Array) -> Place:
    return Place(jnp.zeros(source.shape), jnp.zeros(source.shape))


def follow(place: Place, source: Array, written: Array) -> tuple[Place, Array]:
    """Move on by the symbols written. The cues have shape (rows, written, CUES, source)."""

    def step(place: Place, symbol: Array) -> tuple[Place, Place]:
        same = source == symbol[:, None]
        paired = _shift(place.fit) + jnp.where(same, 1, -0.4)
        fit = jnp.maximum(jnp.maximum(paired, place.fit - 0.3), 0)
        fit = jnp.maximum(fit, jnp.maximum(_shift(fit) - 0.6, _shift(fit, 2) - 0.9))
        place = Place(fit, same * (_shift(place.run) + 1))
        return place, place

    place, places = jax.lax.scan(step, place, written.T)
    best = jnp.exp(2 * (places.fit - places.fit.max(-1, keepdims=True)))
    run = _shift(places.run)
    cues = [_shift(best), best, _shift(best, 2), run > 0, run > 1, run > 2]
    return place, jnp.stack(cues, 2).swapaxes(0, 1)


def _shift(values: Array, by: int = 1) -> Array:
    return jnp.pad(values, [(0, 0)] * (values.ndim - 1) + [(by, 0)])[..., :-by]


class Guide(eqx.Module):
    """Turns cues into a bias for each head of attention, as the decoder's state sees fit."""

    weights: Linear

    def __init__(self, width: int, heads: int, rng: Generator) -> None:
        # The first head starts out on the next symbol, the second on the last one copied.
        start = [1.0, 0, 0, 0.3, 0.3, 0.3] + [0.0, 1, 0, 0, 0, 0] + [0.0] * CUES * heads
        bias = constant(start[: heads * CUES], heads * CUES)
        self.weights = eqx.tree_at(lambda w: w.bias, Linear(width, len(bias), rng, 0.1), bias)

    def __call__(self, states: Array, cues: Array, source: Array) -> Array:
        """Shape (rows, heads, written, source)."""
        weights = 3 * self.weights(states).reshape(*states.shape[:2], -1, CUES)
        return jnp.where((source != PAD)[:, None, None], (weights @ cues).swapaxes(1, 2), NEVER)


class Choices(NamedTuple):
    """One softmax over writing each known symbol and copying each position (Gu et al. 2016)."""

    probabilities: Array  # (rows, written, choices)
    symbols: Array  # (rows, choices)

    def log_probability(self, target: Array, floor: float = 1e-30) -> Array:
        """Of each symbol of the target, summed over the choices that give it."""
        total = (self.probabilities * (self.symbols[:, None] == target[..., None])).sum(-1)
        return jnp.where(target == PAD, 0, jnp.log(total + floor))

    def by_symbol(self, symbols: int) -> Array:
        """Shape (rows, written, symbols)."""

        def gather(probabilities: Array, ids: Array) -> Array:
            return jax.ops.segment_sum(probabilities.T, ids, symbols).T

        return jax.vmap(gather)(self.probabilities, self.symbols)


class Pointer(eqx.Module):
    write: Linear
    query: Linear
    guide: Guide

    def __init__(self, width: int, outputs: int, rng: Generator) -> None:
        self.write, self.query = Linear(width, outputs, rng, 0.5), Linear(width, width, rng, 0.5)
        self.guide = Guide(width, 1, rng)

    def __call__(self, states: Array, encoded: Array, cues: Array, source: Array) -> Choices:
        known = jnp.arange(len(self.write.bias))
        writing = jnp.where((known == END) | (known > UNKNOWN), self.write(states), NEVER)
        copying = self.query(states) @ encoded.swapaxes(1, 2) / states.shape[-1] ** 0.5
        copying += self.guide(states, cues, jnp.where(source == START, PAD, source))[:, 0]
        symbols = jnp.concatenate([jnp.tile(known, (len(source), 1)), source], -1)
        return Choices(jax.nn.softmax(jnp.concatenate([writing, copying], -1)), symbols)
