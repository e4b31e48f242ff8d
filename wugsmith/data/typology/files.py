"""Lists of languages, and texts, as users keep them."""

import math
from pathlib import Path

import pandas as pd

from wugsmith.data.files.roles import NOT_AVAILABLE, Columns, Kind, Match, Role, heading_key
from wugsmith.data.files.table import Source, as_table
from wugsmith.data.files.text import StrPath, read_text
from wugsmith.errors import InputError

# Of several columns that name the language, the most exact comes first.
LANGUAGE = Role(
    "language",
    loose=[
        "glottocode",
        "language",
        "lang_id",
        "iso",
        "iso639p3code",
        "code",
        "id",
        "file",
        "name",
    ],
)
_SUMMARIES = ("total", "mean", "average")
_NO_MEASURE = ("nan", *NOT_AVAILABLE)
LANGUAGES = Kind(
    "a list of languages",
    roles=[
        LANGUAGE,
        Role("word_length", ["avg_length"], missing=_NO_MEASURE),
        Role("ttr", missing=_NO_MEASURE),
        Role("entropy", loose=["h"], missing=_NO_MEASURE),
    ],
    needs=[["language"]],
)
TEXTS = Kind(
    "a table of texts",
    roles=[Role("language"), Role("text"), Role("file")],
    needs=[["language", "text"], ["language", "file"]],
    keeps_others=True,
)


def check_languages(found: Match) -> None:
    names = found.rows["language"].str.casefold()
    for line in names.index[names.isin(["", *_SUMMARIES])]:
        raise found.table.error(line, "expected a language; if this row is a summary, remove it")


def read_languages(
    path: Source, encoding: str = "utf-8", *, columns: Columns = None
) -> pd.DataFrame:
    """`language` from a list or a table, with any of `word_length`, `ttr` and `entropy`."""
    table = as_table(path, encoding)
    header = LANGUAGES.header_of(table, columns)
    if not columns and (header is None or not table.is_title(header)):  # `iso` is also Isoko.
        return pd.DataFrame({"language": [cell for row in table.rows for cell in row if cell]})
    found = LANGUAGES.read(table, columns)
    check_languages(found)
    measures = found.rows.columns.drop("language")
    return found.rows.assign(**{name: found.numbers(name, empty=math.nan) for name in measures})


def read_texts(
    path: StrPath, by: list[str], encoding: str = "utf-8", *, columns: Columns = None
) -> pd.DataFrame:
    """A plain text, named by its file; or a table with `language`, and `text` or `file`."""
    if not by and Path(path).suffix.lower() not in (".csv", ".tsv", ".xlsx"):
        return pd.DataFrame(
            {
                "language": [Path(path).stem],
                "path": [str(path)],
                "text": [read_text(path, encoding)],
            }
        )
    found = TEXTS.read(path, columns, encoding)
    table, headings = found.rows, {heading_key(heading): heading for heading in found.others}
    if "text" not in table:
        table["text"] = [read_text(Path(path).parent / file, encoding) for file in table.file]
    for name in by:
        if heading_key(name) in headings:
            table[name] = found.others[headings.pop(heading_key(name))]
        elif name not in table:
            raise InputError(f"{path}: the table of texts has no column named {name!r}")
    found.note_unused(list(headings.values()))
    return table
