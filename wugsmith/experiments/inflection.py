"""From a model's name and some tables to a fitted model of inflection or reinflection."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd

from wugsmith.experiments.registry import inflector
from wugsmith.stochastic import inflection


def fit_inflection(
    tables: Sequence[pd.DataFrame],
    model: str = "edit",
    dev: pd.DataFrame | None = None,
    transfer: pd.DataFrame | None = None,
    seed: int = 0,
    **options: Any,
) -> Any:
    """A `Reinflector` if any table has a column `source`, and else the model itself."""
    make = partial(inflector(model), **options)
    if any("source" in table for table in tables):
        return inflection.Reinflector(make, seed).fit(tables, dev, transfer)
    return make(seed=seed).fit(pd.concat(tables, ignore_index=True), dev, transfer)
