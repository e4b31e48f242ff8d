"""Writing files so that a failure leaves the old one whole, and what is written reads back."""

import errno
import io
import math
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from numbers import Real
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from wugsmith.data.files.cells import cell_text
from wugsmith.data.files.text import StrPath, is_plain_tsv
from wugsmith.errors import InputError, quote

_BREAKS = str.maketrans("\t\n\r", "   ")
_LONGEST_CELL = 32_767  # Excel's limit.
_ANYONE_MAY_WRITE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
_SHOWN_DIGITS = 6


def check_writable(path: StrPath) -> None:
    """Refuse a read-only file. Renaming would get past its mode, and root may write to any."""
    file = Path(path)
    if file.exists() and not (file.stat().st_mode & _ANYONE_MAY_WRITE and os.access(file, os.W_OK)):
        raise PermissionError(errno.EACCES, "this file is read-only; name another", str(path))


def is_stream(path: StrPath) -> bool:
    """Whether this is a pipe or a device, which is written to and never replaced."""
    file = Path(path)
    return file.exists() and not file.is_file() and not file.is_dir()


@contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """Write to a temporary file, which takes the place and the mode of `path` once complete."""
    check_writable(path)
    try:
        with _passing_on(path) if is_stream(path) else _renaming(Path(path).resolve()) as stream:
            yield stream
    except OSError as error:
        cause = "nothing reads from this pipe" if error.errno == errno.ENXIO else error.strerror
        raise OSError(error.errno, cause, str(path)) from None


@contextmanager
def _renaming(target: Path) -> Iterator[BinaryIO]:
    temporary = target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.part")
    try:
        with temporary.open("xb") as stream:
            if target.is_file():
                _copy_permissions(target.stat(), temporary)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def _copy_permissions(old: os.stat_result, new: Path) -> None:
    # Only root may give a file away, and some systems have no owners or modes.
    with suppress(OSError, AttributeError):
        os.chown(new, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
    with suppress(PermissionError):
        new.chmod(stat.S_IMODE(old.st_mode))


@contextmanager
def _passing_on(path: StrPath) -> Iterator[BinaryIO]:
    yield (buffer := io.BytesIO())
    # Opened in the usual way, a pipe without a reader would wait for ever.
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_NONBLOCK), "wb") as stream:
        os.set_blocking(stream.fileno(), True)
        stream.write(buffer.getvalue())


def format_tsv(table: pd.DataFrame, header: bool = True) -> str:
    """Tab-separated text to show: a line for each row, and fractions to six digits.

    Words are exactly as they are, where `to_csv` would quote some.
    """
    columns = [
        [
            cell_text(cell, _SHOWN_DIGITS) or "nan" * (cells.dtype == float)
            for cell in cells.tolist()
        ]
        for _, cells in table.items()
    ]
    rows = _rows(table, columns, header)
    if _breaks_rows(text := _joined(rows), rows):
        return _joined([tuple(cell.translate(_BREAKS) for cell in row) for row in rows])
    return text


def write_tsv(table: pd.DataFrame, path: StrPath, header: bool = True) -> None:
    """Write a table so that it is read back unchanged, by wugsmith as by R or pandas.

    Numbers keep all their digits, and a missing value is an empty cell. Cells are quoted only if
    one could not be read back otherwise, as when it holds a tab.

    Args:
        table: The rows. The index is not written.
        path: The file, which is replaced only once the new one is complete. If its name ends in
            `.xlsx`, it is a workbook.
        header: Whether the first line names the columns.

    Raises:
        OSError: If the file is read-only, or cannot be written.
    """
    if Path(path).suffix.lower() == ".xlsx":
        write_workbook(table, path, header)
        return
    rows = _rows(
        table, [list(map(cell_text, cells.tolist())) for _, cells in table.items()], header
    )
    text = _joined(rows)
    if _breaks_rows(text, rows) or not is_plain_tsv(text.split("\n")):
        text = _joined([tuple('"' + cell.replace('"', '""') + '"' for cell in row) for row in rows])
    with replacing(path) as stream:
        stream.write(text.encode())


def _rows(table: pd.DataFrame, columns: list[list[str]], header: bool) -> list[tuple[str, ...]]:
    return [tuple(map(str, table.columns))] * header + list(zip(*columns, strict=True))


def _joined(rows: list[tuple[str, ...]]) -> str:
    return "".join("\t".join(row) + "\n" for row in rows)


def _breaks_rows(text: str, rows: list[tuple[str, ...]]) -> bool:
    """Whether a cell holds a tab or a line end."""
    return sum(map(text.count, "\t\n\r")) > sum(map(len, rows))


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
