"""Reading forms to learn from, cells to inflect, predictions, and lists of words."""

import warnings

import pandas as pd

from wugsmith.data.files.notes import Note
from wugsmith.data.files.roles import Columns
from wugsmith.data.files.table import Source, StrPath, Table, as_table
from wugsmith.data.inflection.columns import WORDS, names_features
from wugsmith.data.inflection.forms import INPUTS, check_cells, without_invisible
from wugsmith.data.inflection.lemma_features import feature_columns
from wugsmith.data.inflection.long import match_long
from wugsmith.data.inflection.paradigms import read_paradigms
from wugsmith.data.inflection.paralex import is_package
from wugsmith.data.inflection.wide import wide_header
from wugsmith.errors import InputError


def read_unimorph(path: Source, encoding: str = "utf-8", columns: Columns = None) -> pd.DataFrame:
    """Read training or gold data: a UniMorph file, a wide table of paradigms, or Paralex.

    Holes and defective cells are left out, and a cell with several forms gives a row for each.

    Args:
        path: A text file, a workbook, the JSON file of a Paralex package, or a DataFrame.
        encoding: Of a text file without a byte-order mark.
        columns: Which column is which, where the headings do not say: `{"lemma": "Wort"}`.

    Returns:
        The columns `lemma`, `tags` and `form` in the file's order, with `frequency` and features
        of the lemma such as `gender` if it has them. A reinflection file has `source`, and
        perhaps `source_tags`, in place of `lemma`.

    Raises:
        InputError: The layout is not clear, a cell is invalid, or there are no forms.
    """
    paradigms = read_paradigms(path, encoding, columns)
    if not len(paradigms.forms):
        raise InputError(f"{paradigms.table.name}: there are no forms, only holes")
    return paradigms.forms


def read_shared_task(path: StrPath) -> pd.DataFrame:
    """Read a file of the catalogue row for row, as the published scores on it were computed."""
    table = as_table(path)
    rows = match_long(table).rows
    return _checked(table, rows, list(rows))


def read_inputs(path: Source, encoding: str = "utf-8", columns: Columns = None) -> pd.DataFrame:
    """Read the cells to inflect. Any forms are ignored.

    Args:
        path: As for `read_unimorph`. A wide table asks for all its cells.
        encoding: Of a text file without a byte-order mark.
        columns: Which column is which, where the headings do not say.

    Returns:
        The columns `lemma` (or `source`) and `tags`, and any features of the lemma.

    Raises:
        InputError: The layout is not clear, or a cell is invalid.
    """
    table = path if is_package(path) else as_table(path, encoding)
    if isinstance(table, Table) and not _holds_paradigms(table, columns):
        rows = without_invisible(match_long(table, columns).rows, table.name)
        check_cells(rows, [column for column in rows if column in INPUTS], table.error)
    else:
        rows = read_paradigms(table, encoding, columns).cells
        rows = rows[rows.lemma != ""]
    inputs = [column for column in rows if column in INPUTS]
    return rows[[*inputs, *feature_columns(rows)]].reset_index(drop=True)


def read_forms_or_inputs(
    path: Source, encoding: str = "utf-8", columns: Columns = None
) -> pd.DataFrame:
    """As `read_unimorph` if the table has forms, and else as `read_inputs`."""
    table = path if is_package(path) else as_table(path, encoding)
    if isinstance(table, Table) and not _holds_paradigms(table, columns):
        with warnings.catch_warnings(action="ignore", category=Note):  # It is read again below.
            rows = match_long(table, columns).rows
        if "form" not in rows or not any(rows.form):
            return read_inputs(table, encoding, columns)
    return read_unimorph(table, encoding, columns)


def read_predictions(
    path: Source, encoding: str = "utf-8", columns: Columns = None
) -> pd.DataFrame:
    """Read a shared-task submission, top-k lists with a header, or a filled table of paradigms.

    Args:
        path: A text file, a workbook or a DataFrame. A form may be empty.
        encoding: Of a text file without a byte-order mark.
        columns: Which column is which, where the headings do not say.

    Returns:
        The columns of the cell and `form`, with `rank` and `probability` if the file has them.

    Raises:
        InputError: The layout is not clear, there are no forms, or a number is invalid.
    """
    table = as_table(path, encoding)
    if _holds_paradigms(table, columns):
        return read_unimorph(table, encoding, columns)
    found = match_long(table, columns)
    rows = without_invisible(found.rows, table.name)
    if "form" not in rows:
        raise table.error(rows.index[0], "there is no column of predicted forms")
    rows = rows.assign(**{c: found.numbers(c) for c in ("rank", "probability") if c in rows})
    if "probability" in rows and len(wrong := rows.index[~rows.probability.between(0, 1)]):
        raise table.error(wrong[0], "a probability must be from 0 to 1")
    return _checked(table, rows, [column for column in rows if column in INPUTS])


def read_words(path: StrPath, encoding: str = "utf-8", lemmas: bool = False) -> list[str]:
    """Read one word a line, or the forms of a table, and its `lemmas` if they are wanted."""
    table = as_table(path, encoding)
    first = table.rows[0]
    if all(len(row) == 1 for row in table.rows):
        # In a bare list, `word` or `target` is more likely a word than a heading.
        is_headed = len(table.rows) > 1 and first[0].casefold() == "form"
        rows = table.columns({"form": 0}, start=int(is_headed))
    elif WORDS.has_header(table) and not any(map(names_features, first)):
        rows = WORDS.read(table).rows
    else:
        rows = read_unimorph(table)
    columns = ["form", "lemma"] if lemmas and "lemma" in rows else ["form"]
    rows = without_invisible(rows, table.name)
    check_cells(rows, columns, table.error)
    return [word for column in columns for word in rows[column].tolist()]


def _holds_paradigms(table: Table, columns: Columns) -> bool:
    """Whether it is wide, or is Paralex with its forms. Either may take a form as the lemma."""
    is_paralex = not {"orth_form", "phon_form"}.isdisjoint(table.rows[0])
    return is_paralex or wide_header(table, columns) is not None


def _checked(table: Table, rows: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    check_cells(rows, columns, table.error)
    return rows.reset_index(drop=True)
