"""What is assumed of the parameters before the data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from wugsmith.errors import InputError
from wugsmith.stochastic.grammar.fitting.effects import Effects, check_names

# A weak prior on the scales of random effects, which few speakers would leave at the mercy of one.
_SCALE_SIGMA = 2.5

PerWeight: TypeAlias = float | Mapping[str, float] | pd.Series


@dataclass(frozen=True)
class Prior:
    """Independent normal priors on the parameters. A precision of 0 is no prior.

    The density of a random effect's deviation is also proportional to it. That keeps it from 0,
    where the likelihood is always level and a descent would stall.
    """

    mean: np.ndarray
    precision: np.ndarray
    deviations: np.ndarray  # Their places among the parameters.

    @classmethod
    def of(cls, effects: Effects, mu: PerWeight, sigma: PerWeight | None) -> "Prior":
        """One `mu` holds for all weights; one `sigma` for the slopes of covariates too."""
        mean, sd = np.zeros(effects.size), np.full(effects.size, np.inf)
        for values, given, names in [(mean, mu, effects.names), (sd, sigma, effects.fixed)]:
            if isinstance(given, Mapping | pd.Series):
                check_names(given.keys(), effects.fixed)
                for name, value in given.items():
                    values[effects.fixed.index(name)] = value
            elif given is not None:
                values[: len(names)] = given
        if not np.isfinite(mean).all() or not (sd > 0).all():
            raise InputError("a prior needs a finite mu, and a sigma above 0")
        if (mean[np.isinf(sd)] != 0).any():
            raise InputError("mu has no effect without sigma; give both")
        for place in effects.scale_slices.values():
            sd[place] = _SCALE_SIGMA
        return cls(mean, sd**-2.0, effects.deviations)

    def penalty(self, x: np.ndarray) -> tuple[float, np.ndarray]:
        """Minus its log density, up to a constant, and the gradient. `x` may go on past it."""
        offset, gradient = x[: len(self.mean)] - self.mean, np.zeros_like(x)
        gradient[: len(offset)] = self.precision * offset
        gradient[self.deviations] -= 1 / x[self.deviations]
        return self.precision @ offset**2 / 2 - np.log(x[self.deviations]).sum(), gradient

    def curvature(self, x: np.ndarray) -> np.ndarray:
        """The diagonal of the penalty's Hessian, which is all of it."""
        diagonal = np.zeros_like(x)
        diagonal[: len(self.mean)] = self.precision
        diagonal[self.deviations] += x[self.deviations] ** -2.0
        return diagonal
