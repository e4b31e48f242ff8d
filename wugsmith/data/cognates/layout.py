"""A file of cognates as sets, with the way back to the file's own layout."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple
from unicodedata import normalize

import pandas as pd

from wugsmith.data.cognates.sets import HOLE, forms_in, is_hole
from wugsmith.data.files.notes import counted, note
from wugsmith.data.files.roles import Match
from wugsmith.errors import InputError

_NO_SET = ("", "0", "-", "?", "na", "n/a", "nan")


class Entry(NamedTuple):
    """One word or morpheme of a file, and the cognate set that it is in."""

    set_id: str
    language: str
    text: str
    line: int
    place: int  # Of its column in the file.


class Cell(NamedTuple):
    row: int
    language: str


@dataclass(frozen=True)
class CognateFile:
    """What was read from a wide table or a word list.

    Attributes:
        match: The file, with the roles of its columns.
        sets: `id` and a column for each language. Cells are as typed; the index is the line on
            which a set first occurs.
        blanks: For each cell of the file that has no word, by its line and place, the cells of
            `sets` that it stands for: several, if it is a word of several morphemes.
    """

    match: Match
    sets: pd.DataFrame
    blanks: dict[tuple[int, int], list[Cell]]

    @classmethod
    def of(cls, match: Match, entries: Iterable[Entry], languages: list[str]) -> "CognateFile":
        """Gather words into their sets. A language's words in one set are variants."""
        rows: dict[str, int] = {}
        lines: list[int] = []
        words: dict[Cell, list[str]] = defaultdict(list)
        blanks: dict[tuple[int, int], list[Cell]] = defaultdict(list)
        holes = set()
        for entry in entries:
            if entry.set_id not in rows:
                rows[entry.set_id] = len(rows)
                lines.append(entry.line)
            cell = Cell(rows[entry.set_id], entry.language)
            if has_word(match, entry.text, entry.line):
                words[cell].append(entry.text)
            else:
                blanks[entry.line, entry.place].append(cell)
                holes |= {cell} if is_hole(entry.text) else set()
        if not rows:
            raise InputError(f"{match.table.name}: no word is in a cognate set")
        columns = {language: [""] * len(rows) for language in languages}
        for cell in holes:
            columns[cell.language][cell.row] = HOLE
        for cell, texts in words.items():
            columns[cell.language][cell.row] = " / ".join(texts)
        return cls(
            match, pd.DataFrame({"id": list(rows)} | columns, pd.Index(lines, name="line")), blanks
        )

    @property
    def languages(self) -> list[str]:
        return list(self.sets.columns[1:])

    def rewritten(self, filled: pd.DataFrame, everything: bool = False) -> pd.DataFrame:
        """The file from its header on, with each `?` replaced from a filled copy of `sets`.

        With `everything`, so are the other cells that have no word.
        """
        table, header = self.match.table, self.match.header or 0
        names = table.rows[header]
        below = zip(table.lines[header + 1 :], table.rows[header + 1 :], strict=True)
        rows = {line: row + [""] * (len(names) - len(row)) for line, row in below}
        columns = {language: filled[language].tolist() for language in filled}
        for (line, place), cells in self.blanks.items():
            if (everything or is_hole(rows[line][place])) and cells[0].language in columns:
                parts = [columns[cell.language][cell.row] for cell in cells]
                if all(map(forms_in, parts)):
                    rows[line][place] = (" + " if " " in "".join(parts) else "+").join(parts)
        return pd.DataFrame(list(rows.values()), columns=names)


def has_word(match: Match, text: str, line: int) -> bool:
    try:
        return bool(forms_in(text))
    except InputError as cause:
        raise match.table.error(line, cause) from None


def set_id(text: str) -> str | None:
    """A cognate id without the decimals that a spreadsheet adds, or None if it names no set."""
    text = normalize("NFKC", text).strip().removesuffix(".0")
    return None if text.casefold() in _NO_SET else text


def note_unclassed(match: Match, words: int) -> None:
    if words:
        note(f"{match.table.name}: not using {counted(words, 'word')} without a cognate set")
