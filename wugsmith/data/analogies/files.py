"""Analogies from the catalogue, and questions from users' files."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

import pandas as pd

from wugsmith.data import catalogue
from wugsmith.data.analogies.dataset import Analogies, Encoder
from wugsmith.data.analogies.encoding import CharacterEncoder
from wugsmith.data.files.roles import Columns, Kind, Layout, Role
from wugsmith.data.files.table import Source, Table, as_table
from wugsmith.data.inflection.forms import check_cells
from wugsmith.data.inflection.split import split_by_pair
from wugsmith.errors import InputError, choose

SHARES = 0.1, 0.2  # For development and test, of a language that comes as one file.
_SECTION = re.compile(r": ?\w|# ")
ANALOGIES = Kind(
    "a list of analogies",
    roles=[Role(name, [f"word {name}", f"word {n}"]) for n, name in enumerate("abcd", 1)],
    needs=[["a", "b", "c"]],
    layouts=[Layout(["a", "b", "c"]), Layout(["a", "b", "c", "d"])],
)


def load_analogies(
    name: str,
    language: str,
    split: str = "train",
    other: str | None = None,
    encoder: Encoder = None,
    trivial: bool = True,
) -> Analogies:
    """As in `load_analogies("sigmorphon2016", "german", "test")`.

    Args:
        name: A data set of the catalogue.
        language: One of its languages.
        split: Such as `train`, `dev` or `test`.
        other: A second language, which gives C and D.
        encoder: Turns a word into ids. With `"characters"`, they are those of the training split.
        trivial: Whether a row is paired with itself too.

    Returns:
        The analogies between rows with the same tags.

    Raises:
        InputError: If the data set, language or split is unknown, or cannot be downloaded.
    """
    languages = [language, *filter(None, [other])]
    if encoder == "characters":
        source = split if split.startswith("train") else "train"
        train = pd.concat([analogy_rows(name, own, source) for own in languages])
        encoder = CharacterEncoder([*train.lemma, *train.form])
    second = analogy_rows(name, other, split) if other else None
    return Analogies(analogy_rows(name, language, split), second, encoder, trivial)


def analogy_rows(name: str, language: str, split: str) -> pd.DataFrame:
    """The rows behind a data set of analogies."""
    if (name, language) == ("sigmorphon2016", "japanese"):
        parts = split_by_pair(catalogue.load("siganalogies", language, "all"), *SHARES)
        return choose(dict(zip(("train", "dev", "test"), parts, strict=True)), split, "split")
    if name != "sigmorphon2019" or "--" in language:
        return catalogue.load(name, language, split)
    # The task's folders are pairs of languages, and its files are named like `votic-train-low`.
    files: dict[str, dict[str, tuple[str, str]]] = {}
    for pair, splits in catalogue.dataset(name).files.items():
        for own, file in splits.items():
            of = pair.split("--")[own != "transfer"]
            part = PurePosixPath(file["path"]).name.removeprefix(f"{of}-")
            files.setdefault(of, {}).setdefault(part, (pair, own))
    found = choose(dict(sorted(files.items())), language, f"language of {name}")
    found["train"] = found.get("train-high") or found["train-low"]
    return catalogue.load(name, *choose(found, split, f"split of {name} {language}"))


def read_analogies(
    path: Source, words: int = 4, encoding: str = "utf-8", *, columns: Columns = None
) -> pd.DataFrame:
    """Read analogies, or questions: a table, or lines such as `a:b::c:d` or `a b c d`.

    Args:
        path: A file or a DataFrame. A line such as `: plurals` heads a section, as in word2vec.
        words: 4 for analogies, or 3 for questions, whose answers are then not read.
        encoding: Of a text file without a byte-order mark.
        columns: Headings for the roles `a`, `b`, `c` and `d`.

    Returns:
        The columns `a`, `b`, `c` and perhaps `d`, indexed by line.

    Raises:
        InputError: If a line has too few words or too many.
    """
    table, names = _cut(as_table(path, encoding)), list("abcd"[:words])
    if not ANALOGIES.has_header(table, columns) and not columns:
        for row, line in zip(table.rows, table.lines, strict=True):
            if not words <= len(row) <= 4:  # A question may come with its answer, or with `?`.
                advice = f"; with a title or other columns, add the header {' '.join(names)}"
                advice = advice if line == table.lines[0] else ""
                raise table.error(line, f"expected {words} words, found {len(row)}{advice}")
    if len(table.rows) == 1 and not columns:  # It is an analogy, even if it is `a b c d`.
        rows = table.columns({name: place for place, name in enumerate(names)})
    else:
        rows = ANALOGIES.read(table, columns).rows
    if lacking := [name for name in names if name not in rows]:
        raise InputError(f"{table.name}: there is no column for word {lacking[0].upper()}")
    check_cells(rows, names, table.error)
    return rows[names]


def _cut(table: Table) -> Table:
    """Without the headings of sections, and with lines that are one cell cut into their words."""
    kept = [at for at, row in enumerate(table.rows) if len(row) > 1 or not _SECTION.match(row[0])]
    if not kept:
        raise InputError(f"{table.name}: there are no analogies")
    table = table.select(kept)
    if any(len(row) > 1 for row in table.rows):
        return table
    mark = r"\s*::?\s*" if all("::" in row[0] for row in table.rows) else r"\s+"
    return replace(table, rows=[re.split(mark, row[0]) for row in table.rows])
