"""Fitting parameters to children's rates, by binomial likelihood."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares
from scipy.special import expit, logit, rel_entr

from wugsmith.stochastic.child.parameters import PRIORS, Parameters, Prior

_LEAST_RATE = 1e-6  # Expected rates stay this far from 0 and 1, where the deviance is infinite.
_Z_95 = 1.96  # Standard errors to each side of a 95% interval.


class Tuning(NamedTuple):
    parameters: dict[str, float]
    intervals: dict[str, tuple[float, float]]  # 95%
    dispersion: float


def tune(
    accuracy: Callable[[Parameters], np.ndarray],
    rates: np.ndarray,
    lemmas: Sequence[str],
    children: int,
    priors: Mapping[str, Prior],
) -> Tuning:
    """Maximise the posterior, with the likelihood divided by the overdispersion that is left.

    A few hundred rates cannot pin down every parameter, hence the priors.
    """
    centres, maxima, own, shared = np.array(list(priors.values())).T
    covariance = np.diag(own**2) + np.outer(shared, shared)
    whiten = np.linalg.inv(np.linalg.cholesky(covariance))  # Makes the prior a standard normal.
    centre = logit(centres / maxima)

    def parameters(point: np.ndarray) -> dict[str, float]:
        return dict(zip(priors, (maxima * expit(point)).tolist(), strict=True))

    def expected(point: np.ndarray) -> np.ndarray:
        return _LEAST_RATE + (1 - 2 * _LEAST_RATE) * accuracy(parameters(point))

    def residuals(point: np.ndarray, dispersion: float) -> np.ndarray:
        """Their squares sum to the binomial deviance, plus the prior's."""
        p = expected(point)
        signed = np.sign(rates - p) * np.sqrt(children * deviances(rates, p) / dispersion)
        return np.concatenate([signed, whiten @ (point - centre)])

    binomial = least_squares(residuals, centre, args=(1.0,), ftol=1e-3)
    p = expected(binomial.x)
    misfit = (rates - p) * np.sqrt(children / (p * (1 - p)))
    # A noun's items tend to miss together, and then say less than so many separate ones.
    by_lemma = np.bincount(np.unique(lemmas, return_inverse=True)[1], misfit)
    pearson = max(np.sum(misfit**2), np.sum(by_lemma**2))
    # At worst, all the children who answer an item count as one.
    dispersion = float(np.clip(pearson / max(len(rates) - len(priors), 1), 1, children))
    best = least_squares(residuals, binomial.x, args=(dispersion,), ftol=1e-5)
    margin = _Z_95 * np.sqrt(np.diag(np.linalg.inv(best.jac.T @ best.jac)))
    low, high = (parameters(best.x + sign * margin) for sign in (-1, 1))
    intervals = {name: (low[name], high[name]) for name in priors}
    return Tuning(parameters(best.x), intervals, dispersion)


def deviances(rates: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Of each item, for one child."""
    return 2 * np.maximum(rel_entr(rates, expected) + rel_entr(1 - rates, 1 - expected), 0)


def typical(languages: Sequence[Parameters]) -> dict[str, float]:
    """The mean of several languages' parameters, on the scale of their priors.

    One fit to the pooled rates would spend its parameters on telling the languages apart.
    """

    def mean(values: list[float], prior: Prior) -> float:
        logits = logit(np.array(values) / prior.most)
        return float(prior.most * expit(logits.mean()))

    return {name: mean([each[name] for each in languages], prior) for name, prior in PRIORS.items()}
