"""A choice among the outcomes of a slot: a softmax over scores from one hidden layer.

The hidden layer lets one measure decide how far another is trusted, as the number of precedents
does for their shares.
"""

from typing import NamedTuple

import numpy as np

# Chosen on sets held out from the training files of SIGTYP 2022.
_HIDDEN = 32
_BATCH = 128  # Slots.
_EPOCHS = 10
_RATE = 0.01
_DECAY = 0.5
_MOMENTUM, _MEMORY, _EPSILON = 0.9, 0.99, 1e-6  # Adam's betas and epsilon.
_LEAST_SPREAD = 0.1  # Keeps a measure that hardly varies from being magnified.


class Network(NamedTuple):
    hidden: np.ndarray  # (measures, _HIDDEN)
    bias: np.ndarray  # (_HIDDEN,)
    output: np.ndarray  # (_HIDDEN,)
    direct: np.ndarray  # (measures,): weights that pass the hidden layer by

    def log_chances(self, measures: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """The log probability of each row, within its group of rows from one start to the next."""
        measures = measures.astype(float)  # In single precision, the other rows affect rounding.
        units = np.maximum(measures @ self.hidden + self.bias, 0)
        return _log_softmax(units @ self.output + measures @ self.direct, starts)


def fit_network(
    measures: np.ndarray, sizes: np.ndarray, is_right: np.ndarray, prior: np.ndarray, seed: int
) -> Network:
    """Maximise the likelihood of the right row of each group, from the direct weights `prior`.

    The rows of `measures` come in groups of these `sizes`. The method is Adam with weight decay.
    """
    random = np.random.default_rng(seed)
    size = len(prior)
    shapes = [(size, _HIDDEN), (_HIDDEN,), (_HIDDEN,), (size,)]
    ends = np.cumsum([np.prod(shape) for shape in shapes])
    weights = np.zeros(ends[-1], np.float32)
    net = Network(*map(np.reshape, np.split(weights, ends[:-1]), shapes))  # Views of `weights`.
    net.hidden[:] = random.normal(0, size**-0.5, net.hidden.shape)
    if not len(sizes):
        return net._replace(direct=prior)

    mean, spread = measures.mean(0), measures.std(0) + np.float32(_LEAST_SPREAD)
    scaled, offsets = (measures - mean) / spread, measures @ prior
    velocity, variance = np.zeros_like(weights), np.zeros_like(weights)
    starts, groups = np.cumsum(sizes) - sizes, len(sizes)
    batches = [
        batch
        for _ in range(_EPOCHS)
        for batch in np.array_split(random.permutation(groups), -(-groups // _BATCH))
    ]
    for step, batch in enumerate(batches, 1):
        own_starts = np.concatenate([[0], np.cumsum(sizes[batch])])
        rows = np.repeat(starts[batch] - own_starts[:-1], sizes[batch])
        rows += np.arange(len(rows))
        gradient = _gradient(net, scaled[rows], offsets[rows], own_starts, is_right[rows])
        velocity += (1 - _MOMENTUM) * (gradient - velocity)
        variance += (1 - _MEMORY) * (gradient**2 - variance)
        rate = _RATE * (1 - (step - 1) / len(batches))
        weights -= rate * velocity / (np.sqrt(variance / (1 - _MEMORY**step)) + _EPSILON)
        weights *= 1 - rate * _DECAY
    # The scaling is folded into the weights.
    hidden = net.hidden / spread[:, None]
    return net._replace(
        hidden=hidden, bias=net.bias - mean @ hidden, direct=net.direct / spread + prior
    )


def _gradient(
    net: Network, measures: np.ndarray, offsets: np.ndarray, starts: np.ndarray, right: np.ndarray
) -> np.ndarray:
    """Of the summed negative log-likelihood, for the network's fields one after the other."""
    units = np.maximum(measures @ net.hidden + net.bias, 0)
    scores = units @ net.output + measures @ net.direct + offsets
    errors = np.exp(_log_softmax(scores, starts)) - right
    unit_errors = np.outer(errors, net.output) * (units > 0)
    gradient = Network(
        hidden=measures.T @ unit_errors,
        bias=unit_errors.sum(0),
        output=errors @ units,
        direct=errors @ measures,
    )
    return np.concatenate([part.ravel() for part in gradient])


def _log_softmax(scores: np.ndarray, starts: np.ndarray) -> np.ndarray:
    sizes = np.diff(starts)
    scores = scores - np.repeat(np.maximum.reduceat(scores, starts[:-1]), sizes)
    return scores - np.repeat(np.log(np.add.reduceat(np.exp(scores), starts[:-1])), sizes)
