"""What the other files of a CLDF word list say about its forms: nulls, names and cognate sets."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
import regex

from wugsmith.data.cognates.layout import Entry
from wugsmith.data.files.roles import Kind, Match, Role
from wugsmith.data.files.table import Table, read_table, read_text
from wugsmith.errors import InputError, quote

# Without metadata, a table has its usual name.
_USUAL = {
    "FormTable": "forms.csv",
    "CognateTable": "cognates.csv",
    "LanguageTable": "languages.csv",
}
# The role of each of the standard's terms. A later one takes the place of an earlier one.
_FORM_TERMS = {
    "id": "id",
    "languageReference": "language",
    "parameterReference": "concept",
    "form": "words",
    "segments": "words",
    "cognatesetReference": "cognates",
}
_COGNATE_TERMS = {
    "formReference": "form_id",
    "cognatesetReference": "cognateset_id",
    "segmentSlice": "segment_slice",
}
_COGNATES = Kind(
    "a CLDF table of cognates",
    roles=[Role(name) for name in _COGNATE_TERMS.values()],
    needs=[["form_id", "cognateset_id"]],
    keeps_others=True,
)
_LANGUAGES = Kind(
    "a CLDF table of languages", [Role("id"), Role("name")], [["id"]], keeps_others=True
)
_SLICE = regex.compile(r"([1-9]\d*)(?::([1-9]\d*))?")


@dataclass(frozen=True)
class _Component:
    """One table of a data set."""

    path: Path
    headings: dict[str, str] = field(default_factory=dict)  # Of each of the standard's terms.
    nulls: dict[str, list[str]] = field(default_factory=dict)  # Under each heading.

    def columns(self, terms: Mapping[str, str]) -> dict[str, str]:
        return {role: self.headings[term] for term, role in terms.items() if term in self.headings}

    def without_nulls(self, rows: pd.DataFrame, headings: Mapping[str, str]) -> pd.DataFrame:
        nulls = {role: self.nulls.get(heading, []) for role, heading in headings.items()}
        return rows.mask(rows.isin(nulls), "")


@dataclass(frozen=True)
class Dataset:
    forms: _Component
    cognates: _Component | None
    languages: _Component | None
    encoding: str

    @classmethod
    def at(cls, path: Path, encoding: str) -> "Dataset | None":
        """The data set that has this folder, metadata or table of forms, if there is one."""
        is_metadata = path.suffix.lower() == ".json"
        is_whole = is_metadata or path.is_dir()
        if not is_whole and (path.suffix.lower() != ".csv" or not path.is_file()):
            return None
        for tables in [_components(path)] if is_metadata else _descriptions(path):
            if (forms := tables.get("FormTable")) and (is_whole or forms.path == path):
                return cls(forms, tables.get("CognateTable"), tables.get("LanguageTable"), encoding)
        if is_whole:
            raise InputError(f"{path}: there is no CLDF word list here; name a table")
        return None

    def columns(self, table: Table) -> dict[str, str]:
        """The roles of the columns of the table of forms, as far as the metadata gives them."""
        columns = self.forms.columns(_FORM_TERMS)
        # A data set that has not been segmented still has the column for it.
        names = table.rows[0]
        segments = self.forms.headings.get("segments", "Segments")
        if segments in names:
            place = names.index(segments)
            if not any("".join(row[place : place + 1]) for row in table.rows[1:]):
                columns["words"] = self.forms.headings.get("form", "Form")
        return columns

    def without_nulls(self, words: pd.DataFrame, headings: Mapping[str, str]) -> pd.DataFrame:
        """The forms, with the cells emptied that the metadata declares to hold no value."""
        return self.forms.without_nulls(words, headings)

    def language_names(self, ids: pd.Series) -> pd.Series:
        """The languages' names where their ids are mere numbers, and else the ids."""
        if not self.languages or not ids.str.isdecimal().all():
            return ids
        rows = self._read(self.languages, _LANGUAGES, {"id": "id", "name": "name"}).rows
        if "name" not in rows or not rows["name"].is_unique or not all(rows["name"]):
            return ids
        return ids.replace(dict(zip(rows.id, rows["name"], strict=True)))

    def entries(self, words: pd.DataFrame, place: int) -> Iterator[Entry]:
        """The `words`, or the slices of them, that the table of cognates puts in sets."""
        assert self.cognates
        match = self._read(self.cognates, _COGNATES, _COGNATE_TERMS)
        rows = self.cognates.without_nulls(match.rows, match.headings)
        rows = rows.reindex(columns=list(_COGNATE_TERMS.values()), fill_value="")
        forms = {form.id: form for form in words.itertuples()}
        for line, form_id in rows.form_id[~rows.form_id.isin(forms)].items():
            raise match.table.error(line, f"there is no form {quote(form_id)}")
        # The standard counts segments. Lexibank counts morphemes, and so never needs a range.
        is_by_morpheme = all(
            number.isdecimal() and int(number) <= forms[row.form_id].words.count("+") + 1
            for row in rows.itertuples()
            for number in row.segment_slice.split()
        )
        for row in rows[rows.cognateset_id != ""].itertuples():
            form = forms[row.form_id]
            text = form.words
            if row.segment_slice and text:
                pieces = text.split("+") if is_by_morpheme else text.split()
                text = " ".join(_sliced(pieces, row.segment_slice, match, row.Index))
            yield Entry(row.cognateset_id, form.language, text.strip("+_ "), form.Index, place)

    def _read(self, component: _Component, kind: Kind, terms: Mapping[str, str]) -> Match:
        return kind.read(read_table(component.path, self.encoding), component.columns(terms))


def _sliced(pieces: list[str], slices: str, match: Match, line: int) -> Iterator[str]:
    """Slices such as `1:3 5` count from 1, and include their ends."""
    for text in slices.split():
        bounds = _SLICE.fullmatch(text)
        if not bounds or not int(bounds[1]) <= int(bounds[2] or bounds[1]) <= len(pieces):
            raise match.table.error(line, f"{quote(text)} is no slice of {len(pieces)} segments")
        yield from pieces[int(bounds[1]) - 1 : int(bounds[2] or bounds[1])]


def _descriptions(path: Path) -> Iterator[dict[str, _Component]]:
    """The tables of each data set in a folder, or beside a file. Last come the usual names."""
    folder = next(folder for folder in (path / "cldf", path, path.parent) if folder.is_dir())
    yield from map(_components, sorted(folder.glob("*-metadata.json")))
    files = {kind: folder / name for kind, name in _USUAL.items()}
    yield {kind: _Component(file) for kind, file in files.items() if file.is_file()}


def _components(metadata: Path) -> dict[str, _Component]:
    """The tables that a file of metadata describes, by their kind."""
    try:
        group, tables = json.loads(read_text(metadata)), {}
        for table in group.get("tables", []):
            schema = table["tableSchema"]
            component = _Component(metadata.parent / table["url"])
            for column in schema["columns"]:
                component.headings[_term(column.get("propertyUrl", ""))] = column["name"]
                # A column inherits its nulls from whatever it is part of.
                owners = (owner for owner in (column, schema, table, group) if "null" in owner)
                nulls = next((owner["null"] for owner in owners), None) or []
                component.nulls[column["name"]] = [nulls] if isinstance(nulls, str) else list(nulls)
            tables[_term(table.get("dc:conformsTo", ""))] = component
        return tables
    except (AttributeError, KeyError, TypeError, json.JSONDecodeError) as cause:
        raise InputError(f"{metadata}: this is not CLDF metadata ({cause})") from None


def _term(url: str) -> str:
    return url.rpartition("#")[2]
