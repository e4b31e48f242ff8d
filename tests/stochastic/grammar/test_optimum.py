"""Convex fits end at their optimum, at every scale, and say rightly how sure they are."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import wugsmith as ws
from wugsmith.stochastic.grammar import fit_tableaux


def random_tableaux(seed):
    """Simulated, with redundant constraints, and with counts and violations of any size."""
    rng = np.random.default_rng(seed)
    inputs, candidates, k = rng.integers([1, 2, 1], [12, 6, 9])
    violations = rng.poisson(0.6, (inputs, candidates, k)).astype(float)
    redundant = violations @ rng.integers(0, 2, (k, rng.integers(0, 4)))
    violations = np.concatenate([violations, redundant], axis=2)
    chances = softmax(-violations @ rng.exponential(1, violations.shape[2]), axis=1)
    counts = rng.multinomial(10 ** rng.integers(0, 8), chances) * rng.choice([1, 1, 1e-3])
    violations *= 10.0 ** (rng.integers(-2, 3, violations.shape[2]) * (rng.random() < 0.3))
    options = {"negative": bool(rng.random() < 0.3)}
    if rng.random() < 0.7:
        options |= {"sigma": rng.choice([0.1, 10, 10, 1000]), "mu": rng.choice([0, 0, 3, 300])}
    return violations, counts, options


def as_frame(violations, counts):
    inputs, forms = np.indices(counts.shape).reshape(2, -1).astype(str)
    table = pd.DataFrame({"input": inputs, "output": forms, "frequency": counts.ravel()})
    return table.join(pd.DataFrame(violations.reshape(len(table), -1)).add_prefix("C"))


def gap(weights, violations, counts, options):
    """The most that moving any one weight could gain, by the slope and the curvature there."""
    chances = softmax(-violations @ weights, axis=1)
    centred = violations - (chances[..., None] * violations).sum(axis=1, keepdims=True)
    precision = options.get("sigma", np.inf) ** -2.0
    slope = np.einsum("tc,tck->k", counts, centred) + precision * (weights - options.get("mu", 0))
    bend = np.einsum("t,tc,tck->k", counts.sum(axis=1), chances, centred**2) + precision
    step = -slope / (bend + 1e-12 * counts.sum() * violations.max() ** 2 + 1e-300)
    step = step if options["negative"] else np.maximum(step, -weights)
    return (-step * slope).max()


def test_every_convex_fit_ends_at_its_optimum():
    for seed in range(2000):
        violations, counts, options = random_tableaux(seed)
        with warnings.catch_warnings(action="ignore", category=ws.grammar.FitWarning):
            fit = fit_tableaux(as_frame(violations, counts), **options)
        assert fit.converged, seed
        limit = 1e-7 + 1e-11 * counts.sum()
        assert gap(fit.params.to_numpy(), violations, counts, options) < limit, seed


def test_tableaux_that_stall_other_optimisers():
    fit = fit_tableaux(Path(__file__).with_name("stall.csv"), sigma=10)
    assert fit.converged and fit.llf == pytest.approx(-696.0848, abs=1e-4)
    assert fit.params.tolist() == pytest.approx(
        [0, 0, 1.163, 2.666, 0, 0.943, 1.471, 1.8], abs=1e-3
    )


@pytest.mark.parametrize("n", [1e3, 1e5, 1e8])
def test_a_prior_bounds_the_errors_of_redundant_weights(n):
    table = as_frame(np.array([[[0.0, 0], [1, 1]]]), n * np.array([[0.8, 0.2]]))
    assert fit_tableaux(table, sigma=10).bse.tolist() == pytest.approx([50**0.5] * 2, rel=1e-3)


def test_one_exception_among_very_many_has_a_finite_error():
    fit = fit_tableaux(as_frame(np.array([[[0.0], [1]]]), np.array([[1e8, 1]])))
    assert (fit.params["C0"], fit.bse["C0"]) == pytest.approx((np.log(1e8), 1), rel=1e-4)


def test_weights_have_no_ceiling():
    table = as_frame(np.array([[[0.0], [0.001]]]), np.array([[90.0, 10]]))
    fit = fit_tableaux(table)
    assert (fit.params["C0"], fit.bse["C0"]) == pytest.approx((1000 * np.log(9), 1000 / 3))
    assert fit_tableaux(table, mu=500, sigma=1).params["C0"] == pytest.approx(500, abs=0.1)
