"""Weights for choosing among candidates: a conditional logit model with a Gaussian prior."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax


def fit_choice(
    features: Sequence[np.ndarray], wanted: Sequence[np.ndarray], prior: np.ndarray, penalty: float
) -> np.ndarray:
    """The weights under which each list's softmax comes closest to the distribution `wanted`.

    `features[i]` has shape (candidates, weights). `penalty` is on squared distance from `prior`.
    """
    if not features:
        return prior
    shape = len(features), max(map(len, features))
    values = np.zeros((*shape, len(prior)), np.float32)
    absent, target = np.full(shape, -1e9), np.zeros(shape)
    for row, (own, share) in enumerate(zip(features, wanted, strict=True)):
        # Only differences matter, and small numbers keep their precision.
        values[row, : len(own)] = own - own[0]
        absent[row, : len(own)], target[row, : len(own)] = 0, share
    flat = values.reshape(-1, len(prior))

    def log_chances(weights: np.ndarray) -> np.ndarray:
        return log_softmax((flat @ weights.astype(np.float32)).reshape(shape) + absent, 1)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs, away = log_chances(weights), weights - prior
        errors = (np.exp(logs) - target).astype(np.float32).ravel()
        return penalty * away @ away - (logs * target).sum(), errors @ flat + 2 * penalty * away

    def curvature(weights: np.ndarray) -> np.ndarray:
        chances = np.exp(np.maximum(log_chances(weights), -40)).astype(np.float32)
        means = (chances[:, None] @ values)[:, 0]
        scaled = flat * np.sqrt(chances).reshape(-1, 1)
        return scaled.T @ scaled - means.T @ means + 2 * penalty * np.eye(len(prior))

    options = {"maxiter": 20, "gtol": 1e-3 * len(features)}
    return minimize(loss, prior, jac=True, hess=curvature, method="trust-exact", options=options).x
