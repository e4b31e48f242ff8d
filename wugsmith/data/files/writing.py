"""Writing files so that a failure leaves the old one whole."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from wugsmith.data.files.table import StrPath

_BREAKS = str.maketrans("\t\n\r", "   ")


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
