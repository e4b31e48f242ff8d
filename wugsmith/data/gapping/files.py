"""Files of sentences: the AGRR-2019 layout, its bracket markup, or a sentence a line.

Offsets point into the sentences, so these are neither stripped nor normalised.
"""

import re

import pandas as pd

from wugsmith.data.files.table import StrPath, Table, is_workbook, read_lines, read_table
from wugsmith.data.gapping.markup import from_brackets
from wugsmith.data.gapping.spans import COLUMNS, as_sentences, cells_of
from wugsmith.errors import InputError

_HEADINGS = {name.casefold(): name for name in COLUMNS} | {"sentence": "text"}
_MARKED = {"class": "class", "mark_up": "mark_up", "markup": "mark_up"}


def read_gapping(path: StrPath, encoding: str = "utf-8", labelled: bool = True) -> pd.DataFrame:
    """The columns `text class cV cR1 cR2 V R1 R2`, indexed by line.

    Unless it is `labelled`, only `text` is read, and the file may be plain text.
    """
    table, names = read_table(path, encoding, strip=False), _HEADINGS | _MARKED
    header = _header(table)
    if not is_workbook(path) and (header is None or len(table.rows[header]) == 1):
        table = _lines(path, encoding)
    if header is not None:
        table.check_widths(header)
        rows = table.records(
            names, [names[_key(c)] for c in table.rows[header] if _key(c) in names]
        )
        if "mark_up" in rows:
            rows = _unbracketed(table, rows)
        elif labelled:
            _check_headings(table, header, rows)
    elif all(len(row) > 1 and row[1].strip() in ("0", "1") for row in table.rows):
        rows = table.columns({name: place for place, name in enumerate(COLUMNS)})
    elif labelled:
        raise table.error(table.lines[0], f"expected a header with {' '.join(COLUMNS)}, or mark_up")
    else:
        rows = _plain(table)
    rows = rows.assign(**{name: rows[name].str.strip() for name in rows if name != "text"})
    return as_sentences(rows, labelled, table.error)


def _key(cell: str) -> str:
    return cell.strip().casefold()


def _header(table: Table) -> int | None:
    for names, required in ((_MARKED, ["mark_up"]), (_HEADINGS, ["text", "class"])):
        if (header := table.find_header(names, required)) is not None:
            return header
    # A sentence such as "Text, please." is no header.
    is_plain = all(re.fullmatch(r"\w*", cell) for cell in table.rows[0])
    return 0 if is_plain and table.find_header(_HEADINGS, ["text"]) == 0 else None


def _check_headings(table: Table, header: int, rows: pd.DataFrame) -> None:
    """A file has all the elements or none. Any other has a misspelt heading."""
    has_spans = len(rows.columns) > 2 or len(table.rows[header]) >= len(COLUMNS)
    if missing := [name for name in (COLUMNS if has_spans else COLUMNS[:2]) if name not in rows]:
        raise table.error(table.lines[header], f"the header lacks {', '.join(missing)}")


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


def _plain(table: Table) -> pd.DataFrame:
    for line, row in zip(table.lines, table.rows, strict=True):
        if len(row) > 1:
            raise table.error(line, "there are several columns; head the sentences with 'text'")
    return table.columns({"text": 0})
