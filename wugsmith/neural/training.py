"""The one training loop, for any network that gives a loss for each row of a batch."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeVar

import equinox as eqx
import jax
import numpy as np
import optax
from jax import Array
from numpy.random import Generator

from wugsmith import limits
from wugsmith.data.files.table import StrPath
from wugsmith.errors import InputError
from wugsmith.neural.batches import Bucket, Example, make_buckets
from wugsmith.neural.checkpoint import Checkpoint
from wugsmith.neural.layers import Dropout, split_frozen
from wugsmith.progress import progress

_CHECKS = 20  # How often in a run the development data is scored.
_PATIENCE = 8  # Checks without a gain before training stops.


class Network(Protocol):
    def losses(self, batch: Example, dropout: Dropout) -> Array:
        """One loss for each row."""

    def assess(self, batch: Example) -> tuple[Array, Array]:
        """Each row's loss without dropout, and its accuracy."""


N = TypeVar("N", bound=Network)


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_size: int
    learning_rate: float
    weight_decay: float
    dropout: float
    seed: int
    positions: int = 16_384  # The most in one batch, which bounds memory for long inputs.
    compiling: int = 1_500_000  # Compiling one shape takes as long as training on so many.


def check_settings(settings: Any) -> None:
    """The checks that every network's settings share, for the fields that they have."""
    if settings.width % 4 or not 4 <= settings.width <= limits.NETWORK_WIDTH:
        raise InputError(f"width must be a multiple of 4, up to {limits.NETWORK_WIDTH:,}")
    if not 1 <= settings.layers <= limits.NETWORK_LAYERS:
        raise InputError(f"layers must be from 1 to {limits.NETWORK_LAYERS}")
    for name, value in vars(settings).items():
        if value is None:
            continue
        if name in ("steps", "epochs", "batch_size", "learning_rate") and not value > 0:
            raise InputError(f"{name} must be more than 0, not {value}")
        if name in ("width", "layers", "steps", "epochs", "batch_size") and value % 1:
            raise InputError(f"{name} must be a whole number, not {value}")
        if name.endswith("dropout") and not 0 <= value < 1:
            raise InputError(f"{name} must be at least 0 and less than 1")


class Check(NamedTuple):
    epoch: int
    seconds: float  # Of CPU time since training began.
    loss: float
    accuracy: float


class _Weights(NamedTuple):
    current: Any
    average: Any  # Over recent steps. This is the network that is scored and kept.
    moments: Any


def train(
    network: N,
    examples: Sequence[Example],
    dev: Sequence[Example],
    schedule: Schedule,
    perturb: Callable[[Example, Generator], Example] = lambda batch, _: batch,
    checkpoint: StrPath | None = None,
) -> tuple[N, list[Check]]:
    """The trained network, and its scores on `dev` along the way.

    With `dev`, the network is the most accurate one seen. `perturb` adds noise to a batch.
    """
    buckets = make_buckets(examples, schedule.compiling / schedule.epochs)
    dev_buckets = make_buckets(dev, schedule.compiling / _CHECKS) if dev else []
    per_epoch = sum(math.ceil(len(b.members) / _rows(b, schedule)) for b in buckets)
    steps = schedule.epochs * per_epoch
    saved = Checkpoint(checkpoint, (schedule, network, buckets, dev_buckets))
    network, frozen = split_frozen(network)
    (weights, best), done, log = saved.resume((_start(network), network))
    history = [Check(*check) for check in log]
    began = time.process_time() - (history[-1].seconds if history else 0)

    with progress(total=steps, initial=done * per_epoch) as bar:
        for epoch in range(done, schedule.epochs):
            rng = np.random.default_rng([schedule.seed, epoch])
            batches = _shuffled(buckets, schedule, rng)
            for step, batch in enumerate(batches, epoch * per_epoch):
                key = rng.integers(2**32, dtype=np.uint32)
                noisy = perturb(batch, rng)
                gradient = _gradient(weights.current, frozen, noisy, key, schedule.dropout)
                rate = schedule.learning_rate * min((step + 1) / 30, 1, 1.3 * (1 - step / steps))
                forgetting = max(1 / (1 + step / 8), min(1, 25 / steps))
                weights = _update(weights, gradient, rate, schedule.weight_decay, forgetting)
                bar.update()
            if not dev:
                best = weights.average
            elif (schedule.epochs - epoch - 1) % math.ceil(schedule.epochs / _CHECKS) == 0:
                loss, accuracy = _assess(
                    eqx.combine(weights.average, frozen), dev_buckets, schedule
                )
                history.append(Check(epoch + 1, time.process_time() - began, loss, accuracy))
                bar.set_postfix(dev_accuracy=f"{accuracy:.3f}")
                peak = max(history, key=lambda check: (check.accuracy, -check.loss))
                if peak is history[-1]:
                    best = weights.average
                elif len(history) - history.index(peak) > _PATIENCE:
                    break
            saved.keep((weights, best), epoch + 1, history)
    saved.discard()
    return eqx.combine(best, frozen), history


