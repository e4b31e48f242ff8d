"""Which column is which, in a UniMorph file that has no header."""

import re
from statistics import fmean

from rapidfuzz.distance import Indel

from wugsmith.data.files.table import Table
from wugsmith.data.inflection.spelling import decompose
from wugsmith.errors import InputError

Cells = tuple[str, ...]

ADD_HEADER = "name the columns in a first line: lemma, tags, form"
_KEYED = re.compile(r'"?[A-Za-z]+=([A-Z0-9{]|\w+[,;|] ?\w+=)')
_ENDS_IN_TAG = re.compile(r"[^\sA-Z0-9] +[A-Z][A-Z.]*$")
_SAMPLE = 500


def guess_columns(table: Table, usual: int) -> list[str]:
    sample = table.rows[:: 1 + len(table.rows) // _SAMPLE]
    first, second, third, fourth = zip(*[[*row, "", "", ""][:4] for row in sample], strict=True)
    if usual == 1 or _is_cut_within_tags(sample):
        raise table.error(table.lines[0], "found 1 column; separate lemma, tags and form by tabs")
    if usual > 3 and len(set(first)) == len(first) > 1 and all(map(str.isdigit, first)):
        raise table.error(table.lines[0], f"the first column numbers the rows; {ADD_HEADER}")
    if _has_source_tags(first, second, third, fourth):
        return ["source_tags", "source", "tags", "form"]
    if _has_tags_first(first, second, third):
        raise table.error(table.lines[0], f"the tags come first; {ADD_HEADER}")
    lead = _lead_of_second(first, second, third)
    tags, forms = (second, third) if lead > 0 else (third, second)
    hides_form = _likeness(first, fourth) > _likeness(first, forms) + 0.3 and _is_filled(forms)
    hides_tags = _semicolons(fourth) > 0.5 and _tagness(fourth) > 0.5 and not _semicolons(tags)
    if abs(lead) < 0.1 or hides_form or hides_tags:
        raise InputError(f"{table.name}: cannot tell the tags from the forms; {ADD_HEADER}")
    return ["lemma", "tags", "form"] if lead > 0 else ["lemma", "form", "tags"]


def _is_cut_within_tags(rows: list[list[str]]) -> bool:
    """Between spaces, `cat N;ACC;PL cats` reads as three cells with semicolons for tabs."""
    is_cut = fmean(bool(_ENDS_IN_TAG.search(row[0][-200:])) for row in rows) > 0.5
    return is_cut and not any(";" in cell for row in rows for cell in row)


def _has_source_tags(first: Cells, second: Cells, third: Cells, fourth: Cells) -> bool:
    if _tagness(second) >= 0.5 or _semicolons(second) > 0.5 > _semicolons(first):
        return False
    if min(_tagness(first), _tagness(third)) > 0.5:
        return True
    known = set(first)  # Tags in the user's own style, if both columns draw on one stock.
    is_shared = fmean(cell in known for cell in third) > 0.5
    return is_shared and _likeness(second, fourth) > 0.5 and first != third


def _has_tags_first(first: Cells, second: Cells, third: Cells) -> bool:
    is_lemma = max(_likeness(first, second), _likeness(first, third)) > 0.5
    return _tagness(first) > 0.9 and max(_tagness(second), _tagness(third)) < 0.1 and not is_lemma


def _lead_of_second(lemmas: Cells, second: Cells, third: Cells) -> float:
    """From 1 if the second column plainly holds the tags, to -1 if the third does."""
    by_capitals = _tagness(second) - _tagness(third)
    by_lemma = _likeness(lemmas, third) - _likeness(lemmas, second)
    has_words_in_capitals = _tagness(lemmas) > 0.5 and abs(by_lemma) > 0.3
    if not (_is_filled(second) and _is_filled(third)):
        return _is_filled(second) - _is_filled(third)
    return by_lemma if abs(by_capitals) < 0.5 or has_words_in_capitals else by_capitals


def _is_filled(cells: Cells) -> bool:
    """A column of `?` or `_` only keeps the place of the forms."""
    return any(cell.strip("?_-–—*.") for cell in cells)


def _tagness(cells: Cells) -> float:
    return fmean(map(looks_like_tags, cells))


def _semicolons(cells: Cells) -> float:
    return fmean(";" in cell for cell in cells)


def looks_like_tags(cell: str) -> bool:
    """Keyed, or mostly capitals. A bare `=` will not do: it also marks clitics."""
    capitals = len(re.findall("[A-Z0-9]", cell[:200]))
    return bool(_KEYED.match(cell)) or 2 * capitals > sum(map(str.isalnum, cell[:200]))


def _likeness(lemmas: Cells, cells: Cells) -> float:
    letters = ([decompose(cell[:200].casefold()) for cell in column] for column in (lemmas, cells))
    return fmean(map(Indel.normalized_similarity, *letters))
