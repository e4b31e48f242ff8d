"""Files of sentences: the AGRR-2019 layout, its bracket markup, or a sentence a line.

Offsets point into the sentences, so these are neither stripped nor normalised.
"""

import pandas as pd

from wugsmith.data.gapping_markup import from_brackets
from wugsmith.data.spans import COLUMNS, as_sentences, cells_of
from wugsmith.data.table import StrPath, Table, is_workbook, read_lines, read_table
from wugsmith.errors import InputError

_HEADINGS = {name.casefold(): name for name in COLUMNS} | {"sentence": "text"}
_MARKED = {"class": "class", "mark_up": "mark_up", "markup": "mark_up"}


def read_gapping(path: StrPath, encoding: str = "utf-8", labelled: bool = True) -> pd.DataFrame:
    """The columns `text class cV cR1 cR2 V R1 R2`, indexed by line.

    Unless it is `labelled`, only `text` is read, and the file may be plain text.
    """
    table = read_table(path, encoding, strip=False)
    if table.find_header(_MARKED, ["mark_up"]) is not None:
        rows = _unbracketed(table)
    elif table.find_header(_HEADINGS, ["text", "class"]) is not None or _names_text(table):
        rows = table.records(_HEADINGS, COLUMNS[: 1 + labelled])
    elif all(len(row) > 1 and row[1].strip() in ("0", "1") for row in table.rows):
        rows = table.columns({name: place for place, name in enumerate(COLUMNS)})
    elif labelled:
        raise table.error(table.lines[0], f"expected a header with {' '.join(COLUMNS)}")
    else:
        rows = _plain(table if is_workbook(path) else _lines(path, encoding))
    rows = rows.assign(**{name: rows[name].str.strip() for name in rows if name != "text"})
    return as_sentences(rows, labelled, table.error)


def _names_text(table: Table) -> bool:
    """Whether the first row is a header, and not a sentence with the word *text* after a comma."""
    first = [cell.strip().casefold() for cell in table.rows[0]]
    return any(_HEADINGS.get(cell) == "text" for cell in first) and " " not in "".join(first)


def _unbracketed(table: Table) -> pd.DataFrame:
    marked, rows = table.records(_MARKED, ["mark_up"]), []
    for line, cell in marked.mark_up.items():
        try:
            text, spans = from_brackets(cell)
        except InputError as cause:
            raise table.error(line, cause) from None
        rows.append({"text": text, "class": str(int(bool(spans))), **cells_of(spans)})
    return pd.DataFrame(rows, marked.index).assign(**marked.drop(columns="mark_up"))


def _lines(path: StrPath, encoding: str) -> Table:
    """In running text, commas separate no cells and quotes are text."""
    lines = {n: line for n, line in enumerate(read_lines(path, encoding), 1) if line.strip()}
    return Table(str(path), [line.rstrip("\t").split("\t") for line in lines.values()], list(lines))


def _plain(table: Table) -> pd.DataFrame:
    for line, row in zip(table.lines, table.rows, strict=True):
        if len(row) > 1:
            raise table.error(line, "there are several columns; head the sentences with 'text'")
    return table.columns({"text": 0})
