"""The items of a wug test: nonce stems, perhaps with forms, and what people made of those."""

import math

import pandas as pd

from wugsmith.data.files.roles import NOT_AVAILABLE, Columns, Kind, Layout, Role
from wugsmith.data.files.table import Source, as_table
from wugsmith.data.inflection.columns import (
    ALIKE,
    FEATURE_ROLES,
    LONG,
    likeness,
    mostly_tags,
    with_own_features,
)
from wugsmith.data.inflection.forms import check_cells, without_invisible
from wugsmith.errors import InputError

RESPONSES = ("rating", "production")
_TEXT = ("lemma", "tags", "form")


def _fits(rows: pd.DataFrame) -> bool:
    """Without a header, tags must look like tags, forms like their lemmas, ratings like numbers."""
    cells = {name: rows[name].tolist() for name in rows}
    if "rating" in cells and not any(cell[:1].isdigit() for cell in cells["rating"]):
        return False
    if "form" in cells and likeness(cells["lemma"], cells["form"]) < ALIKE:
        return False
    if "tags" in cells and "form" not in cells:
        return mostly_tags(cells["tags"])
    return "tags" not in cells or likeness(cells["lemma"], cells["tags"]) < ALIKE


_ORDERS = (["lemma", "form"], ["lemma", "tags", "form"], ["lemma", "form", "tags"])
WUG_ITEMS = Kind(
    "a table of wug items",
    roles=[
        *(role for role in LONG.roles if role.name in _TEXT),
        Role("rating", ["ratings", "mean rating", "judgement", "judgment"], missing=NOT_AVAILABLE),
        Role("production", ["productions", "production probability"], missing=NOT_AVAILABLE),
        Role("type", ["form type", "past type"], loose=["condition"]),
        *FEATURE_ROLES,
    ],
    needs=[["lemma"]],
    layouts=[
        Layout(["lemma"]),
        Layout(["lemma", "tags"], _fits),
        *(Layout(order, _fits) for order in _ORDERS),
        *(Layout([*order, "rating"], _fits) for order in _ORDERS[1:]),
    ],
)


def read_wug_items(
    path: Source, encoding: str = "utf-8", columns: Columns = None, tags: str | None = None
) -> pd.DataFrame:
    """Read nonce stems, with any forms and people's responses to them.

    Args:
        path: A text file, a workbook or a DataFrame.
        encoding: Of a text file without a byte-order mark.
        columns: Which column is which, where the headings do not say: `{"rating": "Mean"}`.
        tags: Those of every row, if the table has no column of tags.

    Returns:
        A row for each of the table's, with `lemma` and `tags`, and those of `form`, `rating`,
        `production`, `type` and features of the lemma that it has. A missing response is NaN.

    Raises:
        InputError: The layout is not clear, a cell is invalid, or no tags are given.
    """
    table = as_table(path, encoding)
    kind = with_own_features(WUG_ITEMS, table, columns)
    found = kind.read(kind.untitled(table, columns), columns)
    rows = without_invisible(found.rows, table.name)
    if not len(rows):
        raise InputError(f"{table.name}: there are no stems")
    if "form" in rows and not any(rows.form):
        rows = rows.drop(columns="form")
    if "tags" not in rows:
        if tags is None:
            raise InputError(
                f"{table.name}: say which cell is meant, in a column of tags or --tags"
            )
        rows = rows.assign(tags=tags)
    words = [name for name in _TEXT if name in rows]
    check_cells(rows, words, table.error)
    responses = {name: found.numbers(name, empty=math.nan) for name in RESPONSES if name in rows}
    rows = rows.assign(**responses)
    return rows[list(dict.fromkeys([*words, *rows]))].reset_index(drop=True)
