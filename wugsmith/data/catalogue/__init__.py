"""Public data sets, pinned by commit and SHA-256.

Each TOML file in this folder describes one. wugsmith holds addresses and hashes, never the data.
"""

import os
import sys
import tomllib
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from pathlib import Path
from pkgutil import resolve_name
from typing import Any
from urllib.parse import quote as quote_url

import pandas as pd
import pooch

from wugsmith.errors import InputError, choose

HOST = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class Dataset:
    name: str
    description: str
    repository: str
    commit: str
    licence: str
    citation: str
    reader: str
    files: dict[str, dict[str, dict[str, str]]]  # language -> split -> path, sha256, reader
    codes: dict[str, str] = field(default_factory=dict)  # The ISO code or Glottocode of a name.
    languages: dict[str, str] = field(default_factory=dict)

    def language_of(self, key: str) -> str:
        """Of a pair, as in `danish--yiddish`, the second is the one that is tested."""
        return self.languages.get(key) or key.rpartition("--")[2]

    def splits(self, language: str) -> dict[str, dict[str, str]]:
        return choose(self.files, language, f"language of {self.name}")

    def file(self, language: str, split: str) -> dict[str, str]:
        return choose(self.splits(language), split, f"split of {self.name} {language}")

    def fetch(self, language: str, split: str, host: str = HOST) -> Path:
        """The file in the folder `WUGSMITH_DATA` if it is there, and else a cached download."""
        file = self.file(language, split)
        path, sha256 = file["path"], file.get("sha256")
        if folder := os.environ.get("WUGSMITH_DATA"):
            if not Path(folder).is_dir():
                raise InputError(f"WUGSMITH_DATA names {folder}, which is not a folder")
            if (local := Path(folder, self.repository, path)).exists():
                if sha256 not in (None, pooch.file_hash(str(local))):
                    raise InputError(f"{local}: its SHA-256 is not the catalogue's; replace it")
                return local
        url = f"{host}/{self.repository}/{self.commit}/{quote_url(path)}"
        target = Path(cache_folder(), self.repository, self.commit, path)
        try:
            pooch.retrieve(url, sha256, target.name, target.parent, progressbar=sys.stderr.isatty())
        except ValueError:
            raise InputError(f"{url}: the download has the wrong SHA-256; try again") from None
        except OSError as error:
            raise InputError(f"{url}: the download failed ({error})") from None
        return target


def cache_folder() -> Path:
    return Path(os.environ.get("WUGSMITH_CACHE") or pooch.os_cache("wugsmith"))


def dataset(name: str) -> Dataset:
    return choose(_catalogue(), name, "data set")


def language_codes() -> dict[str, str]:
    """The data sets' own names for languages, where they are not ISO's or Glottolog's."""
    return {name: code for entry in _catalogue().values() for name, code in entry.codes.items()}


def datasets() -> pd.DataFrame:
    """List the public data sets.

    Returns:
        A row for each: `name`, `description`, `languages`, `splits`, `licence` and `citation`.
    """
    return pd.DataFrame(
        {
            "name": entry.name,
            "description": entry.description,
            "languages": " ".join(entry.files),
            "splits": " ".join(dict.fromkeys(s for of in entry.files.values() for s in of)),
            "licence": entry.licence,
            "citation": entry.citation,
        }
        for entry in _catalogue().values()
    )


def fetch(name: str, language: str, split: str) -> Path:
    """Find one file of a data set on this machine, and download it if need be.

    Args:
        name: The data set, as `datasets` lists it.
        language: One of its languages or families.
        split: One of its splits, such as `train`.

    Returns:
        The file's path.

    Raises:
        InputError: If there is no such file, the download fails, or the hash is wrong.
    """
    return dataset(name).fetch(language, split)


def fetch_all(name: str, language: str | None = None, split: str | None = None) -> pd.DataFrame:
    """Fetch a data set, or one language of it. Columns: language, split, path."""
    entry = dataset(name)
    return pd.DataFrame(
        {"language": lang, "split": part, "path": str(entry.fetch(lang, part))}
        for lang in ([language] if language else entry.files)
        for part in ([split] if split else entry.splits(lang))
    )


def load(name: str, language: str, split: str) -> Any:
    """Fetch one file and read it, as in `load("sigmorphon2023", "fin", "train")`.

    Args:
        name: The data set, as `datasets` lists it.
        language: One of its languages or families.
        split: One of its splits.

    Returns:
        What the reader of that kind of file gives: a DataFrame, or tableaux for a grammar.

    Raises:
        InputError: If there is no such file, the download fails, or the hash is wrong.
    """
    entry = dataset(name)
    read = resolve_name(entry.file(language, split).get("reader", entry.reader))
    return read(entry.fetch(language, split))


@cache
def _catalogue() -> dict[str, Dataset]:
    texts = {
        file.name.removesuffix(".toml"): file.read_text(encoding="utf-8")
        for file in files(__name__).iterdir()
        if file.name.endswith(".toml")
    }
    return {name: Dataset(name, **tomllib.loads(texts[name])) for name in sorted(texts)}
