"""Files of sentences: the AGRR-2019 layout, its bracket markup, or a sentence a line.

Offsets point into the sentences, so these are neither stripped nor normalised.
"""

import re
from dataclasses import replace

import pandas as pd

from wugsmith.data.files.roles import Columns, Kind, Layout, Match, Role
from wugsmith.data.files.table import Table, read_table
from wugsmith.data.files.text import StrPath, read_lines
from wugsmith.data.files.workbook import is_workbook
from wugsmith.data.gapping.markup import from_brackets
from wugsmith.data.gapping.spans import COLUMNS, as_sentences, cells_of
from wugsmith.errors import InputError


def _has_classes(rows: pd.DataFrame) -> bool:
    return rows["class"].str.strip().isin(["0", "1"]).all()


SENTENCES = Kind(
    "a table of sentences",
    roles=[Role("text", loose=["sentence"]), *map(Role, COLUMNS[1:]), Role("mark_up")],
    needs=[["text", "class"], ["mark_up"]],
    # Rows lose their last cells if those are empty.
    layouts=[Layout(COLUMNS[:width], _has_classes) for width in range(2, len(COLUMNS) + 1)],
)
_UNLABELLED = replace(SENTENCES, needs=[["text"]])


def read_gapping(
    path: StrPath, encoding: str = "utf-8", labelled: bool = True, *, columns: Columns = None
) -> pd.DataFrame:
    """Read sentences with offsets, with brackets, or with only a class.

    Args:
        path: The file.
        encoding: Of a text file without a byte-order mark.
        labelled: If false, only `text` is read, and the file may be plain text.
        columns: Headings for `mark_up`, or for the roles that are named like the columns below.

    Returns:
        The columns `text class cV cR1 cR2 V R1 R2`, indexed by line.

    Raises:
        InputError: If a heading is lacking, or a span or a bracket is wrong.
    """
    table, kind = read_table(path, encoding, strip=False), SENTENCES
    header = kind.header_of(table, columns)
    # A sentence such as "Text, please." is no header.
    is_plain = all(re.fullmatch(r"\w*", cell) for cell in table.rows[0])
    if header is None and (is_plain or columns) and _UNLABELLED.header_of(table, columns) == 0:
        kind, header = _UNLABELLED, 0
    if not is_workbook(path) and (header is None or len(table.rows[header]) == 1):
        table = _lines(path, encoding)
    if header is None and not labelled and all(len(row) == 1 for row in table.rows):
        rows = table.columns({"text": 0})
    else:
        found = kind.read(table, columns, header=header)
        rows = found.rows
        if "mark_up" in rows:
            rows = _unbracketed(table, rows)
        elif found.layout:
            rows = rows.reindex(columns=COLUMNS, fill_value="")
        elif labelled:
            _check_headings(found)
    rows = rows.assign(**{name: rows[name].str.strip() for name in rows if name != "text"})
    return as_sentences(rows, labelled, table.error)


def _check_headings(found: Match) -> None:
    """A file has all the elements or none. Any other has a misspelt heading."""
    table, rows = found.table, found.rows
    has_spans = len(rows.columns) > 2 or len(rows.columns) + len(found.others.columns) >= len(
        COLUMNS
    )
    if missing := [name for name in (COLUMNS if has_spans else COLUMNS[:2]) if name not in rows]:
        raise table.error(table.lines[found.header or 0], f"the header lacks {', '.join(missing)}")


def _unbracketed(table: Table, marked: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for line, cell in marked.mark_up.items():
        try:
            text, spans = from_brackets(cell)
        except InputError as cause:
            raise table.error(line, cause) from None
        rows.append({"text": text, "class": str(int(bool(spans))), **cells_of(spans)})
    return pd.DataFrame(rows, marked.index).assign(**marked.filter(["class"]))


def _lines(path: StrPath, encoding: str) -> Table:
    """In running text, commas separate no cells and quotes are text."""
    lines = {n: line for n, line in enumerate(read_lines(path, encoding), 1) if line.strip()}
    return Table(str(path), [line.rstrip("\t").split("\t") for line in lines.values()], list(lines))
