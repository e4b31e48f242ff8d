"""Lexicons of child-directed nouns, and test items with children's rates.

The layout is that of SIGMORPHON 2023, part 3: lemma, case, form, the lemma and the form in IPA,
frequency, and for test items the share of children who gave the right form. A table without IPA
columns is taken to be in IPA already.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from wugsmith import limits
from wugsmith.data.files.table import StrPath, Table, read_table
from wugsmith.data.inflection.forms import check_cells
from wugsmith.data.inflection.tags import parse_tags
from wugsmith.errors import InputError, in_row, quote

LEXICON = ["lemma", "case", "form", "lemma_ipa", "form_ipa", "frequency"]
MOST_FREQUENT = 1e12
CHILDREN = 20  # Behind each rate, unless the user says otherwise: the files do not.

_NUMBERS = {"frequency": MOST_FREQUENT, "count": MOST_FREQUENT, "rate": 1}
_HEADINGS = {
    spelled: column
    for column, headings in {
        "lemma": ["lemma", "noun", "lexeme"],
        "case": ["case", "tags", "tag", "features"],
        "form": ["form", "target", "inflected", "inflected form"],
        "lemma_ipa": ["lemma ipa", "ipa lemma", "lemma (ipa)"],
        "form_ipa": ["form ipa", "ipa form", "form (ipa)", "target ipa", "ipa"],
        "frequency": ["frequency", "freq", "count", "form frequency"],
        "rate": ["rate", "accuracy", "correct", "proportion correct"],
    }.items()
    for heading in headings
    for spelled in (heading, heading.replace(" ", "_"), heading.replace(" ", "-"))
}
_LAYOUTS = {
    2: ["lemma", "case"],
    3: ["lemma", "case", "form"],
    4: ["lemma", "case", "form", "frequency"],
    5: LEXICON[:-1],
    6: LEXICON,
    7: [*LEXICON, "rate"],
}
_ADD_HEADER = "name the columns in a first line, from " + ", ".join(_LAYOUTS[7])

Complaint = Callable[[Any, object], InputError]
Cases = Mapping[str, str] | None  # A lexicon's, by `case_key`: any other is refused.


def read_lexicon(path: StrPath, encoding: str = "utf-8") -> pd.DataFrame:
    """Columns: lemma, case, form, lemma_ipa, form_ipa, frequency."""
    return _read(path, encoding, LEXICON)


def read_items(path: StrPath, encoding: str = "utf-8", cases: Cases = None) -> pd.DataFrame:
    """The cells to predict, with their right forms if the file has them. Rates are not read."""
    return _read(path, encoding, ["lemma", "case"], LEXICON[2:5], cases)


def read_rates(path: StrPath, encoding: str = "utf-8", cases: Cases = None) -> pd.DataFrame:
    """Test items with `rate`, the share of children who gave the right form."""
    return _read(path, encoding, ["lemma", "case", "form", "rate"], LEXICON[3:], cases)


def read_error_counts(path: StrPath, encoding: str = "utf-8") -> pd.Series:
    """Two columns: a type of error, and how often children made it."""
    table = read_table(path, encoding)
    headings = {"error_type": "type", "error type": "type", "type": "type", "count": "count"}
    if table.find_header(headings, ["type", "count"]) is None:
        rows = table.columns({"type": 0, "count": 1})
    else:
        rows = table.records(headings, ["type", "count"])
    rows["count"] = _numbers(table, rows["count"])
    return checked(rows, ["type", "count"], error=table.error).groupby("type")["count"].sum()


def case_key(case: str) -> str:
    """One spelling of a case, whatever its capitals and the order of its tags."""
    return parse_tags(case.upper()).key


def check_children(children: int) -> None:
    if not 1 <= children <= limits.CHILDREN:
        most = f"{limits.CHILDREN:,}"
        raise InputError(f"the number of children must be from 1 to {most}, not {children}")


def checked(
    table: pd.DataFrame,
    required: Sequence[str],
    optional: Sequence[str] = (),
    error: Complaint = in_row,
    cases: Cases = None,
) -> pd.DataFrame:
    """The wanted columns of a table, once every cell of them is seen to be valid."""
    if not isinstance(table, pd.DataFrame):
        raise InputError("expected a DataFrame; read a file with data.read_lexicon or read_rates")
    if "form_ipa" in required and "lemma_ipa" in required:
        table = _with_ipa(table, error)
    if missing := [column for column in required if column not in table]:
        raise InputError(f"the table has no column named {missing[0]!r}")
    wanted = [*required, *(column for column in optional if column in table)]
    check_cells(table, [column for column in wanted if column not in _NUMBERS], error)
    for case in dict.fromkeys(table["case"]) if "case" in wanted else ():
        try:
            _check_case(case, cases)
        except InputError as cause:
            raise error(table.index[table["case"] == case][0], cause) from None
    for column in filter(_NUMBERS.__contains__, wanted):
        values = pd.to_numeric(table[column], errors="coerce").astype(float)
        if len(wrong := np.flatnonzero(~values.between(0, _NUMBERS[column]))):
            found = quote(table[column].iloc[wrong[0]])
            cause_ = f"a {column} must be from 0 to {_NUMBERS[column]:,.0f}, not {found}"
            raise error(table.index[wrong[0]], cause_)
        table = table.assign(**{column: values})
    return table[wanted]


def _with_ipa(table: pd.DataFrame, error: Complaint) -> pd.DataFrame:
    """Words with no IPA beside them are IPA, unless the other words show that they are spelled."""
    for word, other in (("lemma", "form"), ("form", "lemma")):
        if f"{word}_ipa" not in table and word in table:
            if {other, f"{other}_ipa"} <= set(table) and any(table[other] != table[f"{other}_ipa"]):
                raise error(table.index[0], f"the {other} has IPA beside it; add {word}_ipa too")
            table = table.assign(**{f"{word}_ipa": table[word]})
    return table


def _check_case(case: str, cases: Cases) -> None:
    key = case_key(case)
    if cases is not None and key not in cases:
        known = ", ".join(sorted(cases.values())[:30])
        raise InputError(f"the lexicon has no case {quote(case)}; it has {known}")


def _numbers(table: Table, cells: pd.Series) -> list[float]:
    if "" in cells.tolist():
        raise table.error(cells.index[cells == ""][0], f"the {cells.name} is missing")
    # Among whole counts, 1.200 is as likely twelve hundred.
    dotted = {line: cell for line, cell in cells.items() if "." in cell}
    if cells.name != "rate" and all(
        re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", c) for c in dotted.values()
    ):
        for line, cell in dotted.items():
            raise table.error(
                line, f"{cell} is ambiguous: write {cell.replace('.', '')} or {cell}0"
            )
    return [table.number(cell, line) for line, cell in cells.items()]


def _read(
    path: StrPath,
    encoding: str,
    required: Sequence[str],
    optional: Sequence[str] = (),
    cases: Cases = None,
) -> pd.DataFrame:
    table = read_table(path, encoding)
    rows = _named_columns(table)
    for column in ("lemma", "form"):
        if column not in rows and f"{column}_ipa" in rows:
            rows[column] = rows[f"{column}_ipa"]
    if missing := [name for name in required if name.removesuffix("_ipa") not in rows]:
        raise table.error(table.lines[0], f"found no column for the {missing[0]}; {_ADD_HEADER}")
    wanted = [*required, *(name for name in optional if name in rows and any(rows[name]))]
    for column in filter(_NUMBERS.__contains__, wanted):
        rows[column] = _numbers(table, rows[column])
    rows = checked(rows, wanted, error=table.error, cases=cases)
    return rows[[column for column in _LAYOUTS[7] if column in rows]].reset_index(drop=True)


def _named_columns(table: Table) -> pd.DataFrame:
    for word in ("lemma", "lemma_ipa"):
        if (header := table.find_header(_HEADINGS, [word, "case"])) is not None:
            _check_widths(table, header + 1, len(table.rows[header]))
            return table.records(_HEADINGS, [word, "case"])
    widths = [len(row) for row in table.rows]
    usual = max(set(widths), key=lambda width: (widths.count(width), width))
    if usual == 6 and 7 in widths:  # Some rates are missing.
        usual = 7
    if usual not in _LAYOUTS:
        raise table.error(table.lines[0], f"found {usual} column(s); {_ADD_HEADER}")
    _check_widths(table, 0, usual)
    names = _LAYOUTS[usual]
    if usual == 5 and table.rows[0][-1][0].isdigit():
        names = [*_LAYOUTS[4], "rate"]
    return table.columns({name: place for place, name in enumerate(names)})


def _check_widths(table: Table, start: int, most: int) -> None:
    for row, line in zip(table.rows[start:], table.lines[start:], strict=True):
        if len(row) > most:
            raise table.error(line, f"expected {most} columns, found {len(row)}")
