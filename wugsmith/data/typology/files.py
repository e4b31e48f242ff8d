"""Lists of languages, and texts, as users keep them."""

from pathlib import Path

import pandas as pd

from wugsmith.data.files.table import StrPath, read_frame, read_table, read_text
from wugsmith.errors import InputError

_NAMES = ("glottocode", "language", "lang_id", "iso", "iso639p3code", "code", "id", "file", "name")
_MEASURES = {"word_length": "word_length", "avg_length": "word_length", "ttr": "ttr"}
_MEASURES |= {"entropy": "entropy", "h": "entropy"}


def language_column(headings: list[str]) -> str:
    """The column that names languages most exactly, or else the first."""
    columns = {str(heading).casefold(): heading for heading in headings}
    return next((columns[name] for name in _NAMES if name in columns), headings[0])


def read_languages(path: StrPath, encoding: str = "utf-8") -> pd.DataFrame:
    """`language` from a list or a table, with any of `word_length`, `ttr` and `entropy`."""
    table = read_table(path, encoding)
    header = table.find_header(dict.fromkeys(_NAMES, "language"), ["language"])
    if header is None or not table.is_title(header):  # `iso` is also the code of Isoko.
        return pd.DataFrame({"language": [cell for row in table.rows for cell in row if cell]})
    name = language_column(table.rows[header]).casefold()
    rows = table.records({name: "language"} | _MEASURES, ["language"])
    for measure in rows.columns.drop("language"):
        rows[measure] = [
            float("nan") if cell in ("", "nan", "NaN", "NA") else table.number(cell, line)
            for line, cell in rows[measure].items()
        ]
    return rows


def read_texts(path: StrPath, by: list[str], encoding: str = "utf-8") -> pd.DataFrame:
    """A plain text, named by its file; or a table with `language`, and `text` or `file`."""
    if not by and Path(path).suffix.lower() not in (".csv", ".tsv", ".xlsx"):
        return pd.DataFrame(
            {
                "language": [Path(path).stem],
                "path": [str(path)],
                "text": [read_text(path, encoding)],
            }
        )
    table = read_frame(path, encoding).rename(columns=str.casefold)
    if "file" in table and "text" not in table:
        table["text"] = [read_text(Path(path).parent / file, encoding) for file in table.file]
    if lacking := [name for name in ("language", "text", *by) if name not in table]:
        raise InputError(f"{path}: the table of texts has no column named {lacking[0]!r}")
    return table
