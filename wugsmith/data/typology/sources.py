"""Typologies from the catalogue, from CLDF data sets, and from users' tables."""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from wugsmith.data import catalogue
from wugsmith.data.files.table import StrPath, read_frame, read_text
from wugsmith.data.typology.directory import COLUMNS, directory, glottocode, known_glottocode
from wugsmith.data.typology.features import Typology
from wugsmith.data.typology.files import language_column
from wugsmith.errors import InputError, quote

_MISSING = ["", "?", "no_cov", "NA", "N/A", "n/a", "nan", "NaN"]
_NOT_FEATURES = {*COLUMNS, "id", "language", "glottocode", "latitude", "longitude", "iso639p3code"}
# In Grambank these say which of two orders occurs, and 3 means both.
_TWO_ORDERS = ("GB024", "GB025", "GB065", "GB130", "GB193", "GB203")
_TERMS = {"id": "ID", "name": "Name", "glottocode": "Glottocode", "iso639P3code": "ISO639P3code"}
_TERMS |= {"languageReference": "Language_ID", "parameterReference": "Parameter_ID"}
_TERMS |= {"value": "Value", "macroarea": "Macroarea"}

Source: TypeAlias = Typology | pd.DataFrame | StrPath


def load_typology(source: Source = "grambank", encoding: str = "utf-8") -> Typology:
    """`grambank`, `wals`, `glottolog`, a CLDF folder or its metadata, or a table of languages."""
    if isinstance(source, Typology):
        return source
    if isinstance(source, pd.DataFrame):
        return _from_table("the table", source.astype(object).fillna("").astype(str))
    if source in _NAMED:
        return _NAMED[str(source)]()
    if not (path := Path(source)).exists():
        raise InputError(f"{quote(source, 80)} is neither a file nor one of {', '.join(_NAMED)}")
    if path.is_dir() or path.suffix == ".json":
        return _from_cldf(str(path), *_cldf_tables(path))
    return _from_table(str(path), read_frame(path, encoding))


def wals_sample(size: int) -> list[str]:
    rows = catalogue.load("wals", "world", "languages")
    return _cldf_codes(rows[rows[f"Samples_{size}"] == "true"]).tolist()


@cache
def _grambank() -> Typology:
    values = _features(catalogue.load("grambank", "world", "values").set_index("Lang_ID"))
    frame = catalogue.load("grambank", "world", "frame").language.tolist()
    return Typology("Grambank", directory().loc[values.index, COLUMNS], values, frame, frame)


@cache
def _wals() -> Typology:
    languages, values = (catalogue.load("wals", "world", part) for part in ("languages", "values"))
    # Its families would not match those of the languages that only Glottolog has.
    return _from_cldf("WALS", languages.drop(columns="Family"), values)


def _glottolog() -> Typology:
    table = directory()
    # Glottolog files retired codes and invented languages under families of their own.
    unreal = table.family.isin(["Bookkeeping", "Unattested", "Artificial Language"])
    languages = table.loc[(table.level == "language") & ~unreal, COLUMNS]
    return Typology("Glottolog", languages, languages[[]], [], languages.index.tolist())


_NAMED: dict[str, Callable[[], Typology]] = {
    "grambank": _grambank,
    "wals": _wals,
    "glottolog": _glottolog,
}


def _from_table(name: str, table: pd.DataFrame) -> Typology:
    if {"Language_ID", "Parameter_ID", "Value"} <= set(table):
        return _from_cldf(name, None, table)
    names = table[key := language_column(list(table))]
    # A language that Glottolog lacks is taken for a misspelling, unless the table gives families.
    find = known_glottocode if "family" in map(str.casefold, map(str, table)) else glottocode
    try:
        table.index = pd.Index([find(own) or own for own in names])
    except InputError as error:
        raise InputError(
            f"{name}: {error}; for languages of your own, add a column 'family'"
        ) from None
    if table.index.has_duplicates:
        raise InputError(
            f"{name}: {quote(names.to_numpy()[table.index.duplicated()][0])} has two rows"
        )
    features = [c for c in table if c != key and str(c).casefold() not in _NOT_FEATURES]
    own = names.where(~table.index.isin(directory().index), "").to_numpy()
    return _assembled(name, table.assign(name=own), table[features])


