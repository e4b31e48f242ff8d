"""What speakers said: rows of input, form and count, from Python or from a file."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from wugsmith.data.files.notes import note
from wugsmith.data.files.roles import (
    NOT_AVAILABLE,
    Columns,
    Kind,
    Layout,
    Match,
    Role,
    ask,
    heading_key,
    unheaded,
)
from wugsmith.data.files.table import Source
from wugsmith.errors import InputError, quote

Observations: TypeAlias = pd.DataFrame | Iterable[Sequence[Any]] | Iterable[str]

OBSERVATIONS = Kind(
    "a table of observations",
    roles=[
        Role("input", loose=["ur", "underlying", "underlying form"]),
        Role("form", loose=["output", "sr", "surface", "surface form"], missing=NOT_AVAILABLE),
        Role("count", loose=["counts"]),
    ],
    needs=[["input", "form"]],
    layouts=[Layout(["input", "form", "count"], lambda rows: rows["count"].str.isdecimal().all())],
    keeps_others=True,
)
NOTHING = "∅"  # In a file, the form of a word that is deleted whole.

_COLUMNS = ["input", "form", "count"]
# The headings of a word's own frequency are also those of counts. Only the fit knows which it is,
# by whether the column is a covariate.
_LIKE_COUNTS = re.compile(r"(token|corpus|raw)?(frequency|freq)|n|tokens")
_COUNTS = re.compile(
    r"(n|no|num|number|#)?(of)?(responses|observations|occurrences|answers|times|votes)|"
    r"(response|token|raw|total|observed)counts?|observed|total|tally"
)
_NO_COUNTS = re.compile(
    r".*(id|speaker|subject|participant|trial|item|order|block|session|age|year|rt|time|ms)|"
    r"chance|rank|index|line|row|no|nr|number|unnamed:0|1"
)
_TOTAL = re.compile(r"(?i:(grand |sub-?)?totals?):?|S[uU][mM]:?")  # `sum` may be a word.


def read_observations(
    path: Source, encoding: str = "utf-8", *, columns: Columns = None
) -> pd.DataFrame:
    """Read a table with the columns `input`, `form` and perhaps `count`.

    A row without a form is a missing response: it is set aside, and counted in a note and in
    `attrs["set_aside"]`. The deletion of a whole word is written `∅`.

    Args:
        path: A file or a DataFrame.
        encoding: Of a text file without a byte-order mark.
        columns: Headings for the roles `input`, `form` and `count`. With `{"count": ""}`, each row
            is one response, whatever the other columns are called.

    Returns:
        The rows, indexed by line. Other columns, such as the speaker, come as text.

    Raises:
        InputError: If an input or a count is missing, a row is a total, or a column under another
            heading may hold the counts.
    """
    found = OBSERVATIONS.read(path, columns, encoding)
    others = found.others.drop(columns=unheaded(0), errors="ignore")
    rows = pd.concat([found.rows, others.drop(columns=_COLUMNS, errors="ignore")], axis=1)
    for line in rows.index[rows["input"] == ""]:
        raise found.table.error(line, "the input is empty; if this row is a total, remove it")
    is_missing = rows["form"] == ""
    if is_missing.all():
        raise InputError(f"{found.table.name}: no row has a form")
    if "count" in rows:
        is_void = is_missing & rows["count"].isin(["", *NOT_AVAILABLE])
        rows["count"] = found.table.counts(rows["count"].mask(is_void, "0"))
        _check_no_total(found, rows)
    elif "count" in (columns or {}):
        rows["count"] = 1.0
    else:
        for heading in others:
            if _COUNTS.fullmatch(heading_key(heading)) and _are_amounts(others[heading]):
                raise ask(found.table.name, heading, "count")
    set_aside = rows["count"][is_missing].sum() if "count" in rows else is_missing.sum()
    if is_missing.any():
        note(
            f"{found.table.name}: responses with no form, set aside: {set_aside:,.15g}, first on "
            f"line {is_missing.idxmax()}; write {NOTHING} for the deletion of a whole word"
        )
    rows = rows[~is_missing].replace({"form": {NOTHING: ""}})
    rows.attrs["set_aside"] = float(set_aside)
    return rows


def _check_no_total(found: Match, rows: pd.DataFrame) -> None:
    """A row that is labelled as a total, and whose count is the sum of others."""
    counts = rows["count"]
    sums = {"input": counts.sum(), "form": counts.groupby(rows["input"]).transform("sum")}
    for column, total in sums.items():
        labels = [cell for cell in rows[column].unique() if _TOTAL.fullmatch(cell)]
        is_total = rows[column].isin(labels) & np.isclose(2 * counts, total)
        for line in rows.index[is_total]:
            raise found.table.error(line, "this row is a total; remove it")


def named(observations: Observations) -> pd.DataFrame:
    """A table from a table, from rows of (input, form, count), or from inputs alone."""
    if not isinstance(observations, pd.DataFrame):
        if not isinstance(observations, Iterable):
            raise InputError("expected a DataFrame or tuples; read a file with read_observations")
        listed = [observations] if isinstance(observations, str) else observations
        table = pd.DataFrame([(row,) if isinstance(row, str) else row for row in listed])
        return table.rename(columns=dict(enumerate(_COLUMNS)))
    for heading in sorted(observations, key=lambda heading: heading_key(heading) not in _COLUMNS):
        name = OBSERVATIONS.role_of(heading)
        if name and name not in observations:
            observations = observations.rename(columns={heading: name})
    return observations


def check_counts_named(table: pd.DataFrame, used: Collection[str]) -> None:
    """Refuse counts under another heading, as each of their rows would count once.

    Counts differ between the forms of one item, and no form is listed twice. A word's own
    frequency is the same for all of its forms, and so passes; but where each word has one form,
    the two cannot be told apart, and the heading decides.
    """
    for column in () if "count" in table else table:
        key = heading_key(column)
        is_like_counts = bool(_LIKE_COUNTS.fullmatch(key) or _COUNTS.fullmatch(key))
        if column in used or column in _COLUMNS:
            continue
        if not is_like_counts and (_NO_COUNTS.fullmatch(key) or not _are_amounts(table[column])):
            continue
        rest = table.drop(columns=column).astype(str)
        items = rest.drop(columns="form")
        with_value = items.assign(**{str(column): table[column].to_numpy()})
        differs = len(with_value.drop_duplicates()) > len(items.drop_duplicates())
        is_untold = is_like_counts and list(items) == ["input"] and items.input.is_unique
        if not rest.duplicated().any() and (differs or is_untold):
            raise InputError(
                f"the column {quote(column)} may hold counts; "
                "name it 'count' if it counts responses, and else leave it out"
            )


def _are_amounts(cells: pd.Series) -> bool:
    texts = pd.Series(cells.astype(str).unique()).dropna().str.replace(",", ".").str.rstrip("% ")
    texts = texts[~texts.isin(["", "nan", *NOT_AVAILABLE])]
    return len(texts) > 0 and bool((pd.to_numeric(texts, errors="coerce") >= 0).all())
