"""Lexicons of child-directed nouns, and test items with children's rates.

The layout is that of SIGMORPHON 2023, part 3: lemma, case, form, the lemma and the form in IPA,
frequency, and for test items the share of children who gave the right form. A table without IPA
columns is taken to be in IPA already.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from wugsmith import limits
from wugsmith.data.files.roles import Columns, Kind, Layout, Role
from wugsmith.data.files.table import Source, as_table
from wugsmith.data.inflection.forms import check_cells
from wugsmith.data.inflection.tags import parse_tags
from wugsmith.errors import InputError, in_row, quote

LEXICON = ["lemma", "case", "form", "lemma_ipa", "form_ipa", "frequency"]
MOST_FREQUENT = 1e12
CHILDREN = 20  # Behind each rate, unless the user says otherwise: the files do not.

_NUMBERS = {"frequency": MOST_FREQUENT, "count": MOST_FREQUENT, "rate": 1}
_ALL = [*LEXICON, "rate"]
_FEW_ROWS = 20  # In so few, every case may be another.


def _has_cases(rows: pd.DataFrame) -> bool:
    """Cases repeat where forms do not, and the first row is not a header in other words."""
    cases = rows["case"].nunique()
    is_header = sum(NOUNS.role_of(cell) is not None for cell in rows.iloc[0]) > 1
    are_forms = (
        "form" in rows and rows["form"].nunique() < cases and rows["form"].str.isupper().all()
    )
    return not is_header and not are_forms and (len(rows) <= _FEW_ROWS or 2 * cases <= len(rows))


def _layout(*roles: str) -> Layout:
    """Where a layout has a word, it has no number; a bad number is reported later, by its line."""

    def fits(rows: pd.DataFrame) -> bool:
        is_numeric = {role: rows[role].str.fullmatch(r"[-\d.,]+").any() for role in roles}
        counts_nothing = "frequency" in rows and not is_numeric["frequency"]
        has_number_for_word = any(is_numeric.get(role) for role in ("lemma_ipa", "form_ipa"))
        return _has_cases(rows) and not counts_nothing and not has_number_for_word

    return Layout(roles, fits)


NOUNS = Kind(
    "a table of nouns",
    roles=[
        Role("lemma", loose=["noun", "lexeme"]),
        Role("case", loose=["tags", "tag", "features"]),
        Role("form", loose=["inflected form", "inflected", "target"]),
        Role("lemma_ipa", ["ipa lemma"]),
        Role("form_ipa", ["ipa form"], loose=["target ipa", "ipa"]),
        Role("frequency", ["freq", "form frequency"], loose=["count", "token frequency", "tokens"]),
        Role("rate", loose=["proportion correct", "accuracy", "correct"]),
    ],
    needs=[["lemma", "case"], ["lemma_ipa", "case"]],
    layouts=[
        *(_layout(*_ALL[:width]) for width in (2, 3, 5, 6, 7)),
        _layout("lemma", "case", "form", "frequency"),
        _layout("lemma", "case", "form", "frequency", "rate"),
    ],
)
ERROR_COUNTS = Kind(
    "a table of errors",
    roles=[Role("type", ["error type"], loose=["error"]), Role("count", loose=["n", "frequency"])],
    needs=[["type", "count"]],
    layouts=[Layout(["type", "count"])],
)

Complaint = Callable[[Any, object], InputError]
Cases = Mapping[str, str] | None  # A lexicon's, by `case_key`: any other is refused.


def read_lexicon(path: Source, encoding: str = "utf-8", *, columns: Columns = None) -> pd.DataFrame:
    """Read the nouns that a child hears.

    Args:
        path: A file or a DataFrame. Without a header, the columns are in the order below.
        encoding: Of a text file without a byte-order mark.
        columns: Headings for roles, which are named like the columns below.

    Returns:
        Columns `lemma`, `case`, `form`, `lemma_ipa`, `form_ipa` and `frequency`.

    Raises:
        InputError: If a column is missing or unclear, or a cell cannot be read.
    """
    return _read(path, encoding, columns, LEXICON)


def read_items(
    path: Source, encoding: str = "utf-8", cases: Cases = None, *, columns: Columns = None
) -> pd.DataFrame:
    """The cells to predict, with their right forms if the file has them. Rates are not read."""
    return _read(path, encoding, columns, ["lemma", "case"], LEXICON[2:5], cases)


def read_rates(
    path: Source, encoding: str = "utf-8", cases: Cases = None, *, columns: Columns = None
) -> pd.DataFrame:
    """Read test items, with the share of children who gave the right form.

    Args:
        path: A file or a DataFrame. Without a header, the columns are in the order below.
        encoding: Of a text file without a byte-order mark.
        cases: A lexicon's cases. If they are given, any other is refused.
        columns: Headings for roles, which are named like the columns below.

    Returns:
        Columns `lemma`, `case`, `form`, any of `lemma_ipa`, `form_ipa` and `frequency`, and `rate`.

    Raises:
        InputError: If a column is missing or unclear, or a cell cannot be read.
    """
    return _read(path, encoding, columns, ["lemma", "case", "form", "rate"], LEXICON[3:], cases)


def read_error_counts(
    path: Source, encoding: str = "utf-8", *, columns: Columns = None
) -> pd.Series:
    """Two columns: a type of error, and how often children made it."""
    found = ERROR_COUNTS.read(path, columns, encoding)
    rows = found.rows.assign(count=found.counts("count"))
    return checked(rows, ["type", "count"], error=found.table.error).groupby("type")["count"].sum()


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


def _read(
    path: Source,
    encoding: str,
    columns: Columns,
    required: Sequence[str],
    optional: Sequence[str] = (),
    cases: Cases = None,
) -> pd.DataFrame:
    found = NOUNS.read(NOUNS.untitled(as_table(path, encoding), columns), columns)
    table, rows = found.table, found.rows
    for column in ("lemma", "form"):
        if column not in rows and f"{column}_ipa" in rows:
            rows[column] = rows[f"{column}_ipa"]
    if missing := [name for name in required if name.removesuffix("_ipa") not in rows]:
        advice = f"name it in a header, or with --column {missing[0]}=HEADING"
        raise table.error(table.lines[0], f"found no column for the {missing[0]}; {advice}")
    wanted = [*required, *(name for name in optional if name in rows and any(rows[name]))]
    for column in filter(_NUMBERS.__contains__, wanted):
        rows[column] = found.numbers(column) if column == "rate" else found.counts(column)
    rows = checked(rows, wanted, error=table.error, cases=cases)
    return rows[[column for column in _ALL if column in rows]].reset_index(drop=True)
