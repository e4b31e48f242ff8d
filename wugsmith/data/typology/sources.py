"""Typologies from the catalogue, from CLDF data sets, and from users' tables."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from wugsmith.data import catalogue
from wugsmith.data.files.notes import counted, listed, note
from wugsmith.data.files.roles import Columns, Kind, heading_key, unheaded
from wugsmith.data.files.table import StrPath, Table, as_table
from wugsmith.data.typology.cldf import MISSING, VALUES, plain_values, read_cldf, read_values
from wugsmith.data.typology.directory import COLUMNS, directory, glottocode, known_glottocode
from wugsmith.data.typology.features import Typology
from wugsmith.data.typology.files import LANGUAGE, check_languages
from wugsmith.errors import InputError, quote

FEATURES = Kind("a table of features", [LANGUAGE], [["language"]], keeps_others=True)
_NOT_FEATURES = {*COLUMNS, "id", "language", "glottocode", "latitude", "longitude", "iso639p3code"}
# In Grambank these say which of two orders occurs, and 3 means both.
_TWO_ORDERS = ("GB024", "GB025", "GB065", "GB130", "GB193", "GB203")

Source: TypeAlias = Typology | pd.DataFrame | StrPath


def load_typology(
    source: Source = "grambank", encoding: str = "utf-8", *, columns: Columns = None
) -> Typology:
    """Load languages with their structural features.

    Args:
        source: `grambank`, `wals`, `glottolog`, a CLDF folder or its metadata, or a file or
            DataFrame with a row for each language and a column for each feature.
        encoding: Of a text file without a byte-order mark.
        columns: The heading for `language`, by default the most exact or else the first; and
            under `ignore`, columns that are no features.

    Returns:
        The languages and their values.

    Raises:
        InputError: If a language is unknown or listed twice, or the files are not as described.
    """
    if isinstance(source, Typology):
        return source
    if not isinstance(source, pd.DataFrame):
        if source in _NAMED:
            return _NAMED[str(source)]()
        if not (path := Path(source)).exists():
            raise InputError(
                f"{quote(source, 80)} is neither a file nor one of {', '.join(_NAMED)}"
            )
        if path.is_dir() or path.suffix == ".json":
            return _from_cldf(str(path), *read_cldf(path))
    table = as_table(source, encoding)
    if VALUES.has_header(table, columns):
        return _from_cldf(table.name, None, read_values(table, columns))
    return _from_table(table, columns)


def wals_sample(size: int) -> list[str]:
    rows = catalogue.load("wals", "world", "languages")
    return _cldf_codes(rows[rows[f"Samples_{size}"] == "true"]).tolist()


@cache
def _grambank() -> Typology:
    cells = catalogue.load("grambank", "world", "values").set_index("Lang_ID")
    values = _features(cells.mask(cells.isin(MISSING), ""))
    frame = catalogue.load("grambank", "world", "frame").language.tolist()
    return Typology("Grambank", directory().loc[values.index, COLUMNS], values, frame, frame)


@cache
def _wals() -> Typology:
    languages, values = (catalogue.load("wals", "world", part) for part in ("languages", "values"))
    # Its families would not match those of the languages that only Glottolog has.
    return _from_cldf(
        "WALS", languages.drop(columns="Family"), plain_values(values, MISSING, "WALS")
    )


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


def _from_table(source: Table, columns: Columns) -> Typology:
    name, source = source.name, source.untitled()
    header = FEATURES.header_of(source, columns)
    # In a table without such a heading, `iso` is a language, and `id` may be a value.
    is_sure = header is not None and {"language", "glottocode"} & set(
        map(heading_key, source.rows[header])
    )
    if header != 0 and not is_sure:
        header, columns = 0, {"language": 1, **(columns or {})}
    check_languages(found := FEATURES.read(source, columns, header=header))
    names, table = found.rows["language"], found.others.drop(columns=unheaded(0), errors="ignore")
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
    features = [c for c in table if c.casefold() not in _NOT_FEATURES and not _is_remark(c)]
    found.note_unused([c for c in table if c not in features and c.casefold() not in COLUMNS])
    is_missing = table[features].isin(MISSING)
    if missing := int(is_missing.to_numpy().sum()):
        marks = listed(pd.unique(table[features].to_numpy()[is_missing.to_numpy()]))
        note(f"{name}: reading {marks} as no value in {counted(missing, 'cell')}")
    own = names.where(~table.index.isin(directory().index), "").to_numpy()
    return _assembled(name, table.assign(name=own), table[features].mask(is_missing, ""))


def _is_remark(heading: str) -> bool:
    return heading_key(heading).removesuffix("s") in (
        "note",
        "remark",
        "comment",
        "source",
        "reference",
    )


def _from_cldf(name: str, languages: pd.DataFrame | None, values: pd.DataFrame) -> Typology:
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
    values = values[values.Value != ""]
    # Several values for one feature are one more category.
    shared = values.duplicated(cells, keep=False)
    joined = values[shared].groupby(cells).Value.agg(lambda own: "|".join(sorted(set(own))))
    wide = pd.concat([values[~shared].set_index(cells).Value, joined]).unstack(fill_value="")
    wide = wide.reindex(languages.ID, fill_value="").set_axis(_cldf_codes(languages))
    # Of the varieties under one Glottocode, the best described stands for it.
    order = (wide == "").sum(axis=1).to_numpy().argsort(kind="stable")
    kept = sorted(order[~wide.index[order].duplicated()])
    return _assembled(name, languages.set_axis(wide.index).iloc[kept], wide.iloc[kept])


def _cldf_codes(languages: pd.DataFrame) -> pd.Index:
    table = directory()
    codes = languages.reindex(columns=["Glottocode", "ISO639P3code"], fill_value="").fillna("")
    by_iso = pd.Series(table.index, table.iso)[lambda own: own.index != ""]
    found = codes.Glottocode.where(codes.Glottocode != "", codes.ISO639P3code.map(by_iso))
    return pd.Index(found.fillna(languages.ID))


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
    for name, column in cells.astype(object).mask(cells == "").items():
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
