"""What speakers said: rows of input, form and count, from Python or from a file."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, TypeAlias

import pandas as pd

from wugsmith.data.files.table import StrPath, read_table
from wugsmith.errors import InputError, quote

Observations: TypeAlias = pd.DataFrame | Iterable[Sequence[Any]] | Iterable[str]

_COLUMNS = ["input", "form", "count"]
_HEADINGS = {name: name for name in _COLUMNS} | {"output": "form", "counts": "count"}
_LIKE_COUNTS = ("frequency", "freq", "n", "tokens")


def read_observations(path: StrPath, encoding: str = "utf-8") -> pd.DataFrame:
    """A table headed `input`, `form` and perhaps `count`. Other columns come as text."""
    table = read_table(path, encoding)
    rows = named(table.frame())
    if not {"input", "form"} <= set(rows):
        raise InputError(f"{path}: expected one row of headings, with input and form")
    if "count" in rows:
        rows["count"] = [table.number(cell, line) for line, cell in rows["count"].items()]
    return rows


def named(observations: Observations) -> pd.DataFrame:
    """A table from a table, from rows of (input, form, count), or from inputs alone."""
    if not isinstance(observations, pd.DataFrame):
        if not isinstance(observations, Iterable):
            raise InputError("expected a DataFrame or tuples; read a file with read_observations")
        listed = [observations] if isinstance(observations, str) else observations
        table = pd.DataFrame([(row,) if isinstance(row, str) else row for row in listed])
        return table.rename(columns=dict(enumerate(_COLUMNS)))
    for heading in list(observations):
        name = _HEADINGS.get(str(heading).casefold())
        if name and name not in observations:
            observations = observations.rename(columns={heading: name})
    return observations


def check_counts_named(table: pd.DataFrame, used: Collection[str]) -> None:
    """Refuse counts under another heading, as each of their rows would count once.

    A word's own frequency is the same for all of its forms, and so passes; but where each word
    has one form, the two cannot be told apart.
    """
    for column in () if "count" in table else table:
        if str(column).casefold() in _LIKE_COUNTS and column not in used:
            rest = table.drop(columns=column).astype(str)
            items = rest.drop(columns="form")
            with_value = items.assign(**{column: table[column].to_numpy()})
            differs = len(with_value.drop_duplicates()) > len(items.drop_duplicates())
            is_untold = list(items) == ["input"] and items.input.is_unique
            if not rest.duplicated().any() and (differs or is_untold):
                raise InputError(
                    f"the column {quote(column)} may hold counts; "
                    "name it 'count' if it counts responses, and else leave it out"
                )
