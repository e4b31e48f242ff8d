"""A GRU encoder-decoder with attention and an MLP output, after Meloni et al. (2021).

Attention does not feed back into the GRU that steers it, so training computes it for all
positions at once.
"""

from typing import NamedTuple

import equinox as eqx
import jax.numpy as jnp
from jax import Array
from numpy.random import Generator

from wugsmith.neural.copying import Choices, Guide, Place, Pointer, first_place, follow
from wugsmith.neural.layers import (
    BidirectionalGru,
    Dropout,
    Embedding,
    FeedForward,
    Gru,
    Linear,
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
    keys: Array
    values: Array
    tags: Array


class State(NamedTuple):
    hidden: Array
    place: Place


class GruNetwork(EncoderDecoder):
    embedding: Embedding
    bundle: FeedForward
    encoder: list[BidirectionalGru]
    keys: Linear
    bridge: Linear
    decoder: Gru
    query: Linear
    guide: Guide
    output: FeedForward
    pointer: Pointer
    symbols: int = eqx.field(static=True)

    def __init__(self, vocabulary: Vocabulary, width: int, layers: int, rng: Generator) -> None:
        self.symbols = vocabulary.symbols
        self.embedding = Embedding(vocabulary.size, width, rng)
        self.bundle = FeedForward(width, 2 * width, width, rng)
        self.encoder = [BidirectionalGru(width, width, rng) for _ in range(layers)]
        self.keys, self.bridge = Linear(width, width, rng), Linear(2 * width, width, rng)
        self.decoder = Gru(width, width, rng)
        self.query, self.guide = Linear(width, width, rng), Guide(width, HEADS, rng)
        self.output = FeedForward(3 * width, 2 * width, width, rng)
        self.pointer = Pointer(width, vocabulary.outputs, rng)

    def encode(self, batch: Example, steps: int, dropout: Dropout) -> tuple[Memory, State]:
        source = jnp.asarray(batch.source)
        present = source != PAD
        tags = self.embedding(jnp.asarray(batch.tags))[:, None]
        tags += self.bundle(tags, dropout)
        encoded = dropout(self.embedding(jnp.asarray(batch.marks)))
        for layer in self.encoder:
            encoded += dropout(layer(encoded + tags, present))
        encoded = normalise(encoded)
        mean = (encoded * present[..., None]).sum(1) / present.sum(1, keepdims=True)
        last = encoded[jnp.arange(len(source)), present.sum(1) - 1]
        hidden = jnp.tanh(self.bridge(jnp.concatenate([mean, last], -1)))
        keys, values = split_heads(encoded, HEADS), split_heads(self.keys(encoded), HEADS)
        return Memory(source, encoded, keys, values, tags), State(hidden, first_place(source))

    def decode(
        self, memory: Memory, state: State, written: Array, shown: Array, dropout: Dropout
    ) -> tuple[State, Choices]:
        place, cues = follow(state.place, memory.source, written)
        inputs = dropout(self.embedding(shown[..., None])) + memory.tags
        hidden = self.decoder(inputs, state.hidden, written != PAD)
        states = normalise(dropout(hidden))
        bias = self.guide(states, cues, memory.source)
        context = attend(self.query(states), memory.keys, memory.values, bias)
        mixed = self.output(jnp.concatenate([states, context, inputs], -1), dropout)
        choices = self.pointer(normalise(mixed + context), memory.encoded, cues, memory.source)
        return State(hidden[:, -1], place), choices
