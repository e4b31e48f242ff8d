"""Tables of inflected forms in memory: what makes one valid, and what identifies a cell."""

import math
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeAlias
from unicodedata import name, normalize

import pandas as pd

from wugsmith import limits
from wugsmith.data.files.notes import counted, note
from wugsmith.data.inflection.spelling import RESERVED
from wugsmith.data.inflection.tags import parse_tags
from wugsmith.errors import InputError, in_row, quote

# In reinflection, `source` takes the place of `lemma`, with `source_tags` if they are known.
INPUTS = ("source_tags", "source", "lemma", "tags")

# These come with text that is pasted from the web. Joiners are not here: Persian spells with them.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")

Rows: TypeAlias = pd.DataFrame | Iterable[Sequence[str]]


def as_table(rows: Rows, columns: Sequence[str]) -> pd.DataFrame:
    """A checked table from a DataFrame with these columns, or from tuples in their order."""
    if isinstance(rows, str) or not isinstance(rows, Iterable):
        raise InputError("expected a DataFrame or tuples; read a file with data.read_unimorph")
    if not isinstance(rows, pd.DataFrame):
        tuples = list(rows)
        if any(isinstance(row, str) or len(row) != len(columns) for row in tuples):
            raise InputError(f"each row must hold {', '.join(columns)}")
        rows = pd.DataFrame(tuples, columns=list(columns))
    if "lemma" in columns and lemma_column(rows) == "source":
        raise InputError(
            "these rows start from inflected forms, and lemmas are needed here; "
            "to reinflect, put rows like them in the training data"
        )
    if missing := [column for column in columns if column not in rows]:
        raise InputError(f"the table has no column named {missing[0]!r}")
    check_cells(rows, columns, in_row)
    return rows


def check_cells(
    table: pd.DataFrame, columns: Iterable[str], error: Callable[[Hashable, object], InputError]
) -> None:
    for column in columns:
        cells = table[column].tolist()
        is_text = set(map(type, cells)) == {str}
        for cell in dict.fromkeys(cells) if is_text else cells:
            try:
                check_cell(cell, column)
            except InputError as cause:
                row = next(row for row, other in enumerate(cells) if other is cell)
                raise error(table.index[row], cause) from None


def check_cell(cell: object, column: str) -> None:
    if not isinstance(cell, str):
        raise InputError(f"expected text under {column!r}, found {cell!r}")
    check_characters(cell)
    column = column if len(column) > 1 else f"word {column.upper()}"  # Of an analogy.
    if column.endswith("tags"):
        parse_tags(cell)
    elif not cell.strip():
        raise InputError(f"the {column} is empty")
    elif len(cell) > limits.WORD_LENGTH and len(normalize("NFC", cell)) > limits.WORD_LENGTH:
        raise InputError(
            f"the {column} {quote(cell)} has {len(cell):,} characters, "
            f"past the limit of {limits.WORD_LENGTH}"
        )


def check_characters(cell: str) -> None:
    if found := RESERVED.search(cell):
        raise InputError(f"{quote(cell)} holds the character U+{ord(found[0]):04X}")


def without_invisible(rows: pd.DataFrame, source: str) -> pd.DataFrame:
    """Take out, with a note, the characters that make words differ which look the same."""
    for column in [column for column in rows if column in (*INPUTS, "form", "text")]:
        cells = rows[column].tolist()
        if found := _INVISIBLE.findall("".join(cells)):
            character = f"U+{ord(found[0]):04X} ({name(found[0]).lower()})"
            note(f"{source}: leaving out {counted(len(found), 'invisible character')}: {character}")
            rows = rows.assign(**{column: [_INVISIBLE.sub("", cell).strip() for cell in cells]})
    return rows


def comparable(cells: pd.Series) -> list[str]:
    """A column with the differences that carry no meaning taken out."""
    if str(cells.name).endswith("tags"):
        return [parse_tags(cell).key for cell in cells.tolist()]
    return [normalize("NFC", cell.strip()) for cell in cells.tolist()]


def frequencies_of(table: pd.DataFrame) -> list[float]:
    """The column `frequency`, checked. A missing one is NaN."""
    numbers = pd.to_numeric(table.frequency, errors="coerce").astype(float)
    is_wrong = table.frequency.notna() & ~numbers.between(0, math.inf, inclusive="left")
    for label, cell in table.frequency[is_wrong].items():
        raise in_row(label, f"a frequency must be a number from 0 up, not {quote(cell)}")
    return numbers.tolist()


def input_columns(table: pd.DataFrame) -> list[str]:
    return [column for column in INPUTS if column in table]


def lemma_column(table: pd.DataFrame) -> str:
    """The column that groups rows by word: the source stands in only if there is no lemma."""
    return "source" if "source" in table and "lemma" not in table else "lemma"


def word_column(table: pd.DataFrame) -> str:
    """The column that a model starts from."""
    return "source" if "source" in table else "lemma"
