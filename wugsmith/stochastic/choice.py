"""Weights for choosing among candidates: a conditional logit model with a Gaussian prior."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

_ABSENT = -1e9  # The score of the places that pad a short list.
_LOWEST_LOG = -40  # Smaller probabilities would make float32 arithmetic slow, and change nothing.
_MOST_STEPS = 20  # Of Newton's method.
_GRADIENT_PER_LIST = 1e-3  # The fit ends when the gradient is smaller than this.


def fit_choice(
    features: Sequence[np.ndarray], wanted: Sequence[np.ndarray], prior: np.ndarray, penalty: float
) -> np.ndarray:
    """The weights under which each list's softmax comes closest to the distribution `wanted`.

    `features[i]` has shape (candidates, weights). `penalty` is on squared distance from `prior`.
    """
    if not features:
        return prior
    shape = len(features), max(map(len, features))  # (list, candidate)
    values = np.zeros((*shape, len(prior)), np.float32)
    padding = np.full(shape, _ABSENT)
    target = np.zeros(shape)
    for row, (own, shares) in enumerate(zip(features, wanted, strict=True)):
        # Only differences matter, and small numbers keep their precision.
        values[row, : len(own)] = own - own[0]
        padding[row, : len(own)] = 0
        target[row, : len(own)] = shares
    all_candidates = values.reshape(-1, len(prior))

    def log_probabilities(weights: np.ndarray) -> np.ndarray:
        scores = (all_candidates @ weights.astype(np.float32)).reshape(shape)
        return log_softmax(scores + padding, axis=1)

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_probabilities(weights)
        from_prior = weights - prior
        loss = penalty * from_prior @ from_prior - (logs * target).sum()
        errors = (np.exp(logs) - target).astype(np.float32).ravel()
        return loss, errors @ all_candidates + 2 * penalty * from_prior

    def hessian(weights: np.ndarray) -> np.ndarray:
        """The covariance of the features within each list, summed; and the prior's part."""
        logs = np.maximum(log_probabilities(weights), _LOWEST_LOG)
        probabilities = np.exp(logs).astype(np.float32)
        means = (probabilities[:, None] @ values)[:, 0]
        scaled = all_candidates * np.sqrt(probabilities).reshape(-1, 1)
        covariance = scaled.T @ scaled - means.T @ means
        return covariance + 2 * penalty * np.eye(len(prior))

    options = {"maxiter": _MOST_STEPS, "gtol": _GRADIENT_PER_LIST * len(features)}
    return minimize(
        loss_and_gradient, prior, jac=True, hess=hessian, method="trust-exact", options=options
    ).x
