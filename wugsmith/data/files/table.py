"""The one table reader: delimited text or a workbook, as people save them."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from os import PathLike
from typing import TypeAlias

import pandas as pd

from wugsmith.data.files.cells import THOUSANDS, cell_text
from wugsmith.data.files.notes import counted
from wugsmith.data.files.text import StrPath as StrPath
from wugsmith.data.files.text import read_lines as read_lines
from wugsmith.data.files.text import read_text as read_text
from wugsmith.data.files.text import text_rows
from wugsmith.data.files.workbook import is_workbook as is_workbook
from wugsmith.data.files.workbook import workbook_rows
from wugsmith.errors import InputError, quote

_ASCII = str.maketrans("−．，０１２３４５６７８９\xa0\u2009\u202f’", "-.,0123456789   '")
_DECIMAL = re.compile(r"-?\d+[.,]\d+")
# Digits in groups of three, as in 1 200, 1,200,000 and 1.200,5.
_GROUPED = re.compile(
    r"-?[1-9]\d{0,2}(?P<mark>[ ',.])\d{3}((?P=mark)\d{3})*((?!(?P=mark))[.,]\d+)?"
)


@dataclass(frozen=True)
class Table:
    """The non-blank rows of a file, as stripped text, each with its line number.

    Rows keep their leading empty cells and lose their trailing ones, so they may be ragged.
    """

    name: str
    rows: list[list[str]]
    lines: list[int]
    is_frame: bool = False  # A DataFrame's header is its first row, whatever that holds.

    def error(self, line: object, cause: object) -> InputError:
        return InputError(f"{self.name}, line {line}: {cause}")

    def select(self, positions: Iterable[int]) -> "Table":
        """The rows at these positions, with their line numbers."""
        kept = list(positions)
        return replace(self, rows=[self.rows[i] for i in kept], lines=[self.lines[i] for i in kept])

    def below(self, header: int) -> "Table":
        """The rows below a header, but for the header itself, which joined files repeat."""
        names = self.rows[header]
        is_list = len(names) == 1  # There the heading may well be one of the words too.
        below = range(header + 1, len(self.rows))
        return self.select(i for i in below if is_list or self.rows[i] != names)

    def untitled(self) -> "Table":
        """Without the rows of one cell at the top, if wider rows follow them."""
        start = next((at for at, row in enumerate(self.rows) if len(row) > 1), 0)
        return self.select(range(start, len(self.rows)))

    def with_row_labels(self, header: int) -> "Table":
        """R's `write.table` numbers the rows and leaves that column out of the header."""
        names, body = self.rows[header], self.rows[header + 1 :]
        is_wider = max(map(len, body), default=0) == len(names) + 1
        if not is_wider or not all(row[0].isdecimal() for row in body):
            return self
        if len({row[0] for row in body}) < len(body) or min(map(len, body)) <= len(names):
            return self
        return replace(self, rows=[*self.rows[:header], ["", *names], *body])

    def check_width(self, width: int) -> None:
        """No row may have a cell beyond the columns that are known."""
        if max(map(len, self.rows), default=0) > width:
            at = next(at for at, row in enumerate(self.rows) if len(row) > width)
            found = f"found {len(self.rows[at])} cells, the last being {quote(self.rows[at][-1])}"
            raise self.error(self.lines[at], f"expected {counted(width, 'column')}, and {found}")

    def numbers(self, cells: pd.Series, empty: float | None = None) -> list[float]:
        """A column as numbers. An empty cell is refused, unless `empty` gives its value."""
        values = {} if empty is None else {"": empty}
        for line, cell in cells.drop_duplicates().items():
            if not cell and empty is None:
                raise self.error(line, f"the {cells.name} is missing")
            if cell:
                values[cell] = self.number(cell, line)
        return [values[cell] for cell in cells.tolist()]

    def counts(self, cells: pd.Series, empty: float | None = None) -> list[float]:
        """As `numbers`, but none is negative, and `1.200` among whole numbers is refused."""
        distinct = cells.drop_duplicates()
        dotted = {line: cell for line, cell in distinct.items() if "." in cell}
        # A program that writes three decimals writes them everywhere: `1.000` beside `0.000`.
        if all(map(THOUSANDS.fullmatch, dotted.values())):
            for line, cell in dotted.items():
                raise self.error(
                    line, f"{cell} is ambiguous: write {cell.replace('.', '')} or {cell}0"
                )
        for line, value in zip(distinct.index, self.numbers(distinct, empty), strict=True):
            if value < 0:
                raise self.error(line, f"a {cells.name} cannot be negative")
        return self.numbers(cells, empty)

    def is_title(self, header: int) -> bool:
        """Whether the rows above a header are too narrow to be data."""
        return all(len(row) < len(self.rows[header]) for row in self.rows[:header])

    def frame(self) -> pd.DataFrame:
        """Every column under its own heading, indexed by line number. A title is passed over."""
        widths = [len(row) for row in self.rows]
        header = next(n for n, width in enumerate(widths) if width > 1) if max(widths) > 1 else 0
        names = self.rows[header]
        self.below(header).check_width(len(names))
        if twice := [name for name, count in Counter(names).items() if count > 1 and name]:
            raise self.error(self.lines[header], f"two columns are headed {quote(twice[0])}")
        return self.columns({name: place for place, name in enumerate(names) if name}, header + 1)

    def columns(self, places: Mapping[str, int], start: int = 0) -> pd.DataFrame:
        """Columns by position, from row `start` on, indexed by line number."""
        rows = self.rows[start:]
        if not rows:
            raise InputError(f"{self.name}: there are no rows below the header")
        by_place = list(zip_longest(*rows, fillvalue=""))
        cells = {
            column: list(by_place[place]) if place < len(by_place) else [""] * len(rows)
            for column, place in places.items()
        }
        return pd.DataFrame(cells, index=pd.Index(self.lines[start:], name="line"))

    def number(self, cell: str, line: object) -> float:
        """A finite number, written with a decimal point or a decimal comma."""
        text = cell.translate(_ASCII)
        grouped = re.fullmatch(r"(-?[1-9]\d{0,2})([,.])(\d{3})", text)
        if grouped and (grouped[2] == "," or self._has_decimal_commas):
            plain, decimal = grouped.expand(r"\1\3"), grouped.expand(r"\1.\g<3>0")
            raise self.error(line, f"{cell} is ambiguous: write {plain} or {decimal}")
        if (found := _GROUPED.fullmatch(text)) and not _DECIMAL.fullmatch(text):
            text = text.replace(found["mark"], "")
        try:
            value = math.nan if "_" in text else float(text.replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.error(line, f"expected a number, found {quote(cell)}")
        return value

    @cached_property
    def _has_decimal_commas(self) -> bool:
        return any(re.fullmatch(r"-?\d+,\d+", cell) for row in self.rows for cell in row)


Source: TypeAlias = StrPath | pd.DataFrame | Table


def as_table(source: Source, encoding: str = "utf-8") -> Table:
    """A file or a DataFrame as a table of text. A missing value becomes an empty cell."""
    if isinstance(source, Table):
        return source
    if isinstance(source, str | PathLike):
        return read_table(source, encoding)
    if not isinstance(source, pd.DataFrame):
        raise InputError(f"expected a file's name or a DataFrame, found {quote(source)}")
    cells = source.astype(object).where(source.notna(), "").to_numpy().tolist()
    rows = [[cell_text(cell).strip() for cell in row] for row in [source.columns, *cells]]
    kept = [at for at, row in enumerate(rows) if any(row) or at == 0]
    return Table("the DataFrame", rows, list(range(1, len(rows) + 1)), is_frame=True).select(kept)


def read_table(path: StrPath, encoding: str = "utf-8", strip: bool = True) -> Table:
    """Read text separated by tabs, commas or semicolons, or an `.xlsx` workbook.

    Args:
        path: The file. Of a workbook, the first visible sheet is read.
        encoding: Of text without a byte-order mark.
        strip: Whether cells lose the spaces around them.

    Returns:
        The `rows` that are not blank, as lists of text, and their `lines`.

    Raises:
        InputError: If the file is empty, too large or not in this encoding, or if a workbook's
            cell holds an error or a formula that was never computed.
    """
    if is_workbook(path):
        numbered = workbook_rows(path)
    else:
        numbered = text_rows(path, read_lines(path, encoding), strip)
    rows, lines = [], []
    for line, cells in numbered:
        row = list(map(str.strip, cells)) if strip else cells
        while row and not row[-1].strip():
            row.pop()
        if row:
            rows.append(row)
            lines.append(line)
    if not rows:
        raise InputError(f"{path}: the file is empty")
    return Table(str(path), rows, lines)


def read_frame(path: StrPath, encoding: str = "utf-8") -> pd.DataFrame:
    return read_table(path, encoding).frame()
