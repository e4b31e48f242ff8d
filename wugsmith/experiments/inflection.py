"""From a class of model and some tables to a fitted model of inflection or reinflection."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from wugsmith.stochastic import inflection


def fit_inflection(
    tables: Sequence[pd.DataFrame],
    make: Callable[..., Any],
    dev: pd.DataFrame | None = None,
    transfer: pd.DataFrame | None = None,
    seed: int = 0,
) -> Any:
    """A `Reinflector` if any table has a column `source`, and else the model itself."""
    if any("source" in table for table in tables):
        return inflection.Reinflector(make, seed).fit(tables, dev, transfer)
    return make(seed=seed).fit(pd.concat(tables, ignore_index=True), dev, transfer)
