"""UniMorph files, in the column orders of all the SIGMORPHON shared tasks."""

from collections import Counter

import pandas as pd

from wugsmith.data.files.table import StrPath, Table, read_table
from wugsmith.data.inflection.columns import ADD_HEADER, guess_columns, looks_like_tags
from wugsmith.data.inflection.forms import INPUTS, check_cells
from wugsmith.errors import quote

_HEADINGS = {
    **dict.fromkeys(["lemma", "lemmas", "lexeme", "citation form"], "lemma"),
    **dict.fromkeys(["tags", "tag", "features", "feats", "msd", "unimorph"], "tags"),
    **dict.fromkeys(["form", "forms", "inflected", "inflected form", "inflection"], "form"),
    **dict.fromkeys(["wordform", "prediction"], "form"),
    **dict.fromkeys(["source", "source form"], "source"),
    **dict.fromkeys(["source_tags", "source tags"], "source_tags"),
    "rank": "rank",
    "probability": "probability",
}
# These give way to a plainer heading: beside `tags`, a gloss is a translation.
_LOOSE_HEADINGS = {
    **dict.fromkeys(["stem", "root", "base"], "lemma"),
    **dict.fromkeys(["word", "target"], "form"),
    "gloss": "tags",
}


def read_unimorph(path: StrPath, encoding: str = "utf-8") -> pd.DataFrame:
    """Read training or gold data. The columns `lemma`, `tags` and `form` keep the file's order.

    A reinflection file has `source`, and perhaps `source_tags`, in place of `lemma`.
    """
    table = read_table(path, encoding)
    rows = _named_columns(table)
    rows = rows[[column for column in rows if column in (*INPUTS, "form")]]
    if "form" not in rows:
        raise table.error(rows.index[0], "expected 3 columns (lemma, tags, form), with no gaps")
    return _checked(table, rows, list(rows))


def read_inputs(path: StrPath, encoding: str = "utf-8") -> pd.DataFrame:
    """Read the cells to inflect. A form column is ignored."""
    table = read_table(path, encoding)
    rows = _named_columns(table)
    columns = [column for column in rows if column in INPUTS]
    return _checked(table, rows[columns], columns)


def read_predictions(path: StrPath, encoding: str = "utf-8") -> pd.DataFrame:
    """Read a shared-task submission, or top-k lists with a header. A form may be empty."""
    table = read_table(path, encoding)
    rows = _named_columns(table)
    if "form" not in rows:
        raise table.error(rows.index[0], "there is no column of predicted forms")
    for column in {"rank", "probability"}.intersection(rows):
        rows[column] = [table.number(cell, line) for line, cell in rows[column].items()]
    if "probability" in rows and len(wrong := rows.index[~rows.probability.between(0, 1)]):
        raise table.error(wrong[0], "a probability must be from 0 to 1")
    return _checked(table, rows, [column for column in rows if column in INPUTS])


def read_words(path: StrPath, encoding: str = "utf-8", lemmas: bool = False) -> list[str]:
    """Read one word a line, or the forms of a table, and its `lemmas` if they are wanted."""
    table = read_table(path, encoding)
    if (headings := _headings(table, ["form"])) and _is_headed(table):
        rows = table.records(headings, ["form"])
    elif all(len(row) == 1 for row in table.rows):
        rows = table.columns({"form": 0})
    else:
        rows = read_unimorph(path, encoding)
    columns = ["form", *["lemma"] * (lemmas and "lemma" in rows)]
    return _checked(table, rows, columns)[columns].to_numpy().T.ravel().tolist()


def _headings(table: Table, required: list[str]) -> dict[str, str]:
    """The headings to read a table by; none if it has no header with the required columns."""
    header = table.find_header(_HEADINGS | _LOOSE_HEADINGS, required)
    if header is None:
        return {}
    taken = {_HEADINGS.get(cell.casefold()) for cell in table.rows[header]}
    return _HEADINGS | {name: of for name, of in _LOOSE_HEADINGS.items() if of not in taken}


def _is_headed(table: Table) -> bool:
    """In a bare list, `word` or `target` is more likely a word than a heading."""
    if all(len(row) == 1 for row in table.rows):
        return len(table.rows) > 1 and table.rows[0][0].casefold() == "form"
    return not any(map(looks_like_tags, table.rows[0])) or len(table.rows[0]) == 1


def _checked(table: Table, rows: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    check_cells(rows, columns, table.error)
    return rows.reset_index(drop=True)


def _named_columns(table: Table) -> pd.DataFrame:
    for word in ("lemma", "source"):
        headings = _headings(table, [word, "tags"])
        header = table.find_header(headings, [word, "tags"])
        if header is not None:
            _check_widths(table, header + 1, 2, len(table.rows[header]))
            rows = table.records(headings, [word, "tags"])
            # Beside a lemma, a column headed `source` says where the form was found.
            return rows.drop(columns="source", errors="ignore") if word == "lemma" else rows
    usual = Counter(map(len, table.rows)).most_common(1)[0][0]
    names = guess_columns(table, usual)
    fewest = len(names) - (names[-1] == "form")
    _check_widths(table, 0, fewest, None if usual > len(names) else len(names))
    rows = table.columns({name: place for place, name in enumerate(names)})
    _check_tags_in_place(table, rows)
    return rows if "form" not in rows or any(rows.form.tolist()) else rows.drop(columns="form")


def _check_widths(table: Table, start: int, fewest: int, most: int | None) -> None:
    for row, line in zip(table.rows[start:], table.lines[start:], strict=True):
        if len(row) < fewest or (most and len(row) > most):
            advice = "; to keep further columns, name them in a header" * (len(row) > fewest)
            raise table.error(line, f"expected {most or 3} columns, found {len(row)}{advice}")


def _check_tags_in_place(table: Table, rows: pd.DataFrame) -> None:
    """Catch a header in unknown words, and rows in another order than the rest."""
    tags = rows.tags.tolist()
    odd = {cell for cell in set(tags) if not looks_like_tags(cell)}
    strays = [(line, cell) for line, cell in zip(rows.index, tags, strict=True) if cell in odd]
    if 2 * len(strays) > len(tags):
        return
    for line, cell in strays:
        if line == rows.index[0] and len(strays) == 1 and cell.isalpha():
            raise table.error(line, f"{quote(cell)} looks like a heading; {ADD_HEADER}")
        if looks_like_tags(rows.form[line]):
            raise table.error(line, f"expected tags, found {quote(cell)}: the columns are swapped")
