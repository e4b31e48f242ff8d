"""Where only differences between weights matter, one weight in each stratum is the reference."""

from dataclasses import dataclass

import numpy as np

from wugsmith.stochastic.grammar.engine.chain import Chain
from wugsmith.stochastic.grammar.fitting.priors import Prior

# Where Praat and OTSoft start their ranking values.
LEVEL = 100.0


@dataclass(frozen=True)
class Anchors:
    """The places of each stratum's weights, under the place of its reference."""

    strata: dict[int, list[int]]

    @classmethod
    def of(cls, chain: Chain, curvature: np.ndarray) -> "Anchors":
        """A reference is the weight that the data say most about. Most rules need none."""
        strata = chain.columns if chain.rule.is_relative else []
        # Rounded, so that the first of equals is taken on every machine.
        known = np.log(curvature.diagonal()).round(3)
        return cls({own[known[own].argmax()]: own for own in strata if own})

    def held(self, precision: np.ndarray) -> np.ndarray:
        """A prior's precision, with some for each reference whose stratum has none."""
        precision = precision.copy()
        for anchor, own in self.strata.items():
            precision[anchor] += not precision[own].any()
        return precision

    def levelled(self, theta: np.ndarray, prior: Prior) -> np.ndarray:
        """With each reference at LEVEL, unless the means of a prior have set another."""
        theta = theta.copy()
        for anchor, own in self.strata.items():
            if not prior.mean[own].any():
                theta[own] = theta[own] - theta[anchor] + LEVEL
        return theta

    def of_differences(self, covariance: np.ndarray) -> np.ndarray:
        """The covariance of the weights less their references."""
        if not self.strata:
            return covariance
        less = np.eye(len(covariance))
        for anchor, own in self.strata.items():
            less[own, anchor] -= 1
        is_known = np.isfinite(covariance)
        return np.where(is_known, less @ np.where(is_known, covariance, 0) @ less.T, covariance)
