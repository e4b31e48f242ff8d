"""Paralex packages: a JSON file that names a table of forms and, perhaps, one of lexemes."""

import json
from pathlib import Path

import pandas as pd

from wugsmith.data.files.table import StrPath, Table, as_table
from wugsmith.data.files.text import read_text
from wugsmith.data.inflection.columns import LEXEMES, with_own_features
from wugsmith.errors import InputError, quote


def is_package(path: object) -> bool:
    return isinstance(path, str | Path) and Path(path).suffix.lower() == ".json"


def read_package(path: StrPath, encoding: str) -> tuple[Table, pd.DataFrame | None]:
    """The table of forms, and the features of each lexeme by its id, if the package has any."""
    try:
        files = {entry["name"]: entry["path"] for entry in json.loads(read_text(path))["resources"]}
    except (json.JSONDecodeError, KeyError, TypeError):
        raise InputError(f"{path}: this is not a Paralex package, which lists resources") from None
    if "forms" not in files:
        raise InputError(f"{path}: this package has no resource named 'forms'")
    forms = _resource(Path(path), files["forms"], encoding)
    if "lexemes" not in files:
        return forms, None
    lexemes = _resource(Path(path), files["lexemes"], encoding)
    found = with_own_features(LEXEMES, lexemes, None).read(lexemes)
    found.note_unused(found.others.columns)
    return forms, found.rows.drop_duplicates("lexeme_id").set_index("lexeme_id")


def _resource(package: Path, names: object, encoding: str) -> Table:
    """One table. It may be cut into several files, and all must lie in the package's folder."""
    tables = []
    for name in names if isinstance(names, list) and names else [names]:
        if not isinstance(name, str) or Path(name).is_absolute() or ".." in Path(name).parts:
            raise InputError(f"{package}: {quote(name)} is not a file in the package's folder")
        tables.append(as_table(package.parent / name, encoding))
    rows = [row for table in tables for row in table.rows]
    if len(tables) == 1:
        return tables[0]
    return Table(f"{tables[0].name} with its other parts", rows, list(range(1, len(rows) + 1)))