def _from_cldf(name: str, languages: pd.DataFrame | None, values: pd.DataFrame) -> Typology:
    if lacking := {"Language_ID", "Parameter_ID", "Value"}.difference(values):
        raise InputError(f"{name}: its table of values has no column {min(lacking)}")
    if languages is None:
        ids = values.Language_ID.unique()
        languages = pd.DataFrame(
            {"ID": ids, "Glottocode": [known_glottocode(i) or "" for i in ids]}
        )
    if "ID" not in languages:
        raise InputError(f"{name}: its table of languages has no column ID")
    if len(strays := values.Language_ID[~values.Language_ID.isin(languages.ID)]):
        raise InputError(
            f"{name}: {quote(strays.iloc[0])} has values, and is not among the languages"
        )
    cells = ["Language_ID", "Parameter_ID"]
    # Several values for one feature are one more category.
    shared = values.duplicated(cells, keep=False)
    joined = values[shared].groupby(cells).Value.agg(lambda own: "|".join(sorted(set(own))))
    wide = pd.concat([values[~shared].set_index(cells).Value, joined]).unstack(fill_value="")
    wide = wide.reindex(languages.ID, fill_value="").set_axis(_cldf_codes(languages))
    # Of the varieties under one Glottocode, the best described stands for it.
    order = wide.isin(_MISSING).sum(axis=1).to_numpy().argsort(kind="stable")
    kept = sorted(order[~wide.index[order].duplicated()])
    return _assembled(name, languages.set_axis(wide.index).iloc[kept], wide.iloc[kept])


def _cldf_codes(languages: pd.DataFrame) -> pd.Index:
    table, codes = directory(), languages.reindex(columns=["Glottocode", "ISO639P3code"]).fillna("")
    by_iso = pd.Series(table.index, table.iso)[lambda own: own.index != ""]
    found = codes.Glottocode.where(codes.Glottocode != "", codes.ISO639P3code.map(by_iso))
    return pd.Index(found.fillna(languages.ID))


def _cldf_tables(path: Path) -> tuple[pd.DataFrame | None, pd.DataFrame]:
    """The languages and the values, with their columns under CLDF's default names."""
    folder = path.parent if path.is_file() else path / "cldf" if (path / "cldf").is_dir() else path
    metadata = [path] if path.is_file() else sorted(folder.glob("*metadata.json"))
    if not metadata:
        has_languages = (languages := folder / "languages.csv").exists()
        return read_frame(languages) if has_languages else None, read_frame(folder / "values.csv")
    text, tables = read_text(metadata[0]), {}
    try:
        for table in json.loads(text)["tables"]:
            terms = {
                c["name"]: c.get("propertyUrl", "").partition("#")[2]
                for c in table["tableSchema"]["columns"]
            }
            names = {name: _TERMS[term] for name, term in terms.items() if term in _TERMS}
            tables[str(table.get("dc:conformsTo")).partition("#")[2]] = folder / table["url"], names
        wanted = tables.get("LanguageTable"), tables["ValueTable"]
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError(f"{metadata[0]}: this describes no CLDF data set with values") from None
    first, second = (own and read_frame(own[0]).rename(columns=own[1]) for own in wanted)
    return first, second


def _assembled(name: str, own: pd.DataFrame, cells: pd.DataFrame) -> Typology:
    """A table's own names, families and areas go before Glottolog's."""
    own = own.rename(columns=lambda column: str(column).casefold())
    own = own.loc[:, ~own.columns.duplicated()].reindex(columns=COLUMNS).astype(object)
    languages = own.mask(own == "").fillna(directory()[COLUMNS].reindex(own.index))
    languages["name"] = languages.name.fillna(languages.index.to_series())
    languages["family"] = languages.family.fillna(languages.name)
    values = _features(cells)
    counts = values.notna().sum(axis=1)
    frame = counts.index[(counts > 0) & (2 * counts >= counts.max())].tolist()
    return Typology(name, languages.fillna("").astype(str), values, frame, own.index.tolist())


def _features(cells: pd.DataFrame) -> pd.DataFrame:
    """A column of numbers with decimals is a scale. In any other, the values are categories."""
    features = {}
    for name, column in cells.astype(object).mask(cells.isin(_MISSING)).items():
        levels = pd.Series(distinct := column.dropna().unique(), distinct, dtype=str)
        numbers = pd.to_numeric(levels.str.replace(",", "."), errors="coerce")
        if name in _TWO_ORDERS:
            for order in (1, 2):
                features[f"{name}.{order}"] = column.map(numbers.isin([order, 3]).astype(str))
        elif (numbers % 1 > 0).any() and 2 * np.isfinite(numbers).sum() > len(numbers):
            if len(odd := levels[~np.isfinite(numbers)]):
                raise InputError(
                    f"the feature {quote(name)} is a scale, but has {quote(odd.iloc[0])}"
                )
            features[name] = column.map(numbers).astype(float)
        else:
            features[name] = column.map(levels.str.normalize("NFKC").str.casefold())
    return pd.DataFrame(features, cells.index).dropna(axis=1, how="all")
