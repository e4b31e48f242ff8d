"""Reading cognate sets from wide tables and word lists, and predictions of protoforms."""

from collections.abc import Collection, Sequence
from pathlib import Path

import pandas as pd
import regex

from wugsmith.data.cognates.cldf import Dataset
from wugsmith.data.cognates.layout import CognateFile
from wugsmith.data.cognates.sets import HOLE, forms_in, is_hole, segmented
from wugsmith.data.cognates.wide import read_wide
from wugsmith.data.cognates.wordlists import WORD_LIST, read_word_list, without_comments
from wugsmith.data.files.notes import note
from wugsmith.data.files.roles import Columns, Kind, Role, heading_key
from wugsmith.data.files.table import StrPath, read_table
from wugsmith.errors import InputError, quote

_ANCESTOR = regex.compile(r"proto.*|form|ancestor|reconstruction|etymon")
_PREDICTIONS = Kind(
    "a table of predictions",
    roles=[Role("id"), Role("rank"), Role("form", ["protoform"]), Role("probability")],
    needs=[["id", "form"]],
    keeps_others=True,  # In Python, `predict` gives the daughters back too.
)


def read_cognates(
    path: StrPath,
    ancestor: str | None = None,
    *,
    id_column: str | None = None,
    daughters: Sequence[str] | None = None,
    columns: Columns = None,
    keep_holes: bool = False,
    encoding: str = "utf-8",
) -> pd.DataFrame:
    """Read cognate sets from a wide table, or from a word list of LingPy or CLDF.

    Args:
        path: The table. Of a CLDF data set, its forms, its metadata or its folder.
        ancestor: The protolanguage. By default it is the one language that is headed as one, as
            `Proto-X` is, or whose forms have asterisks. Otherwise there is none.
        id_column: The column of a wide table that names each set.
        daughters: For input to a fitted model, that model's languages. Others are left out, and
            the ancestor may be absent.
        columns: From roles to headings, where the headings do not tell. A word list has the roles
            `language`, `words`, `cognates` and `concept`. `{"ignore": [...]}` leaves columns out.
        keep_holes: Whether a `?` stays, for `ReflexPredictor.fill`, and is not emptied.
        encoding: Of text without a byte-order mark.

    Returns:
        A row for each set: `id`, the protoform under `form` if there is an ancestor, and a column
        for each other language. Segments stand between spaces and variants between slashes, and
        a missing word is empty. `attrs["ancestor"]` is the ancestor's name, or None.

    Raises:
        InputError: If the file is none of these kinds, or lacks a language that was named.
    """
    if id_column:
        columns = {**(columns or {}), "id": id_column}
    file = open_cognates(path, columns, encoding, [*(daughters or []), *filter(None, [ancestor])])
    ancestor = _ancestor(file, ancestor, daughters)
    others = [language for language in file.languages if language != ancestor]
    names = dict(zip(others, others, strict=True))
    if daughters is not None:
        names = known_languages(file, others, daughters)
    names = {"id": "id"} | ({ancestor: "form"} if ancestor else {}) | names
    typed = file.sets[list(names)].set_axis(list(names.values()), axis=1)
    sets = segmented(typed, file.match.table.error)
    if keep_holes:
        sets = sets.mask(typed.map(is_hole).to_numpy(), HOLE)
    if not sets.index.is_unique:  # Several sets begin on one line.
        sets = sets.reset_index(drop=True)
    sets.attrs = {"ancestor": ancestor, "file": file.match.table.name}
    return sets


def read_protoforms(path: StrPath, encoding: str = "utf-8") -> pd.DataFrame:
    """The best protoform of each set in a table of predictions, as `id` and `form`."""
    match = _PREDICTIONS.read(path, encoding=encoding)
    rows = match.rows
    if "rank" in rows:
        rows = rows[[rank == 1 for rank in match.numbers("rank")]]
    return segmented(rows[["id", "form"]], match.table.error)


def open_cognates(
    path: StrPath, columns: Columns = None, encoding: str = "utf-8", named: Collection[str] = ()
) -> CognateFile:
    """Any file of cognates, with its words as they were typed. `named` are surely languages."""
    cldf = Dataset.at(Path(path), encoding)
    table = read_table(cldf.forms.path if cldf else path, encoding)
    words = without_comments(table)
    if words.rows and WORD_LIST.has_header(
        words, {**(cldf.columns(words) if cldf else {}), **(columns or {})}
    ):
        return read_word_list(words, columns, cldf)
    return read_wide(table, columns, named)


def known_languages(file: CognateFile, found: list[str], known: Sequence[str]) -> dict[str, str]:
    """A model's name for each of the `found` languages that it knows. A note names the others."""
    name = file.match.table.name
    names = {language: own for language in found if (own := _among(language, known))}
    if not names:
        raise InputError(f"{name}: none of the daughters is here: {', '.join(known)}")
    if others := [language for language in found if language not in names]:
        note(f"{name}: the model knows no {', '.join(others)}, and leaves it out")
    return names


def _among(name: str, names: Sequence[str]) -> str | None:
    """The one of `names` that is this, if need be but for capitals and separators."""
    alike = (other for other in names if heading_key(other) == heading_key(name))
    return name if name in names else next(alike, None)


def _ancestor(file: CognateFile, name: str | None, daughters: Sequence[str] | None) -> str | None:
    """The language that the user, its heading or its asterisks name as the ancestor."""
    if name and (found := _among(name, file.languages)):
        return found
    if name and daughters is None:
        choices = ", ".join(file.languages)
        raise InputError(
            f"{file.match.table.name}: there is no {quote(name)}; choose from {choices}"
        )
    others = [language for language in file.languages if not _among(language, daughters or [])]
    headed = [language for language in others if _ANCESTOR.fullmatch(heading_key(language))]
    marked = headed or [language for language in others if _is_starred(file.sets[language])]
    # A column headed `form` is the ancestor's in any case: that is its name in memory.
    return marked[0] if len(marked) == 1 else _among("form", marked) or _among("protoform", marked)


def _is_starred(column: pd.Series) -> bool:
    words = [cell for cell in column.tolist() if forms_in(cell)]
    return 2 * sum(word.startswith("*") for word in words) > len(words)
