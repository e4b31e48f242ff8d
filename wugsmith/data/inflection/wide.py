"""Tables with a row for each lexeme and a column for each cell."""

import re
from dataclasses import replace

from wugsmith.data.files.roles import IGNORE, Columns, Match, heading_key, unheaded
from wugsmith.data.files.table import Table
from wugsmith.data.inflection.columns import (
    LONG,
    TITLE_ROWS,
    WIDE,
    is_filled,
    likeness,
    mostly_tags,
    names_features,
    with_own_features,
)
from wugsmith.errors import InputError, quote

_RELATED = 0.4  # Unrelated words share about a quarter of their letters, and related ones most.
_COMPARED = 8  # The columns of forms that a doubtful column is compared with.
_LONG_ONLY = {"tags", "form", "source_tags"}
# The `heading_key`s of columns that people keep beside paradigms.
_NO_CELL = re.compile(
    r"(gloss|translation|meaning|english|definition|note|comment|remark|example|source|reference"
    r"|page|speaker|dialect|transcription|pronunciation|freq|unnamed).*"
    r"|id|no|nr|number|#|ref|date|ipa|label|count|tokens|stem|root|base|citationform|headword"
    r"|(lexeme|lemma|entry|word)(id|freq.*)?|class|declension|conjugation"
)


def wide_header(table: Table, columns: Columns = None) -> int | None:
    """The position of the row that heads a wide table, if this is one."""
    if _LONG_ONLY.intersection(role for role, heading in (columns or {}).items() if heading):
        return None
    named = {heading_key(heading) for role, heading in (columns or {}).items() if role == "lemma"}
    for position, row in enumerate(table.rows[: 1 if table.is_frame else TITLE_ROWS]):
        # A gloss is tags in a long table, and `word` a form; beside named cells they are not.
        roles = {LONG.role_of(c) for c in row if heading_key(c) not in ("gloss", "word")}
        if roles & _LONG_ONLY:
            return None
        if not table.is_title(position) or len(row) < 2:
            continue
        has_lemma = any(WIDE.role_of(c) == "lemma" or heading_key(c) in named for c in row)
        cells = [place for place, text in enumerate(row) if names_features(text)]
        below = table.rows[position + 1 : position + 1 + TITLE_ROWS]
        is_data = not (below or _is_lemma_heading(row[0])) or any(
            _tags_below(below, place, row[0]) for place in cells
        )
        is_glossed = not cells and "gloss" in map(heading_key, row) and len(row) <= 3
        if (table.is_frame or not is_data) and not is_glossed and (has_lemma or len(cells) > 1):
            return position
    return None


def _is_lemma_heading(text: str) -> bool:
    """Other headings for the lemma, such as `word`, may well be the first word of a list."""
    return heading_key(text) in ("lemma", "lexeme")


def _tags_below(rows: list[list[str]], place: int, first_heading: str) -> bool:
    """In a file without a header, tags stand above more tags."""
    cells = [row[place] for row in rows if place < len(row) and is_filled(row[place])]
    if _is_lemma_heading(first_heading) and all(map(str.isalpha, cells)):
        return False  # These are forms in capitals.
    return mostly_tags(cells)


def match_wide(table: Table, header: int, columns: Columns = None) -> Match:
    """The lemmas and their features as `rows`, and the cells of the paradigm as `others`."""
    kind = with_own_features(WIDE, table, columns)
    headed = replace(table.select(range(header, len(table.rows))), is_frame=True)
    found = kind.read(headed, columns)
    labels = found.others.get(unheaded(0))
    if "lemma" not in found.rows and labels is not None and not labels.str.isdecimal().all():
        # R and pandas write the lemmas, as the labels of the rows, under no heading.
        found = kind.read(headed, {**(columns or {}), "lemma": 1})

    headings = [
        heading
        for heading, place in found.other_places.items()
        if heading != unheaded(place) and not _NO_CELL.fullmatch(heading_key(heading))
    ]
    # An empty column is a cell to fill only if its heading says so.
    cells = [h for h in headings if names_features(h) or any(map(is_filled, found.others[h]))]
    found.note_unused([heading for heading in found.others if heading not in cells])
    if not cells:
        raise table.error(table.lines[header], "no column holds tags or is headed by a cell's name")
    for heading in cells:
        _check_forms(found, heading, cells)
    return replace(found, others=found.others[cells])


def _check_forms(found: Match, heading: str, cells: list[str]) -> None:
    """A column whose heading names no features is a cell only if it holds forms of the lexeme."""
    if names_features(heading.lower() if heading.isalpha() else heading):  # `TYPE` is no tag.
        return
    words = found.others[heading].tolist()
    others = [found.others[other] for other in cells if other != heading][:_COMPARED]
    if "lemma" in found.rows:
        others.append(found.rows.lemma)
    if max((likeness(words, column.tolist()) for column in others), default=0) < _RELATED:
        raise InputError(
            f"{found.table.name}: the column {quote(heading)} does not seem to hold forms; say "
            f"what it is with --column {IGNORE}={quote(heading)}, --column tags={quote(heading)} "
            f"or, for a feature of the lemma, --column lemma:NAME={quote(heading)}. "
            "If it is a cell, head it with tags, such as N;PL or nom.pl"
        )
