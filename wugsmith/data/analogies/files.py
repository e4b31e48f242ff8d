"""Analogies from the catalogue, and questions from users' files."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

import pandas as pd

from wugsmith.data import catalogue
from wugsmith.data.analogies.dataset import Analogies, Encoder
from wugsmith.data.analogies.encoding import CharacterEncoder
from wugsmith.data.files.table import StrPath, read_table
from wugsmith.data.inflection.forms import check_cells
from wugsmith.data.inflection.split import split_by_pair
from wugsmith.errors import choose

SHARES = 0.1, 0.2  # For development and test, of a language that comes as one file.


def load_analogies(
    name: str,
    language: str,
    split: str = "train",
    other: str | None = None,
    encoder: Encoder = None,
    trivial: bool = True,
) -> Analogies:
    """As in `load_analogies("sigmorphon2016", "german", "test")`. `other` is a second language.

    With `encoder="characters"`, the ids are those of the training split.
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


def read_analogies(path: StrPath, words: int = 4, encoding: str = "utf-8") -> pd.DataFrame:
    """The columns `a b c d`, or with `words=3` the questions `a b c`, indexed by line."""
    table, names = read_table(path, encoding), list("abcd"[:words])
    if all(len(row) == 1 and "::" in row[0] for row in table.rows):
        cut = [[word.strip() for word in re.split("::?", row[0])] for row in table.rows]
        table = replace(table, rows=cut)
    headings = {
        heading: name
        for number, name in enumerate("abcd", 1)
        for heading in (name, f"word {name}", f"word_{name}", f"word{number}", f"word {number}")
    }
    header = table.find_header(headings, "abc")
    if header is not None and table.is_title(header) and len(table.rows) > header + 1:
        rows = table.records(headings, names)[names]
    else:
        for row, line in zip(table.rows, table.lines, strict=True):
            if not words <= len(row) <= 4:  # A question may come with its answer, or with `?`.
                advice = f"; below a title, add the header {' '.join(names)}" * (
                    row is table.rows[0]
                )
                raise table.error(line, f"expected {words} words, found {len(row)}{advice}")
        rows = table.columns({name: place for place, name in enumerate(names)})
    check_cells(rows, names, table.error)
    return rows
