"""The likelihood-ratio test, for nested grammars."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd

from wugsmith.errors import InputError

# Log-likelihoods within this many nats of their maximum change a p-value by little.
_NEGLIGIBLE = 0.1


class Fitted(Protocol):
    """What the test asks of a fit."""

    llf: float
    nobs: float
    df_model: int
    shrinkage: float | None

    def is_nested_in(self, other: Any, /) -> bool: ...


@dataclass(frozen=True)
class LikelihoodRatio:
    """The test's `statistic`, its degrees of freedom `df`, and the `p_value`."""

    statistic: float
    df: int
    p_value: float


def likelihood_ratio_test(first: Fitted, second: Fitted) -> LikelihoodRatio:
    """Test a grammar against one with more weights. It is conservative for weights bounded at 0.

    Args:
        first: A fit.
        second: A fit to the same data, whose weights include the first's or are among them.

    Returns:
        The statistic, its degrees of freedom and the p-value.

    Raises:
        InputError: If the grammars are not nested, or if a fit is not at the maximum of its
            likelihood: because of its prior, or because the larger one fits worse.
    """
    from scipy.special import chdtrc

    smaller, larger = sorted([first, second], key=lambda fit: fit.df_model)
    check_same_data({"the first": first, "the second": second})
    if type(smaller) is not type(larger) or not smaller.is_nested_in(larger):
        raise InputError(
            "the likelihood-ratio test needs nested grammars: one architecture and GEN, and one's "
            "weights among the other's; compare these by BIC or held-out likelihood"
        )
    for name, fit in {"smaller": smaller, "larger": larger}.items():
        if fit.shrinkage is None or fit.shrinkage > _NEGLIGIBLE:
            raise InputError(
                f"the likelihood-ratio test needs maximum likelihoods, but the {name} fit's prior "
                "holds it away from that; fit both without `sigma`, or compare held-out likelihoods"
            )
    if larger.llf < smaller.llf - _NEGLIGIBLE:
        raise InputError(
            f"the larger grammar fits worse ({larger.llf:.2f} against {smaller.llf:.2f}), so it is "
            "not at its optimum or does not contain the smaller; check that constraints of one "
            "name are the same, and try more `restarts`"
        )
    statistic, df = max(2 * (larger.llf - smaller.llf), 0), larger.df_model - smaller.df_model
    return LikelihoodRatio(statistic, df, float(chdtrc(df, statistic)))


def check_same_data(fits: Mapping[str, Fitted]) -> None:
    """Refuse fits to different numbers of observations."""
    sizes = pd.Series({name: fit.nobs for name, fit in fits.items()}).dropna()
    if len(sizes) and not np.isclose(sizes.min(), sizes.max()):
        raise InputError(
            f"likelihoods compare only on the same data, but {sizes.idxmin()} has "
            f"{sizes.min():g} observations and {sizes.idxmax()} has {sizes.max():g}"
        )
