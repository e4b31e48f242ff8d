"""From a class of model and some tables to a fitted model of inflection or reinflection."""

from collections.abc import Callable, Sequence
from itertools import permutations
from typing import Any

import pandas as pd

from wugsmith.data.files.notes import note
from wugsmith.errors import quote
from wugsmith.stochastic import inflection

_FEWEST_SHARED = 20  # Words that two tables must have in common to say anything of each other.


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
    for table, other in permutations(tables, 2):
        _note_sources(table, other)
    return make(seed=seed).fit(pd.concat(tables, ignore_index=True), dev, transfer)


def _note_sources(table: pd.DataFrame, other: pd.DataFrame) -> None:
    """Say so if one table's lemmas are inflected forms in another table of the same cells."""
    alike = other[other.tags.isin(set(table.tags))]
    words, lemmas = set(table.lemma), set(other.lemma)
    inflected = words.intersection(alike.form) - lemmas
    if len(inflected) >= max(_FEWEST_SHARED, 2 * len(words & lemmas)):
        note(
            f"{len(inflected):,} lemmas of one file, such as {quote(min(inflected))}, are "
            "inflected forms in another; if the first is for reinflection, give it with --sources"
        )
