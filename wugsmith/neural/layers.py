"""Layers over whole batches, of shape (rows, positions, width).

Weights are drawn by numpy, because JAX would compile its generator anew for each shape.
"""

from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.random import Generator

NEVER = -1e9  # The logit of what cannot be chosen.


def normal(rng: Generator, scale: float, *shape: int) -> Array:
    return jax.device_put(rng.normal(0, scale, shape).astype(np.float32))


def constant(value: float | list[float], *shape: int) -> Array:
    return jax.device_put(np.full(shape, value, np.float32))


class Dropout:
    """Variational dropout (Gal & Ghahramani 2016): one mask for all positions of a row.

    Without a key it does nothing, as prediction needs.
    """

    def __init__(self, rate: float = 0.0, key: Array | None = None) -> None:
        self.rate, self.key = rate, key

    def __call__(self, values: Array) -> Array:
        if self.key is None:
            return values
        self.key = self.key * jnp.uint32(747796405) + jnp.uint32(2891336453)
        shape = (len(values), *[1] * (values.ndim - 2), values.shape[-1])
        # An integer hash: JAX's own generator would double the time to compile.
        bits = self.key + jnp.arange(np.prod(shape), dtype=jnp.uint32).reshape(shape)
        for shift, factor in ((16, 0x7FEB352D), (15, 0x846CA68B)):
            bits = (bits ^ (bits >> shift)) * jnp.uint32(factor)
        return values * ((bits >= jnp.uint32(self.rate * 2**32)) / (1 - self.rate))


class Frozen(eqx.Module):
    """Weights that training leaves as they are."""

    weights: Any


def split_frozen(network: Any) -> tuple[Any, Any]:
    """The weights that are learned, and the others. `eqx.combine` puts them together again."""
    parts = jax.tree.map(
        lambda part: not isinstance(part, Frozen),
        network,
        is_leaf=lambda part: isinstance(part, Frozen),
    )
    return eqx.partition(network, parts)


class Linear(eqx.Module):
    matrix: Array
    bias: Array

    def __init__(self, inputs: int, outputs: int, rng: Generator, gain: float = 1.0) -> None:
        self.matrix = normal(rng, gain / inputs**0.5, inputs, outputs)
        self.bias = constant(0, outputs)

    def __call__(self, values: Array) -> Array:
        flat = values.reshape(-1, values.shape[-1])
        return (flat @ self.matrix + self.bias).reshape(*values.shape[:-1], -1)


class Embedding(eqx.Module):
    """The summed vectors of a set of ids, which lie along the last axis. Id 0 is padding."""

    table: Array

    def __init__(self, ids: int, width: int, rng: Generator) -> None:
        self.table = normal(rng, 0.3, ids, width)

    def __call__(self, ids: Array) -> Array:
        return (self.table[ids] * (ids > 0)[..., None]).sum(-2)


def normalise(values: Array, epsilon: float = 1e-5) -> Array:
    return values * jax.lax.rsqrt(jnp.mean(values**2, -1, keepdims=True) + epsilon)


class FeedForward(eqx.Module):
    inner: Linear
    outer: Linear

    def __init__(self, inputs: int, hidden: int, outputs: int, rng: Generator) -> None:
        self.inner, self.outer = Linear(inputs, hidden, rng), Linear(hidden, outputs, rng, 0.5)

    def __call__(self, values: Array, dropout: Dropout) -> Array:
        return self.outer(dropout(jax.nn.relu(self.inner(values))))


