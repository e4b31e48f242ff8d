"""Several fitted grammars as one population, in which each speaker has one of them."""

import html
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from wugsmith.stochastic.grammar import Fit


class Average:
    """The fits have equal shares. The mean of their `llf` is a lower bound on the mixture's."""

    def __init__(self, fits: Mapping[str, Fit]) -> None:
        self.fits, each = dict(fits), list(fits.values())
        self.nobs, self.converged = each[0].nobs, all(fit.converged for fit in each)
        self.llf = float(np.mean([fit.llf for fit in each]))
        self.df_model = k = sum(fit.df_model for fit in each)
        self.aic, self.bic = 2 * k - 2 * self.llf, k * np.log(self.nobs) - 2 * self.llf

    @property
    def params(self) -> pd.Series:
        """The weights of each grammar, after its name."""
        return _stacked({name: fit.params for name, fit in self.fits.items()})

    def summary(self) -> pd.DataFrame:
        """The summary of each grammar, after its name."""
        return _stacked({name: fit.summary() for name, fit in self.fits.items()})

    def log_probabilities(self, items: pd.DataFrame, temperature: float = 1.0) -> np.ndarray:
        """As a `Fit` gives them, for the mixture."""
        each = [fit.log_probabilities(items, temperature=temperature) for fit in self.fits.values()]
        return logsumexp(each, axis=0, b=1 / len(each))

    def joint_log_likelihood(self, items: pd.DataFrame, by: str) -> pd.Series:
        """As a `Fit` gives it. All of a speaker's responses come from one grammar."""
        each = pd.DataFrame([fit.joint_log_likelihood(items, by) for fit in self.fits.values()])
        return pd.Series(logsumexp(each.to_numpy(), axis=0, b=1 / len(each)), each.columns)

    def __repr__(self) -> str:
        return "\n\n".join(f"{name}\n{fit!r}" for name, fit in self.fits.items())

    def _repr_html_(self) -> str:
        fits = self.fits.items()
        return "".join(f"<h4>{html.escape(name)}</h4>{fit._repr_html_()}" for name, fit in fits)


def _stacked(tables: Mapping[str, Any]) -> Any:
    return pd.concat(table.add_prefix(f"{name}: ", axis=0) for name, table in tables.items())
