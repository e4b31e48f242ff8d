"""Writing files so that a failure leaves the old one whole."""

import math
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Real
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from wugsmith.data.files.table import StrPath
from wugsmith.errors import InputError, quote

_BREAKS = str.maketrans("\t\n\r", "   ")
_LONGEST_CELL = 32_767  # Excel's limit.


@contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """Write to a temporary file, which takes the place of `path` once it is complete."""
    target = Path(path).resolve()
    temporary = target.with_name(f".{target.name}.{secrets.token_hex(4)}.part")
    try:
        with temporary.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        temporary.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        temporary.unlink(missing_ok=True)


def format_tsv(table: pd.DataFrame, header: bool = True) -> str:
    """Tab-separated text, with words exactly as they are: `to_csv` would quote some."""
    columns = [
        [f"{cell:.6g}" if isinstance(cell, float) else str(cell) for cell in cells.tolist()]
        for _, cells in table.items()
    ]
    rows = [tuple(map(str, table.columns))] * header + list(zip(*columns, strict=True))
    text = "".join("\t".join(row) + "\n" for row in rows)
    if sum(map(text.count, "\t\n\r")) > len(rows) * len(columns):  # A cell would break its row.
        return "".join("\t".join(cell.translate(_BREAKS) for cell in row) + "\n" for row in rows)
    return text


def write_tsv(table: pd.DataFrame, path: StrPath, header: bool = True) -> None:
    with replacing(path) as stream:
        stream.write(format_tsv(table, header).encode())


def write_workbook(table: pd.DataFrame, path: StrPath, header: bool = True) -> None:
    """Write an `.xlsx` file in which text stays text: `=ma` is no formula, and `007` no number.

    Args:
        table: The rows. Numbers are written as numbers, and a missing value as an empty cell.
        path: The file, which is replaced only once the new one is complete.
        header: Whether the first row names the columns.

    Raises:
        InputError: If a cell holds what a workbook cannot.
    """
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    values = table.astype(object).where(table.notna(), "").to_numpy().tolist()
    for line, row in enumerate([list(table.columns)] * header + values, 1):
        for place, value in enumerate(row, 1):
            if isinstance(value, Real) and math.isfinite(value):
                sheet.cell(line, place, value)
            elif text := str(value):
                if ILLEGAL_CHARACTERS_RE.search(text) or len(text) > _LONGEST_CELL:
                    raise InputError(f"{path}: a workbook cannot hold {quote(text)}; write a .tsv")
                cell = sheet.cell(line, place, text)
                cell.data_type = "s"
                cell.number_format = "@"  # So that it stays text when the user edits it.
    with replacing(path) as stream:
        book.save(stream)
