"""A Transformer (Vaswani et al. 2017), with its layers normalised on the way in.

Tags have no position, as in Wu et al. (2021): they are summed, and added to every symbol.
Positions restart in each word of the source, as in Kim et al. (2023).
"""

from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array
from numpy.random import Generator

from wugsmith.neural.copying import Choices, Guide, Place, Pointer, first_place, follow
from wugsmith.neural.layers import (
    Dropout,
    Embedding,
    EncoderLayer,
    FeedForward,
    Linear,
    SelfAttention,
    attend,
    normalise,
    split_heads,
)
from wugsmith.neural.network import EncoderDecoder
from wugsmith.neural.vocabulary import PAD, Example, Vocabulary

HEADS = 4


class Memory(NamedTuple):
    source: Array
    encoded: Array
    projected: list[list[Array]]  # Each decoder layer's keys and values of the source.
    tags: Array


class State(NamedTuple):
    caches: list[list[Array]]  # Each layer's keys and values of the output so far.
    length: Array
    place: Place


class DecoderLayer(eqx.Module):
    attention: SelfAttention
    source: Linear
    query: Linear
    guide: Guide
    exit: Linear
    feed_forward: FeedForward

    def __init__(self, width: int, rng: Generator) -> None:
        self.attention = SelfAttention(width, HEADS, rng)
        self.source, self.query = Linear(width, 2 * width, rng), Linear(width, width, rng)
        self.guide, self.exit = Guide(width, HEADS, rng), Linear(width, width, rng, 0.5)
        self.feed_forward = FeedForward(width, 2 * width, width, rng)

    def look_back(self, states: Array, cache: list[Array], at: Array) -> tuple[Array, list[Array]]:
        queries, *fresh = self.attention.project(normalise(states))
        keys, values = (
            jax.lax.dynamic_update_slice_in_dim(old, new, at, 2)
            for old, new in zip(cache, fresh, strict=True)
        )
        distance = jnp.arange(keys.shape[2]) - (at + jnp.arange(states.shape[1]))[:, None]
        return self.attention(queries, keys, values, distance, distance <= 0), [keys, values]

    def look_across(self, states: Array, source: Array, keyed: list[Array], cues: Array) -> Array:
        states, (keys, values) = normalise(states), keyed
        return self.exit(attend(self.query(states), keys, values, self.guide(states, cues, source)))


class TransformerNetwork(EncoderDecoder):
    embedding: Embedding
    bundle: FeedForward
    encoder: list[EncoderLayer]
    decoder: list[DecoderLayer]
    pointer: Pointer
    symbols: int = eqx.field(static=True)

    def __init__(self, vocabulary: Vocabulary, width: int, layers: int, rng: Generator) -> None:
        self.symbols = vocabulary.symbols
        self.embedding = Embedding(vocabulary.size, width, rng)
        self.bundle = FeedForward(width, 2 * width, width, rng)
        self.encoder = [EncoderLayer(width, HEADS, rng) for _ in range(layers)]
        self.decoder = [DecoderLayer(width, rng) for _ in range(layers)]
        self.pointer = Pointer(width, vocabulary.outputs, rng)

    def encode(self, batch: Example, steps: int, dropout: Dropout) -> tuple[Memory, State]:
        source = jnp.asarray(batch.source)
        tags = self.embedding(jnp.asarray(batch.tags))[:, None]
        tags += self.bundle(tags, dropout)
        encoded = dropout(self.embedding(jnp.asarray(batch.marks))) + tags
        for layer in self.encoder:
            encoded = layer(encoded, source != PAD, dropout)
        encoded = normalise(encoded)
        projected = [
            [split_heads(half, HEADS) for half in jnp.split(layer.source(encoded), 2, -1)]
            for layer in self.decoder
        ]
        empty = jnp.zeros((len(source), HEADS, steps, tags.shape[-1] // HEADS))
        caches, length = [[empty, empty] for _ in self.decoder], jnp.zeros(len(source), int)
        return Memory(source, encoded, projected, tags), State(caches, length, first_place(source))

    def decode(
        self, memory: Memory, state: State, written: Array, shown: Array, dropout: Dropout
    ) -> tuple[State, Choices]:
        place, cues = follow(state.place, memory.source, written)
        states = dropout(self.embedding(shown[..., None])) + memory.tags
        caches = []
        for layer, cache, keyed in zip(self.decoder, state.caches, memory.projected, strict=True):
            recalled, cache = layer.look_back(states, cache, state.length[0])
            caches.append(cache)
            states += dropout(recalled)
            states += dropout(layer.look_across(states, memory.source, keyed, cues))
            states += layer.feed_forward(normalise(states), dropout)
        choices = self.pointer(normalise(states), memory.encoded, cues, memory.source)
        return State(caches, state.length + written.shape[1], place), choices
