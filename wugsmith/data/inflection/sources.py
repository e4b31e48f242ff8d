"""Telling a table of lemmas from one of inflected sources, when both have three columns."""

from collections.abc import Sequence

import pandas as pd

from wugsmith.data.inflection.forms import comparable

_FEWEST_ROWS = 50


def mark_sources(tables: Sequence[pd.DataFrame]) -> list[pd.DataFrame]:
    """Rename `lemma` to `source` in each table whose first words are plainly inflected.

    Such words begin and end as the table's own forms do, and unlike another table's lemmas.
    A table on its own is left as it is: the model that it gives is the same either way.
    """
    large = [table for table in tables if "lemma" in table and len(table) >= _FEWEST_ROWS]

    def is_inflected(table: pd.DataFrame) -> bool:
        own = _distance(table.lemma, table.form)
        return any(
            2 * max(own, _distance(table.form, other.form)) < _distance(table.lemma, other.lemma)
            for other in large
            if other is not table
        )

    inflected = {id(table) for table in large if len(large) > 1 and is_inflected(table)}
    return [t.rename(columns={"lemma": "source"}) if id(t) in inflected else t for t in tables]


def _distance(words: pd.Series, others: pd.Series) -> float:
    """The total variation between two lists' first letters, plus that between their last."""
    both = [pd.Series(comparable(column)) for column in (words, others)]
    shares = [
        [column.str[edge].value_counts(normalize=True) for column in both] for edge in (0, -1)
    ]
    return sum(mine.sub(theirs, fill_value=0).abs().sum() / 2 for mine, theirs in shares)
