"""A fit's posterior predictive distribution."""

import numpy as np

from wugsmith.stochastic.grammar.fit import Fit
from wugsmith.stochastic.grammar.fitting.estimation import Estimate
from wugsmith.stochastic.grammar.fitting.objective import Doubt
from wugsmith.stochastic.grammar.prediction import Predictor


class Predictive(Fit):
    """A fit whose probabilities allow for its own uncertainty. Its draws do not.

    They are averaged over a normal approximation to the posterior of the weights. The effects of
    a new speaker or item follow Student's t, with one degree of freedom less than were seen.
    """

    @classmethod
    def of(cls, fit: Fit) -> "Predictive":
        """From a fit with a prior on every weight, which keeps their variances finite."""
        estimate = Estimate(fit._theta, fit._groups, fit.statistics, fit._covariance)
        return cls(fit.chain, fit.effects, estimate)._with_doubt()

    def _with_doubt(self) -> "Predictive":
        size = len(self.chain.names)
        # A weight that only its bound holds in place has no variance, and stays where it is.
        covariance = np.nan_to_num(self._covariance()[:size, :size], posinf=0)
        variances, axes = np.linalg.eigh(covariance)
        spread = (axes * np.sqrt(variances.clip(0))) @ axes.T
        degrees = {column: max(len(of.levels) - 1, 1) for column, of in self._groups.items()}
        doubt = Doubt(spread, degrees)
        self._predictor = Predictor(self.chain, self.effects, self._theta, self._groups, doubt)
        return self