class Gru(eqx.Module):
    entry: Linear
    matrix: Array

    def __init__(self, inputs: int, width: int, rng: Generator) -> None:
        self.entry = Linear(inputs, 3 * width, rng)
        self.matrix = normal(rng, width**-0.5, width, 3 * width)

    def __call__(self, inputs: Array, state: Array, present: Array, reverse: bool = False) -> Array:
        """The state at each position. It passes unchanged over those that are not present."""

        def step(state: Array, at: tuple[Array, Array]) -> tuple[Array, Array]:
            entered, here = at
            new, old = jnp.split(entered, 3, -1), jnp.split(state @ self.matrix, 3, -1)
            reset, update = _sigmoid(new[0] + old[0]), _sigmoid(new[1] + old[1])
            state += here[:, None] * update * (jnp.tanh(new[2] + reset * old[2]) - state)
            return state, state

        steps = (self.entry(inputs.swapaxes(0, 1)), present.T)
        # The backward pass recomputes the gates, so that the loop stores less.
        lean = jax.checkpoint(step, prevent_cse=False, policy=jax.checkpoint_policies.dots_saveable)
        return jax.lax.scan(lean, state, steps, reverse=reverse)[1].swapaxes(0, 1)


def _sigmoid(values: Array) -> Array:
    return 0.5 + 0.5 * jnp.tanh(0.5 * values)


class BidirectionalGru(eqx.Module):
    forward: Gru
    backward: Gru

    def __init__(self, inputs: int, width: int, rng: Generator) -> None:
        self.forward, self.backward = Gru(inputs, width // 2, rng), Gru(inputs, width // 2, rng)

    def __call__(self, inputs: Array, present: Array) -> Array:
        start = jnp.zeros((len(inputs), len(self.forward.matrix)))
        halves = self.forward(inputs, start, present), self.backward(inputs, start, present, True)
        return jnp.concatenate(halves, -1)


def split_heads(values: Array, heads: int) -> Array:
    """From (rows, positions, width) to (rows, heads, positions, width / heads)."""
    return values.reshape(*values.shape[:2], heads, -1).swapaxes(1, 2)


def attend(queries: Array, keys: Array, values: Array, bias: Array) -> Array:
    """Keys and values come split into heads. `bias` is (rows, heads, queries, keys)."""
    logits = split_heads(queries, keys.shape[1]) @ keys.swapaxes(2, 3) / keys.shape[3] ** 0.5
    return (jax.nn.softmax(logits + bias) @ values).swapaxes(1, 2).reshape(queries.shape)


class SelfAttention(eqx.Module):
    """With a learned bias for each distance, so that it carries over to longer inputs."""

    entry: Linear
    exit: Linear
    distances: Array

    REACH = 6

    def __init__(self, width: int, heads: int, rng: Generator) -> None:
        self.entry, self.exit = Linear(width, 3 * width, rng), Linear(width, width, rng, 0.5)
        # Each head starts with a liking for one neighbour: -1, 1, -2, 2 and so on.
        liked = [(head // 2 + 1) * (-1) ** (head + 1) for head in range(heads)]
        offsets = np.arange(-self.REACH, self.REACH + 1) - np.array(liked)[:, None]
        self.distances = jax.device_put(-np.minimum(abs(offsets), 3).astype(np.float32))

    def project(self, inputs: Array) -> tuple[Array, Array, Array]:
        queries, keys, values = jnp.split(self.entry(inputs), 3, -1)
        heads = len(self.distances)
        return queries, split_heads(keys, heads), split_heads(values, heads)

    def __call__(
        self, queries: Array, keys: Array, values: Array, distance: Array, visible: Array
    ) -> Array:
        """`distance` is (queries, keys), from the query to the key."""
        bias = self.distances[:, jnp.clip(distance, -self.REACH, self.REACH) + self.REACH]
        return self.exit(attend(queries, keys, values, jnp.where(visible, bias, NEVER)))


class EncoderLayer(eqx.Module):
    attention: SelfAttention
    feed_forward: FeedForward

    def __init__(self, width: int, heads: int, rng: Generator) -> None:
        self.attention = SelfAttention(width, heads, rng)
        self.feed_forward = FeedForward(width, 2 * width, width, rng)

    def __call__(self, states: Array, present: Array, dropout: Dropout) -> Array:
        places = jnp.arange(states.shape[1])
        projected = self.attention.project(normalise(states))
        distance, visible = places - places[:, None], present[:, None, None]
        states += dropout(self.attention(*projected, distance, visible))
        return states + self.feed_forward(normalise(states), dropout)
