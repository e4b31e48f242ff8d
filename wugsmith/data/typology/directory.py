"""From whatever a user calls a language to its row in Glottolog."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from unicodedata import normalize

import pandas as pd
from rapidfuzz import process
from rapidfuzz.distance import OSA

from wugsmith.data import catalogue
from wugsmith.errors import InputError, quote

COLUMNS = ["name", "iso", "family", "genus", "macroarea"]


@cache
def directory() -> pd.DataFrame:
    """Every family, language and dialect, by Glottocode. An isolate is a family of its own.

    `parent` is the language that a dialect belongs to. Genera come from WALS, where it has them.
    """
    rows = catalogue.load("glottolog", "world", "languages").set_index("ID")
    parents = rows.Language_ID.where(rows.Language_ID != "", rows.index)
    tops = rows.Family_ID.where(rows.Family_ID != "", parents)
    wals = catalogue.load("wals", "world", "languages")
    genera = wals.Genus.groupby(wals.Glottocode.map(parents)).first()
    columns = {
        "name": rows.Name,
        "iso": rows.ISO639P3code,
        "family": tops.map(rows.Name),
        "genus": parents.map(genera).fillna(""),
        "macroarea": rows.Macroarea.str.replace(r";.*", "", regex=True),
        "level": rows.Level,
        "parent": parents,
    }
    return pd.DataFrame(columns).rename_axis("glottocode")


def find_languages(names: Iterable[str]) -> pd.DataFrame:
    """Look languages up in Glottolog.

    Args:
        names: ISO codes, Glottocodes or names.

    Returns:
        Their name, iso, family, genus and macroarea, in the same order, indexed by Glottocode.

    Raises:
        InputError: If a name is unknown or ambiguous.
    """
    names = [names] if isinstance(names, str) else names
    return directory().loc[list(map(glottocode, names)), COLUMNS]


def glottocode(name: str) -> str:
    if len(found := _matches(str(name))) == 1:
        return found[0]
    if len(str(name).strip()) == 2:
        raise InputError(f"{quote(name)} has two letters; give the code of three, such as 'eng'")
    if found:
        raise InputError(f"{quote(name)} may be {_listed(found)}; give its Glottocode")
    key = _key(str(name))[:100]
    keys = [*_own_names(), *_names(), *(_codes() if len(key) == 3 or key[-1:].isdigit() else ())]
    near = process.extract(key, keys, scorer=OSA.normalized_similarity, limit=3, score_cutoff=0.3)
    found = [code for match in near for code in _matches(match[0])[:1]]
    advice = f"; the nearest are {_listed(found)}" if found else ""
    raise InputError(f"{quote(name)} is not a language{advice}")


def known_glottocode(name: str) -> str | None:
    return found[0] if len(found := _matches(str(name))) == 1 else None


def _matches(name: str) -> list[str]:
    key = _own_names().get(_key(name), _key(name))
    if name.islower() and len(key) == 2:  # `en` is meant for English, and not for En.
        return []
    if name.islower() or name.isupper():  # `aka` is the code of Akan, and `Aka` is a name.
        return _codes().get(key) or _names().get(key, [])
    return _names().get(key) or _codes().get(key, [])


def _listed(codes: list[str]) -> str:
    return ", ".join(f"{directory().at[code, 'name']} ({code})" for code in dict.fromkeys(codes))


def _key(name: str) -> str:
    return normalize("NFC", name).strip().casefold().replace("-", " ").replace("_", " ")


@cache
def _own_names() -> dict[str, str]:
    return {_key(name): code for name, code in catalogue.language_codes().items()}


@cache
def _codes() -> dict[str, list[str]]:
    codes = directory().index.tolist()
    both = zip([*codes, *directory().iso.tolist()], codes * 2, strict=True)
    return {key: [code] for key, code in both if key}


@cache
def _names() -> dict[str, list[str]]:
    """A language's name in Glottolog goes before one in WALS, and those before any other."""
    table, wals = directory(), catalogue.load("wals", "world", "languages")
    wals = wals[wals.Glottocode.isin(table.index)].set_index("Glottocode")
    is_language = table.level == "language"
    names: dict[str, list[str]] = {}
    for tier in (table.name[~is_language], wals.Name, table.name[is_language]):
        found = defaultdict(list)
        for code, name in dict.fromkeys(zip(tier.index.tolist(), tier.tolist(), strict=True)):
            found[_key(name)].append(code)
        names |= found
    return names