def _rows(bucket: Bucket, schedule: Schedule) -> int:
    longest = max(field.shape[1] for field in bucket.padded)
    room = min(schedule.positions // longest, 2**22 // longest**2)
    return max(1, min(schedule.batch_size, len(bucket.members), room))


def _shuffled(buckets: list[Bucket], schedule: Schedule, rng: Generator) -> Iterator[Example]:
    batches = []
    for bucket in buckets:
        size, rows = len(bucket.members), _rows(bucket, schedule)
        order = np.resize(rng.permutation(size), (math.ceil(size / rows), rows))
        batches += [(bucket, picked) for picked in order]
    return (batches[i][0].take(batches[i][1]) for i in rng.permutation(len(batches)))


def _assess(network: Network, buckets: list[Bucket], schedule: Schedule) -> tuple[float, float]:
    scores = [
        np.stack(_assess_batch(network, batch))[:, : len(members)]
        for bucket in buckets
        for members, batch in bucket.batches(_rows(bucket, replace(schedule, batch_size=64)))
    ]
    loss, accuracy = np.concatenate(scores, 1).mean(1)
    return float(loss), float(accuracy)


@jax.jit
def _assess_batch(network: Network, batch: Example) -> tuple[Array, Array]:
    return network.assess(batch)


@partial(jax.jit, static_argnames="rate")
def _gradient(network: N, frozen: N, batch: Example, key: Array, rate: float) -> N:
    def loss(network: N) -> Array:
        return eqx.combine(network, frozen).losses(batch, Dropout(rate, key)).mean()

    return jax.grad(loss)(network)


def _kinds(network: Any) -> Any:
    def kind(path: Any, leaf: Array) -> str:
        return "matrix" if path[-1].name == "matrix" and min(leaf.shape) > 24 else "other"

    return jax.tree.map_with_path(kind, network)


def _axes(matrices: Any) -> Any:
    return jax.tree.map(lambda _: optax.contrib.MuonDimensionNumbers(), matrices)


# Muon (Jordan et al. 2024) for the hidden layers' matrices, and Adam for the rest.
_MUON = optax.contrib.scale_by_muon(ns_steps=4, beta=0.9, weight_dimension_numbers=_axes)
_OPTIMISER = optax.chain(
    optax.clip_by_global_norm(3),
    optax.partition(
        {"matrix": optax.chain(_MUON, optax.scale(3)), "other": optax.scale_by_adam(b2=0.98)},
        _kinds,
    ),
)


@jax.jit
def _start(network: Network) -> _Weights:
    return _Weights(network, network, _OPTIMISER.init(network))


@jax.jit
def _update(weights: _Weights, gradient: Any, rate: float, decay: float, forget: float) -> _Weights:
    directions, moments = _OPTIMISER.update(gradient, weights.moments)
    current = jax.tree.map(lambda w, d: w - rate * (d + decay * w), weights.current, directions)
    return _Weights(current, optax.incremental_update(current, weights.average, forget), moments)
