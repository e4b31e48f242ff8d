"""The one beam search. It runs many sources at once, and keeps each hypothesis's state."""

from collections.abc import Iterator, Sequence
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from wugsmith.neural.batches import Bucket, pad
from wugsmith.neural.layers import Dropout
from wugsmith.neural.network import Arrays, EncoderDecoder
from wugsmith.neural.vocabulary import END, START, UNKNOWN, Example

Hypothesis = tuple[list[int], float]  # Symbols, without END, and their log probability.

_NARROWEST = 4
_POSITIONS = 4096  # Of the sources in one batch, counted once for each hypothesis.


def beam_search(
    network: EncoderDecoder, examples: Sequence[Example], longest: np.ndarray, k: int
) -> list[list[Hypothesis]]:
    """Up to k outputs for each source, best first, of 1 to `longest` symbols."""
    width = max(k, _NARROWEST)
    found: list[list[Hypothesis]] = [[] for _ in examples]
    for members, batch in _batches(examples, longest + 1, width):
        limits = np.resize(longest[members], len(batch.source))
        for member, outputs in zip(
            members, _search(network, batch, limits, width, k), strict=False
        ):
            found[member] = outputs
    return found


def log_probabilities(network: EncoderDecoder, examples: Sequence[Example]) -> np.ndarray:
    """Of each example's target. It is -inf with a symbol that can be neither written nor copied."""
    scores = np.zeros(len(examples))
    for members, batch in _batches(examples, np.array([len(e.target) for e in examples]), 1):
        scores[members] = np.asarray(_score(network, batch))[: len(members)]
    return scores


def _search(
    network: EncoderDecoder, batch: Example, longest: np.ndarray, width: int, k: int
) -> list[list[Hypothesis]]:
    memory, state = _begin(network, batch, width)
    rows = np.arange(len(longest))[:, None]
    scores = np.full((len(rows), width), -np.inf)
    scores[:, 0] = 0
    paths = np.full((len(rows), width, 1), START, np.int32)
    parents = np.arange(scores.size).reshape(scores.shape)
    ended, prefixes = [], []
    for length in range(longest.max() + 1):
        state, following = _step(network, memory, state, parents.ravel(), paths[..., -1].ravel())
        totals = scores[..., None] + np.asarray(following).reshape(*scores.shape, -1)
        ended.append(totals[..., END] - (0 if length else np.inf))
        prefixes.append(paths)
        totals[..., END] = totals[length >= longest] = -np.inf
        best = np.argpartition(-totals.reshape(len(rows), -1), width)[:, :width]
        beams, symbols = np.divmod(best, totals.shape[-1])
        scores, parents = totals[rows, beams, symbols], rows * width + beams
        paths = np.concatenate([paths[rows, beams], symbols[..., None].astype(np.int32)], -1)
        # Scores only fall, so a row is done once k outputs beat all that is left.
        if (scores.max(1) <= np.sort(np.hstack(ended))[:, -k]).all():
            break
    return [
        [
            (prefixes[at // width][row, at % width, 1:].tolist(), float(finals[at]))
            for at in np.argsort(-finals, kind="stable")[:k]
            if finals[at] > -np.inf
        ]
        for row, finals in enumerate(np.hstack(ended))
    ]


def _batches(
    examples: Sequence[Example], steps: np.ndarray, width: int
) -> Iterator[tuple[np.ndarray, Example]]:
    """Batches whose sides are powers of 2, so that a few compiled shapes serve every call."""
    sources = _round(np.array([len(example.source) for example in examples]), 16)
    sources[sources <= 32] = sources[sources <= 32].max(initial=0)
    for source in np.unique(sources):
        members = np.flatnonzero(sources == source)
        members = members[np.argsort(steps[members], kind="stable")]
        target = _round(steps[members].max(), 8)
        chosen = [examples[i] for i in members.tolist()]
        tags = _round(max(len(example.tags) for example in chosen), 16)
        padded = pad(chosen, (source, source, tags, target, target))
        rows = max(1, _POSITIONS // (max(source, target) * width))
        yield from Bucket(members, padded).batches(rows if len(members) > 4 else min(rows, 4))


def _round(sizes: np.ndarray | int, least: int) -> np.ndarray:
    return 2 ** np.ceil(np.log2(np.maximum(sizes, least))).astype(int)


@partial(jax.jit, static_argnames="width")
def _begin(network: EncoderDecoder, batch: Example, width: int) -> tuple[Arrays, Arrays]:
    encoded = network.encode(batch, batch.target.shape[1], Dropout())
    return jax.tree.map(lambda array: jnp.repeat(array, width, 0), encoded)


@jax.jit
def _step(
    network: EncoderDecoder, memory: Arrays, state: Arrays, parents: Array, symbols: Array
) -> tuple[Arrays, Array]:
    state, written = jax.tree.map(lambda array: array[parents], state), symbols[:, None]
    shown = jnp.where(written < network.symbols, written, UNKNOWN)
    state, choices = network.decode(memory, state, written, shown, Dropout())
    return state, jnp.log(choices.by_symbol(network.symbols + memory.source.shape[1])[:, 0])


@jax.jit
def _score(network: EncoderDecoder, batch: Example) -> Array:
    choices = network.follow(batch, Dropout())
    return choices.log_probability(jnp.asarray(batch.target), floor=0).sum(-1)
