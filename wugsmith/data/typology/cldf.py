"""CLDF structure data sets: which files and columns hold the languages and their values."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from wugsmith.data.files.roles import NOT_AVAILABLE, Columns, Kind, Role, as_list
from wugsmith.data.files.table import Source, read_table
from wugsmith.data.files.text import read_text
from wugsmith.errors import InputError

# What stands for a missing value where nothing else is declared. `no_cov` is typdiv's.
MISSING = ("?", "no_cov", "nan", *NOT_AVAILABLE)
# CLDF's terms, and the columns that have them by default.
_TERMS = {
    "id": "ID",
    "name": "Name",
    "glottocode": "Glottocode",
    "iso639P3code": "ISO639P3code",
    "macroarea": "Macroarea",
    "languageReference": "Language_ID",
    "parameterReference": "Parameter_ID",
    "codeReference": "Code_ID",
    "value": "Value",
}
VALUES = Kind(
    "a CLDF table of values",
    roles=[Role(name) for name in ("Language_ID", "Parameter_ID", "Value", "Code_ID")],
    needs=[["Language_ID", "Parameter_ID", "Value"], ["Language_ID", "Parameter_ID", "Code_ID"]],
    keeps_others=True,  # They are the standard's sources, comments and examples.
)


@dataclass(frozen=True)
class _Described:
    """What the metadata says of one table."""

    path: Path
    names: dict[str, str]  # From a column's heading to its default name.
    nulls: dict[str, list[str]]  # By heading.

    def read(self) -> pd.DataFrame:
        """The table, with CLDF's default names for its columns."""
        rows = read_table(self.path).frame()
        # A column that merely has a default name gives way to the one that is declared.
        displaced = [name for name in self.names.values() if name not in self.names]
        return rows.drop(columns=displaced, errors="ignore").rename(columns=self.names)

    def nulls_of(self, name: str) -> list[str]:
        headings = {default: heading for heading, default in self.names.items()}
        return self.nulls.get(headings.get(name, name), [])

    def emptied(self, rows: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
        """The rows, with the declared nulls of these columns made empty."""
        own = rows.columns.intersection(list(names))
        return rows.assign(**{n: rows[n].mask(rows[n].isin(self.nulls_of(n)), "") for n in own})


def read_cldf(path: Path) -> tuple[pd.DataFrame | None, pd.DataFrame]:
    """The languages, if there is a table of them, and the values, from a folder or its metadata."""
    folder = path.parent if path.is_file() else path / "cldf" if (path / "cldf").is_dir() else path
    metadata = [path] if path.is_file() else sorted(folder.glob("*metadata.json"))
    if not metadata:
        has_languages = (file := folder / "languages.csv").exists()
        return read_table(file).frame() if has_languages else None, read_values(
            folder / "values.csv"
        )
    described = next(
        (tables for tables in map(_described, metadata) if "ValueTable" in tables), None
    )
    if not described:
        raise InputError(f"{metadata[0]}: this describes no CLDF data set with values")
    of_values, languages = described["ValueTable"], None
    if of_languages := described.get("LanguageTable"):
        languages = of_languages.emptied(
            rows := of_languages.read(), rows.columns.drop("ID", errors="ignore")
        )
    # Where the data set says what is missing, `NA` is a value like any other.
    declared = tuple(filter(None, of_values.nulls_of("Value")))
    values = of_values.emptied(of_values.read(), ["Code_ID"])
    return languages, plain_values(
        values, ("?", *declared) if declared else MISSING, str(of_values.path)
    )


def read_values(source: Source, columns: Columns = None) -> pd.DataFrame:
    found = VALUES.read(source, columns)
    return plain_values(found.rows, MISSING, found.table.name)


def plain_values(rows: pd.DataFrame, missing: tuple[str, ...], name: str) -> pd.DataFrame:
    """Columns Language_ID, Parameter_ID and Value, which is empty where it is missing.

    Where there is a Code_ID, that is the category: the Value may be empty, or worded freely.
    """
    if not any(set(needed) <= set(rows) for needed in VALUES.needs):
        raise InputError(f"{name}: expected the columns Language_ID, Parameter_ID and Value")
    rows = rows.reindex(columns=[role.name for role in VALUES.roles], fill_value="")
    codes = [
        code.removeprefix(f"{parameter}-")
        for parameter, code in zip(rows.Parameter_ID.tolist(), rows.Code_ID.tolist(), strict=True)
    ]
    is_coded = (rows.Code_ID != "") & ~rows.Value.isin(missing)
    values = rows.Value.mask(is_coded, pd.Series(codes, rows.index))
    return rows.drop(columns="Code_ID").assign(Value=values.mask(values.isin(missing), ""))


def _described(metadata: Path) -> dict[str, _Described]:
    """The tables of a data set, by their type."""
    text, tables = read_text(metadata), {}
    try:
        group = json.loads(text)
        for table in group["tables"]:
            schema, names, nulls = table["tableSchema"], {}, {}
            for column in schema["columns"]:
                if term := _TERMS.get(_term(column.get("propertyUrl"))):
                    names[column["name"]] = term
                # CSVW hands this property down from the group to each column.
                levels = [level for level in (column, schema, table, group) if "null" in level]
                if levels:
                    nulls[column["name"]] = list(map(str, as_list(levels[0]["null"])))
            path = metadata.parent / table["url"]
            tables[_term(table.get("dc:conformsTo"))] = _Described(path, names, nulls)
    except (ValueError, LookupError, TypeError, AttributeError):
        return {}
    return tables


def _term(url: Any) -> str:
    return str(url).partition("#")[2]
