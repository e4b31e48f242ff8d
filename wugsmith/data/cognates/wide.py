"""Wide tables: a row for each cognate set, and a column for each language.

In STARLING's layout a row is a concept, and beside each language stand its cognate classes.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd
import regex

from wugsmith.data.cognates.layout import (
    Cell,
    CognateFile,
    Entry,
    has_word,
    note_unclassed,
    set_id,
)
from wugsmith.data.cognates.sets import MISSING_WORDS
from wugsmith.data.files.notes import note
from wugsmith.data.files.roles import (
    Columns,
    Kind,
    Match,
    Role,
    heading_key,
    unheaded,
    without_missing,
)
from wugsmith.data.files.table import Table
from wugsmith.errors import InputError, quote

_IDS = (
    *("cogid", "cogids", "cognate id", "cognate set id", "cogset id", "set id", "ids", "cog"),
    *("cognate set", "cogset", "set", "cognate", "#", "no", "nr", "number", "index", "key"),
    *("entry", "item", "label", "character", "concept", "gloss", "meaning", "word"),
)
WIDE = Kind("a table of cognate sets", [Role("id", loose=_IDS)], needs=[[]], keeps_others=True)

# The headings of columns that describe a set or a word, as `heading_key` spells them.
_REMARK = regex.compile(
    r".*(notes?|comments?|remarks?|gloss(es)?|meaning|translation|etymology|concept(icon)?(id)?)|"
    r"sources?|references?|pages?|pos|partofspeech|category|semanticfield|domain"
)
_CLASS_SUFFIX = regex.compile(r"#|cog(nate|nacy)?(id|set|class)?|class|set|id|no|num(ber)?")
_NUMBER = regex.compile(r"[-−]?\d+([.,]\d+)?")
# What no language is called: a number, a missing word, a protoform, IPA, or segments.
_NO_NAME = regex.compile(r"\d+|[-?]|\*\S*|.*[˥˦˧˨˩ː].*|\S{1,3}( \S{1,3}){2,}")
_HAN = regex.compile(r"\p{Han}")
_WORD_LIST_HEADINGS = {"language", "languageid", "doculect", "tokens", "segments"}
_TITLE_ROWS = 20


def read_wide(table: Table, columns: Columns, named: Collection[str]) -> CognateFile:
    """`named` are languages that the user or a model has named, whatever they look like."""
    keys = set(map(heading_key, named))
    header = _header(table)
    match = WIDE.read(table, columns, header=header)
    if heading_key(match.headings.get("id", "")) in keys:
        match = WIDE.read(table, {**(columns or {}), "id": ""}, header=header)
    _check_headings(match)

    classes = _class_columns(list(match.others))
    ids = match.rows.get("id")
    first = next((name for name, place in match.other_places.items() if place == 0), None)
    if first and (heading_key(first) in keys or not _holds_ids(match.others[first])):
        first = None
    if ids is None and first:
        ids = match.others[first]
    rest = [name for name in match.others if name != first and name not in classes.values()]
    languages = [name for name in rest if heading_key(name) in keys or not _is_remark(name)]
    unused = [first] if first and "id" in match.rows else []
    match.note_unused([*unused, *(name for name in rest if name not in languages)])
    if not languages:
        raise table.error(table.lines[header], "expected a header that names the languages")
    for name in languages:
        _check_words(match, name)

    sets = pd.DataFrame(
        {name: without_missing(table, match.others[name], MISSING_WORDS) for name in languages}
    )
    sets.insert(0, "id", list(map(str, range(1, len(sets) + 1))) if ids is None else ids)
    if classes:
        return _by_class(match, sets, classes)
    blanks = {
        (line, match.other_places[name]): [Cell(row, name)]
        for name in languages
        for row, (line, text) in enumerate(zip(sets.index, sets[name].tolist(), strict=True))
        if not has_word(match, text, line)
    }
    return CognateFile(match, sets, blanks)


def _header(table: Table) -> int:
    """Rows above the header, with far fewer cells, are a title."""
    filled = [sum(map(bool, row)) for row in table.rows[:_TITLE_ROWS]]
    header = next(at for at, cells in enumerate(filled) if 2 * cells > max(filled))
    names = table.rows[header]
    if (
        2 * sum(bool(_NO_NAME.fullmatch(name)) for name in names) >= len(names)
        or names[0].isdigit()
    ):
        raise table.error(table.lines[header], "expected a header that names the languages")
    if not _WORD_LIST_HEADINGS.isdisjoint(map(heading_key, names)):
        cause = (
            "a word list needs DOCULECT, TOKENS or IPA, and COGID, or --column ROLE=HEADING; "
            "a wide table has a column for each language"
        )
        raise table.error(table.lines[header], cause)
    seen = set()
    for name in filter(None, names):
        if name.casefold() in seen:
            raise table.error(table.lines[header], f"two columns are named {quote(name)}")
        seen.add(name.casefold())
    return header


def _check_headings(match: Match) -> None:
    """Only the first column, of row labels, may go without a heading."""
    for name, place in match.other_places.items():
        if place and name == unheaded(place):
            line, cell = next((line, cell) for line, cell in match.others[name].items() if cell)
            raise match.table.error(line, f"{quote(cell)} is in a column with no heading")


def _is_remark(heading: str) -> bool:
    return bool(WIDE.role_of(heading) or _REMARK.fullmatch(heading_key(heading)))


def _holds_ids(column: pd.Series) -> bool:
    """Whether a first column has no heading, or holds serial numbers or Han characters."""
    cells = [cell for cell in column if cell]
    stems = {regex.sub(r"\d[\d._-]*$", "#", cell).lstrip("-") for cell in cells}
    is_serial = len(stems) == 1 and min(stems).endswith("#") and (len(cells) > 1 or stems == {"#"})
    is_han = 2 * sum(bool(_HAN.match(cell)) for cell in cells) > len(cells)
    return column.name == unheaded(0) or is_serial or is_han


def _check_words(match: Match, language: str) -> None:
    cells = [cell for cell in match.others[language].unique() if any(map(str.isalnum, cell))]
    if 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > len(cells):
        raise InputError(
            f"{match.table.name}: the column {quote(language)} holds numbers, not words; add "
            f"--column ignore={quote(language)}, or head a language's cognate classes 'NAME #'"
        )


def _class_columns(headings: list[str]) -> dict[str, str]:
    """For each language that has one, the column of its cognate classes, such as `North #`."""
    keys = {heading: heading_key(heading) for heading in headings}
    return {
        language: heading
        for language, stem in keys.items()
        for heading, key in keys.items()
        if key.startswith(stem) and _CLASS_SUFFIX.fullmatch(key[len(stem) :])
        if not heading[len(language) :][:1].islower()  # Pano is no column of Pa's.
    }


def _by_class(match: Match, rows: pd.DataFrame, classes: dict[str, str]) -> CognateFile:
    """A set for each class of each concept. A negative class marks a loan, which is in no set."""
    languages = list(rows.columns[1:])
    if lacking := [language for language in languages if language not in classes]:
        raise InputError(
            f"{match.table.name}: other languages have cognate classes, but {quote(lacking[0])} "
            f"has none; add its column, or --column ignore={quote(lacking[0])}"
        )
    # A synonym has a row of its own, under the same number or under none.
    concepts = rows.id.replace("", np.nan).ffill().fillna("")
    numbers = {language: match.others[classes[language]].to_dict() for language in languages}
    entries, unclassed = [], 0
    for line, concept, words in zip(rows.index, concepts, rows[languages].to_numpy(), strict=True):
        for language, text in zip(languages, words, strict=True):
            number = set_id(numbers[language][line])
            if number and not number.startswith(("-", "−")):
                place = match.other_places[language]
                entries.append(Entry(f"{concept}-{number}", language, text, line, place))
            else:
                unclassed += has_word(match, text, line)
    note(f"{match.table.name}: parting the words of each row by their cognate classes")
    note_unclassed(match, unclassed)
    return CognateFile.of(match, entries, languages)
