"""Results across languages. Related languages are not independent, so families are resampled."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from wugsmith.data.inflection.forms import Rows
from wugsmith.data.typology.directory import directory, known_glottocode
from wugsmith.errors import InputError
from wugsmith.eval import resampling
from wugsmith.eval.comparison import evaluate

Families = Mapping[str, str]


def families_of(languages: Iterable[str]) -> dict[str, str]:
    """From Glottolog. A name that it lacks is a family of its own, with a warning."""
    codes = {name: known_glottocode(name) for name in languages}
    if strange := [name for name, code in codes.items() if not code]:
        warnings.warn(
            f"not in Glottolog, so counted as isolates: {', '.join(strange)}", stacklevel=3
        )
    return {name: directory().family[code] if code else name for name, code in codes.items()}


def language_means(
    results: pd.DataFrame, value: str = "value", by: str | Sequence[str] = "model"
) -> pd.DataFrame:
    """Average each system's scores over seeds.

    Args:
        results: A row for each score, with its `language`, as from `sweep`.
        value: The column of scores.
        by: The column, or columns, that name a system.

    Returns:
        A row for each language, and a column for each system.

    Raises:
        InputError: A column is missing, or the rows mix tasks or metrics.
    """
    systems = [by] if isinstance(by, str) else list(by)
    if lacking := [column for column in ("language", value, *systems) if column not in results]:
        raise InputError(f"the results have no column named {lacking[0]!r}")
    for column in ("task", "metric"):
        if column in results and column not in systems and results[column].nunique() > 1:
            raise InputError(
                f"the results mix several values of {column!r}; select the rows of one"
            )
    return results.pivot_table(value, "language", systems, sort=False)


def overall_means(
    results: pd.DataFrame,
    value: str = "value",
    by: str | Sequence[str] = "model",
    families: Families | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Average each system's scores over languages.

    Args:
        results: A row for each score, with its `language`, as from `sweep`.
        value: The column of scores.
        by: The column, or columns, that name a system.
        families: The family of each language. By default, Glottolog's.
        seed: The same seed gives the same result.

    Returns:
        For each system, the `mean` over languages, and `balanced`, which counts each family once.
        Both have 95% intervals, unless there is only one family.

    Raises:
        InputError: A column is missing, or the rows mix tasks or metrics.
    """
    table = language_means(results, value, by)
    families = families_of(table.index) if families is None else families
    rows = []
    for _, column in table.items():
        values = column.dropna()
        groups = np.array([families.get(language, language) for language in values.index])
        means = values.groupby(groups).mean()
        row: list[float] = [len(values), len(means)]
        for own, of in ((values, groups), (means, means.index)):
            around = resampling.interval(own, of, seed=seed)
            row += [
                around.estimate,
                *([around.low, around.high] if len(means) > 1 else [np.nan] * 2),
            ]
        rows.append(row)
    names = ["languages", "families", "mean", "low", "high", "balanced"]
    return pd.DataFrame(rows, table.columns, [*names, "balanced_low", "balanced_high"])


def domain_matrix(
    fit: Callable[[Any], Any],
    domains: Mapping[str, tuple[Any, Any]],
    score: Callable[[Any, Any], float] | None = None,
) -> pd.DataFrame:
    """Train on each domain, and test on every one.

    Args:
        fit: A function from a training table to a fitted model.
        domains: A training table and a test table, under each domain's name.
        score: A function of a model and a test table. By default, accuracy.

    Returns:
        A row for each domain trained on, and a column for each domain tested on.
    """
    score = score or _accuracy
    models = (fit(train) for train, _ in domains.values())
    rows = [[score(model, test) for _, test in domains.values()] for model in models]
    names = (pd.Index(list(domains), name=name) for name in ("trained_on", "tested_on"))
    return pd.DataFrame(rows, *names)


def _accuracy(model: Any, test: Rows) -> float:
    return evaluate(model, test, k=1).accuracy
