"""Underlying forms for a grammar to predict from, as a table or a plain list."""

from collections.abc import Collection

import pandas as pd

from wugsmith.data.files.roles import Columns, Kind, Layout, Role
from wugsmith.data.files.table import Source
from wugsmith.errors import InputError

INPUTS = Kind(
    "a table of inputs",
    roles=[Role("input", loose=["inputs", "ur", "underlying", "underlying form", "word", "words"])],
    needs=[["input"]],
    layouts=[Layout(["input"])],
    keeps_others=True,
)


def read_inputs(
    source: Source, encoding: str = "utf-8", *, columns: Columns = None, keep: Collection[str] = ()
) -> pd.DataFrame:
    """Read a table with the column `input`, or a list with one input a line.

    Args:
        source: A file or a DataFrame.
        encoding: Of a text file without a byte-order mark.
        columns: The heading for the role `input`.
        keep: Other columns to keep if they are there, such as a grammar's covariates.

    Returns:
        `input` and those columns, indexed by line.

    Raises:
        InputError: If there is no such column, or an input is empty.
    """
    found = INPUTS.read(source, columns, encoding)
    if not len(found.rows):
        raise InputError(f"{found.table.name}: there are no inputs")
    for line in found.rows.index[found.rows["input"] == ""]:
        raise found.table.error(line, "the input is empty")
    found.note_unused([heading for heading in found.others if heading not in keep])
    return found.rows.join(found.others[[heading for heading in found.others if heading in keep]])
