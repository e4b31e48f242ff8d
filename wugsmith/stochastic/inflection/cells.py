"""Cells, rows and rankings: what the models of inflection pass to each other.

Words here are decomposed into letters, as `data.inflection.spelling` describes.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pandas as pd

from wugsmith.data.inflection.forms import Rows, as_table
from wugsmith.data.inflection.lemma_features import tags_with_features
from wugsmith.data.inflection.spelling import decompose
from wugsmith.data.inflection.tags import Bundle, parse_tags

COLUMNS = ["lemma", "tags", "form"]


class Cell(NamedTuple):
    """A place in a paradigm. The bundle includes the features of the lemma, such as its gender."""

    word: str
    bundle: Bundle


Row = tuple[str, str, str]  # Lemma, tags and form. The tags are text, as the user wrote them.
Example = tuple[Cell, str]  # A cell with its form.
Ranking = list[tuple[str, float]]  # Forms and log probabilities, likeliest first.


def letters_of(words: Iterable[str]) -> list[str]:
    return [decompose(word.strip()) for word in words]


def ranked(scores: dict[str, float], k: int) -> Ranking:
    """The k forms that score highest. Ties go in alphabetical order."""
    return sorted(scores.items(), key=lambda entry: (-entry[1], entry[0]))[:k]


def decomposed_rows(table: pd.DataFrame) -> list[Row]:
    lemmas = letters_of(table.lemma.tolist())
    forms = letters_of(table.form.tolist())
    return list(zip(lemmas, tags_with_features(table), forms, strict=True))


def cells_of(table: pd.DataFrame) -> list[Cell]:
    lemmas = letters_of(table.lemma.tolist())
    return list(map(Cell, lemmas, map(parse_tags, tags_with_features(table))))


def examples_of(rows: Sequence[Row]) -> list[Example]:
    return [(Cell(lemma, parse_tags(tags)), form) for lemma, tags, form in rows]


def read_examples(rows: Rows | None) -> list[Example]:
    """A user's development or transfer rows, if there are any."""
    return [] if rows is None else examples_of(decomposed_rows(as_table(rows, COLUMNS)))


def word_class(bundle: Bundle) -> str:
    """Participles, converbs and masdars (`V.PTCP`) belong to the paradigm of the verb."""
    first = bundle.part_of_speech.removeprefix("pos=").split(";")[0]
    return first.split(".")[0]
