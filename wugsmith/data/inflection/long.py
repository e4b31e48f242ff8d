"""Tables with a row for each cell: UniMorph's, the shared tasks', and the forms of Paralex."""

import math
import re
from dataclasses import replace

import pandas as pd

from wugsmith.data.files.notes import note
from wugsmith.data.files.roles import Columns, Match, ask
from wugsmith.data.files.table import Table
from wugsmith.data.inflection.columns import (
    ADD_HEADER,
    ALIKE,
    LONG,
    TITLE_ROWS,
    hardly_repeat,
    holds_tags,
    likeness,
    looks_like_tags,
    mostly_tags,
    with_own_features,
)
from wugsmith.errors import InputError, quote

_DERIVATION = re.compile(r"[A-Z.]+:[A-Z.]+")  # UniMorph's derivations have tags such as `N:ADJ`.
_ENDS_IN_TAG = re.compile(r"[^\sA-Z0-9] +[A-Z][A-Z.]*$")
_NUMBER = re.compile(r"[\d.,]*")
_SAMPLE = 500  # Rows that a check looks at.


def match_long(table: Table, columns: Columns = None) -> Match:
    """The columns with their roles, checked for sense. Those without a role are noted."""
    kind = with_own_features(LONG, table, columns)
    if not kind.has_header(table, columns):
        table = _without_title(table)
        if not columns:
            _check_bare(table)
    found = kind.read(table, columns)
    unused = list(found.others)
    if "lemma" in found.rows and "source" in found.rows:
        # Beside a lemma, a column headed `source` says where the form was found.
        unused.append(found.headings.get("source", "source"))
        found = replace(found, rows=found.rows.drop(columns="source"))
    has_both = found.headings.get("form") == "orth_form" and "phon_form" in found.others
    if has_both and not any(found.rows.form):  # Paralex allows either column to stay empty.
        return match_long(table, {**(columns or {}), "form": "phon_form"})
    if found.layout:
        _check_other_columns(found, columns)
        _check_strays(found)
    _check_tags(found)
    found.note_unused(unused)
    return found


def with_numbers(found: Match) -> pd.DataFrame:
    """The rows, with frequencies as numbers."""
    if "frequency" not in found.rows:
        return found.rows
    return found.rows.assign(frequency=found.counts("frequency", empty=math.nan))


def _without_title(table: Table) -> Table:
    """Without a header, a title is the lines of one cell at the top, unless they hold tags."""
    start = next((at for at, row in enumerate(table.rows) if len(row) > 1), 0)
    if not 0 < start <= TITLE_ROWS or any(";" in row[0] for row in table.rows[:start]):
        return table
    note(f"{table.name}: not using the rows above line {table.lines[start]}")
    return table.select(range(start, len(table.rows)))


def _check_bare(table: Table) -> None:
    """Name the cause where a table without a header can have no layout."""
    sample = table.select(range(0, len(table.rows), 1 + len(table.rows) // _SAMPLE))
    width = max(map(len, sample.rows))
    first, *rest = sample.columns({str(n): n for n in range(width)}).to_numpy().T.tolist()
    line = table.lines[0]
    # Between spaces, `cat N;ACC;PL cats` reads as three cells with semicolons for tabs.
    is_cut = 2 * sum(bool(_ENDS_IN_TAG.search(cell[-200:])) for cell in first) > len(first)
    if 2 * sum(len(row) == 1 for row in sample.rows) > len(first) or (
        is_cut and not any(";" in cell for row in sample.rows for cell in row)
    ):
        raise table.error(line, "found 1 column; separate lemma, tags and form by tabs")
    if width > 3 and len(set(first)) == len(first) > 1 and all(map(str.isdigit, first)):
        raise table.error(line, f"the first column numbers the rows; {ADD_HEADER}")
    has_tags = any(map(mostly_tags, rest[:2]))
    is_lemma = any(likeness(first, cells) > ALIKE for cells in rest[:2])
    if mostly_tags(first) and not has_tags and not is_lemma:
        advice = "turn the table if its columns are lexemes, or"
        raise table.error(line, f"the tags come first; {advice} {ADD_HEADER}")
    if not has_tags and not any(holds_tags(cells, first) for cells in rest[:2]):
        raise table.error(
            line, f"no column holds tags, where the second or third should; {ADD_HEADER}"
        )


def _check_other_columns(found: Match, columns: Columns) -> None:
    """Without a header, a column beyond the third must not be one that matters."""
    if "lemma" not in found.rows or "form" not in found.rows:
        return
    lemmas, tags, forms = (found.rows[role].tolist() for role in ("lemma", "tags", "form"))
    for name, column in found.others.items():
        cells = column.tolist()
        is_form = likeness(lemmas, cells) > likeness(lemmas, forms) + ALIKE / 2
        is_tags = mostly_tags(cells) and ";" in "".join(cells) and ";" not in "".join(tags)
        if is_form or is_tags:
            raise InputError(
                f"{found.table.name}: cannot tell the tags from the forms; {ADD_HEADER}"
            )
        # Frequencies matter only where a cell has several forms.
        may_count = all(map(_NUMBER.fullmatch, cells)) and "frequency" not in (columns or {})
        if may_count and found.rows.duplicated(["lemma", "tags"]).any():
            raise ask(found.table.name, str(found.other_places[str(name)] + 1), "frequency")
        if 2 * sum(map(bool, cells)) < len(cells):
            line = column.index[column != ""][0]
            cause = (
                f"expected 3 columns, found {len(found.table.rows[found.table.lines.index(line)])}"
            )
            raise found.table.error(
                line, f"{cause}; to keep further columns, name them in a header"
            )


def _check_strays(found: Match) -> None:
    """Catch a header in unknown words, and rows in another order than the rest."""
    rows = found.rows
    odd = [tags for tags in set(rows.tags.tolist()) if not looks_like_tags(tags)]
    strays = rows[rows.tags.isin(odd)]
    if 2 * len(strays) > len(rows):
        return
    for line, row in strays.iterrows():
        if line == rows.index[0] and len(strays) == 1 and row.tags.isalpha():
            raise found.table.error(line, f"{quote(row.tags)} looks like a heading; {ADD_HEADER}")
        if row.tags and looks_like_tags(row.get("form", "")):
            cause = f"expected tags, found {quote(row.tags)}: the columns are swapped"
            raise found.table.error(line, cause)


def _check_tags(found: Match) -> None:
    tags = found.rows.tags.tolist()
    words = found.rows["lemma" if "lemma" in found.rows else "source"].tolist()
    if hardly_repeat(tags, words):
        where = quote(found.headings.get("tags") or f"column {found.places['tags'] + 1}")
        cause = f"those under {where}, such as {quote(tags[0])}, hardly ever repeat"
        raise InputError(f"{found.table.name}: no column holds tags: {cause}")
    if all(map(_DERIVATION.fullmatch, set(tags))):
        note(
            f"{found.table.name}: these are derivations, not inflections; tags such as "
            f"{quote(tags[0])} do not say which affix to add"
        )
