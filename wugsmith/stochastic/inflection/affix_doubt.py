"""How likely it is that none of the affix transducer's rules makes the right form.

Rules share out all the probability among their own forms, so one that alone applies would be
certain, however little stands behind it. The *doubt* is what they leave for other forms. It is a
logistic function of a few signs, fitted so that the best form is right as often as it claims to be.
"""

import math
from collections.abc import Sequence

import numpy as np

# For the signs below, in their order: what the development sets of 2023 give on average.
USUAL_WEIGHTS = (0.3, -0.9, 1.3, -0.6, -1.2)
LEAST = 1e-4
_MOST = 0.99
_PULL = 1.0  # Towards the usual weights, as the precision of a Gaussian prior.
_STEPS = 25
_NEARLY_ALL = 0.9999


def signs(best_share: float, total: float, has_backed_off: bool) -> list[float]:
    """`total` is the weight of a cell's forms, which grows with the words behind them."""
    support = math.asinh(math.log(total))
    nines = -math.log10(1 - min(best_share, _NEARLY_ALL))  # From 0 for a share of 0, to 4.
    return [1.0, support, float(has_backed_off), best_share, nines / 2]


def doubt(own_signs: Sequence[float], weights: Sequence[float]) -> float:
    log_odds = sum(sign * weight for sign, weight in zip(own_signs, weights, strict=True))
    return min(max((1 + math.tanh(log_odds / 2)) / 2, LEAST), _MOST)


def fit_doubt(all_signs: np.ndarray, best_shares: np.ndarray, is_right: np.ndarray) -> list[float]:
    """The weights under which the best forms of held-out cells are right or wrong as they are.

    `all_signs` has shape (cell, sign). This is Fisher scoring, with steps of at most 1.
    """
    usual = np.array(USUAL_WEIGHTS)
    weights = usual.copy()
    for _ in range(_STEPS):
        doubts = (1 + np.tanh(all_signs @ weights / 2)) / 2
        claimed = np.clip(best_shares * (1 - doubts), LEAST, 1 - LEAST)
        slopes = -(claimed * doubts)[:, None] * all_signs  # Of `claimed`, by each weight.
        scaled = slopes / (claimed * (1 - claimed))[:, None]
        gradient = scaled.T @ (is_right - claimed) - _PULL * (weights - usual)
        step = np.linalg.solve(scaled.T @ slopes + _PULL * np.eye(len(usual)), gradient)
        weights += step / max(1.0, np.abs(step).max())
    return weights.round(6).tolist()
