"""Reading Excel workbooks: what the user sees on the first visible sheet."""

import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from wugsmith.data.files.cells import cell_text
from wugsmith.data.files.notes import listed, note
from wugsmith.data.files.text import NumberedRows, StrPath, check_size
from wugsmith.errors import InputError, quote

_OTHER_SPREADSHEETS = (".xls", ".ods", ".numbers")
# What openpyxl and the XML parsers raise for a damaged file.
_DAMAGE = (zipfile.BadZipFile, zlib.error, LookupError, SyntaxError, TypeError, ValueError)


def is_workbook(path: StrPath) -> bool:
    suffix = Path(path).suffix.lower()
    if suffix in _OTHER_SPREADSHEETS:
        with Path(path).open("rb") as stream:  # Some programs give text the suffix .xls.
            if stream.read(2) in (b"PK", b"\xd0\xcf"):
                raise InputError(f"{path}: save this spreadsheet as .xlsx or .csv")
    return suffix in (".xlsx", ".xlsm")


def workbook_rows(path: StrPath) -> NumberedRows:
    """The rows of the first visible sheet that holds anything."""
    with _opened(path, data_only=True) as book:
        visible = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
        filled = [sheet for sheet in visible if _holds_anything(sheet)]
        if not filled:
            return []
        title, cells = filled[0].title, list(filled[0].iter_rows())
    rows, blanks = [], set()
    for line, row in enumerate(cells, 1):
        for cell in row:
            if cell.data_type == "e":
                raise InputError(f"{path}, cell {cell.coordinate}: it shows the error {cell.value}")
            # A formula whose result is empty text has the type `str`.
            if cell.value is None and cell.data_type == "n" and hasattr(cell, "coordinate"):
                blanks.add(cell.coordinate)
        rows.append((line, [cell_text(cell.value) for cell in row]))
    if blanks:
        _check_computed(path, title, blanks)
    if others := [sheet.title for sheet in filled[1:]]:
        note(f"{path}: reading the sheet {quote(title)}, and not {listed(others)}")
    return rows


@contextmanager
def _opened(path: StrPath, data_only: bool) -> Iterator[Any]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            check_size(path, sum(member.file_size for member in archive.infolist()))
        with warnings.catch_warnings():  # openpyxl warns of styles that it would not save again.
            warnings.filterwarnings("ignore", module="openpyxl")
            with closing(openpyxl.load_workbook(path, True, data_only=data_only)) as book:
                for sheet in book.worksheets:
                    sheet.reset_dimensions()  # Some programs declare too few rows.
                yield book
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{path}: this is not an Excel workbook ({error})") from None


def _holds_anything(sheet: Any) -> bool:
    return any(value is not None for row in sheet.iter_rows(values_only=True) for value in row)


def _check_computed(path: StrPath, title: str, blanks: set[str]) -> None:
    """A workbook that a script wrote holds formulas without their results."""
    with _opened(path, data_only=False) as book:
        for row in book[title].iter_rows():
            for cell in row:
                if cell.data_type == "f" and cell.coordinate in blanks:
                    raise InputError(
                        f"{path}, cell {cell.coordinate}: its formula has never been computed; "
                        "open the workbook in a spreadsheet and save it"
                    )
